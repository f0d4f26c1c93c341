#!/bin/bash
# Usage: constraints-for.sh NUMPY_VERSION
# Prints the tested versions of every dependency, for a system whose picamera2 was built against that numpy.
# Any other numpy in the venv would break it ("numpy.dtype size changed").
set -euo pipefail
numpy=${1:?usage: constraints-for.sh NUMPY_VERSION}
tested=$(dirname "$0")/../constraints.txt

echo "numpy==$numpy"
if [[ $numpy == 1.* ]]; then
    printf '%s\n' opencv-python-headless==4.11.0.86 scipy==1.15.3 # the last that take numpy 1.24
    grep -ivE '^(numpy|opencv-python-headless|scipy)==' "$tested"
else
    grep -ivE '^numpy==' "$tested"
fi
