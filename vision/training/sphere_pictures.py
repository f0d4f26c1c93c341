"""Drawn bowls for the sphere networks: wide views for the finder, and portraits for the outliner and the labeller."""

import cv2
import numpy as np
from numpy.random import Generator

from vision.pixels import Array, Image
from vision.scenes.bowls.coats import PAINT_OF_CODE, codes_at, random_base, random_coat, random_palette
from vision.scenes.bowls.marbles import random_glass, random_tint
from vision.scenes.bowls.paint import random_rotation
from vision.scenes.bowls.tracer import FLOOR, TEXTURE_PX, CoatedSphere, TracedBowl
from vision.scenes.common.floors import paint, scribble
from vision.scenes.common.layers import over
from vision.scenes.common.textures import any_colour, hsv, log_uniform
from vision.spheres.crops import USUAL_RADIUS_PX
from vision.spheres.surface import REACH, SIZE, TO_LINEAR, unflatten
from vision.training.props import Props, with_shadows

PORTRAITS_A_SHARD = 2400
VIEW_PX, PORTRAIT_PX, MOST_PIECES = 144, 184, 16
PORTRAIT_REACH = 1.35  # radii from the middle to the edge
SPHERE, THING, OUT_OF_RANGE = 1, 2, 3
_SIZES, _SIZE_SHARES = ((0.6, 1.6), (2.2, 6), (0.15, 0.36)), (0.8, 0.15, 0.05)
VIEW = np.dtype(
    [("image", np.uint8, (VIEW_PX, VIEW_PX, 3)), ("pieces", np.float32, (MOST_PIECES, 4))]  # x, y, radius and kind
)
PORTRAIT = np.dtype(
    [
        ("image", np.uint8, (PORTRAIT_PX, PORTRAIT_PX, 3)),  # in the top left corner
        ("side_px", np.int32),
        ("paints", np.uint8, (SIZE, SIZE, 2)),  # the shares of red and black over the layout of `surface`
        ("base", np.float32, 3),  # as it would look at the top of the sphere, from 0 to 255
        ("is_sphere", np.bool_),
        ("is_clear", np.bool_),
    ]
)
_FINE_LAYOUT = unflatten(*np.meshgrid(*[np.linspace(-1, 1, 2 * SIZE) * REACH * (SIZE - 0.5) / (SIZE - 1)] * 2))
_FINE_LAYOUT = np.ascontiguousarray(_FINE_LAYOUT.reshape(-1, 3).T)
_RED_AND_BLACK = (255 * np.eye(3, dtype=np.uint8))[PAINT_OF_CODE, 1:]


class Kit:
    """Coats, bowls and tables to choose from, since making one takes longer than drawing with it."""

    def __init__(self, rng: Generator, props: Props, coats: int) -> None:
        self._rng, self.props = rng, props
        self._coats = {
            inked: sorted((random_coat(rng, inked) for _ in range(coats)), key=np.count_nonzero)
            for inked in (False, True)
        }
        self._tables = [TO_LINEAR[props.floor(TEXTURE_PX, 1)] for _ in range(coats)]
        self._bowls = [self._new_bowl() for _ in range(5 * coats)]

    def _new_bowl(self) -> Array:
        rng, middle = self._rng, (TEXTURE_PX // 2, TEXTURE_PX // 2)
        colour = hsv(rng.random(), 0.3 * rng.random() ** 2, rng.uniform(0.6, 0.97))
        colour = colour if rng.random() < 0.75 else any_colour(rng)
        bowl: Array = np.full((TEXTURE_PX, TEXTURE_PX, 3), 255 * colour, np.uint8)
        if rng.random() < 0.3:
            pattern = self.props.floor(TEXTURE_PX, rng.uniform(0.6, 1.5))
            share = min(1.0, log_uniform(rng, 0.1, 2))
            bowl = cv2.addWeighted(bowl, 1 - share, pattern, share, 0)
        for _ in range(rng.choice(4, p=[0.5, 0.3, 0.1, 0.1])):
            radius = int(TEXTURE_PX * rng.uniform(0.03, 0.5))
            cv2.circle(bowl, middle, radius, paint(rng), int(log_uniform(rng, 1, 40)), cv2.LINE_AA)
        for _ in range(int(log_uniform(rng, 1, 40)) * (rng.random() < 0.2)):
            scribble(rng, bowl, log_uniform(rng, 8, 60), paint(rng), rng.uniform(0, TEXTURE_PX, 2))
        return np.asarray(TO_LINEAR[bowl])

    def spheres(self, count: int) -> list[CoatedSphere]:
        rng, marbles = self._rng, self._rng.random() < 0.3
        inked = bool(rng.random() < (0.2 if marbles else 0.45))
        coats, owners = self._coats[inked], []
        coats = coats[: (len(coats) + 1) // 2] if marbles else coats  # the barer ones, so that the glass shows
        for _ in range(2):
            clear = marbles and rng.random() < 0.45
            base = random_tint(rng) if clear else random_base(rng, inked)
            owners.append((random_palette(rng, base, inked), random_glass(rng, base, clear) if marbles else None))
        return [
            CoatedSphere(coats[rng.integers(len(coats))], palette, random_rotation(rng), glass)
            for palette, glass in (owners[owner] for owner in rng.integers(2, size=count))
        ]

    def exposed(self, stage: TracedBowl, spheres: list[CoatedSphere]) -> tuple[Array, Array]:
        """The light in one of the bowls, and what the camera multiplied each channel by."""
        rng = self._rng
        bowl, table = (choice[rng.integers(len(choice))] for choice in (self._bowls, self._tables))
        warmth = rng.normal(0.06, 0.18) * np.array([-1, 0, 0.8])
        gain = np.exp(rng.normal(-0.35, 0.33) + warmth + rng.normal(0, 0.04, 3))
        return cv2.transform(stage.draw(spheres, bowl, table), np.diag(gain / stage.top_light)), gain


def _developed(rng: Generator, light: Array, side_px: int) -> Image:
    """Through a lens, onto a sensor of this many pixels."""
    blur = log_uniform(rng, 0.3, 1.1) * len(light) / side_px
    light = cv2.resize(cv2.GaussianBlur(light, (0, 0), max(blur, 0.5)), (side_px, side_px))
    return cv2.convertScaleAbs(cv2.pow(light, 1 / 2.2), alpha=255)


def _compressed(rng: Generator, image: Image) -> Image:
    if rng.random() < 0.2:
        sharpening = rng.uniform(0.2, 1)
        image = cv2.addWeighted(image, 1 + sharpening, cv2.GaussianBlur(image, (5, 5), 1.2), -sharpening, 0)
    amount, noise = log_uniform(rng, 0.008, 0.07), np.frombuffer(rng.bytes(image.size), np.uint8).reshape(image.shape)
    image = cv2.addWeighted(image, 1, noise, amount, -127.5 * amount)
    if rng.random() < 0.2:
        return image
    _, packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 98))])
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))


def _with_thing(rng: Generator, props: Props, image: Image, centre_px: Array, size_px: float) -> Image:
    """A die, mostly, or else a coin or the like."""
    layer = props.old_die().sprite.bgra if rng.random() < 0.7 else props.clutter()
    layer = cv2.resize(layer, (round(size_px),) * 2, interpolation=cv2.INTER_AREA)
    place: Array = cv2.getRotationMatrix2D((size_px / 2, size_px / 2), rng.uniform(0, 360), 1)
    place[:, 2] += centre_px - size_px / 2
    layer = cv2.warpAffine(layer, place, image.shape[1::-1])
    return over(with_shadows(rng, image, layer, size_px), layer)


def draw_views(rng: Generator, kit: Kit, records: Array) -> None:
    """One arrangement, painted afresh for each record."""
    # Spheres far too large or too small are for another copy of the frame: no patch or bowl may pass for one here.
    sizes = int(rng.choice(3, p=_SIZE_SHARES))
    radius_px = USUAL_RADIUS_PX * log_uniform(rng, *_SIZES[sizes])
    count, reach = int(rng.choice([0, 1, 1, 2, 3, 4, 5, 6, 8, 10])), VIEW_PX / 2 / radius_px
    stage = TracedBowl(rng, count, 192, reach, rng.normal(0, 0.25 * reach, 2))
    centres = stage.centres[:, :2] * radius_px + (VIEW_PX - 1) / 2
    for record in records:
        image = _developed(rng, kit.exposed(stage, kit.spheres(count))[0], VIEW_PX)
        pieces: list[tuple[float, ...]] = [(x, y, radius_px, OUT_OF_RANGE if sizes else SPHERE) for x, y in centres]
        if rng.random() < 0.1:  # the rest of the table
            image, pieces = kit.props.floor(VIEW_PX, log_uniform(rng, 0.4, 1.5)), []
        for _ in range(rng.choice([0, 0, 1, 2, 4, 6])):
            size_px, place = (USUAL_RADIUS_PX if sizes else radius_px) * rng.uniform(1.6, 3), rng.uniform(0, VIEW_PX, 2)
            if pieces and rng.random() < 0.5:
                place = pieces[rng.integers(len(pieces))][:2] + random_rotation(rng)[0, :2] * 3 * radius_px
            if all(np.hypot(*(place - piece[:2])) > piece[2] + 0.36 * size_px for piece in pieces):
                image = _with_thing(rng, kit.props, image, place, size_px)
                pieces.append((*place, 0.42 * size_px, THING))
        record["image"] = _compressed(rng, image)
        record["pieces"][: len(pieces)] = np.reshape(pieces, (-1, 4))


def draw_portraits(rng: Generator, kit: Kit, records: Array) -> None:
    """One arrangement, or now and then a place with no sphere, painted afresh for each record."""
    count = int(rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6]))
    stage = TracedBowl(rng, count, 200, PORTRAIT_REACH, rng.normal(0, 0.5, 2) * (not count))
    in_view = max((stage.seen[stage.seen != FLOOR] + 1).tolist(), default=0)
    for record in records:
        spheres = kit.spheres(in_view)
        light, gain = kit.exposed(stage, spheres)
        side_px = int(rng.integers(130, PORTRAIT_PX + 1) if rng.random() < 0.75 else rng.integers(56, 130))
        image = _developed(rng, light, side_px)
        if count:
            shares = _RED_AND_BLACK.take(codes_at(spheres[0].coat, spheres[0].rotation @ _FINE_LAYOUT), axis=0)
            record["paints"] = cv2.resize(shares.reshape(2 * SIZE, -1, 2), (SIZE, SIZE), interpolation=cv2.INTER_AREA)
            base, glass = spheres[0].palette[0], spheres[0].glass
            base = base + 0.4 * glass.vein_share * (glass.vein - base) if glass else base
            record["base"] = 255 * np.minimum(base * gain + 0.01, 1) ** (1 / 2.2)
            record["is_clear"] = bool(glass and glass.clear)
        elif rng.random() < 0.6:
            image = _with_thing(rng, kit.props, image, np.full(2, side_px / 2), side_px * rng.uniform(0.7, 1))
        elif rng.random() < 0.5:
            image = kit.props.floor(side_px, log_uniform(rng, 0.7, 3))
        record["image"][:side_px, :side_px] = _compressed(rng, image)
        record["side_px"], record["is_sphere"] = side_px, bool(count)


def draw_bowls(rng: Generator, props: Props, portraits: int) -> tuple[Array, Array]:
    """This many portraits, and a third as many views."""
    kit = Kit(rng, props, coats=2 + portraits // 100)
    for _ in range(portraits // 40):
        props.new_die()
    views, closeups = np.zeros(portraits // 3, VIEW), np.zeros(portraits, PORTRAIT)
    for first in range(0, len(views), 4):
        draw_views(rng, kit, views[first : first + 4])
    for first in range(0, portraits, 6):
        draw_portraits(rng, kit, closeups[first : first + 6])
    return views, closeups
