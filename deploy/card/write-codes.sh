#!/bin/bash
# Keeps the page of codes on the card up to date. The card is written only when the page changes.
set -euo pipefail
page=/boot/firmware/dicestation/codes.html
codes=$(/usr/local/bin/dicestation codes --html)
[[ $codes != "$(cat $page 2>/dev/null)" ]] || exit 0
mkdir -p "$(dirname $page)"
echo "$codes" >$page.new
mv $page.new $page
sync $page
