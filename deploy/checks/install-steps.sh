#!/bin/bash
# The inside of install-in-chroot.sh. It wipes any station that it finds, so it refuses to run anywhere else.
set -euo pipefail
[[ $0 == /src/* && -e /etc/host-authorities.crt ]] || { echo "run install-in-chroot.sh instead" >&2 && exit 1; }
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR

install=/src/deploy/install.sh
python=/opt/dicestation/current/bin/python
autostart=/home/player/.config/labwc/autostart
say() { echo "### $*"; }
refuses() { if "$@"; then false; fi; }
secrets() { cat /etc/dicestation/config.toml /etc/dicestation/mqtt-logins; }
# In a network of its own, so that the real ports are free and nothing can reach it.
play() { unshare --net sh -ec "ip link set lo up; exec $python -I /src/deploy/checks/play_installed.py $1"; }

say "A used machine: an old paho from apt, and a desktop user with an autostart file"
$install uninstall
rm -rf /boot/firmware /etc/dicestation /var/lib/dicestation /var/lib/mosquitto/mosquitto.db
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends iproute2 python3-paho-mqtt >/dev/null
getent passwd player >/dev/null || useradd --create-home player
runuser -u player -- sh -c "mkdir -p $(dirname $autostart) && printf 'own-program &' >$autostart"
ln -sf /bin/true /usr/local/bin/chromium # spares a download: no desktop runs here

say "Somebody else's Mosquitto is left alone"
mkdir -p /etc/mosquitto/conf.d
echo "allow_anonymous true" >/etc/mosquitto/conf.d/theirs.conf
refuses $install
rm /etc/mosquitto/conf.d/theirs.conf

say "Install"
$install --id corner --kiosk player
[[ $($python -I -c 'import numpy; print(numpy.__file__)') == /usr/lib/python3/* ]]
$python -I -c 'import cv2, numpy, sys; print(sys.version.split()[0], "numpy", numpy.__version__, "OpenCV", cv2.__version__)'
systemd-analyze verify /etc/systemd/system/dicestation*.{service,path} /src/deploy/card/*-first-boot.service 2>&1 | refuses grep .
install -d -o mosquitto /run/mosquitto # as its own unit would
[[ $(systemctl is-enabled dicestation) == enabled ]]
refuses runuser -u player -- test -r /etc/dicestation/config.toml
refuses runuser -u dicestation -- test -r /etc/dicestation/mqtt-logins
play 1

echo "button_pin = 17" >>/etc/dicestation/config.toml
before=$(secrets)
export PIP_COMPILE=0 # from here on, since compiling every package again would take most of the time

say "A broken upgrade leaves the old release"
old=$(dicestation --version)
sed -i 's/^version = .*/version = "99.0"/' /src/pyproject.toml
cp /src/station/runtime/assembly.py /tmp/assembly.py
echo "raise RuntimeError('broken on purpose')" >>/src/station/runtime/assembly.py
refuses $install upgrade
[[ $(dicestation --version) == "$old" ]]
mv /tmp/assembly.py /src/station/runtime/assembly.py

say "The same command again, which is also an upgrade"
$install --id corner --kiosk player
[[ $(dicestation --version) == "dicestation 99.0" && $(secrets) == "$before" ]]
[[ $(cat $autostart) == $'own-program &\n/opt/dicestation/current/kiosk.sh 8080 &' ]]
[[ $(find /opt/dicestation -maxdepth 1 -name 'release-*' | wc -l) == 1 ]]
play 2

say "Prepare a card, as its owner's laptop would"
card=/boot/firmware/dicestation
mkdir -p /boot/firmware
printf '#cloud-config\nhostname: den\n' >/boot/firmware/user-data
(cd /tmp && $python -I /src/deploy/card/prepare.py /boot/firmware --hotspot --id corner)
owners_link=$(grep -om1 'join?token=[^"]*' /tmp/dicestation-codes-den.html)

say "Uninstall, twice"
$install uninstall
$install uninstall
[[ -z $(find /opt /etc/systemd /etc/mosquitto /etc/polkit-1 /usr/local/bin -name '*dicestation*') ]]
[[ $(cat $autostart) == "own-program &" && $(secrets) == "$before" ]]

say "The card's first boot: its codes hold, and the history is still there"
cp $card/dicestation-first-boot.service /etc/systemd/system # as cloud-init would
systemctl enable --quiet dicestation-first-boot
bash $card/first-boot.sh || { cat $card/install-log.txt && false; }
[[ $(systemctl is-enabled dicestation-first-boot || true) == disabled && ! -e $card/codes ]]
rm /etc/systemd/system/dicestation-first-boot.service $card/codes.html
/opt/dicestation/current/write-codes.sh
grep -qF "$owners_link" $card/codes.html
grep -q DiceStation- $card/codes.html
play 3
