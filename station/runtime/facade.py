"""The running station, as the pages, the feed and the button use it. Every method may be called from any thread."""

import json
import threading
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from station.errors import describe
from station.feed.broker import Broker
from station.recordings.store import Recordings
from station.runtime.calibration_service import Workshop
from station.runtime.demo import DemoCamera
from station.runtime.odds_service import Chances
from station.runtime.pipeline import Lookout
from station.runtime.projection import Projection, Viewer
from station.runtime.rig import Rig
from station.runtime.table_service import Keeper, Listener
from station.settings import Settings
from station.table import commands, plays, table
from station.table.refusal import UNTIMELY, Refusal

RIG_COMMAND_IDS_KEPT = 1000

Json = dict[str, Any]


class Station:
    """Made by `station.runtime.assembly.assemble`."""

    def __init__(
        self, settings: Settings, keeper: Keeper, rig: Rig, recordings: Recordings, demo: DemoCamera | None
    ) -> None:
        self.id, self.settings, self.history = settings.id, settings, keeper.history
        self.broker: Broker | None = None  # the one that it publishes to, built in or not
        self._keeper, self._rig, self._demo = keeper, rig, demo
        self._recordings = recordings
        self._workshop = Workshop(rig, keeper, self._recordings)
        self._chances = Chances(keeper, rig)
        self.pipeline = Lookout(keeper, rig, self._workshop, self._recordings, demo)
        self._rig_lock = threading.Lock()
        self._rig_command_ids: deque[str] = deque(maxlen=RIG_COMMAND_IDS_KEPT)
        keeper.odds = self._chances.peek
        keeper.refresh()

    def seen_by(self, viewer: Viewer) -> Projection:
        return Projection(viewer, self)

    @property
    def public(self) -> Projection:
        return self.seen_by(Viewer.PUBLIC)

    def close(self) -> None:
        self._workshop.close()
        self._chances.close()

    def submit(self, sent: bytes | str | Json) -> Json:
        """Obey a command. Once this returns, what it did is on disk. Raises Refusal, having changed nothing."""
        command = commands.parse_command(sent)
        command_id = None if command.id in (None, "") else json.dumps(command.id)
        if isinstance(command, commands.RigCommand):
            return {"ok": True, "repeat": not self._work_the_rig(command, command_id), "rolls": []}
        turn = self._keeper.take_turn(partial(table.obey, command=command), command_id)
        for lesson in turn.confirmed if turn else ():
            self._workshop.learn(lesson)
        rolls = [roll.model_dump(mode="json") for roll in turn.rolls] if turn else []
        return {"ok": True, "repeat": turn is None, "rolls": rolls}

    def state(self) -> Json:
        return self._keeper.state()

    def listen(self, listener: Listener) -> Callable[[], None]:
        """`listener("roll" | "state", payload)` hears every change, and must not block. Returns how to stop."""
        return self._keeper.listen(listener)

    def odds(self, game: str, check: str, params: Mapping[str, Any] | None = None, player: str | None = None) -> Json:
        """The odds that a player would have. It may take a second. Raises RuleError."""
        return self._chances.wait_for(plays.new_play(self._keeper.table, game, check, params or {}, player))

    def photo(self, name: str) -> bytes | None:
        """An unmarked JPEG, or None once it has been deleted to make room."""
        return self._recordings.photo(name)

    def live_view(self) -> bytes | None:
        return self.pipeline.live_view()

    def lessons(self) -> list[Json]:
        taught = self._rig.taught_dice
        return [lesson.to_json() for lesson in taught.lessons()] if taught else []

    def lesson_picture(self, lesson: str) -> bytes | None:
        taught = self._rig.taught_dice
        return taught.picture(lesson) if taught else None

    def sphere_map(self) -> bytes | None:
        return self._workshop.sphere_map

    def _work_the_rig(self, command: commands.RigCommand, command_id: str | None) -> bool:
        with self._rig_lock:
            if command_id in self._rig_command_ids:
                return False
            try:
                self._dispatch(command)
            except Refusal:
                raise
            except (ValueError, OSError) as error:
                raise Refusal(describe(error)) from error
            if command_id is not None:
                self._rig_command_ids.append(command_id)
            return True

    def _dispatch(self, command: commands.RigCommand) -> None:
        if isinstance(command, commands.Calibrate):
            self._workshop.calibrate(command)
        elif isinstance(command, commands.TeachSphere):
            self._workshop.teach_sphere(command)
        elif isinstance(command, commands.ForgetSphere):
            self._workshop.forget_sphere(command.name)
        elif isinstance(command, commands.ForgetLesson):
            self._workshop.forget_lesson(str(command.lesson))
        elif command.type == "read-again":
            if self.state()["camera"]["status"] != "watching":
                raise Refusal("there is no picture from the camera; type the dice instead", UNTIMELY)
            self.pipeline.watcher.read_again()
        elif self._demo:
            self._demo.throw_now()
        else:
            raise Refusal("only the demo can throw dice; start the station with --demo", UNTIMELY)
