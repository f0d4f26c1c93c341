"""The bowl's part of a profile: `bowl.npz` for the empty bowl, and one file for each taught sphere in `spheres/`."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from calibration.errors import DamagedFileError, ProfileError
from calibration.profile import load_profile
from calibration.storage import ArrayFile
from vision.dice.reader import DiceReader
from vision.pixels import Image, Point
from vision.spheres.finding.rim import empty_bowl
from vision.spheres.maps.globe import ATLAS_SHAPE, Globe
from vision.spheres.networks import SphereNetworks
from vision.spheres.paint.owners import rgb_of
from vision.spheres.survey import SMALLEST_FRAME_PX, survey
from vision.spheres.values import NEUTRAL, BowlHints, EmptyBowl, TaughtSphere, Trouble

BOWL_FILE_NAME = "bowl.npz"
SPHERES_FOLDER_NAME = "spheres"
MAX_TAUGHT = 64
EVERY_SPHERE = "all"  # no sphere is called this, since each name ends in a number

log = logging.getLogger(__name__)


class BowlError(ProfileError):
    """The bowl could not be calibrated, or a sphere taught. The profile is as it was."""


def _parse_bowl(fields: dict[str, Any]) -> EmptyBowl:
    picture, (width, height) = fields["picture"], map(int, fields["frame_size_px"])
    outline = np.array(fields["outline_px"], float).reshape(-1, 2)
    if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or min(width, height, picture.size) < 1:
        raise ValueError("its picture is not a colour image")
    if len(outline) in (1, 2) or not np.all(np.abs(outline) < 1e6):
        raise ValueError("its outline is not a shape")
    return EmptyBowl(picture, (width, height), tuple((x, y) for x, y in outline.tolist()))


def _parse_sphere(fields: dict[str, Any]) -> TaughtSphere:
    paint, colours = fields["paint"], np.array(fields["colours"], np.float32).reshape(3, 3)
    if paint.dtype != np.uint8 or paint.shape != ATLAS_SHAPE or not np.all((colours > 0) & (colours < 100)):
        raise ValueError("it holds no paint map")
    name, owner, shares = str(fields["name"]), str(fields["owner"]), Globe.unpacked(paint).shares
    return TaughtSphere(name, owner, paint, colours, rgb_of(colours[NEUTRAL]), float(fields["radius_px"]), shares)


_BOWL_FILE = ArrayFile("dicestation-bowl", 1, _parse_bowl, remedy="calibrate the bowl again")
_SPHERE_FILE = ArrayFile("dicestation-sphere", 1, _parse_sphere, remedy="move it away and teach that sphere again")


def calibrate_bowl(profile_dir: Path, empty_image: Image, outline_px: Sequence[Point] = ()) -> EmptyBowl:
    """Store the empty bowl. With no outline its rim is looked for, and failing that the whole view counts."""
    if min(empty_image.shape[:2]) < SMALLEST_FRAME_PX:
        raise BowlError("the picture is too small to show a bowl; use the camera's own, at full size")
    if np.percentile(empty_image[::8, ::8], 90) < 25:
        raise BowlError("the picture is too dark to show a bowl; turn on the light and try again")
    empty = empty_bowl(empty_image, tuple(outline_px))
    if _holds_something(empty_image, empty):
        raise BowlError("the bowl is not empty; take everything out of it and calibrate again")
    fields = {"picture": empty.picture, "frame_size_px": empty.frame_size, "outline_px": empty.outline_px}
    _BOWL_FILE.write(profile_dir / BOWL_FILE_NAME, fields)
    return empty


def _holds_something(image: Image, empty: EmptyBowl) -> bool:
    """Whether spheres or dice lie in the bowl. Anything else may be its pattern."""
    seen = survey(SphereNetworks(), image, BowlHints(outline_px=empty.outline_px))
    if any(paints.sphere_odds > 0 for paints in seen.paints):
        return True
    for left, top, width, height in (p.box for p in seen.problems if p.trouble is Trouble.FOREIGN and p.box):
        around = image[max(0, top - height) : top + 2 * height, max(0, left - width) : left + 2 * width]
        if any(die.sure for die in DiceReader().read(around).dice):
            return True
    return False


def bowl_hints(profile_dir: Path | None, warn: Callable[[str], object] = log.warning) -> BowlHints:
    """What the profile knows of the bowl and the spheres. A damaged sphere is left out, and `warn` is told."""
    if profile_dir is None:
        return BowlHints()
    empty, taught = _BOWL_FILE.read(profile_dir / BOWL_FILE_NAME), tuple(_taught(profile_dir, warn).values())
    if empty is None:
        return BowlHints(taught=taught)
    rig = load_profile(profile_dir).sized(empty.frame_size)
    focal_px = rig.px_per_mm * rig.camera_height_mm if rig.px_per_mm and rig.camera_height_mm else None
    return BowlHints(empty, focal_px=focal_px, taught=taught)


def _sphere_files(profile_dir: Path) -> list[Path]:
    return sorted((profile_dir / SPHERES_FOLDER_NAME).glob("[!.]*.npz"))


def _taught(profile_dir: Path, warn: Callable[[str], object] = log.debug) -> dict[Path, TaughtSphere]:
    taught = {}
    for path in _sphere_files(profile_dir):
        try:
            if sphere := _SPHERE_FILE.read(path):
                taught[path] = sphere
        except DamagedFileError as error:
            warn(f"One taught sphere is left out: {error}.")
    return taught


def clear_outline(profile_dir: Path) -> None:
    """The whole view counts from now on. The empty bowl's picture stays, since taught colours are in its light."""
    if (empty := _BOWL_FILE.read(profile_dir / BOWL_FILE_NAME)) and empty.outline_px:
        fields = {"picture": empty.picture, "frame_size_px": empty.frame_size, "outline_px": ()}
        _BOWL_FILE.write(profile_dir / BOWL_FILE_NAME, fields)


def save_sphere(profile_dir: Path, sphere: TaughtSphere) -> TaughtSphere:
    """Add a sphere under the first free name of its owner's, and return it so named."""
    taught = _taught(profile_dir)
    if len(taught) >= MAX_TAUGHT:
        raise BowlError(f"this profile already holds {MAX_TAUGHT} spheres; forget one first")
    sphere = replace(sphere, name=_free_name(sphere.owner, taught.values()))
    stem, folder = re.sub(r"[^a-z0-9]+", "-", sphere.owner.lower()).strip("-"), profile_dir / SPHERES_FOLDER_NAME
    path = next(path for n in count(1) if not (path := folder / f"sphere-{stem}-{n}.npz").exists())
    _write_sphere(path, sphere)
    return sphere


def replace_sphere(profile_dir: Path, old: TaughtSphere, new: TaughtSphere) -> None:
    """Does nothing if the old one has been forgotten or changed meanwhile."""
    for path, sphere in _taught(profile_dir).items():
        if sphere.name == old.name and np.array_equal(sphere.paint, old.paint):
            _write_sphere(path, new)


def rename_owner(profile_dir: Path, old: str, new: str) -> None:
    taught = _taught(profile_dir)
    for path, sphere in taught.items():
        if sphere.owner.casefold() == old.casefold():
            name = new + sphere.name.removeprefix(sphere.owner)
            if any(other.name == name for other in taught.values()):
                name = _free_name(new, taught.values())
            taught[path] = replace(sphere, name=name, owner=new)
            _write_sphere(path, taught[path])


def _free_name(owner: str, taught: Iterable[TaughtSphere]) -> str:
    names = {each.name for each in taught}
    return next(name for n in count(1) if (name := f"{owner}-{n}") not in names)


def _write_sphere(path: Path, sphere: TaughtSphere) -> None:
    fields = {"paint": sphere.paint, "colours": sphere.colours.tolist(), "radius_px": sphere.radius_px}
    _SPHERE_FILE.write(path, {"name": sphere.name, "owner": sphere.owner, **fields})


def forget_sphere(profile_dir: Path, name: str) -> None:
    """`EVERY_SPHERE` forgets them all, damaged ones too."""
    if name == EVERY_SPHERE:
        for path in _sphere_files(profile_dir):
            path.unlink()
        return
    taught = _taught(profile_dir)
    for path, sphere in taught.items():
        if sphere.name == name:
            path.unlink()
            return
    known = ", ".join(sphere.name for sphere in taught.values()) or "none"
    raise BowlError(f"no sphere is called {name!r}; those taught are: {known}")
