"""Network cameras and phones' webcam apps: MJPEG over HTTP, or RTSP, through OpenCV's FFmpeg.

An address may hold a password anywhere after its scheme, so no message here repeats more than its host and port.
"""

import os
import re
import socket
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import cv2

from firmware import opencv_log
from firmware.lockable import CameraError
from firmware.threaded import ThreadedCamera

DEFAULT_PORTS = {"http": 80, "https": 443, "rtsp": 554, "rtsps": 322}
CONNECT_TIMEOUT_S = 3
OPEN_TIMEOUT_MS = 10_000  # long enough to wait for a key frame
READ_TIMEOUT_MS = 2000
MISSPELT = (
    "a stream's address should read rtsp://HOST:PORT/PATH or http://HOST:PORT/PATH, with any USER:PASSWORD@ before the "
    "host; in a password, write @ as %40, / as %2F, ? as %3F and # as %23"
)
NO_VIDEO = (
    "The camera at {} answers, but gives no video. Check the user name, the password and the path, which must be the "
    "stream's own and not its page's, and close any other viewer."
)
UNTRUSTED = (
    "The camera at {} has a certificate that is not trusted, such as a self-signed one. Use its plain http:// or "
    "rtsp:// address, or accept any certificate by setting OPENCV_FFMPEG_CAPTURE_OPTIONS to 'tls_verify;0'."
)
SNAPSHOT = (
    "The address at {} gives one still picture. Name the camera's video stream instead, which often ends in /video."
)
FILE = "The address at {} is a file, not a live stream. Download it, and name that."


@dataclass(frozen=True)
class Stream:
    address: str = field(repr=False)
    host: str
    port: int
    shown: str


def is_stream(source: str) -> bool:
    """Also true of a mistyped address, which would otherwise be repeated, password and all, as a missing file."""
    return bool(re.match(r"(?i)\s*(?!usb:)\w{2,}(:[/\\]|/*\w*:.*@)", source)) and not os.path.lexists(source)


def parse_stream(source: str) -> Stream:
    try:
        parts = urlsplit(source.strip())
        host, port = parts.hostname, parts.port
        if host:
            host.encode("idna")
    except ValueError:
        raise CameraError(MISSPELT) from None
    # With an @ further on, what looks like the host and port may be the user and the start of a password.
    if parts.scheme not in DEFAULT_PORTS or not host or "@" in parts.path + parts.query + parts.fragment:
        raise CameraError(MISSPELT)
    shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    return Stream(parts.geturl(), host, port or DEFAULT_PORTS[parts.scheme], shown)


class StreamCamera(ThreadedCamera):
    """Its exposure and focus are set in the camera or its app, and cannot be locked from here."""

    _gain_name = "stream_gain"  # which no profile has, so another camera's exposure is never applied

    def __init__(self, stream: Stream, locked: Mapping[str, float], mains_hz: int):
        _require_answer(stream)
        # OpenCV 4.11 would try UDP first, where a lost packet smears the picture.
        os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", "rtsp_transport;tcp")
        limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, READ_TIMEOUT_MS]
        with opencv_log.silenced():
            capture = cv2.VideoCapture(stream.address, cv2.CAP_FFMPEG, [*limits, cv2.CAP_PROP_N_THREADS, 2])
        if not capture.isOpened():
            raise CameraError(_untrusted(stream) or NO_VIDEO.format(stream.shown))
        if round(capture.get(cv2.CAP_PROP_FOURCC)) == int.from_bytes(b"MJPG", "little"):
            # Take the JPEGs undecoded, since OpenCV squashes a turned phone's into the shape of the first.
            capture.set(cv2.CAP_PROP_FORMAT, -1)
        if fault := _not_live(capture):
            capture.release()
            raise CameraError(fault.format(stream.shown))
        stopped = f"The stream from {stream.shown} stopped. Check the network, and that the camera or its app is on."
        super().__init__(capture, f"Stream from {stream.shown}", stopped, locked, mains_hz)


def _not_live(capture: cv2.VideoCapture) -> str | None:
    if capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1:  # it would race by, and be played again and again
        return FILE
    return SNAPSHOT if capture.grab() and not capture.grab() else None


def _untrusted(stream: Stream) -> str | None:
    """Asked once it has failed to open. OpenCV 5 checks certificates, and 4.11 does not."""
    unchecked = cv2.getVersionMajor() < 5 or "tls_verify;0" in os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"]
    if unchecked or not stream.shown.startswith(("https", "rtsps")):
        return None
    try:
        with socket.create_connection((stream.host, stream.port), CONNECT_TIMEOUT_S) as plain:
            ssl.create_default_context().wrap_socket(plain, server_hostname=stream.host).close()
    except OSError as error:
        return UNTRUSTED.format(stream.shown) if isinstance(error, ssl.SSLCertVerificationError) else None
    return None


def _require_answer(stream: Stream) -> None:
    """OpenCV gives no reason for a failure, so this tells an absent camera from one that refuses."""
    try:
        socket.create_connection((stream.host, stream.port), CONNECT_TIMEOUT_S).close()
    except OSError as error:
        raise CameraError(
            f"No camera answers at {stream.shown} ({error.strerror or 'it timed out'}). "
            "Check the address, and that the camera or its app is on and on this network."
        ) from None
