"""Frames in, events out. Time arrives with the frames, so a film can be watched as fast as it can be decoded.

The work comes in two halves. `follow` does what must keep up with the camera, and hands back the rest as tasks. Run in
order, the tasks give the same events whether they run at once, as in `see`, or late and on another thread.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue

from firmware.frames import Frame, FrameSource
from station.tracking.bowl import BowlWatch, OutlineFor
from station.tracking.events import Awaited, BowlRest, Event, Place, TrayThrow
from station.tracking.light import LightWatch
from station.tracking.memory import give_back_memory
from station.tracking.rests import ReadDice
from station.tracking.snapshots import Observation, TrayObserver
from station.tracking.tray import HintsFor, TrayTracker, Wish
from vision.pixels import Image

BUSY_INTERVAL_S = 0.024  # a fast camera's extra frames tell nothing more
IDLE_INTERVAL_S = 0.09  # while all is still, every third frame will do
LIGHT_INTERVAL_S = 2.0
TIDY_AFTER_S = 2.5
GAP_S = 2.5  # with no frame for this long, the camera was away, and whatever happened meanwhile is unknown


@dataclass(frozen=True, eq=False)
class Task:
    """Work that may take as long as a reading."""

    run: Callable[[], Iterable[Event]]
    held_bytes: int = 0  # of the pictures that it keeps in memory until it has run


class Watcher:
    """One thread calls `follow` and `conclude`, and one runs their tasks. Any thread may steer it."""

    def __init__(self, read: ReadDice) -> None:
        self._tracker, self._light = TrayTracker(read), LightWatch()  # the slow half
        self._swapping = False
        self._colour: Image | None = None  # of the latest snapshot
        self._observer: TrayObserver | None = None  # the quick half; the tray's or the bowl's is at work, or neither
        self._bowl, self._bowl_is_watched = BowlWatch(), False
        self._awaited = Awaited()
        self._requests: SimpleQueue[Wish | None] = SimpleQueue()  # None to start afresh
        self._last: Frame | None = None
        self._size_px = (0, 0)
        self._wish: Wish | None = None
        self._arrived_s = self._light_s = -math.inf
        self._place = Place.TRAY
        self._busy_s = math.inf  # when something last moved; infinite once the memory has been given back

    @property
    def ids_in_tray(self) -> frozenset[int]:
        return self._tracker.ids

    @property
    def set_down_ids(self) -> tuple[int, ...]:
        return self._tracker.set_down

    def see(self, frame: Frame) -> list[Event]:
        """Both halves, for a source that can wait."""
        return [event for task in self.follow(frame) for event in task.run()]

    def finish(self) -> list[Event]:
        return [event for task in self.conclude() for event in task.run()]

    def watch(self, source: FrameSource) -> Iterator[Event]:
        """Every event of a video or folder."""
        while (frame := source.read()) is not None:
            yield from self.see(frame)
        yield from self.finish()

    def follow(self, frame: Frame) -> list[Task]:
        place = self._awaited.place
        if frame.photo:
            self._stop_watching()
            return [Task(partial(self._read_photo, place, frame.full, frame.index, frame.time_s), frame.full.nbytes)]
        self._take_requests(place)
        tasks = []
        if place is not self._place:
            self._place = place
            self._stop_watching()
            tasks.append(Task(self._begin_swap))
        gap_s, self._arrived_s, last = frame.time_s - self._arrived_s, frame.time_s, self._last
        if last is not None and 0 <= gap_s <= GAP_S:
            if frame.time_s - last.time_s < (IDLE_INTERVAL_S if self.idle else BUSY_INTERVAL_S):
                return []
            if frame.grey.shape == last.grey.shape:
                self._last = frame
                return [*self._follow_on(frame), *self._look_after(frame)]
        return [*tasks, *self._start(frame)]

    def conclude(self) -> list[Task]:
        """The video has ended: dice that were settling have settled."""
        tasks = [Task(self._tracker.finish)] if self._observer else []
        if self._bowl_is_watched and self._last is not None:
            tasks = self._bowl_tasks(self._bowl.finish(self._last), self._last)
        self._stop_watching()
        return tasks

    def use(self, hints_for: HintsFor, bowl_for: OutlineFor | None = None) -> None:
        """Tell what is known of the rig: the dice hints and the bowl's outline, each for a frame's width and height."""
        self._tracker.hints_for = hints_for
        if bowl_for is not None:
            self._bowl.outline_for = bowl_for

    def expect(self, awaited: Awaited) -> None:
        self._awaited = self._tracker.awaited = awaited

    def read_again(self) -> None:
        """Report what lies there now, though nothing was thrown."""
        self._requests.put(Wish.READ_AGAIN)

    def count_set_down(self) -> None:
        """Report the dice that were last set down by hand as a throw, if they still lie there."""
        self._requests.put(Wish.COUNT_SET_DOWN)

    def interrupt(self) -> None:
        """Frames were or will be missed: whatever lies still in the next one is old."""
        self._requests.put(None)

    @property
    def idle(self) -> bool:
        """Whether all is still, and nothing is being waited for."""
        if self._observer:
            return self._observer.idle and not self._wish
        return not self._bowl_is_watched or self._bowl.idle

    def _take_requests(self, place: Place) -> None:
        while True:
            try:
                request = self._requests.get_nowait()
            except Empty:
                return
            if request is None:
                self._stop_watching()
            elif place is Place.TRAY:
                self._wish = request
            elif request is Wish.READ_AGAIN:
                self._bowl.read_again()

    def _stop_watching(self) -> None:
        self._observer, self._bowl_is_watched, self._last = None, False, None

    def _start(self, frame: Frame) -> list[Task]:
        self._last, self._size_px = frame, (frame.full.shape[1], frame.full.shape[0])
        self._light_s = frame.time_s - LIGHT_INTERVAL_S / 2  # a camera's exposure takes a moment to settle
        if self._place is Place.BOWL:
            self._bowl.start(frame)
            self._bowl_is_watched = True
            return []
        self._observer = TrayObserver(frame, self._tracker.hints_for(self._size_px).tray_px)
        return [Task(partial(self._tracker.start, self._observer.first), frame.full.nbytes)]

    def _follow_on(self, frame: Frame) -> list[Task]:
        if self._observer is None:
            return self._bowl_tasks(self._bowl.see(frame), frame)
        observation = self._observer.see(frame, self._wish is not None)
        if observation is None:
            return []
        held_bytes, wish = 2 * frame.grey.nbytes, None
        if observation.snapshot:
            held_bytes, wish, self._wish = held_bytes + frame.full.nbytes, self._wish, None
        return [Task(partial(self._track, observation, wish), held_bytes)]

    def _bowl_tasks(self, rests: Iterable[BowlRest], frame: Frame) -> list[Task]:
        return [Task(partial(self._with_light, [rest], frame.colour), rest.image.nbytes) for rest in rests]

    def _look_after(self, frame: Frame) -> list[Task]:
        """While all is still: check the light, follow a new calibration, and give memory back."""
        if not self.idle:
            self._busy_s = frame.time_s
            return []
        tasks = []
        if frame.time_s - self._light_s >= LIGHT_INTERVAL_S:
            self._light_s = frame.time_s
            tasks.append(Task(partial(self._check_light, frame.colour, frame.time_s)))
            if self._observer:
                self._observer.confine(self._tracker.hints_for(self._size_px).tray_px)
        if frame.time_s - self._busy_s > TIDY_AFTER_S:
            self._busy_s = math.inf
            tasks.append(Task(_tidy_up))
        return tasks

    # The rest is run by the tasks.

    def _read_photo(self, place: Place, image: Image, index: int, time_s: float) -> Iterable[Event]:
        return (
            [BowlRest(index, time_s, image)] if place is Place.BOWL else self._tracker.read_photo(image, index, time_s)
        )

    def _track(self, observation: Observation, wish: Wish | None) -> Iterator[Event]:
        if observation.snapshot:
            self._colour = observation.snapshot.colour
        return self._with_light(self._tracker.see(observation, wish), self._colour)

    def _begin_swap(self) -> Iterable[Event]:
        """The camera is about to see something else, which is no change of light."""
        self._swapping = True
        self._light.forget()
        return self._tracker.look_away()

    def _check_light(self, image: Image, time_s: float) -> Iterable[Event]:
        return () if self._swapping else self._light.check(image, time_s)

    def _with_light(self, events: Iterable[Event], colour: Image | None) -> Iterator[Event]:
        """A warning about the light comes before the throw that it bears on."""
        for event in events:
            if isinstance(event, TrayThrow | BowlRest) and colour is not None:
                self._swapping = False
                yield from self._light.check(colour, event.time_s)
            yield event


def _tidy_up() -> Iterable[Event]:
    give_back_memory()
    return ()
