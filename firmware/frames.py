"""The one protocol behind which cameras, video files and folders of images all look alike."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol

import cv2
import numpy.typing as npt

Pixels = npt.NDArray[Any]

GREY_LONG_SIDE_PX = 320  # a die is still about ten pixels wide, and comparing two frames takes well under 1 ms


class SourceError(OSError):
    """A source cannot be opened or has stopped. The message is one line that names the cause and the remedy."""


class Frame:
    """One moment of a source: a small picture to watch, and the full one for the rare frame that is read.

    Each is fetched on first use, which must come before the source's next `read`. Once fetched they are the
    caller's to keep, so a source hands over arrays that it will not write to again.
    """

    def __init__(
        self,
        index: int,
        time_s: float,
        fetch_full: Callable[[], Pixels],
        fetch_grey: Callable[[], Pixels] | None = None,
        fetch_colour: Callable[[], Pixels] | None = None,
        *,
        photo: bool = False,
        after_gap: bool = False,
    ) -> None:
        self.index = index
        self.time_s = time_s  # by the source's own clock, which never runs backwards
        self.photo = photo  # a picture by itself, which does not follow from the frame before
        self.after_gap = after_gap  # frames were missed or the view jumped, so what happened meanwhile is unknown
        self._fetch_full = fetch_full
        self._fetch_grey = fetch_grey
        self._fetch_colour = fetch_colour

    @classmethod
    def of(cls, image: Pixels, index: int, time_s: float) -> "Frame":
        """A frame whose full picture is already in memory."""
        return cls(index, time_s, lambda: image)

    @cached_property
    def full(self) -> Pixels:
        """Rows x columns x 3, uint8, blue-green-red."""
        return self._fetch_full()

    @cached_property
    def grey(self) -> Pixels:
        """The same view as `full`, rows x columns, uint8, at most GREY_LONG_SIDE_PX on its long side."""
        return small_grey(self._fetch_grey() if self._fetch_grey else self.full)

    @cached_property
    def colour(self) -> Pixels:
        """The small picture in colour, which tells a hand from a cloth that is just as grey."""
        rows, columns = self.grey.shape
        image = self._fetch_colour() if self._fetch_colour else self.full
        if image.shape[1] > 2 * columns:
            image = cv2.resize(image, (2 * columns, 2 * rows), interpolation=cv2.INTER_LINEAR)
        return cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)


class FrameSource(Protocol):
    """Open from the moment it is made; making it raises SourceError if it cannot be. Used by one thread."""

    def read(self, timeout_s: float = 2.0) -> Frame | None:
        """The next frame, or None once a video or folder has ended. Raises SourceError if none comes in time."""

    def close(self) -> None:
        """Give the device or file back. Safe to call twice."""


def small_grey(image: Pixels) -> Pixels:
    """Reduce a colour or grey picture to the size at which stillness is judged."""
    rows, columns = image.shape[:2]
    scale = min(1.0, GREY_LONG_SIDE_PX / max(rows, columns))
    size = max(1, round(columns * scale)), max(1, round(rows * scale))
    if scale < 0.5:  # sampling down to twice the size and averaging from there costs a tenth of averaging it all
        image = cv2.resize(image, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
    if image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA) if scale < 1 else image
