"""`dicestation teach sphere`: learn one sphere's paint from photos of it alone in the bowl."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from calibration.bowl import EVERY_SPHERE, bowl_hints, forget_sphere
from calibration.bowl_teaching import SphereTeaching
from station.errors import StationError
from station.settings import load_settings
from vision.images import ImageError, load_image
from vision.spheres.values import METHODS, TaughtSphere


def sphere(
    images: Annotated[list[Path] | None, typer.Argument(metavar="IMAGE...", help="About a dozen rolls.")] = None,
    profile: Annotated[Path | None, typer.Option(metavar="DIR", help="Unset: the station's own.")] = None,
    owner: Annotated[str | None, typer.Option(metavar="NAME", help="The player whose sphere it is.")] = None,
    show: Annotated[bool, typer.Option("--list", help="List the taught spheres.")] = False,
    forget: Annotated[str | None, typer.Option(metavar="NAME", help="Forget a sphere as listed, or all.")] = None,
) -> None:
    """Add one sphere, from photos of it alone in the bowl."""
    folder = profile or load_settings(None).profile_folder
    if (show or forget) and images:
        raise StationError("--list and --forget take no images; teach the sphere in a command of its own")
    if forget:
        forget_sphere(folder, forget)
        print("Forgot every sphere." if forget == EVERY_SPHERE else f"Forgot {forget}.")
    elif show:
        print("\n".join(map(_described, bowl_hints(folder, _warn).taught)) or "No sphere has been taught.")
    elif owner is None or not images:
        raise StationError("give --owner NAME and about a dozen photos of one sphere alone in the bowl")
    else:
        _teach(SphereTeaching(folder, owner), images)


def _teach(teaching: SphereTeaching, images: list[Path]) -> None:
    quiet = not sys.stderr.isatty()
    for path in track(images, "Finding the sphere", console=Console(stderr=True), transient=True, disable=quiet):
        try:
            if fault := teaching.collect(load_image(path)):
                print(f"Skipped {path}: {fault}", file=sys.stderr)
        except ImageError as error:
            print(f"Skipped: {error}", file=sys.stderr)
    taught, status = teaching.finish(), teaching.status
    for warning in status.warnings:
        _warn(warning)
    print(f"Taught {_described(taught)}; {status.coverage:.0%} of it seen in {status.placed} rolls.")


def _warn(warning: str) -> None:
    print(f"Warning: {warning}", file=sys.stderr)


def _described(taught: TaughtSphere) -> str:
    shares = zip(METHODS.values(), taught.shares, strict=True)
    return f"{taught.name}: " + ", ".join(f"{method} {share:.0%}" for method, share in shares)
