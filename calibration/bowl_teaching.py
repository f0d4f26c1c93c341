"""Teaching one sphere: roll it alone about a dozen times, and its whole paint is stitched into a map."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from calibration.bowl import BowlError, bowl_hints, save_sphere
from vision.pixels import Image, Rgb
from vision.spheres.globe import ATLAS_SHAPE, Globe
from vision.spheres.lessons import Lesson, Still, learn, usual_radius_px
from vision.spheres.marks import globe_picture
from vision.spheres.owners import SAME_COLOUR, colour_distance, rgb_of
from vision.spheres.scene_checks import survey
from vision.spheres.values import METHODS, NEUTRAL, Chances, TaughtSphere

MAX_OWNER_LENGTH = 40
MAX_ROLLS = 40
ENOUGH_ROLLS = 10
ENOUGH_COVERAGE = 0.97
LEAST_COVERAGE = 0.6
TOO_CLOSE = 1.4 * SAME_COLOUR
PAINT_RGBS: dict[str, Rgb] = {"red": (190, 35, 40), "black": (35, 35, 35)}


@dataclass(frozen=True)
class TeachingStatus:
    owner: str
    rolls: int = 0  # the usable ones
    placed: int = 0  # those that are part of the map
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
        self._folder, self._hints = profile_dir, replace(bowl_hints(profile_dir), count=1)
        owner = next((s.owner for s in self._hints.taught if s.owner.casefold() == owner.casefold()), owner)
        self._stills: list[Still] = []
        self._lesson: Lesson | None = None
        self.notices: list[str] = []
        self.status = TeachingStatus(owner)

    def add(self, image: Image) -> TeachingStatus:
        """Take one rest of the sphere, and stitch the map again."""
        if fault := self.collect(image):
            self.status = replace(self.status, accepted=False, message=f"That roll was not used: {fault}")
        else:
            self._stitch(thorough=False)
        return self.status

    def collect(self, image: Image) -> str | None:
        """Take one rest without stitching. Returns why it cannot be used, or None."""
        if len(self._stills) >= MAX_ROLLS:
            return f"{MAX_ROLLS} rolls are the most that one sphere takes."
        seen = survey(image, self._hints, usual_radius_px(self._stills) if self._stills else None)
        self.notices += [p.message for p in seen.problems if not p.blocking and p.message not in self.notices]
        if blocking := next((problem.message for problem in seen.problems if problem.blocking), None):
            return blocking[0].lower() + blocking[1:]
        balls = seen.fit.balls
        if not balls:
            return "no sphere is to be seen."
        if len(balls) > 1:
            return f"the bowl holds {len(balls)} spheres. Teach one at a time."
        still = Still.cut_from(image, balls[0], seen.fit.crisp[0], seen.gain)
        if any(still.repeats(other) for other in self._stills):
            return "the sphere shows the same side as before. Pick it up and roll it again."
        self._stills.append(still)
        return None

    def picture(self) -> Image:
        """The map so far."""
        if self._lesson is None:
            return globe_picture(Globe(np.zeros(ATLAS_SHAPE, np.float32)), (0, 0, 0))
        return globe_picture(self._lesson.stitched.globe, rgb_of(self._lesson.colours[NEUTRAL]))

    def finish(self) -> TaughtSphere:
        """Stitch as well as can be, and add the sphere to the profile."""
        if not self._stills:
            raise BowlError("no image shows one sphere alone in the bowl, so nothing was learned")
        lesson = self._stitch(thorough=True)
        globe, rolls = lesson.stitched.globe, len(self._stills)
        if not lesson.shows_base:
            raise BowlError(
                "the sphere shows nothing but red and black, so nothing was learned; "
                "its base colour must be far from both, and some of it left bare"
            )
        if rolls - lesson.stitched.clashing < 0.6 * rolls:
            raise BowlError(
                f"{lesson.stitched.clashing} of the {rolls} rolls fit none of the others, so nothing was learned; "
                "roll the same sphere each time, in steady light"
            )
        if globe.coverage < LEAST_COVERAGE and not lesson.symmetric:
            raise BowlError(
                f"the rolls show only {globe.coverage:.0%} of the sphere, so nothing was learned; "
                "roll it about a dozen times"
            )
        rgb = rgb_of(lesson.colours[NEUTRAL])
        sphere = TaughtSphere(
            "", self.status.owner, globe.packed(), lesson.colours, rgb, lesson.radius_px, globe.shares
        )
        return save_sphere(self._folder, sphere)

    def _stitch(self, thorough: bool) -> Lesson:
        lesson = self._lesson = learn(self._stills, thorough)
        globe, placed = lesson.stitched.globe, len(lesson.stitched.rotations)
        covered = globe.coverage >= ENOUGH_COVERAGE or lesson.symmetric or len(self._stills) >= 2 * ENOUGH_ROLLS
        enough = placed >= ENOUGH_ROLLS and covered
        message = "That is enough." if enough else f"{globe.coverage:.0%} seen. Pick it up and roll it again."
        warnings = (*self.notices, *self._warnings(lesson, thorough))
        self.status = TeachingStatus(
            self.status.owner, len(self._stills), placed, globe.coverage, enough, True, message, warnings, globe.shares
        )
        return lesson

    def _warnings(self, lesson: Lesson, finished: bool) -> list[str]:
        warnings, rolls, owner = [], len(self._stills), self.status.owner
        coverage, base = lesson.stitched.globe.coverage, rgb_of(lesson.colours[NEUTRAL])
        if lesson.symmetric and (finished or rolls >= 6):
            warnings.append(
                "The pattern is too symmetric to tell which way the sphere is turned. "
                "Add a spot or two of paint, off centre, and teach it again."
            )
        elif finished and coverage < 0.9:
            warnings.append(f"Only {coverage:.0%} of the sphere was seen. Teach it again with more rolls.")
        if lesson.stitched.clashing > max(2, rolls / 5):
            warnings.append(f"{lesson.stitched.clashing} rolls fit none of the others. Was it the same sphere?")
        if not lesson.shows_base:
            return warnings + ["No base colour has shown yet. Is it too close to red or black?"] * (rolls >= 4)
        for paint, rgb in PAINT_RGBS.items():
            if colour_distance(base, rgb) < 1.2 * TOO_CLOSE:
                warnings.append(
                    f"The base colour is close to {paint} paint, and may be mistaken for it. Choose another."
                )
        near = {s.owner for s in self._hints.taught if s.owner != owner and colour_distance(base, s.rgb) < TOO_CLOSE}
        warnings += [
            f"The base colour is close to {name}'s, so the two may be mixed up. Choose another."
            for name in sorted(near)
        ]
        if any(s.radius_px and abs(lesson.radius_px / s.radius_px - 1) > 0.04 for s in self._hints.taught):
            warnings.append("This sphere is not the size of those taught before. All in one bowl must be equal.")
        if twin := next((s.name for s in self._hints.taught if finished and lesson.is_of(s)), None):
            warnings.append(f"This looks like {twin}, which was taught before. If it is the same sphere, forget one.")
        return warnings
