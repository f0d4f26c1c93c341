"""The picture of one side of a contact that the paint guesser is shown. Training cuts it with the same code."""

import numpy as np

from vision.pixels import Array, Image

# Rows run outward from the sphere's middle, and lie closest at the rim, where 15 degrees of paint span three pixels.
_RADII = np.interp(np.arange(32), [0, 5, 10, 15, 27, 31], [0.5, 0.73, 0.86, 0.93, 1.03, 1.13])
_TURNS = np.radians(np.linspace(-54, 54, 32))
GAP_SHAPE = (len(_RADII), len(_TURNS))
# It says what paint lies at these degrees above the contact, and as far to either side. The middle one is the contact.
GUESSED_DEG = np.array([-16, -10, -5, 0, 5, 10, 16, 24, 34])
ASIDE_DEG = np.array([-30, -20, -12, -6, 0, 6, 12, 20, 30])
AT_CONTACT = int(np.argmin(GUESSED_DEG[:, None] ** 2 + ASIDE_DEG**2))


def gap_offsets(turn_rad: float) -> tuple[Array, Array]:
    """Across and down, in radii from the sphere's centre, for a contact in this direction."""
    return np.outer(_RADII, np.cos(_TURNS + turn_rad)), np.outer(_RADII, np.sin(_TURNS + turn_rad))


def _hues(tones: Array) -> Array:
    return np.asarray((tones + 0.03) / np.linalg.norm(tones + 0.03, axis=-1, keepdims=True))


def as_input(gaps: Image, bases: Array) -> Array:
    """Each colour, and how it differs from the two spheres' base colours (... x 2 x 3, own first, from 0 to 255)."""
    tones = gaps / np.float32(255)
    own, other = np.moveaxis(bases / 255, -2, 0).astype(np.float32)[..., None, None, :]
    hues, brightness = _hues(tones), tones.mean(-1, keepdims=True) / (own.mean(-1, keepdims=True) + 0.1)
    channels = 4 * tones - 1.2, 4 * (hues - _hues(own)), 2 * (hues - _hues(other)), 2 * brightness - 1
    return np.concatenate(channels, axis=-1)
