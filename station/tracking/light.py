"""Warns when the light has changed by enough to change the colours that are read."""

import cv2
import numpy as np

from station.tracking.events import Notice
from vision.pixels import Image
from vision.stillness.difference import light_between

DIMMEST, BRIGHTEST = 0.6, 1.8  # of the usual level in the picture
STRONGEST_CAST = 1.35  # one channel's gain over another's
USUAL_AFTER_S = 600.0  # light that has stayed this long is the usual light

DARKER = "The light has dropped, so colours may be misread. Turn it up again."
BRIGHTER = "The light is much brighter, so colours may be misread. Shade the tray."
TINTED = "The light has changed colour, so colours may be misread. Use white light."


class LightWatch:
    def __init__(self) -> None:
        self._usual: Image | None = None
        self._usual_s = 0.0
        self._warning: str | None = None

    def forget(self) -> None:
        """The camera is about to see something else, which is no change of light."""
        self._usual = None

    def check(self, image: Image, time_s: float) -> list[Notice]:
        """A notice, if the warning has come, changed or gone."""
        sample = cv2.resize(image, (192, 108), interpolation=cv2.INTER_NEAREST)
        if self._usual is None or time_s - self._usual_s > USUAL_AFTER_S:
            self._usual = sample
        warning = _warning(self._usual, sample)
        if warning is None:
            self._usual_s = time_s
        changed, self._warning = warning != self._warning, warning
        return [Notice("light", warning)] if changed else []


def _warning(usual: Image, now: Image) -> str | None:
    # A channel that the cloth hardly reflects is mostly noise, so it is lifted before the ratio is taken.
    gains = light_between(cv2.convertScaleAbs(usual, alpha=0.9, beta=12), cv2.convertScaleAbs(now, alpha=0.9, beta=12))
    level = (float(np.median(now.mean(axis=2))) + 2) / (float(np.median(usual.mean(axis=2))) + 2)
    if level < DIMMEST:
        return DARKER
    if level > BRIGHTEST:
        return BRIGHTER
    return TINTED if gains.max() > STRONGEST_CAST * gains.min() else None
