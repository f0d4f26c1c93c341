"""The throw cycle.

    RESTING --movement--> MOVING --0.1 s with nothing loose--> SETTLING --1/3 s in all--> a throw, RESTING

The dice are read as soon as they seem to have stopped, so the reading is ready when it is certain that they have.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from firmware.frames import Frame
from station.tracking.events import Awaited, Event, Knock, Notice, Taken, TrayThrow
from station.tracking.known import KnownDice
from station.tracking.rests import ReadDice as ReadDice
from station.tracking.rests import Rest, Sight
from vision.dice.values import DiceHints, DiceReading
from vision.pixels import Box, Image
from vision.stillness import change, tracks
from vision.stillness.hands import scaled, share_within
from vision.stillness.motion import Motion
from vision.stillness.template_match import UNCHANGED_LOOK, likeness_between

HintsFor = Callable[[tuple[int, int]], DiceHints]

READ_AFTER_S = 0.095
SETTLED_S = 0.32  # a die can hang on an edge for 300 ms before it falls
SHORTEST_REST_S = 0.16  # enough if a hand or a cut, and not the die itself, is what ends the rest
PATIENCE_S = 0.8  # for a die that leans or is blurred, or for more dice that a hand may be hiding
EDGE_S = 0.35  # more, while something small stirs at the picture's edge
UNCOVERING_S = 1.5  # for dice that were not seen to tumble, while the hand or cup is still in view
FURNITURE_S = 3.0  # after which something large that keeps still counts as part of the tray
FURTHEST_DRIFT_PX = 24  # of the small picture; past it, the last rest is too far off to compare with
UNREADABLE = "Something landed that cannot be read as a die. Throw it again, or type it in."


class TrayWatch:
    def __init__(self, read: ReadDice) -> None:
        self._read = read
        self.hints_for: HintsFor = lambda size_px: DiceHints()
        self.awaited = Awaited()
        self._known = KnownDice()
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
        self._empty: change.Glimpse | None = None

    def read_again(self) -> None:
        self._again = self._due = True

    @property
    def idle(self) -> bool:
        return self._rest is None and not self._due and not self._moved_since_read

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
            ids = tuple(self._known.new_id() for _ in reading.dice)
            gone, self._last_thrown = self._last_thrown, ids
            throw = TrayThrow(frame.index, frame.time_s, frame.full, dice=reading.dice, ids=ids, gone=gone, hints=hints)
            yield replace(throw, unexplained=reading.unexplained, ms=reading.ms)

    @property
    def _moved_since_read(self) -> bool:
        """Also if something was still on the move at that reading, unless its dice are being waited for."""
        return self._motion.moved_s > self._read_s - (READ_AFTER_S if self._rest is None else 0)

    def _ready_to_read(self) -> bool:
        motion = self._motion
        if motion.time_s - max(motion.loose_s, motion.jolted_s, self._read_s) < READ_AFTER_S:
            return False
        if self._due or motion.loose_s > self._read_s:
            return True
        if not self._hand_waits and change.shift_px(motion.camera, motion.now.grey.shape) > FURTHEST_DRIFT_PX:
            return self._rest is None
        quiet_s = motion.time_s - motion.moved_s
        if self._hand_waits and quiet_s >= FURNITURE_S:
            return True
        return self._moved_since_read and quiet_s >= READ_AFTER_S

    def _disturbed(self, rest: Rest) -> bool:
        motion = self._motion
        if motion.moved_s < motion.time_s:
            return False
        boxes = map(self._small, rest.boxes)
        stirred = [box for box in boxes if motion.stirred_s(motion.carried(box, rest.camera)) == motion.time_s]
        now = motion.steadied(rest.camera)
        return not all(tracks.stays(rest.grey, now, box) for box in stirred)

    def _cut_short(self, rest: Rest) -> bool:
        """Whether a rest that has just ended was a real one, ended by a hand or by a cut in the film."""
        motion = self._motion
        if motion.time_s - rest.since_s < SHORTEST_REST_S + 0.03 or rest.unsettled:
            return False
        if rest.hand_in_view and not rest.sorted.tumbled:
            return False
        boxes = [self._small(box) for box in rest.boxes]
        now = motion.steadied(rest.camera)
        changed = [motion.carried(box, rest.camera) for box in boxes if not tracks.stays(rest.grey, now, box)]
        if all(share_within(motion.hand, scaled(box, 1, grown=0.3)) > 0.1 for box in changed):
            return motion.hand is not None and not motion.hand.all()
        return all(tracks.vanished(rest.grey, now, box, boxes) for box in boxes)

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
            places = [self._large(self._motion.carried(self._small(box), rest.camera)) for box in rest.boxes]
            looks = (likeness_between(rest.image, frame.full, *pair) for pair in zip(rest.boxes, places, strict=True))
            moved = any(likeness < UNCHANGED_LOOK for likeness in looks)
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
        elif not self._hand_waits and frame.time_s - self._motion.moved_s >= READ_AFTER_S:
            yield from self._accept(rest, frame)

    def _read_rest(self, frame: Frame, moved: bool, second_look: bool) -> Rest:
        hints = self._rig_hints(frame.full)
        sight = Sight(frame, self._motion, self._before, self._known.dice)
        rest, earlier = sight.rest(self._read_unless_empty, hints, self.awaited, self._starting), self._rest
        since_s = frame.time_s if moved else max(frame.time_s - SETTLED_S + READ_AFTER_S, rest.since_s)
        if earlier is not None and not moved:  # its dice have stayed as they were, whatever else has stirred
            since_s = earlier.since_s if len(rest.boxes) == len(earlier.boxes) else max(since_s, earlier.since_s)
        return replace(rest, since_s=since_s, second_look=second_look)

    def _read_unless_empty(self, image: Image, hints: DiceHints) -> DiceReading:
        """An empty tray is the dearest to read, since the reader looks again when it finds nothing."""
        now = self._motion.now
        if self._empty and not (hints.changed or self._again) and change.moved_between(self._empty, now) is None:
            return DiceReading(())
        reading = self._read(image, hints)
        if not (reading.dice or reading.unexplained or hints.changed) and self._motion.hand is None:
            self._empty = now
        return reading

    def _accept(self, rest: Rest, frame: Frame, interrupted: bool = False) -> Iterator[Event]:
        ids, gone = self._remember(rest)
        sorting, before = rest.sorted, self._before
        self._before, self._rest, self._starting = rest.image, None, False
        self._motion.settle(rest.grey, rest.camera, interrupted)
        if rest.thrown:
            self._last_thrown = tuple(ids[index] for index in sorting.thrown)
            yield TrayThrow(
                frame.index,
                frame.time_s,
                rest.image,
                dice=tuple(rest.thrown),
                ids=self._last_thrown,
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
        ids, gone = self._known.remember(rest)
        if self._known.size_px:
            self._motion.die_px = self._known.size_px * self._scale
        return ids, gone

    def _repeat(self, rest: Rest, frame: Frame) -> TrayThrow | None:
        """The answer to `read_again`: the last throw's dice if any is still there, or else all that lie in the tray."""
        sorting, self._again = rest.sorted, False
        if rest.thrown or not sorting.lying:
            return None
        ids, gone = self._remember(rest)
        chosen = [index for index in sorted(ids) if ids[index] in self._last_thrown] or sorted(ids)
        self._last_thrown = tuple(ids[index] for index in chosen)
        dice = tuple(sorting.dice[index] for index in chosen)
        lying = tuple(sorting.dice[index] for index in sorted(ids) if index not in chosen)
        throw = TrayThrow(
            frame.index, frame.time_s, rest.image, dice=dice, ids=self._last_thrown, lying=lying, gone=gone, again=True
        )
        self._before, self._starting = rest.image, False
        self._motion.settle(rest.grey, rest.camera)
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
