"""Watching again after a phone has been carried, or after a gap in its frames, in which anything may have happened.

The watcher takes whatever it first sees for old. So a throw in the gap would vanish without a word, and a die that a
hand covers just then, or that a moving phone brings into view, would later pass for a new one.
"""

import math
from collections.abc import Callable

from firmware.frames import Frame
from station.runtime.pipeline import Pipeline
from vision.aim import Travel, changed_pixels
from vision.pixels import Image
from vision.stillness.change import Glimpse

CALM_S = 0.3
PATIENCE_S = 8.0  # a phone in the hand is never calm
MISSED = "The camera missed a moment. If dice were thrown just then, throw them again."
MOVED = "The camera has moved. Dice that already lie there do not count."


class Resumption:
    def __init__(self, pipeline: Pipeline, dice_are_wanted: Callable[[], bool]) -> None:
        self._pipeline, self._dice_are_wanted = pipeline, dice_are_wanted
        self._travel = Travel()
        self._last: Image | None = None
        self._resumed_s = self._stirred_s = -math.inf

    def see(self, frame: Frame, after_gap: bool) -> None:
        """Before the pipeline does. Once the view has been lost, watching keeps starting afresh until it is calm."""
        now_s, idle = frame.time_s, self._pipeline.idle
        wary = now_s - self._stirred_s < CALM_S and now_s - self._resumed_s < PATIENCE_S
        if self._last is None or (idle and not after_gap and not wary):
            self._last = frame.grey
            return
        now = Glimpse(frame.grey)
        changed = (after_gap or wary) and changed_pixels(Glimpse(self._last), now) is not None
        if after_gap and (changed or not idle):
            self._pipeline.table.say(MISSED)
            self._resumed_s = self._stirred_s = now_s
        elif self._travel.is_carried(now, now_s) and self._dice_are_wanted():  # a bowl is carried in to be read
            if not wary:
                self._pipeline.table.say(MOVED)
            self._resumed_s = self._stirred_s = now_s
        elif changed:
            self._stirred_s = now_s
        if wary or self._resumed_s == now_s:  # even if nothing has changed: a die's last wobble is too slight to show
            self._pipeline.watcher.interrupt()
        if changed or not wary:  # the picture is kept otherwise, so that the creep of a lingering hand adds up
            self._last = frame.grey
