"""Frames in, events out. Time arrives with the frames, so a film can be watched as fast as it can be decoded."""

import math
from collections.abc import Iterator
from queue import Empty, SimpleQueue

from firmware.frames import Frame, FrameSource
from station.tracking.bowl import BowlWatch, OutlineFor
from station.tracking.events import Awaited, BowlRest, Event, Place, TrayThrow
from station.tracking.light import LightWatch
from station.tracking.memory import give_back_memory
from station.tracking.tray import HintsFor, ReadDice, TrayWatch

BUSY_INTERVAL_S = 0.024  # a fast camera's extra frames tell nothing more
IDLE_INTERVAL_S = 0.06  # while all is still, every second frame will do
LIGHT_INTERVAL_S = 2.0
TIDY_AFTER_S = 2.0
GAP_S = 2.5  # with no frame for this long, the camera was away, and whatever happened meanwhile is unknown


class Watcher:
    """One thread calls `see` and `finish`; any thread may call the rest."""

    def __init__(self, read: ReadDice) -> None:
        self._tray, self._bowl, self._light = TrayWatch(read), BowlWatch(), LightWatch()
        self._awaited = Awaited()
        self._requests: SimpleQueue[str] = SimpleQueue()
        self._watch: TrayWatch | BowlWatch | None = None
        self._last: Frame | None = None
        self._arrived_s = self._light_s = -math.inf
        self._place = Place.TRAY
        self._swapping = False
        self._busy_s = math.inf  # when something last moved; infinite once the memory has been given back

    def use(self, hints_for: HintsFor, bowl_for: OutlineFor | None = None) -> None:
        """Tell what is known of the rig: the dice hints and the bowl's outline, each for a frame's width and height."""
        self._tray.hints_for = hints_for
        if bowl_for is not None:
            self._bowl.outline_for = bowl_for

    def expect(self, awaited: Awaited) -> None:
        self._awaited = awaited

    def read_again(self) -> None:
        """Report what lies there now, though nothing was thrown."""
        self._requests.put("again")

    def interrupt(self) -> None:
        """Frames were or will be missed: whatever lies still in the next one is old."""
        self._requests.put("interrupt")

    @property
    def idle(self) -> bool:
        """Whether all is still, and nothing is being waited for."""
        return self._watch is None or self._watch.idle

    def see(self, frame: Frame) -> list[Event]:
        awaited = self._tray.awaited = self._awaited
        watch = self._bowl if awaited.place is Place.BOWL else self._tray
        if frame.photo:
            self._watch = None
            return list(watch.read_photo(frame))
        self._take_requests(watch)
        if awaited.place is not self._place:
            self._place, self._swapping = awaited.place, True
            self._light.forget()
        gap_s, self._arrived_s = frame.time_s - self._arrived_s, frame.time_s
        last = self._last
        if watch is self._watch and last is not None and 0 <= gap_s <= GAP_S:
            if frame.time_s - last.time_s < (IDLE_INTERVAL_S if watch.idle else BUSY_INTERVAL_S):
                return []
            if frame.grey.shape == last.grey.shape:
                self._last = frame
                events = list(watch.see(frame))
                self._tidy_up(frame, watch.idle)
                return self._with_light(events, frame, watch.idle)
        watch.start(frame)
        self._watch, self._last = watch, frame
        self._light_s = frame.time_s - LIGHT_INTERVAL_S / 2  # a camera's exposure takes a moment to settle
        return []

    def finish(self) -> list[Event]:
        """The video has ended: dice that were settling have settled."""
        watch, self._watch = self._watch, None
        return list(watch.finish(self._last)) if watch is not None and self._last is not None else []

    def watch(self, source: FrameSource) -> Iterator[Event]:
        """Every event of a video or folder."""
        while (frame := source.read()) is not None:
            yield from self.see(frame)
        yield from self.finish()

    def _take_requests(self, watch: TrayWatch | BowlWatch) -> None:
        while True:
            try:
                request = self._requests.get_nowait()
            except Empty:
                return
            if request == "again":
                watch.read_again()
            else:
                self._watch = None

    def _tidy_up(self, frame: Frame, idle: bool) -> None:
        if not idle:
            self._busy_s = frame.time_s
        elif frame.time_s - self._busy_s > TIDY_AFTER_S:
            self._busy_s = math.inf
            give_back_memory()

    def _with_light(self, events: list[Event], frame: Frame, idle: bool) -> list[Event]:
        """A warning about the light comes before the throw that it bears on."""
        landed = [event.image for event in events if isinstance(event, TrayThrow | BowlRest)]
        if landed:
            self._swapping = False
        elif self._swapping or not idle or frame.time_s - self._light_s < LIGHT_INTERVAL_S:
            return events
        self._light_s = frame.time_s
        return [*self._light.check(landed[0] if landed else frame.full, frame.time_s), *events]
