"""A rig's profile, and the dice and bowl readers that use it. Each part is imported and loaded on first use."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from calibration.learned_camera import LearnedCamera, load_learned_camera
from calibration.profile import Profile, Size, load_profile
from station.errors import StationError, describe
from station.tracking.events import TrayThrow
from station.tracking.watcher import Watcher
from vision.dice.known_dice import with_dice
from vision.dice.values import DiceHints, DiceReading, KnownDice, TaughtFace
from vision.pixels import Image, Point
from vision.spheres.values import BowlHints, BowlReading

if TYPE_CHECKING:
    from calibration.taught_dice import TaughtDice
    from vision.dice.reader import DiceReader
    from vision.spheres.reader import BowlReader

Part = TypeVar("Part")
ReadDice = Callable[[Image, DiceHints], DiceReading]
ReadBowl = Callable[[Image, BowlHints], BowlReading]


class Readers:
    def __init__(
        self,
        folder: Path | None = None,
        warn: Callable[[str, str | None], None] | None = None,
        read_dice: ReadDice | None = None,
        read_bowl: ReadBowl | None = None,
    ) -> None:
        """A missing folder or a damaged part raises. With `warn(part, text)`, it is reported and left out instead."""
        if folder is not None and warn is None and not folder.is_dir():
            raise StationError(f"there is no profile folder {folder}; check the name, or calibrate or teach first")
        self._folder, self._warn, self._read_dice, self._read_bowl = folder, warn, read_dice, read_bowl
        self.dice_lock = threading.RLock()  # the dice reader serves one thread at a time
        self.profile = self._load("profile", load_profile) or Profile()
        self.learned_camera = self._load("learned camera", load_learned_camera) or LearnedCamera()
        self.known_dice = KnownDice()
        self._camera_moved = False

    def reload(self) -> None:
        """Load every part now. Other threads see the old parts until the new ones are ready."""
        self.profile = self._load("profile", load_profile) or Profile()
        self.taught_dice, self.bowl_hints = self._load_taught_dice(), self._load_bowl_hints()
        self._camera_moved = False

    def reload_bowl(self) -> None:
        self.bowl_hints = self._load_bowl_hints()

    def note_drift(self, moved: bool) -> None:
        """While the camera has moved, the profile's outlines are not used, since they might hide a die."""
        self._camera_moved = moved

    def read_dice(self, image: Image, hints: DiceHints) -> DiceReading:
        with self.dice_lock:
            return (self._read_dice or self.dice_reader.read)(image, hints)

    def learn_camera(self, throw: TrayThrow) -> None:
        """And the table's dice, from a throw under the rig's own camera. Reading alone teaches nothing."""
        if not throw.again:
            in_view = [die.box for die in (*throw.dice, *throw.lying, *(knock.now for knock in throw.knocked))]
            self.learned_camera = self.learned_camera.after(throw.image, throw.dice, in_view)
            self.known_dice = with_dice(self.known_dice, throw.dice)

    def read_bowl(self, image: Image, count: int | None = None) -> BowlReading:
        return (self._read_bowl or self._bowl_reader.read)(image, self._hints_for_bowl(count))

    def hints(self, size_px: Size) -> DiceHints:
        rig, past_throws = self._trusted_profile().hints(size_px), self.learned_camera.throws_for(size_px)
        return replace(rig, taught=self.taught_faces, past_throws=past_throws, known=self.known_dice)

    def bowl_outline(self, size_px: Size) -> tuple[Point, ...]:
        empty = self.bowl_hints.empty
        if empty and empty.outline_px and empty.frame_size == size_px and not self._camera_moved:
            return empty.outline_px
        return self._trusted_profile().sized(size_px).bowl_px

    def watcher(self) -> Watcher:
        watcher = Watcher(self.read_dice)
        watcher.use(self.hints, self.bowl_outline)
        return watcher

    def read_photographed_bowl(
        self, image: Image, count: int | None = None, rig: BowlHints | None = None
    ) -> BowlReading:
        """In another camera's picture, with the taught spheres of this profile or of `rig`."""
        hints = BowlHints(taught=(rig or self.bowl_hints).taught, count=count)
        return (self._read_bowl or self._bowl_reader.read)(image, hints)

    @property
    def taught_faces(self) -> tuple[TaughtFace, ...]:
        return self.taught_dice.faces() if self.taught_dice else ()

    @cached_property
    def taught_dice(self) -> "TaughtDice | None":
        return self._load_taught_dice()

    @cached_property
    def bowl_hints(self) -> BowlHints:
        return self._load_bowl_hints()

    @cached_property
    def dice_reader(self) -> "DiceReader":
        from vision.dice.reader import DiceReader

        return DiceReader()

    @cached_property
    def _bowl_reader(self) -> "BowlReader":
        from vision.spheres.reader import BowlReader

        return BowlReader()

    def _hints_for_bowl(self, count: int | None) -> BowlHints:
        return replace(self.bowl_hints, count=count)

    def _trusted_profile(self) -> Profile:
        return Profile() if self._camera_moved else self.profile

    def _load_taught_dice(self) -> "TaughtDice | None":
        from calibration.taught_dice import TaughtDice

        taught = self._load("taught dice", TaughtDice)
        if taught and taught.warnings and self._warn:
            self._warn("taught dice", taught.warnings[0])
        return taught

    def _load_bowl_hints(self) -> BowlHints:
        from calibration.bowl import bowl_hints

        if self._warn is None:
            return self._load("taught spheres", bowl_hints) or BowlHints()
        warnings: list[str] = []
        hints = self._load("taught spheres", lambda folder: bowl_hints(folder, warnings.append))
        if warnings:
            self._warn("taught spheres", warnings[0])
        return hints or BowlHints()

    def _load(self, name: str, load: Callable[[Path], Part]) -> Part | None:
        part, fault = None, None
        try:
            part = load(self._folder) if self._folder else None
        except (ValueError, OSError) as error:
            if self._warn is None:
                raise
            fault = f"{describe(error)}. Play goes on without the {name}."
        if self._warn:
            self._warn(name, fault)
        return part
