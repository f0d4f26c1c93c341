"""`dicestation read`: the dice or the spheres in photographs."""

import json
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Annotated, Any

import typer

from calibration.drift import check_drift
from station.cli.readings import AsJson, InBowl, Kinds, ProfileDir, parse_kinds, progress, show, warn
from station.errors import StationError, describe
from station.recordings.marking import jpeg, marked
from station.runtime.readers import Readers
from vision.dice.cameras import with_throw
from vision.dice.known_dice import with_photo
from vision.dice.values import MIRRORED, DiceHints, KnownDice, PastThrows
from vision.images import ImageError, load_image
from vision.pixels import Image


def read(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="JPEG, PNG, WebP or BMP files.")],
    as_json: AsJson = False,
    kinds: Kinds = "",
    bowl: InBowl = False,
    profile: ProfileDir = None,
    annotate: Annotated[Path | None, typer.Option(metavar="DIR", help="Write marked-up pictures here.")] = None,
    same_camera: Annotated[
        bool, typer.Option("--same-camera", help="Learn the camera and the dice from the photos. Saves nothing.")
    ] = False,
) -> None:
    """Read the dice, or the bowl, in photos. A bad file is reported, and the rest are still read."""
    photos = _Photos(Readers(profile), parse_kinds(kinds, bowl), annotate, images, bowl=bowl, learns=same_camera)
    failed = False
    with progress("Reading", len(images)) as step:
        for name in images:
            try:
                show(name, {"image": name, **photos.read(name)}, as_json)
            except ImageError as error:
                failed = True
                warn(describe(error))
                if as_json:
                    print(json.dumps({"image": name, "error": describe(error)}), flush=True)
            step()
    if failed:
        raise typer.Exit(1)


class _Photos:
    def __init__(
        self,
        readers: Readers,
        kinds: frozenset[str],
        marks_dir: Path | None,
        names: list[str],
        *,
        bowl: bool,
        learns: bool,
    ) -> None:
        self._readers, self._kinds, self._bowl, self._marks_dir = readers, kinds, bowl, marks_dir
        self._learns, self._past_throws, self._known = learns, PastThrows(), KnownDice()
        self._warned: set[str] = set()
        self._taken: set[Path] = set()
        if marks_dir is not None:
            self._taken = {Path(name).resolve() for name in names}
            try:
                marks_dir.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise StationError(f"cannot make the folder {marks_dir}: {error.strerror}; name another") from error

    def read(self, name: str) -> dict[str, Any]:
        image = load_image(name)
        if self._bowl:
            spheres = self._readers.read_bowl(image)
            if self._marks_dir is not None:
                from vision.spheres.marks import mark_bowl

                self._write(self._marks_dir, name, mark_bowl(image, spheres))
            return spheres.to_json()
        hints = self._hints(image)
        reading = self._readers.read_dice(image, hints)
        if self._learns:
            self._past_throws = with_throw(hints.past_throws, reading.dice, (image.shape[1], image.shape[0]))
            self._known = with_photo(self._known, reading.dice)
        if reading.mirrored:
            self._warn_once(MIRRORED)
        if self._marks_dir is not None:
            self._write(self._marks_dir, name, marked(image, reading.dice, reading.unexplained))
        return reading.to_json()

    def _hints(self, image: Image) -> DiceHints:
        size_px = image.shape[1], image.shape[0]
        hints, mismatch = self._readers.hints(size_px), self._readers.profile.mismatch(size_px)
        taught = self._readers.taught_dice
        warnings = [*([mismatch] if mismatch else []), *(taught.warnings if taught else [])]
        if not mismatch:
            drift = check_drift(self._readers.profile, image)
            warnings += drift.warnings
            if drift.moved:  # a stale outline of the tray would hide dice
                hints = DiceHints(taught=hints.taught)
        for warning in warnings:
            self._warn_once(warning)
        stored = () if self._readers.learned_camera.has_moved(image) else hints.past_throws
        return replace(hints, kinds=self._kinds, past_throws=self._past_throws or stored, known=self._known)

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            warn(warning)

    def _write(self, folder: Path, name: str, picture: Image) -> None:
        """Under the photo's own name, unless that is one of the photos, or another photo of this run has taken it."""
        stem = Path(name).stem
        paths = (folder.resolve() / f"{stem}{end}.jpg" for end in chain([""], (f"-{n}" for n in count(2))))
        path = next(path for path in paths if path not in self._taken)
        self._taken.add(path)
        path.write_bytes(jpeg(picture, None, 90))
