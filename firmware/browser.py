"""A browser as the camera. Its page posts JPEGs, which may come late, twice, or not at all."""

import io
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import cv2
import numpy as np
from PIL.JpegImagePlugin import JpegImageFile

from firmware.frames import GREY_LONG_SIDE_PX, Frame, Pixels
from firmware.lockable import CameraError

SHORTEST_SIDE_PX, LONGEST_SIDE_PX = 120, 4096
IN_FLIGHT = 3  # the page sends this many at once, so as many may arrive together; any more push the oldest out
LONGEST_GAP_S = 0.7  # in a longer one, a hand can move a die unseen
NEW_CLOCK_AFTER_S = 0.5  # with no timely frame for this long, one from well before the last is a reloaded page's
SILENCE_S = 2.0
GONE = "The camera has gone. Unlock its phone and show the camera page again. Dice can be typed or photographed."

_REDUCTIONS = ((8, cv2.IMREAD_REDUCED_COLOR_8), (4, cv2.IMREAD_REDUCED_COLOR_4), (2, cv2.IMREAD_REDUCED_COLOR_2))


class BadFrameError(ValueError):
    """What was sent cannot be a frame."""


class CameraTakenError(ValueError):
    """Another browser is the camera."""


class Take(StrEnum):
    """When a sender takes the camera from another."""

    NEVER = "never"
    FREE = "free"  # if the other has fallen silent
    ALWAYS = "always"


@dataclass(frozen=True)
class Shot:
    jpeg: bytes
    time_s: float  # of its capture, by the sender's clock
    sender: str
    view: str = ""  # the sender changes it when the picture jumps, as when the phone is turned


class BrowserCamera:
    """The web server's thread offers frames, and the camera's thread reads them. It outlasts its senders."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._arrival = threading.Condition()
        self._unread: deque[tuple[Shot, tuple[int, int], int]] = deque(maxlen=IN_FLIGHT)  # each with its size and run
        self._newest: Shot | None = None  # None while nobody is the camera
        self._size_px, self._arrived_s = (0, 0), -math.inf
        self._run = 0  # counts the runs of frames with one sender, clock and view
        self._index, self._run_read, self._time_s, self._offset_s = -1, 0, 0.0, 0.0

    def offer(self, shot: Shot, take: Take = Take.FREE) -> bool:
        """False if it came too late to be used. Raises BadFrameError or CameraTakenError."""
        size_px = _size_px(shot.jpeg)
        with self._arrival:
            last, silent_s = self._newest, self._clock() - self._arrived_s
            may_take = take is Take.ALWAYS or (take is Take.FREE and silent_s >= SILENCE_S)
            if last and last.sender != shot.sender and not may_take:
                raise CameraTakenError("another phone or computer is the camera; take over on the camera page")
            follows = False
            if last and last.sender == shot.sender:
                step_s = shot.time_s - last.time_s
                if step_s <= 0 and (step_s > -SILENCE_S or silent_s < NEW_CLOCK_AFTER_S) and silent_s < SILENCE_S:
                    return False
                follows = step_s > 0 and (shot.view, size_px) == (last.view, self._size_px)
            self._run += not follows
            self._newest, self._size_px, self._arrived_s = shot, size_px, self._clock()
            self._unread.append((shot, size_px, self._run))
            self._arrival.notify_all()
        return True

    def dismiss(self, sender: str) -> None:
        """Play goes on with no camera, and that is no fault. One that is sending can only dismiss itself."""
        with self._arrival:
            if self._newest and self._newest.sender != sender and self._clock() - self._arrived_s < SILENCE_S:
                return
            self._newest = None
            self._unread.clear()
            self._arrival.notify_all()

    def wait_for_frame(self, timeout_s: float) -> bool:
        with self._arrival:
            return self._arrival.wait_for(lambda: bool(self._unread), timeout_s)

    @property
    def expected(self) -> bool:
        """Whether a browser has been the camera, and was not dismissed."""
        return self._newest is not None

    def read(self, timeout_s: float = SILENCE_S) -> Frame:
        deadline_s = time.monotonic() + timeout_s
        while True:
            with self._arrival:
                self._arrival.wait_for(lambda: self._unread or not self.expected, deadline_s - time.monotonic())
                if not self._unread:
                    raise CameraError(GONE)
                shot, size_px, run = self._unread.popleft()
            mode = next((mode for by, mode in _REDUCTIONS if max(size_px) >= by * GREY_LONG_SIDE_PX), cv2.IMREAD_COLOR)
            if (small := _decoded(shot.jpeg, mode)) is not None:  # else it is as good as lost on the way
                return self._frame(shot, small, run)

    def close(self) -> None:
        pass

    def _frame(self, shot: Shot, small: Pixels, run: int) -> Frame:
        # Gaps are judged here, since frames are lost while the station is busy as well as on the way.
        after_gap = run != self._run_read or shot.time_s + self._offset_s - self._time_s > LONGEST_GAP_S
        if after_gap:  # each run has a clock of its own, and ours must not run backwards
            self._run_read, self._offset_s = run, self._time_s + LONGEST_GAP_S - shot.time_s
        self._index, self._time_s = self._index + 1, shot.time_s + self._offset_s
        full = partial(_full_picture, shot.jpeg)
        return Frame(self._index, self._time_s, full, lambda: small, lambda: small, after_gap=after_gap)


def _size_px(jpeg: bytes) -> tuple[int, int]:
    """From its header alone."""
    try:
        width, height = JpegImageFile(io.BytesIO(jpeg)).size
    except (SyntaxError, OSError, ValueError):
        raise BadFrameError("this frame is not a JPEG; send one JPEG picture as the whole body") from None
    if b"\xff\xd9" not in jpeg[-4096:]:  # its missing part would look like movement
        raise BadFrameError("this JPEG is cut short; send the whole picture")
    if min(width, height) < SHORTEST_SIDE_PX or max(width, height) > LONGEST_SIDE_PX:
        sides = f"{SHORTEST_SIDE_PX} to {LONGEST_SIDE_PX} pixels"
        raise BadFrameError(f"this frame is {width}x{height}; each side should be {sides}, and 1280x720 is plenty")
    return width, height


def _decoded(jpeg: bytes, mode: int) -> Pixels | None:
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), mode)


def _full_picture(jpeg: bytes) -> Pixels:
    if (picture := _decoded(jpeg, cv2.IMREAD_COLOR)) is None:
        raise CameraError("The camera sent a broken picture. Reload its page.")
    return picture
