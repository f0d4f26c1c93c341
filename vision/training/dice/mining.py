"""Busy scenes, and what a half-trained finder wrongly takes for dice in them. Random decoys are far too easy."""

import numpy as np
from numpy.random import Generator

from vision.dice.crops import CLOSEUP_PX, DIE_PX, patch_round, resized, turning
from vision.dice.faces import NO_SHAPE
from vision.dice.finder import Find, Finder
from vision.pixels import Array, Image
from vision.scenes.common.camera import photographed
from vision.scenes.common.layers import over, paste
from vision.scenes.common.textures import log_uniform
from vision.scenes.dice.clutter import SIDE_PX, random_hand
from vision.scenes.dice.containers import with_container
from vision.training.dice.closeups import CLOSEUP
from vision.training.dice.spreads import SPREAD, SPREAD_PX, scaled
from vision.training.props import Props, with_shadows

_SCENE_PX = 400  # larger than the finder sees it, so that a decoy's close-up is as sharp as a die's
_DECOYS_A_SCENE = 3
Placed = list[tuple[float, float, float]]


def busy_scene(rng: Generator, props: Props) -> tuple[Image, Placed]:
    floor, layer = props.floor(_SCENE_PX, log_uniform(rng, 0.9, 2.6)), np.zeros((_SCENE_PX, _SCENE_PX, 4), np.uint8)
    for _ in range(rng.choice(5, p=[0.45, 0.15, 0.15, 0.15, 0.1])):
        scale = log_uniform(rng, 0.35, 2)
        paste(
            layer,
            *scaled(props.clutter(), np.full(2, SIDE_PX / 2), scale, rng.uniform(0, 7), rng.uniform(0, _SCENE_PX, 2)),
        )
    pick, placed = rng.random(), Placed()
    centre, reach, size, count = rng.uniform(100, 300, 2), 150.0, log_uniform(rng, 30, 110), int(rng.integers(4))
    if pick < 0.16:  # one die so near that each numeral or pip is the size of a die
        reach, size, count = 0, rng.uniform(190, 420), 1
    elif pick < 0.3:
        tray_px = rng.uniform(60, 330)
        floor = with_container(rng, floor, centre, 0.4 * tray_px)
        reach, size, count = 0.25 * tray_px, tray_px * log_uniform(rng, 0.06, 0.25), int(log_uniform(rng, 1, 9))
    elif pick < 0.45:  # a huddle
        size, count = log_uniform(rng, 12, 70), int(rng.integers(4, 14))
        reach = size * rng.uniform(0.6, 1.8)
    elif pick < 0.52:  # cubes pushed together
        size = log_uniform(rng, 36, 70)
        for cube, place, turn in props.pack(int(rng.integers(4, 17))):
            x, y = at = _SCENE_PX / 2 + size * place
            paste(layer, *scaled(cube.sprite.bgra, cube.centre_px, size / cube.size_px, turn, at))
            placed.append((x, y, size))
    variety = rng.choice([0.05, 0.12, 0.35], p=[0.5, 0.38, 0.12])
    for _ in range(count):
        at = centre + turning(rng.uniform(0, 7))[0] * reach * rng.random() ** 0.5
        own = size * np.exp(rng.normal(0, variety) * bool(placed))
        if all(np.hypot(x - at[0], y - at[1]) > 0.375 * (own + other) for x, y, other in placed):
            die = props.new_die(224) if size > 150 else props.old_die() if rng.random() < 0.8 else props.new_die()
            paste(layer, *scaled(die.sprite.bgra, die.centre_px, own / die.size_px, rng.uniform(0, 7), at))
            placed.append((at[0], at[1], own))
    if rng.random() < 0.05:
        layer = over(random_hand(rng, _SCENE_PX, rng.uniform(1, 4)), layer)
    image = over(with_shadows(rng, floor, layer, size), layer)
    return photographed(rng, image, 1, log_uniform(rng, 0.2, 1.3)), placed


def is_false(find: Find, placed: Placed) -> bool:
    return not any(
        np.hypot(x - find.centre_px[0], y - find.centre_px[1]) < 0.48 * max(size, find.size_px)
        and 0.52 < find.size_px / size < 1.9
        for x, y, size in placed
    )


def mine(rng: Generator, props: Props, finder: Finder, decoys: int) -> tuple[Array, Array]:
    """Spreads in which the finder went wrong, and close-ups of the places."""
    spreads, closeups = np.zeros(decoys, SPREAD), np.zeros(decoys, CLOSEUP)
    closeups["shape"] = NO_SHAPE
    scenes = found = 0
    for _ in range(4 * decoys):  # a finder that is never wrong must not keep this going
        image, placed = busy_scene(rng, props)
        small = resized(image, SPREAD_PX / _SCENE_PX)
        zoom = _SCENE_PX / SPREAD_PX
        finds = (Find((f.centre_px + 0.5) * zoom, f.size_px * zoom, f.score) for f in finder.at_any_size(small))
        mistakes = [find for find in finds if is_false(find, placed)][: min(_DECOYS_A_SCENE, decoys - found)]
        if mistakes:
            spreads[scenes]["image"] = small
            spreads[scenes]["dice"][: len(placed)] = np.reshape(placed, (-1, 3)) / zoom - (0.3, 0.3, 0)
            scenes += 1
        for find in mistakes:
            closeups[found]["image"] = patch_round(image, find.centre_px, find.size_px, CLOSEUP_PX, DIE_PX)
            found += 1
        if found == decoys:
            break
    return spreads[: max(scenes, 1)], closeups[: max(found, 1)]
