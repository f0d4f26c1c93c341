"""The guided calibration at a terminal, with the camera running."""

import contextlib
import sys
import time
from collections.abc import Callable, Sequence

from calibration.draft import Draft
from calibration.session import CalibrationSession
from firmware.cameras import LockableCamera, is_camera, open_camera
from firmware.pins import PinNumbers, open_pins
from station.cli.calibrate_steps import place_marks, read_dice, show
from station.errors import StationError
from station.settings import Settings
from vision.pixels import Image, Point

FRAMES_PER_LOOK = 6
LOOKS_FOR_CARD = 25  # five seconds, enough for the lens to focus
STEP_TIMEOUT_S = 60.0


def calibrate_live(
    settings: Settings, region: str, points_px: Sequence[Point] | None, height_mm: float | None
) -> CalibrationSession:
    """Returns the session once it is saved."""
    source = settings.source or "picamera"
    if not is_camera(source):
        raise StationError(f"{source} is not a camera; use --source picamera or usb:N, or give a photo of it empty")
    locked = Draft(settings.profile_folder).before.camera
    with contextlib.ExitStack() as opened:
        pins = opened.enter_context(contextlib.closing(open_pins(PinNumbers(lamp=settings.lamp_pin))))
        pins.lamp.switch(True)
        for fault in pins.faults:
            print(fault, file=sys.stderr)
        camera = opened.enter_context(contextlib.closing(open_camera(source, locked, settings.mains_hz)))
        session = CalibrationSession(settings.profile_folder, read_dice=read_dice, camera=camera, only=region)
        print(camera.description)
        guide = _Guide(session, camera)
        if height_mm:
            session.act({"action": "height", "mm": height_mm})
        guide.sheet()
        guide.empty(region, points_px)
        if region == "tray":
            guide.test_throw()
        session.act({"action": "save"})
    return session


class _Guide:
    def __init__(self, session: CalibrationSession, camera: LockableCamera):
        self._session, self._camera = session, camera

    def sheet(self) -> None:
        answer = _ask("Lay the marker card flat beneath the lens and press Enter. Without one, type skip.")
        self._look()
        if not answer.startswith("s"):
            if any(self._look_for_card() for _ in range(LOOKS_FOR_CARD)):
                self._wait_until(self._may_go_on)
                show(list(self._session.draft.findings.values()))
                self._session.act({"action": "next"})
                return
            print("No card is to be seen, so the scale is not measured.")
        self._session.act({"action": "skip"})

    def empty(self, region: str, points_px: Sequence[Point] | None) -> None:
        _ask(f"Empty the {region} and press Enter.")
        place_marks(self._session.draft, region, self._wait_until(self._may_go_on), points_px)
        self._session.act({"action": "next"})
        show([finding for name, finding in self._session.draft.findings.items() if name == f"{region}_glare"])

    def test_throw(self) -> None:
        findings = self._session.draft.findings
        question = "Throw a few dice and press Enter."
        while _ask(question) == "again" or "throw" not in findings:
            self._wait_until(lambda: self._session.state()["busy"] is None)
            show([finding for name, finding in findings.items() if name in ("throw", "size")])
            question = "Press Enter to save, or throw again and type again. Ctrl+C leaves the profile as it was."

    def _look(self) -> Image:
        for _ in range(FRAMES_PER_LOOK):  # which also passes over any frame that waited during a question
            frame = self._camera.read()
        self._session.offer(frame.full)
        return frame.full

    def _look_for_card(self) -> bool:
        self._look()
        return bool(self._session.state()["sheet"])

    def _may_go_on(self) -> bool:
        return "next" in self._session.state()["actions"]

    def _wait_until(self, ready: Callable[[], bool]) -> Image:
        deadline_s, said = time.monotonic() + STEP_TIMEOUT_S, None
        self._look()
        while time.monotonic() < deadline_s:
            image = self._look()
            if ready():
                return image
            if (busy := self._session.state()["busy"]) != said:
                print(said := busy)
        raise StationError(f"gave up after {STEP_TIMEOUT_S:.0f} s, with the profile as it was. {said}")


def _ask(question: str) -> str:
    print(question, flush=True)
    return sys.stdin.readline().strip().lower()  # with no terminal, every answer is Enter
