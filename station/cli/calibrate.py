"""`dicestation calibrate`: the browser's calibration steps, from photos or at a terminal."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from calibration.draft import Draft
from calibration.sheet import sheet_pdf
from station.cli.calibrate_live import calibrate_live
from station.cli.calibrate_steps import place_marks, read_dice, show
from station.errors import StationError
from station.settings import load_settings
from vision.images import load_image
from vision.pixels import Image, Point

calibrate = typer.Typer(no_args_is_help=True, help="Learn the tray or the bowl of this rig.")

Empty = Annotated[Path | None, typer.Argument(metavar="[EMPTY_IMAGE]", help="A photo of it empty. Unset: the camera.")]
Folder = Annotated[Path | None, typer.Option(metavar="DIR", help="The profile's folder. Unset: the station's own.")]
Sheet = Annotated[Path | None, typer.Option(metavar="IMAGE", help="A photo with the marker sheet lying in it.")]
Height = Annotated[float | None, typer.Option(min=50, max=3000, help="From floor to lens, if the lens is unknown.")]
Source = Annotated[str | None, typer.Option(help="The camera: picamera or usb:N.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="The settings file.")]


@calibrate.command()
def tray(
    empty: Empty = None,
    profile: Folder = None,
    corners: Annotated[str | None, typer.Option(help='In pixels: "X,Y X,Y X,Y ...". "": the whole picture.')] = None,
    sheet: Sheet = None,
    height_mm: Height = None,
    test_throw: Annotated[Path | None, typer.Option(metavar="IMAGE", help="A photo of dice in the tray.")] = None,
    source: Source = None,
    config: Config = None,
) -> None:
    """Learn where the tray is, its scale, and the camera's settings."""
    _calibrate("tray", empty, profile, corners, sheet, height_mm, test_throw, source, config)


@calibrate.command()
def bowl(
    empty: Empty = None,
    profile: Folder = None,
    rim: Annotated[str | None, typer.Option(help='Opposite points in pixels: "X,Y X,Y". Unset: found.')] = None,
    sheet: Sheet = None,
    height_mm: Height = None,
    source: Source = None,
    config: Config = None,
) -> None:
    """Learn the empty bowl."""
    _calibrate("bowl", empty, profile, rim or "", sheet, height_mm, None, source, config)


@calibrate.command("sheet")
def write_sheet(file: Annotated[Path, typer.Argument(help="Where to put it.")] = Path("marker-sheet.pdf")) -> None:
    """Write the marker sheet as a PDF to print."""
    with file.open("xb") as pdf:
        pdf.write(sheet_pdf())
    print(f"Wrote {file}. Print it at actual size.")


def _calibrate(
    region: str,
    empty: Path | None,
    folder: Path | None,
    marks: str | None,
    sheet: Path | None,
    height_mm: float | None,
    test_throw: Path | None,
    source: str | None,
    config: Path | None,
) -> None:
    points_px = None if marks is None else _parse_points(marks)
    if empty:
        draft = Draft(folder or load_settings(config).profile_folder, only=region)
        _from_photos(draft, region, load_image(empty), points_px, sheet, height_mm, test_throw)
        kept = draft.save()
    elif sheet or test_throw:
        raise StationError("--sheet and --test-throw go with a photo of the empty tray; leave them out for the camera")
    else:
        session = calibrate_live(load_settings(config, source=source, profile=folder), region, points_px, height_mm)
        draft, kept = session.draft, session.kept_damaged
    if kept:
        print(f"The old profile was damaged. It is kept as {kept}.", file=sys.stderr)
    print(f"Saved the {region} in {draft.folder}.")


def _from_photos(
    draft: Draft,
    region: str,
    empty: Image,
    points_px: Sequence[Point] | None,
    sheet: Path | None,
    height_mm: float | None,
    test_throw: Path | None,
) -> None:
    if sheet:
        image = _load_like(sheet, empty)
        measure = draft.measure(image, None, height_mm)
        if measure is None:
            raise StationError(f"no marker sheet is to be seen in {sheet}; lay it flat, whole and well lit")
        draft.use_sheet(image, measure)
    place_marks(draft, region, empty, points_px)
    if region == "tray" and not sheet and (measure := draft.measure(empty, None, height_mm)):
        draft.use_sheet(empty, measure)
        draft.forget_empty(region)
        print("The card lies in this photo. To have a moved camera noticed, give it as --sheet beside an empty one.")
    else:
        draft.use_empty(empty)
    if test_throw:
        draft.test_throw(_load_like(test_throw, empty), read_dice)
    show(list(draft.findings.values()))
    if region == "tray" and draft.profile.px_per_mm is None:
        print("Without the marker sheet the scale stays unknown. Dice are read all the same.")


def _load_like(path: Path, empty: Image) -> Image:
    image = load_image(path)
    if image.shape != empty.shape:
        raise StationError(f"{path} is not the size of the empty photo; take both with the same camera, unmoved")
    return image


def _parse_points(text: str) -> list[Point]:
    words = re.sub(r"[,;()\[\]]", " ", text).split()
    if len(words) % 2 or not all(re.fullmatch(r"\d{1,6}(\.\d+)?", word) for word in words):
        raise StationError(f'cannot read the points {text[:60]!r}; write pixels as "X,Y X,Y X,Y"')
    return [(float(x), float(y)) for x, y in zip(words[::2], words[1::2], strict=True)]
