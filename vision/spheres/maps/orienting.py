"""Finds how a sphere is turned, by laying the half that shows on its map.

Every rotation on a 7 degree grid is scored at once, as a correlation round the view's axis. The best few dozen are
then slid until their paint edges lie on the map's. Scores are log-likelihood ratios against unrelated paint.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from vision.pixels import Array
from vision.spheres import surface
from vision.spheres.maps.globe import ATLAS_SHAPE, Globe, layer_of, look_up, outward, places_of
from vision.spheres.paint.labelling import Paints

AXES, SPINS, HARMONICS = 800, 48, 12
RINGS = np.radians(np.arange(9, 78, 9.5))
MOST_EDGE_POINTS = 140
EDGE_RUN_DEG = 8.0  # this much of an edge counts as one observation
EDGE_ERROR_DEG = 0.7
STRAY_EDGE = 0.1
CLASH = 1 / 50  # for each square degree of the wrong paint
AGREEMENT = 1 / 1500
SLACK_DEG = 4.0  # how far a rotation may stray from its start where no edge holds it
SWELL_DEG = 0.6  # the usual error at the rim, from not knowing how far away the camera is


@cache
def _grid() -> tuple[Array, Array, Array, Array]:
    """The rotations (axis, spin), the ring points, the atlas's cell where each axis puts those, and the harmonics."""
    height = 1 - (2 * np.arange(AXES) + 1) / AXES
    turn = np.arange(AXES) * np.pi * (3 - 5**0.5)
    axes = np.stack([np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height], axis=1)
    east = np.stack([-np.sin(turn), np.cos(turn), np.zeros(AXES)], axis=1)
    frames = np.stack([east, np.cross(axes, east), axes], axis=2).astype(np.float32)
    spins = np.arange(SPINS) * 2 * np.pi / SPINS
    rings = surface.unflatten(np.outer(np.cos(spins), np.tan(RINGS / 2)), np.outer(np.sin(spins), np.tan(RINGS / 2)))
    rotations = frames[:, None] @ _turned_by(np.outer(spins, (0, 0, 1)))
    columns, rows = np.round(places_of(np.einsum("aij,srj->sari", frames, rings, optimize=True))).astype(np.intp)
    phases = np.outer(np.arange(HARMONICS), spins)
    waves = np.stack([np.cos(phases), np.sin(phases)], axis=1).reshape(-1, SPINS).astype(np.float32)
    return rotations, rings, rows * ATLAS_SHAPE[1] + columns, waves


def _turned_by(vectors: Array) -> Array:
    """Rotation matrices from rotation vectors."""
    angle = np.linalg.norm(vectors, axis=1)[:, None, None] + 1e-9
    skew = np.zeros((len(vectors), 3, 3))
    skew[:, (2, 0, 1), (1, 2, 0)] = vectors
    skew = (skew - skew.transpose(0, 2, 1)) / angle
    return np.asarray(np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * skew @ skew, np.float32)


def degrees_between(rotations: Array, other: Array) -> Array:
    return np.asarray(np.degrees(np.arccos(np.clip((rotations.reshape(-1, 9) @ other.ravel() - 1) / 2, -1, 1))))


def _spectrum(around: Array) -> Array:
    """Of values whose first axis runs round the view: harmonics x (cosine, sine) x the rest."""
    return np.asarray(_grid()[3] @ around.reshape(SPINS, -1)).reshape(HARMONICS, 2, -1)


def _two_sided(ripple: Array) -> Array:
    """Three paints' edge ripples nearly sum to nothing, so two channels hold them."""
    return np.asarray(ripple @ np.array([[0.816, 0], [-0.408, 0.707], [-0.408, -0.707]], np.float32))


class Sight:
    """One view of a sphere, as points along its paint edges and over its face."""

    def __init__(self, paints: Paints) -> None:
        self.paints = paints
        self.edge_points, self.effect, self.edge_sides, self.edge_deg, self.edge_error_deg = _edges(paints)
        self.edge_swell = outward(self.edge_points) * np.float32(np.pi / 180)
        cells = np.s_[2::4, 2::4]
        seen = (paints.trust[cells] > 0.1) | (surface.FACING[cells] > 0.99)  # never none, though they weigh nothing
        self.face_points = surface.NORMALS[cells][seen]
        square_deg = 16 * surface.DEGREES_A_CELL[cells] ** 2 * paints.trust[cells] * _steadiness(surface.FACING[cells])
        self.face_chances = (paints.chances[cells] * square_deg[..., None])[seen].astype(np.float32)

    @cached_property
    def perfect_score(self) -> float:
        edges = self.edge_deg @ _edge_score(np.zeros_like(self.edge_deg), self.edge_error_deg) / EDGE_RUN_DEG
        return float(edges + AGREEMENT * self.face_chances.sum())

    @cached_property
    def spectrum(self) -> Array:
        rings, chances = _grid()[1], self.paints.chances
        near = cv2.GaussianBlur(chances, (0, 0), 1.5)
        ripple = _two_sided(near - cv2.GaussianBlur(chances, (0, 0), 6))
        square_deg = 9.5 * 360 / SPINS * np.sqrt(1 - rings[..., 2] ** 2) * _steadiness(rings[..., 2])
        places = surface.cells_of(rings)
        values = np.dstack([cv2.remap(part, *places, cv2.INTER_LINEAR) for part in (near, ripple)])
        weight = cv2.remap(self.paints.trust, *places, cv2.INTER_LINEAR) * square_deg
        spectrum = _spectrum((values * weight[..., None]).astype(np.float32)) / SPINS
        spectrum[1:] *= 2
        return spectrum


def _steadiness(facing: Array) -> Array:
    """Paint seen at the rim is less certain, in colour and in place."""
    return np.asarray(np.clip(facing / 0.45, 0, 1))


def _edges(paints: Paints) -> tuple[Array, Array, Array, Array, Array]:
    """Points on paint edges; how turns and swell move each across its edge; its two paints; its length; its error."""
    chances, labels = paints.chances, paints.chances.argmax(axis=2)
    soft = cv2.GaussianBlur(chances, (0, 0), 1.2)
    slope_x, slope_y = cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)
    crossings = []
    for down, across in ((0, 1), (1, 0)):
        rows, columns = np.nonzero((labels != np.roll(labels, (-down, -across), (0, 1))) & (paints.trust > 0.15))
        here, there = chances[rows, columns], chances[rows + down, columns + across]
        a, b, each = here.argmax(axis=1), there.argmax(axis=1), np.arange(len(rows))
        lead = here[each, a] - here[each, b]
        part = lead / (lead + there[each, b] - there[each, a] + 1e-6)
        crossings.append(np.stack([rows, columns, a, b, columns + across * part, rows + down * part], axis=1))
    found = np.concatenate(crossings)
    stride = 1 + len(found) // MOST_EDGE_POINTS
    found = found[::stride]
    rows, columns, a, b = found[:, :4].astype(int).T
    towards_a = np.stack([slope[rows, columns, a] - slope[rows, columns, b] for slope in (slope_x, slope_y)], axis=1)
    towards_a /= np.linalg.norm(towards_a, axis=1, keepdims=True) + 1e-9
    flat = (found[:, 4:] * 2 / (surface.SIZE - 1) - 1) * surface.REACH
    points = surface.unflatten(*flat.T)
    normals = surface.unflatten(*(flat + 0.01 * towards_a).T) - points
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9
    length_deg = stride * surface.DEGREES_A_CELL[rows, columns] / np.maximum(np.abs(towards_a).sum(axis=1), 1)
    length_deg *= paints.trust[rows, columns] * _steadiness(points[:, 2])
    error_deg = np.hypot(EDGE_ERROR_DEG, 0.45 * normals[:, 2] / np.maximum(points[:, 2], 0.1))
    sides = np.eye(3, dtype=np.float32)[np.array([a, b])]
    effect = np.column_stack([np.cross(points, normals), -normals[:, 2]])
    return points, effect, sides, length_deg.astype(np.float32), error_deg.astype(np.float32)


def _edge_score(miss_deg: Array, error_deg: Array) -> Array:
    return np.asarray(np.log(12 / error_deg * (1 + (miss_deg / error_deg) ** 2 / 5) ** -3 + STRAY_EDGE))


@dataclass(frozen=True, eq=False)
class Poses:
    """Ways that a sight may lie on a globe, best first."""

    rotations: Array  # view to globe
    swells_deg: Array
    scores: Array
    possible: Array  # what each would score if all of its overlap with the map agreed
    doubt: Array  # each one's covariance, in square degrees, about the view's axes

    def ordered(self, order: Array) -> "Poses":
        parts = self.rotations, self.swells_deg, self.scores, self.possible, self.doubt
        return Poses(*(part[order] for part in parts))

    def best_layer(self, paints: Paints) -> Array:
        return layer_of(paints, self.rotations[0], float(self.swells_deg[0]))

    @property
    def log_room(self) -> Array:
        """How loosely each is held: 0 if no edge holds it, and less as fewer rotations near it fit as well."""
        return np.asarray(0.5 * np.log(np.linalg.det(self.doubt / SLACK_DEG**2)))


class Chart:
    """A globe made ready to be searched."""

    def __init__(self, globe: Globe) -> None:
        self.depths = globe.depths

    @cached_property
    def _spectrum(self) -> Array:
        depth, seen = self.depths[..., :3], self.depths[..., 3:]
        fit = seen * (AGREEMENT - 0.5 * CLASH * np.clip((-depth - 2) / 8, 0, 1))
        ripple = seen * 0.035 * _two_sided(depth / 6 * np.exp(-0.5 * (depth / 6) ** 2))
        cells = np.dstack([fit, ripple]).reshape(-1, 5)
        return _spectrum(cells.take(_grid()[2], axis=0)).reshape(HARMONICS, 2 * AXES, -1)

    def rough_scores(self, sight: Sight) -> Array:
        """Axes by spins."""
        products = (self._spectrum @ sight.spectrum.swapaxes(1, 2)).reshape(HARMONICS, 2, AXES, 2)
        cosines, sines = products[:, 0, :, 0] + products[:, 1, :, 1], products[:, 1, :, 0] - products[:, 0, :, 1]
        return np.asarray(np.stack([cosines, sines], axis=1).reshape(-1, AXES).T @ _grid()[3])

    def search(self, sight: Sight, tries: int, rough: Array | None = None) -> Poses:
        # The jitter makes a fair sample of rotations that fit alike, as all do when the face is of one colour.
        rough = (self.rough_scores(sight) if rough is None else rough).ravel() + _jitter()
        best = np.argpartition(-rough, 25 * tries)[: 25 * tries]
        rotations = _grid()[0].reshape(-1, 3, 3)[best[np.argsort(-rough[best])]]
        return self.settle(sight, rotations[_spread_out(rotations, 12, tries)])

    def settle(self, sight: Sight, rotations: Array, reaches_deg: tuple[float, ...] = (7, 5, 3, 2, 1, 0.5)) -> Poses:
        """Slide each rotation until the edges meet, then score it."""
        effect, slack = sight.effect, np.diag(np.array([SLACK_DEG] * 3 + [SWELL_DEG]) ** -2)
        pairs = (effect[:, :, None] * effect[:, None, :]).reshape(-1, 16)
        firmness, swells_deg = np.broadcast_to(slack, (len(rotations), 4, 4)), np.zeros(len(rotations), np.float32)
        for reach_deg in reaches_deg if len(effect) else ():
            across, miss, seen = self._edge_misses(sight, rotations, swells_deg)
            weight = seen * sight.edge_deg / (EDGE_RUN_DEG * sight.edge_error_deg**2)
            weight /= (1 + miss**2 / (reach_deg**2 + 3 * sight.edge_error_deg**2)) ** 2
            firmness = (weight @ pairs).reshape(-1, 4, 4) + slack
            pull = (weight * across) @ effect + swells_deg[:, None] * slack[3]
            step_deg = np.linalg.solve(firmness, -pull[..., None])[..., 0]
            rotations = rotations @ _turned_by(np.radians(step_deg[:, :3]))
            swells_deg += step_deg[:, 3]
        found = look_up(self.depths, sight.face_points @ rotations.transpose(0, 2, 1))
        possible = AGREEMENT * found[..., 3] @ sight.face_chances.sum(axis=1)
        clash = np.clip((-found[..., :3] - 1.5) / 3, 0, 1) * found[..., 3:]
        scores = possible - CLASH * clash.reshape(len(rotations), -1) @ sight.face_chances.ravel()
        if len(effect):
            _, miss, seen = self._edge_misses(sight, rotations, swells_deg)
            weight = seen * sight.edge_deg / EDGE_RUN_DEG
            scores += np.sum(weight * _edge_score(miss, sight.edge_error_deg), axis=1)
            possible += weight @ _edge_score(np.zeros_like(sight.edge_deg), sight.edge_error_deg)
        scores -= 0.5 * (swells_deg / SWELL_DEG) ** 2
        poses = Poses(rotations, swells_deg, scores, possible, np.linalg.inv(firmness)[:, :3, :3])
        order = np.argsort(-scores)
        return poses.ordered(order[_spread_out(rotations[order], 4, len(order))])

    def _edge_misses(self, sight: Sight, rotations: Array, swells_deg: Array) -> tuple[Array, Array, Array]:
        """For each edge point: how far it lies into its first paint, how far from such an edge, and how well seen."""
        points = sight.edge_points + swells_deg[:, None, None] * sight.edge_swell
        found = look_up(self.depths, points @ rotations.transpose(0, 2, 1))
        first, second = (np.einsum("rpk,pk->rp", found[..., :3], side) for side in sight.edge_sides)
        return (first - second) / 2, (np.abs(first) + np.abs(second)) / 2, found[..., 3]

    def paints_at(self, poses: Poses, points: Array, errors_deg: Array) -> tuple[Array, Array]:
        """For each pose and each point of the view: the chance of each paint, and how well the map knows the place."""
        found = look_up(self.depths, points @ poses.rotations.transpose(0, 2, 1))
        sideways = np.einsum("pii->p", poses.doubt)[:, None] - np.sum(points @ poses.doubt * points, axis=2)
        chances = 1 / (1 + np.exp(-1.7 * found[..., :3] / np.sqrt(errors_deg**2 + sideways / 2)[..., None]))
        return chances / chances.sum(axis=2, keepdims=True), found[..., 3]


@cache
def _jitter() -> Array:
    return np.random.default_rng(0).gumbel(0, 0.7, AXES * SPINS).astype(np.float32)


def _spread_out(rotations: Array, apart_deg: float, most: int) -> list[int]:
    """The first few rotations that are not near an earlier one."""
    flat, free = rotations.reshape(-1, 9), np.ones(len(rotations), bool)
    near = 1 + 2 * np.cos(np.radians(apart_deg))
    chosen: list[int] = []
    while len(chosen) < most and free.any():
        chosen.append(int(free.argmax()))
        free &= flat @ flat[chosen[-1]] < near
    return chosen
