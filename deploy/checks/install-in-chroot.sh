#!/bin/bash
# Usage: sudo deploy/checks/install-in-chroot.sh [RELEASE...]     (default: bookworm trixie)
# Runs the install script for real in a Debian chroot: install, a failed upgrade, an upgrade, uninstall, reinstall.
set -euo pipefail
# shellcheck source=deploy/checks/chroot.sh
source "$(dirname "$0")/chroot.sh"

(($#)) || set -- bookworm trixie
for release in "$@"; do
    make_chroot "install-$release" "$release"
    inside /src/deploy/checks/install-steps.sh
    echo "$release: the install passes"
done
