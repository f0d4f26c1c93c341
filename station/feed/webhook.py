"""One Discord webhook: posting a message, editing it, and what each reply means.

Its address is a password. So no error here quotes the address, the library's own error, or the text of a reply.
"""

import hashlib
import json
import logging
import math
import re
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import httpx

TIMEOUT_S = 20.0
PHOTO_NAME = "roll.jpg"
SHORTEST_WAIT_S, USUAL_WAIT_S, LONGEST_WAIT_S = 0.1, 2.0, 24 * 3600.0
API_VERSION = "v10"  # a copied address names none, and the default's `retry_after` is in milliseconds
USER_AGENT = f"DiscordBot (https://dicestation.invalid, {version('dicestation')})"  # the project has no site to name

# Discord's error codes
UNKNOWN_MESSAGE, NEEDS_THREAD = 10008, 220001
ABOUT_THE_WEBHOOK = (10015, 50027)
ABOUT_THE_CHANNEL = {
    10003: "its channel or thread is unknown; check any ?thread_id= in discord_webhook",
    50083: "its thread is archived",
    160005: "its thread is locked",
}

Json = dict[str, Any]

logging.getLogger("httpx").setLevel(logging.WARNING)  # below this, it logs every address that it calls


class WebhookError(Exception):
    """The message was not taken."""


class UnreachableError(WebhookError):
    """It may pass."""


class RateLimitedError(WebhookError):
    """`Webhook.pause_s` says for how long."""


class MessageGoneError(WebhookError):
    """Someone has deleted the message that was to be edited."""


class MessageRefusedError(WebhookError):
    """This message will never be taken, though others may be."""


class WebhookRefusedError(WebhookError):
    """No message will be taken, and Discord blocks an address that keeps trying."""


class Webhook:
    def __init__(self, url: str) -> None:
        self._url = httpx.URL(re.sub(r"/api(/v\d+)?/webhooks/", f"/api/{API_VERSION}/webhooks/", url, count=1))
        self._client = httpx.Client(timeout=TIMEOUT_S, trust_env=False, headers={"User-Agent": USER_AGENT})
        # It tells this webhook from another, and gives nothing away.
        self.fingerprint = hashlib.sha256(url.encode()).hexdigest()[:12]
        self.pause_s = 0.0  # that the last reply asked for before the next request

    def close(self) -> None:
        self._client.close()

    def send(self, embed: Json, photo: bytes | None, message: str | None = None) -> str | None:
        """Post a message, or make `message` into this one. Returns its id, if that was given. Raises WebhookError."""
        payload = {
            "embeds": [embed | ({"image": {"url": f"attachment://{PHOTO_NAME}"}} if photo else {})],
            "allowed_mentions": {"parse": []},  # an edit does not inherit it
            "attachments": [{"id": 0, "filename": PHOTO_NAME}] if photo else [],  # an edit drops those not listed
        }
        body: Json = {"json": payload}
        if photo:
            body = {"data": {"payload_json": json.dumps(payload)}, "files": {"files[0]": (PHOTO_NAME, photo)}}
        method, url = "POST", self._url.copy_set_param("wait", "true")  # or Discord says yes even if it saves nothing
        if message:
            method, url = "PATCH", self._url.copy_with(path=f"{self._url.path.rstrip('/')}/messages/{message}")
        self.pause_s = 0.0
        try:
            reply = self._client.request(method, url, **body)
        except httpx.HTTPError as error:
            raise UnreachableError(
                "no answer" if isinstance(error, httpx.TimeoutException) else "no connection"
            ) from None
        fields = _fields(reply)
        self.pause_s = _pause_s(reply, fields)
        if not reply.is_success:
            raise _error(reply.status_code, fields.get("code"), editing=message is not None)
        posted = str(fields.get("id") or "")
        return message or (posted if posted.replace("-", "").isalnum() else None)


def _fields(reply: httpx.Response) -> Json:
    try:
        fields = reply.json()
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}


def _pause_s(reply: httpx.Response, fields: Json) -> float:
    headers, limited = reply.headers, reply.status_code == HTTPStatus.TOO_MANY_REQUESTS
    asked = [fields.get("retry_after"), headers.get("retry-after")] if limited else []
    if headers.get("x-ratelimit-remaining") == "0":
        asked.append(headers.get("x-ratelimit-reset-after"))
    seconds = next((each for each in map(_seconds, asked) if each is not None), USUAL_WAIT_S if limited else 0.0)
    return min(max(seconds, SHORTEST_WAIT_S if limited else 0.0), LONGEST_WAIT_S)


def _seconds(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(float(value)) else None
    except (TypeError, ValueError):
        return None


def _error(status: int, code: object, editing: bool) -> WebhookError:
    cause = f"status {status}" + (f", code {code}" if isinstance(code, int) and code else "")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return RateLimitedError(cause)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT:
        return UnreachableError(cause)
    if editing and code == UNKNOWN_MESSAGE:
        return MessageGoneError(cause)
    if isinstance(code, int) and code in ABOUT_THE_CHANNEL:
        return UnreachableError(ABOUT_THE_CHANNEL[code])
    if status == HTTPStatus.FORBIDDEN and code not in ABOUT_THE_WEBHOOK:  # such as Cloudflare's, in front of Discord
        return UnreachableError(cause)
    if code == NEEDS_THREAD:
        return WebhookRefusedError("a forum's webhook needs ?thread_id= at its end")
    if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE):
        return MessageRefusedError(cause)
    return WebhookRefusedError(cause)
