"""What every camera shares: settings that any thread may ask for and the reading thread applies."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping

from firmware.frames import Frame, SourceError

LONGEST_EXPOSURE_US = 32_000  # must fit a frame at 30 a second
COLOUR_GAIN_RANGE = (0.2, 8.0)

Settings = dict[str, float]


class CameraError(SourceError):
    """A camera is absent or busy, or has stopped."""


def flicker_period_us(mains_hz: int) -> int:
    return round(1e6 / (2 * mains_hz))  # a lamp peaks twice in each cycle


def split_exposure(light_us: float, mains_hz: int, gain_range: tuple[float, float]) -> tuple[float, float]:
    """Exposure time and gain whose product is `light_us`, the time a whole number of flickers where it can be."""
    least_gain, most_gain = gain_range
    exposure_us = max(100.0, min(light_us / least_gain, LONGEST_EXPOSURE_US))
    period_us = flicker_period_us(mains_hz)
    if exposure_us >= period_us:
        exposure_us -= exposure_us % period_us
    return float(round(exposure_us)), min(max(light_us / exposure_us, least_gain), most_gain)


class LockableCamera(ABC):
    """A frame source whose exposure, white balance and focus are automatic, or locked to given settings."""

    description: str
    field_of_view_deg: float | None = None
    _gain_name: str
    _gain_range: tuple[float, float]

    def __init__(self, mains_hz: int):
        self._mains_hz = mains_hz
        self._mutex = threading.RLock()
        self._wanted: Settings = {}  # empty for automatic
        self._unapplied = True
        self._frames_since_change = 0

    @abstractmethod
    def read(self, timeout_s: float = 2.0) -> Frame: ...

    @abstractmethod
    def close(self) -> None: ...

    def modes(self) -> list[str]:
        """The formats and sizes that it offers, for a person to read."""
        return []

    @abstractmethod
    def _has_settled(self) -> bool: ...

    @abstractmethod
    def _present_settings(self) -> Settings:
        """Where the automatics stand."""

    def lock(self, settings: Mapping[str, float]) -> None:
        with self._mutex:
            # A profile made with the other kind of camera has numbers that would mean something else here.
            foreign = "exposure_us" in settings and self._gain_name not in settings
            self._wanted, self._unapplied = {} if foreign else dict(settings), True

    def start_automatic(self) -> None:
        self.lock({})

    def locked_settings(self) -> Settings:
        with self._mutex:
            return dict(self._wanted)

    def settled(self) -> bool:
        with self._mutex:
            return not self._unapplied and self._has_settled()

    def freeze(self) -> None:
        with self._mutex:
            self._wanted = self._present_settings()
            self.trim(1.0, 1.0, 1.0)

    def trim(self, brightness: float, red: float, blue: float) -> None:
        with self._mutex:
            settings = self.locked_settings()
            if "exposure_us" in settings:
                light_us = settings["exposure_us"] * settings[self._gain_name] * brightness
                settings["exposure_us"], settings[self._gain_name] = split_exposure(
                    light_us, self._mains_hz, self._gain_range
                )
            for name, factor in (("red_gain", red), ("blue_gain", blue)):
                if name in settings:
                    settings[name] = min(max(settings[name] * factor, COLOUR_GAIN_RANGE[0]), COLOUR_GAIN_RANGE[1])
            self.lock(settings)

    def _take_change(self) -> Settings | None:
        """The settings to apply now, if they have changed."""
        with self._mutex:
            if not self._unapplied:
                return None
            self._unapplied, self._frames_since_change = False, 0
            return dict(self._wanted)
