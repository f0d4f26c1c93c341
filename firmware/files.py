"""Video files and folders of images as frame sources."""

import math
import os
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from firmware import opencv_log
from firmware.frames import Frame, FrameSource, Pixels, SourceError, small_grey
from firmware.streams import is_stream

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif"})
DEFAULT_FPS = 30.0
PHOTO_S = 1.0  # how long each picture of a folder of separate photographs is shown
MAX_VIDEO_MEGAPIXELS = 100
LONGEST_DAMAGE_FRAMES = 300  # a frame that will not decode looks like the end, unless a later one does

Loader = Callable[[Path], Pixels]


def open_files(path: Path | str, paced: bool = False, load: Loader | None = None) -> FrameSource:
    """A video or a folder, played in real time if `paced`. `load` decodes a folder's images, or raises ValueError."""
    source = open_unpaced(Path(path), load)
    return Paced(source) if paced else source


def open_unpaced(path: Path, load: Loader | None = None) -> "FolderSource | VideoSource":
    if is_stream(str(path)):
        raise SourceError("a stream has no end to play to; watch it with `dicestation run --source`, or name a file")
    if not path.exists():
        raise SourceError(f"{path} does not exist; name a video file or a folder of images")
    return FolderSource(path, load=load) if path.is_dir() else VideoSource(path)


class VideoSource:
    """Frames carry the video's own times. Colour conversion, half of the cost, waits until a frame is looked at."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if not os.access(path, os.R_OK):
            raise SourceError(f"{path} cannot be read; check its permissions")
        if path.stat().st_size == 0:
            raise SourceError(f"{path} is empty; name a video file")
        if path.suffix.lower() in IMAGE_SUFFIXES:
            raise SourceError(f"{path} is a single image; use `dicestation read`, or name a video or a folder")
        self._capture = _open(path)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # a phone films sideways, and notes the turn
        megapixels = self._capture.get(cv2.CAP_PROP_FRAME_WIDTH) * self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT) / 1e6
        if megapixels > MAX_VIDEO_MEGAPIXELS:
            self.close()
            raise SourceError(f"{path} has frames of more than {MAX_VIDEO_MEGAPIXELS} megapixels; scale it down")
        if _is_text(self._capture) or not self._capture.grab():
            self.close()
            raise SourceError(f"{path} is not a video, or is truncated or damaged; copy or save it again")
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self._interval_s = 1 / (fps if math.isfinite(fps) and 0.1 <= fps <= 1000 else DEFAULT_FPS)
        self.frame_count = max(0, int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        self._index = -1
        self._time_s = 0.0

    def read(self, timeout_s: float = 2.0) -> Frame | None:
        if self._index >= 0:
            if not self._capture.grab():
                self._refuse_damage()
                return None
            stamped_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            self._time_s = stamped_s if stamped_s > self._time_s else self._time_s + self._interval_s
        self._index += 1
        return Frame(self._index, self._time_s, self._retrieve)

    def close(self) -> None:
        self._capture.release()

    def _retrieve(self) -> Pixels:
        found, image = self._capture.retrieve()
        if not found:
            raise SourceError(f"{self._path} is damaged at frame {self._index}; copy or save it again")
        return image

    def _refuse_damage(self) -> None:
        """A video that is merely cut short plays as far as it decodes."""
        played = max(self._index + 1, round(self._time_s / self._interval_s) + 1)
        if not self._capture.isOpened() or played >= self.frame_count:
            return
        if any(self._capture.grab() for _ in range(min(self.frame_count - played, LONGEST_DAMAGE_FRAMES))):
            raise SourceError(f"{self._path} is damaged at frame {self._index + 1}; copy or save it again")


def _open(path: Path) -> cv2.VideoCapture:
    with opencv_log.silenced():
        # An absolute path, so that FFmpeg takes no name with a colon for an address.
        return cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 2])


def _is_text(capture: cv2.VideoCapture) -> bool:
    """FFmpeg will play a text file, as a film of a terminal."""
    return int(capture.get(cv2.CAP_PROP_FOURCC)) == int.from_bytes(b"ansi", "little")


class FolderSource:
    """The images of a folder in the order of their names, 9 before 10.

    They are the frames of a film, unless nothing ever rests in them: then each is a photograph by itself.
    """

    def __init__(self, folder: Path, fps: float = DEFAULT_FPS, load: Loader | None = None) -> None:
        try:
            paths = [p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and not p.name.startswith(".")]
        except OSError as error:
            raise SourceError(f"{folder} cannot be read: {error.strerror}") from error
        if not paths:
            raise SourceError(f"{folder} holds no images; name a folder of JPEG, HEIC, PNG, WebP, AVIF or BMP files")
        self._paths = sorted(paths, key=_natural_order)
        self._load = load or _load_with_opencv
        self._photos = not self._is_film()
        self._interval_s = PHOTO_S if self._photos else 1 / fps
        self._index = -1
        self.frame_count = len(paths)

    def read(self, timeout_s: float = 2.0) -> Frame | None:
        if self._index + 1 >= len(self._paths):
            return None
        self._index += 1
        fetch = partial(self._picture, self._paths[self._index])
        return Frame(self._index, self._index * self._interval_s, fetch, photo=self._photos)

    def close(self) -> None:
        self._index = len(self._paths)

    def _picture(self, path: Path) -> Pixels:
        try:
            return self._load(path)
        except (ValueError, OSError) as error:
            raise SourceError(str(error)) from error

    def _is_film(self) -> bool:
        """Whether three images in a row show the same thing, give or take a shake and a change of light."""
        before, alike = None, 0
        for path in self._paths:
            grey = small_grey(self._picture(path))
            coarse = cv2.resize(grey, (64, 48), interpolation=cv2.INTER_AREA).astype(np.float32) + 1
            coarse *= 128 / coarse.mean()
            alike = alike + 1 if before is not None and np.abs(coarse - before).max() < 25 else 0
            if alike == 2:
                return True
            before = coarse
        return False


def _natural_order(path: Path) -> list[tuple[int, str]]:
    return [(int(digits or 0), words) for digits, words in re.findall(r"([0-9]*)([^0-9]*)", path.name.casefold())]


def _load_with_opencv(path: Path) -> Pixels:
    data = np.fromfile(path, np.uint8)
    image = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
    if image is None:
        raise ValueError(f"{path} is not an image, or is damaged; take it out of the folder")
    return image


class Paced:
    """Plays a source in real time from its first `read`. A slow caller gets every frame all the same, only late."""

    def __init__(self, source: FrameSource) -> None:
        self._source = source
        self._start_s: float | None = None

    def read(self, timeout_s: float = 2.0) -> Frame | None:
        frame = self._source.read(timeout_s)
        if frame is not None:
            if self._start_s is None:
                self._start_s = time.monotonic() - frame.time_s
            wait_s = self._start_s + frame.time_s - time.monotonic()
            self._start_s -= max(0.0, wait_s - timeout_s)  # a hole in the video's clock is not waited out
            time.sleep(min(max(0.0, wait_s), timeout_s))
        return frame

    def close(self) -> None:
        self._source.close()
