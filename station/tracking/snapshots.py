"""The quick half of watching the tray: follow every small picture, and choose the few full ones that are worth keeping.

Nothing here depends on a reading, so it keeps up with the camera however long a reading takes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from firmware.frames import Frame
from vision.pixels import Array, Box, Image, Point
from vision.stillness.masks import Region, scaled
from vision.stillness.motion import Moment, Motion

FIRST_LOOK_S = 0.095
SECOND_LOOK_S = 0.195
THIRD_LOOK_S = 0.295
PATIENCE_S = 0.8  # for a die that leans or is blurred
LINGERING_S = 1.6
FURNITURE_S = 3.0  # after which something large that keeps still counts as part of the tray
SNAPSHOTS_S = (FIRST_LOOK_S, SECOND_LOOK_S, THIRD_LOOK_S, PATIENCE_S, LINGERING_S, FURNITURE_S)  # after a movement
BESIDE_A_HAND_S = 0.3  # between snapshots, while only a hand moves


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A full picture in which nothing loose is moving."""

    image: Image
    colour: Image  # the same, as small as the moment's
    moment: Moment
    region: Region
    restless: Array | None  # places that never keep still
    quiet_s: float  # for how long nothing has moved, but for fingertips at the edge

    @property
    def scale(self) -> float:
        """From the full picture to the small one."""
        return float(self.moment.grey.shape[1] / self.image.shape[1])

    @property
    def stirring(self) -> bool:
        return self.quiet_s < FIRST_LOOK_S

    @property
    def covered(self) -> bool:
        return self.region.is_covered_by(self.moment.hand)

    def small(self, box: Box) -> Box:
        return scaled(box, self.scale)

    def large(self, box: Box) -> Box:
        return scaled(box, 1 / self.scale)

    def carry(self, box: Box, earlier: "Snapshot") -> Box:
        """Where a box of an earlier full picture is in this one, as far as the camera's moves could be followed."""
        left, top, width, height = box
        step = self.moment.step_from(earlier.moment)
        x, y, _ = step @ ((left + width / 2) * earlier.scale, (top + height / 2) * earlier.scale, 1) / self.scale
        return round(x - width / 2), round(y - height / 2), width, height


@dataclass(frozen=True, eq=False)
class Observation:
    """What the slow half is told of a frame."""

    frame: int
    moment: Moment
    snapshot: Snapshot | None = None


class TrayObserver:
    def __init__(self, frame: Frame, outline_px: Sequence[Point]) -> None:
        self._scale = frame.grey.shape[1] / frame.full.shape[1]
        self._outline_px: Sequence[Point] = ()
        self._motion = Motion(frame.grey, frame.colour)
        self.confine(outline_px)
        self._time_s = self._stirred_s = self._taken_s = frame.time_s
        self._moved_s = self._loose_s = -math.inf
        moment = self._motion.see(frame.grey, lambda: frame.colour, frame.time_s)
        self.first = Snapshot(frame.full, frame.colour, moment, self._motion.region, None, 0.0)

    def confine(self, outline_px: Sequence[Point]) -> None:
        """Ignore what moves outside an outline; with none, watch the whole picture."""
        if outline_px != self._outline_px:
            small = [(x * self._scale, y * self._scale) for x, y in outline_px]
            self._outline_px, self._motion.region = outline_px, Region(self._motion.now.grey.shape, small)

    @property
    def idle(self) -> bool:
        return self._time_s - max(self._moved_s, self._stirred_s) > PATIENCE_S

    def see(self, frame: Frame, wanted: bool = False) -> Observation | None:
        """None once all has long been still. If a snapshot is `wanted`, one is taken unless dice are rolling."""
        motion, time_s = self._motion, frame.time_s
        moment, self._time_s = motion.see(frame.grey, lambda: frame.colour, time_s), time_s
        self._moved_s = time_s if moment.moved else self._moved_s
        self._stirred_s = time_s if moment.stirred else self._stirred_s
        self._loose_s = time_s if moment.loose or moment.jolted else self._loose_s
        quiet_s = time_s - self._stirred_s
        if not self._snapshot_is_due(wanted):
            return Observation(frame.index, moment) if moment.moved or quiet_s < FURNITURE_S else None
        self._taken_s, moment = time_s, motion.look_closer(moment, frame.colour)
        snapshot = Snapshot(frame.full, frame.colour, moment, motion.region, motion.restless, quiet_s)
        if quiet_s >= (FURNITURE_S if snapshot.covered else SECOND_LOOK_S):
            motion.settle(frame.colour)
        return Observation(frame.index, moment, snapshot)

    def _snapshot_is_due(self, wanted: bool) -> bool:
        now_s = self._time_s
        if any(self._taken_s < self._stirred_s + delay_s <= now_s for delay_s in SNAPSHOTS_S):
            return True
        if wanted and now_s - self._loose_s >= FIRST_LOOK_S:
            return True
        return self._moved_s > self._taken_s and now_s - max(self._loose_s, self._taken_s) >= BESIDE_A_HAND_S
