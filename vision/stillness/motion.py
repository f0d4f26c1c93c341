"""Follows the small grey stream: when and where things last moved, and whether it was a hand or something loose.

Each picture is compared with the last one in which something moved, not with the one before it, so that a slow creep
adds up until it shows. The pictures that moved are kept, for `tracks` to tell a throw from a slide afterwards.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array, Box, Image, Point
from vision.stillness import change
from vision.stillness.camera_motion import Bearings
from vision.stillness.change import NO_MOVE, Glimpse
from vision.stillness.hands import WHOLE_VIEW, blobs, disc, find_hands, meet, share_within, within

MOMENTS_KEPT = 120  # four seconds of movement, about 14 MB
HAND_TONES = 13  # a hand differs from the tray by at least this much
DIE_TONES = 24  # the outline or the marks of a die have this contrast, and the edge of a shadow has less
BLINDING_TONES = 45  # the light has more than halved or doubled
STEADY_PX = 0.25
ARM_BORDER_PX = 6
TREMOR_PX = 8.0  # between two frames
FINGERTIP_S = 0.3  # a speck at the picture's edge has this long to turn out to be a hand
RESTLESS_S = 4.0  # a place that never keeps still for this long is a screen or a curtain


@dataclass(frozen=True, eq=False)
class Moment:
    time_s: float
    grey: Image
    camera: Array  # from the last rest's picture to this one
    hand: Array | None = None  # hands and their shadows; all of the picture if the camera was blinded
    loose: bool = False  # something moved that is no hand
    jolted: bool = False  # the camera was swinging
    adrift: bool = False  # it may have been, for all that the scenery showed

    @property
    def blind(self) -> bool:
        return self.hand is not None and bool(self.hand.all())


class Motion:
    """Boxes and masks are in the small picture's pixels."""

    def __init__(self, grey: Image, time_s: float, outline: Sequence[Point] = (), slack: float = change.EDGE_SLACK):
        self.now = self._anchor = self._backdrop = Glimpse(grey)
        self.time_s = self.moved_s = time_s
        self.loose_s = time_s  # when something last moved that is no hand, and is well in view
        self._edge_s = self.jolted_s = -math.inf
        self._adrift = False
        self.die_px: float | None = None
        self.hand: Array | None = None
        self.camera = self._anchor_camera = NO_MOVE
        self.moments = deque([Moment(time_s, grey, NO_MOVE)], maxlen=MOMENTS_KEPT)
        self.rest = self.moments[0]
        self._slack = slack
        self._bearings: Bearings | None = None
        self._specks: list[tuple[float, Box]] = []
        self._stirred_s = np.full(grey.shape, -math.inf)
        self._unrest: Array | None = None
        self.region: Array | None = None
        self.confine(outline)

    def confine(self, outline: Sequence[Point]) -> None:
        """Ignore what moves outside an outline; with none, watch the whole picture."""
        self.region = None
        if outline:
            self.region = np.zeros_like(self.now.grey)
            cv2.fillPoly(self.region, [np.round(outline).astype(np.int32)], (255,))

    @property
    def edge_s(self) -> float:
        """When something small last moved at the picture's edge: a fingertip, or a die on its way in or out."""
        return max([self._edge_s, *(time_s for time_s, _ in self._specks)])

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
        crossing = self._new_edges(change.contrast_of(change.warped(self._backdrop.tone, self.camera)))
        crossing[ARM_BORDER_PX:-ARM_BORDER_PX, ARM_BORDER_PX:-ARM_BORDER_PX] = 0
        # A band of mains flicker also reaches in from outside, but with no outline.
        arms = (blob.mask for blob in blobs(self.hand) if meet(blob.mask, crossing) > ARM_BORDER_PX)
        return any(self.region is None or meet(arm, self.region) for arm in arms)

    @property
    def backdrop_was_dark(self) -> bool:
        return change.median(self.now.tone) - change.median(self._backdrop.tone) > BLINDING_TONES

    def stirred_s(self, box: Box) -> float:
        """When anything last moved in a box."""
        part = within(self._stirred_s, box)
        return float(part.max()) if part.size else -math.inf

    def see(self, grey: Image, time_s: float) -> None:
        elapsed_s, self.time_s, self.now = time_s - self.time_s, time_s, Glimpse(grey)
        moved = change.moved_between(self._anchor, self.now, self._slack)
        step, self._adrift = NO_MOVE, False
        if moved is not None and change.many_edges_changed(self._anchor, self.now):
            step, moved = self._allow_for_camera(moved)
        self.camera = self._anchor_camera if step is NO_MOVE else step @ self._anchor_camera
        if change.shift_px(step, grey.shape) > TREMOR_PX:
            self.jolted_s = time_s
        if moved is not None and self.region is not None:
            moved = moved & self.region
        moved = self._without_restless(moved, elapsed_s)
        if moved is not None and cv2.countNonZero(moved) >= 3:
            self.hand = self._find_hands()
            self.moved_s = self._stirred_s[moved > 0] = time_s
            self._keep(loose=self._note_loose(moved))
        elif change.shift_px(step, grey.shape) > 2:
            self._keep(loose=False)

    def carried(self, box: Box, since: Array) -> Box:
        """Where a box is now, that was marked when `camera` was `since`."""
        left, top, width, height = box
        x, y, _ = self.camera @ np.linalg.solve(since, (left + width / 2, top + height / 2, 1))
        return round(x - width / 2), round(y - height / 2), width, height

    def steadied(self, since: Array) -> Image:
        """The present picture as the camera would have seen it when `camera` was `since`."""
        return (
            self.now.grey if since is self.camera else change.warped(self.now.grey, since @ np.linalg.inv(self.camera))
        )

    def settle(self, grey: Image, camera: Array, disturbed: bool = False) -> None:
        """Take a recent picture, and `camera` as it was then, for the rest that later ones are compared with."""
        self.camera = NO_MOVE if camera is self.camera else self.camera @ np.linalg.inv(camera)
        self._anchor, self._anchor_camera = self.now, self.camera
        self._backdrop, self._bearings = Glimpse(grey), None
        self.rest = Moment(self.time_s - 0.01 * disturbed, grey, NO_MOVE)
        self.moments.clear()
        self.moments.append(self.rest)
        if disturbed:
            self._keep(loose=False)
        else:
            self.hand = None

    def _allow_for_camera(self, moved: Array) -> tuple[Array, Array | None]:
        """The camera's step since the anchor, and what has moved besides.

        Bearings come from the last rest, which has no hand in it: on a plain cloth, a hand has most of the corners.
        """
        self._bearings = self._bearings or Bearings(self._backdrop.tone)
        fix = self._bearings.fix(self.now.tone, self.camera)
        if fix is not None and fix.wide:
            step = fix.camera @ np.linalg.inv(self._anchor_camera)
            step = NO_MOVE if change.shift_px(step, moved.shape) < STEADY_PX else step
            left = moved if step is NO_MOVE else change.moved_between(self._anchor, self.now, self._slack, step)
            if left is None or not fix.by_edges:
                return step, left
            return self._tremor() or (step, left)
        self._adrift = True
        return self._tremor() or (NO_MOVE, moved)

    def _tremor(self) -> tuple[Array, None] | None:
        """A bare cloth gives poor bearings. A small shift of all that lies on it is then taken for the camera's."""
        fix = Bearings(self._anchor.tone).fix(self.now.tone) if self.hand is None else None
        if fix is None or change.shift_px(fix.camera, self.now.grey.shape) > TREMOR_PX:
            return None
        return (
            None
            if change.moved_between(self._anchor, self.now, self._slack, fix.camera) is not None
            else (fix.camera, None)
        )

    def _keep(self, loose: bool) -> None:
        self._anchor, self._anchor_camera = self.now, self.camera
        jolted = self.jolted_s == self.time_s
        self.moments.append(Moment(self.time_s, self.now.grey, self.camera, self.hand, loose, jolted, self._adrift))

    def _find_hands(self) -> Array | None:
        backdrop = change.warped(self._backdrop.tone, self.camera)
        difference = change.signed_difference(backdrop, self.now.tone)
        contrast = change.contrast_of(backdrop)
        excess = cv2.addWeighted(change.distance_from_median(difference), 1, contrast, -0.5, 0)
        changed: Array = cv2.threshold(excess, HAND_TONES, 255, cv2.THRESH_BINARY)[1]
        blinded = abs(change.median(difference) - 128) > BLINDING_TONES
        if blinded or cv2.countNonZero(changed) > WHOLE_VIEW * changed.size:
            return np.full_like(changed, 255)
        changed = change.without_unseen(cv2.morphologyEx(changed, cv2.MORPH_OPEN, disc(3)), self.camera)
        changed |= self._new_edges(contrast)  # a hand as grey as the cloth still has an outline
        changed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, disc(5))
        return find_hands(changed, contrast, self.now.contrast, self.die_px, self.hand)

    def _new_edges(self, contrast_before: Array) -> Array:
        gained = cv2.addWeighted(self.now.contrast, 1, cv2.dilate(contrast_before, disc(5)), -1.5, 0)
        return cv2.threshold(gained, change.FAINTEST_TONES, 255, cv2.THRESH_BINARY)[1]

    def _note_loose(self, moved: Array) -> bool:
        """Whether any of the movement is clear of every hand, both where it is and where it has just been."""
        hands = [hand for hand in (self.hand, self.moments[-1].hand) if hand is not None]
        reach = cv2.dilate(np.bitwise_or.reduce(hands), np.ones((7, 7), np.uint8)) if hands else None
        self._edge_s = max([self._edge_s, *(s for s, _ in self._specks if s < self.time_s - FINGERTIP_S)])
        self._specks = [
            (time_s, box)
            for time_s, box in self._specks
            if time_s >= self.time_s - FINGERTIP_S and share_within(reach, box) < 0.3
        ]
        crisp = cv2.threshold(cv2.max(self._anchor.contrast, self.now.contrast), DIE_TONES, 255, cv2.THRESH_BINARY)[1]
        clear = cv2.bitwise_and(moved, crisp)
        if reach is not None:
            clear = cv2.subtract(clear, reach)
        solid = clear if reach is None else cv2.bitwise_or(clear, cv2.bitwise_and(moved, reach))
        loose = False
        for blob in blobs(cv2.dilate(moved, np.ones((5, 5), np.uint8))):
            own = within(clear, blob.box)
            if cv2.countNonZero(own) >= max(3, 0.3 * cv2.countNonZero(within(solid, blob.box))):
                loose = True
                if blob.at_border:
                    self._specks.append((self.time_s, blob.box))
                else:
                    self.loose_s = self.time_s
        return loose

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
