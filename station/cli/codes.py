"""`dicestation codes`: the links that let people in, for a station with no screen."""

from pathlib import Path
from typing import Annotated

import typer

from station.errors import StationError
from station.runtime.appliance.hotspot import Hotspot
from station.settings import load_settings
from station.web.access import Codes, Role
from station.web.codes_page import codes_page, link
from station.web.listening import local_name, network_url


def codes(
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of the history.")] = None,
    station_id: Annotated[str | None, typer.Option("--id", metavar="NAME", help="The station's name.")] = None,
    port: Annotated[int | None, typer.Option(help="Where the station listens.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The settings file.")] = None,
    html: Annotated[bool, typer.Option("--html", help="Print a page with QR codes instead.")] = False,
) -> None:
    """Print the links to set the station up and to join it. Whoever has the first is its owner."""
    settings = load_settings(config, data=data, id=station_id, port=port)
    if not (settings.data / "owner-key.json").exists():  # new codes would open nothing
        raise StationError(f"no station has run in {settings.data}; start it first, or name its folder with --data")
    kept, hotspot = Codes(settings.data, settings.port), Hotspot.kept_in(settings.data) if settings.hotspot else None
    address = network_url("0.0.0.0", settings.port) or ""
    if html:
        print(codes_page(kept, local_name(), settings.port, hotspot, address))
        return
    print(f"Set up: {link(kept, Role.OWNER, address)}\nJoin:   {link(kept, Role.PLAYER, address)}")
    if hotspot:
        print(f"With no known network, its Wi-Fi is {hotspot.name}, with the password {hotspot.password}")
