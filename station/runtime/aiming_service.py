"""Help for whoever aims a phone: where the dice are in its picture, and what is wrong with that picture."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from firmware.browser import BrowserCamera
from firmware.frames import Frame, FrameSource, small_grey
from station.runtime.pipeline import Pipeline
from station.table.awaiting import awaited
from station.table.inputs import Place
from station.tracking.events import Event, TrayThrow
from station.tracking.watcher import Task
from vision import aim
from vision.dice.values import Die
from vision.pixels import Image
from vision.stillness.change import Glimpse

LOOK_EVERY_S = 0.25
LOOKS_KEPT = 8
SHAKES = 3  # among those looks; one or two are a bump
SETTLES_IN_S = 2.0
MISSED = "The camera missed a moment. If dice were thrown just then, throw them again."


@dataclass(frozen=True)
class Mark:
    box: tuple[float, ...]  # left, top, width and height, in shares of the picture's width and height
    sure: bool


@dataclass(frozen=True)
class Aim:
    flaws: tuple[aim.Flaw, ...] = ()
    dice: tuple[Mark, ...] = ()
    settled: bool = False  # steady and well lit, so focus and exposure may be locked


@dataclass(frozen=True, eq=False)
class _Sighting:
    """The dice of one picture, which are marked for as long as the view looks the same."""

    glimpse: Glimpse
    dice: tuple[Mark, ...]
    flaws: tuple[aim.Flaw, ...]


class AimingService:
    """It stands between a browser's camera and the pipeline, and passes everything on."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.camera = BrowserCamera()
        self._pipeline = pipeline
        self._aim = Aim()  # replaced, never changed
        self._shakes: deque[bool] = deque(maxlen=LOOKS_KEPT)
        self._last: Glimpse | None = None
        self._looked_s = self._upset_s = -math.inf
        self._sighting: _Sighting | None = None
        self._is_reading = self._resuming = False

    @property
    def current(self) -> Aim:
        """Any thread may ask."""
        return self._aim if self._pipeline.status.current.camera.status == "watching" else Aim()

    @property
    def idle(self) -> bool:
        return self._pipeline.idle

    def begin(self, source: FrameSource) -> None:
        self._pipeline.begin(source)
        self._aim, self._looked_s, self._is_reading, self._resuming = Aim(), -math.inf, False, True
        self._shakes.clear()

    def see(self, frame: Frame) -> list[Task]:
        if self._resuming:
            self._tell_of_a_missed_throw(frame)
            self._last, self._resuming = None, False
        tasks = [replace(task, run=partial(self._noting_throws, task)) for task in self._pipeline.see(frame)]
        if frame.time_s - self._looked_s >= LOOK_EVERY_S:
            self._looked_s = frame.time_s
            tasks += self._look(frame)
        return tasks

    def finish(self) -> Sequence[Task]:
        return self._pipeline.finish()

    def complete(self, task: Task) -> None:
        self._pipeline.complete(task)

    def _tell_of_a_missed_throw(self, frame: Frame) -> None:
        """The watcher takes whatever lies there after a gap for old, so such a throw would vanish without a word."""
        if self._last and not (self.idle and aim.looks_the_same(self._last, Glimpse(frame.grey))):
            self._pipeline.table.say(MISSED)

    def _look(self, frame: Frame) -> list[Task]:
        now = Glimpse(frame.grey)
        last, self._last = self._last, now
        still = last is not None and aim.looks_the_same(last, now)
        shook = last is not None and not still and aim.camera_moved(last, now)
        dark = aim.is_dark(frame.grey)
        if last is None or shook or dark or aim.light_changed(last, now):
            self._upset_s = frame.time_s
        self._shakes.append(shook)
        flaws = [aim.Flaw.DARK] * dark + [aim.Flaw.SHAKING] * (sum(self._shakes) >= SHAKES)
        settled = frame.time_s - self._upset_s >= SETTLES_IN_S
        seen = self._sighting
        if seen and aim.looks_the_same(seen.glimpse, now):
            self._aim = Aim((*flaws, *seen.flaws), seen.dice, settled)
            return []
        self._aim = Aim(tuple(flaws), (), settled)
        # A throw brings its own reading, so one is spent only on a view that changed without one.
        if self._is_reading or not (still and self.idle and self._dice_are_wanted()):
            return []
        self._is_reading = True
        return [Task(partial(self._read, frame.full), frame.full.nbytes)]

    def _dice_are_wanted(self) -> bool:
        pipeline = self._pipeline
        return not pipeline.status.current.paused and awaited(pipeline.table.snapshot.state).place is Place.TRAY

    # The rest runs on the reading thread.

    def _noting_throws(self, task: Task) -> Iterator[Event]:
        for event in task.run():
            yield event
            if isinstance(event, TrayThrow):
                self._note(event.image, (*event.dice, *event.lying, *(knock.now for knock in event.knocked)))

    def _read(self, image: Image) -> Iterator[Event]:
        readers = self._pipeline.readers
        self._note(image, readers.read_dice(image, readers.hints((image.shape[1], image.shape[0]))).dice)
        self._is_reading = False
        return iter(())

    def _note(self, image: Image, dice: tuple[Die, ...]) -> None:
        size_px = image.shape[1], image.shape[0]
        marks = tuple(Mark(tuple(np.divide(die.box, size_px * 2).round(4).tolist()), die.sure) for die in dice)
        self._sighting = _Sighting(Glimpse(small_grey(image)), marks, tuple(aim.dice_flaws(dice, size_px)))
