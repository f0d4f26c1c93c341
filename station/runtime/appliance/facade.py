"""The machine and the hardware of a running station, as Setup's routes reach them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from firmware import power
from firmware.wifi import Wifi
from station.runtime.appliance.camera_meter import CameraMeter
from station.runtime.appliance.clock import Clock
from station.runtime.appliance.pin_service import PinService
from station.runtime.appliance.wifi_service import WifiService
from station.settings import Settings


@dataclass(frozen=True)
class Machine:
    """How the machine itself is asked. A test gives stand-ins, so that the real one is left alone."""

    wifi: Wifi = field(default_factory=Wifi)
    clock: Clock = field(default_factory=Clock)
    switch_power: Callable[[power.Action], None] = power.switch


THIS_MACHINE = Machine()  # one for the process, so that a browser's time outlasts a restart


@dataclass(frozen=True)
class Appliance:
    settings: Settings
    machine: Machine
    camera: CameraMeter
    pins: PinService
    wifi: WifiService | None  # None unless the machine is the station's own
