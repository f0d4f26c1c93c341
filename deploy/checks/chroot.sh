# shellcheck shell=bash
# Sourced by the checks that need a Debian system of their own. They need root and debootstrap.
# Chroots are made once, under $CHROOTS, and reused. Nothing stays mounted, so they can be deleted at any time.

CHECKOUT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CHROOTS=${CHROOTS:-/var/tmp/dicestation-chroots}

((EUID == 0)) || { echo "this check needs root; run it with sudo" >&2 && exit 1; }

# make_chroot NAME RELEASE: sets $root, and copies the checkout to /src in it.
make_chroot() {
    root=$CHROOTS/$1
    if [[ ! -d $root ]]; then
        command -v debootstrap >/dev/null || { echo "install debootstrap first" >&2 && exit 1; }
        mkdir -p "$CHROOTS"
        debootstrap --variant=minbase --include=ca-certificates "$2" "$root.partial"
        mv "$root.partial" "$root"
    fi
    printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$root/usr/sbin/policy-rc.d" # apt starts no service
    cp -L /etc/resolv.conf /etc/hosts "$root/etc/"
    cp -L /etc/ssl/certs/ca-certificates.crt "$root/etc/host-authorities.crt" # for networks with a proxy
    rm -rf --one-file-system "$root/src"
    mkdir "$root/src"
    tar -C "$CHECKOUT" -c --exclude=__pycache__ pyproject.toml constraints.txt README.md \
        calibration deploy firmware station vision | tar -C "$root/src" -x
}

# inside COMMAND...: runs it in the chroot. Its mounts and processes end with it.
inside() {
    # shellcheck disable=SC2016 # the inner shell expands these
    unshare --mount --pid --fork --kill-child --mount-proc="$root/proc" sh -ec '
        mount -t tmpfs tmpfs "$0/dev/shm"
        mount -t devpts -o newinstance devpts "$0/dev/pts"
        exec chroot "$0" env -i HOME=/root LANG=C.UTF-8 PIP_CERT=/etc/host-authorities.crt \
            PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"' "$root" "$@"
}
