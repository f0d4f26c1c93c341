import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import gpiozero
import pytest
from gpiozero.pins.mock import MockFactory, MockPWMPin

from firmware import gpio
from firmware.pins import PinNumbers, Status, Tune, open_pins
from tests.support.mosquitto import wait_until


@pytest.fixture
def factory():
    factory = MockFactory(pin_class=MockPWMPin)
    yield factory
    factory.reset()


def levels(pin):
    return [state.state for state in pin.states]


def test_with_nothing_wired_everything_may_be_called():
    with closing(open_pins(PinNumbers())) as pins:
        pins.lamp.switch(True)
        pins.status_led.show(Status.FAULT)
        pins.buzzer.play(Tune.RESULT)
        assert pins.faults == ()


def test_a_tap_is_not_a_hold_and_a_hold_is_not_a_tap(factory, monkeypatch):
    heard = []
    actions = {"on_tap": lambda: heard.append("tap"), "on_hold": lambda: heard.append("hold")}
    for hold_s in (600, 0.01):
        monkeypatch.setattr(gpio, "HOLD_S", hold_s)
        with closing(open_pins(PinNumbers(button=17), pin_factory=factory, **actions)):
            factory.pin(17).drive_low()
            if hold_s < 1:
                wait_until(lambda: "hold" in heard)
            factory.pin(17).drive_high()
    assert heard == ["tap", "hold"]


def test_the_button_outlives_an_action_that_fails(factory, monkeypatch, caplog):
    monkeypatch.setattr(gpio, "HOLD_S", 600)
    with closing(open_pins(PinNumbers(button=17), on_tap=lambda: 1 / 0, pin_factory=factory)):
        for _ in range(2):
            factory.pin(17).drive_low()
            factory.pin(17).drive_high()
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError] * 2


def test_the_lamp_is_never_dimmed_and_goes_out_at_the_end(factory):
    pin = factory.pin(18)
    with closing(open_pins(PinNumbers(lamp=18), pin_factory=factory)) as pins:
        pins.lamp.switch(True)
        assert pin.frequency is None
    pins.lamp.switch(True)
    assert levels(pin) == [0, 1, 0]


def test_the_led_is_steady_when_ready_and_blinks_when_busy(factory):
    pin = factory.pin(27)
    with closing(open_pins(PinNumbers(status_led=27), pin_factory=factory)) as pins:
        pins.status_led.show(Status.READY)
        assert levels(pin) == [0, 1]
        pins.status_led.show(Status.BUSY)
        wait_until(lambda: len(pin.states) >= 5)
        pins.status_led.show(Status.OFF)
        assert pin.state == 0


@pytest.mark.parametrize("tune", Tune)
def test_each_tune_sounds_its_notes_and_ends_in_silence(factory, monkeypatch, tune):
    pin, threads = factory.pin(22), set(threading.enumerate())
    notes_hz, play = [], gpiozero.TonalBuzzer.play
    monkeypatch.setattr(gpiozero.TonalBuzzer, "play", lambda *call: (play(*call), notes_hz.append(pin.frequency)))
    with closing(open_pins(PinNumbers(buzzer=22), pin_factory=factory)) as pins:
        pins.buzzer.play(tune)
        wait_until(lambda: notes_hz and pin.frequency is None)
    assert notes_hz == pytest.approx([hertz for hertz, _ in gpio.NOTES_HZ_S[tune]])
    assert set(threading.enumerate()) <= threads


def test_a_part_that_fails_is_named_and_the_rest_work(factory):
    with (
        gpiozero.LED(27, pin_factory=factory),
        closing(open_pins(PinNumbers(button=1, lamp=18, status_led=27, buzzer=18), pin_factory=factory)) as pins,
    ):
        pins.lamp.switch(True)
        assert factory.pin(18).state == 1
    button, led, buzzer = pins.faults
    assert "button on GPIO 1" in button and "2 to 27" in button
    assert "status LED on GPIO 27" in led and "in use" in led
    assert "the lamp has that pin" in buzzer


def test_without_lgpio_the_pins_are_off_with_a_remedy(monkeypatch):
    monkeypatch.delenv("GPIOZERO_PIN_FACTORY", raising=False)
    monkeypatch.setitem(sys.modules, "lgpio", None)
    (fault,) = open_pins(PinNumbers(lamp=18, button=17)).faults
    assert "python3-lgpio" in fault


@pytest.mark.parametrize(("label", "number"), [("pinctrl-rp1", 4), ("pinctrl-rp1", 15), ("pinctrl-bcm2711", 0)])
def test_the_header_is_found_by_its_label(tmp_path, label, number):
    labels, still_open = {10: "gpio-brcmstb@107d508500", 11: None, number: label}, set()
    for chip in labels:
        (tmp_path / f"gpiochip{chip}").touch()

    def open_chip(chip):
        if labels[chip] is None:
            raise PermissionError
        still_open.add(chip)
        return chip

    lgpio = SimpleNamespace(
        error=PermissionError,
        gpiochip_open=open_chip,
        gpiochip_close=still_open.remove,
        gpio_get_chip_info=lambda chip: [0, 54, f"gpiochip{chip}", labels[chip]],
    )
    assert (gpio.find_header_chip(lgpio, tmp_path), still_open) == (number, set())
    labels[number] = None
    with pytest.raises(gpio.NoPinsError, match="gpio group"):
        gpio.find_header_chip(lgpio, tmp_path)
