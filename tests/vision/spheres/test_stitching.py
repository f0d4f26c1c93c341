"""Stitching alone, on sights whose labels are exact."""

import cv2
import numpy as np
import pytest

from vision.scenes.bowls.paint import random_rotation, waves
from vision.spheres.maps.orienting import Sight
from vision.spheres.maps.stitching import stitch
from vision.spheres.paint.labelling import Paints
from vision.spheres.surface import FACING, NORMALS


def belted(points, seed):
    """A black belt between two red caps, with a strip of bare base on each side, painted by a steady hand."""
    random = np.random.default_rng(seed)
    height = points[..., 2] + 0.025 * waves(points, random, 2)
    return np.select([abs(height) < 0.22, abs(height + 0.025 * waves(points, random, 2)) > 0.5], [2, 1], 0)


def sight_of(pattern, seed, rotation):
    chances = cv2.GaussianBlur(np.eye(3, dtype=np.float32)[pattern(NORMALS @ rotation.T, seed)], (0, 0), 0.7)
    return Sight(Paints(chances, np.clip((FACING - 0.3) / 0.2, 0, 1), np.ones((3, 3)), 0.0, 9.0, -9.0))


@pytest.mark.parametrize("seed", [1, 3])
def test_the_sights_of_a_nearly_even_belt_are_spread_round_the_sphere(seed):
    random = np.random.default_rng(seed)
    globe = stitch([sight_of(belted, seed, random_rotation(random)) for _ in range(14)]).globe
    assert globe.coverage > 0.95
    assert globe.shares == pytest.approx((0.28, 0.5, 0.22), abs=0.03)
