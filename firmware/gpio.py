"""The parts on the Pi's header, through gpiozero. Each docstring gives the wiring."""

import contextlib
import logging
import os
import queue
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gpiozero
from gpiozero.tones import Tone

from firmware.outputs import Status, Tune

log = logging.getLogger(__name__)

HEADER_CHIP_LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")  # Pi 5, Pi 4, older
BOUNCE_S = 0.03  # lgpio reports an edge only after this long, so more would lose quick taps
HOLD_S = 1.0
BLINKS_S = {Status.BUSY: (0.1, 0.1), Status.ASKING: (0.5, 0.5), Status.FAULT: (0.1, 1.0)}  # on, off
NOTES_HZ_S = {
    Tune.RESULT: ((1047, 0.06), (1568, 0.09)),
    Tune.QUESTION: ((880, 0.08), (1175, 0.08), (880, 0.08)),
    Tune.FAULT: ((330, 0.4),),
}


class NoPinsError(OSError):
    """This machine's pins cannot be reached at all."""


@contextlib.contextmanager
def header_factory(devices: Path = Path("/dev")) -> Iterator[Any]:
    """gpiozero's driver for the 40-pin header. Only lgpio drives a Pi 5, so there is no falling back."""
    try:
        if os.environ.get("GPIOZERO_PIN_FACTORY"):  # gpiozero's own way to choose, such as "mock"
            gpiozero.Device.ensure_pin_factory()
            factory = gpiozero.Device.pin_factory
        else:
            import lgpio
            from gpiozero.pins.lgpio import LGPIOFactory

            factory = LGPIOFactory(chip=find_header_chip(lgpio, devices))
    except ImportError as error:
        raise NoPinsError(
            f"The pins are off: {error}. On a Pi, install python3-lgpio with apt; elsewhere, unset the pins."
        ) from error
    except NoPinsError:
        raise
    except Exception as error:  # importing lgpio makes a pipe in the working directory
        raise NoPinsError(f"The pins are off: {error}. Start from a folder that you may write to.") from error
    try:
        yield factory
    finally:
        factory.close()


def find_header_chip(lgpio: Any, devices: Path) -> int:
    """The header's chip has changed its number between kernels, but never its label."""
    for device in sorted(devices.glob("gpiochip[0-9]*")):
        number = int(device.name.removeprefix("gpiochip"))
        with contextlib.suppress(lgpio.error):
            handle = lgpio.gpiochip_open(number)
            try:
                _status, _lines, _name, label = lgpio.gpio_get_chip_info(handle)
            finally:
                lgpio.gpiochip_close(handle)
            if label in HEADER_CHIP_LABELS:
                return number
    raise NoPinsError(
        "The pins are off: no Raspberry Pi header could be opened. "
        "On a Pi, add this user to the gpio group; elsewhere, unset the pins."
    )


class GpioButton:
    """A push button between the pin and ground."""

    def __init__(self, number: int, factory: Any, on_tap: Callable[[], object], on_hold: Callable[[], object]):
        self._on_tap, self._on_hold = on_tap, on_hold
        self._awaits_release = False  # a hold also ends in a release, which must not count as a tap
        self._button = gpiozero.Button(number, bounce_time=BOUNCE_S, hold_time=HOLD_S, pin_factory=factory)
        self._button.when_pressed = self._pressed
        self._button.when_held = lambda: self._finish(self._on_hold)
        self._button.when_released = lambda: self._finish(self._on_tap)

    def _pressed(self) -> None:
        self._awaits_release = True

    def _finish(self, callback: Callable[[], object]) -> None:
        if not self._awaits_release:
            return
        self._awaits_release = False
        try:
            callback()
        except Exception:  # it would end the thread that watches the pin
            log.exception("The button's action failed")

    def close(self) -> None:
        self._button.close()


class GpioLamp:
    """White 5 V LEDs behind a logic-level MOSFET. Never dimmed: software PWM shows as bands in the picture."""

    def __init__(self, number: int, factory: Any):
        self._gate = gpiozero.DigitalOutputDevice(number, pin_factory=factory)

    def switch(self, on: bool) -> None:
        self._gate.value = on

    def close(self) -> None:
        self._gate.off()
        self._gate.close()


class GpioStatusLed:
    """An LED and a 330 ohm resistor between the pin and ground."""

    def __init__(self, number: int, factory: Any):
        self._led = gpiozero.LED(number, pin_factory=factory)
        self._status = Status.OFF
        self._lock = threading.Lock()

    def show(self, status: Status) -> None:
        with self._lock:
            if status is self._status:
                return  # starting the blink again would hide its rhythm
            self._status = status
            if status in BLINKS_S:
                self._led.blink(*BLINKS_S[status])
            else:
                self._led.value = status is Status.READY

    def close(self) -> None:
        self.show(Status.OFF)
        self._led.close()


class GpioBuzzer:
    """A passive piezo and a 220 ohm resistor between the pin and ground."""

    def __init__(self, number: int, factory: Any):
        self._buzzer = gpiozero.TonalBuzzer(number, octaves=2, pin_factory=factory)  # 110 to 1760 Hz
        self._waiting: queue.Queue[Tune | None] = queue.Queue(maxsize=1)
        self._closing = threading.Event()
        self._player = threading.Thread(target=self._play_tunes, name="buzzer", daemon=True)
        self._player.start()

    def play(self, tune: Tune) -> None:
        with contextlib.suppress(queue.Full):  # a late beep is worse than none
            self._waiting.put_nowait(tune)

    def _play_tunes(self) -> None:
        while (tune := self._waiting.get()) and not self._closing.is_set():
            for frequency_hz, duration_s in NOTES_HZ_S[tune]:
                self._buzzer.play(Tone(frequency=frequency_hz))
                self._closing.wait(duration_s)
            self._buzzer.stop()

    def close(self) -> None:
        self._closing.set()
        with contextlib.suppress(queue.Full):
            self._waiting.put_nowait(None)
        self._player.join(timeout=2)
        self._buzzer.close()
