"""Adds what is seen in play to a taught sphere's map, so that gaps fill in and new chips are followed."""

import numpy as np

from vision.pixels import Array
from vision.spheres.maps.globe import WELL_SEEN, Globe
from vision.spheres.maps.orienting import Chart, Sight
from vision.spheres.maps.stitching import CLEAR_LEAD, HOLDS, TRIES, lead
from vision.spheres.paint.labelling import Paints

SETTLED_WEIGHT = 4.0  # a place that was well seen counts as this many sights from straight above


def placed_layer(globe: Globe, paints: Paints) -> Array | None:
    """The sight as a layer of the globe, if it fits well and in one way only."""
    poses = Chart(globe).search(Sight(paints), TRIES)
    certain = lead(poses) > CLEAR_LEAD and poses.scores[0] > HOLDS * poses.possible[0]
    return poses.best_layer(paints) if certain else None


def refined(globe: Globe, layers: Array) -> Globe:
    """`layers` is a sum of layers."""
    seen = globe.atlas[..., 3:]
    weight = np.where(seen < 1, seen * WELL_SEEN, SETTLED_WEIGHT).astype(np.float32)
    return Globe.of_layers(layers + np.dstack([globe.atlas[..., :3] * weight, weight]))
