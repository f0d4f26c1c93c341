"""The camera and the pins: tried directly, or, if a station has them open, asked of that station."""

import json
import time
import urllib.request
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.profile import Profile
from firmware.cameras import is_camera, open_camera
from firmware.files import open_files
from firmware.frames import SourceError
from firmware.pins import PinNumbers, Status, Tune, open_pins
from station.doctor.diagnosis import Diagnosis
from station.errors import describe
from station.history.database import HistoryError, lock_folder
from station.settings import Settings
from vision.images import load_image
from vision.pixels import Image

FRAMES = 30
MIN_FPS = 12  # any slower and a tumbling die may be missed between frames
STOP_FIRST = "Stop it to check further (sudo systemctl stop dicestation)."


@dataclass(frozen=True)
class Hardware:
    camera: Diagnosis
    pins: Diagnosis
    picture: Image | None = None


def check_hardware(settings: Settings, profile: Profile) -> Hardware:
    numbers = PinNumbers(settings.button_pin, settings.lamp_pin, settings.led_pin, settings.buzzer_pin)
    wired = ", ".join(f"{part.replace('_led', ' LED')} on GPIO {number}" for part, number in numbers.wired().items())
    pins_ok = Diagnosis("pins", "ok", wired or "none are set")
    if _station_is_running(settings.data):
        return _ask_station(settings, pins_ok)
    with closing(open_pins(numbers)) as pins:
        pins.lamp.switch(True)  # the camera needs it, and a person can see and hear that the wiring is right
        pins.status_led.show(Status.BUSY)
        pins.buzzer.play(Tune.RESULT)
        camera, picture = _check_source(settings, profile)
        return Hardware(camera, Diagnosis("pins", "fault", " ".join(pins.faults)) if pins.faults else pins_ok, picture)


def _check_source(settings: Settings, profile: Profile) -> tuple[Diagnosis, Image | None]:
    source = settings.source or "picamera"
    if settings.demo or source.lower() == "none":
        return Diagnosis("camera", "ok", "none is needed for the demo or for typed dice"), None
    try:
        if not is_camera(source):
            with closing(open_files(Path(source).expanduser(), load=load_image)) as film:
                first = film.read()
                return Diagnosis("camera", "ok", f"playing {source} instead"), first.full if first else None
        with closing(open_camera(source, profile.camera, settings.mains_hz)) as camera:
            camera.read()
            began_s = time.monotonic()
            for _ in range(FRAMES):
                frame = camera.read()
            fps, picture = FRAMES / max(time.monotonic() - began_s, 1e-3), frame.full
    except (SourceError, OSError, ValueError) as error:
        return Diagnosis("camera", "fault", describe(error)), None
    found = f"{camera.description}, {fps:.0f} frames a second"
    if np.percentile(picture[::8, ::8], 99.5) < 16:
        return Diagnosis("camera", "fault", f"{found}, all black. Uncover the lens and switch the lamp on."), picture
    if fps < MIN_FPS:
        return Diagnosis("camera", "note", f"{found}, which is slow. Add light, or try another USB port."), picture
    return Diagnosis("camera", "ok", found), picture


def _station_is_running(data: Path) -> bool:
    try:
        if (data / "station.lock").exists():
            lock_folder(data).close()
    except HistoryError as error:
        return isinstance(error.__cause__, BlockingIOError)
    except OSError:
        pass  # the disk's check reports it
    return False


def _ask_station(settings: Settings, pins_ok: Diagnosis) -> Hardware:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    address = f"[{host}]:{settings.port}" if ":" in host else f"{host}:{settings.port}"
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{address}/api/state", timeout=5) as response:
            state = json.load(response)
        status, source = state["camera"]["status"], state["camera"]["source"]
        warnings = {warning["code"]: warning["text"] for warning in state["warnings"]}
    except (OSError, ValueError, LookupError, TypeError):
        silent = f"a station is using {settings.data} but does not answer at {address}. {STOP_FIRST}"
        return Hardware(Diagnosis("camera", "fault", silent), Diagnosis("pins", "note", f"not tried. {STOP_FIRST}"))
    camera = Diagnosis("camera", "ok", f"{source or 'none'}, in the running station ({status})")
    if "camera" in warnings:
        camera = Diagnosis("camera", "fault", warnings["camera"])
    elif "drift" in warnings:
        camera = Diagnosis("camera", "note", warnings["drift"])
    return Hardware(camera, Diagnosis("pins", "fault", warnings["pins"]) if "pins" in warnings else pins_ok)
