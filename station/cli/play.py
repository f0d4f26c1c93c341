"""`dicestation play`: the station for a table with no rig."""

import os
import sys
import threading
import webbrowser
from typing import Annotated

from typer import Option

from station.cli import run
from station.settings import Settings, load_settings

EVERY_NETWORK = "0.0.0.0"


def play(
    source: Annotated[str, Option(help="As for `run`; none leaves only photos and typing.")] = "browser",
    opens: Annotated[bool, Option("--open/--no-open", help="Open the table's screen in a browser.")] = True,
    host: Annotated[str | None, Option(help="The address to listen on; every one unless set.")] = None,
    port: run.Port = None,
    https_port: run.HttpsPort = None,
    mqtt: run.Mqtt = None,
    data: run.Data = None,
    station_id: run.StationId = None,
    profile: run.Profile = None,
    config: run.Config = None,
) -> None:
    """Start the station with a phone or this computer as its camera, and open its screen. Stop it with Ctrl-C."""

    def settings() -> Settings:
        places = {"host": host, "port": port, "https_port": https_port, "data": data, "profile": profile}
        given = load_settings(config, os.environ, source=source, mqtt=mqtt, id=station_id, **places)
        return given if "host" in given.model_fields_set else given.model_copy(update={"host": EVERY_NETWORK})

    run.run_station(settings, _open_screen if opens and _has_a_desktop() else None)


def _has_a_desktop() -> bool:
    """Without one, Python would start a text browser in this very terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _open_screen(url: str) -> None:
    threading.Thread(target=webbrowser.open, args=(url,), name="opening", daemon=True).start()  # some wait for its end
