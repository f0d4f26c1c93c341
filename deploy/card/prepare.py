"""Makes a card that Raspberry Pi Imager has just written into one that installs Dice Station when it first starts."""

import argparse
import re
import shutil
import sys
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from station.errors import StationError, describe
from station.runtime.appliance.hotspot import Hotspot
from station.settings import Settings
from station.textfiles import read_text
from station.web.access import Codes
from station.web.codes_page import codes_page

HERE = Path(__file__).resolve().parent
PROGRAM = ("pyproject.toml", "constraints.txt", "README.md", "calibration", "deploy", "firmware", "station", "vision")
UNIT = "dicestation-first-boot.service"
# cloud-init runs these once, with no second try, so they only start a unit that does try again.
COMMANDS = [
    ["cp", f"/boot/firmware/dicestation/{UNIT}", "/etc/systemd/system/"],
    ["systemctl", "enable", "--now", "--no-block", UNIT],
]


def prepare(card: Path, options: list[str], copy_folder: Path) -> Path:
    """Returns the owner's copy of the page of codes. Doing it again changes no code."""
    user_data, folder = _read_user_data(card), card / "dicestation"
    if (folder / "install-log.txt").exists() and not (folder / "program.tar.gz").exists():
        raise StationError(f"this card has its station already; its codes are in {folder / 'codes.html'}")
    folder.mkdir(exist_ok=True)
    with tarfile.open(folder / "program.tar.gz", "w:gz", compresslevel=1) as archive:
        for name in PROGRAM:
            archive.add(HERE.parents[1] / name, name, filter=_as_installed)
    for name in ("first-boot.sh", UNIT):
        shutil.copyfile(HERE / name, folder / name)
    (folder / "install-options.txt").write_text(" ".join(options) + "\n")

    hostname, port = str(user_data.get("hostname") or "raspberrypi"), Settings().port
    hotspot = Hotspot.kept_in(folder / "codes") if "--hotspot" in options else None
    page = codes_page(Codes(folder / "codes", port), f"{hostname}.local", port, hotspot)
    (folder / "codes.html").write_text(page, encoding="utf-8")
    copy = copy_folder / f"dicestation-codes-{re.sub(r'[^A-Za-z0-9-]', '', hostname)}.html"
    copy.touch(0o600)
    copy.write_text(page, encoding="utf-8")

    # Last, so that a card which filled up on the way still starts as Imager left it.
    user_data["runcmd"] = [*(each for each in user_data.get("runcmd") or [] if each not in COMMANDS), *COMMANDS]
    (card / "user-data").write_bytes(b"#cloud-config\n" + yaml.safe_dump(user_data, sort_keys=False).encode())
    return copy


def _read_user_data(card: Path) -> dict[str, Any]:
    path = card / "user-data"
    if not path.is_file():
        raise StationError(f"{card} has no user-data; name the drive bootfs of a card that Imager 2 wrote with Trixie")
    try:
        user_data = yaml.safe_load(read_text(path)) or {}
    except yaml.YAMLError:  # whose own message would quote a line, perhaps a password's
        user_data = None
    if not isinstance(user_data, dict) or not isinstance(user_data.get("runcmd") or [], list):
        raise StationError(f"{path} is not as Imager writes it; write the card again")
    return user_data


def _as_installed(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Windows keeps no record of which files may be run."""
    runs = member.isdir() or member.name.endswith((".sh", "deploy/dicestation"))
    member.mode = 0o755 if runs else 0o644
    return None if "__pycache__" in member.name else member


def _matching(pattern: str, wanted: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise argparse.ArgumentTypeError(f"it should be {wanted}")
        return text

    return check


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The options are those of deploy/install.sh.")
    parser.add_argument("card", type=Path, help="the card's drive bootfs, such as /Volumes/bootfs or E:\\")
    parser.add_argument("--hotspot", action="store_true", help="make a Wi-Fi network when no known one is in reach")
    parser.add_argument("--country", type=_matching("[A-Za-z]{2}", "two letters, such as GB"), help="for the radio")
    parser.add_argument(
        "--id", type=_matching(r"(?a)\w[\w-]{0,63}", "letters, digits, - or _"), help="its name in MQTT"
    )
    parser.add_argument("--kiosk", type=_matching(r"(?a)\w[\w.-]*", "a user's name"), metavar="USER", help="for HDMI")
    given = parser.parse_args(arguments)
    named = {f"--{name}": getattr(given, name) for name in ("country", "id", "kiosk")}
    options = ["--hotspot"] * given.hotspot + [word for pair in named.items() if pair[1] for word in pair]
    try:
        copy = prepare(given.card, options, Path.cwd())
    except (OSError, ValueError) as error:
        sys.exit(f"prepare.py: {describe(error)}")
    print(f"The card is ready. Eject it, start the Pi with it, and in a quarter of an hour open {copy}")


if __name__ == "__main__":
    main()
