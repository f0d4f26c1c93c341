"""Between the camera and the table: tell the watcher what is awaited, and bring what it sees to the table."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from firmware.frames import Frame, FrameSource
from station.recordings.marking import jpeg, marked
from station.runtime.calibration_service import CalibrationService
from station.runtime.events import EventBus, PhotoTaken, TraySeen
from station.runtime.live_view import LiveView
from station.runtime.profile_service import ProfileService
from station.runtime.readers import Readers
from station.runtime.status import StatusService
from station.runtime.storage import Storage
from station.runtime.table_service import TableService
from station.runtime.teaching_service import TeachingService
from station.table.answers import bowl, secret_dice, tray
from station.table.inputs import Awaited, Place
from station.table.model.transaction import Transaction
from station.table.refusal import NOT_STORED, Refusal
from station.table.wanted.turns import turns_at
from station.tracking.events import BowlRest, Event, Notice, SetDown, Settling, Taken, TrayThrow
from station.tracking.watcher import Task, Watcher
from station.views.awaiting import any_kind_will_do, awaited
from vision.dice.values import Die, Doubt
from vision.spheres.marks import mark_bowl

ONE_SPHERE = Awaited(Place.BOWL, spheres=(1, 0))


@dataclass
class Pipeline:
    """The camera's thread shows it frames, and the reading thread completes the tasks that they give."""

    watcher: Watcher
    readers: Readers
    profile: ProfileService
    storage: Storage
    table: TableService
    status: StatusService
    calibration: CalibrationService
    teaching: TeachingService
    live_view: LiveView
    events: EventBus
    _rolled_early: bool = field(default=False, init=False)  # the bowl changed while a choice was awaited
    _tray: TraySeen = field(default=TraySeen(), init=False)

    def steer(self) -> None:
        """Tell the watcher where to look, and for what. It is called whenever the table or the status changes."""
        state = self.table.snapshot.state
        wanted = ONE_SPHERE if self.teaching.sphere else awaited(state)
        self.watcher.expect(wanted)
        if self._rolled_early and (wanted.spheres or wanted.place is Place.TRAY):
            self._rolled_early = False
            if wanted.spheres and turns_at(state).first(None).play.bowls:
                self.watcher.read_again()  # the raised sphere was rolled in before both sides had chosen

    @property
    def idle(self) -> bool:
        return self.watcher.idle

    def begin(self, source: FrameSource) -> None:
        self.calibration.use_camera(source)
        self.watcher.interrupt()

    def see(self, frame: Frame) -> list[Task]:
        self.live_view.see(frame)
        self.teaching.cancel_if_abandoned()
        if self.calibration.takes(frame):
            self.watcher.interrupt()
            return []
        tasks = self.watcher.follow(frame)
        if self.watcher.idle:
            self.profile.watch_for_drift(frame)
        else:
            self.teaching.watch(frame)
        return tasks

    def finish(self) -> list[Task]:
        return self.watcher.conclude()

    def complete(self, task: Task) -> None:
        for event in task.run():
            self.handle(event)

    def handle(self, event: Event) -> None:
        if isinstance(event, Notice):
            self.status.warn(event.code, event.text)
        elif isinstance(event, TrayThrow):
            self._land(self._second_opinion(event))
            self.profile.learn_camera(event)
        elif isinstance(event, Taken):
            state = self.table.snapshot.state
            if state.secret_dice_in_view or any(each.rethrow for each in state.wanted.values()):
                self._transact(partial(tray.take_out, gone=event.gone, known_ids=self.watcher.ids_in_tray))
        elif isinstance(event, Settling):
            self._show(replace(self._tray, settling=event.dice, tumbled=event.tumbled))
        elif isinstance(event, SetDown):
            if event.ids and secret_dice.may_return(self.table.snapshot.state):
                self._transact(partial(secret_dice.note_set_down, ids=event.ids))
            self._show(replace(self._tray, set_down=len(event.ids)))
        elif isinstance(event, BowlRest) and self.teaching.sphere:
            self.teaching.add_roll(event.image)
        elif isinstance(event, BowlRest):
            self._rest(event)

    def _show(self, tray: TraySeen) -> None:
        self._tray = tray
        self.events.publish(tray)

    def _land(self, throw: TrayThrow) -> None:
        photo = self.storage.record(throw)
        in_tray = self.watcher.ids_in_tray
        self._transact(
            partial(tray.land, throw=throw, photo=photo, gone=throw.gone, known_ids=in_tray, time_s=throw.time_s)
        )
        picture = partial(marked, throw.image, throw.dice, throw.unexplained, throw.lying)
        self.events.publish(PhotoTaken(photo.name if photo else None, lambda: jpeg(picture())))

    def _second_opinion(self, throw: TrayThrow) -> TrayThrow:
        state = self.table.snapshot.state
        doubted = any(die.doubt is Doubt.OTHER_KIND for die in throw.dice)
        if not doubted or not any_kind_will_do(state, turns_at(state).first(None).play, len(throw.dice)):
            return throw
        hints = replace(throw.hints, kinds=frozenset(), count=None)
        seen = self.readers.read_dice(throw.image, hints).dice

        def again(die: Die) -> Die:
            near = (other for other in seen if math.dist(other.centre, die.centre) < min(die.box[2:]) / 3)
            return next(near, die)

        return replace(throw, dice=tuple(map(again, throw.dice)), hints=hints)

    def _rest(self, rest: BowlRest) -> None:
        table = self.table.snapshot
        found = bowl.awaiting(table.state)
        if found is None:
            self._rolled_early |= not rest.again
            return
        roll = bowl.counted(table.state, table.last) if rest.again else None
        count = len(roll.bowl.spheres) if roll and roll.bowl else found[1].spheres_a + found[1].spheres_b
        reading = self.readers.read_bowl(rest.image, count)
        shown = not bowl.is_merely_empty(table.state, reading, rest.again)
        photo = self.storage.record(rest, reading.to_json()) if shown else None
        self._transact(partial(bowl.rest, reading=reading, photo=photo, again=rest.again))
        if not (rest.again or table.state.awaits_a_secret):  # a map that changed would say which spheres were rolled
            self.teaching.refine_maps(rest.image, reading)
        if shown:
            self.events.publish(PhotoTaken(photo.name if photo else None, lambda: jpeg(mark_bowl(rest.image, reading))))

    def _transact(self, act: Callable[[Transaction], None]) -> None:
        try:
            self.table.transact(act)
        except ValueError as error:
            full = isinstance(error, Refusal) and error.status == NOT_STORED
            self.table.say(f"That throw was not {'stored' if full else 'counted'}: {error}")
