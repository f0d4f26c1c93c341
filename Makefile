PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# The pins were tried on Python 3.11. A newer Python may lack wheels for them, and then takes the nearest it has.
PINNED = $(INSTALL) --constraint constraints.txt $(1) || $(INSTALL) $(1)
# Container images often set it, and then each of the many processes that the tests start compiles the station anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: card play demo test quick bench system-packages lint test-camera test-install test-arm64 test-home-assistant check-foundry

demo: .venv/run-installed  ## Set up, and run the station on a simulated tray
	$(BIN)/dicestation run --demo $(ARGS)

play: .venv/run-installed  ## Set up, and play with a phone or this computer as the camera
	$(BIN)/dicestation play $(ARGS)

card: .venv/run-installed  ## Make a freshly written card install the station: ARGS="/Volumes/bootfs --hotspot"
	$(BIN)/python deploy/card/prepare.py $(ARGS)

test: system-packages lint  ## Set up, and run every check
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal $(ARGS)

quick: lint  ## The checks that need no browser, broker or model
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --quick --numprocesses 2 --dist worksteal $(ARGS)

system-packages:
	@bash .ci/system-packages

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	bash .ci/lint-js

bench: .venv/test-installed  ## Time each feature through each interface; needs Mosquitto and Chromium
	$(BIN)/python -m tests.benchmarks.interfaces $(ARGS)

test-camera:  ## The real picamera2 on libcamera's virtual camera, in a Debian chroot; needs root
	deploy/checks/virtual-camera.sh

test-install:  ## The install script, in Debian chroots; needs root
	deploy/checks/install-in-chroot.sh

test-arm64: .venv/run-installed  ## The readers under qemu, on the wheels that a Pi gets, against this machine; needs Debian
	deploy/checks/arm64.sh $(ARGS)

test-home-assistant: .venv/run-installed  ## The real Home Assistant, in an environment of its own; needs Python 3.14 or micromamba
	deploy/checks/home-assistant.sh

check-foundry:  ## The Foundry module against Foundry's published types; needs Node.js and npm
	tests/foundry/type-check.sh

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Dice Station needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/run-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(call PINNED,--editable .)
	@touch $@

.venv/test-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(call PINNED,--editable '.[test]')
	$(INSTALL) --no-deps picamera2==0.3.38  # only its signatures are tested, so it needs none of a Pi's libraries
	@touch $@ .venv/run-installed
