"""Where rays meet a die with rounded edges. Points and directions are 3 x N, in the die's own frame."""

from dataclasses import dataclass

import numpy as np

from vision.pixels import Array
from vision.scenes.dice.solids import Solid

_NEWTON_STEPS = 4


@dataclass(frozen=True, eq=False)
class Hits:
    rays: Array  # which rays hit
    directions: Array
    points: Array
    normals: Array
    faces: Array
    flatness: Array  # 1 on a face, less on its rounded edges


def cast(solid: Solid, edge_radius: float, corner_cut: float, eye: Array, directions: Array) -> Hits:
    """Enter the sharp solid exactly, then walk on to the rounded one inside it."""
    planes = solid.normals.astype(np.float32)
    gaps = (solid.distances - solid.normals @ eye).astype(np.float32)
    gaps[np.abs(gaps) < 1e-4] = 1e-4
    nearness = (planes / gaps[:, None]) @ directions  # 1 / distance to each plane
    entry = nearness[gaps < 0].min(axis=0)
    rays = np.flatnonzero(entry > np.maximum(nearness[gaps > 0].max(axis=0), 1e-6))
    directions = directions.take(rays, axis=1)
    points = eye.astype(np.float32)[:, None] + directions / entry[rays]
    core = (solid.distances - edge_radius).astype(np.float32)[:, None]
    for step in range(_NEWTON_STEPS + 1):
        beyond = np.maximum(planes @ points - core, 0)
        squared, outward = np.einsum("fn,fn->n", beyond, beyond), planes.T @ beyond
        if corner_cut < solid.reach:
            radius = np.sqrt(np.einsum("in,in->n", points, points))
            beyond_ball = np.maximum(radius - (corner_cut - edge_radius), 0)
            squared, outward = squared + beyond_ball**2, outward + points * (beyond_ball / radius)
        distance = np.sqrt(squared) + 1e-9
        if step < _NEWTON_STEPS:
            closing = np.maximum(-np.einsum("in,in->n", outward, directions) / distance, 0.08)
            points = points + directions * ((distance - edge_radius) / closing)
    met = np.flatnonzero(np.abs(distance - edge_radius) < 0.012)
    outward = outward.take(met, axis=1)
    normals = outward / np.sqrt(np.einsum("in,in->n", outward, outward))
    facing = normals.T @ planes.T
    faces = facing.argmax(axis=1)
    flatness = facing[np.arange(len(faces)), faces]
    return Hits(rays[met], directions.take(met, axis=1), points.take(met, axis=1), normals, faces, flatness)


def through(solid: Solid, hits: Hits) -> tuple[Array, Array]:
    """The face and point at which each ray, bent by clear plastic, meets the far side."""
    ratio = 1 / 1.5
    cosine = -np.einsum("in,in->n", hits.directions, hits.normals)
    bent = ratio * hits.directions + (ratio * cosine - np.sqrt(1 - ratio**2 * (1 - cosine**2))) * hits.normals
    planes = solid.normals.astype(np.float32)
    room = solid.distances.astype(np.float32) - hits.points.T @ planes.T
    lengths = (room + 1e-3) / np.maximum(bent.T @ planes.T, 1e-6)
    faces = lengths.argmin(axis=1)
    return faces, hits.points + bent * lengths[np.arange(len(faces)), faces]
