"""The camera's thread: open the source, pass on its frames, and get it back when it stops."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from firmware.frames import Frame, FrameSource, Pixels, SourceError
from firmware.watchdog import Watchdog
from station.errors import describe
from station.feed.state import CameraStatus, CameraView
from station.retrying import back_off
from station.runtime.backlog import Backlog
from station.runtime.status import StatusService
from station.tracking.watcher import Task

SILENCE_S = 2.4  # longer than a camera's own timeout, so this only catches one that hangs
FROZEN_S = 2.0
COMPARE_EVERY_S = 0.4
TICK_S = 0.2
FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 4.0
STOPPED = "Camera stopped. Check its cable; if that does not help, switch the station off and on. Dice can be typed."

log = logging.getLogger(__name__)


class Caller(Protocol):
    """A camera that comes of its own accord, as a browser does. It is waited for, and not tried again and again."""

    @property
    def expected(self) -> bool:
        """Whether its absence is a fault."""

    def wait_for_frame(self, timeout_s: float) -> bool: ...


@dataclass(frozen=True)
class Source:
    name: str
    open: Callable[[], FrameSource]
    live: bool = True  # a camera, which is opened again after a fault; else a film, played once
    noisy: bool = True  # no two of its frames are quite the same, unless it has frozen
    caller: Caller | None = None


class FrameSink(Protocol):
    @property
    def idle(self) -> bool: ...

    def begin(self, source: FrameSource) -> None: ...

    def see(self, frame: Frame) -> Sequence[Task]: ...

    def finish(self) -> Sequence[Task]: ...

    def complete(self, task: Task) -> None:
        """Called on the reading thread."""


class Capture:
    def __init__(self, source: Source | None, sink: FrameSink, status: StatusService, watchdog: Watchdog) -> None:
        self._source, self._sink, self._status, self._watchdog = source, sink, status, watchdog
        self._stopping = threading.Event()
        self._backlog = Backlog()
        self._threads: list[threading.Thread] = []
        self._asked_s: float | None = None  # since when the source has been asked for something
        self._camera_status: CameraStatus = "none"
        self._report("starting" if source and not source.caller else "none")

    def start(self, wait: Callable[[], object] = lambda: None) -> None:
        """`wait` holds a film back until there is someone to hear its rolls."""
        self._threads = [
            threading.Thread(target=self._run, args=(wait,), name="camera", daemon=True),
            threading.Thread(target=self._listen_for_silence, name="camera-timer", daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(timeout=3)  # a camera's driver can hang for good
        self._backlog.close()

    def _run(self, wait: Callable[[], object]) -> None:
        source = self._source
        if source and not source.live:
            wait()
            self._attempt(source)
        while source and source.live and self._camera_status != "finished" and not self._stopping.is_set():
            pauses_s = (TICK_S, TICK_S) if source.caller else (FIRST_RETRY_S, LONGEST_RETRY_S)
            back_off(partial(self._attempt, source), *pauses_s, self._stopping)
        while not self._stopping.is_set():  # with no camera the station is still alive
            self._watchdog.ping()
            self._stopping.wait(1)

    def _attempt(self, source: Source) -> bool:
        """Watch until the source ends or fails. False if it failed soon, and so should be given time."""
        if not self._await_call(source.caller):
            return True
        began_s = time.monotonic()
        try:
            self._play(source)
            self._report("finished")
            return True
        except (SourceError, ValueError, OSError) as error:
            self._report_fault(source, describe(error))
        except Exception as error:
            log.exception("watching failed")
            self._report("stopped", f"Watching failed with {type(error).__name__}: {describe(error)}")
        self._watchdog.ping()
        return time.monotonic() - began_s > 30

    def _await_call(self, caller: Caller | None) -> bool:
        """False once the station is stopping."""
        while caller and not self._stopping.is_set() and not caller.wait_for_frame(TICK_S):
            self._watchdog.ping()
            if not caller.expected:
                self._report("none")
        return not self._stopping.is_set()

    def _play(self, source: Source) -> None:
        self._asked_s = time.monotonic() if source.live else None
        try:
            frames = source.open()
        finally:
            self._asked_s = None
        try:
            freeze = _Freeze()
            while not self._stopping.is_set():
                self._asked_s = time.monotonic() if source.live else None
                frame = frames.read()
                self._asked_s = None
                self._watchdog.ping()
                if frame is None:
                    self._hand_over(self._sink.finish())
                    self._backlog.drain()
                    return
                if source.live and source.noisy and not freeze.is_fresh(frame, self._sink.idle):
                    continue
                if self._camera_status != "watching" or frame.after_gap:  # frames were missed
                    self._sink.begin(frames)
                    self._report("watching")
                self._hand_over(self._sink.see(frame))
        except SourceError as error:
            self._report_fault(source, describe(error))  # now, since closing a failed camera can hang as well
            raise
        finally:
            self._asked_s = None
            frames.close()

    def _hand_over(self, tasks: Sequence[Task]) -> None:
        for task in tasks:
            self._backlog.add(partial(self._sink.complete, task), task.held_bytes)

    def _listen_for_silence(self) -> None:
        while not self._stopping.wait(TICK_S):
            asked_s = self._asked_s
            if asked_s is not None and time.monotonic() - asked_s > SILENCE_S and self._camera_status != "stopped":
                self._report(
                    "stopped", "The camera is slow to start." if self._camera_status == "starting" else STOPPED
                )

    def _report_fault(self, source: Source, fault: str) -> None:
        if not source.caller or source.caller.expected:
            self._report("stopped", fault)

    def _report(self, status: CameraStatus, fault: str | None = None) -> None:
        self._camera_status = status
        self._status.warn("camera", fault)
        self._status.update(camera=CameraView(status=status, source=self._source.name if self._source else None))


class _Freeze:
    """Some cameras, once stuck, go on handing over their last picture. In mid-tumble it would pass for a rest."""

    def __init__(self) -> None:
        self._grey: Pixels | None = None
        self._compared_s = self._changed_s = time.monotonic()
        self._fresh = False

    def is_fresh(self, frame: Frame, idle: bool) -> bool:
        """False for the first picture and for a repeat. Raises SourceError once the repeats have lasted."""
        now_s = time.monotonic()
        if self._fresh and idle and now_s - self._compared_s < COMPARE_EVERY_S:
            return True
        blank = frame.grey.min() == frame.grey.max()  # darkness has no noise left, and is the light's fault
        self._fresh = bool(blank) or (self._grey is not None and not np.array_equal(frame.grey, self._grey))
        self._grey, self._compared_s = frame.grey, now_s
        if self._fresh:
            self._changed_s = now_s
        elif now_s - self._changed_s >= FROZEN_S:
            raise SourceError("The camera's picture has frozen. Check its cable. Dice can be typed meanwhile.")
        return self._fresh
