"""Looking at one find: whether it is a die, of what shape, and where each face in view lies and leans."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vision.dice.crops import AIM_PX, AIM_STRIDE, Closeup, aim_axes, standardised
from vision.dice.faces import NO_SHAPE, SHAPES
from vision.dice.values import FaceLean
from vision.network import Network, sigmoid, softmax
from vision.pixels import Array, Image

_TURNS_RAD = np.radians((0, 135, 270, 45, 180, 315, 90, 225)).tolist()
_USUAL_CORNERS = np.array([-0.35, -0.35, 0.35, 0.35])  # in the crop's side, from its middle
_FAINTEST_FACE, _SAME_FACE = 0.2, 0.11  # the second is in die sizes
Place = tuple[Array, float]  # the centre and the size of what may be a die, in pixels


@dataclass(frozen=True, eq=False)
class Face:
    aim_px: Array
    lean: Array  # the x and y of its up direction, as the lens sees it
    score: float


@dataclass(frozen=True, eq=False)
class _Glance:
    facts: Array  # the die's centre and size, and then the logits of its shape and its faults
    corners_px: list[float]  # left, top, right, bottom; only of an unturned crop
    votes: list[list[float]]  # for each cell that saw a face: its score, x, y, lean x and lean y


class Sighting:
    """The aimer's glances at one die, each at another turn, averaged."""

    def __init__(self, closeup: Closeup, glances: tuple[_Glance, ...]) -> None:
        self.closeup, self.glances, self.corners_px = closeup, glances, glances[0].corners_px
        facts = glances[0].facts if len(glances) == 1 else np.mean([glance.facts for glance in glances], axis=0)
        self.centre_px: Array = facts[:2]
        self._x, self._y, size_px, *logits, stacked, blurred = facts.tolist()
        self.size_px: float = size_px
        self.shapes = softmax(facts[3:-2])  # the chance of each shape, and last of no die
        self.shape = SHAPES[logits.index(max(logits[:NO_SHAPE]))]  # the likeliest, if it is a die at all
        self.stacked, self.blurred = (0.5 + 0.5 * math.tanh(0.5 * logit) for logit in (stacked, blurred))

    def apart(self, point_px: Array) -> float:
        """From the die's centre, in its own size."""
        return math.dist((self._x, self._y), point_px.tolist()) / self.size_px

    def reaches(self, other: "Sighting") -> bool:
        """Whether their circles meet."""
        return 2 * self.apart(other.centre_px) < 1 + other.size_px / self.size_px

    def overhang(self, frame_size: tuple[int, int]) -> float:
        """How far the die reaches beyond the frame, in its own size."""
        left, top, right, bottom = self.corners_px
        return float(max(0, -left, -top, right - frame_size[0], bottom - frame_size[1]) / self.size_px)

    @cached_property
    def leans(self) -> tuple[FaceLean, ...]:
        return tuple((round(float(f.lean[0]), 3), round(float(f.lean[1]), 3), round(f.score, 2)) for f in self.faces)

    @cached_property
    def faces(self) -> tuple[Face, ...]:
        """Clearest first. Each is the mean of the votes round the best vote that is left."""
        waiting = sorted(((vote, n) for n, glance in enumerate(self.glances) for vote in glance.votes), reverse=True)
        faces, reach_px = list[Face](), _SAME_FACE * self.size_px
        while waiting and (waiting[0][0][0] > _FAINTEST_FACE or not faces):
            _, best_x, best_y, _, _ = waiting[0][0]
            near, far, scores = [], [], [0.0] * len(self.glances)
            for vote, glance in waiting:
                if math.hypot(vote[1] - best_x, vote[2] - best_y) < reach_px:
                    near.append(vote)
                    scores[glance] = scores[glance] or vote[0]
                else:
                    far.append((vote, glance))
            votes, waiting = np.array(near), far
            weights = votes[:, 0] ** 2 + 1e-12
            mean = weights @ votes / weights.sum()
            faces.append(Face(mean[1:3], mean[3:] / max(1.02 * math.hypot(*mean[3:]), 1), sum(scores) / len(scores)))
        return tuple(faces)


class Aimer:
    """Each method puts all its crops through the network together."""

    def __init__(self, models: Path) -> None:
        self._network = Network(models / "aimer.onnx", ("cells", "verdict"))

    def sight(self, frame: Image, places: Sequence[Place]) -> list[Sighting]:
        """One glance at each place, taken again if the die turns out to lie well off it."""
        sightings = self._first_glances(frame, places)
        missed = [index for index, place in enumerate(places) if _lies_off(sightings[index], *place)]
        again = self._first_glances(frame, [(sightings[i].centre_px, sightings[i].size_px) for i in missed])
        for index, sighting in zip(missed, again, strict=True):
            sightings[index] = sighting
        return sightings

    def closer(self, sightings: Sequence[Sighting], glances: Sequence[int]) -> list[Sighting]:
        """The sightings, each with this many glances in all."""
        turns = [_TURNS_RAD[len(seen.glances) : count] for seen, count in zip(sightings, glances, strict=True)]
        wanted = list(zip(sightings, turns, strict=True))
        more = iter(self._glances([(s.closeup, s.centre_px, s.size_px, turn) for s, own in wanted for turn in own]))
        return [Sighting(s.closeup, (*s.glances, *(next(more) for _ in own))) if own else s for s, own in wanted]

    def _first_glances(self, frame: Image, places: Sequence[Place]) -> list[Sighting]:
        views = [(Closeup(frame, centre_px, size_px), centre_px, size_px, 0.0) for centre_px, size_px in places]
        return [Sighting(view[0], (glance,)) for view, glance in zip(views, self._glances(views), strict=True)]

    def _glances(self, views: Sequence[tuple[Closeup, Array, float, float]]) -> list[_Glance]:
        """A view is a close-up, the die's supposed centre and size, and a turn."""
        if not views:
            return []
        closeups, centres, sizes, turns = zip(*views, strict=True)
        axes = np.array([aim_axes(size_px, turn_rad) for size_px, turn_rad in zip(sizes, turns, strict=True)])
        crops = [standardised(c.aim_crop(at, own)) for c, at, own in zip(closeups, centres, axes, strict=True)]
        cells, verdicts = self._network.batch(crops)
        # As complex numbers, places are turned and scaled by one product.
        middles, steps = np.array(centres) @ (1, 1j), axes[:, :, 0] @ (1, 1j)
        scores = sigmoid(cells[:, 0])
        crop, rows, columns = np.nonzero(scores >= np.minimum(scores.max(axis=(1, 2), keepdims=True), _FAINTEST_FACE))
        _, right, down, lean_x, lean_y = cells[crop, :, rows, columns].T
        in_crop = (columns + right + 1j * (rows + down) + (0.5 + 0.5j)) * AIM_STRIDE - (1 + 1j) * AIM_PX / 2
        aims, leans = middles[crop] + steps[crop] * in_crop, (lean_x + 1j * lean_y) * np.exp(1j * np.array(turns))[crop]
        votes = np.array([scores[crop, rows, columns], aims.real, aims.imag, leans.real, leans.imag]).T.tolist()
        starts = np.searchsorted(crop, np.arange(len(views) + 1)).tolist()
        extents = np.clip(verdicts[:, NO_SHAPE + 3 :] / 4, -0.3, 0.3)
        found = middles + steps * AIM_PX * (extents[:, :2] @ (1, 1j))
        facts = np.column_stack(
            [found.real, found.imag, sizes * np.exp(2 * extents[:, 2]), verdicts[:, : NO_SHAPE + 3]]
        )
        corners = np.tile(centres, 2) + (extents[:, 3:] + _USUAL_CORNERS) * AIM_PX * np.abs(steps)[:, None]
        return [_Glance(facts[n], own, votes[starts[n] : starts[n + 1]]) for n, own in enumerate(corners.tolist())]


def _lies_off(sighting: Sighting, centre_px: Array, size_px: float) -> bool:
    growth = sighting.size_px / size_px
    miss = sighting.apart(centre_px) * growth + 0.5 * abs(math.log(growth))
    return miss > 0.16 and bool(sighting.shapes[NO_SHAPE] < 0.9)
