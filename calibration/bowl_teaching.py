"""Teaching one sphere: roll it alone a few times, and its whole paint is stitched into a map."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from calibration.bowl import BowlError, bowl_hints, save_sphere
from calibration.bowl_warnings import SEE_THROUGH, teaching_warnings
from vision.pixels import Image
from vision.spheres.maps.globe import ATLAS_SHAPE, Globe
from vision.spheres.maps.lessons import Still, StitchedSphere, learn
from vision.spheres.maps.orienting import Sight
from vision.spheres.marks import globe_picture
from vision.spheres.networks import SphereNetworks
from vision.spheres.placing.outlines import sharpness
from vision.spheres.survey import survey
from vision.spheres.values import METHODS, BowlHints, Chances, TaughtSphere

MAX_OWNER_LENGTH = 40
MAX_ROLLS = 40
ENOUGH_SIGHTS = 10
MOST_PAUSES_A_ROLL, MOST_PAUSES = 4, 24  # stitching slows with the square of the sights
NEW_SIDE = 0.5  # radii that a sphere must roll between two sights, which turns it by 29 degrees
SHARP_ENOUGH = 0.7  # of the sharpness at rest
ENOUGH_COVERAGE = 0.97
LEAST_COVERAGE = 0.6


@dataclass(frozen=True)
class TeachingStatus:
    owner: str
    rolls: int = 0  # the usable ones
    placed: int = 0  # the sights that are part of the map; a roll gives several if the camera saw it rock
    coverage: float = 0.0
    enough: bool = False
    accepted: bool = True  # whether the last image was usable
    message: str = "Roll the sphere into the empty bowl, alone."
    warnings: tuple[str, ...] = ()
    shares: Chances = (0.0, 0.0, 0.0)  # neutral, red, black

    def to_json(self) -> dict[str, Any]:
        return {
            "owner": self.owner,
            "rolls": self.rolls,
            "placed": self.placed,
            "coverage": round(self.coverage, 3),
            "enough": self.enough,
            "accepted": self.accepted,
            "message": self.message,
            "warnings": list(self.warnings),
            "shares": {name.lower(): round(s, 3) for name, s in zip(METHODS.values(), self.shares, strict=True)},
        }


class SphereTeaching:
    """Nothing is written until `finish`, so dropping this cancels. Use it from one thread at a time."""

    def __init__(self, profile_dir: Path, owner: str) -> None:
        owner = " ".join(owner.split())
        if not 0 < len(owner) <= MAX_OWNER_LENGTH or not owner.isprintable():
            raise BowlError(f"name the sphere's owner, in 1 to {MAX_OWNER_LENGTH} printable characters")
        self.notices: list[str] = []
        self._folder, self._hints = profile_dir, replace(bowl_hints(profile_dir, self.notices.append), count=1)
        owner = next((s.owner for s in self._hints.taught if s.owner.casefold() == owner.casefold()), owner)
        self._networks = SphereNetworks()
        self._stills: list[Still] = []
        self._lesson: StitchedSphere | None = None
        self._faults: Counter[str] = Counter()
        self.status = TeachingStatus(owner)

    def add(self, image: Image, pauses: Sequence[Image] = (), *, photographed: bool = False) -> TeachingStatus:
        """Take one roll, as `collect` does, and stitch the map again."""
        if fault := self.collect(image, pauses, photographed=photographed):
            self.status = replace(self.status, accepted=False, message=f"That roll was not used: {fault}")
        else:
            self._stitch(thorough=False)
        return self.status

    def collect(self, image: Image, pauses: Sequence[Image] = (), *, photographed: bool = False) -> str | None:
        """Take one roll without stitching. Returns why it cannot be used, or None.

        `image` shows the sphere at rest, and `pauses` on its way there. A `photographed` one is another camera's.
        """
        if sum(still.at_rest for still in self._stills) >= MAX_ROLLS:
            return f"{MAX_ROLLS} rolls are the most that one sphere takes."
        rest = self._still(image, BowlHints(count=1) if photographed else self._hints)
        if isinstance(rest, str):
            self._faults[rest] += 1
            return rest
        room = min(MOST_PAUSES_A_ROLL, MOST_PAUSES - sum(not still.at_rest for still in self._stills))
        roll = [rest]
        for pause in pauses:
            if len(roll) <= room and isinstance(still := self._still(pause, self._hints), Still):
                rolled_px = min(math.dist(still.ball.centre, other.ball.centre) for other in roll)
                if still.sharpness > SHARP_ENOUGH * rest.sharpness and rolled_px > NEW_SIDE * rest.ball.radius_px:
                    roll.append(replace(still, at_rest=False))
        self._stills += roll
        return None

    def _still(self, image: Image, hints: BowlHints) -> Still | str:
        """Or else why the image cannot be used."""
        seen = survey(self._networks, image, hints)
        self.notices += [p.message for p in seen.problems if not p.blocking and p.message not in self.notices]
        if blocking := next((problem.message for problem in seen.problems if problem.blocking), None):
            return blocking[0].lower() + blocking[1:]
        balls = seen.cluster.balls
        if not balls:
            return "no sphere is to be seen. Roll it into the bowl, in the camera's view."
        if len(balls) > 1:
            return f"the bowl holds {len(balls)} spheres. Teach one at a time."
        still = Still(balls[0], Sight(seen.paints[0]), sharpness(image, balls[0], 20), seen.under_rig)
        if any(still.repeats(other) for other in self._stills):
            return "the sphere shows the same side as before. Pick it up and roll it again."
        return still

    def picture(self) -> Image:
        """The map so far."""
        if self._lesson is None:
            return globe_picture(Globe(np.zeros(ATLAS_SHAPE, np.float32)), (0, 0, 0))
        return globe_picture(self._lesson.stitched.globe, self._lesson.rgb)

    def finish(self) -> TaughtSphere:
        """Stitch as well as can be, and add the sphere to the profile. Show `status.warnings` afterwards."""
        if not self._stills:
            cause = max(self._faults, key=self._faults.__getitem__, default="roll it into the bowl.")
            raise BowlError(f"no image shows one sphere alone in the bowl, so nothing was learned; {cause}")
        lesson = self._stitch(thorough=True)
        globe, rolls = lesson.stitched.globe, lesson.rolls
        if lesson.see_through:
            raise BowlError(f"nothing was learned, since the {SEE_THROUGH}")
        if not lesson.shows_base:
            raise BowlError(
                "the sphere shows nothing but red and black, so nothing was learned; "
                "its base colour must be far from both, and some of it left bare"
            )
        if rolls - lesson.clashing_rolls < 0.6 * rolls:
            raise BowlError(
                f"{lesson.clashing_rolls} of the {rolls} rolls fit none of the others, so nothing was learned; "
                "roll the same sphere each time, in steady light; if it is see-through, give it an opaque undercoat"
            )
        if globe.coverage < LEAST_COVERAGE and not lesson.symmetric:
            raise BowlError(
                f"the rolls show only {globe.coverage:.0%} of the sphere, so nothing was learned; roll it some more"
            )
        sphere = TaughtSphere(
            "", self.status.owner, globe.packed(), lesson.colours, lesson.rgb, lesson.radius_px, globe.shares
        )
        return save_sphere(self._folder, sphere)

    def _stitch(self, thorough: bool) -> StitchedSphere:
        lesson = self._lesson = learn(self._stills, thorough)
        globe, placed = lesson.stitched.globe, len(lesson.stitched.rotations)
        covered = globe.coverage >= ENOUGH_COVERAGE or lesson.symmetric or lesson.rolls >= 2 * ENOUGH_SIGHTS
        enough = placed >= ENOUGH_SIGHTS and covered
        message = "That is enough." if enough else f"{globe.coverage:.0%} seen. Pick it up and roll it again."
        warnings = (*self.notices, *teaching_warnings(lesson, self.status.owner, self._hints.taught, thorough))
        self.status = TeachingStatus(
            self.status.owner, lesson.rolls, placed, globe.coverage, enough, True, message, warnings, globe.shares
        )
        return lesson
