"""What is left of a rig's knowledge for a picture that another camera took."""

from dataclasses import replace
from functools import lru_cache

from vision.spheres.values import BowlHints


@lru_cache(maxsize=1)  # a reader knows a sphere whose map it has ready by its identity
def for_another_camera(hints: BowlHints) -> BowlHints:
    """The spheres' paint, without their size, the empty bowl or the lens."""
    return BowlHints(taught=tuple(replace(sphere, radius_px=0.0) for sphere in hints.taught))
