"""A profile folder and the readers, as the commands that read files need them. Each part is loaded on first use."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from calibration.profile import Profile, Size, load_profile
from station.errors import StationError
from station.tracking.watcher import Watcher
from vision.dice.values import DiceHints, DiceReading, TaughtFace
from vision.pixels import Image, Point
from vision.spheres.values import BowlHints, BowlReading

if TYPE_CHECKING:
    from vision.dice.reader import DiceReader
    from vision.spheres.reader import BowlReader


class Rig:
    def __init__(self, profile_dir: Path | None = None) -> None:
        if profile_dir is not None and not profile_dir.is_dir():
            raise StationError(f"there is no profile folder {profile_dir}; check the name, or calibrate or teach first")
        self._folder = profile_dir
        self.profile: Profile = load_profile(profile_dir)

    def hints(self, size_px: Size) -> DiceHints:
        return replace(self.profile.hints(size_px), taught=self.taught_faces)

    def bowl_outline(self, size_px: Size) -> tuple[Point, ...]:
        empty = self.bowl_hints.empty
        if empty is not None and empty.outline_px and empty.frame_size == size_px:
            return empty.outline_px
        return self.profile.sized(size_px).bowl_px

    def read_dice(self, image: Image, hints: DiceHints) -> DiceReading:
        return self._dice_reader.read(image, hints)

    def read_bowl(self, image: Image) -> BowlReading:
        return self._bowl_reader.read(image, self.bowl_hints)

    def watcher(self) -> Watcher:
        watcher = Watcher(self.read_dice)
        watcher.use(self.hints, self.bowl_outline)
        return watcher

    @cached_property
    def taught_faces(self) -> tuple[TaughtFace, ...]:
        if self._folder is None:
            return ()
        from calibration.taught_dice import TaughtDice

        return tuple(TaughtDice(self._folder).faces())

    @cached_property
    def bowl_hints(self) -> BowlHints:
        from calibration.bowl import bowl_hints

        return bowl_hints(self._folder)

    @cached_property
    def _dice_reader(self) -> "DiceReader":
        from vision.dice.reader import DiceReader

        return DiceReader()

    @cached_property
    def _bowl_reader(self) -> "BowlReader":
        from vision.spheres.reader import BowlReader

        return BowlReader()
