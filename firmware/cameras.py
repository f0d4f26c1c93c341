"""Open a camera by its name in the settings: `picamera`, `picamera:N`, `usb:N`, `usb:PATH` or a stream's address."""

from collections.abc import Mapping

from firmware.lockable import CameraError, LockableCamera
from firmware.picamera import PiCamera
from firmware.streams import StreamCamera, is_stream, parse_stream
from firmware.usb import UsbCamera

__all__ = [
    "CameraError",
    "LockableCamera",
    "is_browser",
    "is_camera",
    "is_stream",
    "open_camera",
    "parse_camera",
    "source_name",
]


def is_browser(source: str | None) -> bool:
    """Such a camera cannot be opened: a page sends its frames to the running station."""
    return source is not None and source.strip().lower() == "browser"


def is_camera(source: str) -> bool:
    """Whether a source names a camera, and not a video or a folder."""
    name = source.strip().lower()
    return name == "picamera" or name.startswith(("picamera:", "usb:")) or is_stream(source)


def source_name(source: str) -> str:
    """Fit to show. Of a stream that is only its host, since cameras also take passwords in the path or the query."""
    return parse_stream(source).shown if is_stream(source) else source


def open_camera(source: str, locked: Mapping[str, float] | None = None, mains_hz: int = 50) -> LockableCamera:
    """A running camera, set from a profile's `locked` settings if there are any. Raises CameraError."""
    kind, which = parse_camera(source)
    if kind == "stream":
        return StreamCamera(parse_stream(source), locked or {}, mains_hz)
    if kind == "picamera" and isinstance(which, int):
        return PiCamera(which, locked or {}, mains_hz)
    return UsbCamera(which, locked or {}, mains_hz)


def parse_camera(source: str) -> tuple[str, int | str]:
    """The kind, and its number, path or host. Raises CameraError for a name that no camera could have."""
    if is_stream(source):
        return "stream", source_name(source)
    kind, colon, which = (part.strip() for part in source.partition(":"))
    number = int(which) if which.isdecimal() and len(which) <= 3 else None
    if kind.lower() == "picamera" and (number is not None or not colon):
        return "picamera", number or 0
    if kind.lower() == "usb" and (number is not None or which.startswith("/")):
        return "usb", which if number is None else number
    raise CameraError(f"{source[:80]!r} names no camera; use picamera, usb:0, usb:/dev/v4l/by-id/NAME or an address")
