"""What is known of this rig, and the readers that use it. A damaged part of the profile is reported and left out."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from calibration.bowl import bowl_hints
from calibration.drift import Drift, check_drift
from calibration.profile import Profile, Size, load_profile
from calibration.taught_dice import TaughtDice
from firmware.frames import Frame
from station.errors import describe
from station.runtime.demo import DemoCamera
from station.runtime.table_service import Keeper
from station.tracking.tray import ReadDice
from vision.dice.reader import DiceReader
from vision.dice.values import DiceHints, DiceReading
from vision.pixels import Image, Point
from vision.spheres.reader import BowlReader
from vision.spheres.values import METHODS, PAINTS, BowlHints, BowlReading, TaughtSphere

DRIFT_EVERY_S, SUSPICIOUS_EVERY_S = 5.0, 2.0

Part = TypeVar("Part")
ReadBowl = Callable[[Image, BowlHints], BowlReading]


class Rig:
    def __init__(
        self,
        folder: Path,
        keeper: Keeper,
        demo: DemoCamera | None = None,
        read_dice: ReadDice | None = None,
        read_bowl: ReadBowl | None = None,
    ) -> None:
        self.folder = folder
        self.reader_lock = threading.RLock()  # the dice reader serves one thread at a time
        self._keeper, self._demo = keeper, demo
        self._read_dice, self._read_bowl = read_dice, read_bowl or BowlReader().read
        self.reload()

    def reload(self) -> None:
        self.profile = self._load("profile", load_profile) or Profile()
        self.taught_dice = self._load("taught dice", TaughtDice)
        self._bowl = self._load("taught spheres", bowl_hints) or BowlHints()
        self._moved = self._suspicious = False
        self._drift_due_s = 0.0
        self._keeper.warn("drift", None)
        self._keeper.show(spheres=[_listed(sphere) for sphere in self._bowl.taught])

    @cached_property
    def dice_reader(self) -> DiceReader:
        return DiceReader()

    @property
    def taught_spheres(self) -> tuple[TaughtSphere, ...]:
        return self._bowl.taught

    def read_dice(self, image: Image, hints: DiceHints) -> DiceReading:
        with self.reader_lock:
            return (self._read_dice or self.dice_reader.read)(image, hints)

    def read_bowl(self, image: Image, count: int) -> BowlReading:
        hints = self._demo.bowl_hints() if self._demo else self._bowl
        return self._read_bowl(image, replace(hints, count=count))

    def dice_hints(self, size_px: Size) -> DiceHints:
        hints = self._demo.hints(size_px) if self._demo else self._trusted().hints(size_px)
        return replace(hints, taught=tuple(self.taught_dice.faces())) if self.taught_dice else hints

    def bowl_outline(self, size_px: Size) -> tuple[Point, ...]:
        if self._demo:
            return self._demo.bowl_outline(size_px)
        empty = self._bowl.empty
        found = empty.outline_px if empty and empty.frame_size == size_px and not self._moved else ()
        return found or self._trusted().sized(size_px).bowl_px

    def watch_for_drift(self, frame: Frame) -> None:
        """Now and then, since a tray that has moved out of its outline gives no throws to check by."""
        if self._demo or not self.profile.frame_size_px or time.monotonic() < self._drift_due_s:
            return
        drift = check_drift(self.profile, frame.full)
        # It must be seen twice running: once may be a sleeve over the lens, or an exposure that has yet to settle.
        shown = drift if self._suspicious else Drift()
        self._suspicious, self._moved = bool(drift.warnings), shown.moved
        self._keeper.warn("drift", " ".join(shown.warnings) or None)
        self._drift_due_s = time.monotonic() + (SUSPICIOUS_EVERY_S if self._suspicious else DRIFT_EVERY_S)

    def _trusted(self) -> Profile:
        """Once the camera has moved, the old outline of the tray might hide a die."""
        return Profile() if self._moved else self.profile

    def _load(self, name: str, load: Callable[[Path], Part]) -> Part | None:
        try:
            part = load(self.folder)
        except (ValueError, OSError) as error:
            self._keeper.warn(name, f"{describe(error)}. Play goes on without the {name}.")
            return None
        self._keeper.warn(name, None)
        return part


def _listed(sphere: TaughtSphere) -> dict[str, Any]:
    shares = {
        METHODS[paint].lower(): round(float(share), 3) for paint, share in zip(PAINTS, sphere.shares, strict=True)
    }
    return {"name": sphere.name, "owner": sphere.owner, "rgb": [int(level) for level in sphere.rgb], "shares": shares}
