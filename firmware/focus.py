"""When to search for focus again. Plain felt gives a lens nothing to focus on, so the first search often fails."""

import cv2
import numpy as np

from firmware.frames import Pixels

COARSE_PX = (48, 32)  # a die fills about one cell, however blurred it is
CHANGED_LEVELS = 20
STILL_FRAMES = 3  # fewer than the station waits before it reads a throw


class FocusRetry:
    """Made when a search fails, and shown each frame after that."""

    def __init__(self) -> None:
        self._failed_on: Pixels | None = None
        self._previous: Pixels | None = None
        self._still_frames = 0

    def is_due(self, grey: Pixels) -> bool:
        """Whether something new has come to rest in view."""
        view = cv2.resize(grey, COARSE_PX, interpolation=cv2.INTER_AREA).astype(np.float32)
        view -= np.median(view)  # a change of light alone brings nothing to focus on
        if self._failed_on is None or self._previous is None:
            self._failed_on = self._previous = view
        self._still_frames = 0 if _differ(view, self._previous) else self._still_frames + 1
        self._previous = view
        return self._still_frames >= STILL_FRAMES and _differ(view, self._failed_on)


def _differ(one: Pixels, other: Pixels) -> bool:
    return bool(np.abs(one - other).max() > CHANGED_LEVELS)
