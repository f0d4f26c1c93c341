"""Close-ups of one die, or of something that could be taken for one: the aimer's and the face reader's lessons."""

import cv2
import numpy as np
from numpy.random import Generator

from vision.dice.crops import CLOSEUP_PX, DIE_PX, turning
from vision.dice.faces import LOGO, NO_SHAPE, PIPS, SHAPE_FACES, SHAPES
from vision.pixels import Array, Image
from vision.scenes.common.camera import photographed, smeared
from vision.scenes.common.floors import paint
from vision.scenes.common.layers import over
from vision.scenes.common.textures import log_uniform
from vision.scenes.dice.clutter import SIDE_PX, random_hand
from vision.scenes.dice.containers import under_glass, with_container
from vision.scenes.dice.marks import logo_on
from vision.training.props import DieProp, Props, sometimes_matching, with_shadows

MOST_RESULTS, OUTLINE_POINTS = 20, 24
CLOSEUP = np.dtype(
    [
        ("image", np.uint8, (CLOSEUP_PX, CLOSEUP_PX, 3)),
        ("shape", np.int64),
        ("top", np.int64),
        ("faces", np.int64, MOST_RESULTS),
        ("aims", np.float32, (MOST_RESULTS, 2)),
        ("leans", np.float32, (MOST_RESULTS, 3)),
        ("outline", np.float32, (OUTLINE_POINTS, 2)),
        ("stacked", np.bool_),
        ("blurred", np.bool_),
        ("real", np.bool_),  # from a photograph: only its top face is named, and its outline is unknown
        ("leads", np.bool_),  # the next record shows the same face of the same set, and the one after shows another
    ]
)
MIDDLE = np.full(2, (CLOSEUP_PX - 1) / 2)
_SIZE = (CLOSEUP_PX, CLOSEUP_PX)
_COMPASS = np.array([turning(angle)[0] for angle in np.linspace(0, 2 * np.pi, OUTLINE_POINTS, endpoint=False)])


def _layer(rng: Generator, die: DieProp, centre: Array, size_px: float) -> Array:
    return cv2.warpAffine(die.sprite.bgra, die.placing(centre, size_px, rng.uniform(0, 7)), _SIZE)


def _clutter_layer(rng: Generator, props: Props, centre: Array, size_px: float) -> Array:
    axes = turning(rng.uniform(0, 7)) * (size_px / (0.92 * SIDE_PX)) * np.array([[1], [rng.uniform(0.75, 1)]])
    return cv2.warpAffine(props.clutter(), np.column_stack([axes, centre - axes.sum(axis=1) * SIDE_PX / 2]), _SIZE)


def _aside(rng: Generator, least: float, most: float) -> Array:
    return np.asarray(MIDDLE + turning(rng.uniform(0, 7))[0] * DIE_PX * rng.uniform(least, most))


def _overlap(layer: Array, other: Array) -> float:
    mine = layer[::2, ::2, 3] > 127
    return float(np.count_nonzero(mine & (other[::2, ::2, 3] > 127)) / max(int(np.count_nonzero(mine)), 1))


def _with_neighbours(rng: Generator, props: Props, die: DieProp, layer: Array) -> Array:
    alone = layer
    for _ in range(rng.choice(5, p=[0.52, 0.24, 0.12, 0.07, 0.05])):
        centre, size = _aside(rng, 0.66, 1.1), DIE_PX * rng.uniform(0.8, 1.25)
        if rng.random() < 0.12:
            other = _clutter_layer(rng, props, centre, size)
        else:
            other = _layer(rng, die if rng.random() < 0.4 else props.old_die(), centre, size)
        # Seen from the side, dice that only touch hide a little of each other.
        if _overlap(alone, other) < 0.015 + 0.16 * np.hypot(*die.sprite.leans[die.sprite.top, :2]):
            layer = over(other, layer) if rng.random() < 0.55 else over(layer, other)
    return layer


def _packed_in(rng: Generator, die: DieProp, angle_rad: float, layer: Array) -> Array:
    """With cubes of its own set pushed against its sides, so that only thin lines part them."""
    _, sides_px, tilt_deg = cv2.minAreaRect(die.sprite.outline_px)
    steps = turning(angle_rad + np.radians(tilt_deg)) * np.array(sides_px) * DIE_PX / die.size_px
    for cell in ((x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if (x or y) and rng.random() < 0.45):
        centre = MIDDLE + steps @ (np.array(cell) * rng.uniform(0.98, 1.06) + rng.normal(0, 0.02, 2))
        turn = angle_rad + np.pi * rng.integers(2) + rng.normal(0, 0.04)
        layer = over(cv2.warpAffine(die.sprite.bgra, die.placing(centre, DIE_PX, turn), _SIZE), layer)
    return layer


def _stacked(rng: Generator, props: Props, die: DieProp, layer: Array) -> Array:
    on_top = rng.random() < 0.85
    partner = die if rng.random() < 0.25 else props.old_die()
    while True:
        centre = _aside(rng, 0.12, 0.48) if on_top else _aside(rng, 0.3, 0.55)
        other = _layer(rng, partner, centre, DIE_PX * rng.uniform(0.75, 1.15))
        if (_overlap(layer, other) > 0.27 and _overlap(other, layer) < 0.84) or rng.random() < 0.03:
            lower, upper = (other, layer) if on_top else (layer, other)
            colours = with_shadows(rng, np.ascontiguousarray(lower[..., :3]), upper, DIE_PX / 3)
            return over(np.dstack([colours, lower[..., 3]]), upper)


def _finished(rng: Generator, props: Props, layer: Array, fewest_px: float, vessel: float = 0) -> Image:
    """`vessel` is the radius, in die sizes, of one that is to stand in the middle."""
    floor = sometimes_matching(rng, props.floor(CLOSEUP_PX, log_uniform(rng, 0.7, 3.5)), layer)
    centre = MIDDLE
    if not vessel and rng.random() < 0.16:
        vessel = log_uniform(rng, 0.48, 1.3)
        centre = _aside(rng, 0, vessel - 0.42)
    if vessel:
        floor = with_container(rng, floor, centre, vessel * DIE_PX)
    if rng.random() < 0.06:  # lit from behind
        layer = cv2.multiply(layer, np.append(np.full(3, rng.uniform(0.3, 0.7)), 1))
    floor = with_shadows(rng, floor, layer, DIE_PX)
    if rng.random() < 0.1:  # the floor shows through, or the die is the floor's own colour
        layer = cv2.convertScaleAbs(layer, alpha=rng.uniform(0.7, 0.92))
    image = over(floor, layer)
    if vessel and rng.random() < 0.4:
        image = under_glass(rng, image, centre, vessel * DIE_PX)
    if rng.random() < 0.06:  # the frame ends here
        cut = int(rng.integers(12, 28))
        image[:cut] = image[cut]
        if rng.random() < 0.4:
            image[-20:], image[:, :20], image[:, -20:] = image[-21], image[:, 20:21], image[:, -21:-20]
    shrink = min(log_uniform(rng, max(fewest_px, 14), 130) / DIE_PX, 1)
    softest = 1.9 if fewest_px < 30 else 1.45 if fewest_px < 56 else 1
    if rng.random() < 0.08:
        image = smeared(image, rng.uniform(3, 6), rng.uniform(0, 180))
    return photographed(rng, image, shrink, log_uniform(rng, 0.3, softest))


def draw_closeup(
    rng: Generator,
    props: Props,
    die: DieProp,
    record: np.void,
    *,
    stacked: bool = False,
    blurred: bool = False,
    sharp: bool = False,
) -> None:
    sprite, angle = die.sprite, rng.uniform(0, 7)
    place = die.placing(MIDDLE, DIE_PX, angle)
    layer = cv2.warpAffine(sprite.bgra, place, _SIZE, flags=cv2.INTER_CUBIC)
    record["stacked"], record["blurred"] = stacked, blurred
    if record["stacked"]:
        layer = _stacked(rng, props, die, layer)
    elif die.shape == PIPS and rng.random() < 0.15:
        layer = _packed_in(rng, die, angle, layer)
    else:
        layer = _with_neighbours(rng, props, die, layer)
    fewest_px = {PIPS: 18, "d6": 28, "dF": 22, "d20": 44, "d4": 44, "d%": 42}.get(die.shape, 36)
    if sharp or die.style.build == "bottom":  # its numerals are so small that a soft picture teaches nothing
        fewest_px = 56
    image = _finished(rng, props, layer, fewest_px * (1.5 if die.style.ornament else 1))
    if record["blurred"] and rng.random() < 0.5:
        image = photographed(rng, image, 1, rng.uniform(3.4, 6.5))
    elif record["blurred"]:
        image = photographed(rng, smeared(image, rng.uniform(15, 34), rng.uniform(0, 180)), 1, 0)
    count = len(sprite.values)
    outline = sprite.outline_px @ place[:, :2].T + place[:, 2]
    record["image"], record["shape"], record["top"] = image, SHAPES.index(die.shape), sprite.top
    for result, value in enumerate(sprite.values):
        logo = logo_on(die.style, value, die.logo_value)
        record["faces"][result] = SHAPE_FACES.index((die.shape, value)) if logo is None else LOGO
    record["aims"][:count] = sprite.aims_px @ place[:, :2].T + place[:, 2]
    record["leans"][:count] = np.column_stack([sprite.leans[:, :2] @ turning(angle).T, sprite.leans[:, 2]])
    record["outline"] = outline[np.argmax(outline @ _COMPASS.T, axis=0)]


def _game_board(rng: Generator) -> Array:
    """A layer with a board of pegs and holes, which are many for pips."""
    layer, turn = np.zeros((*_SIZE, 4), np.uint8), turning(rng.uniform(0, 7))
    corners = turn @ (np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]) * DIE_PX * rng.uniform(0.33, 0.42))
    cv2.fillPoly(layer, [(corners.T + MIDDLE).astype(np.int32)], [*paint(rng), 255], cv2.LINE_AA)
    colours, pegs = [paint(rng) for _ in range(rng.integers(1, 6))], int(rng.integers(12, 36))
    ring = np.array([turning(angle)[0] for angle in np.linspace(0, 2 * np.pi, pegs, endpoint=False)]) * 0.28
    spots = ring if rng.random() < 0.6 else rng.integers(-3, 4, (pegs, 2)) * 0.095
    for spot in (spots @ turn * DIE_PX + MIDDLE).astype(int).tolist():
        cv2.circle(layer, spot, int(rng.integers(1, 4)), [*colours[rng.integers(len(colours))], 255], -1, cv2.LINE_AA)
    if rng.random() < 0.5:  # the dome over its die
        cv2.circle(layer, MIDDLE.astype(int).tolist(), int(rng.integers(6, 13)), [*paint(rng), 255], -1, cv2.LINE_AA)
    return layer


def draw_decoy(rng: Generator, props: Props, record: np.void) -> None:
    """Fill `record` with something that is not one whole die in the middle."""
    layer, pick, vessel = np.zeros((*_SIZE, 4), np.uint8), rng.random(), 0.0
    if pick < 0.3:
        layer = _clutter_layer(rng, props, _aside(rng, 0, 0.12), DIE_PX * rng.uniform(0.8, 1.25))
    elif pick < 0.36:
        layer = random_hand(rng, CLOSEUP_PX, rng.uniform(1.5, 4))
    elif pick < 0.52:  # a pip, a numeral or a corner of a much larger die
        size = log_uniform(rng, 2.1, 6)
        layer = _layer(rng, props.old_die(), _aside(rng, 0, 0.42 * size), DIE_PX * size)
    elif pick < 0.58:  # smaller cubes, pushed together
        pack = props.pack(int(rng.integers(2, 8)))
        middle, radius = cv2.minEnclosingCircle(np.array([place for _, place, _ in pack], np.float32))
        size = DIE_PX * min(rng.uniform(0.9, 1.15) / (2 * radius + 1), 0.6)
        for cube, place, turn in pack:
            layer = over(
                layer,
                cv2.warpAffine(cube.sprite.bgra, cube.placing(MIDDLE + (place - middle) * size, size, turn), _SIZE),
            )
    elif pick < 0.61:
        layer = _game_board(rng)
    elif pick < 0.75:  # smaller dice, in a group or in a vessel
        die, size = props.old_die(), rng.uniform(0.12, 0.48)
        vessel = rng.uniform(max(0.28, 0.55 * size), 0.5) if pick > 0.64 else 0
        for _ in range(int(log_uniform(rng, 1, 7)) if vessel else rng.integers(2, 9)):
            at = _aside(rng, 0, vessel - size / 2) if vessel else _aside(rng, 0.1, 0.55 - size / 2)
            other = _layer(rng, die if rng.random() < 0.6 else props.old_die(), at, DIE_PX * size)
            layer = over(layer, other) if _overlap(other, layer) < 0.1 else layer
    if 0.75 <= pick < 0.86 or rng.random() < 0.12:  # the gap between dice, or a die's shadow
        for _ in range(rng.integers(1, 5)):
            other = _layer(rng, props.old_die(), _aside(rng, 0.52, 0.95), DIE_PX * rng.uniform(0.8, 1.2))
            layer = over(other, layer) if _overlap(other, layer) < 0.1 else layer
    record["image"], record["shape"] = _finished(rng, props, layer, 16, vessel), NO_SHAPE
