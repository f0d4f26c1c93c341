"""What a browser is shown while the station cannot start yet, because its history is being rescued."""

import html
import socket

from starlette.responses import HTMLResponse
from starlette.types import Receive, Scope, Send

from station.web.listening import ServerThread

PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><meta http-equiv="refresh" content="2">
<meta name="viewport" content="width=device-width"><title>Dice Station</title>
<body style="display:grid;place-content:center;min-height:90vh;background:#14161a;color:#eee;text-align:center;
font:max(1.2rem,2.5vw) system-ui,sans-serif"><h1>Dice Station is starting</h1><p role="status">{}</p></body></html>"""


class HoldingPage:
    """Borrows the station's socket from the first `show` until `close`. Any later `show` does nothing."""

    def __init__(self, listener: socket.socket) -> None:
        self._listener: socket.socket | None = listener
        self._server: ServerThread | None = None
        self._text = ""

    def show(self, text: str) -> None:
        self._text = text
        if self._listener and not self._server:
            self._server = ServerThread(self, self._listener.dup())
            self._server.start()

    def close(self) -> None:
        if self._server:
            self._server.stop()
        self._listener = self._server = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {"Retry-After": "2", "Cache-Control": "no-store", "Connection": "close"}
        await HTMLResponse(PAGE.format(html.escape(self._text)), 503, headers)(scope, receive, send)
