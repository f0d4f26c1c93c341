#!/usr/bin/env bash
# Checks the Foundry module against Foundry's published types. They are unpacked without their dependencies, some of
# which are not in the registry, and none of which the dice need.
set -euo pipefail
cd "$(dirname "$0")/../.."

unpack() {
    [ -d ".tools/$1" ] && return
    local folder
    mkdir -p .tools
    folder=$(mktemp -d .tools/unpacking.XXXXXX)
    tar -xzf "$folder/$(npm pack --silent --pack-destination "$folder" "$2")" -C "$folder"
    mv "$folder/package" ".tools/$1"
    rm -r "$folder"
}

unpack typescript typescript@5.9.3
unpack foundry-vtt-types @league-of-foundry-developers/foundry-vtt-types@13.345.1
node --max-old-space-size=6144 .tools/typescript/bin/tsc --project tests/foundry
echo "The Foundry module agrees with Foundry's types."
