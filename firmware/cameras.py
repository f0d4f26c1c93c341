"""Open a camera by its name in the settings: `picamera`, `picamera:N`, `usb:N` or `usb:/dev/v4l/by-id/...`."""

from collections.abc import Mapping

from firmware.lockable import CameraError, LockableCamera
from firmware.picamera import PiCamera
from firmware.usb import UsbCamera

__all__ = ["CameraError", "LockableCamera", "is_camera", "open_camera", "parse_camera"]


def is_camera(source: str) -> bool:
    """Whether a source names a camera, and not a video or a folder."""
    name = source.strip().lower()
    return name == "picamera" or name.startswith(("picamera:", "usb:"))


def open_camera(source: str, locked: Mapping[str, float] | None = None, mains_hz: int = 50) -> LockableCamera:
    """A running camera, set from a profile's `locked` settings if there are any. Raises CameraError."""
    kind, which = parse_camera(source)
    if kind == "picamera" and isinstance(which, int):
        return PiCamera(which, locked or {}, mains_hz)
    return UsbCamera(which, locked or {}, mains_hz)


def parse_camera(source: str) -> tuple[str, int | str]:
    """The kind, and its number or path. Raises CameraError for a name that no camera could have."""
    kind, colon, which = (part.strip() for part in source.partition(":"))
    number = int(which) if which.isdecimal() and len(which) <= 3 else None
    if kind.lower() == "picamera" and (number is not None or not colon):
        return "picamera", number or 0
    if kind.lower() == "usb" and (number is not None or which.startswith("/")):
        return "usb", which if number is None else number
    raise CameraError(f"{source[:80]!r} names no camera; use picamera, usb:0, or usb:/dev/v4l/by-id/NAME")
