"""The button, the lamp, the status LED and the buzzer of a running station, and trying them out."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from firmware.pins import PinNumbers, Status, Tune, open_pins
from station.runtime.events import Update
from station.runtime.signals import Signals
from station.settings import Settings

DARK_S = 0.5


def pin_numbers(settings: Settings) -> PinNumbers:
    return PinNumbers(settings.button_pin, settings.lamp_pin, settings.led_pin, settings.buzzer_pin)


class PinService:
    def __init__(self, numbers: PinNumbers, press: Callable[[str], None], pin_factory: Any = None) -> None:
        self._press = press
        self._trial: threading.Event | None = None  # set by the button, which meanwhile gives no command
        self._pins = open_pins(
            numbers, partial(self._pressed, "read-again"), partial(self._pressed, "cancel"), pin_factory
        )
        self._signals = Signals(self._pins)
        self.faults = " ".join(self._pins.faults) or None
        self._pins.lamp.switch(True)

    def show(self, update: Update) -> None:
        self._signals.show(update)

    def try_out(self, wait_s: float) -> bool:
        """Blink the lamp and the LED, and sound the buzzer. Returns whether the button was pressed in time."""
        pins, self._trial = self._pins, threading.Event()
        trial = self._trial
        try:
            pins.status_led.show(Status.BUSY)
            pins.buzzer.play(Tune.QUESTION)
            pins.lamp.switch(False)
            time.sleep(DARK_S)
            pins.lamp.switch(True)
            return trial.wait(wait_s)
        finally:
            self._trial = None
            pins.status_led.show(self._signals.status)

    def close(self) -> None:
        self._pins.close()

    def _pressed(self, command_type: str) -> None:
        if trial := self._trial:
            trial.set()
        else:
            self._press(command_type)
