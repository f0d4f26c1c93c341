"""One look at dice that seem to have stopped: what was read, which of it is new, and what else has arrived."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from firmware.frames import Frame
from station.tracking.events import Awaited
from station.tracking.sorting import Lying, Sorted, Sorter
from vision.dice.values import DiceHints, DiceReading, Die, Doubt
from vision.pixels import Array, Box, Image
from vision.stillness.difference import Difference, small_colour
from vision.stillness.hands import scaled, share_within
from vision.stillness.motion import Motion
from vision.stillness.template_match import UNCHANGED_LOOK, likeness_between, overlap

ReadDice = Callable[[Image, DiceHints], DiceReading]

UNSETTLED = (Doubt.COCKED, Doubt.BLURRED)


@dataclass(frozen=True, eq=False)
class Rest:
    """A reading, until it is certain that the dice had stopped. Boxes are in the full picture's pixels."""

    time_s: float
    image: Image
    grey: Image
    camera: Array
    hints: DiceHints
    ms: float
    sorted: Sorted
    unexplained: tuple[Box, ...]
    hand_in_view: bool
    since_s: float  # when its dice stopped
    second_look: bool = False

    @property
    def thrown(self) -> list[Die]:
        return [self.sorted.dice[index] for index in self.sorted.thrown]

    @property
    def boxes(self) -> list[Box]:
        return [*(die.box for die in self.thrown), *self.unexplained]

    @property
    def unsettled(self) -> bool:
        return any(die.doubt in UNSETTLED for die in self.thrown)


class Sight:
    """A frame, beside the full picture of the last rest and the dice that lay there then."""

    def __init__(self, frame: Frame, motion: Motion, before: Image, known: Sequence[Lying]) -> None:
        self._frame, self._motion, self._before, self._known = frame, motion, before, known
        self._scale = frame.grey.shape[1] / frame.full.shape[1]
        then, now = (small_colour(image, frame.grey.shape) for image in (before, frame.full))
        self._difference = Difference(then, now, motion.camera, motion.region)

    def rest(self, read: ReadDice, rig_hints: DiceHints, awaited: Awaited, starting: bool) -> Rest:
        frame, motion = self._frame, self._motion
        hints = self._hints(rig_hints, awaited)
        reading = read(frame.full, hints)
        boxes = [scaled(die.box, self._scale) for die in reading.dice]
        die_px = statistics.median(max(box[2:]) for box in boxes) if boxes else motion.die_px
        hands = self._difference.hands(boxes, die_px)
        sorting = Sorter(reading.dice, frame.full, hands, self._known, self._before, motion).sort(starting)
        if not sorting.tumbled and sorting.held:  # dice in a hand, or being set down one by one
            sorting.held += sorting.thrown
            sorting.thrown = []
        unexplained: tuple[Box, ...] = ()
        if hands is None or sorting.thrown:
            suspects = [scaled(box, self._scale) for box in reading.unexplained]
            unexplained = self._unexplained(suspects + self._difference.arrivals(boxes, die_px), hands, die_px)
        watched = [*(boxes[index] for index in sorting.thrown), *(scaled(box, self._scale) for box in unexplained)]
        return Rest(
            frame.time_s,
            frame.full,
            frame.grey,
            motion.camera,
            hints,
            reading.ms,
            sorting,
            unexplained,
            hand_in_view=hands is not None,
            since_s=max(map(motion.stirred_s, watched), default=motion.moved_s),
        )

    def _hints(self, rig_hints: DiceHints, awaited: Awaited) -> DiceHints:
        arrivals = self._fresh(self._difference.arrivals(die_px=self._motion.die_px))
        count = None
        if awaited.count and arrivals:
            looks = (old.look.likeness(self._frame.full, old.die.centre) for old in self._known)
            count = awaited.count + sum(likeness > UNCHANGED_LOOK for likeness in looks)
        changed = tuple(scaled(box, 1 / self._scale) for box in arrivals)
        return replace(rig_hints, kinds=awaited.kinds, count=count, changed=changed)

    def _fresh(self, boxes: Sequence[Box]) -> list[Box]:
        """Those in which something has moved since the last rest."""
        motion, restless = self._motion, self._motion.restless
        return [
            box for box in boxes if motion.stirred_s(box) > motion.rest.time_s and share_within(restless, box) < 0.5
        ]

    def _unexplained(self, suspects: Sequence[Box], hands: Array | None, die_px: float | None) -> tuple[Box, ...]:
        kept: list[Box] = []
        for box in self._fresh(suspects):
            large = scaled(box, 1 / self._scale)
            fingertip = _at_border(box, self._frame.grey) and self._motion.stirred_s(box) > self._motion.loose_s
            if (
                max(box[2:]) >= 0.5 * (die_px or 0)
                and share_within(hands, scaled(box, 1, grown=0.3)) < 0.1
                and not fingertip
                and not any(overlap(large, other) for other in kept)
                and likeness_between(self._frame.full, self._before, large) < UNCHANGED_LOOK
            ):
                kept.append(large)
        return tuple(kept)


def _at_border(box: Box, picture: Image) -> bool:
    left, top, width, height = box
    return min(left, top, picture.shape[1] - left - width, picture.shape[0] - top - height) <= 2
