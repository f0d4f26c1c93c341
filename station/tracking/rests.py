"""One snapshot of the tray, set against the last rest: what covers it, what has arrived, and what each die is."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from station.tracking.doubts import UNSETTLED
from station.tracking.events import Awaited
from station.tracking.evidence import SAME_LOOK, SAME_PLACE, EarlierDie, SeenDie, same_face
from station.tracking.identity import explain, find_unmoved
from station.tracking.known import Account, AccountedDie, Fate, KnownDie, Role
from station.tracking.signs import Change
from station.tracking.snapshots import Snapshot
from vision.dice.values import DiceHints, DiceReading, Die
from vision.pixels import Array, Box, Image
from vision.stillness.change import Glimpse, new_edges, warped
from vision.stillness.difference import Difference
from vision.stillness.masks import area_px, meet, scaled, share_within
from vision.stillness.motion import Moment
from vision.stillness.strays import strays
from vision.stillness.template_match import UNCHANGED_LOOK, likeness_between, middle, overlap
from vision.stillness.trail import Trail, left_bare

ReadDice = Callable[[Image, DiceHints], DiceReading]

DARK = 0.35  # of the last rest's light
LARGEST_DOUBTFUL = 2.2  # times the size of the other dice
USUAL_DIE = 0.1  # of the picture's short side


@dataclass(frozen=True, eq=False)
class Rest:
    """A snapshot as it was read. Boxes are in the full picture's pixels."""

    snapshot: Snapshot
    hints: DiceHints
    reading: DiceReading
    account: Account
    unexplained: tuple[Box, ...]
    strays: tuple[Box, ...]  # where dice were seen to roll out
    cover: Array | None  # hands that may be hiding dice, as a mask of the small picture
    since_s: float  # when its dice stopped
    rolled: bool  # whether anything new was seen to roll
    tumbled: bool  # whether at least half of the thrown dice were, which no cup and no careful hand gives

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
    def doubtful(self) -> list[Box]:
        return [*(die.box for die in self.thrown if not die.sure), *self.unexplained]

    def is_all_of(self, awaited: Awaited) -> bool:
        """Whether just these dice have tumbled and lie flat and sure, so that nothing more is to be expected."""
        wanted = Counter(each.kind for each in awaited.dice for _ in range(each.count))
        certain = self.rolled and not (self.doubtful or self.strays) and self.account.rival is None
        return certain and wanted == Counter(die.kind for die in self.thrown)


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

    @cached_property
    def _difference(self) -> Difference:
        return Difference(self._before.colour, self.now.colour, self._step, self.now.region, self.now.moment.hand)

    def arrivals(self, dice: Sequence[Die] = ()) -> list[Box]:
        """In the full picture: what has come to lie clear of the hands, and is none of these dice."""
        found = self._difference.arrivals([self.now.small(die.box) for die in dice], self._usual_px(dice))
        return [self.now.large(box) for box in found if self._is_fresh(box) and self._could_have_landed(box)]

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
        something_new = self._difference.whole_view or self._difference.gained_edges(emptied, self._die_px)
        return None if something_new else DiceReading(tuple(lying))

    def hints(self, rig_hints: DiceHints, awaited: Awaited) -> DiceHints:
        arrivals, count = self.arrivals(), None
        if awaited.count and arrivals:
            count = awaited.count + sum(map(self._looks_unchanged, self._baseline.dice))
        return replace(rig_hints, kinds=awaited.kinds, count=count, changed=tuple(arrivals))

    def sort_out(self, dice: Sequence[Die]) -> tuple[list[SeenDie], dict[SeenDie, EarlierDie], Change]:
        """All of these dice; those that have not moved; and what is left for the model, less any that a hand holds."""
        now, before, trail = self.now, self._before, self.trail
        earlier = [EarlierDie(known, now, before, trail) for known in self._baseline.dice]
        everything = [SeenDie(die, now, before, trail) for die in dice]
        unmoved, hand = find_unmoved(everything, earlier), self._hand_among(dice)
        moved = [seen for seen in everything if seen not in unmoved and not _is_held(seen, hand)]
        missing = [old for old in earlier if old not in unmoved.values()]
        return everything, unmoved, Change(moved, missing, len(unmoved), trail, before, now, not self._baseline.read)

    def rest(self, reading: DiceReading, hints: DiceHints) -> Rest:
        reading = self._without_cards(reading)
        now, trail, hand = self.now, self.trail, self._hand_among(reading.dice)
        everything, unmoved, change = self.sort_out(reading.dice)
        held = [seen for seen in everything if seen not in unmoved and seen not in change.seen]
        best = explain(change)

        def entry(seen: SeenDie) -> AccountedDie:
            old, role = best.pairs.get(seen) or unmoved.get(seen), Role.LYING
            if seen in held:
                role = Role.HELD
            elif seen in best.thrown:
                role = Role.THROWN
            elif seen in best.set_down:
                role = Role.SET_DOWN
            elif old and seen in best.pairs and not same_face(seen.die, old.die):
                turned = seen.die.sure and old.die.sure
                struck = best.thrown and (seen.die.sure or old.distance(seen) > SAME_PLACE)  # or it is only misread
                role = Role.KNOCKED if struck else Role.SET_DOWN if turned else role
            return AccountedDie(seen.die, role, old.known if old else None, seen in best.disputed)

        entries = tuple(map(entry, everything))
        found = {each.earlier for each in entries}
        fates = {old: Fate.THERE if old in found else self._fate(old, reading) for old in self._baseline.dice}
        unexplained = self._unexplained(reading)
        since_s = max([trail.loose_s, *(seen.came_s for seen in best.thrown)])
        if best.thrown:
            rolled = any(seen.rolled for seen in best.thrown)
        else:
            since_s, rolled = now.moment.time_s - now.quiet_s, any(self._rolled_to(now.small(b)) for b in unexplained)
        return Rest(
            now,
            hints,
            reading,
            Account(entries, fates),
            unexplained,
            self._strays(reading, unexplained),
            hand if held or self._may_hide_dice(hand, reading.dice) else None,
            since_s,
            rolled,
            2 * sum(seen.rolled for seen in best.thrown) >= len(best.thrown) and not best.disputed,
        )

    def _without_cards(self, reading: DiceReading) -> DiceReading:
        """A playing card reads as a huge, doubtful die. If such a thing has landed, it is still unexplained."""
        largest_px = LARGEST_DOUBTFUL * (self._usual_px(reading.dice) or math.inf) / self.now.scale
        return replace(reading, dice=tuple(die for die in reading.dice if die.sure or max(die.box[2:]) < largest_px))

    def _may_hide_dice(self, hand: Array | None, dice: Sequence[Die]) -> bool:
        """Not if it came after the rolling, over a place that was seen to have nothing new: the next player's does."""
        now, region = self.now, self.now.region
        if hand is None or not region.is_covered_by(hand):
            return False
        clear = next((each for each in reversed(self.trail.moments) if not region.is_covered_by(each.hand)), None)
        if clear is None or clear.time_s < self.trail.loose_s or not self.trail.rolling.any():
            return True
        before, then = (Glimpse(warped(each.grey, now.moment.step_from(each))) for each in (self.trail.first, clear))
        return meet(new_edges(before.contrast, then), hand & region.inner) >= (self._usual_px(dice) or 0)

    def _usual_px(self, dice: Sequence[Die]) -> float | None:
        """Their size in the small picture. A knuckle can be read as a large, unsure die."""
        sure = [max(die.box[2:]) * self.now.scale for die in dice if die.sure]
        return statistics.median(sure) if sure else self._die_px

    def _rolled_to(self, small_box: Box) -> bool:
        return self.trail.place(small_box, self.trail.last).rolled

    def _is_fresh(self, small_box: Box) -> bool:
        return self.trail.stirred(small_box) and share_within(self.now.restless, small_box) < 0.5

    def _could_have_landed(self, small_box: Box) -> bool:
        """Fingers, sleeves and shadows come in at the picture's edge, so a thing there must have been seen to roll."""
        if max(small_box[2:]) >= 4 * min(small_box[2:]):
            return False
        if not self._difference.reaches_in(small_box):
            return True
        place = self.trail.place(small_box, self.trail.last)
        return place.rolled and bool(place.to_hand[place.around(place.came, 0.15, 0.15)].min() > 1)

    def _hand_among(self, dice: Sequence[Die]) -> Array | None:
        """None if what passed for one has turned out to be little more than a die that was read."""
        hand, sure = self.now.moment.hand, [scaled(die.box, self.now.scale, grown=0.1) for die in dice if die.sure]
        of_dice_px = sum(share_within(hand, box) * box[2] * box[3] for box in sure)
        return hand if of_dice_px < 0.4 * area_px(hand) else None

    def _strays(self, reading: DiceReading, unexplained: Sequence[Box]) -> tuple[Box, ...]:
        lying = [self.now.small(box) for box in (*(die.box for die in reading.dice), *unexplained)]
        die_px = self._usual_px(reading.dice) or USUAL_DIE * min(self.now.moment.grey.shape)
        return tuple(map(self.now.large, strays(self.trail, self.now.region, lying, die_px)))

    def _looks_unchanged(self, old: KnownDie) -> bool:
        return old.look.likeness(self.now.image, middle(self.now.carry(old.die.box, self._before))) > SAME_LOOK

    def _fate(self, old: KnownDie, reading: DiceReading) -> Fate:
        """Of a die that was not found."""
        now, difference = self.now, self._difference
        box = now.carry(old.die.box, self._before)
        place = now.small(box)
        if old.gone or any(overlap(box, die.box) for die in reading.dice):
            return Fate.GONE
        touched = share_within(now.moment.hand, scaled(place, 1, grown=0.2)) > 0.05  # the mask misses the very tips
        if difference.whole_view or difference.light.max() < DARK or touched:
            return Fate.HIDDEN
        if old.look.left_bare_floor(now.image, middle(box)):
            return Fate.GONE
        under_a_thing = any(overlap(place, thing) for thing in difference.arrivals(die_px=2 * max(place[2:])))
        untouched = not self.trail.stirred(place) or (old.hidden and difference.share_changed(place) < 0.2)
        return Fate.HIDDEN if under_a_thing or untouched or self._looks_unchanged(old) else Fate.GONE

    def _unexplained(self, reading: DiceReading) -> tuple[Box, ...]:
        """What has landed and was not read as a die."""
        now, die_px = self.now, self._usual_px(reading.dice) or 0
        kept: list[Box] = []
        for box in (*reading.unexplained, *self.arrivals(reading.dice)):
            small = now.small(box)
            if (
                max(small[2:]) >= 0.5 * die_px
                and self._is_fresh(small)
                and self._could_have_landed(small)
                and share_within(now.moment.hand, scaled(small, 1, grown=0.3)) < 0.1
                and not any(overlap(box, other) for other in kept)
                and likeness_between(now.image, self._before.image, box) < UNCHANGED_LOOK
            ):
                kept.append(box)
        return tuple(kept)


def _is_held(seen: SeenDie, hand: Array | None) -> bool:
    """Fingers are against a die that they hold, and all round a fingernail that is taken for a die."""
    share = share_within(hand, scaled(seen.small, 1, grown=0.4))
    return share > 0.6 or (share > 0.15 and not seen.rolled)
