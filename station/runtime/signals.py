"""The status LED and the buzzer follow the state."""

from firmware.outputs import Status, Tune
from firmware.pins import Pins
from station.feed.state import State
from station.runtime.events import Update

FAULTS = frozenset({"camera", "disk"})  # warnings that stop play


class Signals:
    def __init__(self, pins: Pins) -> None:
        self._pins = pins
        self.status = Status.OFF
        self._asked: set[int] = set()

    def show(self, update: Update) -> None:
        for roll in update.rolls:
            if roll.change in ("rolled", "completed"):
                self._pins.buzzer.play(Tune.RESULT)
        status, asked = _status(update.state), {question.id for question in update.state.questions}
        if status is Status.FAULT and self.status is not Status.FAULT:
            self._pins.buzzer.play(Tune.FAULT)
        elif asked - self._asked:
            self._pins.buzzer.play(Tune.QUESTION)
        if status is not self.status:
            self._pins.status_led.show(status)
        self.status, self._asked = status, asked


def _status(state: State) -> Status:
    if any(warning.code in FAULTS for warning in state.warnings):
        return Status.FAULT
    if state.questions or any(waiting.options for waiting in state.awaiting):
        return Status.ASKING
    working = state.claiming or state.teaching or state.calibration
    return Status.BUSY if working or any(waiting.begun for waiting in state.awaiting) else Status.READY
