"""Where the camera points now, compared with an earlier picture."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.pixels import Array
from vision.stillness.change import FAINTEST_TONES, NO_MOVE, contrast_of

WINDOW_PX = 15
CELL_PX = 6
BLURS_PX = (4.0, 1.0)
WIDE = 0.3  # of the picture: corners spread this far are not those of one thing
STRONGEST_TURN = 0.1  # radians, or change of scale


@dataclass(frozen=True, eq=False)
class Fix:
    camera: Array  # 3x3: takes points of the earlier picture to the new one
    wide: bool  # whether the corners that agree on it are spread over the picture
    by_edges: bool = False  # which may leave one direction unknown


class Bearings:
    """The landmarks of one tone picture: its corners, down to the cloth's own grain, and failing those its edges."""

    def __init__(self, tone: Array) -> None:
        self._tone, self._detail = tone, _detail(tone)
        found = cv2.goodFeaturesToTrack(tone, 70, 1e-4, max(tone.shape) / 22)
        self._corners = np.empty((0, 2), np.float32) if found is None else found.reshape(-1, 2)
        at = self._corners[:, 1].astype(int), self._corners[:, 0].astype(int)
        strengths = cv2.cornerEigenValsAndVecs(self._detail, WINDOW_PX, 3)[at][:, :2]
        self._corners = self._corners[strengths.min(axis=1) > 0.1 * strengths.max(axis=1)]  # a wall's edge is no corner
        depth = cv2.blur(np.abs(self._detail - np.float32(128)), (WINDOW_PX, WINDOW_PX))
        self._depth = depth[self._corners[:, 1].astype(int), self._corners[:, 0].astype(int)]

    def fix(self, tone: Array, guess: Array = NO_MOVE) -> Fix | None:
        detail = _detail(tone)
        by_corners = self._by_corners(detail, guess)
        return by_corners if by_corners and by_corners.wide else self._by_edges(detail, guess) or by_corners

    def _by_corners(self, detail: Array, guess: Array) -> Fix | None:
        if len(self._corners) < 2:
            return None
        expected = (self._corners @ guess[:2, :2].T + guess[:2, 2]).astype(np.float32)
        ends, found, error = cv2.calcOpticalFlowPyrLK(
            self._detail,
            detail,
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
        if agreeing.sum() < 4 or np.ptp(starts[agreeing], axis=0).max() < WIDE * max(detail.shape):
            camera = NO_MOVE.copy()
            camera[:2, 2] = np.median(ends[agreeing] - starts[agreeing], axis=0)
            return Fix(camera, wide=False)
        plausible = np.abs(fitted[:, :2] - guess[:2, :2]).max() < STRONGEST_TURN
        return Fix(np.vstack([fitted, [0, 0, 1]]), wide=True) if plausible else None

    def _by_edges(self, detail: Array, guess: Array) -> Fix | None:
        """A plain tray has straight walls and hardly a corner. Slide them into place, from blurred to sharp."""
        points, centre = self._edge_points, np.array(detail.shape[::-1]) / 2
        if len(points) < 12:
            return None
        camera, reach = guess, max(detail.shape) / 2
        x, y = ((points - centre) / reach).T
        for blur_px, (levels, slope_x, slope_y) in zip(BLURS_PX, self._edge_samples, strict=True):
            picture = _softened(detail, blur_px)
            effects = np.stack([slope_x, slope_y, slope_x * x + slope_y * y, slope_y * x - slope_x * y], axis=1)
            steepness = np.hypot(slope_x, slope_y) + 0.5
            for _ in range(4):
                error = _sample(picture, points @ camera[:2, :2].T + camera[:2, 2]) - levels
                weights = 1 / (1 + (error / (steepness * blur_px)) ** 2) ** 2 / steepness**2
                # The added diagonal leaves alone what the edges cannot tell, such as a shift along a lone wall.
                normal = (effects.T * weights) @ effects + np.diag([1, 1, 3, 1])
                shift_x, shift_y, zoom, turn = -np.linalg.solve(normal, (effects.T * weights) @ error)
                nudge = NO_MOVE + np.array([[zoom, -turn, 0], [turn, zoom, 0], [0, 0, 0]]) / reach
                nudge[:2, 2] = centre - nudge[:2, :2] @ centre + (shift_x, shift_y)
                camera = camera @ nudge
        agreeing = np.abs(error) < 0.5 * steepness + 1
        if agreeing.mean() < 0.5 or np.ptp(points[agreeing], axis=0).max() < WIDE * max(detail.shape):
            return None
        return (
            Fix(camera, wide=True, by_edges=True)
            if np.abs(camera[:2, :2] - guess[:2, :2]).max() < STRONGEST_TURN
            else None
        )

    @cached_property
    def _edge_points(self) -> Array:
        """The steepest pixel of each small cell that has an edge in it."""
        rows, columns = (side // CELL_PX for side in self._tone.shape)
        contrast = contrast_of(self._tone)[: rows * CELL_PX, : columns * CELL_PX]
        cells = contrast.reshape(rows, CELL_PX, columns, CELL_PX).swapaxes(1, 2).reshape(rows, columns, CELL_PX**2)
        row, column = np.nonzero(cells.max(axis=2) > 1.5 * FAINTEST_TONES)
        down, across = np.divmod(cells.argmax(axis=2)[row, column], CELL_PX)
        return np.stack([column * CELL_PX + across, row * CELL_PX + down], axis=1).astype(np.float32)

    @cached_property
    def _edge_samples(self) -> list[tuple[Array, Array, Array]]:
        """For each blur, the level at each of those pixels, and its slopes across and down."""
        pictures = (_softened(self._detail, blur_px) for blur_px in BLURS_PX)
        at = self._edge_points
        return [
            (
                _sample(picture, at),
                (_sample(picture, at + np.array([1, 0])) - _sample(picture, at - np.array([1, 0]))) / 2,
                (_sample(picture, at + np.array([0, 1])) - _sample(picture, at - np.array([0, 1]))) / 2,
            )
            for picture in pictures
        ]


def _softened(picture: Array, blur_px: float) -> Array:
    side = int(2 * blur_px) | 1
    return cv2.blur(cv2.blur(picture.astype(np.float32), (side, side)), (side, side))


def _sample(picture: Array, points: Array) -> Array:
    x, y = np.ascontiguousarray(points.T[:, None], np.float32)
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).ravel()


def _detail(tone: Array) -> Array:
    """Without the broad light and shade, which change while the scenery does not."""
    return cv2.addWeighted(tone, 2, cv2.blur(tone, (31, 31)), -2, 128)
