#!/bin/bash
# One attempt to install the station from the card's folder, where prepare.py put this file. Its unit tries again.
set -euo pipefail
card=$(cd "$(dirname "$0")" && pwd)
source=${DICESTATION_SOURCE_DIR:-/usr/local/src/dicestation}

# Only two attempts are kept, so that a Pi left with no network does not fill the card.
[[ ! -e $card/install-log.txt ]] || mv "$card/install-log.txt" "$card/install-log-before.txt"
exec >"$card/install-log.txt" 2>&1
ended() {
    (($? == 0)) || echo "NOT INSTALLED YET. The lines above say why. It is tried again each minute, and at each start."
    sync -f "$card"
}
trap ended EXIT

echo "Installing Dice Station, $(date)"
if [[ -e $card/program.tar.gz ]]; then
    apt-get update -qq --error-on=any || {
        echo "The Pi cannot reach the internet. Check the Wi-Fi's name, password and country in Imager, or plug in a cable."
        exit 1
    }
    DEBIAN_FRONTEND=noninteractive dpkg --configure --pending # the last attempt may have lost its power
    rm -rf "$source"
    mkdir -p "$source"
    tar -xzf "$card/program.tar.gz" -C "$source" --no-same-owner
    read -ra options <<<"$(tr '\r\n' '  ' <"$card/install-options.txt")"
    "$source/deploy/install.sh" "${options[@]}" --codes-from "$card/codes"
fi
# In this order, so that a power cut between any two lines does no harm.
rm -rf "$card/program.tar.gz" "$card/codes"
systemctl disable --quiet dicestation-first-boot
echo "INSTALLED. Open codes.html, which lies beside this file."
