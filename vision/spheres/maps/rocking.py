"""Picks out the frames in which a rocking sphere pauses. It is sharpest then, and shows another side each time."""

from collections import deque

import cv2
import numpy as np

from vision.pixels import Image

MOST_PAUSES = 12  # the latest, since the hand that rolls comes first
PLAIN_CHANGE = 25  # grey levels
ANOTHER_PLACE = 0.001  # the share of the picture that has changed when a sphere lies somewhere new


class Pauses:
    def __init__(self) -> None:
        self._kept: deque[tuple[Image, Image]] = deque(maxlen=MOST_PAUSES)
        self._last: tuple[Image, Image] | None = None
        self._movement, self._slowing = 0.0, False

    def see(self, grey: Image, image: Image) -> None:
        """Each frame in turn, as a small grey picture and in full."""
        last, self._last = self._last, (grey, image)
        if last is None or last[0].shape != grey.shape:
            self._kept.clear()
            return
        movement = float(cv2.norm(grey, last[0], cv2.NORM_L2SQR))
        if self._slowing and movement > self._movement and all(_differ(last[0], other) for other, _ in self._kept):
            self._kept.append(last)
        self._movement, self._slowing = movement, movement < self._movement

    def take(self) -> list[Image]:
        """Those since the last call, earliest first."""
        images, self._last = [image for _, image in self._kept], None
        self._kept.clear()
        return images


def _differ(grey: Image, other: Image) -> bool:
    return bool(np.mean(cv2.absdiff(grey, other) > PLAIN_CHANGE) > ANOTHER_PLACE)
