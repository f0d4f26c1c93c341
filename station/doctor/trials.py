"""The test behind each part of Setup's form, tried in the running station, on settings that need not be saved yet."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

from calibration.profile import Profile
from station.doctor.broker import check_broker
from station.doctor.diagnosis import Diagnosis
from station.doctor.hardware import check_source, in_running_station, wiring
from station.feed.webhook import Webhook, WebhookError
from station.runtime.appliance.camera_meter import flicker
from station.runtime.appliance.facade import Appliance
from station.runtime.appliance.pin_service import pin_numbers
from station.settings import Settings

MOST_FLICKER = 0.01  # a camera's own noise gives a few times less
BUTTON_S, BLINK_S = 8, 2
TEST_MESSAGE = {"title": "Dice Station", "description": "This is a test. Public rolls will be posted here."}


@dataclass(frozen=True)
class Trial:
    appliance: Appliance
    state: dict[str, Any]
    wanted: Settings

    def camera(self) -> Diagnosis:
        running = self.appliance.settings
        if (self.wanted.source or "picamera") != (running.source or "picamera"):
            return check_source(self.wanted, Profile())[0]
        return in_running_station(running, self.state, self.appliance.camera.facts()).camera

    def mains(self) -> Diagnosis:
        hertz = self.appliance.settings.mains_hz
        if self.wanted.mains_hz != hertz:
            return _unsaved("mains")
        watching = self.state["camera"]["status"] == "watching"
        if not watching or not (pictures := self.appliance.camera.sample()):
            return Diagnosis("mains", "note", "flicker shows only on camera, and there is no picture. Mend that first.")
        if (share := flicker(pictures)) > MOST_FLICKER:
            remedy = f"Try {110 - hertz} Hz and calibrate again, and switch off any dimmed lamp."
            return Diagnosis("mains", "fault", f"at {hertz} Hz the picture flickers by {share:.0%}. {remedy}")
        return Diagnosis("mains", "ok", f"at {hertz} Hz the picture does not flicker")

    def broker(self) -> Diagnosis:
        return check_broker(self.wanted)

    def discord(self) -> Diagnosis:
        if self.wanted.discord_webhook is None:
            return Diagnosis("discord", "note", "no webhook is set. Copy its address from the channel's Integrations.")
        with closing(Webhook(self.wanted.discord_webhook)) as webhook:
            try:
                webhook.send(TEST_MESSAGE, None)
            except WebhookError as error:
                remedy = "Check that the station has the internet, and copy the webhook's address again."
                return Diagnosis("discord", "fault", f"the message was not taken ({error}). {remedy}")
        return Diagnosis("discord", "ok", "a test message is now in the channel")

    def pins(self) -> Diagnosis:
        numbers, pins = pin_numbers(self.appliance.settings), self.appliance.pins
        if pin_numbers(self.wanted) != numbers:
            return _unsaved("pins")
        if pins.faults:
            return Diagnosis("pins", "fault", pins.faults)
        if not numbers.wired():
            return Diagnosis("pins", "ok", "none are set")
        has_button = numbers.button is not None
        if not pins.try_out(BUTTON_S if has_button else BLINK_S) and has_button:
            remedy = f"Test again and press it, or check that it joins GPIO {numbers.button} to ground."
            return Diagnosis("pins", "note", f"the button was not pressed within {BUTTON_S} seconds. {remedy}")
        return Diagnosis("pins", "ok", f"tried: {wiring(numbers)}")


def _unsaved(name: str) -> Diagnosis:
    return Diagnosis(name, "note", "this is tested on the running station. Save it first, then test again.")
