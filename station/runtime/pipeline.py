"""Between the camera and the table: tell the watcher what is awaited, and bring what it sees to the table."""

import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from firmware.cameras import LockableCamera
from firmware.frames import Frame, FrameSource
from station.errors import describe
from station.recordings.marking import jpeg, marked
from station.recordings.store import Recordings
from station.runtime.calibration_service import Workshop
from station.runtime.demo import DemoCamera
from station.runtime.rig import Rig
from station.runtime.table_service import Keeper
from station.table import awaiting, bowl, plays, throws
from station.table.records import Photo
from station.table.refusal import NOT_STORED, Refusal
from station.table.transaction import Transaction
from station.tracking.events import Awaited, BowlRest, Event, Notice, Place, TrayThrow, WantedDice
from station.tracking.watcher import Watcher
from vision.dice.values import Die, Doubt
from vision.pixels import Image
from vision.spheres.marks import mark_bowl

LIVE_VIEW_PX = 960
LIVE_VIEW_EVERY_S, LIVE_VIEW_KEPT_UP_S = 0.2, 3.0
WAITS_FOR_A_TAP = ("owner", "sides", "contact", "bowl-sides")


class Lookout:
    def __init__(
        self, keeper: Keeper, rig: Rig, workshop: Workshop, recordings: Recordings, demo: DemoCamera | None
    ) -> None:
        self.send_photo: Callable[[Callable[[], bytes]], None] = lambda encode: None
        self.watcher = Watcher(rig.read_dice)
        self.watcher.use(rig.dice_hints, rig.bowl_outline)
        self._keeper, self._rig, self._workshop, self._recordings, self._demo = keeper, rig, workshop, recordings, demo
        self._glimpse: Image | None = None
        self._glimpsed_s = self._wanted_s = -math.inf
        self._rolled_early = False  # the bowl changed while a choice was awaited
        keeper.listen(self._expect)
        self._expect("state", keeper.state())

    def live_view(self) -> bytes | None:
        """Full frames are fetched only while someone is looking, so the first call may find none."""
        self._wanted_s = time.monotonic()
        self._workshop.attend()
        if session := self._workshop.calibration:
            return session.live_jpeg()
        glimpse = self._glimpse
        fresh = glimpse is not None and self._wanted_s - self._glimpsed_s < LIVE_VIEW_KEPT_UP_S
        return jpeg(glimpse, LIVE_VIEW_PX) if fresh and glimpse is not None else None

    @property
    def idle(self) -> bool:
        return self.watcher.idle

    def begin(self, source: FrameSource) -> None:
        self._workshop.camera = source if isinstance(source, LockableCamera) else None
        if self._workshop.calibration and self._workshop.camera:
            self._workshop.abandon()  # its locked settings were those of the camera that was lost
        self.watcher.interrupt()

    def see(self, frame: Frame) -> None:
        now_s = time.monotonic()
        if now_s - self._wanted_s > LIVE_VIEW_KEPT_UP_S:
            self._glimpse = None
        elif now_s - self._glimpsed_s >= LIVE_VIEW_EVERY_S:
            self._glimpse, self._glimpsed_s = frame.full, now_s
        if self._workshop.see(frame):
            self.watcher.interrupt()
            return
        for event in self.watcher.see(frame):
            self.handle(event)
        self._rig.watch_for_drift(frame)

    def finish(self) -> None:
        for event in self.watcher.finish():
            self.handle(event)

    def handle(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._keeper.warn(event.code, event.text)
        elif isinstance(event, TrayThrow):
            self._land(event)
        elif isinstance(event, BowlRest) and self._workshop.teaching:
            self._workshop.show_sphere(event.image)
        elif isinstance(event, BowlRest):
            self._rest(event)

    def _land(self, throw: TrayThrow) -> None:
        throw = self._second_opinion(throw)
        self._take_turn(partial(throws.land, throw=throw, photo=self._record(throw)))
        self.send_photo(lambda: jpeg(marked(throw.image, throw.dice, throw.unexplained, throw.lying)))

    def _second_opinion(self, throw: TrayThrow) -> TrayThrow:
        """A check that was merely left armed has no say in what kind a die is."""
        table = self._keeper.table
        if not any(die.doubt is Doubt.OTHER_KIND for die in throw.dice) or table.insists(plays.play_for(table, None)):
            return throw
        hints = replace(throw.hints, kinds=frozenset(), count=None)
        seen = self._rig.read_dice(throw.image, hints).dice

        def again(die: Die) -> Die:
            near = (other for other in seen if math.dist(other.centre, die.centre) < min(die.box[2:]) / 3)
            return next(near, die)

        return replace(throw, dice=tuple(map(again, throw.dice)), hints=hints)

    def _rest(self, rest: BowlRest) -> None:
        table = self._keeper.table
        found = bowl.awaiting(table)
        if found is None:
            self._rolled_early |= not rest.again
            return
        roll = bowl.counted(table, self._keeper.history.latest()) if rest.again else None
        count = len(roll.bowl.spheres) if roll and roll.bowl else found[1].spheres_a + found[1].spheres_b
        reading = self._rig.read_bowl(rest.image, count)
        playable = reading.playable and bool(reading.spheres)
        photo = self._record(rest, reading.to_json()) if playable else None
        self._take_turn(partial(bowl.rest, reading=reading, photo=photo, again=rest.again))
        if playable:
            self.send_photo(lambda: jpeg(mark_bowl(rest.image, reading)))

    def _take_turn(self, act: Callable[[Transaction], None]) -> None:
        try:
            self._keeper.take_turn(act)
        except ValueError as error:
            full = isinstance(error, Refusal) and error.status == NOT_STORED
            self._keeper.say(f"That throw was not {'stored' if full else 'counted'}: {error}")

    def _record(self, event: TrayThrow | BowlRest, reading_json: dict[str, Any] | None = None) -> Photo | None:
        """The roll goes on without its photo if the disk will not take it."""
        name, fault = None, None
        try:
            name = self._recordings.save(event, reading_json)
        except OSError as error:
            fault = (
                f"Photos are short of room ({error.strerror or describe(error)}); free some space. Rolls come first."
            )
            with contextlib.suppress(OSError):
                name = self._recordings.save(event, reading_json) if self._recordings.make_room() else None
        self._keeper.warn("photos", fault)
        height, width = event.image.shape[:2]
        return Photo(name=name, width=width, height=height) if name else None

    def _expect(self, kind: str, state: dict[str, Any]) -> None:
        if kind != "state":
            return
        awaited = Awaited(Place.BOWL, spheres=(1, 0)) if state["teaching"] else awaiting.awaited(self._keeper.table)
        self.watcher.expect(awaited)
        if self._rolled_early and (awaited.spheres or awaited.place is Place.TRAY):
            self._rolled_early = False
            if awaited.spheres and state["awaiting"] and state["awaiting"][0]["bowl"]:
                self.watcher.read_again()  # the raised sphere was rolled in before both sides had chosen
        if self._demo:
            choosing = bool(state["awaiting"] and state["awaiting"][0]["options"]) and not state["teaching"]
            asking = any(question["type"] in WAITS_FOR_A_TAP for question in state["questions"])
            self._demo.expect(None if choosing or asking or state["calibration"] else self._for_demo(awaited, state))

    def _for_demo(self, awaited: Awaited, state: dict[str, Any]) -> Awaited:
        """The demo throws a player's own colour, and can only throw dice of a colour that exists."""
        front = state["awaiting"][0] if state["awaiting"] else {"needs": {}}
        name = front.get("opponent" if front["needs"].get("side") == "b" else "player")
        table = self._keeper.table
        anyone = None if name or table.claiming else next((each for each in table.players if each.colours), None)
        player = table.player(name) or anyone
        own = next((each.colour for each in player.colours if each.colour != "other"), None) if player else None
        wanted = awaited.dice or ((WantedDice("d6", 3),) if own and awaited.place is Place.TRAY else ())
        dice = [
            replace(each, colour=None if each.colour and each.colour.startswith("not ") else each.colour or own)
            for each in wanted
        ]
        return replace(awaited, dice=tuple(dice))
