#!/bin/bash
# Usage: deploy/checks/resolve-aarch64.sh
# Checks, on any machine, that what the install script asks of pip exists as wheels for a 64-bit Pi.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# uv, because it judges each dependency's conditions by the target's Python, and pip by its own.
python3 -m venv "$scratch/tools"
"$scratch/tools/bin/pip" install --quiet 'uv>=0.9'

while read -r release python numpy glibc; do
    "$checkout/deploy/constraints-for.sh" "$numpy" >"$scratch/pins.txt"
    "$scratch/tools/bin/uv" pip compile "$checkout/pyproject.toml" --constraint "$scratch/pins.txt" --no-cache \
        --python "$scratch/tools/bin/python" --python-version "$python" --python-platform "aarch64-manylinux_$glibc" \
        --only-binary :all: --no-header --no-annotate --quiet --output-file "$scratch/$release.txt"
    echo "$release (Python $python): $(wc -l <"$scratch/$release.txt") wheels, with" \
        "$(grep -E '^(numpy|opencv)' "$scratch/$release.txt" | paste -sd' ')"
done <<'END'
bookworm 3.11 1.24.2 2_36
trixie 3.13 2.2.4 2_40
END
