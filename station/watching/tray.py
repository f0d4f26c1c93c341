"""The throw cycle.

    RESTING --movement--> MOVING --0.1 s with nothing loose--> SETTLING --1/3 s in all--> a Throw, RESTING

The dice are read as soon as they seem to have stopped, so the reading is ready when it is certain that they have.
"""

import itertools
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from firmware.frames import Frame
from station.watching.events import Awaited, Event, Knock, Notice, Taken, Throw
from station.watching.sorting import Lying, Sorted, Sorter
from vision.dice.values import DiceHints, DiceReading, Die, Doubt
from vision.pixels import Array, Box, Image
from vision.stillness import change, tracks
from vision.stillness.difference import Difference, small_colour
from vision.stillness.hands import scaled, share_within
from vision.stillness.likeness import Look
from vision.stillness.motion import Motion

ReadDice = Callable[[Image, DiceHints], DiceReading]
HintsFor = Callable[[tuple[int, int]], DiceHints]

READ_AFTER_S = 0.095
SETTLED_S = 0.32  # a die can hang on an edge for 300 ms before it falls
SHORTEST_REST_S = 0.16  # enough if a hand or a cut, and not the die itself, is what ends the rest
PATIENCE_S = 0.8  # for a die that leans or is blurred, or for more dice that a hand may be hiding
EDGE_S = 0.35  # more, while something small stirs at the picture's edge
UNCOVERING_S = 1.5  # for dice that were not seen to tumble, while the hand or cup is still in view
FURNITURE_S = 3.0  # after which something large that keeps still counts as part of the tray
UNCHANGED_LOOK = 0.9
MAX_HIDDEN_DICE = 100
UNSETTLED = (Doubt.COCKED, Doubt.BLURRED)
UNREADABLE = "Something landed that cannot be read as a die. Throw it again, or type it in."


@dataclass(frozen=True, eq=False)
class Rest:
    """A reading, until it is certain that the dice had stopped."""

    time_s: float
    since_s: float
    image: Image
    grey: Image
    hints: DiceHints
    ms: float
    sorted: Sorted
    unexplained: tuple[Box, ...]
    hand_in_view: bool
    second_look: bool

    @property
    def thrown(self) -> list[Die]:
        return [self.sorted.dice[index] for index in self.sorted.thrown]

    @property
    def boxes(self) -> list[Box]:
        return [*(die.box for die in self.thrown), *self.unexplained]

    @property
    def unsettled(self) -> bool:
        return any(die.doubt in UNSETTLED for die in self.thrown)


class TrayWatch:
    def __init__(self, read: ReadDice) -> None:
        self._read = read
        self.hints_for: HintsFor = lambda size_px: DiceHints()
        self.awaited = Awaited()
        self._ids = itertools.count(1)
        self._known: list[Lying] = []
        self._last_thrown: tuple[int, ...] = ()
        self._rest: Rest | None = None
        self._unreadable = self._again = False

    def start(self, frame: Frame) -> None:
        """Whatever lies still in this frame was there before."""
        self._before = frame.full
        self._scale = frame.grey.shape[1] / frame.full.shape[1]
        self._motion = Motion(frame.grey, frame.time_s)
        self._rig_hints(frame.full)
        self._rest, self._starting, self._due = None, True, True
        self._read_s, self._hand_waits = frame.time_s, False

    def read_again(self) -> None:
        self._again = self._due = True

    @property
    def idle(self) -> bool:
        return self._rest is None and not self._due and self._motion.moved_s <= self._read_s

    def see(self, frame: Frame) -> Iterator[Event]:
        self._motion.see(frame.grey, frame.time_s)
        if self._rest is not None and self._disturbed(self._rest):
            rest, self._rest, self._due = self._rest, None, True
            if self._cut_short(rest):
                yield from self._accept(rest, frame, interrupted=True)
        if self._ready_to_read():
            yield from self._look(frame)
        if self._rest is not None and self._has_waited(self._rest):
            yield from self._decide(self._rest, frame)

    def finish(self, frame: Frame) -> Iterator[Event]:
        """The source has ended on this frame, so there is no more to wait for."""
        rest = self._rest
        if rest is not None and self._motion.loose_s <= rest.time_s and not rest.unsettled:
            yield from self._accept(rest, frame, interrupted=True)

    def read_photo(self, frame: Frame) -> Iterator[Event]:
        """Every die in a photograph by itself is new."""
        hints = replace(self._rig_hints_only(frame.full), kinds=self.awaited.kinds)
        reading = self._read(frame.full, hints)
        if reading.dice:
            ids = tuple(next(self._ids) for _ in reading.dice)
            gone, self._last_thrown = self._last_thrown, ids
            throw = Throw(frame.index, frame.time_s, frame.full, reading.dice, ids, gone=gone, hints=hints)
            yield replace(throw, unexplained=reading.unexplained, ms=reading.ms)

    def _ready_to_read(self) -> bool:
        motion = self._motion
        if motion.time_s - max(motion.loose_s, motion.jolted_s, self._read_s) < READ_AFTER_S:
            return False
        if self._due or motion.loose_s > self._read_s or change.shift_px(motion.camera, motion.now.grey.shape) > 24:
            return self._rest is None or self._due or motion.loose_s > self._read_s
        quiet_s = motion.time_s - motion.moved_s
        if self._hand_waits and quiet_s >= FURNITURE_S:
            return True
        return motion.moved_s > self._read_s and quiet_s >= READ_AFTER_S

    def _disturbed(self, rest: Rest) -> bool:
        motion = self._motion
        if motion.moved_s < motion.time_s:
            return False
        stirred = [box for box in map(self._small, rest.boxes) if motion.stirred_s(box) == motion.time_s]
        return not all(tracks.stays(rest.grey, motion.now.grey, box) for box in stirred)

    def _cut_short(self, rest: Rest) -> bool:
        """Whether a rest that has just ended was a real one, ended by a hand or by a cut in the film."""
        motion = self._motion
        if motion.time_s - rest.since_s < SHORTEST_REST_S + 0.03 or rest.unsettled:
            return False
        if rest.hand_in_view and not rest.sorted.tumbled:
            return False
        boxes = [self._small(box) for box in rest.boxes]
        changed = [box for box in boxes if not tracks.stays(rest.grey, motion.now.grey, box)]
        if all(share_within(motion.hand, scaled(box, 1, grown=0.3)) > 0.1 for box in changed):
            return motion.hand is not None and not motion.hand.all()
        return all(tracks.vanished(rest.grey, motion.now.grey, box, boxes) for box in boxes)

    def _has_waited(self, rest: Rest) -> bool:
        wait_s = SETTLED_S
        if rest.unsettled or (rest.hand_in_view and len(rest.thrown) < self.awaited.count):
            wait_s = PATIENCE_S
        if rest.hand_in_view and not rest.sorted.tumbled:
            wait_s = UNCOVERING_S
        if self._motion.edge_s >= rest.time_s:
            wait_s += EDGE_S
        return self._motion.time_s - rest.since_s >= wait_s and self._motion.loose_s <= rest.time_s

    def _decide(self, rest: Rest, frame: Frame) -> Iterator[Event]:
        if rest.time_s < frame.time_s:
            # A small die that spins in place looks the same in every small picture, but not in the full ones.
            moved = any(_likeness(rest.image, frame.full, box) < UNCHANGED_LOOK for box in rest.boxes)
            doubtful = (rest.unexplained or not all(die.sure for die in rest.thrown)) and not rest.second_look
            uncovered = (self._motion.moved_s if rest.hand_in_view else self._motion.edge_s) > rest.time_s
            if moved or doubtful or uncovered or rest.hints.kinds != self.awaited.kinds:
                yield from self._look(frame, moved=moved, second_look=True)
                if self._rest is None or not self._has_waited(self._rest):
                    return
                rest = self._rest
        yield from self._accept(rest, frame)

    def _look(self, frame: Frame, moved: bool = False, second_look: bool = False) -> Iterator[Event]:
        rest = self._read_rest(frame, moved, second_look)
        self._read_s, self._due, self._rest = frame.time_s, False, None
        self._hand_waits = rest.hand_in_view and frame.time_s - self._motion.moved_s < FURNITURE_S
        if self._again and (throw := self._repeat(rest, frame)):
            yield throw
        elif rest.thrown or rest.unexplained:
            self._rest = rest
        elif not self._hand_waits:
            yield from self._accept(rest, frame)

    def _read_rest(self, frame: Frame, moved: bool, second_look: bool) -> Rest:
        motion, image, shape = self._motion, frame.full, frame.grey.shape
        hints = self._rig_hints(image)
        difference = Difference(
            small_colour(self._before, shape), small_colour(image, shape), motion.camera, motion.region
        )
        arrivals = self._fresh(difference.arrivals(die_px=motion.die_px))
        count = None
        if self.awaited.count and arrivals:
            still_there = sum(old.look.likeness(image, old.die.centre) > UNCHANGED_LOOK for old in self._known)
            count = self.awaited.count + still_there
        hints = replace(hints, kinds=self.awaited.kinds, count=count, changed=tuple(map(self._large, arrivals)))
        reading = self._read(image, hints)
        boxes = [self._small(die.box) for die in reading.dice]
        die_px = statistics.median(max(box[2:]) for box in boxes) if boxes else motion.die_px
        hands = difference.hands(boxes, die_px)
        sorting = Sorter(reading.dice, image, hands, self._known, self._before, motion).sort(self._starting)
        if not sorting.tumbled and sorting.held:  # dice in a hand, or being set down one by one
            sorting.held += sorting.thrown
            sorting.thrown = []
        suspects = [self._small(box) for box in reading.unexplained] + difference.arrivals(boxes, die_px)
        unexplained = self._unexplained(self._fresh(suspects), hands, die_px, image)
        watched = [*(boxes[index] for index in sorting.thrown), *map(self._small, unexplained)]
        since_s = (
            frame.time_s if moved else max([frame.time_s - SETTLED_S + READ_AFTER_S, *map(motion.stirred_s, watched)])
        )
        if self._rest is not None and not moved:  # its dice have stayed as they were, whatever else has stirred
            same = len(watched) == len(self._rest.boxes)
            since_s = self._rest.since_s if same else max(since_s, self._rest.since_s)
        if hands is not None and not sorting.thrown:
            unexplained = ()
        return Rest(
            frame.time_s,
            since_s,
            image,
            frame.grey,
            hints,
            reading.ms,
            sorting,
            unexplained,
            hands is not None,
            second_look,
        )

    def _fresh(self, boxes: Sequence[Box]) -> list[Box]:
        """Those in which something has moved since the last rest."""
        motion = self._motion
        fresh = [box for box in boxes if motion.stirred_s(box) > motion.rest.time_s]
        return [box for box in fresh if share_within(motion.restless, box) < 0.5]

    def _unexplained(
        self, suspects: Sequence[Box], hands: Array | None, die_px: float | None, image: Image
    ) -> tuple[Box, ...]:
        kept: list[Box] = []
        for box in suspects:
            large = self._large(box)
            if (
                max(box[2:]) >= 0.5 * (die_px or 0)
                and share_within(hands, scaled(box, 1, grown=0.3)) < 0.1
                and not (_at_border(box, self._motion.now.grey) and self._motion.stirred_s(box) > self._motion.loose_s)
                and not any(_overlap(large, other) for other in kept)
                and _likeness(image, self._before, large) < UNCHANGED_LOOK
            ):
                kept.append(large)
        return tuple(kept)

    def _accept(self, rest: Rest, frame: Frame, interrupted: bool = False) -> Iterator[Event]:
        ids, gone = self._remember(rest)
        sorting, before = rest.sorted, self._before
        self._before, self._rest, self._starting = rest.image, None, False
        self._motion.settle(rest.grey if interrupted else None)
        if rest.thrown:
            self._last_thrown = tuple(ids[index] for index in sorting.thrown)
            yield Throw(
                frame.index,
                frame.time_s,
                rest.image,
                tuple(rest.thrown),
                self._last_thrown,
                lying=tuple(sorting.dice[index] for index in sorting.lying),
                knocked=tuple(Knock(old.id, old.die, sorting.dice[index]) for index, old in sorting.knocked.items()),
                gone=gone,
                unexplained=rest.unexplained,
                hints=rest.hints,
                before=before,
                ms=rest.ms,
            )
        elif gone:
            yield Taken(gone)
        unreadable = bool(rest.unexplained) and not rest.thrown
        if unreadable != self._unreadable:
            self._unreadable = unreadable
            yield Notice("unreadable", UNREADABLE if unreadable else None)

    def _remember(self, rest: Rest) -> tuple[dict[int, int], tuple[int, ...]]:
        """Make this rest's dice the known ones. Gives each die's id by its place in the reading, and the ids gone."""
        sorting = rest.sorted
        earlier = {**dict.fromkeys(sorting.thrown), **sorting.lying, **sorting.knocked}
        ids = {index: next(self._ids) if old is None else old.id for index, old in earlier.items()}
        seen = []
        for index, old in earlier.items():
            die = sorting.dice[index]
            if old is not None and index in sorting.lying and old.die.sure:  # a later, poorer look changes nothing
                die = replace(old.die, box=die.box)
            seen.append(Lying(ids[index], die, Look.of(rest.image, die.box)))
        hidden, gone = [], []
        for old in sorting.missing:
            taken_over = any(_overlap(old.die.box, other.die.box) for other in seen)
            there = not taken_over and old.look.likeness(rest.image, old.die.centre) > UNCHANGED_LOOK
            bare = not there and not rest.hand_in_view and old.look.left_bare_floor(rest.image, old.die.centre)
            if not old.hidden and not there and (bare or rest.thrown):
                gone.append(old.id)
            if not bare and not taken_over:
                hidden.append(replace(old, hidden=old.hidden or old.id in gone))
        self._known = seen + hidden[:MAX_HIDDEN_DICE]
        if seen:
            self._motion.die_px = statistics.median(max(each.die.box[2:]) for each in seen) * self._scale
        return ids, tuple(gone)

    def _repeat(self, rest: Rest, frame: Frame) -> Throw | None:
        """The answer to `read_again`: the last throw's dice if any is still there, or else all that lie in the tray."""
        sorting, self._again = rest.sorted, False
        if rest.thrown or not sorting.lying:
            return None
        ids, gone = self._remember(rest)
        chosen = [index for index in sorted(ids) if ids[index] in self._last_thrown] or sorted(ids)
        self._last_thrown = tuple(ids[index] for index in chosen)
        dice = tuple(sorting.dice[index] for index in chosen)
        lying = tuple(sorting.dice[index] for index in sorted(ids) if index not in chosen)
        throw = Throw(frame.index, frame.time_s, rest.image, dice, self._last_thrown, lying, gone=gone, again=True)
        self._before, self._starting = rest.image, False
        self._motion.settle()
        return replace(throw, unexplained=rest.unexplained, hints=rest.hints, ms=rest.ms)

    def _rig_hints_only(self, image: Image) -> DiceHints:
        return self.hints_for((image.shape[1], image.shape[0]))

    def _rig_hints(self, image: Image) -> DiceHints:
        hints = self._rig_hints_only(image)
        self._motion.confine([(x * self._scale, y * self._scale) for x, y in hints.tray_px])
        if hints.die_size_px and self._motion.die_px is None:
            self._motion.die_px = 1.3 * hints.die_size_px * self._scale
        return hints

    def _small(self, box: Box) -> Box:
        return scaled(box, self._scale)

    def _large(self, box: Box) -> Box:
        return scaled(box, 1 / self._scale)


def _likeness(one: Image, other: Image, box: Box) -> float:
    return Look.of(one, box).likeness(other, (box[0] + box[2] / 2, box[1] + box[3] / 2), reach=0.4)


def _overlap(one: Box, other: Box) -> bool:
    """Whether the middle of either lies in the other."""
    return any(
        0 <= a[0] + a[2] / 2 - b[0] <= b[2] and 0 <= a[1] + a[3] / 2 - b[1] <= b[3]
        for a, b in ((one, other), (other, one))
    )


def _at_border(box: Box, picture: Image) -> bool:
    left, top, width, height = box
    return min(left, top, picture.shape[1] - left - width, picture.shape[0] - top - height) <= 2
