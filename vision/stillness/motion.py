"""Follows the small grey stream: what moved in each frame, and whether it was a hand or something loose.

Each picture is compared with the last one in which something moved, not with the one before it, so that a slow creep
adds up until it shows. The backdrop is the last picture at rest, against which hands and the camera are judged.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from vision.pixels import Array, Box, Image, Point
from vision.stillness import change
from vision.stillness.camera_motion import Bearings, Fix
from vision.stillness.change import DIE_TONES, NO_MOVE, Glimpse
from vision.stillness.cover import Cover, find_cover
from vision.stillness.grip import Arm, find_arms
from vision.stillness.masks import Region, area_px, blobs, meet

STEADY_PX = 0.25
CLEARANCE_PX = 4  # the grain at which distances to a hand are measured
TREMOR_PX = 8.0  # between two frames
FURTHEST_DRIFT_PX = 24  # past it, the backdrop is too far off to compare with
RESTLESS_S = 4.0  # a place that never keeps still for this long is a screen or a curtain


@dataclass(frozen=True, eq=False)
class Moment:
    """One small picture, and what moved in it."""

    time_s: float
    grey: Image
    camera: Array  # 3x3: takes points of the first picture to this one
    hand: Array | None = None  # hands, sleeves and all that they hold, without their shadows
    moved: tuple[Box, ...] = ()
    loose: tuple[Box, ...] = ()  # things that moved in no hand, each with the place that it has just left
    stirred: bool = False  # whether there was more to it than fingertips at the edge
    jolted: bool = False  # the camera was swinging

    def clearance_px(self, place: Point) -> float:
        """How far a place is from the nearest hand. Under one, it is the depth, and negative."""
        if self._clearances is None:
            return math.inf
        rows, columns = self._clearances.shape
        column, row = (int(each // CLEARANCE_PX) for each in place)
        return float(self._clearances[min(max(row, 0), rows - 1), min(max(column, 0), columns - 1)])

    @cached_property
    def arms(self) -> list[Arm]:
        if self.hand is None:
            return []
        return find_arms(np.ascontiguousarray(self.hand[::CLEARANCE_PX, ::CLEARANCE_PX]), CLEARANCE_PX)

    @cached_property
    def _clearances(self) -> Array | None:
        if self.hand is None:
            return None
        hand = np.ascontiguousarray(self.hand[::CLEARANCE_PX, ::CLEARANCE_PX])
        outside, inside = (cv2.distanceTransform(mask, cv2.DIST_L2, 3) for mask in (~hand, hand))
        return np.asarray(np.clip(outside - inside, -100, 100) * CLEARANCE_PX)

    def step_from(self, other: "Moment") -> Array:
        """Takes points of another moment's picture to this one."""
        return NO_MOVE if other.camera is self.camera else self.camera @ np.linalg.inv(other.camera)


class Motion:
    """Boxes and masks are in the small picture's pixels."""

    def __init__(
        self, grey: Image, colour: Image, outline: Sequence[Point] = (), slack: float = change.EDGE_SLACK
    ) -> None:
        self.now = self._anchor = self._backdrop = Glimpse(grey)
        self._anchor_colour = self._backdrop_colour = colour
        self.region = Region(grey.shape, outline)
        self.hand: Array | None = None  # at the last movement, or the last closer look
        self._plain_hand: Array | None = None  # in the anchor
        self.camera = self._anchor_camera = NO_MOVE  # from the backdrop
        self._origin = self._travelled = NO_MOVE  # from the first picture, to the backdrop and to the anchor
        self._last_step = NO_MOVE
        self._time_s = -math.inf
        self._slack = slack
        self._bearings: Bearings | None = None
        self._unrest: Array | None = None

    @property
    def restless(self) -> Array | None:
        if self._unrest is None:
            return None
        core = (self._unrest > 1 - 1 / math.e).view(np.uint8) * np.uint8(255)
        return cv2.dilate(core, np.ones((11, 11), np.uint8))  # its fringe stirs less often, but for as long

    @property
    def restless_anywhere(self) -> bool:
        return self._unrest is not None and bool(self._unrest.max() > 1 - 1 / math.e)

    def see(self, grey: Image, colour: Callable[[], Image], time_s: float) -> Moment:
        """`colour` gives the same picture in colour, and is called only if something has moved."""
        elapsed_s, self._time_s, self.now = time_s - self._time_s, time_s, Glimpse(grey)
        moved = change.moved_between(self._anchor, self.now, self._slack)
        step = NO_MOVE
        if moved is not None and change.many_edges_changed(self._anchor, self.now):
            step, moved = self._allow_for_camera(moved)
        self.camera, travelled, shift_px = self._anchor_camera, self._travelled, 0.0
        self._last_step = step
        if step is not NO_MOVE:
            self.camera, shift_px = step @ self._anchor_camera, change.shift_px(step, grey.shape)
            travelled = self.camera @ self._origin
        moved = self._without_restless(None if moved is None else moved & self.region.whole, elapsed_s)
        jolted = shift_px > TREMOR_PX
        drifted = shift_px > 2 and change.shift_px(self.camera, grey.shape) > FURTHEST_DRIFT_PX
        boxes: tuple[Box, ...] = ()
        loose: tuple[Box, ...] = ()
        stirred = jolted
        if moved is not None and cv2.countNonZero(moved) >= 3:
            cover = self._cover(colour(), step)
            self.hand, self._plain_hand = cover.hands, cover.plain
            near = cv2.dilate(moved, np.ones((5, 5), np.uint8))
            boxes = tuple(blob.box for blob in blobs(near))
            loose = tuple(blob.box for blob in blobs(cover.rolling, 6) if meet(blob.mask, moved) >= 3)
            stirred |= bool(loose) or self._stirs_inside(moved)
        if boxes or shift_px > 2:
            self._anchor, self._anchor_colour = self.now, colour()
            self._anchor_camera, self._travelled = self.camera, travelled
        if drifted and not loose and self._cover(colour()).hands is None:
            self.settle(colour())
        return Moment(time_s, grey, travelled, self.hand, boxes, loose, stirred, jolted)

    def look_closer(self, moment: Moment, colour: Image) -> Moment:
        """The latest moment, with hands looked for afresh: a blurred one can leave too softly to count as moving."""
        if not moment.moved and self.hand is not None:
            self.hand = self._cover(colour).hands
        return replace(moment, hand=self.hand)

    def settle(self, colour: Image) -> None:
        """Take the latest picture for the backdrop. Any hand in it is scenery until it moves."""
        if self.camera is not self._anchor_camera:
            self._travelled = self.camera @ self._origin
        self._origin, self.camera, self._anchor_camera = self._travelled, NO_MOVE, NO_MOVE
        self._anchor = self._backdrop = self.now
        self._anchor_colour = self._backdrop_colour = colour
        self._bearings = self.hand = self._plain_hand = None

    def _allow_for_camera(self, moved: Array) -> tuple[Array, Array | None]:
        """The camera's step since the anchor, and what has moved besides.

        Bearings come from the backdrop, which has no hand in it: on a plain cloth, a hand has most of the corners.
        """
        unsteadied = change.beyond_a_tremor(self._anchor, self.now, moved)
        if unsteadied is None:
            return NO_MOVE, None
        fix = self._bearings_now()
        step, left = NO_MOVE, unsteadied
        if fix is not None and fix.wide:
            trial = fix.camera @ np.linalg.inv(self._anchor_camera)
            if change.shift_px(trial, moved.shape) >= STEADY_PX:
                after = self._left_after(trial)
                if after is None:
                    return trial, None
                if cv2.countNonZero(after) < (0.9 if fix.by_edges else 1.2) * cv2.countNonZero(unsteadied):
                    step, left = trial, after
            if not fix.by_edges:
                return step, left
        # A bare cloth gives poor bearings, and so does a backdrop that was seen from elsewhere. The last picture then
        # serves: dice that tumble change their looks from frame to frame, and never keep in step.
        fix = Bearings(self._anchor.tone).fix(self.now.tone, self._last_step)
        if fix is None:
            return step, left
        after = self._left_after(fix.camera)
        slight = after is None and change.shift_px(fix.camera, moved.shape) <= TREMOR_PX
        spread = fix.wide and not fix.by_edges and self.hand is None and area_px(after) < 0.5 * area_px(left)
        return (fix.camera, after) if slight or spread else (step, left)

    def _bearings_now(self) -> Fix | None:
        self._bearings = self._bearings or Bearings(self._backdrop.tone)
        return self._bearings.fix(self.now.tone, self._last_step @ self._anchor_camera)

    def _left_after(self, step: Array) -> Array | None:
        moved = change.moved_between(self._anchor, self.now, self._slack, step)
        return None if moved is None else change.beyond_a_tremor(self._anchor, self.now, moved, step)

    def _cover(self, colour: Image, step: Array = NO_MOVE) -> Cover:
        backdrop, anchor = change.warped(self._backdrop_colour, self.camera), change.warped(self._anchor_colour, step)
        plain = None if self._plain_hand is None else change.warped(self._plain_hand, step)
        return find_cover(colour, backdrop, anchor, plain)

    def _stirs_inside(self, moved: Array) -> bool:
        """Whether more has moved than soft shadows, and fingertips at the edge."""
        contrast = cv2.max(self._anchor.contrast, self.now.contrast)
        crisp = cv2.bitwise_and(cv2.threshold(contrast, DIE_TONES, 255, cv2.THRESH_BINARY)[1], moved)
        return meet(crisp, self.region.inner) >= 3

    def _without_restless(self, moved: Array | None, elapsed_s: float) -> Array | None:
        if self._unrest is None:
            if moved is None:
                return None
            self._unrest = np.zeros(moved.shape, np.float32)
        restless = self.restless
        stirred: Array = np.zeros(self._unrest.shape, np.uint8)
        if moved is not None:
            handless = moved if self.hand is None else cv2.subtract(moved, self.hand)
            stirred = cv2.dilate(handless, np.ones((9, 9), np.uint8)) // 255
        cv2.accumulateWeighted(stirred, self._unrest, 1 - math.exp(-min(elapsed_s, 0.2) / RESTLESS_S))
        if moved is None and self._unrest.max() < 0.1:
            self._unrest = None
        return moved if moved is None or restless is None else moved & ~restless
