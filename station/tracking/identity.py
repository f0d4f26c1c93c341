"""Which dice at a rest were just thrown, and which are old ones: one assignment of the dice seen to the dice known.

A die that has not moved keeps its place, turn and face, and a thrown one almost never does, so most are settled by the
two pictures alone. For the rest, each pairing has a cost, and so have "thrown" and "gone". A cost is the negative
logarithm of a rough chance: 1 more makes a thing about three times less likely. The cheapest explanation wins, and
the dice on which a close rival gives another result are disputed.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

import cv2
import numpy as np

from station.tracking.assignment import cheapest_assignment
from station.tracking.evidence import SAME_LOOK, EarlierDie, SeenDie, same_face, same_set
from vision.dice.values import FACES, Doubt
from vision.pixels import Array
from vision.stillness.trail import Exit, Trail

CLOSE = 1.1  # a rival that costs less than this more is worth a question
NEVER = 1000.0
UNMOVED = -8.0
ANYWHERE = 4.5  # a tray has room for about ninety dice
UNSEEN_ROLL = 1.0  # a thrown die is mostly seen to roll, but a hand or a cup can hide that
UNLIKELY = 6.0
TAKEN = 0.7  # of a die that a hand was over
KNOCKED_OUT = 8.0  # a die that is struck hardly ever leaves the tray
FURTHEST_PUSH = 2.5  # in die sizes, out of sight
SHORTEST_RETHROW_S = 0.5
LONGEST_KNOCK_S = 1.0  # from the blow until the die lies still again
SETTING_DOWN_S = 1.0  # a die that is only moved is back on the floor within this
WAVED_JOLTS = 4  # frames in which the camera swung, for it to count as carried about


class Cause(Enum):
    """What happened to the tray as a whole."""

    HANDLING = "handling"  # nothing was thrown; dice may have been slid, lifted, bumped or taken
    ADDING = "adding"  # dice were thrown among old ones, which may have been knocked or taken
    CLEARING = "clearing"  # every die was thrown: after a scoop, from a cup, or by shaking the tray


@dataclass(frozen=True)
class Explanation:
    """Dice are named by their places in the two lists."""

    cost: float
    thrown: frozenset[int]
    pairs: dict[int, int]  # from seen to earlier. A die that is in neither was there before, but had not been read


class Identifier:
    def __init__(self, seen: Sequence[SeenDie], earlier: Sequence[EarlierDie], trail: Trail, was_dark: bool) -> None:
        self._seen, self._earlier, self._trail, self._was_dark = seen, earlier, trail, was_dark
        self._unmoved = self._find_unmoved()
        self._moved = [index for index in range(len(seen)) if index not in self._unmoved]
        self._missing = [index for index in range(len(earlier)) if index not in self._unmoved.values()]
        self._waved = (trail.jolts >= WAVED_JOLTS and not trail.hand_came) or self._moved_as_one()

    def explain(self) -> tuple[Explanation, frozenset[int]]:
        """The best explanation, and the seen dice that are disputed. If it may be a throw, it is given as one."""
        if not self._moved:
            return Explanation(0, frozenset(), self._unmoved), frozenset()
        best, *rivals = sorted((each for cause in Cause for each in self._explanations(cause)), key=lambda e: e.cost)
        close = (each for each in rivals if each.cost < best.cost + CLOSE and self._faces(each) != self._faces(best))
        rival = next(close, best)
        return best if best.thrown else rival, best.thrown ^ rival.thrown

    def _find_unmoved(self) -> dict[int, int]:
        pairs: dict[int, int] = {}
        for index, seen in enumerate(self._seen):
            for other, old in enumerate(self._earlier):  # those in view come before those hidden
                if other not in pairs.values() and old.is_unmoved(seen) and not self._came_back(seen):
                    pairs[index] = other
                    break
        return pairs

    def _moved_as_one(self) -> bool:
        """Whether most dice have moved and kept their faces and their pattern: then it is the view that moved."""
        seen = [self._seen[index].die for index in self._moved]
        earlier = [self._earlier[index].die for index in self._missing if not self._earlier[index].known.hidden]
        alike = [(old.centre, die.centre) for old in earlier for die in seen if same_face(old, die)]
        needed = max(3, min(len(self._seen), len(earlier) + len(self._unmoved)) / 2)
        if len(alike) < needed:
            return False
        starts, ends = np.array(alike, np.float32).swapaxes(0, 1).copy()
        # Five dice can also show the slant of a camera that has moved round them.
        for fitter, least in ((cv2.estimateAffinePartial2D, needed), (cv2.estimateAffine2D, max(5, needed))):
            fit, agreeing = fitter(starts, ends, ransacReprojThreshold=0.7 * max(seen[0].box[2:]))
            if fit is not None and np.isfinite(fit).all() and 0.4 < np.linalg.det(fit[:, :2]) < 2.5:
                agreed = (len(np.unique(points[agreeing.ravel() > 0], axis=0)) for points in (starts, ends))
                if min(agreed) >= least:
                    return True
        return False

    def _came_back(self, seen: SeenDie) -> bool:
        """Its place was seen bare, and then it was seen to roll there."""
        return seen.rolled and seen.arrival.time_s > self._trail.first.time_s

    def _explanations(self, cause: Cause) -> Iterator[Explanation]:
        """The cheapest of one cause, and the cheapest without each of its pairings."""
        seen, earlier = [self._seen[i] for i in self._moved], [self._earlier[i] for i in self._missing]
        alone = [self._unpaired(each, cause) for each in seen]
        gone = np.array([self._gone(old, cause) for old in earlier])
        costs = np.full((len(seen), len(earlier) + len(seen)), NEVER * 100)
        costs[:, : len(earlier)] = [[self._paired(each, old, cause) for old in earlier] for each in seen]
        costs[:, : len(earlier)] -= gone
        costs[:, len(earlier) :][np.diag_indices(len(seen))] = [cost for cost, _ in alone]
        base = self._prior(cause) + float(gone.sum())

        def solve(costs: Array) -> tuple[Explanation, list[tuple[int, int]]]:
            chosen = list(enumerate(cheapest_assignment(costs)))
            paired = [(row, column) for row, column in chosen if column < len(earlier)]
            thrown = frozenset(self._moved[row] for row, column in chosen if column >= len(earlier) and alone[row][1])
            pairs = {**self._unmoved, **{self._moved[row]: self._missing[column] for row, column in paired}}
            cost = base + sum(float(costs[place]) for place in chosen)
            return Explanation(cost if thrown or cause is Cause.HANDLING else math.inf, thrown, pairs), paired

        best, paired = solve(costs)
        yield best
        for place in paired if cause is Cause.ADDING else ():
            barred = costs.copy()
            barred[place] = NEVER
            yield solve(barred)[0]

    def _prior(self, cause: Cause) -> float:
        if cause is Cause.CLEARING:
            return NEVER if self._unmoved else 0.0
        if cause is Cause.ADDING and (self._shaken or self._waved):
            return UNLIKELY
        return 0.0

    @property
    def _shaken(self) -> bool:
        """Whether no die can have come from outside: there are no more than left their places, with no hand near."""
        left = [self._earlier[index] for index in self._missing if not self._earlier[index].known.hidden]
        return len(self._moved) <= sum(old.departure.way is not Exit.HAND for old in left)

    def _unpaired(self, seen: SeenDie, cause: Cause) -> tuple[float, bool]:
        """The cost of a die that is none of the known ones, and whether it is then a thrown one."""
        place_was_free = not any(old.distance(seen) < 0.5 for old in self._earlier if not old.known.hidden)
        if place_was_free and seen.was_there and not self._came_back(seen):
            return UNMOVED, False
        anything = ANYWHERE + _any_face(seen)
        if cause is not Cause.HANDLING:
            return anything + (0 if seen.rolled else UNSEEN_ROLL), True
        if self._was_dark and not seen.rolled:  # it came with the light
            return 0.0, False
        return anything + 3.5 if self._waved else NEVER, False

    def _gone(self, old: EarlierDie, cause: Cause) -> float:
        if old.known.hidden:
            return 0.0
        way = old.departure.way
        if cause is Cause.CLEARING:
            return KNOCKED_OUT if way is Exit.STRUCK and not self._shaken else 0.0
        if self._waved:
            return 2.5
        return {Exit.HAND: TAKEN, Exit.STRUCK: KNOCKED_OUT, Exit.UNSEEN: 3.0}[way]

    def _paired(self, seen: SeenDie, old: EarlierDie, cause: Cause) -> float:
        """The cost of a die being an old one that has moved."""
        recoloured = self._waved and same_face(seen.die, old.die)  # the light falls differently from elsewhere
        if cause is Cause.CLEARING or not (recoloured or same_set(seen.die, old.die)):
            return NEVER
        if old.die.doubt in (Doubt.COCKED, Doubt.STACKED) and not same_face(seen.die, old.die):
            return NEVER  # it had no value yet, so the face that it has come down on counts
        distance = old.distance(seen)
        nearby = 0.5 + 1.5 * distance
        if old.known.hidden:
            alike = cause is Cause.HANDLING and distance < 1 and old.likeness(seen) >= SAME_LOOK
            return nearby if alike and not seen.rolled else NEVER
        return self._handled(seen, old, nearby) if cause is Cause.HANDLING else self._knocked(seen, old, nearby)

    def _handled(self, seen: SeenDie, old: EarlierDie, nearby: float) -> float:
        """Slid, bumped, or lifted and set down. Signs of a throw count once for all the dice, not for each."""
        cost = min(nearby, ANYWHERE)
        if not same_face(seen.die, old.die):
            if seen.die.sure and old.die.sure:
                return NEVER
            cost += _any_face(seen) + (0 if self._waved or old.distance(seen) < 0.3 else 2.5)
        if self._waved:
            return cost
        if old.departure.way is Exit.UNSEEN or not self._trail.hand_came:
            # A bump of the table leaves a die turned much as it was, and a shake does not.
            cost = max(cost, 2.5 * old.distance(seen))
            turned = old.likeness(seen) < SAME_LOOK
            return cost + turned * UNLIKELY * min(old.distance(seen), 1) / len(self._moved)
        left_s, came_s = old.departure.time_s, seen.arrival.time_s
        if came_s - left_s < SHORTEST_RETHROW_S / 2:
            return cost
        if seen.rolled or self._trail.hand_went_away(left_s, came_s):
            return cost + 2 * UNLIKELY / len(self._moved)
        dwelt = len(self._moved) <= 2 and came_s - left_s > SETTING_DOWN_S  # more dice hardly all repeat their faces
        if dwelt and not self._trail.seen_sliding(old.small, seen.small, left_s, came_s):
            return cost + _any_face(seen) + 1.5  # long enough in the hand to have been shaken and dropped
        return cost

    def _knocked(self, seen: SeenDie, old: EarlierDie, nearby: float) -> float:
        """Moved by a thrown die, or by the fingers that took another."""
        way, left_s = old.departure.way, old.departure.time_s
        turned = not same_face(seen.die, old.die)
        cost = nearby + (way is Exit.UNSEEN)
        if turned:
            cost += _any_face(seen) + (1 if way is Exit.STRUCK else 2.5)
        came_s = seen.arrival.time_s
        if not turned and not seen.rolled and came_s < self._trail.loose_s - LONGEST_KNOCK_S and way is Exit.HAND:
            return min(cost, ANYWHERE + 1)  # pushed aside before the throw
        if came_s - left_s < (SHORTEST_RETHROW_S if way is Exit.HAND else LONGEST_KNOCK_S):
            return cost
        far = old.distance(seen) > FURTHEST_PUSH
        if far or seen.rolled or self._trail.absent_s(old.small, seen.small, left_s, came_s) > 0.1:
            return cost + UNLIKELY
        struck_unseen = (self._unmoved or len(self._missing) == 1) and any(each.rolled for each in self._seen)
        if turned and struck_unseen and not self._trail.hand_went_away(left_s, came_s):
            return cost + 1.5  # struck under the hand that threw; it could as well have been picked up and thrown
        return cost + 1 + 2.5 * old.distance(seen)  # fingers push a die only a little way

    def _faces(self, explanation: Explanation) -> Counter[tuple[str, int, str]]:
        dice = (self._seen[index].die for index in explanation.thrown)
        return Counter((die.kind, die.value, die.colour) for die in dice)


def _any_face(seen: SeenDie) -> float:
    return math.log(len(FACES[seen.die.kind]))
