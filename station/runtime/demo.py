"""A drawn tray and bowl that throw whatever the check awaits. The pixels go through the real watcher and readers."""

import time
from collections import deque
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from firmware.frames import Frame, small_grey
from station.tracking.events import Awaited, Place
from vision.dice.values import FACES, DiceHints
from vision.pixels import Image, Point
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.paint import PaintedSphere
from vision.scenes.dice.tray import DrawnDie, Tray
from vision.scenes.films.film import Film, draw_shot
from vision.spheres.values import BowlHints, TaughtSphere

FPS = 30.0
SIZE_PX = (1280, 720)
ANSWER_S = 0.7  # from a new request to the clearing of the tray
MOST_DICE = 16  # a larger pool comes in several throws, as it would at a table
COLOURS = ("red", "blue", "yellow", "purple")
OWNERS = ("yellow", "blue")  # of sides a and b
MOST_SPHERES = 6  # a side
ROCKING_MM = (14.0, 7.0, -1.0, -5.0, -3.0, 1.0)
LONE_SWING_MM = (6.0, 26.0, 27.0, 4.0, -21.0, -22.0, -3.0)  # with no other in its way, a sphere swings wide at first

Drawing = Callable[[], Image]


class DemoCamera:
    """A frame source. `expect` and `throw_now` may be called from any thread."""

    def __init__(self, seed: int | None = None, paced: bool = True, pause_s: float = 6.0) -> None:
        """Each throw lies for `pause_s` before the next; with 0, only `throw_now` throws."""
        self._rng, self._paced, self._pause_s = np.random.default_rng(seed), paced, pause_s
        self._tray, self._bowl = Tray(0, SIZE_PX), DrawnBowl(0, SIZE_PX)
        self._awaited: Awaited | None = Awaited()
        self._served: Awaited | None = None
        self._hurry = False
        self._coming: deque[Drawing] = deque()
        self._show(self._tray.floor)
        self._index, self._throw_at = -1, 0
        self._due_s: float | None = None
        self.thrown: list[DrawnDie] = []  # the truth about the latest throw; the station never looks at it

    def expect(self, awaited: Awaited | None) -> None:
        """What to throw from now on; None to wait, as for a choice."""
        self._awaited = awaited

    def throw_now(self) -> None:
        self._hurry = True

    def hints(self, size_px: tuple[int, int] = SIZE_PX) -> DiceHints:
        """What calibrating the drawn tray would learn."""
        return self._tray.hints

    def bowl_outline(self, size_px: tuple[int, int] = SIZE_PX) -> tuple[Point, ...]:
        return self._bowl.outline_px

    def bowl_hints(self) -> BowlHints:
        """What calibrating the drawn bowl and teaching its spheres would learn."""
        return BowlHints(outline_px=self._bowl.outline_px, focal_px=self._bowl.focal_px, taught=self._taught)

    def read(self, timeout_s: float = 2.0) -> Frame:
        self._index += 1
        if not self._coming:
            self._plan()
        if self._coming:
            self._show(self._coming.popleft()())
            self._throw_at = self._index + round(self._pause_s * FPS)
        if self._paced:
            now_s = time.monotonic()
            self._due_s = max(now_s - 0.5, (self._due_s or now_s) + 1 / FPS)
            time.sleep(max(0.0, self._due_s - now_s))
        image, grey = self._image, self._grey
        return Frame(self._index, self._index / FPS, lambda: image, lambda: grey)

    def close(self) -> None:
        self._coming.clear()

    def _show(self, image: Image) -> None:
        self._image, self._grey = image, small_grey(image)

    def _plan(self) -> None:
        awaited = self._awaited
        if awaited != self._served:
            self._served, self._throw_at = awaited, self._index + round(ANSWER_S * FPS)
        if self._hurry or (awaited is not None and self._pause_s and self._index >= self._throw_at):
            self._hurry, awaited = False, awaited or Awaited()
            self._coming += self._roll_spheres(awaited) if awaited.place is Place.BOWL else self._throw_dice(awaited)

    def _throw_dice(self, awaited: Awaited) -> list[Drawing]:
        named = {wanted.colour for wanted in awaited.dice}
        own = str(self._rng.choice([colour for colour in COLOURS if colour not in named] or COLOURS))
        dice = [(each.kind, each.colour or own) for each in awaited.dice for _ in range(min(each.count, MOST_DICE))]
        dice = [die for die in dice if die[0] in FACES] or [("d6", own)] * int(self._rng.integers(2, 6))
        self.thrown = self._tray.scatter(self._rng, dice[:MOST_DICE])
        film = Film(self._tray, seed=int(self._rng.integers(2**31)), fps=FPS)
        film.rest(0.3).throw(*self.thrown, seconds=0.25).add()
        return [partial(lambda shot: draw_shot(self._tray, shot).image, shot) for shot in film.shots] + self._pause()

    def _roll_spheres(self, awaited: Awaited) -> list[Drawing]:
        counts = awaited.spheres if sum(awaited.spheres) else (2, 2)
        spheres = [sphere for own, count in zip(self._spheres, counts, strict=False) for sphere in own[:count]]
        lying = self._bowl.roll(spheres, int(self._rng.integers(2**31)))
        swings_mm = ROCKING_MM if len(lying) > 1 else LONE_SWING_MM + ROCKING_MM
        rocking = [self._bowl.rocked(lying, x_mm) for x_mm in swings_mm]
        empty = self._bowl.draw()
        emptied: list[Drawing] = [lambda: empty] * round(0.4 * FPS)
        return emptied + [partial(self._bowl.draw, pose) for pose in (*rocking, lying)] + self._pause(1.2)

    def _pause(self, seconds: float = 0.5) -> list[Drawing]:
        """Time for the watcher to take a throw in, however soon the next is asked for."""
        return [lambda: self._image] * round(seconds * FPS)

    @cached_property
    def _spheres(self) -> list[list[PaintedSphere]]:
        return [
            [PaintedSphere(owner, seed=10 * side + n) for n in range(MOST_SPHERES)] for side, owner in enumerate(OWNERS)
        ]

    @cached_property
    def _taught(self) -> tuple[TaughtSphere, ...]:
        from vision.scenes.bowls.demo import taught_as_drawn

        return tuple(taught_as_drawn(sphere) for own in self._spheres for sphere in own)
