#!/bin/bash
# Usage: deploy/rig/render.sh
# Draws the build guide's pictures of the rig again. With no display, run it under xvfb-run -a.
set -euo pipefail
cd "$(dirname "$0")"
draw() { openscad --quiet --colorscheme=Tomorrow -o "../../docs/images/$1.png" "${@:2}" rig.scad; }

for layout in tray tray-and-bowl; do
    draw "rig-$layout" -D "layout=\"$layout\"" --imgsize=600,600 --camera=0,20,150,68,0,38,1450
done
draw bracket -D 'part="bracket"' --imgsize=600,400 --camera=0,19,0,52,0,62,160
