"""Follows the small grey stream: what moved in each frame, and whether it was a hand or something loose.

Each picture is compared with the last one in which something moved, not with the one before it, so that a slow creep
adds up until it shows. Hands are told by their difference from the backdrop, which is the last picture without one.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.pixels import Array, Box, Image, Point
from vision.stillness import change
from vision.stillness.camera_motion import Bearings, Fix
from vision.stillness.change import DIE_TONES, NO_MOVE, Glimpse
from vision.stillness.hands import (
    WHOLE_VIEW,
    Blob,
    Region,
    area_px,
    blobs,
    boxes_meet,
    disc,
    find_hands,
    meet,
    share_within,
    within,
)

HAND_TONES = 13  # a hand differs from the tray by at least this much
BLINDING_TONES = 45  # the light has more than halved or doubled
STEADY_PX = 0.25
ARM_BORDER_PX = 6
TREMOR_PX = 8.0  # between two frames
FURTHEST_DRIFT_PX = 24  # past it, the backdrop is too far off to compare with
RESTLESS_S = 4.0  # a place that never keeps still for this long is a screen or a curtain


@dataclass(frozen=True, eq=False)
class Moment:
    """One small picture, and what moved in it."""

    time_s: float
    grey: Image
    camera: Array  # 3x3: takes points of the first picture to this one
    hand: Array | None = None  # whatever reaches in, with its shadow; all of the picture if the camera was blinded
    moved: tuple[Box, ...] = ()
    loose: tuple[Box, ...] = ()  # those of `moved` that are clear of every hand
    stirred: bool = False  # whether there was more to it than fingertips at the edge
    jolted: bool = False  # the camera was swinging

    @property
    def blind(self) -> bool:
        return self.hand is not None and bool(self.hand.all())

    def step_from(self, other: "Moment") -> Array:
        """Takes points of another moment's picture to this one."""
        return NO_MOVE if other.camera is self.camera else self.camera @ np.linalg.inv(other.camera)


class Motion:
    """Boxes and masks are in the small picture's pixels."""

    def __init__(
        self, grey: Image, colour: Image, outline: Sequence[Point] = (), slack: float = change.EDGE_SLACK
    ) -> None:
        self.now = self._anchor = self._backdrop = Glimpse(grey)
        self._backdrop_hues = change.hues_of(colour)
        self.region = Region(grey.shape, outline)
        self.hand: Array | None = None  # at the last movement; too large to be fingertips
        self.camera = self._anchor_camera = NO_MOVE  # from the backdrop
        self._origin = self._travelled = NO_MOVE  # from the first picture, to the backdrop and to the anchor
        self._reaching: Array | None = None
        self._loose: tuple[Box, ...] = ()
        self._trusted = False  # whether the backdrop is known to have no hand in it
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

    @property
    def arm_in_view(self) -> bool:
        """Whether, at the last movement, something reached into the watched region from outside the picture."""
        if self.hand is None or self.hand.all():
            return False
        crossing = change.new_edges(change.contrast_of(change.warped(self._backdrop.tone, self.camera)), self.now)
        crossing[ARM_BORDER_PX:-ARM_BORDER_PX, ARM_BORDER_PX:-ARM_BORDER_PX] = 0
        # A band of mains flicker also reaches in from outside, but with no outline.
        arms = (blob.mask for blob in blobs(self.hand) if meet(blob.mask, crossing) > ARM_BORDER_PX)
        return any(meet(arm, self.region.whole) for arm in arms)

    def see(self, grey: Image, colour: Callable[[], Image], time_s: float) -> Moment:
        """`colour` gives the same picture in colour, and is called only if something has moved."""
        elapsed_s, self._time_s, self.now = time_s - self._time_s, time_s, Glimpse(grey)
        moved = change.moved_between(self._anchor, self.now, self._slack)
        step = NO_MOVE
        if moved is not None and change.many_edges_changed(self._anchor, self.now):
            step, moved = self._allow_for_camera(moved)
        self.camera, travelled, shift_px = self._anchor_camera, self._travelled, 0.0
        if step is not NO_MOVE:
            self.camera, shift_px = step @ self._anchor_camera, change.shift_px(step, grey.shape)
            travelled = self.camera @ self._origin
        moved = self._without_restless(None if moved is None else moved & self.region.whole, elapsed_s)
        jolted = shift_px > TREMOR_PX
        drifted = shift_px > 2 and change.shift_px(self.camera, grey.shape) > FURTHEST_DRIFT_PX
        boxes: tuple[Box, ...] = ()
        loose: tuple[Box, ...] = ()
        inner = False
        if moved is not None and cv2.countNonZero(moved) >= 3:
            earlier = self._reaching
            self.hand, self._reaching = self._find_hands(moved, colour())
            boxes, loose, inner = self._sort_out(moved, earlier)
        self._loose = loose
        if boxes or shift_px > 2:
            self._anchor, self._anchor_camera, self._travelled = self.now, self.camera, travelled
        if drifted and not boxes and self.hand is None:
            self.settle(colour())
        return Moment(time_s, grey, travelled, self._reaching, boxes, loose, inner or bool(loose) or jolted, jolted)

    def look_closer(self, moment: Moment, colour: Image) -> Moment:
        """The latest moment, with whatever reaches in looked at afresh.

        A shadow fades too softly to count as moving. And while a hand fills the view, a drift of the camera can go
        unnoticed, after which the scenery itself passes for a hand.
        """
        if self._reaching is None:
            return moment
        still = np.zeros_like(self._reaching)
        found, camera = self._find_hands(still, colour), self.camera
        fix = self._bearings_now() if found[0] is not None else None
        if fix and fix.wide and change.shift_px(fix.camera @ np.linalg.inv(camera), still.shape) > 1:
            self.camera = fix.camera
            steadied = self._find_hands(still, colour)
            if area_px(steadied[1]) < 0.8 * area_px(found[1]):
                self.hand, self._reaching = steadied
                self._anchor, self._anchor_camera, self._travelled = self.now, fix.camera, fix.camera @ self._origin
                return replace(moment, hand=self._reaching, camera=self._travelled)
            self.camera = camera
        if not moment.moved:
            self.hand, self._reaching = found
        return replace(moment, hand=self._reaching)

    def settle(self, colour: Image) -> None:
        """Take the latest picture for the backdrop."""
        if self._anchor is not self._backdrop:
            self._trusted = self.hand is None
        if self.camera is not self._anchor_camera:
            self._travelled = self.camera @ self._origin
        self._origin, self.camera, self._anchor_camera = self._travelled, NO_MOVE, NO_MOVE
        self._anchor = self._backdrop = self.now
        self._backdrop_hues = change.hues_of(colour)
        self._bearings = self.hand = self._reaching = None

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
        # A bare cloth gives poor bearings. A small shift of all that lies on it is then taken for the camera's.
        fix = Bearings(self._anchor.tone).fix(self.now.tone)
        if fix and change.shift_px(fix.camera, moved.shape) <= TREMOR_PX and self._left_after(fix.camera) is None:
            return fix.camera, None
        return step, left

    def _bearings_now(self) -> Fix | None:
        self._bearings = self._bearings or Bearings(self._backdrop.tone)
        return self._bearings.fix(self.now.tone, self.camera)

    def _left_after(self, step: Array) -> Array | None:
        moved = change.moved_between(self._anchor, self.now, self._slack, step)
        return None if moved is None else change.beyond_a_tremor(self._anchor, self.now, moved, step)

    def _find_hands(self, moved: Array, colour: Image) -> tuple[Array | None, Array | None]:
        """The hands, and the same with the fingertips at the picture's edge."""
        backdrop = change.warped(self._backdrop.tone, self.camera)
        difference = change.signed_difference(backdrop, self.now.tone)
        contrast = change.contrast_of(backdrop)
        excess = cv2.addWeighted(change.distance_from_median(difference), 1, contrast, -0.5, 0)
        changed: Array = cv2.threshold(excess, HAND_TONES, 255, cv2.THRESH_BINARY)[1]
        blinded = abs(change.median(difference) - 128) > BLINDING_TONES
        if blinded or cv2.countNonZero(changed) > WHOLE_VIEW * changed.size:
            everything = np.full_like(changed, 255)
            return everything, everything
        hues_before, hues_now = change.warped(self._backdrop_hues, self.camera), change.hues_of(colour)
        changed |= change.recoloured(hues_before, hues_now)
        changed = change.without_unseen(cv2.morphologyEx(changed, cv2.MORPH_OPEN, disc(3)), self.camera)
        changed |= change.new_edges(contrast, self.now) | moved  # a hand of the floor's colour still has an outline
        changed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, disc(5))
        outlines = change.outlines(backdrop, hues_before), change.outlines(self.now.tone, hues_now)
        return find_hands(changed, *outlines, self._trusted)

    def _sort_out(self, moved: Array, earlier: Array | None) -> tuple[tuple[Box, ...], tuple[Box, ...], bool]:
        """Where things moved, where they are clear of hands now and just before, and whether any is well inside."""
        hands = [hand for hand in (self._reaching, earlier) if hand is not None]
        reach = cv2.dilate(np.bitwise_or.reduce(hands), np.ones((7, 7), np.uint8)) if hands else np.zeros_like(moved)
        contrast = cv2.max(self._anchor.contrast, self.now.contrast)
        crisp = cv2.bitwise_and(cv2.threshold(contrast, DIE_TONES, 255, cv2.THRESH_BINARY)[1], moved)
        clear = cv2.subtract(crisp, reach)
        solid = clear | (moved & reach)
        found = list(blobs(cv2.dilate(moved, np.ones((5, 5), np.uint8))))

        def is_loose(blob: Blob) -> bool:
            if blob.at_border:  # fingertips come from outside; a die has rolled there
                rolled_there = any(boxes_meet(blob.box, box) for box in self._loose)
                return rolled_there and share_within(self.hand, blob.box) == 0 and meet(blob.mask, crisp) >= 3
            own = cv2.countNonZero(within(clear, blob.box))
            return own >= max(3, 0.3 * cv2.countNonZero(within(solid, blob.box)))

        loose = tuple(blob.box for blob in found if is_loose(blob))
        return tuple(blob.box for blob in found), loose, meet(crisp, self.region.inner) >= 3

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
