#!/bin/bash
# Usage: deploy/checks/arm64.sh [RELEASE...]     (default: bookworm trixie)
# Reads dice, a bowl and a film under qemu, on the Python and the aarch64 wheels that a Pi gets, and compares the
# readings with this machine's. It needs apt and Debian's keyring, but no root: packages are unpacked, not installed.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
systems=${ARM64_SYSTEMS:-/var/tmp/dicestation-arm64}
python=$checkout/.venv/bin/python
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

declare -A pythons=([bookworm]=3.11 [trixie]=3.13) numpys=([bookworm]=1.24.2 [trixie]=2.2.4) glibcs=([bookworm]=36 [trixie]=40)

# unpack FOLDER RELEASE ARCHITECTURE PACKAGE...: with their dependencies, by an apt that has a state of its own.
unpack() {
    local folder=$1 release=$2 architecture=$3 state=$1.apt deb
    shift 3
    [[ ! -d $folder ]] || return 0
    mkdir -p "$state"/{lists/partial,archives/partial,none} "$folder.partial"/usr/lib
    ln -sfn usr/lib "$folder.partial/lib"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" >"$state/sources.list"
    local apt=(apt-get -qq -o "Dir::State=$state" -o "Dir::State::status=/dev/null" -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/none" -o "APT::Sandbox::User=$(id -un)"
        -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends "$@"
    for deb in "$state"/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$deb" | tar -C "$folder.partial" -x --keep-directory-symlink
    done
    rm -rf "$state"
    mv "$folder.partial" "$folder"
}

# ONNX Runtime chooses its kernels by /proc/cpuinfo, and crashes on this machine's. qemu shows it a Pi 4's instead.
describe_processor() {
    mkdir -p "$1/proc"
    for core in $(seq 0 $(($(nproc --all) - 1))); do
        printf '%s\t: %s\n' processor "$core" Features "fp asimd evtstrm crc32 cpuid" "CPU implementer" 0x41 \
            "CPU architecture" 8 "CPU variant" 0x0 "CPU part" 0xd08 "CPU revision" 3
        echo
    done >"$1/proc/cpuinfo"
}

# shellcheck disable=SC2016 # apt fills these in
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$')} ||
    { echo "name a Debian mirror in DEBIAN_MIRROR" >&2 && exit 1; }
unpack "$systems/qemu" bookworm "$(dpkg --print-architecture)" qemu-user-static
# uv, because it judges each dependency's conditions by the target's Python, and pip by its own.
[[ -x $systems/uv/bin/uv ]] || "$python" -m pip install --quiet --target "$systems/uv" 'uv>=0.9'

(($#)) || set -- bookworm trixie
for release in "$@"; do
    root=$systems/$release version=${pythons[$release]}
    unpack "$root" "$release" arm64 "python$version" libstdc++6
    describe_processor "$root"
    "$checkout/deploy/constraints-for.sh" "${numpys[$release]}" >"$root/pins.txt"
    "$systems/uv/bin/uv" pip install --quiet --exact --target "$root/wheels" --python "$python" --only-binary :all: \
        --python-version "$version" --python-platform "aarch64-manylinux_2_${glibcs[$release]}" \
        --constraint "$root/pins.txt" --requirements "$checkout/pyproject.toml"
    echo "== $release"
    PYTHONPATH=$checkout "$python" "$checkout/deploy/checks/on_arm64.py" \
        env "PYTHONHOME=$root/usr" "PYTHONPATH=$checkout:$root/wheels" \
        "$systems/qemu/usr/bin/qemu-aarch64-static" -cpu cortex-a72 -L "$root" "$root/usr/bin/python$version"
done
