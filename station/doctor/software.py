"""The models, the profile and the disk."""

import os
import shutil
import tempfile
from pathlib import Path

from calibration.bowl import bowl_hints
from calibration.drift import check_drift
from calibration.profile import load_profile
from calibration.taught_dice import TaughtDice
from station.doctor.diagnosis import Diagnosis
from station.doctor.timings import FIVE_DICE, median_ms
from station.errors import describe
from station.settings import Settings
from vision.dice.reader import DiceReader
from vision.network import SHIPPED_MODELS
from vision.pixels import Image
from vision.scenes.dice.tray import Tray
from vision.spheres.networks import SphereNetworks

SLOW_MS = 1000
FULL_MB, LOW_MB = 20, 200


def check_models() -> Diagnosis:
    """Read five drawn dice whose values are known, and time it."""
    tray = Tray()
    image = tray.draw(FIVE_DICE).image
    try:
        reader = DiceReader()
        SphereNetworks(SHIPPED_MODELS).load()
    except ValueError as error:
        return Diagnosis("models", "fault", describe(error))
    values = sorted(die.value for die in reader.read(image, tray.hints).dice)
    if values != [die.value for die in FIVE_DICE]:
        return Diagnosis("models", "fault", f"drawn dice showing 1 to 5 were read as {values}. Install again.")
    took_ms = median_ms(lambda: reader.read(image, tray.hints))
    found = "five drawn dice in a {}x{} picture are read in {:.0f} ms".format(*tray.size_px, took_ms)
    if took_ms > SLOW_MS:
        return Diagnosis("models", "note", f"{found}, which is slow. Check the power supply, cooling and load.")
    return Diagnosis("models", "ok", found)


def check_profile(folder: Path, picture: Image | None) -> Diagnosis:
    try:
        profile, taught, bowl = load_profile(folder), TaughtDice(folder), bowl_hints(folder)
    except (OSError, ValueError) as error:
        return Diagnosis("profile", "fault", describe(error))
    if taught.warnings:
        return Diagnosis("profile", "fault", taught.warnings[0])
    faces = taught.faces()
    parts = {
        "tray": "tray" in profile.empty_jpegs or profile.tray_px,
        "bowl": bowl.empty is not None,
        "scale": profile.px_per_mm,
        "locked camera": profile.camera,
        f"{len(faces)} taught faces": faces,
        f"{len(bowl.taught)} taught spheres": bowl.taught,
    }
    found = f"{folder} holds {', '.join(name for name, known in parts.items() if known) or 'nothing'}"
    if profile.frame_size_px is None:
        advice = "Dice are read without calibration, but better with it: open Setup, or the page `/calibrate`."
        return Diagnosis("profile", "note", f"{found}. {advice}")
    if picture is not None and (warnings := check_drift(profile, picture).warnings):
        return Diagnosis("profile", "note", " ".join(warnings))
    return Diagnosis("profile", "ok", found)


def check_disk(settings: Settings) -> Diagnosis:
    data = settings.data.absolute()
    nearest = next(folder for folder in (data, *data.parents) if os.access(folder, os.F_OK))
    try:
        free_mb = shutil.disk_usage(nearest).free / 1e6
        if free_mb >= FULL_MB:
            with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:  # a worn card turns read-only
                probe.write(b"\0" * 4096)
                os.fsync(probe.fileno())
    except OSError as error:
        remedy = "Check who owns it, or set data to another folder."
        return Diagnosis("disk", "fault", f"cannot write in {nearest}: {error.strerror}. {remedy}")
    found, remedy = f"{free_mb:,.0f} MB free for {data}", "Free some space, or lower recordings_mb."
    if free_mb < FULL_MB:
        return Diagnosis("disk", "fault", f"{found}, so rolls may not be stored. {remedy}")
    if free_mb < LOW_MB:
        return Diagnosis("disk", "note", f"{found}, so photos will soon give way. {remedy}")
    if kept := [path.name for path in data.glob("*.damaged-*")]:
        remedy = "If that happens again, replace the card."
        return Diagnosis("disk", "note", f"{found}, but a damaged file was set aside as {min(kept)}. {remedy}")
    return Diagnosis("disk", "ok", found)
