"""`dicestation run`: the station itself."""

import contextlib
import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from station.errors import describe
from station.settings import Settings, load_settings, without_saved

if TYPE_CHECKING:
    from station.runtime.facade import Station

Port = Annotated[int | None, Option(help="The port of the pages; 8080 unless set.")]
HttpsPort = Annotated[int | None, Option(help="The port of the camera page, for a phone; 8443 unless set.")]
Mqtt = Annotated[str | None, Option(help="mqtt://HOST:PORT; without it, a built-in broker on loopback.")]
Data = Annotated[Path | None, Option(help="The folder of the history and the recordings.")]
StationId = Annotated[str | None, Option("--id", help="The station's name in MQTT topics.")]
Profile = Annotated[Path | None, Option(help="The folder of the rig's profile.")]
Config = Annotated[Path | None, Option(help="A TOML file of settings.")]


def run(
    source: Annotated[
        str | None,
        Option(help="picamera (the default), usb:N, browser, a stream's address, a video, a folder, or none."),
    ] = None,
    demo: Annotated[bool, Option("--demo", help="Draw a simulated tray instead of using a camera.")] = False,
    host: Annotated[str | None, Option(help="The address to listen on; 0.0.0.0 lets phones join.")] = None,
    port: Port = None,
    https_port: HttpsPort = None,
    mqtt: Mqtt = None,
    data: Data = None,
    station_id: StationId = None,
    profile: Profile = None,
    config: Config = None,
) -> None:
    """Watch the tray, apply the rules, and show and publish each roll. Stop it with Ctrl-C."""
    run_station(
        lambda: load_settings(
            config,
            source=source,
            demo=demo or None,
            host=host,
            port=port,
            https_port=https_port,
            mqtt=mqtt,
            data=data,
            id=station_id,
            profile=profile,
        )
    )


def run_station(read_settings: Callable[[], Settings], announce: Callable[[str], object] | None = None) -> None:
    """Until it is stopped. `announce` is given the screen's address, when that is first served."""
    logging.basicConfig(stream=sys.stderr, format="dicestation: %(message)s", level=logging.WARNING)
    stopping = threading.Event()
    with _stopped_by_signals(stopping):
        port = _run_somehow(read_settings(), stopping, announce)
        while not stopping.is_set():  # it was asked to restart
            port = _run_somehow(read_settings(), stopping, port=port)


def _run_somehow(
    settings: Settings, stopping: threading.Event, announce: Callable[[str], object] | None = None, port: int = 0
) -> int:
    """What was saved in Setup must never keep Setup from being served. `port` is the last, for a station set to any."""
    port = settings.port or port
    try:
        return _run_once(settings.model_copy(update={"port": port}), stopping, announce)
    except (OSError, ValueError) as error:
        if stopping.is_set() or not settings.origins.saved:
            raise
        settings = without_saved(settings, describe(error))
    return _run_once(settings.model_copy(update={"port": port}), stopping, announce)


def _run_once(settings: Settings, stopping: threading.Event, announce: Callable[[str], object] | None) -> int:
    """Returns the port that it had, once it is to stop or to restart."""
    # A wrong setting or a taken port is reported before the slow imports.
    from station.web.listening import listen

    with listen(settings.host, settings.port) as listener:
        from station.history.rescue import Onlooker, RescueStoppedError
        from station.runtime.assembly import Parts, assemble
        from station.web.holding import HoldingPage
        from station.web.server import WebServer

        holding, port = HoldingPage(listener), int(listener.getsockname()[1])

        def tell(progress: str) -> None:
            logging.warning("%s", progress)
            holding.show(progress)

        @contextlib.contextmanager
        def serve(station: "Station") -> Iterator[None]:
            holding.close()
            web = WebServer(station, listener, settings.data, station.broker, settings.host_names)
            web.start()
            broker = station.broker.url if station.broker else "off"
            print(f"Dice Station is at {web.url} (MQTT: {broker}, dicestation/{station.id}/#)", flush=True)
            try:
                if sys.stdout.isatty() and (join_url := web.join_url):  # the token must not reach a log
                    _print_code(join_url)
                if announce:
                    announce(web.url)
                yield
            finally:
                web.stop()

        with (
            contextlib.suppress(RescueStoppedError),  # it goes on at the next start
            contextlib.closing(holding),
            assemble(settings, Parts(onlooker=Onlooker(tell, stopping.is_set)), serve) as station,
        ):
            # On Windows, a wait with no timeout is deaf to Ctrl-C.
            while not (stopping.wait(0.25) or station.restarting.is_set()):
                pass
    return port


def _print_code(join_url: str) -> None:
    import segno

    with contextlib.suppress(UnicodeError):  # a terminal that has no block characters; the screen has the code too
        segno.make_qr(join_url, error="l").terminal(compact=True, border=2)
        print("Scan this code with a phone to join.", flush=True)


@contextlib.contextmanager
def _stopped_by_signals(stopping: threading.Event) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda *_: stopping.set()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
