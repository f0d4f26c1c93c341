"""The one place where the station is put together.

Each service is handed only services that were made before it, and hears from later ones by events. They stop in the
reverse of the order in which they start.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from firmware.cameras import is_browser
from firmware.watchdog import Watchdog
from station.feed.broker import Broker
from station.feed.embedded import EmbeddedBroker
from station.feed.publisher import Feed
from station.history.journal import DISCORD_CURSOR
from station.history.rescue import Onlooker
from station.history.store import History
from station.recordings.roll_photo import marked_photo
from station.recordings.store import Recordings
from station.runtime import restoring
from station.runtime.aiming_service import AimingService
from station.runtime.appliance.camera_meter import CameraMeter
from station.runtime.appliance.facade import THIS_MACHINE, Appliance, Machine
from station.runtime.appliance.hotspot import Hotspot
from station.runtime.appliance.pin_service import PinService, pin_numbers
from station.runtime.appliance.wifi_service import WifiService
from station.runtime.calibration_service import CalibrationService
from station.runtime.capture import Capture, Source
from station.runtime.command_service import CommandService
from station.runtime.demo import DemoCamera
from station.runtime.demo_play import DemoReaders, next_throw
from station.runtime.events import EventBus, OddsReady, PhotoTaken, StatusChanged, TableChanged, TraySeen, Update
from station.runtime.facade import Station
from station.runtime.live_view import LiveView
from station.runtime.odds_service import OddsService
from station.runtime.photo_service import PhotoService
from station.runtime.pipeline import Pipeline
from station.runtime.profile_service import ProfileService
from station.runtime.projection import Projection, Services
from station.runtime.readers import ReadBowl, ReadDice, Readers
from station.runtime.sources import camera_source, film_source
from station.runtime.status import StatusService
from station.runtime.storage import Storage
from station.runtime.table_service import TableService
from station.runtime.teaching_service import TeachingService
from station.runtime.views import Views
from station.settings import Settings
from station.table.model.audience import Audience
from station.tracking.memory import share_one_heap

BROKER_PATIENCE_S = 5  # for which a film waits, so that subscribers hear its first roll


@dataclass(frozen=True)
class Parts:
    """Hardware and readers to use in place of those that the settings name."""

    source: Source | None = None
    read_dice: ReadDice | None = None
    read_bowl: ReadBowl | None = None
    pin_factory: Any = None
    machine: Machine = THIS_MACHINE
    watchdog: Watchdog | None = None
    onlooker: Onlooker | None = None  # of a rescue of the history


@contextlib.contextmanager
def assemble(
    settings: Settings,
    parts: Parts | None = None,
    serve: Callable[[Station], contextlib.AbstractContextManager[object]] = contextlib.nullcontext,
) -> Iterator[Station]:
    """A running station. `serve` starts its pages, before the camera and so before the first roll."""
    share_one_heap()
    parts = parts or Parts()
    watchdog = parts.watchdog or Watchdog()
    film = parts.source or film_source(settings)
    demo = DemoCamera(pause_s=settings.demo_pause_s) if settings.demo else None
    restoring.finish(settings.data)
    with contextlib.ExitStack() as stack:
        # The services
        events = EventBus()
        status = StatusService(settings.id, settings.demo, events)
        recordings = Recordings(settings.data / "recordings", settings.recordings_mb * 10**6, settings.profile_folder)
        storage = Storage(recordings, status)
        history = History(settings.data, partial(status.warn, "history"), parts.onlooker)
        stack.callback(history.close)
        status.warn("disk", str(history.fault) if history.fault else None)
        status.warn("settings", settings.origins.fault)
        new_readers = partial(DemoReaders, demo) if demo else Readers
        readers = new_readers(settings.profile_folder, status.warn, parts.read_dice, parts.read_bowl)
        profile = ProfileService(settings.profile_folder, readers, status)
        odds = stack.enter_context(contextlib.closing(OddsService(readers, events)))
        table = TableService(history, storage, odds, status, events, parts.machine.clock)
        stack.callback(table.close)
        calibration = stack.enter_context(contextlib.closing(CalibrationService(profile, table, status)))
        teaching = stack.enter_context(contextlib.closing(TeachingService(profile, recordings, table, status)))
        watcher, live_view = readers.watcher(), LiveView(calibration)
        pipeline = Pipeline(watcher, readers, profile, storage, table, status, calibration, teaching, live_view, events)
        aiming = AimingService(pipeline) if is_browser(settings.source) else None
        source = film or camera_source(settings, readers, demo, aiming.camera if aiming else None)
        meter = CameraMeter(aiming or pipeline)
        capture = Capture(source, meter, status, watchdog)
        commands = CommandService(table, status, calibration, teaching, watcher, demo)
        views = Views(table.snapshot, status.current, odds, events)
        photo_readers = Readers(read_dice=parts.read_dice, read_bowl=parts.read_bowl)
        photos = PhotoService(
            readers, photo_readers, table, history, storage, recordings, events, teaching.wait_for_lessons
        )
        services = Services(table, commands, odds, history, recordings, live_view, teaching, settings, photos, aiming)
        first = views.update()
        projections = {viewer: Projection(viewer, services, first) for viewer in Audience}
        public = projections[Audience.PUBLIC]

        # Who hears what, in this order
        for change in (TableChanged, StatusChanged):
            events.subscribe(change, lambda _: pipeline.steer())
            events.subscribe(change, lambda _: odds.prepare(table.snapshot))
            if demo:
                events.subscribe(change, lambda _: demo.expect(next_throw(table.snapshot.state, status.current)))
        events.subscribe(TableChanged, views.table_changed)
        events.subscribe(StatusChanged, views.status_changed)
        events.subscribe(OddsReady, views.odds_ready)
        events.subscribe(TableChanged, teaching.table_changed)
        for projection in projections.values():
            events.subscribe(Update, projection.updated)
            events.subscribe(PhotoTaken, projection.photo_taken)
            events.subscribe(TraySeen, projection.tray_seen)
        events.publish(TableChanged(table.snapshot))  # as the history left it
        table.follow_in_the_background()

        # The outside world
        broker = stack.enter_context(_broker(settings))
        stack.enter_context(_discord(settings.discord_webhook, public, history, status))
        pins = PinService(pin_numbers(settings), commands.press, parts.pin_factory)
        stack.callback(pins.close)
        status.warn("pins", pins.faults)
        stack.callback(public.follow(pins.show))
        wifi = stack.enter_context(_wifi(settings, parts.machine, status))
        prefix = settings.home_assistant_prefix if settings.home_assistant else None
        feed = Feed(broker, settings.id, public, history, status, prefix)
        public.follow(lambda _: feed.wake())
        public.follow_photos(lambda photo: feed.send_photo(photo.marked_jpeg))
        feed.start()
        stack.callback(feed.stop)
        appliance = Appliance(settings, parts.machine, meter, pins, wifi)
        station = Station(settings, broker, projections, pipeline, history, status, appliance)
        stack.enter_context(serve(station))
        capture.start(partial(feed.ever_connected.wait, BROKER_PATIENCE_S))
        stack.callback(capture.stop)
        watchdog.ready()
        stack.callback(lambda: None if station.restarting.is_set() else watchdog.stopping())
        yield station


@contextlib.contextmanager
def _broker(settings: Settings) -> Iterator[Broker]:
    """The one that the settings name, or else a built-in one."""
    if named := settings.broker():
        yield named
        return
    embedded = EmbeddedBroker(settings.broker_port)
    broker = embedded.start()
    try:
        yield broker
    finally:
        embedded.stop()


@contextlib.contextmanager
def _discord(webhook: str | None, public: Projection, history: History, status: StatusService) -> Iterator[None]:
    history.keep_cursor(DISCORD_CURSOR, wanted=webhook is not None)
    with contextlib.ExitStack() as stack:
        if webhook is not None:
            from station.feed.discord import DiscordSender  # its HTTP client is slow to import

            photo_of = partial(marked_photo, load=public.photo)
            sender = DiscordSender(webhook, public, history, DISCORD_CURSOR, photo_of, partial(status.warn, "discord"))
            stack.callback(public.follow(lambda update: sender.wake() if update.rolls else None))
            sender.start()
            stack.callback(sender.stop)
        yield


@contextlib.contextmanager
def _wifi(settings: Settings, machine: Machine, status: StatusService) -> Iterator[WifiService | None]:
    if not settings.appliance:
        yield None
        return
    hotspot = Hotspot.kept_in(settings.data) if settings.hotspot else None
    with contextlib.closing(WifiService(machine.wifi, hotspot, partial(status.warn, "wifi"))) as wifi:
        wifi.start()
        yield wifi
