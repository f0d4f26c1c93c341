"""The measurements from which the fitted model tells what happened to each die. None of them decides anything.

Each is about 0 to 1 in size. Distances are in die sizes and times in seconds, so that neither the camera's height nor
its rate matters. After any change here, the model must be fitted again.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from station.tracking.evidence import EarlierDie, SeenDie, same_face
from station.tracking.snapshots import Snapshot
from vision.dice.values import FACES, Die
from vision.pixels import Array, Box
from vision.stillness import change
from vision.stillness.difference import light_between
from vision.stillness.grip import Grip
from vision.stillness.template_match import middle
from vision.stillness.trail import FAR, ROLLING_S, Trail

STRIKE_S = 0.15  # before a die is hit, in which the striker is seen on its way
DWELLING = 2.5  # die sizes a second: a hand that comes no faster than this is at work on the spot
Signs = dict[str, float]


@dataclass(frozen=True, eq=False)
class Change:
    """The dice that are not plainly as they were at the last rest."""

    seen: Sequence[SeenDie]
    missing: Sequence[EarlierDie]
    unmoved: int  # how many others there are
    trail: Trail
    before: Snapshot
    now: Snapshot
    first_look: bool  # whether nothing was known of the earlier picture

    @cached_property
    def kept_faces(self) -> tuple[Array, Array, Array]:
        """Every pair of a die seen and a missing one with its face: their places in the lists, and both centres."""
        pairs = [
            (row, column, *seen.die.centre, *old.die.centre)
            for row, seen in enumerate(self.seen)
            for column, old in enumerate(self.missing)
            if same_face(seen.die, old.die) and not old.known.hidden
        ]
        table = np.array(pairs).reshape(-1, 3, 2)
        return table[:, 0], table[:, 1], table[:, 2]

    def signs(self) -> Array:
        """A row for each die seen. Its first column has no old die, and then there is one for each that is missing."""
        of_all = list(_of_the_rest(self).values())
        own = np.array([[*of_all, *_of_arrival(seen, self).values()] for seen in self.seen])
        table = np.zeros((len(self.seen), 1 + len(self.missing), 1 + own.shape[1] + PAIR_SIGNS), np.float32)
        table[:, 0, 0], table[..., 1 : 1 + own.shape[1]] = 1, own[:, None]
        for column, old in enumerate(self.missing, 1):
            leaving = _of_departure(old, self).values()
            table[:, column, -PAIR_SIGNS:] = [[*leaving, *_of_pair(seen, old, self).values()] for seen in self.seen]
        return table


PAIR_SIGNS = 32
FACE_SIGNS = 4  # the last of them


def _level(amount: float | Array, half: float) -> float:
    """From 0 towards 1, and a half at `half`."""
    return float(amount / (np.abs(amount) + half))


def _likeness(correlation: float) -> float:
    return max(0.0, (correlation - 0.6) / 0.4)


def _hue(die: Die) -> list[float]:
    return [(level + 20) / (sum(die.rgb) + 60) for level in die.rgb]


def _inset(box: Box, rows: int, columns: int) -> int:
    return min(*box[:2], columns - box[0] - box[2], rows - box[1] - box[3])


def _pauses(grip: Grip, spans_s: Array) -> Array:
    """Weights for a mean over time, in which a hand that is only passing counts for little."""
    weights = spans_s / (1 + (np.diff(grip.beyond, prepend=-1) / (DWELLING * spans_s + 0.2)) ** 2)
    return np.asarray(weights / (weights.sum() + 0.01))


def _of_the_rest(rest: Change) -> Signs:
    trail = rest.trail
    handless = np.array([moment.hand is None for moment in trail.moments])
    step = trail.last.step_from(trail.first)
    return {
        "others unmoved": min(rest.unmoved, 1),
        "dice seen": _level(len(rest.seen) - 1, 2),
        "more than went": _level(len(rest.seen) - sum(not old.known.hidden for old in rest.missing), 1),
        "a hand came": _level(trail.spans_s[~handless].sum(), 0.1),
        "rolling": _level(trail.frames_s[trail.rolling].sum(), 0.2),
        "jolts": _level(sum(moment.jolted for moment in trail.moments[1:]), 2),
        "the floor moved": _level(change.shift_px(step, trail.last.grey.shape), 10),
        "brightened": _level(max(math.log(light_between(rest.before.colour, rest.now.colour).min()), 0), 0.7),
        "began rolling": rest.first_look and trail.rolling[1] and trail.spans_s[1] < 0.11,
    }


def _of_arrival(seen: SeenDie, rest: Change) -> Signs:
    trail, place = rest.trail, seen.place
    came, size_px = place.came, max(seen.small[2:])
    lately, at_last = place.around(came, ROLLING_S), place.around(came, STRIKE_S)
    unseen = np.zeros_like(lately)
    unseen[place.last_empty + 1 : came + 1] = True
    touched = unseen & (place.to_hand < 0.7)
    dwelling = np.abs(np.diff(place.to_hand, prepend=FAR)) < DWELLING * trail.spans_s + 0.1
    then = rest.before.small(rest.before.carry(seen.die.box, rest.now))
    rows, columns = trail.first.grey.shape
    company = [math.dist(middle(other.small), middle(seen.small)) for other in rest.seen if other is not seen]
    near = np.flatnonzero(place.around(came, 2, 0.2) & (place.to_hand < 1.2))
    near = near[near >= place.last_empty]
    grip, spans_s = trail.grip(seen.small, trail.last, near), trail.spans_s[near]
    beyond, pauses = grip.beyond, _pauses(grip, spans_s)
    since_s = trail.times_s[near][:, None] - trail.times_s[near]
    just_after = (since_s >= 0) & (since_s < 0.3) & (beyond > 0)
    rise, opening = (np.where(just_after, each[:, None] - each, 0).max(initial=0) for each in (beyond, grip.gaps))
    hiding = _pauses(grip, spans_s * (place.to_hand[near] < 0))
    at_fingertips = np.exp(-(((beyond - 1.2) / 1.8) ** 2) - (grip.aside / 2.5) ** 2)
    still_s = trail.frames_s[near] * (np.abs(np.diff(beyond, prepend=-9)) < DWELLING * spans_s + 0.2)
    closed = np.clip((0.22 - grip.gaps) / 0.12, 0, 1)
    return {
        "reached beyond": _level(beyond.max(initial=0), 3),
        "paused beyond": _level(beyond @ pauses, 3),
        "hand's width": _level(grip.width @ pauses, 5),
        "fingers apart": _level(grip.splay @ pauses, 1),
        "lately beyond": _level(beyond @ _pauses(grip, spans_s * place.around(came, 0.7, 0.2)[near]), 3),
        "flung": _level(rise, 2),
        "opened": _level(opening, 0.2),
        "gaps": _level(grip.gaps @ pauses, 0.2),
        "gaps as it hid the place": _level(grip.gaps @ hiding, 0.2),
        "stopped with its tips there": _level(still_s @ at_fingertips, 0.2),
        "pinched there": _level(still_s @ (at_fingertips * closed), 0.1),
        "stopped open": _level(still_s @ (1 - closed), 0.2),
        "aside": _level(grip.aside @ pauses, 2),
        "swung": _level(np.abs(np.diff(beyond)).sum(), 8),
        "hand stayed by it": _level(trail.spans_s[came + 1 :][place.to_hand[came + 1 :] < 0.7].sum(), 0.3),
        "near the edge": 1 - _level(max(_inset(seen.small, rows, columns), 0) / size_px, 0.5),
        "sure": seen.die.sure,
        "was there": _likeness(seen.likeness_before),
        "there all along": came == 0,
        "showed there earlier": _level(trail.frames_s[: place.last_empty][place.there[: place.last_empty]].sum(), 0.1),
        "stirred": seen.stirred,
        "was out of view": _inset(then, rows, columns) < 0,
        "rolled on the spot": _level(trail.frames_s[lately & (place.to_loose == 0)].sum(), 0.1),
        "rolled close by": _level(trail.frames_s[lately & (place.to_loose < 1.5)].sum(), 0.15),
        "rolled further off": _level(trail.frames_s[lately & (place.to_loose < 4)].sum(), 0.15),
        "rolled clear of hands": _level(
            trail.frames_s[lately & (place.to_loose < 1) & (place.to_hand > 1.2)].sum(), 0.1
        ),
        "loose as it came": 1 - min(place.to_loose[at_last].min(), 2) / 2,
        "rolling while unseen": _level(trail.frames_s[unseen & trail.rolling & place.around(came, 1.5)].sum(), 0.15),
        "came after the rolling": _level(min(seen.came_s - trail.loose_s, 9), 0.5),
        "hand as it came": _level(place.to_hand[came], 1),
        "hand just before": _level(place.to_hand[max(came - 1, 0)], 1),
        "nearest hand lately": _level(place.to_hand[place.around(came, 0.3)].min(), 1),
        "deepest cover": _level(min(place.to_hand[unseen].min(initial=0), 0), 1.5),
        "time under a hand": _level(trail.spans_s[touched].sum(), 0.5),
        "a hand dwelt": _level(trail.spans_s[touched & dwelling].sum(), 0.25),
        "dwelt deep": _level(trail.spans_s[touched & dwelling & (place.to_hand < -1)].sum(), 0.25),
        "nearest company": _level(min(company, default=1e6) / size_px, 2),
        "came in company": _level(sum(abs(other.came_s - seen.came_s) < 0.3 for other in rest.seen) - 1, 1),
    }


def _of_departure(old: EarlierDie, rest: Change) -> Signs:
    trail, place = rest.trail, old.place
    left, going = place.left, slice(place.left, place.first_empty + 1)
    striking = place.around(left, STRIKE_S) & (trail.times_s < trail.times_s[left])
    near = np.flatnonzero(place.around(left, 0.2, 0.8) & (place.to_hand < 1.2))
    grip = trail.grip(old.small, trail.first, near)
    together = sum(abs(trail.times_s[other.place.left] - trail.times_s[left]) < STRIKE_S for other in rest.missing)
    return {
        "paused beyond": _level(grip.beyond @ _pauses(grip, trail.spans_s[near]), 3),
        "left in company": (together - 1) / len(rest.missing),
        "seen to be gone": bool(place.empty[left:].any()),
        "hidden": old.known.hidden,
        "gone": old.known.gone,
        "hand as it left": _level(place.to_hand[left], 1),
        "nearest hand as it went": _level(place.to_hand[going].min(), 1),
        "time under a hand": _level(trail.spans_s[going][place.to_hand[going] < 0.7].sum(), 0.5),
        "a striker came": 1 - min(place.to_loose[striking].min(initial=FAR), 4) / 4,
        "loose as it left": 1 - min(place.to_loose[place.around(left, 0, STRIKE_S)].min(), 2) / 2,
        "left before the rolling ended": _level(max(trail.loose_s - trail.times_s[left], -9), 1),
    }


def _of_pair(seen: SeenDie, old: EarlierDie, rest: Change) -> Signs:
    trail, distance, alike = rest.trail, old.distance(seen), same_face(seen.die, old.die)
    between = slice(old.place.left, seen.place.came + 1)
    spans_s = trail.frames_s[between]
    to_hand = np.minimum(old.place.to_hand, seen.place.to_hand)[between]
    to_loose = np.minimum(old.place.to_loose, seen.place.to_loose)[between]
    nowhere = (old.place.empty & seen.place.empty)[between]
    handless = np.array([moment.hand is None for moment in trail.moments[between]], bool)
    rolling, free = trail.rolling[between], trail.freest_px[between] > 1.8 * max(seen.small[2:])
    shifted, spaced = _others_alike(seen, old, rest)
    return {
        "another kind": (seen.die.kind != old.die.kind) * (1 if seen.die.sure and old.die.sure else 0.5),
        "another hue": _level(math.dist(_hue(seen.die), _hue(old.die)), 0.1),
        "another shade": _level(abs(math.log((sum(seen.die.rgb) + 60) / (sum(old.die.rgb) + 60))), 0.5),
        "distance": _level(distance, 2),
        "on the spot": 1 - _level(distance, 0.4),
        "likeness": _likeness(old.likeness(seen)),
        "time between": _level(seen.came_s - trail.times_s[old.place.left], 0.7),
        "in neither place": _level(spans_s[nowhere].sum(), 0.2),
        "no hand between": _level(spans_s[handless].sum(), 0.15),
        "hand at either place": _level(spans_s[to_hand < 0.7].sum(), 0.4),
        "hand went off": _level(spans_s[to_hand > 2 + distance / 2].sum(), 0.15),
        "loose between": _level(spans_s[to_loose < 0.5].sum(), 0.15),
        "rolled free between": _level(spans_s[rolling & free].sum(), 0.1),
        "went beside a hand between": _level(spans_s[rolling & ~free].sum(), 0.2),
        "went as the others": _level(shifted, 1),
        "kept its distances": spaced,
        "old one was sure": old.die.sure,
        "same number": seen.die.value == old.die.value,  # a d8 and a d10 look alike from above
        "same face": alike,
        "same face of many": alike * math.log(len(FACES[seen.die.kind])) / 3,
        "surely another face": not alike and seen.die.sure and old.die.sure,
    }


def _others_alike(seen: SeenDie, old: EarlierDie, rest: Change) -> tuple[int, float]:
    """How many others kept their faces and went the same way, and what share of them kept their distance from it."""
    indices, now, then = rest.kept_faces
    others = (indices != (rest.seen.index(seen), rest.missing.index(old))).all(axis=1)
    now, then = ((places[others] - die.centre) / seen.die.box[2] for places, die in ((now, seen.die), (then, old.die)))
    shifted = np.hypot(*(now - then).T) < 0.4
    spaced = np.abs(np.hypot(*now.T) - np.hypot(*then.T)) < 0.2 + 0.2 * np.hypot(*then.T)
    return int(shifted.sum()), len(set(indices[others][spaced, 0])) / len(rest.seen)
