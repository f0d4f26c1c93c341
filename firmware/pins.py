"""The button, lamp, status LED and buzzer. Each is optional: what is not wired, or fails to open, does nothing."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from firmware.outputs import Buzzer, Lamp, Status, StatusLed, Tune, Unwired

__all__ = ["PinNumbers", "Pins", "Status", "Tune", "open_pins"]

HEADER_PINS = range(2, 28)  # GPIO 0 and 1 belong to a HAT's memory


@dataclass(frozen=True)
class PinNumbers:
    """GPIO (BCM) numbers, not positions on the header."""

    button: int | None = None
    lamp: int | None = None
    status_led: int | None = None
    buzzer: int | None = None

    def wired(self) -> dict[str, int]:
        return {part: number for part, number in vars(self).items() if number is not None}


@dataclass
class Pins:
    lamp: Lamp = field(default_factory=Unwired)
    status_led: StatusLed = field(default_factory=Unwired)
    buzzer: Buzzer = field(default_factory=Unwired)
    faults: tuple[str, ...] = ()  # one line for each part that is set but does not work
    _opened: ExitStack = field(default_factory=ExitStack, repr=False)  # also keeps the button alive

    def close(self) -> None:
        """Switch everything off and give the pins back."""
        self.lamp = self.status_led = self.buzzer = Unwired()
        self._opened.close()


def open_pins(
    numbers: PinNumbers,
    on_tap: Callable[[], object] = lambda: None,
    on_hold: Callable[[], object] = lambda: None,
    pin_factory: Any = None,
) -> Pins:
    """Open what is wired. Never raises: see `faults`. The callbacks come on gpiozero's threads."""
    pins, wired = Pins(), numbers.wired()
    if not wired:
        return pins
    from firmware import gpio  # a station with nothing wired never loads gpiozero

    try:
        factory = pin_factory or pins._opened.enter_context(gpio.header_factory())
    except gpio.NoPinsError as error:
        pins.faults = (str(error),)
        return pins

    outputs: dict[str, Any] = {"lamp": gpio.GpioLamp, "status_led": gpio.GpioStatusLed, "buzzer": gpio.GpioBuzzer}
    holders: dict[int, str] = {}
    for part, number in wired.items():
        name = part.replace("_led", " LED")
        try:
            if number not in HEADER_PINS:
                raise ValueError(f"the header has GPIO {HEADER_PINS[0]} to {HEADER_PINS[-1]}")
            if number in holders:
                raise ValueError(f"the {holders[number]} has that pin")
            if part == "button":
                device = gpio.GpioButton(number, factory, on_tap, on_hold)
            else:
                device = outputs[part](number, factory)
                setattr(pins, part, device)
        except Exception as error:  # lgpio's errors share no base class with gpiozero's
            pins.faults += (
                f"The {name} on GPIO {number} is off: {error}. "
                "Stop whatever else uses the pin, or give it another in the settings.",
            )
        else:
            holders[number] = name
            pins._opened.callback(device.close)
    return pins
