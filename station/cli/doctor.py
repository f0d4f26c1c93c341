"""`dicestation doctor`: check each part of the station, and say how to mend what is wrong."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import cv2
import typer

from calibration.errors import ProfileError
from calibration.profile import Profile, load_profile
from station.cli.readings import AsJson, ProfileDir
from station.doctor.broker import check_broker
from station.doctor.diagnosis import Diagnosis
from station.doctor.hardware import check_hardware
from station.doctor.software import check_disk, check_models, check_profile
from station.errors import StationError
from station.settings import Settings, load_settings


def doctor(
    source: Annotated[str | None, typer.Option(help="picamera, usb:N, a video, a folder, or none.")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Check for the demo, which needs no camera.")] = False,
    mqtt: Annotated[str | None, typer.Option(metavar="mqtt://HOST:PORT", help="The broker.")] = None,
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of the history.")] = None,
    station_id: Annotated[str | None, typer.Option("--id", metavar="NAME", help="The station's name.")] = None,
    port: Annotated[int | None, typer.Option(help="Where the station listens, if it is running.")] = None,
    profile: ProfileDir = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The settings file.")] = None,
    photo: Annotated[Path | None, typer.Option(metavar="FILE.jpg", help="Save what the camera sees.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check the camera, pins, broker, models, profile and disk. The exit status is 1 if any has a fault."""
    settings = load_settings(
        config, source=source, demo=demo or None, mqtt=mqtt, data=data, id=station_id, port=port, profile=profile
    )
    if photo and photo.exists():
        raise StationError(f"{photo} already exists; name a new file for the photo")
    faulty = []
    for found in _examine(settings, photo):
        words = f"{'FAULT' if found.status == 'fault' else found.status:<6}{found.name:<9}{found.text}"
        print(json.dumps(vars(found)) if as_json else words, flush=True)
        if found.status == "fault":
            faulty.append(found.name)
    if faulty:
        raise StationError(f"mend the {' and the '.join(faulty)}, then run doctor again")


def _examine(settings: Settings, photo: Path | None) -> Iterator[Diagnosis]:
    try:
        profile = load_profile(settings.profile_folder)
    except ProfileError:  # the profile's own check reports it
        profile = Profile()
    hardware = check_hardware(settings, profile)
    yield hardware.camera
    if photo and hardware.picture is not None:
        photo.write_bytes(cv2.imencode(".jpg", hardware.picture)[1].tobytes())
    elif photo:
        yield Diagnosis("photo", "note", "none was taken. It needs a camera that works, and no station running.")
    yield hardware.pins
    yield check_broker(settings)
    yield check_models()
    yield check_profile(settings.profile_folder, hardware.picture)
    yield check_disk(settings)
