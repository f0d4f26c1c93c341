"""The moments since the last rest, and what they tell of one place: when a die came there or left, and how.

Two still pictures say which dice have moved. Only the trail can say whether one was pushed, struck or thrown.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import cv2
import numpy as np

from vision.pixels import Array, Box, Image, Point
from vision.stillness.hands import boxes_meet, scaled, share_within
from vision.stillness.motion import Moment

IN_PLACE = 0.85  # correlation at which a die is in its place, and turned as it lies
SLACK_PX = 2
ROLLING_S = 0.5  # before it stops, in which a thrown die is seen on its way
STRIKE_S = 0.15  # before a die is hit, in which the striker is seen on its way
LONGEST_ROLL_S = 1.2


@dataclass(frozen=True)
class Arrival:
    time_s: float  # from which it was seen in its place
    rolled: bool  # whether it was seen on its way there, clear of any hand


class Exit(Enum):
    HAND = "hand"  # a hand was about
    STRUCK = "struck"  # something loose was on its way to it
    UNSEEN = "unseen"  # neither, as after a cut in a film or a shake of the tray


@dataclass(frozen=True)
class Departure:
    time_s: float  # at which it was first missing for good
    way: Exit


class Trail:
    """From one snapshot's moment to another's. Boxes are in the small pictures' pixels."""

    def __init__(self, first: Moment, between: Sequence[Moment], last: Moment) -> None:
        self.first, self.last = first, last
        self.moments = [first, *(moment for moment in between if first.time_s < moment.time_s < last.time_s), last]
        self.loose_s = max((moment.time_s for moment in self.moments[1:] if moment.loose), default=-math.inf)
        self.jolts = sum(moment.jolted for moment in self.moments[1:])
        self._cameras = np.array([moment.camera for moment in self.moments])

    def stirred(self, box: Box) -> bool:
        """Whether anything has moved in a box of the last picture."""
        places = zip(self.moments[1:], self._places(box, self.last)[1:], strict=True)
        return any(boxes_meet(place, other) for moment, place in places for other in moment.moved)

    def arrival(self, box: Box) -> Arrival:
        """Of the die in a box of the last picture. A hand that passed over it since makes no difference."""
        places = self._places(box, self.last)
        there = self._in_place(self.last.grey, box, places)
        index = len(there) - 1
        for earlier in range(index - 1, -1, -1):
            if there[earlier]:
                index = earlier
            elif _bare(self.moments[earlier], places[earlier], self.last.grey, box):
                break
        time_s = self.moments[index].time_s
        recent = (i for i in range(1, index + 1) if self.moments[i].time_s >= time_s - ROLLING_S)
        seen_s = [self.moments[i].time_s for i in recent if _loose_near(self.moments[i], places[i], 1)]
        return Arrival(time_s, len(seen_s) >= 2 and seen_s[-1] >= time_s - ROLLING_S / 2)

    def departure(self, box: Box) -> Departure:
        """Of the die in a box of the first picture."""
        places = self._places(box, self.first)
        there = self._in_place(self.first.grey, box, places)
        index = 1
        for later in range(1, len(there) - 1):
            if there[later]:
                index = later + 1
            elif _bare(self.moments[later], places[later], self.first.grey, box):
                break
        moment, place = self.moments[index], places[index]
        before = (each for each in self.moments[1:index] if each.time_s >= moment.time_s - STRIKE_S)
        striker = any(_loose_near(each, place, 3) for each in before)
        hidden = [share_within(each.hand, place) > 0.5 for each in self.moments[index : index + 3]]
        if striker and not all(hidden) and self.loose_s - moment.time_s < LONGEST_ROLL_S:
            return Departure(moment.time_s, Exit.STRUCK)
        near = any(map(_hand_in_view, self.moments[max(1, index - 2) : index + 3]))
        return Departure(moment.time_s, Exit.HAND if near else Exit.UNSEEN)

    def absent_s(self, left: Box, reached: Box, start_s: float, end_s: float) -> float:
        """For how long, between two times, bare floor showed in both a box of the first picture and one of the last."""
        steps = self.moments, self.moments[1:], self._places(left, self.first), self._places(reached, self.last)
        return sum(
            later.time_s - moment.time_s
            for moment, later, old_place, new_place in zip(*steps, strict=False)
            if start_s <= moment.time_s < end_s
            and _bare(moment, old_place, self.first.grey, left)
            and _bare(moment, new_place, self.last.grey, reached)
        )

    def seen_sliding(self, left: Box, reached: Box, start_s: float, end_s: float) -> bool:
        """Whether a die's face showed between two times, on its way from a box of the first picture to the last's."""
        way = [moment for moment in self.moments if start_s <= moment.time_s < end_s]
        samples = way[len(way) // 6 :: max(1, len(way) // 3)]
        x, y, width, height = cv2.boundingRect(np.array([_middle(left), _middle(reached)], np.float32))
        size = max(*left[2:], *reached[2:])
        looks = [
            _turned(moment.grey, box, angle_deg)
            for moment, box in ((self.first, left), (self.last, reached))
            for angle_deg in (0, -15, 15)
        ]
        windows = (_cut(moment.grey, (x, y, width, height), 2 * size) for moment in samples)
        found = (any(_best_match(window, look) >= IN_PLACE for look in looks) for window in windows)
        return sum(found) > len(samples) / 2

    def hand_went_away(self, start_s: float, end_s: float) -> bool:
        """Whether at some moment between two times no hand was in view."""
        return any(not _hand_in_view(moment) for moment in self.moments if start_s < moment.time_s < end_s)

    @property
    def hand_came(self) -> bool:
        return any(_hand_in_view(moment) and not moment.blind for moment in self.moments[1:])

    @property
    def free_rolling_s(self) -> float:
        """For how long things rolled with no hand in view at all."""
        pairs = zip(self.moments, self.moments[1:], strict=False)
        return sum(
            now.time_s - then.time_s
            for then, now in pairs
            if then.loose and now.loose and now.time_s - then.time_s < 0.15 and now.hand is None and not now.jolted
        )

    def _places(self, box: Box, moment: Moment) -> list[Box]:
        """Where a box of one moment is in each of them."""
        left, top, width, height = box
        middles = self._cameras @ np.linalg.solve(moment.camera, (left + width / 2, top + height / 2, 1))
        return [(round(x - width / 2), round(y - height / 2), width, height) for x, y, _ in middles.tolist()]

    def _in_place(self, grey: Image, box: Box, places: Sequence[Box]) -> Array:
        die = _cut(grey, box)
        windows = np.vstack([_cut(m.grey, place, SLACK_PX) for m, place in zip(self.moments, places, strict=True)])
        scores = cv2.matchTemplate(windows, die, cv2.TM_CCOEFF_NORMED).max(axis=1)
        rows = np.arange(len(places))[:, None] * (len(die) + 2 * SLACK_PX) + np.arange(2 * SLACK_PX + 1)
        return np.asarray(scores[rows].max(axis=1) >= IN_PLACE)


def stays(then: Moment, now: Moment, box: Box) -> bool:
    """Whether what was in a box is still there, as it was, though the camera shook or a shadow fell on it."""
    window = _cut(now.grey, carried(box, then, now), max(SLACK_PX, max(box[2:]) // 4))
    return _best_match(window, _cut(then.grey, box)) >= IN_PLACE


def left_bare(then: Moment, now: Moment, box: Box) -> bool:
    """Whether there is only floor now, where a die was."""
    return _bare(now, carried(box, then, now), then.grey, box)


def carried(box: Box, then: Moment, now: Moment) -> Box:
    x, y, _ = now.step_from(then) @ (*_middle(box), 1)
    return round(x - (box[2] - 1) / 2), round(y - (box[3] - 1) / 2), box[2], box[3]


def _bare(moment: Moment, place: Box, grey: Image, box: Box) -> bool:
    if moment.jolted or share_within(moment.hand, scaled(place, 1, grown=0.3)) > 0.05:
        return False
    here, die = _cut(moment.grey, place), _cut(grey, box)
    return bool(here.std() / (moment.grey[::8, ::8].mean() + 1) < 0.35 * die.std() / (grey[::8, ::8].mean() + 1))


def _hand_in_view(moment: Moment) -> bool:
    return moment.hand is not None and cv2.countNonZero(moment.hand) > 0.012 * moment.hand.size


def _loose_near(moment: Moment, place: Box, sizes: float) -> bool:
    return any(
        boxes_meet(scaled(place, 1, grown=sizes), box) and min(box[2:]) > 0.6 * min(place[2:]) for box in moment.loose
    )


def _best_match(window: Array, look: Array) -> float:
    return float(cv2.matchTemplate(window, look, cv2.TM_CCOEFF_NORMED).max())


def _turned(grey: Image, box: Box, angle_deg: float) -> Array:
    """The middle of a die, turned. Its outline is left out, since a finger may be against it."""
    side = max(3, round(0.8 * min(box[2:])))
    matrix = cv2.getRotationMatrix2D(_middle(box), angle_deg, 1)
    matrix[:, 2] += (side - 1) / 2 - np.array(_middle(box))
    return cv2.warpAffine(grey, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)


def _middle(box: Box) -> Point:
    return box[0] + (box[2] - 1) / 2, box[1] + (box[3] - 1) / 2


def _cut(grey: Image, box: Box, margin_px: int = 0) -> Array:
    x, y = _middle(box)
    inside = min(max(x, 0), grey.shape[1] - 1), min(max(y, 0), grey.shape[0] - 1)
    return cv2.getRectSubPix(grey, (max(box[2], 3) + 2 * margin_px, max(box[3], 3) + 2 * margin_px), inside)
