"""Watching again after a gap in a phone's frames, in which anything may have happened.

The watcher takes whatever it first sees for old. So a throw in the gap would vanish without a word, and a die that a
hand covers just then would later pass for a new one.
"""

import math

from firmware.frames import Frame
from station.runtime.pipeline import Pipeline
from vision.aim import changed_pixels
from vision.pixels import Image
from vision.stillness.change import Glimpse

CALM_S = 0.3
PATIENCE_S = 8.0  # a phone in the hand is never calm
MISSED = "The camera missed a moment. If dice were thrown just then, throw them again."


class Resumption:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._last: Image | None = None
        self._resumed_s = self._stirred_s = -math.inf

    def see(self, frame: Frame, after_gap: bool) -> None:
        """Before the pipeline does. If the view changed in the gap, watching keeps starting afresh until it is calm."""
        now_s = frame.time_s
        wary = now_s - self._stirred_s < CALM_S and now_s - self._resumed_s < PATIENCE_S
        if self._last is None or not (after_gap or wary):
            self._last = frame.grey
            return
        changed = changed_pixels(Glimpse(self._last), Glimpse(frame.grey)) is not None
        if after_gap and (changed or not self._pipeline.idle):
            self._pipeline.table.say(MISSED)
            self._resumed_s = self._stirred_s = now_s
        elif wary:  # even if nothing has changed, since a die's last wobble is too slight to show here
            self._pipeline.watcher.interrupt()
        if changed:  # the picture is kept otherwise, so that the creep of a lingering hand adds up
            self._last, self._stirred_s = frame.grey, now_s
