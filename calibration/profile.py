"""One rig's profile: a folder whose profile.json says where things are and how the camera is set.

Taught dice, the bowl and the spheres keep files of their own in the same folder. Every part is optional, so an
empty folder, or one that does not exist yet, is a valid profile that knows nothing.
"""

import base64
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from calibration.storage import JsonFile
from vision.dice.values import DiceHints
from vision.pixels import Point

PROFILE_FILE_NAME = "profile.json"
STANDARD_DIE_MM = 16.0
REGIONS = ("tray", "bowl")

Size = tuple[int, int]  # width, height in pixels
Outline = tuple[Point, ...]


def same_shape(first: Size, second: Size) -> bool:
    return math.isclose(first[0] * second[1], first[1] * second[0], rel_tol=0.01)


@dataclass(frozen=True)
class Profile:
    """All places are pixels of a frame of `frame_size_px`."""

    frame_size_px: Size | None = None
    tray_px: Outline = ()  # empty for the whole frame
    bowl_px: Outline = ()
    px_per_mm: float | None = None  # on the tray's floor
    nadir_px: Point | None = None  # the point beneath the lens
    camera_height_mm: float | None = None
    camera: Mapping[str, float] = field(default_factory=dict)  # locked settings, in the camera's own words
    empty_jpegs: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # small views, by region, for drift

    def mismatch(self, size_px: Size) -> str | None:
        """A warning if the profile's places mean nothing in an image of this size."""
        if self.frame_size_px is None or same_shape(size_px, self.frame_size_px):
            return None
        (width, height), (own_width, own_height) = size_px, self.frame_size_px
        return (
            f"the profile was made at {own_width}x{own_height} but this picture is {width}x{height}, another shape, "
            "so its tray, bowl and scale are not used; calibrate again with this camera"
        )

    def sized(self, size_px: Size) -> "Profile":
        """The profile for an image of this size: scaled if it has the same shape, else without its geometry."""
        if self.frame_size_px is None or self.frame_size_px == size_px:
            return self
        if self.mismatch(size_px):
            return Profile(camera=self.camera)
        factor = size_px[0] / self.frame_size_px[0]
        return replace(
            self,
            frame_size_px=size_px,
            tray_px=tuple((x * factor, y * factor) for x, y in self.tray_px),
            bowl_px=tuple((x * factor, y * factor) for x, y in self.bowl_px),
            px_per_mm=self.px_per_mm and self.px_per_mm * factor,
            nadir_px=self.nadir_px and (self.nadir_px[0] * factor, self.nadir_px[1] * factor),
        )

    def hints(self, size_px: Size) -> DiceHints:
        """What the rig knows about an image of this size (width, height)."""
        sized = self.sized(size_px)
        scale, height_mm = sized.px_per_mm, sized.camera_height_mm
        return DiceHints(
            nadir_px=sized.nadir_px,
            tray_px=sized.tray_px,
            die_size_px=scale and scale * STANDARD_DIE_MM,
            lens_height_px=scale and height_mm and scale * height_mm,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "frame_size_px": self.frame_size_px,
            "tray_px": self.tray_px,
            "bowl_px": self.bowl_px,
            "px_per_mm": self.px_per_mm,
            "nadir_px": self.nadir_px,
            "camera_height_mm": self.camera_height_mm,
            "camera": dict(self.camera),
            "empty_jpegs": {region: base64.b64encode(jpeg).decode() for region, jpeg in self.empty_jpegs.items()},
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Profile":
        """Raises ValueError, TypeError or KeyError over fields that `to_json` cannot have written."""
        size, scale, nadir, height = (
            fields[name] for name in ("frame_size_px", "px_per_mm", "nadir_px", "camera_height_mm")
        )
        profile = cls(
            frame_size_px=None if size is None else (math.ceil(_positive(size[0])), math.ceil(_positive(size[1]))),
            tray_px=_outline(fields["tray_px"]),
            bowl_px=_outline(fields["bowl_px"]),
            px_per_mm=None if scale is None else _positive(scale),
            nadir_px=None if nadir is None else _point(nadir),
            camera_height_mm=None if height is None else _positive(height),
            camera={name: _number(value) for name, value in fields["camera"].items()},
            empty_jpegs={name: base64.b64decode(text, validate=True) for name, text in fields["empty_jpegs"].items()},
        )
        if size is None and (profile.tray_px or profile.bowl_px or scale or nadir):
            raise ValueError("it gives places but no frame_size_px")
        return profile


def _number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e8:
        raise ValueError(f"{value!r} is not a usable number")
    return float(value)


def _positive(value: Any) -> float:
    if _number(value) <= 0:
        raise ValueError(f"{value!r} should be above zero")
    return float(value)


def _point(pair: Any) -> Point:
    x, y = pair
    return _number(x), _number(y)


def _outline(points: Any) -> Outline:
    outline = tuple(_point(pair) for pair in points)
    if 0 < len(outline) < 3:
        raise ValueError("an outline needs three points")
    return outline


_PROFILE_FILE = JsonFile("dicestation-profile", 1, Profile.from_json)


def load_profile(folder: Path | None) -> Profile:
    """The folder's profile; a blank one if none was saved there. Raises ProfileError if it cannot be used."""
    return (folder and _PROFILE_FILE.read(folder / PROFILE_FILE_NAME)) or Profile()


def save_profile(folder: Path, profile: Profile) -> Path | None:
    """Store the profile. If a damaged one was in the way, returns where that is now kept."""
    return _PROFILE_FILE.write(folder / PROFILE_FILE_NAME, profile.to_json())
