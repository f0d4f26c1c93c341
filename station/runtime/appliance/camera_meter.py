"""Stands between the camera and the pipeline, and measures both: for Setup's tests, and for doctor's report."""

import heapq
import queue
import time
from collections import deque
from collections.abc import Sequence
from statistics import median
from typing import Any

import numpy as np

from firmware.frames import Frame, FrameSource, Pixels
from firmware.lockable import LockableCamera
from station.runtime.capture import FrameSink
from station.tracking.watcher import Task

FRAMES_KEPT, TASKS_KEPT = 300, 500
SLOWEST_SHOWN = 10  # most tasks find nothing to read
SAMPLED_FRAMES = 60
DARK = 32  # grey levels; beneath it, noise would pass for flicker


class CameraMeter:
    def __init__(self, sink: FrameSink) -> None:
        self._sink = sink
        self._source: FrameSource | None = None
        self._frames: deque[tuple[float, float]] = deque(maxlen=FRAMES_KEPT)  # when each came, and how long it took
        self._tasks_s: deque[float] = deque(maxlen=TASKS_KEPT)
        self._samplers: list[queue.SimpleQueue[Pixels]] = []

    @property
    def idle(self) -> bool:
        return self._sink.idle

    def begin(self, source: FrameSource) -> None:
        self._source = source
        self._frames.clear()
        self._sink.begin(source)

    def see(self, frame: Frame) -> Sequence[Task]:
        began_s = time.perf_counter()
        tasks = self._sink.see(frame)
        self._frames.append((began_s, time.perf_counter() - began_s))
        for sampler in tuple(self._samplers):
            sampler.put(frame.grey)
        return tasks

    def finish(self) -> Sequence[Task]:
        return self._sink.finish()

    def complete(self, task: Task) -> None:
        began_s = time.perf_counter()
        self._sink.complete(task)
        self._tasks_s.append(time.perf_counter() - began_s)

    def facts(self) -> dict[str, Any]:
        """The camera, and what its last frames and throws cost."""
        frames, tasks_s = self._frames.copy(), self._tasks_s.copy()
        camera = self._source if isinstance(self._source, LockableCamera) else None
        span_s = frames[-1][0] - frames[0][0] if frames else 0
        return {
            "description": camera and camera.description,
            "modes": camera.modes() if camera else [],
            "fps": round((len(frames) - 1) / span_s, 1) if span_s else None,
            "watch_a_frame_ms": round(1000 * median(took_s for _, took_s in frames), 2) if frames else None,
            "slowest_readings_ms": [round(1000 * took_s) for took_s in heapq.nlargest(SLOWEST_SHOWN, tasks_s)],
        }

    def sample(self) -> list[Pixels]:
        """The small pictures of the next two seconds or so, or none if they do not come."""
        sampler = queue.SimpleQueue[Pixels]()
        self._samplers.append(sampler)
        try:
            return [sampler.get(timeout=3) for _ in range(SAMPLED_FRAMES)]
        except queue.Empty:
            return []
        finally:
            self._samplers.remove(sampler)


def flicker(pictures: Sequence[Pixels]) -> float:
    """By what share a row's brightness varies. Medians, so that a hand in some rows or frames does not count."""
    rows = np.array([picture.mean(axis=1) for picture in pictures if picture.shape == pictures[-1].shape])
    usual = np.median(rows, axis=0)
    return float(np.median(np.abs(rows - usual) / np.maximum(usual, DARK)))
