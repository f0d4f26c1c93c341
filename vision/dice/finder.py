"""Finding where dice may be. It errs towards too many: the later steps throw out what is not a die."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vision.dice.crops import resized
from vision.network import Network, sigmoid
from vision.pixels import Array, Image

CELL_PX, USUAL_PX = 8, 24  # the network knows dice from 11 to 54 pixels across
_FIRST_AREA_PX, _MOST_ZOOM = 46_000, 4.4
MOST_FINDS, _SEEN_WELL_PX, _CLEAR = 160, 44, 0.72
_LEVEL_STEP, _BORDER_PX, _FAINTEST = 2.8, 8, 0.2


@dataclass(frozen=True, eq=False)
class Find:
    centre_px: Array
    size_px: float
    score: float


def as_input(image: Image) -> Array:
    return cv2.addWeighted(image, 1 / 64, image, 0, -1.75, dtype=cv2.CV_32F)


def first_scale(shape: tuple[int, ...]) -> float:
    """The scale of the first look at a picture. Most dice are found there, at a third of the cost of a closer one."""
    return float(min((_FIRST_AREA_PX / max(shape[0] * shape[1], 1)) ** 0.5, 1.0))


def _framed(image: Image) -> Image:
    """With a border, and sides that the network's stride divides."""
    spare_rows, spare_columns = (_BORDER_PX + -side % (2 * CELL_PX) for side in image.shape[:2])
    return cv2.copyMakeBorder(image, _BORDER_PX, spare_rows, _BORDER_PX, spare_columns, cv2.BORDER_REPLICATE)


def _brightened(image: Image) -> Image:
    brightest = int(resized(image, 0.25).max())
    return image if brightest > 170 else cv2.convertScaleAbs(image, alpha=170 / max(brightest, 50))


class Finder:
    def __init__(self, models: Path) -> None:
        self._network = Network(models / "finder.onnx", ("cells",))

    def at_any_size(self, image: Image, zoom: float = 1.0) -> list[Find]:
        """Dice from about a twenty-fifth of the picture across to the whole of it, likeliest first."""
        level = _brightened(resized(image, zoom * first_scale(image.shape)))
        finds = self._in_level(level, image.shape)
        clear_px = [find.size_px * level.shape[1] / image.shape[1] for find in finds if find.score > _CLEAR]
        if len(clear_px) >= 3 and max(clear_px) < _SEEN_WELL_PX / 1.4:
            return finds  # a throw of dice this small holds none too large for this level
        while min(level.shape[:2]) >= 48:
            # At a dozen pixels any blob looks like a die, and the level before has had a better view of those.
            smallest_px = _SEEN_WELL_PX * image.shape[1] / level.shape[1]
            level = resized(level, max(1 / _LEVEL_STEP, 32 / min(level.shape[:2])))
            finds += [find for find in self._in_level(level, image.shape) if find.size_px > smallest_px]
        return _likeliest(finds)

    def at_size(self, image: Image, size_px: float) -> list[Find]:
        """Dice from half to twice this size."""
        scale = min(USUAL_PX / size_px, _MOST_ZOOM * first_scale(image.shape))
        return _likeliest(self._in_level(_brightened(resized(image, scale)), image.shape))

    def _in_level(self, level: Image, full_shape: tuple[int, ...]) -> list[Find]:
        (cells,) = self._network(as_input(_framed(level)))
        scores = sigmoid(cells[0])
        rows, columns = np.nonzero(scores > _FAINTEST + 0.6 * np.clip(-0.3 - cells[3], 0, 0.5))  # more if it is small
        places = np.column_stack([columns, rows]) + cells[1:3, rows, columns].T
        growth = np.array([full_shape[1] / level.shape[1], full_shape[0] / level.shape[0]])
        centres = (places * CELL_PX + CELL_PX / 2 - _BORDER_PX) * growth - 0.5
        sizes = USUAL_PX * np.exp(np.clip(cells[3, rows, columns], -1.2, 1.2)) * growth.mean()
        scores, finds = scores[rows, columns], list[Find]()
        waiting = np.all(
            (centres > -0.1 * sizes[:, None]) & (centres < full_shape[1::-1] + 0.1 * sizes[:, None]), axis=1
        )
        while waiting.any() and len(finds) < MOST_FINDS:
            best = int(np.argmax(scores * waiting))
            distances = np.linalg.norm(centres - centres[best], axis=1) / sizes[best]
            weights = (waiting & (distances < 0.2)) * scores**2
            weights /= weights.sum()
            finds.append(Find(weights @ centres, float(weights @ sizes), float(scores[best])))
            waiting &= distances > 0.33
        return finds


def _likeliest(finds: list[Find]) -> list[Find]:
    return sorted(finds, key=lambda find: -find.score)[:MOST_FINDS]
