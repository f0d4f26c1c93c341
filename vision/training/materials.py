"""What training borrows from Debian's packages: fonts, and photographs for floors and clutter. None is shipped."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from vision.dice.crops import resized
from vision.pixels import Array
from vision.scenes.common.layers import filled
from vision.scenes.dice.clutter import SIDE_PX

_TEXT_FONTS = (
    *("andika", "averia", "b612", "c059", "cabin", "caladea", "cantarell", "carlito", "comfortaa", "comicneue"),
    *("dejavu", "dosis", "free", "gillius", "jura", "lato", "leaguespartan", "liberation", "linbiolinum"),
    *("linlibertine_r", "nimbus", "oldstandard", "opensans", "oxygen", "p052", "play", "quattrocento", "quicksand"),
    *("roboto", "routed-gothic", "universalis", "urwbookman", "urwgothic"),
)
_FANCY_FONTS = (
    *("berenika", "blankenburg", "cardo1", "cardob", "ebgaramond", "goudybookletter", "isabella", "kaushanscript"),
    *("klaudia", "leckerlione", "lobster", "okolaks", "z003"),
)
_UNLIKE_DICE = ("ital", "obli", "thin", "hair", "light", "black", "heavy", "extra", "math", "_k", "_ri", "bi.", "zi.")
_FLOORS = (
    "backgrounds/**/*.jpg",
    "doc/opencv-doc/examples/**/*.jpg",
    "doc/opencv-doc/examples/data/*.png",
    "doc/opencv-doc/opencv4/html/*.jpg",
    "palapeli/collection/*.jpg",
    "wallpapers/*/contents/images/2560x1600.jpg",
)
_CUT_OUTS = "tuxpaint/stamps/**/*.png"
_FLOOR_PX = 640


@dataclass(frozen=True)
class Materials:
    """With none, scenes are drawn from the project's own strokes and patterns alone."""

    text_fonts: tuple[Path, ...] = ()
    fancy_fonts: tuple[Path, ...] = ()
    symbol_font: Path | None = None
    floors: tuple[Path, ...] = ()
    cut_outs: tuple[Path, ...] = ()


def find_materials(fonts: Path, pictures: Path) -> Materials:
    files = sorted(path for path in fonts.rglob("*") if path.suffix in (".ttf", ".otf"))
    upright = [path for path in files if not any(word in path.name.lower() for word in _UNLIKE_DICE)]
    floors = [path for pattern in _FLOORS for path in sorted(pictures.glob(pattern))]
    return Materials(
        tuple(path for path in upright if path.name.lower().startswith(_TEXT_FONTS)),
        tuple(path for path in upright if path.name.lower().startswith(_FANCY_FONTS)),
        next((path for path in files if path.name.startswith("Symbola")), None),
        tuple(path for path in floors if path.stat().st_size > 12_000),  # smaller ones are icons and diagrams
        tuple(path for path in sorted(pictures.glob(_CUT_OUTS)) if "dice" not in str(path.relative_to(pictures))),
    )


@cache
def floor_photo(path: Path) -> Array:
    image = np.asarray(cv2.imread(str(path)))
    return resized(image, min(_FLOOR_PX / min(image.shape[:2]), 1))


@cache
def cut_out(path: Path) -> Array:
    """A layer that the thing fills."""
    image = cv2.convertScaleAbs(np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)))
    if image.ndim < 3 or image.shape[2] < 4:
        image = cv2.cvtColor(np.asarray(cv2.imread(str(path))), cv2.COLOR_BGR2BGRA)
    small = resized(filled(image[..., 3].copy(), image[..., :3].copy()), 0.92 * SIDE_PX / max(image.shape[:2]))
    top, left = ((SIDE_PX - side) // 2 for side in small.shape[:2])
    return np.pad(small, ((top, SIDE_PX - top - small.shape[0]), (left, SIDE_PX - left - small.shape[1]), (0, 0)))
