"""One snapshot of the tray, set against the last rest: what covers it, what has arrived, and what each die is."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from station.tracking.events import Awaited
from station.tracking.evidence import SAME_LOOK, EarlierDie, SeenDie, middle, same_face
from station.tracking.identity import Identifier
from station.tracking.known import Account, AccountedDie, Fate, KnownDie, Role
from station.tracking.snapshots import FIRST_LOOK_S, SECOND_LOOK_S, Snapshot
from vision.dice.values import DiceHints, DiceReading, Die, Doubt
from vision.pixels import Array, Box, Image
from vision.stillness.difference import Difference
from vision.stillness.hands import scaled, share_within
from vision.stillness.motion import Moment
from vision.stillness.template_match import UNCHANGED_LOOK, likeness_between, overlap
from vision.stillness.trail import Trail, left_bare

ReadDice = Callable[[Image, DiceHints], DiceReading]

UNSETTLED = (Doubt.COCKED, Doubt.BLURRED)
DARK = 1.7  # the last rest had this many times less light
MID_THROW_S = 1.0


@dataclass(frozen=True, eq=False)
class Rest:
    """A snapshot as it was read. Boxes are in the full picture's pixels."""

    snapshot: Snapshot
    hints: DiceHints
    reading: DiceReading
    account: Account
    unexplained: tuple[Box, ...]
    cover: Array | None  # hands that may be hiding dice, as a mask of the small picture
    since_s: float  # when its dice stopped
    rolled: bool  # whether any was seen to roll

    @property
    def thrown(self) -> tuple[Die, ...]:
        return self.account.dice(Role.THROWN)

    @property
    def boxes(self) -> list[Box]:
        """Of all that is new."""
        return [*(die.box for die in self.thrown), *self.unexplained]

    @property
    def unsettled(self) -> bool:
        return any(die.doubt in UNSETTLED for die in self.thrown)

    @property
    def doubtful(self) -> bool:
        return bool(self.unexplained) or not all(die.sure for die in self.thrown)


@dataclass(frozen=True, eq=False)
class Baseline:
    """The tray as it was last accounted for."""

    snapshot: Snapshot
    dice: tuple[KnownDie, ...] = ()
    die_px: float | None = None  # in the full picture
    read: bool = True  # False for the first picture, of which nothing is known


class Comparison:
    def __init__(self, now: Snapshot, baseline: Baseline, moments: Sequence[Moment]) -> None:
        self.now, self._baseline, self._before = now, baseline, baseline.snapshot
        self.trail = Trail(self._before.moment, moments, now.moment)
        self._step = now.moment.step_from(self._before.moment)
        self._die_px = baseline.die_px and baseline.die_px * now.scale
        self._difference = Difference(self._before.colour, now.colour, self._step, now.region, now.moment.hand)

    def cover(self, dice: Sequence[Die] = ()) -> Array | None:
        """The hands, if they may be hiding dice. Until the dice are read, a heap of them can pass for one."""
        boxes, die_px = self._sizes(dice)
        hands = self._difference.hands(boxes) if dice else self._hands
        if self._difference.hides_floor(hands, die_px):
            return hands
        reaching = self.now.moment.hand  # a hand that matches the floor shows for certain only while it moves
        return reaching if self.now.stirring and self._difference.hides_floor(reaching, die_px) else None

    def arrivals(self, dice: Sequence[Die] = ()) -> list[Box]:
        """In the full picture: what has come to lie clear of the hands, and is none of these dice."""
        boxes, die_px = self._sizes(dice)
        hands = self._difference.hands(boxes) if dice else self._hands
        found = self._difference.arrivals(hands, boxes, die_px)
        return [self.now.large(box) for box in found if self._is_fresh(box) and self._could_have_landed(box)]

    @property
    def too_soon_to_tell(self) -> bool:
        """Whether a hand may yet be in view that the colours do not show: blurred, a dark one passes for a shadow."""
        reaching = self._difference.hides_floor(self.now.moment.hand, self._die_px)
        return self.now.quiet_s < (SECOND_LOOK_S if reaching else FIRST_LOOK_S)

    def reading_if_nothing_came(self) -> DiceReading | None:
        """The known dice that still lie there, if plainly all that has happened is that others were taken."""
        if not self._baseline.read:
            return None
        lying, emptied = [], []
        for old in (old for old in self._baseline.dice if not old.hidden):
            box = self.now.carry(old.die.box, self._before)
            if old.look.likeness(self.now.image, middle(box), reach=0.05) >= UNCHANGED_LOOK:
                lying.append(replace(old.die, box=box))
            elif left_bare(self._before.moment, self.now.moment, self._before.small(old.die.box)):
                emptied.append(self.now.small(box))
            else:
                return None
        return None if self._difference.gained_edges(emptied, self._die_px) else DiceReading(tuple(lying))

    def hints(self, rig_hints: DiceHints, awaited: Awaited) -> DiceHints:
        arrivals, count = self.arrivals(), None
        if awaited.count and arrivals:
            count = awaited.count + sum(map(self._looks_unchanged, self._baseline.dice))
        return replace(rig_hints, kinds=awaited.kinds, count=count, changed=tuple(arrivals))

    def rest(self, reading: DiceReading, hints: DiceHints) -> Rest:
        now, before, trail = self.now, self._before, self.trail
        hands = self._difference.hands(self._sizes(reading.dice)[0])
        cover = self.cover(reading.dice)
        earlier = [EarlierDie(known, now, before, trail) for known in self._baseline.dice]
        everything = [SeenDie(die, now, before, trail) for die in reading.dice]
        free = [seen for seen in everything if not self._is_held(seen, hands, cover is not None, earlier)]
        if self._began_mid_throw(free):
            for seen in free:
                seen.was_there = False
        best, disputed = Identifier(free, earlier, trail, bool(self._difference.light.min() > DARK)).explain()

        def entry(seen: SeenDie) -> AccountedDie:
            if seen not in free:
                return AccountedDie(seen.die, Role.HELD)
            index = free.index(seen)
            old = earlier[best.pairs[index]] if index in best.pairs else None
            role = Role.THROWN if index in best.thrown else Role.LYING
            if old and best.thrown and not same_face(seen.die, old.die) and not old.is_unmoved(seen):
                role = Role.KNOCKED
            return AccountedDie(seen.die, role, old.known if old else None, index in disputed)

        entries = tuple(map(entry, everything))
        found = {each.earlier for each in entries}
        fates = {old: Fate.THERE if old in found else self._fate(old, reading) for old in self._baseline.dice}
        thrown = [free[index] for index in best.thrown]
        unexplained = self._unexplained(reading, hands)
        since_s = max([trail.loose_s, *(seen.arrival.time_s for seen in thrown)])
        if not thrown:
            since_s = now.moment.time_s - now.quiet_s
        rolled = any(seen.rolled for seen in thrown)
        return Rest(now, hints, reading, Account(entries, fates), unexplained, cover, since_s, rolled)

    @cached_property
    def _hands(self) -> Array | None:
        return self._difference.hands()

    def _sizes(self, dice: Sequence[Die]) -> tuple[list[Box], float | None]:
        """Their boxes and their usual size, in the small picture. A knuckle can be read as a large, unsure die."""
        sure = [max(die.box[2:]) * self.now.scale for die in dice if die.sure]
        return [self.now.small(die.box) for die in dice], statistics.median(sure) if sure else self._die_px

    def _is_fresh(self, small_box: Box) -> bool:
        return self.trail.stirred(small_box) and share_within(self.now.restless, small_box) < 0.5

    def _could_have_landed(self, small_box: Box) -> bool:
        """Sleeves and their shadows come and go at the picture's edge, so a thing there must have been seen to roll."""
        left, top, width, height = small_box
        rows, columns = self.now.moment.grey.shape
        at_border = min(left, top, columns - left - width, rows - top - height) <= 2
        return max(width, height) < 4 * min(width, height) and (not at_border or self.trail.arrival(small_box).rolled)

    def _is_held(self, seen: SeenDie, hands: Array | None, covered: bool, earlier: Sequence[EarlierDie]) -> bool:
        """Fingers all but surround a die that they hold, and touch a fingernail that is taken for a die."""
        share = share_within(hands, scaled(seen.small, 1, grown=0.5))
        if share < (0.25 if seen.die.sure else 0.12) * (1 if covered else 2.2):
            return False
        return not seen.rolled and not any(old.is_unmoved(seen) for old in earlier)

    def _began_mid_throw(self, dice: Sequence[SeenDie]) -> bool:
        """Whether dice were rolling from the very first frames, so that any that lay still had only just stopped."""
        first_s, second = self.trail.first.time_s, self.trail.moments[1]
        at_once = not self._baseline.read and bool(second.loose) and second.time_s - first_s < 0.1
        return at_once and self.trail.loose_s - first_s < MID_THROW_S and any(seen.rolled for seen in dice)

    def _looks_unchanged(self, old: KnownDie) -> bool:
        return old.look.likeness(self.now.image, middle(self.now.carry(old.die.box, self._before))) > SAME_LOOK

    def _fate(self, old: KnownDie, reading: DiceReading) -> Fate:
        """Of a die that was not found."""
        place = self.now.small(self.now.carry(old.die.box, self._before))
        if old.gone or any(overlap(place, self.now.small(die.box)) for die in reading.dice):
            return Fate.GONE
        unseen = self._difference.whole_view or self._difference.light.max() < 1 / DARK**2
        if (
            unseen
            or share_within(self.now.moment.hand, place) > 0.05
            or not self.trail.stirred(place)
            or self._looks_unchanged(old)
        ):
            return Fate.HIDDEN
        return Fate.GONE

    def _unexplained(self, reading: DiceReading, hands: Array | None) -> tuple[Box, ...]:
        """What has landed and was not read as a die."""
        now, die_px = self.now, self._sizes(reading.dice)[1] or 0
        kept: list[Box] = []
        for box in (*reading.unexplained, *self.arrivals(reading.dice)):
            small = now.small(box)
            if (
                max(small[2:]) >= 0.5 * die_px
                and self._is_fresh(small)
                and share_within(hands, scaled(small, 1, grown=0.3)) < 0.1
                and not any(overlap(box, other) for other in kept)
                and likeness_between(now.image, self._before.image, box) < UNCHANGED_LOOK
            ):
                kept.append(box)
        return tuple(kept)
