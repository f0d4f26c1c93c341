"""The one way in for commands, whether by HTTP, MQTT or the button: each goes to the service that obeys it."""

import json
import threading
from collections import deque
from dataclasses import dataclass
from functools import partial

from station.errors import describe
from station.runtime.calibration_service import CalibrationService
from station.runtime.demo import DemoCamera
from station.runtime.status import StatusService
from station.runtime.table_service import TableService
from station.runtime.teaching_service import TeachingService
from station.table import commands
from station.table.answers import secret_dice
from station.table.command_parsing import Sent, parse_command
from station.table.model.audience import Audience
from station.table.records import Roll
from station.table.refusal import FORBIDDEN, UNTIMELY, Refusal
from station.table.table import obey
from station.tracking.watcher import Watcher

RIG_COMMAND_IDS_KEPT = 1000  # those of the table's commands are kept in the history


@dataclass(frozen=True)
class Receipt:
    repeat: bool
    rolls: tuple[Roll, ...] = ()


class CommandService:
    def __init__(
        self,
        table: TableService,
        status: StatusService,
        calibration: CalibrationService,
        teaching: TeachingService,
        watcher: Watcher,
        demo: DemoCamera | None,
    ) -> None:
        self._table, self._status, self._calibration, self._teaching = table, status, calibration, teaching
        self._watcher, self._demo = watcher, demo
        self._rig_lock = threading.Lock()
        self._rig_command_ids: deque[str] = deque(maxlen=RIG_COMMAND_IDS_KEPT)

    def submit(self, sent: Sent, actor: Audience = Audience.PUBLIC) -> Receipt:
        """Raises Refusal, having changed nothing."""
        command = parse_command(sent)
        command_id = None if command.id in (None, "") else json.dumps(command.id)
        if not isinstance(command, commands.RigCommand):
            change = self._table.transact(partial(obey, command=command), command_id, actor)
            return Receipt(repeat=change is None, rolls=change.rolls if change else ())
        starts_reading = isinstance(command, commands.Calibrate | commands.TeachSphere) and command.action == "start"
        if starts_reading and self.secret_dice_in_view():
            raise Refusal("secret dice lie in view, and this would show them; take them out first", UNTIMELY)
        if command.type == "count-it" and actor is Audience.PUBLIC and self.tray_is_secret():
            raise Refusal("the dice in the tray may be secret, so only the game master can count them", FORBIDDEN)
        with self._rig_lock:
            if command_id in self._rig_command_ids:
                return Receipt(repeat=True)
            try:
                self._dispatch(command)
            except Refusal:
                raise
            except (ValueError, OSError) as error:
                raise Refusal(describe(error)) from error
            if command_id is not None:
                self._rig_command_ids.append(command_id)
            return Receipt(repeat=False)

    def secret_dice_in_view(self) -> bool:
        return secret_dice.lie_in_view(self._table.snapshot.state, self._watcher.ids_in_tray)

    def tray_is_secret(self) -> bool:
        """Whether secret dice lie there, or may land at any moment."""
        return self._table.snapshot.state.awaits_a_secret or self.secret_dice_in_view()

    def press(self, command_type: str) -> None:
        """A button has nobody to reply to, so a refusal goes on the screen."""
        try:
            self.submit({"type": command_type})
        except Refusal as refusal:
            self._table.say(str(refusal))

    def _dispatch(self, command: commands.RigCommand) -> None:
        # Calibration and teaching both take the camera, and starting one must not wipe the work done in the other.
        match command:
            case commands.Calibrate(action="start"):
                self._require_camera()
                self._require_no_sphere_rolls()
                self._teaching.cancel()
                self._calibration.start()
            case commands.Calibrate():
                self._calibration.act(command)
            case commands.TeachSphere(action="start", owner=owner):
                if owner is None:
                    raise Refusal("say whose sphere it is, as the owner")
                self._require_no_sphere_rolls()
                if self._calibration.session:
                    raise Refusal("the camera is being calibrated; finish or cancel that first", UNTIMELY)
                self._teaching.start(owner)
            case commands.TeachSphere(action="save"):
                self._teaching.save()
            case commands.TeachSphere():
                self._teaching.cancel()
            case commands.ForgetSphere():
                self._teaching.forget_sphere(command.name)
            case commands.ForgetLesson():
                self._teaching.forget_lesson(str(command.lesson))
            case commands.Nudge(type="read-again"):
                if self._status.current.camera.status != "watching":
                    raise Refusal("there is no picture from the camera; type the dice instead", UNTIMELY)
                self._watcher.read_again()
            case commands.Nudge(type="count-it"):
                self._require_camera()
                if not self._watcher.set_down_ids:
                    raise Refusal("no die has been set down since the last throw; throw it, or type it in", UNTIMELY)
                self._watcher.count_set_down()
            case commands.Nudge():
                if self._demo is None:
                    raise Refusal("only the demo can throw dice; start the station with --demo", UNTIMELY)
                self._demo.throw_now()

    def _require_no_sphere_rolls(self) -> None:
        if (sphere := self._teaching.sphere) and sphere.status.rolls:
            raise Refusal(f"{sphere.status.owner}'s sphere is being taught; save or cancel that first", UNTIMELY)

    def _require_camera(self) -> None:
        if self._status.current.camera.status not in ("watching", "starting"):
            raise Refusal("this needs the camera, and there is no picture from it", UNTIMELY)
