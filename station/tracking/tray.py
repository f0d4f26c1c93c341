"""The slow half of watching the tray: read the snapshots that need it, and take the throw cycle through its phases."""

import itertools
import math
import statistics
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import cv2

from station.tracking.cycle import TRANSITIONS, Action, Cue, Phase
from station.tracking.events import Awaited, Event, Knock, Notice, Taken, TrayThrow
from station.tracking.known import Fate, KnownDie, Role
from station.tracking.pending import PendingRest
from station.tracking.rests import Baseline, Comparison, Rest
from station.tracking.rests import ReadDice as ReadDice
from station.tracking.snapshots import FURNITURE_S, LINGERING_S, PATIENCE_S, SECOND_LOOK_S, Observation, Snapshot
from vision.dice.values import DiceHints
from vision.pixels import Box, Image
from vision.stillness.motion import Moment
from vision.stillness.template_match import UNCHANGED_LOOK, Look, likeness_between, overlap
from vision.stillness.trail import Trail

HintsFor = Callable[[tuple[int, int]], DiceHints]

MOMENTS_KEPT = 150  # five seconds of movement, about 17 MB
MOST_HIDDEN_DICE = 100
LARGEST_HEAP = 0.2  # of the picture: dice and their shadows cover no more, so anything larger is a hand
SHORTEST_ROLL_S = 0.2

UNREADABLE = "Something landed that cannot be read as a die. Throw it again, or type it in."
MISSED = "The dice left before they could be read. Throw them again, or type them in."
HAND_IN_THE_WAY = "Take your hand away from the tray, so that every die can be seen."


class TrayTracker:
    def __init__(self, read: ReadDice) -> None:
        self._read = read
        self.hints_for: HintsFor = lambda size_px: DiceHints()
        self.awaited = Awaited()
        self._again = False  # whether someone has asked for what lies there
        self._ids = itertools.count(1)
        self._known: tuple[KnownDie, ...] = ()
        self._last_thrown: tuple[int, ...] = ()
        self._notice: str | None = None
        self._moments: deque[Moment] = deque(maxlen=MOMENTS_KEPT)
        self._phase = Phase.WATCHING
        self._pending: PendingRest | None = None

    @property
    def ids(self) -> frozenset[int]:
        """Of the dice that lie in the tray, seen or hidden. Any thread may ask."""
        return frozenset(each.id for each in self._known if not each.gone)

    def start(self, first: Snapshot) -> Iterable[Event]:
        """Whatever lies still in this picture was there before."""
        size_px = self._rig_hints(first.image).die_size_px
        self._known = tuple(replace(old, hidden=True) for old in self._known)
        self._baseline = Baseline(first, self._known, size_px and 1.3 * size_px, read=False)
        self._phase, self._pending = Phase.WATCHING, None
        self._moments.clear()
        self._latest = Observation(0, first.moment)
        self._read_s = self._moved_s = -math.inf
        return self._notify(None) if self._notice == HAND_IN_THE_WAY else ()

    def see(self, observation: Observation, again: bool = False) -> Iterator[Event]:
        self._again |= again
        self._latest, moment = replace(observation, snapshot=None), observation.moment
        if moment.moved or moment.jolted:
            self._moments.append(moment)
            self._moved_s = moment.time_s
        if self._pending and self._phase is not Phase.DISTURBED and (cue := self._pending.follow(moment)):
            yield from self._advance(cue)
        if observation.snapshot:
            yield from self._look(observation.snapshot)
        if (pending := self._pending) and self._phase is not Phase.DISTURBED:
            if pending.has_waited(moment.time_s):
                yield from self._advance(Cue.WAITED)
            elif not pending.complete and moment.time_s - pending.since_s >= LINGERING_S:
                yield from self._notify(HAND_IN_THE_WAY)

    def withdraw_notice(self) -> Iterator[Event]:
        """The bowl is wanted, so what could not be read as a die may well have been its spheres."""
        return self._notify(None)

    def finish(self) -> Iterator[Event]:
        """The source has ended, so there is no more to wait for."""
        pending = self._pending
        if pending and self._phase is Phase.DISTURBED:
            if pending.by_hand and pending.was_a_rest:
                yield from self._advance(Cue.COLLECTED)
        elif pending and pending.could_end_a_film:
            yield from self._advance(Cue.WAITED)

    def read_photo(self, image: Image, frame: int, time_s: float) -> Iterator[Event]:
        """Every die in a photograph by itself is new."""
        hints = replace(self._rig_hints(image), kinds=self.awaited.kinds)
        reading = self._read(image, hints)
        if reading.dice:
            gone, self._last_thrown = self._last_thrown, tuple(next(self._ids) for _ in reading.dice)
            throw = TrayThrow(frame, time_s, image, gone, hints, ms=reading.ms, dice=reading.dice)
            yield replace(throw, ids=self._last_thrown, unexplained=reading.unexplained)

    def _advance(self, cue: Cue, reading: PendingRest | None = None) -> Iterator[Event]:
        action, self._phase = TRANSITIONS[self._phase, cue]
        if action is Action.HOLD:
            self._pending = reading
        elif action is Action.REPORT and (pending := self._pending):
            self._pending = None
            yield from self._report(pending)
        elif action is Action.NOTE and reading:
            dropped, self._pending = self._pending, None
            yield from self._note(reading.rest, dropped)

    def _look(self, snapshot: Snapshot) -> Iterator[Event]:
        comparison, pending = Comparison(snapshot, self._baseline, self._moments), self._pending
        unchanged = (
            pending if pending and self._phase is not Phase.DISTURBED and pending.still_lies(comparison) else None
        )
        if unchanged and not self._worth_reading_again(unchanged, comparison):
            unchanged.confirm(snapshot.moment.time_s)
            return
        if not unchanged and not self._worth_reading(comparison):
            return
        rest = self._read_rest(comparison)
        if pending and self._was_collected(pending, rest):
            yield from self._advance(Cue.COLLECTED)
            rest = Comparison(snapshot, self._baseline, self._moments).rest(rest.reading, rest.hints)
        if unchanged and len(rest.boxes) > len(unchanged.rest.boxes):
            unchanged = None
        all_awaited = rest.rolled and 0 < self.awaited.count <= len(rest.thrown)
        reading = PendingRest(rest, rest.cover is None or all_awaited, unchanged)
        clear = rest.cover is None and not comparison.too_soon_to_tell
        if rest.thrown or (rest.boxes and clear):
            self._again = False
            yield from self._advance(Cue.LANDED if reading.complete else Cue.HALF_SEEN, reading)
        elif clear or snapshot.quiet_s >= FURNITURE_S or self._again:
            yield from self._advance(Cue.NOTHING_NEW, reading)

    def _worth_reading(self, comparison: Comparison) -> bool:
        """A reading takes a Pi most of a second, so none is spent on a hand at work."""
        snapshot, cover = comparison.now, comparison.cover()
        if self._again or snapshot.quiet_s >= FURNITURE_S or (cover is None and not snapshot.stirring):
            return True
        if self._moved_s <= self._read_s:
            return False
        if comparison.arrivals():
            return snapshot.moment.time_s - comparison.trail.loose_s >= SECOND_LOOK_S
        return not snapshot.stirring and cover is not None and cv2.countNonZero(cover) < LARGEST_HEAP * cover.size

    def _worth_reading_again(self, pending: PendingRest, comparison: Comparison) -> bool:
        rest = pending.rest
        if comparison.cover(rest.reading.dice) is not None:
            return False
        last_chance = rest.unsettled and comparison.now.moment.time_s - pending.since_s >= PATIENCE_S - 0.01
        doubtful = rest.doubtful and pending.readings == 1
        return rest.cover is not None or rest.hints.kinds != self.awaited.kinds or doubtful or last_chance

    def _read_rest(self, comparison: Comparison) -> Rest:
        image, self._read_s = comparison.now.image, comparison.now.moment.time_s
        hints = comparison.hints(self._rig_hints(image), self.awaited)
        reading = None if self._again or hints.changed else comparison.reading_if_nothing_came()
        return comparison.rest(reading or self._read(image, hints), hints)

    def _was_collected(self, pending: PendingRest, rest: Rest) -> bool:
        """Whether a hand has taken pending dice since they were read, rather than only passing over them."""
        if self._phase is not Phase.DISTURBED or rest.cover is not None or not pending.was_a_rest:
            return False
        then, now = pending.rest.snapshot, rest.snapshot
        gone = [
            die
            for die in pending.rest.thrown
            if likeness_between(then.image, now.image, die.box, now.carry(die.box, then)) < UNCHANGED_LOOK - 0.1
        ]
        fewer = len(rest.thrown) < len(pending.rest.thrown)
        return bool(gone) and (fewer or (pending.by_hand and len(gone) == len(pending.rest.thrown)))

    def _report(self, pending: PendingRest) -> Iterator[Event]:
        rest = pending.rest
        if rest.thrown:
            hidden = () if pending.complete or rest.cover is None else (rest.snapshot.large(_bounds(rest.cover)),)
            yield self._throw(replace(rest, unexplained=(*rest.unexplained, *hidden)), again=False)
            yield from self._notify(None)
        else:
            yield from self._taken(rest)
            yield from self._notify(UNREADABLE)

    def _note(self, rest: Rest, dropped: PendingRest | None) -> Iterator[Event]:
        again, self._again = self._again, False
        if again and rest.account.dice(Role.LYING):
            yield self._throw(rest, again=True)
            yield from self._notify(None)
            return
        missed, stirred = self._throw_was_missed(rest, dropped), any(moment.stirred for moment in self._moments)
        yield from self._taken(rest)
        if missed or (stirred and self._notice != MISSED):
            yield from self._notify(MISSED if missed else None)

    def _throw_was_missed(self, rest: Rest, dropped: PendingRest | None) -> bool:
        """Whether dice rolled and are not there now: snatched before they were at rest, or through the tray and out."""
        if dropped and dropped.rest.rolled and dropped.by_hand:
            return True
        entries, fates = rest.account.entries, rest.account.fates
        if any(fate is Fate.GONE and not old.gone for old, fate in fates.items()):
            return False  # old dice roll as they are swept out
        trail = Trail(self._baseline.snapshot.moment, self._moments, rest.snapshot.moment)
        unmoved = all(entry.earlier and overlap(entry.die.box, entry.earlier.die.box) for entry in entries)
        return unmoved and trail.free_rolling_s >= SHORTEST_ROLL_S

    def _throw(self, rest: Rest, again: bool) -> TrayThrow:
        """`again` gives the last throw's dice if any is still there, or else all that lie in the tray."""
        before, entries = self._baseline.snapshot.image, rest.account.entries
        ids, gone = self._remember(rest)
        chosen = [index for index, entry in enumerate(entries) if entry.role is Role.THROWN]
        if again:
            moved = [index for index in ids if ids[index] in self._last_thrown]
            chosen = moved or list(ids)
        self._last_thrown = tuple(ids[index] for index in chosen)
        lying = [index for index, entry in enumerate(entries) if entry.role is Role.LYING and index not in chosen]
        knocks = (Knock(e.earlier.id, e.earlier.die, e.die) for e in entries if e.role is Role.KNOCKED and e.earlier)
        return TrayThrow(
            self._latest.frame,
            self._latest.moment.time_s,
            rest.snapshot.image,
            gone,
            rest.hints,
            before,
            rest.reading.ms,
            dice=tuple(entries[index].die for index in chosen),
            ids=self._last_thrown,
            lying=tuple(entries[index].die for index in lying),
            lying_ids=tuple(ids[index] for index in lying),
            knocked=tuple(knocks),
            unexplained=rest.unexplained,
            rival=rest.account.rival,
            again=again,
        )

    def _taken(self, rest: Rest) -> Iterator[Event]:
        if gone := self._remember(rest)[1]:
            yield Taken(gone)

    def _remember(self, rest: Rest) -> tuple[dict[int, int], tuple[int, ...]]:
        """Make a rest the baseline. Gives each die's id by its place in the reading, and the ids newly gone."""
        now, before, account = rest.snapshot, self._baseline.snapshot, rest.account
        ids, seen, unseen = {}, [], []
        for index, entry in enumerate(account.entries):
            if entry.role is not Role.HELD:
                die, old = entry.die, entry.earlier
                if old and entry.role is Role.LYING and old.die.sure:  # a later, poorer look changes nothing
                    die = replace(old.die, box=die.box)
                ids[index] = old.id if old else next(self._ids)
                seen.append(KnownDie(ids[index], die, Look.of(now.image, die.box)))
        for old, fate in account.fates.items():
            die = replace(old.die, box=now.carry(old.die.box, before))
            surely_gone = fate is Fate.GONE and (rest.thrown or old.look.left_bare_floor(now.image, die.centre))
            forgotten = surely_gone or any(overlap(die.box, each.die.box) for each in seen)
            if fate is not Fate.THERE and not forgotten:
                unseen.append(replace(old, die=die, hidden=True, gone=fate is Fate.GONE))
        self._known = (*seen, *unseen[:MOST_HIDDEN_DICE])
        die_px = statistics.median(max(each.die.box[2:]) for each in seen) if seen else self._baseline.die_px
        self._baseline = Baseline(now, self._known, die_px)
        while self._moments and self._moments[0].time_s <= now.moment.time_s:
            self._moments.popleft()
        return ids, tuple(old.id for old, fate in account.fates.items() if fate is Fate.GONE and not old.gone)

    def _notify(self, text: str | None) -> Iterator[Event]:
        if text != self._notice:
            self._notice = text
            yield Notice("unreadable", text)

    def _rig_hints(self, image: Image) -> DiceHints:
        return self.hints_for((image.shape[1], image.shape[0]))


def _bounds(mask: Image) -> Box:
    left, top, width, height = cv2.boundingRect(mask)
    return left, top, width, height
