"""Finding where dice may be. It errs towards too many: the later steps throw out what is not a die."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vision.dice.crops import resized
from vision.network import Network, sigmoid
from vision.pixels import Array, Image

CELL_PX, USUAL_PX = 8, 24  # the network knows dice from 11 to 54 pixels across
MOST_FINDS = 160
_SURVEY_AREA_PX, _LEVEL_STEP, _MOST_ZOOM = 42_000, 2.5, 4.4
_BORDER_PX, _FAINTEST = 8, 0.2
_LEAST_IN_COARSE_PX = 16  # at a dozen pixels any blob looks like a die, and a finer level has a better view of those


@dataclass(frozen=True, eq=False)
class Find:
    centre_px: Array
    size_px: float
    score: float


def as_input(image: Image) -> Array:
    return cv2.addWeighted(image, 1 / 64, image, 0, -1.75, dtype=cv2.CV_32F)


def survey_scale(shape: tuple[int, ...]) -> float:
    """The scale of the finest level in a look at every size. It finds dice down to a twentieth of the picture."""
    return float(min((_SURVEY_AREA_PX / max(shape[0] * shape[1], 1)) ** 0.5, 1.0))


def _framed(image: Image) -> Image:
    """With a border, and sides that the cells divide."""
    spare_rows, spare_columns = (_BORDER_PX + -side % CELL_PX for side in image.shape[:2])
    return cv2.copyMakeBorder(image, _BORDER_PX, spare_rows, _BORDER_PX, spare_columns, cv2.BORDER_REPLICATE)


def _atlas(tiles: list[Image]) -> tuple[Image, list[tuple[int, int]]]:
    """One picture of all the levels, the smaller ones in a row beneath the first, and the corner of each."""
    corners, left = [(0, 0)], 0
    for tile in tiles[1:]:
        corners.append((len(tiles[0]), left))
        left += tile.shape[1]
    rows, columns = np.max([np.add(corner, tile.shape[:2]) for corner, tile in zip(corners, tiles, strict=True)], 0)
    atlas = np.zeros((rows + -rows % (2 * CELL_PX), columns + -columns % (2 * CELL_PX), 3), np.uint8)
    for (top, left), tile in zip(corners, tiles, strict=True):
        room = atlas[top:, left:]
        room[:] = cv2.copyMakeBorder(
            tile, 0, len(room) - len(tile), 0, room.shape[1] - tile.shape[1], cv2.BORDER_REPLICATE
        )
    return atlas, corners


def _brightened(image: Image) -> Image:
    brightest = int(resized(image, 0.25).max())
    return image if brightest > 170 else cv2.convertScaleAbs(image, alpha=170 / max(brightest, 50))


class Finder:
    def __init__(self, models: Path) -> None:
        self._network = Network(models / "finder.onnx", ("cells",))

    def at_any_size(self, image: Image) -> list[Find]:
        """Dice from about a twentieth of the picture across to the whole of it, likeliest first."""
        levels = [_brightened(resized(image, survey_scale(image.shape)))]
        while min(levels[-1].shape[:2]) >= 46:
            levels.append(resized(levels[-1], max(1 / _LEVEL_STEP, 30 / min(levels[-1].shape[:2]))))
        return self._in_levels(levels, image.shape)

    def at_size(self, image: Image, size_px: float) -> list[Find]:
        """Dice from half to twice this size."""
        scale = min(USUAL_PX / size_px, _MOST_ZOOM * survey_scale(image.shape))
        return self._in_levels([_brightened(resized(image, scale))], image.shape)

    def _in_levels(self, levels: list[Image], full_shape: tuple[int, ...]) -> list[Find]:
        """One pass of the network serves them all."""
        tiles, finds = [_framed(level) for level in levels], list[Find]()
        atlas, corners = _atlas(tiles)
        (cells,) = self._network(as_input(atlas))
        for level, tile, (top, left) in zip(levels, tiles, corners, strict=True):
            own = cells[:, top // CELL_PX :, left // CELL_PX :][:, : len(tile) // CELL_PX, : tile.shape[1] // CELL_PX]
            finds += _peaks(own, level.shape, full_shape, 0 if level is levels[0] else _LEAST_IN_COARSE_PX)
        return sorted(finds, key=lambda find: -find.score)[:MOST_FINDS]


def _peaks(cells: Array, shape: tuple[int, ...], full_shape: tuple[int, ...], least_px: float) -> list[Find]:
    scores = sigmoid(cells[0])
    rows, columns = np.nonzero(scores > _FAINTEST + 0.6 * np.clip(-0.3 - cells[3], 0, 0.5))  # more if it is small
    if not len(rows):
        return []
    _, right, down, log_sizes = cells[:, rows, columns]
    across, along = full_shape[1] / shape[1], full_shape[0] / shape[0]
    x = ((columns + right) * CELL_PX + (CELL_PX / 2 - _BORDER_PX)) * across - 0.5
    y = ((rows + down) * CELL_PX + (CELL_PX / 2 - _BORDER_PX)) * along - 0.5
    sizes = USUAL_PX * np.exp(log_sizes.clip(-1.2, 1.2))
    beyond = np.maximum(np.maximum(-x, x - full_shape[1]), np.maximum(-y, y - full_shape[0]))
    votes = np.array([x, y, sizes * (across + along) / 2])
    waiting = scores[rows, columns] * ((beyond < 0.1 * votes[2]) & (sizes > least_px))
    centres, finds = x + 1j * y, list[Find]()
    while waiting[best := waiting.argmax()] and len(finds) < MOST_FINDS:
        distances = np.abs(centres - centres[best]) / votes[2, best]
        weights = (distances < 0.2) * waiting * waiting
        mean = votes @ weights / weights.sum()
        finds.append(Find(mean[:2], float(mean[2]), float(waiting[best])))
        waiting *= distances > 0.33
    return finds
