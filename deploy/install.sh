#!/bin/bash
set -euo pipefail

usage() {
    cat <<'END'
Usage: sudo deploy/install.sh [install | upgrade | uninstall] [OPTION...]

Makes Raspberry Pi OS or Debian (64-bit Bookworm or Trixie) a Dice Station that starts by itself.

  install, upgrade  Install this checkout. Safe to repeat: settings, passwords, history and profile stay.
  uninstall         Remove the program and its service. /var/lib/dicestation and /etc/dicestation stay.
  --id NAME         The station's name in MQTT topics (default: table). For the first install.
  --kiosk USER      Show the table's screen on that user's desktop at boot.
  --hotspot         With no known network in reach, make one. To stop that, set hotspot = false in the settings.
  --country XX      The Wi-Fi's country, such as GB, unless Imager has set it. With none, the radio stays off.
  --no-mosquitto    Set up no broker. For the first install; name your own in the settings.
  --codes-from DIR  Use the codes that were made when the card was prepared. The first boot gives this.
END
}

DEPLOY=$(cd "$(dirname "$0")" && pwd)
CHECKOUT=$(dirname "$DEPLOY")
PROGRAM=/opt/dicestation
DATA=/var/lib/dicestation
SETTINGS=/etc/dicestation/config.toml
LOGINS=/etc/dicestation/mqtt-logins
KIOSK_USER=/etc/dicestation/kiosk-user
UNIT=/etc/systemd/system/dicestation.service
CODES_UNITS=(dicestation-codes.service dicestation-codes.path)
RIGHTS=/etc/polkit-1/rules.d/50-dicestation.rules
WRAPPER=/usr/local/bin/dicestation
BROKER_SETTINGS=/etc/mosquitto/conf.d/dicestation.conf
BROKER_PASSWORDS=/etc/mosquitto/dicestation.passwd
BROKER_ACL=/etc/mosquitto/dicestation.acl
AUTOSTART=.config/labwc/autostart

action=install id="" kiosk_user="" country="" codes="" scratch="" unfinished=""
with_mosquitto=yes with_hotspot=no with_pi_packages=no

fail() {
    echo "install.sh: $*" >&2
    exit 1
}

step() { echo "== $*"; }

# In a chroot or while an image is built, units can be enabled but not started.
if_booted() { [[ ! -d /run/systemd/system ]] || "$@"; }

read_arguments() {
    while (($#)); do
        case $1 in
        install | upgrade | uninstall) action=$1 ;;
        --id)
            [[ ${2-} =~ ^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$ ]] || fail "--id needs a name of 1 to 64 letters, digits, - or _"
            id=$2 && shift
            ;;
        --kiosk)
            getent passwd -- "${2-}" >/dev/null || fail "--kiosk needs the name of a user who logs in to the desktop"
            kiosk_user=$2 && shift
            ;;
        --country)
            [[ ${2-} =~ ^[A-Za-z]{2}$ ]] || fail "--country needs two letters, such as GB or US"
            country=${2^^} && shift
            ;;
        --codes-from)
            [[ -f ${2-}/owner-key.json ]] || fail "--codes-from needs the folder dicestation/codes of a prepared card"
            codes=$(realpath "$2") && shift
            ;;
        --hotspot) with_hotspot=yes ;;
        --no-mosquitto) with_mosquitto=no ;;
        -h | --help) usage && exit ;;
        *) fail "unknown argument '$1'; see --help" ;;
        esac
        shift
    done
}

check_machine() {
    grep -qE '^VERSION_CODENAME="?(bookworm|trixie)' /etc/os-release ||
        fail "this is not Bookworm or Trixie; on other systems, use 'make demo' or pip"
    [[ $(dpkg --print-architecture) == *64 ]] || fail "this system is 32-bit; write the 64-bit Raspberry Pi OS to the card"
    [[ -f $CHECKOUT/pyproject.toml ]] || fail "run this from a whole checkout of Dice Station"
    if [[ -e $SETTINGS ]]; then # the first install's choices stand
        [[ -z $id ]] || grep -q "^id = \"$id\"" "$SETTINGS" || fail "to rename the station, change id in $SETTINGS"
        [[ -e $LOGINS ]] || with_mosquitto=no
    fi
    local taken
    if [[ $with_mosquitto == yes ]] && taken=$(grep -rlE --include='*.conf' --exclude=dicestation.conf \
        '^\s*(listener\s+1883|port|password_file|acl_file|allow_anonymous|per_listener_settings)\b' /etc/mosquitto 2>/dev/null); then
        fail "${taken%%$'\n'*} already sets Mosquitto up; use --no-mosquitto, and give its login in $SETTINGS"
    fi
}

install_packages() {
    step "System packages"
    local packages=(python3-venv python3-numpy systemd polkitd v4l-utils)
    apt-get update -qq
    if apt-cache show python3-picamera2 >/dev/null 2>&1; then
        with_pi_packages=yes
        packages+=(python3-picamera2 python3-lgpio) # from apt, to match libcamera and the kernel
    else
        echo "apt has no python3-picamera2, so this is no Raspberry Pi OS: only USB cameras will work."
    fi
    [[ $with_mosquitto == no ]] || packages+=(mosquitto mosquitto-clients)
    [[ $with_hotspot == no ]] || packages+=(network-manager wpasupplicant dnsmasq-base iw)
    if [[ -n $kiosk_user ]] && ! command -v chromium chromium-browser >/dev/null; then
        packages+=(chromium)
    fi
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}"
}

# Each install gets a venv of its own, so one that fails leaves the last one running.
build_release() {
    step "Python packages"
    scratch=$(mktemp -d)
    cp -R "$CHECKOUT"/{pyproject.toml,README.md,station,vision,firmware,calibration} "$scratch" # pip builds in place
    "$DEPLOY/constraints-for.sh" "$(/usr/bin/python3 -I -c 'import numpy; print(numpy.__version__)')" >"$scratch/pins.txt"
    mkdir -p $PROGRAM
    unfinished=$(mktemp -d "$PROGRAM/release-XXXXXX")
    chmod 755 "$unfinished"
    /usr/bin/python3 -m venv --system-site-packages "$unfinished"
    "$unfinished/bin/python" -I -m pip install --quiet --prefer-binary --constraint "$scratch/pins.txt" "$scratch" ||
        fail "pip failed, and nothing was replaced; check the network and the free space, then run this again"
    local modules="cv2, station.runtime.assembly, station.web.server"
    [[ $with_pi_packages == no ]] || modules+=", picamera2"
    "$unfinished/bin/python" -I -c "import $modules" || fail "the new release does not load, so nothing was replaced"
    install -m 755 "$DEPLOY/kiosk.sh" "$DEPLOY/card/write-codes.sh" "$unfinished"
}

make_user() {
    step "The service's user"
    groupadd --system --force gpio
    getent passwd dicestation >/dev/null ||
        useradd --system --user-group --home-dir $DATA --shell /usr/sbin/nologin dicestation
    usermod --append --groups video,gpio dicestation
    install -d -o dicestation -g dicestation -m 750 $DATA
    install -d -m 755 "$(dirname $SETTINGS)"
    install -m 644 "$DEPLOY/dicestation.rules" $RIGHTS
    [[ -z $codes ]] || install -o dicestation -g dicestation -m 600 "$codes"/*.json $DATA
}

set_up_mosquitto() {
    step "Mosquitto"
    "$DEPLOY/mosquitto/make-logins.sh" $LOGINS $BROKER_PASSWORDS
    chown mosquitto:mosquitto $BROKER_PASSWORDS
    install -o mosquitto -g mosquitto -m 600 "$DEPLOY/mosquitto/dicestation.acl" $BROKER_ACL
    install -m 644 "$DEPLOY/mosquitto/dicestation.conf" $BROKER_SETTINGS
    systemctl enable --quiet mosquitto
    if_booted systemctl restart mosquitto
}

write_settings() {
    [[ ! -e $SETTINGS ]] || return 0
    step "Settings"
    sed "s/@ID@/${id:-table}/" "$DEPLOY/config.toml" >"$scratch/config.toml"
    [[ $with_pi_packages == yes ]] || sed -i 's/^source = .*/source = "usb:0"/' "$scratch/config.toml"
    if [[ $with_mosquitto == yes ]]; then
        printf '\nmqtt = "mqtt://127.0.0.1:1883"\nmqtt_username = "station"\nmqtt_password = "%s"\n' \
            "$(sed -n 's/^station://p' $LOGINS)" >>"$scratch/config.toml"
    fi
    install -g dicestation -m 640 "$scratch/config.toml" $SETTINGS
}

set_up_wifi() {
    if [[ -n $country ]]; then
        raspi-config nonint do_wifi_country "$country" || echo "Set the Wi-Fi's country yourself, or the radio may stay off."
    fi
    [[ $with_hotspot == yes ]] || return 0
    step "Hotspot"
    # At the top, where it cannot fall under a [heading].
    grep -qE '^\s*hotspot\s*=' $SETTINGS || sed -i '1i hotspot = true' $SETTINGS
    sed -i -E 's/^\s*hotspot\s*=.*/hotspot = true/' $SETTINGS
}

read_port() {
    "$unfinished/bin/python" -I - $SETTINGS <<'END'
import pathlib, sys
from station.settings import load_settings
try:
    print(load_settings(pathlib.Path(sys.argv[1])).port)
except (OSError, ValueError) as error:
    sys.exit(f"install.sh: {error}. Nothing was replaced.")
END
}

switch_release() {
    step "The service"
    sync # the new files reach the card before anything points at them
    ln -sfn "$unfinished" $PROGRAM/next
    mv -T $PROGRAM/next $PROGRAM/current
    local release=$unfinished
    unfinished=""
    install -m 755 "$DEPLOY/dicestation" $WRAPPER
    install -m 644 "$DEPLOY/dicestation.service" $UNIT
    install -m 644 "${CODES_UNITS[@]/#/$DEPLOY/card/}" "$(dirname $UNIT)"
    systemctl enable --quiet dicestation "${CODES_UNITS[@]}"
    if_booted systemctl daemon-reload
    if_booted systemctl start dicestation-codes.path
    if_booted systemctl restart dicestation || fail "the station did not start; see: journalctl -u dicestation"
    find $PROGRAM -mindepth 1 -maxdepth 1 -name 'release-*' ! -path "$release" -exec rm -rf {} +
}

# Replaces our line in the kiosk user's autostart file with the one given, or with none. Runs as that user.
set_autostart() {
    local user file
    user=$(cat $KIOSK_USER 2>/dev/null) && file=$(getent passwd "$user" | cut -d: -f6)/$AUTOSTART || return 0
    runuser -u "$user" -- mkdir -p "$(dirname "$file")"
    runuser -u "$user" -- touch "$file"
    runuser -u "$user" -- sed -i -e "\|^$PROGRAM/current/kiosk.sh|d" -e "\$a\\" "$file"
    [[ -z $1 ]] || echo "$1" | runuser -u "$user" -- tee -a "$file" >/dev/null
}

set_up_kiosk() {
    if [[ -n $kiosk_user ]]; then
        step "Kiosk"
        set_autostart ""
        echo "$kiosk_user" >$KIOSK_USER
        command -v labwc >/dev/null || echo "The kiosk needs the labwc desktop, which this system lacks; see docs/reference/appliance.md."
        if command -v raspi-config >/dev/null; then
            SUDO_USER=$kiosk_user raspi-config nonint do_boot_behaviour B4 || echo "Turn on desktop autologin yourself."
            SUDO_USER=$kiosk_user raspi-config nonint do_blanking 1 || echo "Turn off screen blanking yourself."
        fi
    fi
    set_autostart "$PROGRAM/current/kiosk.sh $1 &"
}

install_all() {
    check_machine
    trap 'rm -rf ${scratch:+"$scratch"} ${unfinished:+"$unfinished"}' EXIT
    install_packages
    build_release
    make_user
    [[ $with_mosquitto == no ]] || set_up_mosquitto
    write_settings
    set_up_wifi
    local port address
    port=$(read_port)
    switch_release
    set_up_kiosk "$port"
    address=$(hostname -I 2>/dev/null | cut -d' ' -f1) || true
    echo
    echo "Dice Station is installed: http://$(hostname).local:$port/${address:+ or http://$address:$port/}"
    echo "The links to set it up and to join: sudo dicestation codes"
    echo "Settings: $SETTINGS. To check everything: sudo dicestation doctor"
    [[ $with_mosquitto == no ]] || echo "MQTT logins for other tools: sudo cat $LOGINS"
}

uninstall_all() {
    local unit
    for unit in "${CODES_UNITS[@]}" dicestation.service; do
        [[ -e $(dirname $UNIT)/$unit ]] || continue
        if_booted systemctl stop "$unit"
        systemctl disable --quiet "$unit"
        rm "$(dirname $UNIT)/$unit"
    done
    ! command -v nmcli >/dev/null || if_booted nmcli connection delete id dicestation-hotspot >/dev/null 2>&1 || true
    set_autostart ""
    rm -rf $WRAPPER $RIGHTS $PROGRAM $KIOSK_USER
    if_booted systemctl daemon-reload
    if [[ -e $BROKER_SETTINGS ]]; then
        rm -f $BROKER_SETTINGS $BROKER_PASSWORDS $BROKER_ACL
        if_booted systemctl try-restart mosquitto
    fi
    echo "Dice Station is removed. Its data stays in $DATA, and its settings in $(dirname $SETTINGS)."
}

read_arguments "$@"
((EUID == 0)) || fail "this needs root; run it with sudo"
umask 022
cd /
if [[ $action == uninstall ]]; then uninstall_all; else install_all; fi
