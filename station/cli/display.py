"""`dicestation display`: a page that shows every station on a broker."""

import os
import signal
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from station.feed.broker import Broker
from station.web.hall import HallServer
from station.web.listening import listen


def display(
    mqtt: Annotated[str, typer.Option(metavar="URL", envvar="DICESTATION_MQTT", help="mqtt://HOST:PORT, or mqtts://")],
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 lets other machines watch.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The page's port.")] = 8090,
    host_name: Annotated[list[str] | None, typer.Option(help="A further name by which browsers reach it.")] = None,
    mqtt_username: Annotated[
        str | None,
        typer.Option(envvar="DICESTATION_MQTT_USERNAME", help="Put its password in DICESTATION_MQTT_PASSWORD."),
    ] = None,
    mqtt_ca_file: Annotated[
        Path | None, typer.Option(envvar="DICESTATION_MQTT_CA_FILE", help="The authority of a TLS broker.")
    ] = None,
) -> None:
    """Show every station on a broker. It needs no camera, and changes nothing."""
    broker = Broker.parse(mqtt, mqtt_username, os.environ.get("DICESTATION_MQTT_PASSWORD"), mqtt_ca_file)
    server = HallServer(broker, listen(host, port), host_name or ())
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    try:
        server.start()
        print(f"Showing the stations on {broker.url} at {server.url}", file=sys.stderr, flush=True)
        while not stopping.wait(1):  # on Windows an endless wait cannot be interrupted
            pass
    finally:
        server.stop()
