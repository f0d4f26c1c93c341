"""`dicestation doctor`: check each part of the station, and say how to mend what is wrong."""

import json
import os
from pathlib import Path
from typing import Annotated

import cv2
import typer

from station.cli.readings import AsJson, ProfileDir
from station.doctor.diagnosis import Diagnosis
from station.doctor.examination import examine
from station.doctor.hardware import check_hardware
from station.errors import StationError
from station.settings import load_settings

NO_PHOTO = Diagnosis("photo", "note", "none was taken. It needs a camera that works, and no station running.")


def doctor(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE.zip]", help="Where --report writes.")] = None,
    report: Annotated[
        bool, typer.Option("--report", help="Also write a file to show others, with no secrets.")
    ] = False,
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
    if file and not report:
        raise StationError(f"doctor takes a file's name only with --report, and was given {str(file)[:80]!r}")
    for path in (photo, file):
        if path and (path.exists() or not os.access(path.parent, os.W_OK)):
            raise StationError(f"{path} already exists, or cannot be written; name a new file, such as one in /tmp")
    hardware, findings = check_hardware(settings), list[Diagnosis]()

    def tell(found: Diagnosis) -> None:
        words = f"{'FAULT' if found.status == 'fault' else found.status:<6}{found.name:<9}{found.text}"
        print(json.dumps(vars(found)) if as_json else words, flush=True)
        findings.append(found)

    for found in examine(settings, hardware):
        tell(found)
    if photo and hardware.picture is not None:
        photo.write_bytes(cv2.imencode(".jpg", hardware.picture)[1].tobytes())
    elif photo:
        tell(NO_PHOTO)
    if report:
        from station.doctor.report import suggested_name, write_report  # it loads the whole station

        with (file := file or Path(suggested_name(settings))).open("xb") as opened:
            write_report(settings, hardware, findings, opened)
        tell(Diagnosis("report", "ok", f"written to {file.absolute()}"))
    if faulty := [found.name for found in findings if found.status == "fault"]:
        raise StationError(f"mend the {' and the '.join(faulty)}, then run doctor again")
