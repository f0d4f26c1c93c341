#!/bin/bash
# Usage: sudo deploy/checks/virtual-camera.sh
# Runs the camera code on the real picamera2 and libcamera, with libcamera's virtual camera, in a Trixie chroot.
set -euo pipefail
# shellcheck source=deploy/checks/chroot.sh
source "$(dirname "$0")/chroot.sh"

make_chroot camera-trixie trixie
sed 's/ trixie / trixie-backports /' "$root/etc/apt/sources.list" >"$root/etc/apt/sources.list.d/backports.list"
inside bash -euo pipefail <<'END'
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -qq --no-install-recommends python3-venv python3-numpy python3-prctl </dev/null >/dev/null
apt-get install -qq --no-install-recommends -t trixie-backports python3-libcamera libcamera-ipa </dev/null >/dev/null
python3 -m venv --system-site-packages /venv
/src/deploy/constraints-for.sh "$(python3 -c 'import numpy; print(numpy.__version__)')" >/tmp/pins.txt
/venv/bin/pip install --quiet --constraint /tmp/pins.txt /src pytest av jsonschema libarchive-c piexif simplejpeg tqdm videodev2
/venv/bin/pip install --quiet --no-deps picamera2==0.3.38
cd /src
LIBCAMERA_LOG_LEVELS="*:FATAL" /venv/bin/python -m pytest -q --tb=short -c /dev/null -p no:cacheprovider deploy/checks/on_virtual_camera.py
END
