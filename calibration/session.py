"""Guided calibration on a live camera: frames and a person's actions in, JSON state out. It has no thread or clock.

Places in actions and state are fractions of the picture's width and height, so a page needs to know neither.
"""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from calibration.controls import CameraControls
from calibration.draft import CalibrateBowl, Draft, ReadDice
from calibration.drift import Drift, check_drift
from calibration.errors import ProfileError
from calibration.sheet import SheetMeasure, measure_sheet
from calibration.tuning import Tuning
from vision.dice.values import Die
from vision.pixels import Image, Point

LIVE_WIDTH_PX = 960
HEIGHT_RANGE_MM = (50, 3000)
STEPS = {
    "sheet": ("Marker sheet", "Lay the printed card flat in the middle of the tray. Without one, skip this step."),
    "mark": (
        "Tray and bowl",
        "Take the card and all dice out. Mark the tray's corners, and the bowl's rim if you use one. "
        "With no tray marked, the whole picture counts.",
    ),
    "test": ("Test throw", "Throw a few dice. If they are read rightly, save."),
}
ENDINGS = {
    "saved": ("Calibrated", "The profile is saved."),
    "cancelled": ("Cancelled", "The profile is as it was."),
}


class CalibrationSession:
    """Safe to use from the camera's thread and a web server's at once."""

    def __init__(
        self,
        folder: Path,
        *,
        read_dice: ReadDice,
        camera: CameraControls | None = None,
        calibrate_bowl: CalibrateBowl | None = None,
        only: str | None = None,
    ):
        self.draft = Draft(folder, calibrate_bowl, only)
        self.step = "sheet"
        self.kept_damaged: Path | None = None
        self._read_dice = read_dice
        self._tuning = Tuning(camera, self.draft.before.camera)
        self._lock = threading.RLock()
        self._image: Image | None = None
        self._jpeg: bytes | None = None
        self._glimpse: Image = np.zeros(0)  # the newest frame, tiny
        self._noted_glimpse: Image | None = None
        self._still = self._skipped = False
        self._drift = Drift()  # of the first frame, from the old profile
        self._sheet: SheetMeasure | None = None
        self._height_mm: float | None = None
        self._dice: Sequence[Die] = ()

    @property
    def finished(self) -> bool:
        return self.step in ENDINGS

    @property
    def saved(self) -> bool:
        return self.step == "saved"

    def offer(self, image: Image) -> None:
        """The newest full frame. About four a second are enough."""
        with self._lock:
            if self.finished:
                return
            if self._image is None:
                self._drift = check_drift(self.draft.before, image)
                self._tuning.let_go()
            glimpse = cv2.resize(cv2.resize(image, (320, 240)), (80, 60), interpolation=cv2.INTER_AREA)
            self._still = self._image is not None and _alike(glimpse, self._glimpse)
            self._image, self._glimpse, self._jpeg = image, glimpse, None
            self.draft.fit(image)
            if self.step == "sheet":
                self._watch_sheet(image)
            elif self.step == "mark":
                self._watch_empty(image)
            elif self._still and self._is_new_scene():
                self._dice = self.draft.test_throw(image, self._read_dice).dice

    def _watch_sheet(self, image: Image) -> None:
        self._sheet = self.draft.measure(image, self._tuning.field_of_view_deg, self._height_mm)
        if self._still:
            self._tuning.follow_card(self._sheet, scene_changed=self._is_new_scene())
        self._tuning.advance(float(np.mean(self._glimpse)), self._sheet)
        if self._sheet and self._still and self._tuning.locked:
            self.draft.lock_camera(self._tuning.settings)
            self.draft.use_sheet(image, self._sheet)

    def _watch_empty(self, image: Image) -> None:
        self._sheet = measure_sheet(image)
        self._tuning.advance(float(np.mean(self._glimpse)), self._sheet)
        if self._sheet is None and self._tuning.locked:
            self.draft.judge_empty(image)

    def _is_new_scene(self) -> bool:
        """True once for each still scene."""
        is_new = not _alike(self._glimpse, self._noted_glimpse)
        if is_new:
            self._noted_glimpse = self._glimpse
        return is_new

    def _waiting_for(self) -> str | None:
        if self.finished:
            return None
        if self._image is None:
            return "Waiting for the camera."
        if self.step == "sheet" and self._sheet is None:
            return "Looking for the card."
        if self.step == "mark" and self._sheet is not None:
            return "Take the card out."
        if self.step != "test" and not self._tuning.locked:
            return "Setting focus, exposure and white balance."
        return None if self._still else "Waiting for everything to lie still."

    def _actions(self) -> list[str]:
        if self.finished:
            return []
        ready = [] if self._waiting_for() else ["next"]
        if self.step == "sheet":
            return [*ready, *([] if self._image is None else ["skip"]), "cancel"]
        return [*(ready if self.step == "mark" else ["save"]), "back", "cancel"]

    def act(self, action: Mapping[str, Any]) -> dict[str, Any]:
        """Do what a person asked and return the state. A refusal raises ProfileError and changes nothing."""
        with self._lock:
            name = action.get("action")
            if name == "mark" and self.step == "mark":
                self.draft.mark(str(action.get("region")), self._to_pixels(action.get("points")))
                if self._skipped:
                    self._lock_without_card()
            elif name == "height" and self.step == "sheet":
                self._height_mm = _height_mm(action.get("mm"))
            elif name in self._actions():
                moves = {"next": self._next, "skip": self._skip, "back": self._back, "save": self._save}
                moves.get(name, self.cancel)()
            else:
                why = self._waiting_for() or f"Choose from: {', '.join(self._actions()) or 'nothing, it has ended'}."
                raise ProfileError(f"calibration cannot {str(name)[:20]!r} now. {why}")
            return self.state()

    def _next(self) -> None:
        assert self._image is not None
        self.draft.lock_camera(self._tuning.settings)
        if self.step == "sheet":
            self.step = "mark"
        else:
            self.draft.use_empty(self._image)
            self.step, self._dice, self._noted_glimpse = "test", (), None

    def _skip(self) -> None:
        self.step, self._skipped = "mark", True
        self._lock_without_card()

    def _lock_without_card(self) -> None:
        # The bowl in the tray's place looks like a moved camera, but is no reason to change the settings.
        moved = self._drift.moved and "tray" in self.draft.regions_in_view()
        self._tuning.do_without_card(keep_old=not (moved or self._drift.light_changed))

    def _back(self) -> None:
        self.step, self._dice = "mark" if self.step == "test" else "sheet", ()
        self.draft.findings.pop("throw", None)
        if self.step == "sheet":
            self._sheet, self._skipped = None, False
            self._tuning.let_go()

    def _save(self) -> None:
        self.kept_damaged = self.draft.save()
        self.step = "saved"

    def cancel(self) -> None:
        """End without saving, and put the camera back as it was. Does nothing once ended."""
        with self._lock:
            if not self.finished:
                self.step = "cancelled"
                if self._image is not None:
                    self._tuning.restore()

    def live_jpeg(self) -> bytes | None:
        with self._lock:
            if self._jpeg is None and self._image is not None:
                scale = min(1.0, LIVE_WIDTH_PX / self._image.shape[1])
                small = cv2.resize(self._image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                self._jpeg = cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()
            return self._jpeg

    def state(self) -> dict[str, Any]:
        with self._lock:
            profile = self.draft.profile
            title, instruction = (STEPS | ENDINGS)[self.step]
            if self.kept_damaged:
                instruction += f" The damaged one is kept as {self.kept_damaged.name}."
            return {
                "step": self.step,
                "steps": [{"name": name, "title": words[0]} for name, words in STEPS.items()],
                "title": title,
                "instruction": instruction,
                "actions": self._actions(),
                "busy": self._waiting_for(),
                "frame_size_px": profile.frame_size_px and list(profile.frame_size_px),
                "tray": self._to_fractions(profile.tray_px),
                "bowl": self._to_fractions(profile.bowl_px),
                "sheet": self._to_fractions(self._sheet.outline_px if self._sheet else ()),
                "nadir": profile.nadir_px and self._to_fractions([profile.nadir_px])[0],
                "findings": [finding.to_json() for finding in self.draft.findings.values()],
                "dice": [self._die_json(die) for die in self._dice],
                "finished": self.finished,
                "saved": self.saved,
            }

    def _die_json(self, die: Die) -> dict[str, Any]:
        corner, size = self._to_fractions([die.box[:2], die.box[2:]])
        return {"kind": die.kind, "value": die.value, "sure": die.sure, "box": corner + size}

    def _to_fractions(self, points_px: Sequence[Point]) -> list[list[float]]:
        width, height = self.draft.profile.frame_size_px or (1, 1)
        return [[round(x / width, 4), round(y / height, 4)] for x, y in points_px]

    def _to_pixels(self, points: Any) -> list[Point]:
        width, height = self.draft.profile.frame_size_px or (1, 1)
        try:
            return [(float(x) * width, float(y) * height) for x, y in points]
        except (TypeError, ValueError, OverflowError) as error:
            raise ProfileError("points must be a list of [x, y] pairs, each from 0 to 1") from error


def _height_mm(value: Any) -> float:
    low, high = HEIGHT_RANGE_MM
    if not isinstance(value, int | float) or not low <= value <= high:
        raise ProfileError(f"the height from tray to lens must be {low} to {high} millimetres")
    return float(value)


def _alike(glimpse: Image, other: Image | None) -> bool:
    """Whether nothing the size of a die differs. Flicker changes the whole picture alike, so it is divided out."""
    if other is None:
        return False
    levelled = other * ((glimpse.mean() + 1) / (other.mean() + 1))
    return bool(np.count_nonzero(np.abs(glimpse - levelled).max(axis=2) > 16) < 2)
