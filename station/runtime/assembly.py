"""The one place where the station's parts are put together. They stop in the reverse of the order they start in."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from firmware.cameras import is_camera, open_camera, parse_camera
from firmware.files import open_files
from firmware.frames import SourceError
from firmware.pins import PinNumbers, open_pins
from firmware.watchdog import Watchdog
from station.errors import StationError
from station.feed.embedded import EmbeddedBroker
from station.feed.publisher import Feed
from station.recordings.store import Recordings
from station.runtime.capture import Camera, Source
from station.runtime.demo import DemoCamera
from station.runtime.facade import Station
from station.runtime.rig import ReadBowl, Rig
from station.runtime.signals import Signals
from station.runtime.table_service import Keeper, local_time
from station.settings import Settings
from station.table.refusal import Refusal
from station.tracking.tray import ReadDice
from vision.images import load_image

BROKER_PATIENCE_S = 5  # for which a film waits, so that subscribers hear its first roll


@dataclass(frozen=True)
class Parts:
    """Hardware and readers to use in place of those that the settings name."""

    source: Source | None = None
    read_dice: ReadDice | None = None
    read_bowl: ReadBowl | None = None
    pin_factory: Any = None
    clock: Callable[[], datetime] = local_time
    watchdog: Watchdog | None = None


@contextlib.contextmanager
def assemble(
    settings: Settings,
    parts: Parts | None = None,
    serve: Callable[[Station], contextlib.AbstractContextManager[object]] = contextlib.nullcontext,
) -> Iterator[Station]:
    """A running station. `serve` starts its pages, before the camera and so before the first roll."""
    parts = parts or Parts()
    watchdog = parts.watchdog or Watchdog()
    film = parts.source or _film(settings)
    with contextlib.ExitStack() as stack:
        recordings = Recordings(settings.data / "recordings", settings.recordings_mb * 10**6, settings.profile_folder)
        keeper = Keeper(settings, recordings.make_room, parts.clock)
        stack.callback(keeper.history.close)
        demo = DemoCamera(pause_s=settings.demo_pause_s) if settings.demo else None
        rig = Rig(settings.profile_folder, keeper, demo, parts.read_dice, parts.read_bowl)
        station = Station(settings, keeper, rig, recordings, demo)
        stack.callback(station.close)

        station.broker = settings.broker()
        if station.broker is None:
            embedded = EmbeddedBroker(settings.broker_port)
            station.broker = embedded.start()
            stack.callback(embedded.stop)
        prefix = settings.home_assistant_prefix if settings.home_assistant else None
        feed = Feed(station.broker, keeper, station.submit, prefix)
        station.pipeline.send_photo = feed.send_photo
        feed.start()
        stack.callback(feed.stop)

        _wire_pins(station, keeper, parts.pin_factory, stack)
        camera = Camera(film or _camera(settings, rig, demo), station.pipeline, keeper, watchdog)
        stack.enter_context(serve(station))
        camera.start(partial(feed.ever_connected.wait, BROKER_PATIENCE_S))
        stack.callback(camera.stop)
        watchdog.ready()
        stack.callback(watchdog.stopping)
        yield station


def _film(settings: Settings) -> Source | None:
    """A video or folder is tried now, since a wrong name will not mend itself as a camera's cable may."""
    name = settings.source
    if name is None or name.lower() == "none":
        return None
    if is_camera(name):
        parse_camera(name)
        return None
    path = Path(name).expanduser()
    try:
        open_files(path, load=load_image).close()
    except SourceError as error:
        if not path.is_dir():  # a folder with no pictures is like a camera with none: dice can still be typed
            raise StationError(str(error)) from error
    return Source(path.name, partial(open_files, path, paced=True, load=load_image), live=False)


def _camera(settings: Settings, rig: Rig, demo: DemoCamera | None) -> Source | None:
    if demo:
        return Source("demo", lambda: demo, noisy=False)
    name = settings.source or "picamera"
    if name.lower() == "none":
        return None
    return Source(name, lambda: open_camera(name, rig.profile.camera, settings.mains_hz))


def _wire_pins(station: Station, keeper: Keeper, pin_factory: Any, stack: contextlib.ExitStack) -> None:
    def press(command: str) -> None:
        try:
            station.submit({"type": command})
        except Refusal as refusal:
            keeper.say(str(refusal))

    settings = station.settings
    numbers = PinNumbers(settings.button_pin, settings.lamp_pin, settings.led_pin, settings.buzzer_pin)
    pins = open_pins(numbers, partial(press, "read-again"), partial(press, "cancel"), pin_factory)
    stack.callback(pins.close)
    stack.callback(station.listen(Signals(pins)))
    pins.lamp.switch(True)
    keeper.warn("pins", " ".join(pins.faults) or None)
    keeper.refresh()
