"""What a person should be told of a sphere that is being taught. The command line and the screen show the same."""

from collections.abc import Sequence

from vision.pixels import Rgb
from vision.spheres.maps.lessons import StitchedSphere
from vision.spheres.paint.owners import SAME_COLOUR, colour_distance
from vision.spheres.placing.outlines import EQUAL_WITHIN
from vision.spheres.values import NEUTRAL, TaughtSphere

TOO_CLOSE = 1.4 * SAME_COLOUR
WELL_COVERED = 0.9
LITTLE_BASE = 0.12  # about what is left of a base that is taken for a paint, in glints and at the rim
SEE_THROUGH = (
    "sphere looks see-through, so the far side's paint shows in its bare parts. "
    "Give it an opaque undercoat, or use a milky marble"
)
PAINT_RGBS: dict[str, Rgb] = {"red": (190, 35, 40), "black": (35, 35, 35)}


def teaching_warnings(sphere: StitchedSphere, owner: str, taught: Sequence[TaughtSphere], finished: bool) -> list[str]:
    """Each is a sentence or two, with the remedy. Some can only be judged when all the rolls are in."""
    warnings, rolls, coverage = [], sphere.rolls, sphere.stitched.globe.coverage
    if sphere.see_through:
        warnings.append(f"The {SEE_THROUGH}.")
    elif sphere.symmetric:
        warnings.append(
            "The pattern is too symmetric to tell which way the sphere is turned. "
            "Add a spot or two of paint, off centre, and teach it again."
        )
    elif finished and coverage < WELL_COVERED:
        warnings.append(f"Only {coverage:.0%} of the sphere was seen. Teach it again with more rolls.")
    if sphere.clashing_rolls > max(2, rolls / 5) and not sphere.see_through:
        warnings.append(f"{sphere.clashing_rolls} rolls fit none of the others. Was it the same sphere?")
    if sphere.stitched.globe.shares[NEUTRAL] < LITTLE_BASE and len(sphere.sights) >= 4:
        warnings.append("Hardly any base colour has shown. Is it too close to red or black?")
    if not sphere.shows_base:
        return warnings
    for paint, rgb in PAINT_RGBS.items():
        if colour_distance(sphere.rgb, rgb) < 1.2 * TOO_CLOSE:
            warnings.append(f"The base colour is close to {paint} paint, and may be mistaken for it. Choose another.")
    near = {s.owner for s in taught if s.owner != owner and colour_distance(sphere.rgb, s.rgb) < TOO_CLOSE}
    warnings += [
        f"The base colour is close to {name}'s, so the two may be mixed up. Choose another." for name in sorted(near)
    ]
    if sphere.radius_px and any(s.radius_px and abs(sphere.radius_px / s.radius_px - 1) > EQUAL_WITHIN for s in taught):
        warnings.append("This sphere is not the size of those taught before. All in one bowl must be equal.")
    if twin := next((s.name for s in taught if finished and sphere.is_of(s)), None):
        warnings.append(f"This looks like {twin}, which was taught before. If it is the same sphere, forget one.")
    return warnings
