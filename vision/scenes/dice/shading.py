"""The colour of each point of a die: plastic, ink, light and glare. Colours are 3 x N, from 0 to 1."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from vision.pixels import Array
from vision.scenes.common.textures import log_uniform, noise_at
from vision.scenes.dice.marks import Marks
from vision.scenes.dice.raycast import Hits, through
from vision.scenes.dice.solids import Solid, unit
from vision.scenes.dice.styles import DieStyle


@dataclass(frozen=True, eq=False)
class Light:
    directions: Array  # lamps x 3, towards each lamp
    strengths: Array
    ambient: float
    spread: float  # how large the lamps look, as 1 - cosine
    fitting: int | None = None  # the seed of a tube or ring lamp, which glossy faces mirror


SOFT_LIGHT = Light(unit(np.array([[-0.45, -0.55, -1], [0.6, 0.2, -0.5]])), np.array([0.6, 0.12]), 0.4, 0.01)


def random_light(rng: Generator) -> Light:
    directions = np.column_stack([rng.normal(0, log_uniform(rng, 0.3, 1.6), (3, 2)), -np.ones(3)])
    ambient = rng.uniform(0.08, 0.85)
    strengths = rng.dirichlet([1.5, 0.6, 0.4]) * (1.15 - ambient)
    fitting = int(rng.integers(2**31)) if rng.random() < 0.17 else None
    return Light(unit(directions), strengths, ambient, log_uniform(rng, 0.003, 0.05), fitting)


def _mix(first: Array, second: Array, share: Array) -> Array:
    return np.asarray(first + (second - first) * np.clip(share, 0, 1))


def _grain(rng: Generator, hits: Hits, scale: float, smoothness: int, stretch: float = 1.0) -> Array:
    """Noise fixed to the plastic. Each face is sheared its own way, so that none is seen edge-on by the noise."""
    axes = unit(rng.normal(size=(2, 3))) * np.array([[scale], [scale / stretch]])
    x, y = axes.astype(np.float32) @ hits.points + rng.uniform(0, 256, (2, 1)).astype(np.float32)
    if smoothness == 0:
        x = x + (unit(rng.normal(size=3)) * scale).astype(np.float32) @ np.abs(hits.points)
    return noise_at(x, y, smoothness)


def _plastic(style: DieStyle, hits: Hits, rng: Generator) -> Array:
    body, second = style.body[:, None], style.second[:, None]
    colour = body * (1 + rng.uniform(0, 0.04) * _grain(rng, hits, 20, 1))
    if style.pattern == "two-tone":
        colour = _mix(colour, second, 0.5 + rng.uniform(0.6, 4) * _grain(rng, hits, rng.uniform(4, 14), 3))
    if style.pattern in ("marbled", "two-tone"):
        swirl = _grain(rng, hits, log_uniform(rng, 6, 30), int(rng.integers(2, 4)), rng.uniform(1, 4))
        veins = np.sin(swirl * rng.uniform(1, 5))
        colour = colour * (1 + rng.uniform(0.1, 0.55) * veins) + rng.uniform(0, 0.22) * np.maximum(veins, 0) ** 3
        if rng.random() < 0.4:
            colour = _mix(colour, second, swirl * rng.uniform(0.3, 1))
    if style.pattern == "speckled":
        for fleck in (second, second * rng.uniform(0.2, 1.6))[: rng.integers(1, 3)]:
            flecks = _grain(rng, hits, log_uniform(rng, 16, 55), 0) - rng.uniform(0.1, 1.3)
            colour = _mix(colour, fleck, flecks * rng.uniform(1, 4))
    if style.pattern == "glitter":
        sparks = _grain(rng, hits, rng.uniform(25, 60), 0) - rng.uniform(1.2, 2)
        colour = _mix(colour, (style.ink[:, None] + 1) / 2, sparks * 3)
    return colour


def _seen_through(style: DieStyle, solid: Solid, marks: Marks, hits: Hits, colour: Array, rng: Generator) -> Array:
    faces, points = through(solid, hits)
    glow = rng.uniform(0.3, 1.35, len(solid.normals)).astype(np.float32)[faces]
    ghost = np.clip(0.5 - marks.distance(faces, points) / rng.uniform(0.04, 0.2), 0, 1) * rng.uniform(0.15, 0.75)
    tint = style.body / style.body.max()
    ghost_ink = style.ink * tint * rng.uniform(0.3, 1) if rng.random() < 0.7 else style.body * 0.25
    return _mix(colour, _mix(colour * glow, ghost_ink[:, None], ghost), np.array(style.clearness, np.float32))


def _mirrored_fitting(seed: int, hits: Hits, cosine: Array, inked: Array) -> Array:
    """Tubes or a ring, as one face mirrors them. Moulded faces are slightly dished, which bends and shrinks them."""
    rng = np.random.default_rng(seed)
    spot = np.argmax(cosine * (hits.flatness > 0.9995) + 0.3 * rng.random(len(cosine), np.float32))
    normal = hits.normals[:, spot]
    along = unit(np.cross(normal, rng.normal(size=3)))
    middle = normal + rng.uniform(0, 0.7) * (hits.points[:, spot] - normal)
    x, y = np.array([along, np.cross(normal, along)], np.float32) @ (hits.points - middle[:, None].astype(np.float32))
    if rng.random() < 0.45:
        distance = np.abs(np.hypot(x, y * rng.uniform(1, 1.5)) - log_uniform(rng, 0.15, 0.7))
    else:
        bent = np.abs(y + rng.normal(0, 0.35) * x * x) - rng.choice([0, rng.uniform(0.08, 0.3)])
        distance = np.hypot(np.maximum(np.abs(x) - rng.uniform(0.25, 1.2), 0), bent)
    shine = np.clip(1 + (log_uniform(rng, 0.01, 0.11) - distance) / log_uniform(rng, 0.03, 0.15), 0, 1)
    uneven = np.clip(0.85 + 0.25 * _grain(rng, hits, 15, 2), 0, 1)
    on_face = normal @ hits.normals > 0.97
    return np.asarray(shine * uneven * on_face * rng.uniform(0.2, 0.85) * (1 - rng.uniform(0.5, 1) * inked), np.float32)


def shade(style: DieStyle, solid: Solid, marks: Marks, hits: Hits, light: Light, pixel_size: float) -> Array:
    """`light` is in the die's frame, and `pixel_size` in face distances."""
    rng = np.random.default_rng(style.seed + 1 + style.casting)
    colour = _plastic(style, hits, rng)
    if style.clearness:
        colour = _seen_through(style, solid, marks, hits, colour, rng)
    if style.rim_ink:
        colour = _mix(colour, style.ink[:, None], np.minimum((1 - hits.flatness) * 60, 1) * style.rim_ink)
    pipped = style.build == "pips"
    distance = marks.distance(hits.faces, hits.points)
    cosine = -np.einsum("in,in->n", hits.directions, hits.normals)
    inked = np.clip(0.5 - distance * (np.sqrt(np.maximum(cosine, 0.1)) / pixel_size), 0, 1)
    ink = style.ink[:, None]
    if pipped:
        for value, special in ((1, style.pips.one_ink), (4, style.pips.four_ink)):
            if special is not None:
                ink = np.where(marks.values[hits.faces] == value, special[:, None], ink)
    paint = inked
    if style.wear:
        stains = np.clip(_grain(rng, hits, rng.uniform(10, 50), 1) * 0.5, 0, 1) * style.wear
        paint, colour = inked * (1 - stains), colour * (1 - 0.35 * stains)
    colour = _mix(colour, ink, paint)
    if style.print_ink is not None:
        stamp = 0.5 - marks.stamp_distance(hits.faces, hits.points) / pixel_size
        colour = _mix(colour, style.print_ink[:, None], stamp)

    lamps = light.directions.astype(np.float32)
    lit = light.ambient * (0.75 + 0.25 * cosine) + light.strengths.astype(np.float32) @ np.maximum(
        lamps @ hits.normals, 0
    )
    # An engraving's wall faces the lamp where the ink deepens towards it.
    step = 0.03
    wall = (marks.distance(hits.faces, hits.points - step * lamps[0][:, None]) - distance) / step
    wall = wall * np.clip(1 - np.abs(distance + 0.02) / (0.22 if pipped else 0.06), 0, 1) * np.minimum(inked * 3, 1)
    colour = colour * (np.maximum(lit * (1 + 0.9 * style.engraving * wall), 0.01) ** 0.7)

    mirrored = hits.directions + 2 * cosine * hits.normals
    if style.metal:  # each face mirrors another part of the room
        room = noise_at(14 * mirrored[0] + style.seed % 256, 14 * mirrored[1] + 9 * mirrored[2], 3)
        colour = colour * np.exp(style.metal * room * (1 - 0.7 * inked))
    glare = np.clip(1.5 - (1 - lamps @ mirrored) / light.spread, 0, 1).max(axis=0)
    on_face = hits.flatness > 0.9995
    glare = glare * np.where(on_face, np.float32(rng.uniform(0.1, 0.55)), np.float32(1.1)) * (1 - 0.7 * inked)
    sheen = rng.uniform(0, 0.3) * np.maximum(lamps[1] @ mirrored, 0) ** 4 + rng.uniform(0, 0.4) * (1 - cosine) ** 3
    if pipped and rng.random() < 0.5:  # a glint in each hollow
        aside = hits.points + rng.uniform(0, 0.13) * lamps[0][:, None]
        depth = -marks.distance(hits.faces, aside) / style.pips.radius
        glare = glare + np.clip((depth - rng.uniform(0.55, 0.8)) * 6, 0, 1) * inked
    if rng.random() < 0.25:  # a window or a lamp shade, mirrored in the dished faces of cheap dice
        sheen = sheen + np.clip(_grain(rng, hits, rng.uniform(6, 22), 3) + 0.3, 0, 1) * on_face * rng.uniform(0.1, 0.55)
    if style.gloss > 0.4 and rng.random() < 0.2:  # a lamp overhead, mirrored with a hard edge in part of a face
        patch = np.clip(_grain(rng, hits, rng.uniform(8, 25), 3) * rng.uniform(2, 8) - rng.uniform(0, 3), 0, 1)
        sheen = sheen + patch * (cosine > 0.85) * rng.uniform(0.25, 0.8) * (1 - rng.uniform(0.3, 1) * inked)
    if pipped and rng.random() < 0.3:  # paint in a deep hollow, part of it in shade
        aside = hits.points - rng.uniform(0.3, 1.1) * style.pips.radius * lamps[1][:, None]
        shaded = np.clip(0.5 + marks.distance(hits.faces, aside) * 14, 0, 1) * inked * rng.uniform(0.3, 0.8)
        colour = _mix(colour, 0.6 * style.body[:, None], shaded)
    if light.fitting is not None:
        colour = _mix(colour, np.ones((3, 1), np.float32), _mirrored_fitting(light.fitting, hits, cosine, inked))
    return np.asarray(colour + style.gloss * (glare + sheen) + 0.2 * style.engraving * np.maximum(wall, 0) ** 2)
