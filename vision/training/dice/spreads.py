"""Small scenes of many dice among clutter: the finder's lessons."""

import cv2
import numpy as np
from numpy.random import Generator

from vision.dice.crops import turning
from vision.pixels import Array
from vision.scenes.common.camera import photographed
from vision.scenes.common.layers import over, paste
from vision.scenes.common.textures import log_uniform
from vision.scenes.dice.clutter import SIDE_PX, random_hand
from vision.scenes.dice.containers import under_glass, with_container
from vision.training.props import Props, sometimes_matching, with_shadows

SPREAD_PX, MOST_DICE = 160, 32
SPREAD = np.dtype(
    [
        ("image", np.uint8, (SPREAD_PX, SPREAD_PX, 3)),
        ("dice", np.float32, (MOST_DICE, 3)),  # x, y, size
        ("real", np.bool_),
    ]
)


def scaled(layer: Array, centre: Array, scale: float, angle_rad: float, to: Array) -> tuple[Array, int, int]:
    """A layer turned and scaled about `centre`, and where its corner goes so that `centre` lands on `to`."""
    side = int(layer.shape[0] * scale * 1.15) + 3
    corner = np.floor(to - side / 2)
    if scale < 0.6:
        layer = cv2.blur(layer, (int(0.8 / scale) | 1,) * 2)
    axes = turning(angle_rad) * scale
    return (
        cv2.warpAffine(layer, np.column_stack([axes, to - corner - axes @ centre]), (side, side)),
        int(corner[0]),
        int(corner[1]),
    )


def draw_spread(rng: Generator, props: Props, record: np.void) -> None:
    pick = rng.random()
    # Dice too large or too small for this level of the finder's pyramid must be passed over, pips and all.
    usual = log_uniform(rng, *((11, 54) if pick < 0.84 else (66, 240) if pick < 0.96 else (3.5, 8)))
    most = int(np.clip(0.5 * (SPREAD_PX / usual) ** 2, 1, MOST_DICE))
    count = 0 if rng.random() < 0.08 else int(log_uniform(rng, 1 + most / 10, most + 1))
    layer = np.zeros((SPREAD_PX, SPREAD_PX, 4), np.uint8)
    placed: list[tuple[float, float, float]] = []
    huddle, variety, alike = rng.random(), rng.choice([0.05, 0.12, 0.3]), rng.random()
    any_die = props.old_cube if rng.random() < 0.4 else props.old_die
    die = any_die()
    if count and rng.random() < 0.2:
        middle = rng.uniform(20, SPREAD_PX - 20, 2)
        for cube, place, turn in props.pack(int(rng.integers(2, 10))):
            x, y = centre = middle + usual * place
            paste(layer, *scaled(cube.sprite.bgra, cube.centre_px, usual / cube.size_px, turn, centre))
            placed.append((x, y, usual))
        count = max(count - len(placed), 0)
    for index in range(count + (rng.integers(1, 7) if rng.random() < 0.45 else 0)):
        size, centre = usual * np.exp(rng.normal(0, variety)), rng.uniform(0, SPREAD_PX, 2)
        is_die, stacked = index < count, rng.random() < 0.02
        if not is_die:
            size = min(usual, 50) * log_uniform(rng, 0.6, 3)
        elif placed and (stacked or rng.random() < huddle):
            *near, near_size = placed[rng.integers(len(placed))]
            gap = rng.uniform(0.4, 0.6) if stacked else rng.uniform(0.68, 1.05)
            centre = near + turning(rng.uniform(0, 7))[0] * gap * (size + near_size) / 2
        least = 0.39 if stacked and is_die else 0.67
        if any(np.hypot(x - centre[0], y - centre[1]) < least * (size + other) / 2 for x, y, other in placed):
            continue
        if is_die:
            die = die if rng.random() < alike * 0.7 else any_die()
            paste(layer, *scaled(die.sprite.bgra, die.centre_px, size / die.size_px, rng.uniform(0, 7), centre))
            placed.append((centre[0], centre[1], size))
        else:
            paste(layer, *scaled(props.clutter(), np.full(2, SIDE_PX / 2), size / SIDE_PX, rng.uniform(0, 7), centre))
    if rng.random() < 0.06:
        layer = over(random_hand(rng, SPREAD_PX, min(usual, 60) / 22), layer)
    floor = sometimes_matching(rng, props.floor(SPREAD_PX, log_uniform(rng, 0.55, 1.6)), layer)
    vessels = []
    for x, y, size in placed[: rng.choice(3, p=[0.7, 0.2, 0.1])]:
        radius = size * log_uniform(rng, 0.48, 2.2)
        vessels.append(((x, y) + turning(rng.uniform(0, 7))[0] * rng.uniform(0, radius - 0.42 * size), radius))
        floor = with_container(rng, floor, *vessels[-1])
    if rng.random() < 0.12:  # one as small as a die, with dice in it too small to find
        at, radius = rng.uniform(0, SPREAD_PX, 2), rng.uniform(7, 24)
        if all(np.hypot(x - at[0], y - at[1]) > radius + size / 2 for x, y, size in placed):
            floor, small = with_container(rng, floor, at, radius), rng.uniform(3.5, 7)
            for spot in at + rng.uniform(-0.55, 0.55, (rng.integers(5), 2)) * radius:
                paste(layer, *scaled(die.sprite.bgra, die.centre_px, small / die.size_px, rng.uniform(0, 7), spot))
    image = over(with_shadows(rng, floor, layer, usual), layer)
    if vessels and rng.random() < 0.35:
        image = under_glass(rng, image, *vessels[0])
    if rng.random() < 0.2:  # the frame ends here, and the next level of the pyramid lies beyond
        cut = int(rng.integers(10, 60))
        image[:cut] = image[cut]
        image[: cut - 8] = props.floor(SPREAD_PX, 0.6)[: cut - 8]
        placed = [die for die in placed if die[1] > cut - 2]
    if rng.random() < 0.12 and placed and 20 < placed[0][2] < 60:  # a photo that one die fills
        x, y, size = placed[0]
        left, top, right, bottom = (
            np.clip(np.array([x, y, x, y]) + size * rng.uniform(0.4, 0.95) * np.array([-1, -1, 1, 1]), 0, SPREAD_PX)
            .astype(int)
            .tolist()
        )
        if right > left and bottom > top:
            part = image[top:bottom, left:right]
            image = cv2.copyMakeBorder(part, top, SPREAD_PX - bottom, left, SPREAD_PX - right, cv2.BORDER_REPLICATE)
            placed = [die for die in placed if left < die[0] < right and top < die[1] < bottom]
    record["image"] = photographed(rng, image, 1, log_uniform(rng, 0.2, 0.9) * max(usual / 30, 0.8) ** 0.7)
    record["dice"][: len(placed)] = np.reshape(placed, (-1, 3))
