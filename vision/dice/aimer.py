"""Looking at one find: whether it is a die, of what shape, and where each face in view lies and leans."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vision.dice.crops import AIM_PX, AIM_STRIDE, Closeup, aim_axes, standardised, turning
from vision.dice.faces import NO_SHAPE, SHAPES
from vision.dice.values import FaceLean
from vision.network import Network, sigmoid, softmax
from vision.pixels import Array, Image

_TURNS_RAD = np.radians((0, 135, 270, 45, 180, 315, 90, 225))
_FAINTEST_FACE, _SAME_FACE = 0.2, 0.11  # the second is in die sizes


def _mean(arrays: list[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.asarray(sum(arrays) / len(arrays))


@dataclass(frozen=True, eq=False)
class Face:
    aim_px: Array
    lean: Array  # the x and y of its up direction, as the lens sees it
    score: float


@dataclass(frozen=True, eq=False)
class _Glance:
    centre_px: Array
    size_px: float
    shape_logits: Array
    fault_logits: Array
    corners_px: Array  # left, top, right, bottom; only of an unturned crop
    votes: Array  # a row for each cell that saw a face: x, y, lean x, lean y, score


@dataclass(frozen=True, eq=False)
class Sighting:
    """The aimer's glances at one die, each at another turn, averaged."""

    closeup: Closeup
    glances: tuple[_Glance, ...]

    @cached_property
    def centre_px(self) -> Array:
        return _mean([glance.centre_px for glance in self.glances])

    @cached_property
    def size_px(self) -> float:
        return sum(glance.size_px for glance in self.glances) / len(self.glances)

    @cached_property
    def shapes(self) -> Array:
        """The chance of each shape, and last of no die."""
        return softmax(_mean([glance.shape_logits for glance in self.glances]))

    @cached_property
    def shape(self) -> str:
        """The likeliest, if it is a die at all."""
        return SHAPES[np.argmax(self.shapes[:NO_SHAPE])]

    @cached_property
    def _faults(self) -> Array:
        return sigmoid(_mean([glance.fault_logits for glance in self.glances]))

    @property
    def stacked(self) -> float:
        return float(self._faults[0])

    @property
    def blurred(self) -> float:
        return float(self._faults[1])

    @property
    def corners_px(self) -> Array:
        return self.glances[0].corners_px

    def apart(self, point_px: Array) -> float:
        """From the die's centre, in its own size."""
        return math.dist(self.centre_px.tolist(), point_px.tolist()) / self.size_px

    def reaches(self, other: "Sighting") -> bool:
        """Whether their circles meet."""
        return 2 * self.apart(other.centre_px) < 1 + other.size_px / self.size_px

    def overhang(self, frame_size: tuple[int, int]) -> float:
        """How far the die reaches beyond the frame, in its own size."""
        left, top, right, bottom = self.corners_px.tolist()
        return float(max(0, -left, -top, right - frame_size[0], bottom - frame_size[1]) / self.size_px)

    @cached_property
    def leans(self) -> tuple[FaceLean, ...]:
        return tuple((round(float(f.lean[0]), 3), round(float(f.lean[1]), 3), round(f.score, 2)) for f in self.faces)

    @cached_property
    def faces(self) -> tuple[Face, ...]:
        votes = np.vstack([glance.votes for glance in self.glances])
        starts = np.cumsum([0] + [len(glance.votes) for glance in self.glances[:-1]])
        waiting, faces = votes[:, 4].copy(), list[Face]()
        while waiting.max() > _FAINTEST_FACE or not faces:
            offsets = votes[:, :2] - votes[np.argmax(waiting), :2]
            near = np.hypot(offsets[:, 0], offsets[:, 1]) < _SAME_FACE * self.size_px
            scores = waiting * near
            mean = scores**2 @ votes / np.sum(scores**2)
            lean = mean[2:4] / max(1.02 * float(np.hypot(*mean[2:4])), 1)
            faces.append(Face(mean[:2], lean, float(np.maximum.reduceat(scores, starts).mean())))
            waiting[near] = 0
        return tuple(faces)


class Aimer:
    def __init__(self, models: Path) -> None:
        self._network = Network(models / "aimer.onnx", ("cells", "verdict"))

    def sight(self, frame: Image, centre_px: Array, size_px: float) -> Sighting:
        """One glance, taken again if the die turns out to lie well off the place given."""
        for _ in range(2):
            closeup = Closeup(frame, centre_px, size_px)
            glance = self._glance(closeup, centre_px, size_px, 0)
            miss = np.hypot(*(glance.centre_px - centre_px)) / size_px + 0.5 * abs(np.log(glance.size_px / size_px))
            if miss < 0.16 or softmax(glance.shape_logits)[NO_SHAPE] > 0.9:
                break
            centre_px, size_px = glance.centre_px, glance.size_px
        return Sighting(closeup, (glance,))

    def closer(self, sighting: Sighting, glances: int) -> Sighting:
        """The sighting with this many glances in all."""
        more = [
            self._glance(sighting.closeup, sighting.centre_px, sighting.size_px, turn)
            for turn in _TURNS_RAD[len(sighting.glances) : glances]
        ]
        return Sighting(sighting.closeup, (*sighting.glances, *more)) if more else sighting

    def _glance(self, closeup: Closeup, centre_px: Array, size_px: float, turn_rad: float) -> _Glance:
        axes = aim_axes(size_px, turn_rad)
        cells, verdict = self._network(standardised(closeup.aim_crop(centre_px, axes)))
        scores = sigmoid(cells[0])
        rows, columns = np.nonzero(scores >= min(_FAINTEST_FACE, scores.max()))
        seen = cells[:, rows, columns]
        places = (np.column_stack([columns, rows]) + seen[1:3].T + 0.5) * AIM_STRIDE - AIM_PX / 2
        votes = np.column_stack([centre_px + places @ axes.T, seen[3:].T @ turning(turn_rad).T, scores[rows, columns]])
        extent = np.clip(verdict[NO_SHAPE + 3 :] / 4, -0.3, 0.3)
        corners = centre_px + (extent[3:].reshape(2, 2) + np.array([[-0.35], [0.35]])) * AIM_PX @ axes.T
        return _Glance(
            centre_px + axes @ extent[:2] * AIM_PX,
            size_px * float(np.exp(2 * extent[2])),
            verdict[: NO_SHAPE + 1],
            verdict[NO_SHAPE + 1 : NO_SHAPE + 3],
            corners.ravel(),
            votes,
        )
