"""Keep OpenCV and its FFmpeg from printing: our one line says it better, and theirs may hold a camera's password."""

import contextlib
import os
from collections.abc import Iterator

import cv2

os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"  # OpenCV reads this once, at its first use of FFmpeg


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """Open a capture inside this."""
    opencv_log = getattr(cv2.utils, "logging", cv2)  # moved after 4.11
    level = opencv_log.setLogLevel(0)
    try:
        yield
    finally:
        opencv_log.setLogLevel(level)
