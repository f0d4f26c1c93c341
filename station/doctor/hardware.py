"""The camera and the pins: tried directly, or, if a station has them open, asked of that station."""

import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from calibration.errors import ProfileError
from calibration.profile import Profile, load_profile
from firmware.cameras import is_browser, is_camera, open_camera
from firmware.files import open_files
from firmware.frames import SourceError
from firmware.pins import PinNumbers, Status, Tune, open_pins
from station.doctor.diagnosis import Diagnosis
from station.errors import describe
from station.history.database import HistoryError, lock_folder
from station.runtime.appliance.pin_service import pin_numbers
from station.settings import Settings
from vision.images import load_image
from vision.pixels import Image

FRAMES = 30
MIN_FPS = 12  # any slower and a tumbling die may be missed between frames
STOP_FIRST = "Stop it to check further (sudo systemctl stop dicestation)."
NONE_NEEDED = "none is needed for the demo or for typed dice"
ASKED = ("/api/state", "/api/setup/camera")
NO_BROWSER_YET = Diagnosis(
    "camera", "note", "no browser is sending pictures. Scan the camera's code on the table's screen."
)

Json = dict[str, Any]


@dataclass(frozen=True)
class Hardware:
    camera: Diagnosis
    pins: Diagnosis
    picture: Image | None = None
    facts: Json = field(default_factory=dict)  # the camera's description, modes and speed
    warnings: Json = field(default_factory=dict)  # of the running station


def check_hardware(settings: Settings) -> Hardware:
    if _station_is_running(settings.data):
        return _ask_station(settings)
    try:
        profile = load_profile(settings.profile_folder)
    except ProfileError:  # the profile's own check reports it
        profile = Profile()
    with closing(open_pins(pin_numbers(settings))) as pins:
        pins.lamp.switch(True)  # the camera needs it, and a person can see and hear that the wiring is right
        pins.status_led.show(Status.BUSY)
        pins.buzzer.play(Tune.RESULT)
        camera, picture, facts = check_source(settings, profile)
        return Hardware(camera, _pins(settings, " ".join(pins.faults)), picture, facts)


def in_running_station(settings: Settings, state: Json, facts: Json) -> Hardware:
    status, source = state["camera"]["status"], state["camera"]["source"]
    warnings = {warning["code"]: warning["text"] for warning in state["warnings"]}
    speed = f", {facts['fps']:.0f} frames a second" if status == "watching" and facts["fps"] else ""
    found = f"{facts['description'] or source}{speed} ({status})" if source else NONE_NEEDED
    camera = Diagnosis("camera", "ok", found)
    if "camera" in warnings:
        camera = Diagnosis("camera", "fault", warnings["camera"])
    elif "drift" in warnings:
        camera = Diagnosis("camera", "note", warnings["drift"])
    elif is_browser(source) and status != "watching":
        camera = NO_BROWSER_YET
    return Hardware(camera, _pins(settings, warnings.get("pins")), None, facts, warnings)


def wiring(numbers: PinNumbers) -> str:
    return ", ".join(f"{part.replace('_led', ' LED')} on GPIO {number}" for part, number in numbers.wired().items())


def _pins(settings: Settings, fault: str | None) -> Diagnosis:
    return Diagnosis("pins", "fault" if fault else "ok", fault or wiring(pin_numbers(settings)) or "none are set")


def check_source(settings: Settings, profile: Profile) -> tuple[Diagnosis, Image | None, Json]:
    """It opens the camera, so no station may have that one."""
    source = settings.source or "picamera"
    if settings.demo or source.lower() == "none":
        return Diagnosis("camera", "ok", NONE_NEEDED), None, {}
    if is_browser(source):
        return NO_BROWSER_YET, None, {}
    try:
        if not is_camera(source):
            with closing(open_files(Path(source).expanduser(), load=load_image)) as film:
                first = film.read()
                return Diagnosis("camera", "ok", f"playing {source} instead"), first.full if first else None, {}
        with closing(open_camera(source, profile.camera, settings.mains_hz)) as camera:
            camera.read()
            began_s = time.monotonic()
            for _ in range(FRAMES):
                frame = camera.read()
            fps, picture = FRAMES / max(time.monotonic() - began_s, 1e-3), frame.full
            facts = {"description": camera.description, "modes": camera.modes(), "fps": round(fps, 1)}
    except (SourceError, OSError, ValueError) as error:
        return Diagnosis("camera", "fault", describe(error)), None, {}
    found = f"{camera.description}, {fps:.0f} frames a second"
    diagnosis = Diagnosis("camera", "ok", found)
    if np.percentile(picture[::8, ::8], 99.5) < 16:
        diagnosis = Diagnosis("camera", "fault", f"{found}, all black. Uncover the lens and switch the lamp on.")
    elif fps < MIN_FPS:
        diagnosis = Diagnosis("camera", "note", f"{found}, which is slow. Add light, or try another USB port.")
    return diagnosis, picture, facts


def _station_is_running(data: Path) -> bool:
    try:
        if (data / "station.lock").exists():
            lock_folder(data).close()
    except HistoryError as error:
        return isinstance(error.__cause__, TimeoutError)
    except OSError:
        pass  # the disk's check reports it
    return False


def _ask_station(settings: Settings) -> Hardware:
    """Through loopback, which needs no code. A station listens there whatever its host."""
    host = settings.host if settings.host.startswith("127.") else "[::1]" if settings.host in ("::", "::1") else None
    address = f"{host or '127.0.0.1'}:{settings.port}"
    try:
        with httpx.Client(base_url=f"http://{address}", timeout=10, trust_env=False) as station:
            return in_running_station(settings, *(station.get(path).json() for path in ASKED))
    except (httpx.HTTPError, ValueError, LookupError, TypeError):
        silent = f"a station is using {settings.data} but does not answer at {address}. {STOP_FIRST}"
        return Hardware(Diagnosis("camera", "fault", silent), Diagnosis("pins", "note", f"not tried. {STOP_FIRST}"))
