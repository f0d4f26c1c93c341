"""The page that lies on a Pi's card, with the codes to set the station up and to join it. It needs no server."""

import segno

from firmware.wifi import HOTSPOT_ADDRESS
from station.runtime.appliance.hotspot import Hotspot
from station.web.access import Codes, Role
from station.web.templating import page


def codes_page(codes: Codes, name: str, port: int, hotspot: Hotspot | None, address: str = "") -> str:
    """`name` is the machine's on the network. `address` is one by number, for a phone that cannot look names up."""

    def links(root: str) -> dict[str, str]:
        return {"Set up": link(codes, Role.OWNER, root), "Join": link(codes, Role.PLAYER, root)}

    by_name, own = f"http://{name}:{port}/", f"http://{HOTSPOT_ADDRESS}:{port}/"
    values = {
        "name": name,
        "by_name": links(by_name),
        "by_number": links(address) if address not in ("", by_name, own) else {},
        "hotspot": hotspot,
        "on_hotspot": links(own),
        "qr": lambda text: segno.make_qr(text).svg_data_uri(scale=5, light="#fff"),
    }
    return bytes(page("codes.html", **values).body).decode()


def link(codes: Codes, role: Role, root: str) -> str:
    return f"{root}join?token={codes[role].value}"
