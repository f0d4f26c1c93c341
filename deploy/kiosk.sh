#!/bin/bash
# Usage: kiosk.sh PORT
# Shows the table's screen on the desktop, once the station answers, and again whenever the browser ends.
set -u
port=${1:?usage: kiosk.sh PORT}
browser=$(command -v chromium || command -v chromium-browser) || {
    echo "kiosk: no Chromium; install it with: sudo apt install chromium" >&2
    exit 1
}

# With the user's own profile, a Chromium that is already open would be handed the page, again and again.
profile=${XDG_STATE_HOME:-$HOME/.local/state}/dicestation-kiosk
mkdir -p "$profile" && exec 9>"$profile.lock" || exit
flock --nonblock 9 || exit 0 # the kiosk is running already

while [[ -e $0 ]]; do # until uninstalled
    if (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; then
        # Chromium never breaks a lock that names another machine, as a cloned card's does. Ours is the one that counts.
        rm -f "$profile"/Singleton{Lock,Socket,Cookie}
        # No offer to restore pages after a power cut, no keyring prompt, and sound without a first tap.
        "$browser" --kiosk --user-data-dir="$profile" --hide-crash-restore-bubble --noerrdialogs --no-first-run \
            --password-store=basic --autoplay-policy=no-user-gesture-required "http://127.0.0.1:$port/"
    fi
    sleep 2
done
