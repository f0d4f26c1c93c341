"""Goes on refining the taught spheres' maps from sure rolls in play."""

import math
from collections import defaultdict
from dataclasses import replace

from vision.pixels import Array, Image
from vision.spheres.maps.globe import Globe
from vision.spheres.maps.refining import placed_layer, refined
from vision.spheres.networks import SphereNetworks
from vision.spheres.survey import survey
from vision.spheres.values import BowlHints, BowlReading, TaughtSphere

SIGHTS_A_CHANGE = 5  # a changed map must be written and made ready again, so sights are gathered first
WORTH_A_CHANGE = 0.005  # the share of a sphere, newly seen, that is not kept waiting


class MapRefiner:
    """Use it from one thread at a time."""

    def __init__(self) -> None:
        self._networks = SphereNetworks()
        self._layers: dict[bytes, list[Array]] = defaultdict(list)  # by the map that they lie on

    def learn(self, image: Image, reading: BowlReading, hints: BowlHints) -> list[tuple[TaughtSphere, TaughtSphere]]:
        """Each sphere that is due a better map, as it is and as it should be. The reading is of this image."""
        taught = {sphere.name: sphere for sphere in hints.taught}
        known = [(one.centre, taught[one.taught]) for one in reading.spheres if one.taught in taught]
        if not known or not reading.sure:
            return []
        for stale in self._layers.keys() - {sphere.paint.tobytes() for sphere in hints.taught}:
            del self._layers[stale]
        seen, changes = survey(self._networks, image, replace(hints, count=len(reading.spheres))), []
        for ball, paints in zip(seen.cluster.balls, seen.paints, strict=True):
            sphere = next((one for centre, one in known if math.dist(centre, ball.centre) < ball.radius_px / 2), None)
            if sphere is None or (layer := placed_layer(globe := Globe.unpacked(sphere.paint), paints)) is None:
                continue
            layers = self._layers[sphere.paint.tobytes()]
            layers.append(layer)
            better = refined(globe, sum(layers[1:], layers[0]))
            if len(layers) >= SIGHTS_A_CHANGE or better.coverage > globe.coverage + WORTH_A_CHANGE:
                changes.append((sphere, replace(sphere, paint=better.packed(), shares=better.shares)))
        return changes
