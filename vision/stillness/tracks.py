"""How a die came to its place, and how one left: a still picture cannot tell a new throw from a nudge.

A die's face is followed through the kept moments. Where the face is lost, what was beside it gives the reason.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import cv2
import numpy as np

from vision.pixels import Array, Box, Image, Point
from vision.stillness.hands import scaled, share_within, within
from vision.stillness.motion import Moment

FOLLOWED = 0.8  # correlation at which a face is still the same face
UNMOVED = 0.9
ABSENT = 0.55  # and below which the die is not there, however blurred the picture
TURNS_DEG = (0, -12, 12, -24, 24)  # between two frames of a slide
FASTEST_SLIDE = 0.7  # die sizes a frame
GLITCH_MOMENTS = 4  # for which a face may be lost to a blur, or to a die flying over it
FACE_SHARE = 0.8  # of the die's box: leaves out most of the outline, which every face has in common


class Way(Enum):
    SLID = "slid"  # its face was in view all the while
    HANDLED = "handled"  # it came out from under a hand, or went under one
    TUMBLED = "tumbled"  # it turned over with no hand near
    APPEARED = "appeared"  # from one frame to the next, as after a cut in a film


@dataclass(frozen=True)
class Track:
    way: Way
    time_s: float  # when the face was lost
    end: Point  # and where
    moments: int  # how long it was followed
    travelled: float = 0.0  # and how far, in its own size


def arrival(moments: Sequence[Moment], grey: Image, box: Box) -> Track:
    """Follow a die backwards from where it lies in `grey`."""
    return _follow(list(reversed(moments)), grey, box)


def departure(moments: Sequence[Moment], grey: Image, box: Box) -> Track:
    """Watch a die that lay in `grey`, at the last rest, until it is last seen in its place."""
    centre, size = _centre(box), max(box[2:])
    face = _cut(grey, centre, FACE_SHARE * size)
    places = [_carried(centre, moment.camera) for moment in moments]
    there = [_search(m.grey, face, place, 0.15 * size)[0] >= FOLLOWED for m, place in zip(moments, places, strict=True)]
    if there[-1]:
        return Track(Way.SLID, moments[-1].time_s, places[-1], len(moments))
    left = max((index + 1 for index, seen in enumerate(there) if seen), default=0)
    handled = left == 0 or any(_hand_beside(m, places[left], size, margin=1) for m in moments[left : left + 2])
    return Track(Way.HANDLED if handled else Way.TUMBLED, moments[left].time_s, places[left], left)


def was_vacant(moments: Sequence[Moment], grey: Image, box: Box) -> bool:
    """Whether the place where a die lies in `grey` was seen without it, and with no hand over it."""
    centre, size = _centre(box), max(box[2:])
    at_rest = _carried(centre, np.linalg.inv(moments[-1].camera))
    softened = [grey, *(cv2.GaussianBlur(grey, (0, 0), share * size) for share in (0.1, 0.3))]
    looks = [_cut(picture, centre, 1.3 * size) for picture in softened]
    flattest = 0.6 * _cut(grey, centre, size).std()
    handled = any(moment.hand is not None and not moment.blind for moment in moments)
    vacant = 0.0
    for moment in moments:
        place = _carried(at_rest, moment.camera)
        if moment.jolted or moment.grey.mean() < 0.6 * grey.mean() or _hand_beside(moment, place, size, margin=0):
            continue
        bare = _cut(moment.grey, place, size).std() < flattest  # and not another die, flying over
        blank = _cut(moment.grey, place, 1.3 * size).std() < 0.4 * looks[-1].std()  # flatter than a blur leaves it
        if blank or (bare and all(_search(moment.grey, look, place, 0.5 * size)[0] < ABSENT for look in looks)):
            if handled or not moment.adrift:
                vacant += 1
            elif all(_search(moment.grey, look, place, 3 * size)[0] < UNMOVED for look in looks[:2]):
                vacant += 0.5  # the camera may have swung, but then the die would show nearby, turned as it was
    return vacant >= 2


def stays(before: Image, now: Image, box: Box) -> bool:
    """Whether what was in a box is still there, as it was, though the camera shook or a shadow fell on it."""
    centre, size = _centre(box), max(box[2:])
    return _search(now, _cut(before, centre, size), centre, 0.25 * size)[0] >= UNMOVED


def vanished(before: Image, now: Image, box: Box, others: Sequence[Box]) -> bool:
    """Whether a die is gone without trace from one frame to the next, which takes a cut in the film."""
    centre, size = _centre(box), max(box[2:])
    if _cut(now, centre, size).std() > 0.4 * _cut(before, centre, size).std():
        return False
    changed = cv2.absdiff(before, now)
    for other in others:
        within(changed, scaled(other, 1, grown=0.6))[:] = 0
    return bool((_cut(changed, centre, 7 * size) > 30).sum() < 0.1 * size**2)


def _follow(moments: list[Moment], grey: Image, box: Box) -> Track:
    place, size, turned = _centre(box), max(box[2:]), 0.0
    source, origin, camera = grey, place, moments[0].camera
    faces: dict[float, Array] = {}
    travelled_px = pushed_px = unsteady_px = 0.0
    for count, moment in enumerate(moments):
        place, camera = _carried(place, moment.camera @ np.linalg.inv(camera)), moment.camera
        best = (-1.0, place, turned)
        for angle in (turned + turn for turn in TURNS_DEG):
            if angle not in faces:
                faces[angle] = _cut(source, origin, FACE_SHARE * size, angle)
            best = max(best, (*_search(moment.grey, faces[angle], place, FASTEST_SLIDE * size), angle))
            if best[0] > 0.97:
                break
        later = moments[max(0, count - 1)]
        if best[0] < FOLLOWED:
            earlier = moments[count + 1 : count + 1 + GLITCH_MOMENTS]
            if any(_search(each.grey, faces[turned], place, FASTEST_SLIDE * size)[0] >= 0.95 for each in earlier):
                continue
            unseen = later.blind or later.jolted or moment.jolted or moment.grey.mean() < 0.35 * grey.mean()
            hidden = unseen or _hand_beside(moment, place, size)
            if count == len(moments) - 1 and not hidden:
                way = Way.HANDLED if _hand_beside(later, place, size) else Way.APPEARED
            else:
                way = Way.HANDLED if hidden or not _rolling(moments, count) else Way.TUMBLED
            return Track(way, moment.time_s, place, count, travelled_px / size)
        # A small die looks much the same on every face, but only a sliding one looks exactly the same.
        step_px, exact = math.dist(place, best[1]), best[0] >= UNMOVED
        travelled_px += step_px if step_px > 1.5 else 0
        if _hand_beside(moment, best[1], size):
            pushed_px += step_px if exact else 0
        else:
            unsteady_px += 0 if exact else step_px
        if max(pushed_px, unsteady_px) > size:
            tumbled = unsteady_px > size and _rolling(moments, count)
            return Track(Way.TUMBLED if tumbled else Way.HANDLED, moment.time_s, place, count, travelled_px / size)
        _, place, turned = best
        if exact and math.dist(place, origin) > 0.5 * size:  # the lens sees a die differently from place to place
            source, origin, turned, faces = moment.grey, place, 0.0, {}
    return Track(Way.SLID, moments[-1].time_s, _carried(place, np.linalg.inv(camera)), len(moments))


def _rolling(moments: Sequence[Moment], index: int) -> bool:
    """Whether something loose was on the move around a moment. A die that a sleeve uncovers stirs only once."""
    return sum(moment.loose for moment in moments[max(0, index - 2) : index + 2]) >= 2


def _hand_beside(moment: Moment, place: Point, size: float, margin: float = 0.6) -> bool:
    half = (0.5 + margin) * size
    around = round(place[0] - half), round(place[1] - half), round(2 * half), round(2 * half)
    return share_within(moment.hand, around) > 0.02


def _search(grey: Image, face: Array, near: Point, reach_px: float) -> tuple[float, Point]:
    reach = max(2, round(reach_px))
    window = _cut(grey, near, len(face) + 2 * reach)
    _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(window, face, cv2.TM_CCOEFF_NORMED))
    return score, (near[0] + x - reach, near[1] + y - reach)


def _cut(grey: Image, centre: Point, side_px: float, angle_deg: float = 0.0) -> Array:
    side = max(5, round(side_px))
    matrix = cv2.getRotationMatrix2D(centre, angle_deg, 1)
    matrix[:, 2] += (side - 1) / 2 - np.array(centre)
    return cv2.warpAffine(grey, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)


def _centre(box: Box) -> Point:
    return box[0] + (box[2] - 1) / 2, box[1] + (box[3] - 1) / 2


def _carried(point: Point, camera: Array) -> Point:
    x, y, _ = camera @ (*point, 1)
    return float(x), float(y)
