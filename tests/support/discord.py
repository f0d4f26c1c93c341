"""A stand-in for a Discord webhook on loopback, written from Discord's documentation. It keeps one channel."""

import email
import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "s3cret-webhook-token"
HANG_UP = "hang up"


@dataclass
class Call:
    method: str
    path: str
    query: dict
    payload: dict
    photo: bytes | None
    at_s: float
    user_agent: str

    @property
    def embed(self):
        return self.payload["embeds"][0]


class FakeDiscord:
    """Use in a `with`. `script` holds replies to give first, and `outage` one to give until it is None again."""

    def __init__(self):
        self.calls, self.messages, self.script, self.outage = [], {}, deque(), None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.discord = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/api/webhooks/1/{TOKEN}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def shown(self):
        """The first line of each message in the channel."""
        return [call.embed["description"].splitlines()[0] for call in list(self.messages.values())]

    def answer(self, call):
        """A status, a body and headers."""
        self.calls.append(call)
        if not re.fullmatch(r"DiscordBot \(https://\S+, \S+\)", call.user_agent):
            return 403, {"code": 40333}, {}
        if scripted := self.outage or (self.script and self.script.popleft()):
            if scripted[0] == 429 and scripted[1] and not call.path.startswith("/api/v10/"):
                return 429, {"retry_after": 1000 * scripted[1]["retry_after"]}, {}  # as the default version counts
            return scripted
        lengths = {"title": 256, "description": 4096}
        if any(len(call.embed[name].encode("utf-16-le")) > 2 * most for name, most in lengths.items()):
            return 400, {"code": 50035}, {}
        message = call.path.rpartition("/messages/")[2] if call.method == "PATCH" else str(1000 + len(self.calls))
        if call.method == "PATCH" and message not in self.messages:
            return 404, {"code": 10008}, {}
        self.messages[message] = call
        return (200, {"id": message}, {}) if call.method == "PATCH" or "wait" in call.query else (204, None, {})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, kind, photo = self.rfile.read(int(self.headers["Content-Length"])), self.headers["Content-Type"], None
        if kind.startswith("multipart/"):
            form = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).get_payload()
            parts = {
                part.get_param("name", header="content-disposition"): part.get_payload(decode=True) for part in form
            }
            body, photo = parts["payload_json"], parts["files[0]"]
        url = urlsplit(self.path)
        call = Call(
            self.command,
            url.path,
            parse_qs(url.query),
            json.loads(body),
            photo,
            time.monotonic(),
            self.headers["User-Agent"],
        )
        if (answer := self.server.discord.answer(call)) == HANG_UP:
            return
        status, fields, headers = answer
        reply = b"" if fields is None else json.dumps(fields).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(reply)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply)

    def do_PATCH(self):
        self.do_POST()

    def log_message(self, *_):
        pass
