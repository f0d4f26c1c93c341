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
from station.runtime.resumption import Resumption
from station.table.inputs import Place
from station.tracking.events import Event, Notice, TrayThrow
from station.tracking.watcher import Task
from station.views.awaiting import awaited
from vision import aim
from vision.dice.values import Die
from vision.pixels import Array, Image
from vision.stillness.change import Glimpse

LOOK_EVERY_S = 0.25
LOOKS_KEPT = 8
SHAKES = 3  # among those looks; one or two are a bump
SETTLES_IN_S = 2.0
READING_SHARE = 0.1  # of the reader's time, even if a television in the picture never keeps still


@dataclass(frozen=True)
class Mark:
    box: tuple[float, ...]  # left, top, width and height, in shares of the picture's width and height
    sure: bool

    def touches(self, mask: Array) -> bool:
        left, top, width, height = np.multiply(self.box, mask.shape[::-1] * 2).round().astype(int)
        return bool(mask[max(top, 0) : top + height, max(left, 0) : left + width].any())


@dataclass(frozen=True)
class Aim:
    flaws: tuple[aim.Flaw, ...] = ()
    dice: tuple[Mark, ...] = ()
    settled: bool = False  # steady and well lit, so focus and exposure may be locked


@dataclass(frozen=True, eq=False)
class _Sighting:
    """The dice of one picture, each marked for as long as its place looks the same."""

    glimpse: Glimpse
    dice: tuple[Mark, ...] = ()
    flaws: tuple[aim.Flaw, ...] = ()


class AimingService:
    """It stands between a browser's camera and the pipeline, and passes everything on."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.camera = BrowserCamera()
        self._pipeline, self._resumption = pipeline, Resumption(pipeline, self._dice_are_wanted)
        self._aim = Aim()  # replaced, never changed
        self._shakes: deque[bool] = deque(maxlen=LOOKS_KEPT)
        self._last: Glimpse | None = None
        self._looked_s = self._upset_s = self._may_read_s = -math.inf
        self._sighting: _Sighting | None = None

    @property
    def current(self) -> Aim:
        """Any thread may ask."""
        return self._aim if self._pipeline.status.current.camera.status == "watching" else Aim()

    @property
    def idle(self) -> bool:
        return self._pipeline.idle

    def begin(self, source: FrameSource) -> None:
        self._pipeline.begin(source)
        self._aim, self._last = Aim(), None
        self._looked_s = self._may_read_s = -math.inf
        self._shakes.clear()

    def see(self, frame: Frame) -> list[Task]:
        self._resumption.see(frame, after_gap=self._last is None)
        tasks = [replace(task, run=partial(self._noting_throws, task)) for task in self._pipeline.see(frame)]
        if frame.time_s - self._looked_s >= LOOK_EVERY_S:
            self._looked_s = frame.time_s
            tasks += self._look(frame)
        return tasks

    def finish(self) -> Sequence[Task]:
        return self._pipeline.finish()

    def complete(self, task: Task) -> None:
        self._pipeline.complete(task)

    def _look(self, frame: Frame) -> list[Task]:
        now = Glimpse(frame.grey)
        last, self._last = self._last, now
        still = last is not None and aim.changed_pixels(last, now) is None
        shook = last is not None and not still and aim.camera_moved(last, now)
        dark = aim.is_dark(frame.grey)
        if last is None or shook or dark or aim.light_changed(last, now):
            self._upset_s = frame.time_s
        self._shakes.append(shook)
        flaws = [aim.Flaw.DARK] * dark + [aim.Flaw.SHAKING] * (sum(self._shakes) >= SHAKES)
        settled = frame.time_s - self._upset_s >= SETTLES_IN_S
        seen = self._sighting or _Sighting(now)
        changed = aim.changed_pixels(seen.glimpse, now)
        marks = tuple(mark for mark in seen.dice if changed is None or not mark.touches(changed))
        self._aim = Aim((*flaws, *(seen.flaws if marks else ())), marks, settled)
        # A throw brings its own reading, so one is spent only on a view that changed without one.
        is_due = (changed is not None or not self._sighting) and frame.time_s >= self._may_read_s
        if not (is_due and still and self.idle and self._dice_are_wanted()):
            return []
        self._may_read_s = math.inf
        return [Task(partial(self._read, frame.full), frame.full.nbytes)]

    def _dice_are_wanted(self) -> bool:
        pipeline = self._pipeline
        return not pipeline.status.current.paused and awaited(pipeline.table.snapshot.state).place is Place.TRAY

    # The rest runs on the reading thread.

    def _noting_throws(self, task: Task) -> Iterator[Event]:
        for event in task.run():
            if isinstance(event, Notice) and event.code == "light":
                continue  # it compares with the first picture, which a phone takes in the hand, and then meters anew
            yield event
            if isinstance(event, TrayThrow):
                self._note(event.image, (*event.dice, *event.lying, *(knock.now for knock in event.knocked)))

    def _read(self, image: Image) -> Iterator[Event]:
        readers = self._pipeline.readers
        reading = readers.read_dice(image, readers.hints((image.shape[1], image.shape[0])))
        self._note(image, reading.dice)
        self._may_read_s = self._looked_s + reading.ms / 1000 / READING_SHARE
        return iter(())

    def _note(self, image: Image, dice: tuple[Die, ...]) -> None:
        size_px = image.shape[1], image.shape[0]
        marks = tuple(Mark(tuple(np.divide(die.box, size_px * 2).round(4).tolist()), die.sure) for die in dice)
        self._sighting = _Sighting(Glimpse(small_grey(image)), marks, tuple(aim.dice_flaws(dice, size_px)))
