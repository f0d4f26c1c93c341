"""What the lamp, the status LED and the buzzer can be asked to do, whatever drives them."""

from enum import Enum, auto
from typing import Protocol


class Status(Enum):
    OFF = auto()
    READY = auto()
    BUSY = auto()
    ASKING = auto()
    FAULT = auto()


class Tune(Enum):
    RESULT = auto()
    QUESTION = auto()
    FAULT = auto()


class Lamp(Protocol):
    def switch(self, on: bool) -> None: ...


class StatusLed(Protocol):
    def show(self, status: Status) -> None: ...


class Buzzer(Protocol):
    def play(self, tune: Tune) -> None:
        """Returns at once."""


class Unwired:
    """Stands in for any output that is not there."""

    def switch(self, on: bool) -> None:
        pass

    def show(self, status: Status) -> None:
        pass

    def play(self, tune: Tune) -> None:
        pass
