"""The slow half of watching the tray: read the snapshots that need it, and take the throw cycle through its phases."""

import itertools
import math
import statistics
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto

from station.tracking import doubts
from station.tracking.cycle import TRANSITIONS, Action, Cue, Phase
from station.tracking.events import Awaited, Event, Knock, Notice, SetDown, Settling, Taken, TrayThrow
from station.tracking.evidence import same_face
from station.tracking.known import Fate, KnownDie, Role
from station.tracking.pending import PendingRest
from station.tracking.rests import Baseline, Comparison, ReadDice, Rest
from station.tracking.snapshots import FURNITURE_S, LINGERING_S, PATIENCE_S, SECOND_LOOK_S, Observation, Snapshot
from vision.dice.values import DiceHints
from vision.pixels import Image
from vision.stillness.masks import area_px, bounds
from vision.stillness.motion import Moment
from vision.stillness.template_match import UNCHANGED_LOOK, Look, likeness_between, overlap

HintsFor = Callable[[tuple[int, int]], DiceHints]

MOMENTS_KEPT = 150  # five seconds of movement, about 17 MB
MOST_HIDDEN_DICE = 100
LARGEST_DIE = 0.07  # of the picture: anything larger that passes for a hand is one

UNREADABLE = "Something landed that cannot be read as a die. Throw it again, or type it in."
MISSED = "The dice left before they could be read. Throw them again, or type them in."
HAND_IN_THE_WAY = "Take your hand away from the tray, so that every die can be seen."


class Wish(Enum):
    """What someone has asked to have reported, though nothing was thrown."""

    READ_AGAIN = auto()
    COUNT_SET_DOWN = auto()


class TrayTracker:
    def __init__(self, read: ReadDice) -> None:
        self._read = read
        self.hints_for: HintsFor = lambda size_px: DiceHints()
        self.awaited = Awaited()
        self._wish: Wish | None = None
        self._ids = itertools.count(1)
        self._known: tuple[KnownDie, ...] = ()
        self._last_thrown: tuple[int, ...] = ()
        self.set_down: tuple[int, ...] = ()  # ids of the dice that may be counted on request. Any thread may ask.
        self._settling = Settling(())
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
        return [*self._show_settling(), *(self._notify(None) if self._notice == HAND_IN_THE_WAY else ())]

    def see(self, observation: Observation, wish: Wish | None = None) -> Iterator[Event]:
        self._wish = wish or self._wish
        self._latest, moment = replace(observation, snapshot=None), observation.moment
        if moment.moved or moment.jolted:
            self._moments.append(moment)
            self._moved_s = moment.time_s
        if self._pending and self._phase is not Phase.DISTURBED and (cue := self._pending.follow(moment)):
            yield from self._advance(cue)
        if observation.snapshot:
            yield from self._look(observation.snapshot)
        if (pending := self._pending) and self._phase is not Phase.DISTURBED:
            if pending.has_waited(moment.time_s) or (pending.complete and pending.rest.is_all_of(self.awaited)):
                yield from self._advance(Cue.WAITED)
            elif not pending.complete and moment.time_s - pending.since_s >= LINGERING_S:
                yield from self._notify(HAND_IN_THE_WAY)
        yield from self._show_settling()

    def look_away(self) -> Iterator[Event]:
        """The bowl is wanted, so what could not be read as a die may well have been its spheres."""
        self._phase, self._pending = Phase.WATCHING, None
        yield from self._show_settling()
        yield from self._offer(())
        yield from self._notify(None)

    def finish(self) -> Iterator[Event]:
        """The source has ended, so there is no more to wait for."""
        pending = self._pending
        if pending and self._phase is Phase.DISTURBED:
            if pending.by_hand and pending.was_a_rest:
                yield from self._advance(Cue.COLLECTED)
        elif pending and pending.could_end_a_film:
            yield from self._advance(Cue.WAITED)
        self._phase, self._pending = Phase.WATCHING, None
        yield from self._show_settling()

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
        rest = self._read_rest(comparison, unchanged.rest if unchanged else None)
        if pending and self._was_collected(pending, rest):
            yield from self._advance(Cue.COLLECTED)
            rest = Comparison(snapshot, self._baseline, self._moments).rest(rest.reading, rest.hints)
        if unchanged and len(rest.boxes) > len(unchanged.rest.boxes):
            unchanged = None
        all_awaited = rest.rolled and 0 < self.awaited.count <= len(rest.thrown)
        reading = PendingRest(rest, rest.cover is None or all_awaited, unchanged)
        clear = rest.cover is None and not snapshot.stirring
        if rest.thrown or (rest.boxes and rest.rolled and clear):
            self._wish = None
            yield from self._advance(Cue.LANDED if reading.complete else Cue.HALF_SEEN, reading)
        elif clear or snapshot.quiet_s >= FURNITURE_S or self._wish:
            yield from self._advance(Cue.NOTHING_NEW, reading)

    def _worth_reading(self, comparison: Comparison) -> bool:
        """A reading takes a Pi much of a second, so none is spent on a hand at work."""
        snapshot = comparison.now
        only_fingertips = snapshot.moment.moved and not any(moment.stirred for moment in self._moments)
        if only_fingertips and self._baseline.read and not (self._wish or self._pending):
            return False
        if self._wish or snapshot.quiet_s >= FURNITURE_S or not (snapshot.covered or snapshot.stirring):
            return True
        if self._moved_s <= self._read_s:
            return False
        if not snapshot.stirring and area_px(snapshot.moment.hand) < LARGEST_DIE * snapshot.moment.grey.size:
            return True
        return snapshot.moment.time_s - comparison.trail.loose_s >= SECOND_LOOK_S and bool(comparison.arrivals())

    def _worth_reading_again(self, pending: PendingRest, comparison: Comparison) -> bool:
        rest = pending.rest
        if comparison.now.covered:
            return False
        last_chance = rest.unsettled and comparison.now.moment.time_s - pending.since_s >= PATIENCE_S - 0.01
        doubtful = bool(rest.doubtful) and pending.readings < doubts.MOST_READINGS
        return self._is_outdated(rest) or doubtful or last_chance

    def _is_outdated(self, rest: Rest) -> bool:
        return rest.cover is not None or rest.hints.kinds != self.awaited.kinds

    def _read_rest(self, comparison: Comparison, earlier: Rest | None) -> Rest:
        """`earlier` is a reading of the same dice, lying the same way. Only its doubts are read again."""
        snapshot, self._read_s = comparison.now, comparison.now.moment.time_s
        hints = comparison.hints(self._rig_hints(snapshot.image), self.awaited)
        if earlier and not self._is_outdated(earlier):
            then = earlier.snapshot
            boxes = [snapshot.carry(box, then) for box in earlier.doubtful]
            dice = tuple(replace(die, box=snapshot.carry(die.box, then)) for die in earlier.reading.dice)
            closer = self._read(snapshot.image, doubts.confined(hints, boxes))
            return comparison.rest(doubts.combined(replace(earlier.reading, dice=dice), closer, boxes), hints)
        reading = None if self._wish or hints.changed else comparison.reading_if_nothing_came()
        return comparison.rest(reading or self._read(snapshot.image, hints), hints)

    def _was_collected(self, pending: PendingRest, rest: Rest) -> bool:
        """Whether a hand has taken pending dice since they were read, rather than only passing over them."""
        if self._phase is not Phase.DISTURBED or rest.cover is not None or not pending.was_a_rest:
            return False
        then, now = pending.rest.snapshot, rest.snapshot
        gone = [
            die
            for die in pending.rest.thrown
            if likeness_between(then.image, now.image, die.box, now.carry(die.box, then)) < UNCHANGED_LOOK - 0.1
            # One that was read half hidden has another look once it is uncovered.
            and (pending.complete or not any(same_face(die, new) and overlap(die.box, new.box) for new in rest.thrown))
        ]
        fewer = len(rest.thrown) < len(pending.rest.thrown)
        return bool(gone) and (fewer or (pending.by_hand and len(gone) == len(pending.rest.thrown)))

    def _report(self, pending: PendingRest) -> Iterator[Event]:
        rest = pending.rest
        if rest.thrown:
            hidden = () if pending.complete or rest.cover is None else (rest.snapshot.large(bounds(rest.cover)),)
            yield from self._account_for(replace(rest, unexplained=(*rest.unexplained, *hidden, *rest.strays)))
        else:
            yield from self._account_for(rest)
        yield from self._notify(None if rest.thrown else UNREADABLE)

    def _note(self, rest: Rest, dropped: PendingRest | None) -> Iterator[Event]:
        wish, self._wish = self._wish, None
        snatched = bool(dropped and dropped.rest.rolled and dropped.by_hand)
        swept = any(fate is Fate.GONE and not old.gone for old, fate in rest.account.fates.items())
        missed = snatched or (bool(rest.strays) and not swept)  # old dice roll as they are swept out
        stirred = any(moment.stirred for moment in self._moments)
        events = self._account_for(rest, wish)
        yield from events
        if missed:
            yield from self._notify(MISSED)
        elif any(isinstance(event, TrayThrow) for event in events) or (stirred and self._notice != MISSED):
            yield from self._notify(None)

    def _account_for(self, rest: Rest, wish: Wish | None = None) -> list[Event]:
        """Make a rest the baseline, and tell what was thrown, taken and set down."""
        before, entries = self._baseline.snapshot.image, rest.account.entries
        were_seen = {old.id for old in self._known if not old.hidden}
        ids, gone = self._remember(rest)
        chosen = [index for index in ids if entries[index].role is Role.THROWN]
        set_down = tuple(ids[index] for index in ids if entries[index].role is Role.SET_DOWN)
        offered = set_down or tuple(each for each in self.set_down if each in self.ids)
        if wish is Wish.READ_AGAIN:  # the last throw's dice if any is still there, or else all that lie in the tray
            chosen = [index for index in ids if ids[index] in self._last_thrown] or list(ids)
        elif wish is Wish.COUNT_SET_DOWN:
            chosen = [index for index in ids if ids[index] in self.set_down]
        if not chosen:
            return [*([Taken(gone)] if gone else []), *self._offer(offered)]
        self._last_thrown = tuple(ids[index] for index in chosen)
        lying = {ids[at]: entries[at].die for at in ids if at not in chosen and entries[at].role is not Role.KNOCKED}
        for old in (old for old in self._known if old.hidden and not old.gone):  # just covered, or there but not read
            if old.id in were_seen or old.look.likeness(rest.snapshot.image, old.die.centre) >= UNCHANGED_LOOK:
                lying[old.id] = old.die
        knocks = (Knock(e.earlier.id, e.earlier.die, e.die) for e in entries if e.role is Role.KNOCKED and e.earlier)
        throw = TrayThrow(
            self._latest.frame,
            self._latest.moment.time_s,
            rest.snapshot.image,
            gone,
            rest.hints,
            before,
            rest.reading.ms,
            dice=tuple(entries[index].die for index in chosen),
            ids=self._last_thrown,
            lying=tuple(lying.values()),
            lying_ids=tuple(lying),
            knocked=tuple(knocks),
            unexplained=rest.unexplained,
            left_tray=0 if wish else len(rest.strays),
            rival=rest.account.rival,
            tumbled=rest.tumbled and not wish,
            again=wish is Wish.READ_AGAIN,
            placed=wish is Wish.COUNT_SET_DOWN,
        )
        return [*self._offer(tuple(each for each in set_down if each not in throw.ids)), throw]

    def _offer(self, set_down: tuple[int, ...]) -> Iterator[Event]:
        if set_down != self.set_down:
            self.set_down = set_down
            yield SetDown(set_down)

    def _show_settling(self) -> Iterator[Event]:
        rest = self._pending.rest if self._pending and self._phase is Phase.SETTLING else None
        settling = Settling(rest.thrown, rest.tumbled) if rest and rest.account.rival is None else Settling(())
        if settling != self._settling and (settling.dice or self._settling.dice):
            self._settling = settling
            yield settling

    def _remember(self, rest: Rest) -> tuple[dict[int, int], tuple[int, ...]]:
        """Make a rest the baseline. Gives each die's id by its place in the reading, and the ids newly gone."""
        now, before, account = rest.snapshot, self._baseline.snapshot, rest.account
        ids, seen, unseen = {}, [], []
        for index, entry in enumerate(account.entries):
            if entry.role is not Role.HELD:
                die, old = entry.die, entry.earlier
                if (
                    old and entry.role is Role.LYING and old.die.sure and not die.sure
                ):  # a later, poorer look changes nothing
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
