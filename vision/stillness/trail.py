"""The moments since the last rest, and what they show of one place: when a die came there or left, and what was near.

Two still pictures say which dice have moved. Only the trail can say whether one was pushed, struck, thrown or set down.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.pixels import Array, Box, Image, Point
from vision.stillness.grip import Grip, grip_of
from vision.stillness.masks import area_px, boxes_meet, gap_px, scaled, share_within
from vision.stillness.motion import Moment

IN_PLACE = 0.85  # correlation at which a die is in its place, and turned as it lies
OUT_OF_PLACE = 0.5
SLACK_PX = 2
ROLLING_S = 0.5  # before it stops, in which a thrown die is seen on its way
LONGEST_FRAME_S = 0.1
SMALLEST_HAND = 2.5  # in a die's areas. Close to the lens, a die of the colour of skin can pass for fingers.
FAR = 5.0  # in die sizes


@dataclass(frozen=True, eq=False)
class Place:
    """One place through the trail, with a value for each moment. Distances are in die sizes, and at most FAR."""

    times_s: Array
    there: Array  # whether the die showed there
    empty: Array  # whether the place was in plain view without it
    to_hand: Array  # negative under one
    to_loose: Array

    @cached_property
    def came(self) -> int:
        """The moment from which the die lay there. A hand that passed over it since makes no difference."""
        return self.last_empty + int(np.argmax(np.append(self.there[self.last_empty : -1], True)))

    @cached_property
    def last_empty(self) -> int:
        return int(np.flatnonzero(self.empty[:-1]).max(initial=0))

    @cached_property
    def left(self) -> int:
        """The moment at which the die was first missing for good."""
        return int(np.flatnonzero(self.there[: self.first_empty]).max(initial=0)) + 1

    @cached_property
    def first_empty(self) -> int:
        return 1 + int(np.argmax(np.append(self.empty[1:-1], True)))

    def around(self, index: int, before_s: float, after_s: float = 0.0) -> Array:
        """Which moments are this close to one."""
        since_s = self.times_s - self.times_s[index]
        return np.asarray((-before_s <= since_s) & (since_s <= after_s))

    @property
    def rolled(self) -> bool:
        """Whether something was seen on its way there, in no hand."""
        near = self.to_loose <= 1
        lately, at_last = (self.around(self.came, seconds) & near for seconds in (ROLLING_S, ROLLING_S / 2))
        return bool(lately[1:].sum() >= 2 and at_last.any())


class Trail:
    """From one snapshot's moment to another's. Boxes are in the small pictures' pixels."""

    def __init__(self, first: Moment, between: Sequence[Moment], last: Moment) -> None:
        self.first, self.last = first, last
        self.moments = [first, *(moment for moment in between if first.time_s < moment.time_s < last.time_s), last]
        self.times_s = np.array([moment.time_s for moment in self.moments])
        self.spans_s = np.diff(self.times_s, prepend=first.time_s)  # since the moment before
        self.frames_s = np.minimum(self.spans_s, LONGEST_FRAME_S)  # the same, less the time in which nothing moved
        self.rolling = np.array([False, *(bool(moment.loose) for moment in self.moments[1:])])
        self.loose_s = float(self.times_s[self.rolling].max(initial=-math.inf))
        self._hands_px = np.array([area_px(moment.hand) for moment in self.moments])
        self._cameras = np.array([moment.camera for moment in self.moments])

    @cached_property
    def freest_px(self) -> Array:
        """At each moment, how far from every hand the furthest loose thing was."""
        return np.array([max((m.clearance_px(_middle(box)) for box in m.loose), default=0) for m in self.moments])

    def stirred(self, box: Box) -> bool:
        """Whether anything has moved in a box of the last picture."""
        places = zip(self.moments[1:], self._boxes(box, self.last)[1:], strict=True)
        return any(boxes_meet(place, other) for moment, place in places for other in moment.moved)

    def place(self, box: Box, seen: Moment) -> Place:
        """Of the die in a box of the first picture or the last."""
        boxes, size_px = self._boxes(box, seen), max(box[2:])
        steps = list(zip(self.moments, boxes, strict=True))
        likeness = self._likeness(seen.grey, box, boxes)
        to_hand = np.minimum([moment.clearance_px(_middle(at)) / size_px for moment, at in steps], FAR)
        to_hand[self._hands_px < SMALLEST_HAND * size_px**2] = FAR
        gaps_px = [min((gap_px(at, other) for other in moment.loose), default=math.inf) for moment, at in steps]
        to_loose = np.where(self.rolling, np.minimum(np.array(gaps_px) / size_px, FAR), FAR)
        plain = (to_hand > 0.7) & (to_loose > 0) & ~np.array([moment.jolted for moment in self.moments])
        return Place(self.times_s, likeness >= IN_PLACE, plain & (likeness < OUT_OF_PLACE), to_hand, to_loose)

    def grip(self, box: Box, seen: Moment, moments: Array) -> Grip:
        """How a hand lay over a place, at moments when one was in view."""
        boxes = self._boxes(box, seen)
        return grip_of([(self.moments[index].arms, _middle(boxes[index])) for index in moments], max(box[2:]))

    def _boxes(self, box: Box, moment: Moment) -> list[Box]:
        """Where a box of one moment is in each of them."""
        left, top, width, height = box
        middles = self._cameras @ np.linalg.solve(moment.camera, (left + width / 2, top + height / 2, 1))
        return [(round(x - width / 2), round(y - height / 2), width, height) for x, y, _ in middles.tolist()]

    def _likeness(self, grey: Image, box: Box, places: Sequence[Box]) -> Array:
        die = _cut(grey, box)
        windows = np.vstack([_cut(m.grey, place, SLACK_PX) for m, place in zip(self.moments, places, strict=True)])
        scores = cv2.matchTemplate(windows, die, cv2.TM_CCOEFF_NORMED).max(axis=1)
        rows = np.arange(len(places))[:, None] * (len(die) + 2 * SLACK_PX) + np.arange(2 * SLACK_PX + 1)
        return np.asarray(scores[rows].max(axis=1))


def stays(then: Moment, now: Moment, box: Box) -> bool:
    """Whether what was in a box is still there, as it was, though the camera shook or a shadow fell on it."""
    window = _cut(now.grey, carried(box, then, now), max(SLACK_PX, max(box[2:]) // 4))
    return float(cv2.matchTemplate(window, _cut(then.grey, box), cv2.TM_CCOEFF_NORMED).max()) >= IN_PLACE


def left_bare(then: Moment, now: Moment, box: Box) -> bool:
    """Whether there is only plain floor now, where a die was."""
    place = carried(box, then, now)
    if now.jolted or share_within(now.hand, scaled(place, 1, grown=0.3)) > 0.05:
        return False
    here, die = _cut(now.grey, place), _cut(then.grey, box)
    return bool(here.std() / (now.grey[::8, ::8].mean() + 1) < 0.35 * die.std() / (then.grey[::8, ::8].mean() + 1))


def carried(box: Box, then: Moment, now: Moment) -> Box:
    x, y, _ = now.step_from(then) @ (*_middle(box), 1)
    return round(x - (box[2] - 1) / 2), round(y - (box[3] - 1) / 2), box[2], box[3]


def _middle(box: Box) -> Point:
    return box[0] + (box[2] - 1) / 2, box[1] + (box[3] - 1) / 2


def _cut(grey: Image, box: Box, margin_px: int = 0) -> Array:
    x, y = _middle(box)
    inside = min(max(x, 0), grey.shape[1] - 1), min(max(y, 0), grey.shape[0] - 1)
    return cv2.getRectSubPix(grey, (max(box[2], 3) + 2 * margin_px, max(box[3], 3) + 2 * margin_px), inside)
