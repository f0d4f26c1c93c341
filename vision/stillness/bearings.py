"""Where the camera points now, compared with an earlier picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array
from vision.stillness.change import NO_MOVE

WINDOW_PX = 15
WIDE = 0.3  # of the picture: corners spread this far are not those of one thing
STRONGEST_TURN = 0.1  # radians, or change of scale


@dataclass(frozen=True, eq=False)
class Fix:
    camera: Array  # 3x3: takes points of the earlier picture to the new one
    wide: bool  # whether the corners that agree on it are spread over the picture


class Bearings:
    """The corners of one tone picture, faint ones too, since a cloth's own grain is the best witness."""

    def __init__(self, tone: Array) -> None:
        self._detail = _detail(tone)
        found = cv2.goodFeaturesToTrack(tone, 70, 1e-4, max(tone.shape) / 22)
        self._corners = np.empty((0, 2), np.float32) if found is None else found.reshape(-1, 2)
        depth = cv2.blur(np.abs(self._detail - np.float32(128)), (WINDOW_PX, WINDOW_PX))
        self._depth = depth[self._corners[:, 1].astype(int), self._corners[:, 0].astype(int)]

    def fix(self, tone: Array, guess: Array = NO_MOVE) -> Fix | None:
        if len(self._corners) < 2:
            return None
        expected = (self._corners @ guess[:2, :2].T + guess[:2, 2]).astype(np.float32)
        ends, found, error = cv2.calcOpticalFlowPyrLK(
            self._detail,
            _detail(tone),
            self._corners,
            expected,
            winSize=(WINDOW_PX, WINDOW_PX),
            maxLevel=3,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        kept = (found.ravel() > 0) & (error.ravel() < 0.7 * self._depth)  # not covered, and more than noise
        starts, ends = self._corners[kept], ends.reshape(-1, 2)[kept]
        if len(starts) < 2:
            return None
        fitted, inliers = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=0.8, maxIters=200)
        if fitted is None or inliers.sum() < max(2, 0.5 * len(starts)):
            return None
        agreeing = inliers.ravel() > 0
        if agreeing.sum() < 4 or np.ptp(starts[agreeing], axis=0).max() < WIDE * max(tone.shape):
            camera = NO_MOVE.copy()
            camera[:2, 2] = np.median(ends[agreeing] - starts[agreeing], axis=0)
            return Fix(camera, wide=False)
        plausible = np.abs(fitted[:, :2] - guess[:2, :2]).max() < STRONGEST_TURN
        return Fix(np.vstack([fitted, [0, 0, 1]]), wide=True) if plausible else None


def _detail(tone: Array) -> Array:
    """Without the broad light and shade, which change while the scenery does not."""
    return cv2.addWeighted(tone, 2, cv2.blur(tone, (31, 31)), -2, 128)
