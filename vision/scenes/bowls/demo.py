"""Paint maps for drawn spheres, so that the demo need not teach its own at every start."""

from functools import lru_cache

import cv2
import numpy as np

from vision.scenes.bowls.paint import BLACK_PAINT, RED_PAINT, PaintedSphere, linear_bgr
from vision.spheres.maps.globe import DIRECTIONS, Globe
from vision.spheres.values import TaughtSphere


@lru_cache(maxsize=32)
def taught_as_drawn(sphere: PaintedSphere) -> TaughtSphere:
    """What a perfect teaching would have learned. Its orientation in each roll must still be found from the pixels."""
    paints = sphere.paints_at(
        DIRECTIONS * np.array([1, 1, -1], np.float32)
    )  # drawn with z away from the lens, read with it towards
    chances = cv2.GaussianBlur(np.eye(3, dtype=np.float32)[paints], (3, 3), 0.6)
    globe = Globe(np.dstack([chances, np.ones_like(chances[..., 0])]))
    colours = np.array([linear_bgr(rgb) for rgb in (sphere.base, RED_PAINT, BLACK_PAINT)])
    return TaughtSphere(
        f"{sphere.owner}-{sphere.seed}", sphere.owner, globe.packed(), colours, sphere.base, 0, globe.shares
    )
