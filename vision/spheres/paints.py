"""Tells base, red and black apart on one sphere, under shading, reflections and thin paint.

A cell's colour is modelled as the paint's colour, times a smooth shading, plus the veil. The shading and the three
colours are fitted in turn with the cells' paints.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.pixels import Array
from vision.spheres.surface import ACROSS, AREA, DOWN, FACING, SIZE, Surface, cells_of
from vision.spheres.values import BLACK, NEUTRAL, RED

USUAL_RED = np.array([0.02, 0.02, 0.5], np.float32)  # linear, in a well exposed picture
USUAL_WHITE = np.full(3, 0.7, np.float32)  # stands in for a base that does not show
USUAL_BLACK = np.array([0.018, 0.018, 0.018], np.float32)
# Shading is exp(terms . these): overall, a slope each way, the fall towards the rim, and the neighbours' shade.
USUAL_SHADING = np.array([0, 0, 0, -0.6, -0.8])
SHADING_FIRMNESS = np.diag([0.03, 0.003, 0.003, 0.005, 0.001])
STRAY = 0.03  # how well "none of the three" explains any colour, as a density
COARSE = np.s_[1::3, 1::3]
LEAST_EVIDENCE = -6.0
_OWN_TERMS = np.dstack([np.ones_like(FACING), ACROSS, DOWN, 1 - FACING])


@dataclass(frozen=True, eq=False)
class Paints:
    """Over the layout of a `Surface`."""

    chances: Array  # smoothed, and continued across glints
    trust: Array
    colours: Array  # 3 x 3, as seen at the top of the sphere

    @property
    def areas(self) -> Array:
        """The share of the whole sphere that is seen to bear each paint."""
        return np.asarray((self.trust * AREA).ravel() @ self.chances.reshape(-1, 3))


def _red_like(body: Array) -> Array:
    blue, green, red = body[..., 0], body[..., 1], body[..., 2]
    thin = (green < 0.22 * red) & (blue > 0.8 * green) & (blue < 0.28 * red)  # over white; orange has no such blue
    return np.asarray((green < 0.125 * red) & (blue < 0.25 * red) | thin)


def _unveiled(surface: Surface) -> Array:
    """A first guess at each coarse cell's paint colour."""
    shade = np.exp(_terms(surface) @ USUAL_SHADING) * surface.body[COARSE]
    return np.asarray(np.maximum(surface.colour[COARSE] - surface.veil[COARSE], 1e-3) / shade[..., None])


def exposure_of(surfaces: list[Surface]) -> float:
    """How bright the picture is, 1 being usual. Red paint is the best yardstick, as everyone uses much the same."""
    cells = np.concatenate([_unveiled(surface)[(FACING[COARSE] > 0.5)] for surface in surfaces])
    brightest = float(np.percentile(cells.max(axis=1), 95))
    reds = cells[_red_like(cells) & (cells[:, 2] > 0.25 * brightest) & (cells[:, 2] > 0.03), 2]
    if len(reds) > 30:
        return float(np.median(reds) / USUAL_RED[2])
    return float(np.clip(brightest / 0.7, 0.6, 1.3))


def first_colours(surface: Surface, exposure: float) -> tuple[Array, float]:
    """The three colours, by rule of thumb, and the share of the sphere that plainly shows the base."""
    body = _unveiled(surface)
    weight = 9 * AREA[COARSE] * (surface.trust[COARSE] > 0.9) * np.clip(FACING[COARSE] / 0.5, 0, 1) ** 2
    weight = weight * (1 - surface.crowding[COARSE]) ** 2
    dark = body.max(axis=2) < (0.1 + 0.6 * surface.veil[COARSE].max(axis=2)) * exposure
    red = _red_like(np.maximum(body - 0.4 * surface.veil[COARSE] * np.array([1, 1, 0], np.float32), 0)) & ~dark
    colours = np.array([USUAL_WHITE, USUAL_RED, USUAL_BLACK]) * np.float32(exposure)
    for paint, cells in ((RED, red), (BLACK, dark)):
        if weight[cells].sum() > 0.01:
            colours[paint] = np.median(body[cells & (weight > 0)], axis=0)
    others = ~red & ~dark & (weight > 0)
    if not others.any():
        return colours, 0.0
    # The base is the commonest other colour. Blends along edges and thin strokes are nearer a paint, and count less.
    tones, weight = np.sqrt(body[others]), weight[others]
    unlike_paint = np.linalg.norm(tones[:, None] - np.sqrt(colours[1:]), axis=2).min(axis=1) / np.sqrt(exposure)
    weight = weight * np.clip((unlike_paint - 0.12) / 0.15, 0.02, 1)
    some = tones[:: 1 + len(tones) // 60]
    alike = np.exp(-np.sum((some[:, None] - tones) ** 2, axis=2) / (0.03 * exposure)) * weight
    members = alike[np.argmax(alike.sum(axis=1) * np.linalg.norm(some, axis=1))]
    colours[NEUTRAL] = (members @ tones / members.sum()) ** 2
    return colours, float(members.sum())


def _terms(surface: Surface) -> Array:
    """Those of the shading, at each coarse cell."""
    return np.dstack([_OWN_TERMS[COARSE], surface.crowding[COARSE]])


def level_of(colours: Array) -> float:
    """How brightly one sphere is lit, 1 being usual."""
    return float(max(colours[RED, 2], 0.02) / USUAL_RED[2])


def _log_likelihoods(seen: Array, veil: Array, shade: Array, crowding: Array, murk: Array, colours: Array) -> Array:
    """Paints by cells. `seen` and `veil` are channels by cells.

    The spread is wide along three lines: brighter or darker, more or less veil, and thinner or thicker paint.
    """
    level = level_of(colours)
    own = colours[:, :, None] * shade  # paint, channel, cell
    expected = own + veil
    lit, veiled = own * (0.18 + 0.25 * crowding), 0.45 * veil + 0.008 * level
    thin = (0.035 * (colours[NEUTRAL] - colours))[:, :, None] * shade
    unknown = (
        (0.003 * level) ** 2 + (level * murk * np.array([[0.05], [0.05], [0.1]], np.float32)) ** 2 + (0.1 * veil) ** 2
    )
    noise = unknown + expected * (0.00025 * level + (0.07 + 0.25 * crowding) ** 2 * expected)
    a, d, f = (noise + lit**2 + veiled**2 + thin**2).transpose(1, 0, 2)
    b, c, e = (
        lit[:, i] * lit[:, j] + veiled[i] * veiled[j] + thin[:, i] * thin[:, j] for i, j in ((0, 1), (0, 2), (1, 2))
    )
    x, y, z = (seen - expected).transpose(1, 0, 2)
    # Cholesky by hand: a solver for each cell would be twenty times slower.
    d, e, y = d - b * b / a, e - b * c / a, y - b * x / a
    f, z = f - c * c / a - e * e / d, z - c * x / a - e * y / d
    distance = x * x / a + y * y / d + z * z / f
    return np.asarray(-5.5 * np.log1p(distance / 8) - 0.5 * np.log(a * d * f / level**6) - 2.7)


def _fit_light(surface: Surface, colours: Array, firm_base: bool) -> tuple[Array, Array, float]:
    """On the coarse cells: the shading over the whole layout, the colours, and how much the base explains."""
    use = surface.trust[COARSE] > 0.3
    seen, veil = (np.ascontiguousarray(array[COARSE][use].T) for array in (surface.colour, surface.veil))
    terms, body, crowding = _terms(surface), surface.body[COARSE][use], surface.crowding[COARSE][use]
    coarse_terms, weight = terms[use], (9 * AREA * surface.trust)[COARSE][use]
    start, shading = colours, USUAL_SHADING
    firmness = np.array([[0.05 if firm_base else 0.002], [0.01], [0.01]])
    for _ in range(3):
        shade = (np.exp(coarse_terms @ shading) * body).astype(np.float32)
        fits = np.exp(_log_likelihoods(seen, veil, shade, crowding, surface.murk[COARSE][use], colours))
        shares = fits / (fits.sum(axis=0) + STRAY)
        # Black says little about the shading: its colour is mostly veil.
        strength = np.sum(colours**2, axis=1)
        brightness = np.log(np.clip(colours @ (seen - veil) / strength[:, None] / body, 0.05, 3))
        telling = shares * weight * (strength / (strength + 0.03 * strength.max()))[:, None] * body**2
        weighted = coarse_terms.T * telling.sum(axis=0)
        pull = coarse_terms.T @ (telling * brightness).sum(axis=0) + SHADING_FIRMNESS @ USUAL_SHADING
        shading = np.linalg.solve(weighted @ coarse_terms + SHADING_FIRMNESS, pull)
        shade = np.exp(coarse_terms @ shading) * body
        counted = shares * weight * shade * body**2 * (1 - crowding) ** 2
        colours = (counted @ (seen - veil).T + firmness * start) / ((counted @ shade)[:, None] + firmness)
        colours = np.maximum(colours, 1e-3).astype(np.float32)
    explained = np.log1p(0.3 * fits[NEUTRAL] / (fits[RED] + fits[BLACK] + STRAY)) * (shares[NEUTRAL] > 0.8)
    shade = np.exp(_OWN_TERMS @ shading[:4].astype(np.float32) + float(shading[4]) * surface.crowding)
    return shade, colours, float(explained @ weight)


def base_evidence(surface: Surface, colours: Array) -> float:
    """How much better the sphere is explained with this base than by red and black alone."""
    return _fit_light(surface, colours, firm_base=True)[2]


def fitted_colours(surface: Surface, colours: Array) -> Array:
    return _fit_light(surface, colours, firm_base=False)[1]


def _dot(one: Array, other: Array) -> Array:
    return cv2.transform(one * other, np.ones((1, 3), np.float32))


def _unblended(evidence: Array, surface: Surface, shade: Array) -> Array:
    """Give each cell on a paint edge the evidence of the side that it is more like.

    Blur blends two paints into a line that may pass for the third: orange and black make a dull red.
    """
    body = (surface.colour - surface.veil) / (shade * np.maximum(surface.body, 0.2))[..., None]
    body = np.sqrt(np.maximum(body, 0))
    body *= np.sqrt(body)
    soft = cv2.GaussianBlur(body, (3, 3), 0)
    by_column, by_row = cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)
    xx, xy, yy = _dot(by_column, by_column), _dot(by_column, by_row), _dot(by_row, by_row)
    turn = np.arctan2(2 * xy, xx - yy) / 2
    sides = []
    for step in (1.7 * surface.blur_radii, -1.7 * surface.blur_radii):
        across, down = ACROSS + step * np.cos(turn), DOWN + step * np.sin(turn)
        place = cells_of(cv2.merge([across, down, np.sqrt(np.maximum(1 - across**2 - down**2, 0))]))
        sides.append([cv2.remap(array, *place, cv2.INTER_LINEAR) for array in (body, evidence, surface.trust)])
    (one, one_evidence, one_trust), (other, other_evidence, other_trust) = sides
    span = other - one
    contrast = _dot(span, span)
    part = np.clip((_dot(body - one, span) / (contrast + 1e-9) - 0.5) * 3 + 0.5, 0, 1)[..., None]
    edge = (one_evidence.argmax(axis=2) != other_evidence.argmax(axis=2)) & (np.minimum(one_trust, other_trust) > 0)
    edge &= (contrast > 0.003) & (surface.trust > 0)
    return np.where(edge[..., None], one_evidence + part * (other_evidence - one_evidence), evidence)


def _evidence(fits: Array) -> Array:
    """Log-likelihoods, 0 for the likeliest, that allow for a colour which is none of those tried."""
    fits = np.log(np.exp(fits) + np.float32(STRAY))
    return np.asarray(np.maximum(fits - fits.max(axis=0), LEAST_EVIDENCE))


def read_paints(surface: Surface, colours: Array) -> Paints:
    shade, colours, _ = _fit_light(surface, colours, firm_base=True)
    use = surface.trust > 0
    seen, veil = (array.reshape(-1, 3).T.compress(use.ravel(), axis=1) for array in (surface.colour, surface.veil))
    fits = _log_likelihoods(seen, veil, (shade * surface.body)[use], surface.crowding[use], surface.murk[use], colours)
    evidence = np.zeros((SIZE, SIZE, 3), np.float32)
    evidence[use] = _evidence(fits).T
    evidence = _unblended(evidence, surface, shade)
    weighed = evidence * surface.trust[..., None]
    smooth = 1.5 * cv2.GaussianBlur(weighed, (0, 0), 0.9) + 0.5 * cv2.GaussianBlur(weighed, (0, 0), 3)
    chances = np.exp(smooth)
    chances /= (chances @ np.ones(3, np.float32))[..., None]
    decided = np.clip(evidence @ np.ones(3, np.float32) / LEAST_EVIDENCE, 0, 1)
    trust = surface.trust * cv2.GaussianBlur(decided, (0, 0), 1.0)
    return Paints(chances, trust, colours)
