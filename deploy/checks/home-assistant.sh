#!/bin/bash
# Usage: deploy/checks/home-assistant.sh [STATION_PYTHON]
# Tries the discovery, the event and the buttons on the real Home Assistant, with a station and a Mosquitto on loopback.
# Home Assistant needs a newer Python than the station, so it gets an environment of its own, which is kept.
set -euo pipefail
release=2026.12.2 python=3.14
checkout=$(cd "$(dirname "$0")/../.." && pwd)
home=${HOME_ASSISTANT_ENV:-/var/tmp/dicestation-home-assistant-$release}
check=$checkout/deploy/checks/on_home_assistant.py

if [[ ! -e $home/installed ]]; then
    if command -v python$python >/dev/null; then
        python$python -m venv "$home"
    elif command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$home" --channel conda-forge python=$python pip
    else
        echo "Home Assistant $release needs python$python; install that, or micromamba" >&2
        exit 1
    fi
    "$home/bin/python" -I -m pip install --quiet --no-compile "homeassistant==$release"
    "$home/bin/python" -I "$check" --requirements >"$home/requirements.txt"
    "$home/bin/python" -I -m pip install --quiet --no-compile --requirement "$home/requirements.txt"
    touch "$home/installed"
fi
cd "$checkout"
exec "$home/bin/python" -I "$check" "${1:-$checkout/.venv/bin/python}"
