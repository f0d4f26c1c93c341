"""What one physical die looks like: its build, plastic, ink and numbering."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from vision.pixels import Array
from vision.scenes.common.textures import any_colour, hsv, log_uniform, luma
from vision.scenes.dice.glyphs import Sheet, engraved_sheet
from vision.scenes.dice.solids import BARRELS

NAMED_RGB = {
    "white": (238, 235, 226),
    "red": (196, 28, 36),
    "black": (26, 26, 30),
    "blue": (32, 78, 190),
    "green": (28, 140, 66),
    "yellow": (240, 208, 40),
    "orange": (238, 120, 24),
    "purple": (112, 48, 160),
    "pink": (244, 130, 180),
    "other": (122, 84, 50),
}
# Numeral heights in face distances, from the smallest to the largest that makers use.
_NUMERAL_HEIGHTS = {
    "d4": (0.8, 1.35),
    "d6": (0.8, 1.4),
    "d8": (0.72, 1.15),
    "d10": (0.65, 1.02),
    "d%": (0.52, 0.76),
    "d12": (0.52, 0.82),
    "d20": (0.36, 0.6),
    "dF": (1.0, 1.55),
}


@dataclass(frozen=True, eq=False)
class Pips:
    """In units of half a face."""

    radius: float = 0.19
    spread: float = 0.5
    six_columns: float = 0.5
    six_rows: float = 0.52
    one_radius: float = 0.19
    one_ink: Array | None = None
    four_ink: Array | None = None
    upright_two: bool = False
    ringed: bool = False


@dataclass(frozen=True)
class Ornament:
    """What is engraved round each numeral. Lengths are shares of the way from a face's middle to its edge."""

    frames: tuple[float, ...] = ()  # how far in from the edge each line runs
    half_line: float = 0.04
    ring: float = 0.0  # the radius of a circle round the numeral
    filigree: int | None = None  # which of the sheet's patterns fills the rest of the face
    filigree_scale: float = 1.0
    clearance: float = 0.1  # between the numeral and the filigree
    negative: bool = False  # the face is inked, and the numeral left bare
    emblem: float = 0.0  # the size of one that takes the middle, and leaves a small numeral a corner


@dataclass(frozen=True, eq=False)
class DieStyle:
    kind: str
    build: str  # "pips", "numerals", "bottom" (a d4 read at its base), or one of the barrels
    body: Array
    ink: Array
    sheet: Sheet
    numeral_height: float
    seed: int = 0  # for the order of the faces and the grain of the plastic
    casting: int = 0  # dice of one set differ only in their grain
    variant: int = 2
    edge_radius: float = 0.06
    corner_cut: float = 9.0  # the radius of a ball that takes a cube's corners off
    pattern: str = "plain"  # or "marbled", "two-tone", "speckled", "glitter"
    second: Array = field(default_factory=lambda: np.zeros(3, np.float32))
    clearness: float = 0.0
    gloss: float = 0.3
    engraving: float = 0.3
    half_stroke: float = 0.07
    numeral_squeeze: float = 1.0
    numeral_shift: float = 0.0
    numeral_turn_deg: float = 0.0
    six_mark: str = "."
    ten_as_zero: bool = True
    wear: float = 0.0
    rim_ink: float = 0.0  # painted or worn edges
    pips: Pips = field(default_factory=Pips)
    ornament: Ornament | None = None
    metal: float = 0.0
    print_ink: Array | None = None  # of a casino's name, stamped round the pips of the 1 and the 2
    symbols: bool = False  # every face bears a letter or an emblem


def plain_style(kind: str, colour: str = "white", *, pipped: bool | None = None, seed: int = 0) -> DieStyle:
    """An ordinary opaque die. A d6 has pips unless told otherwise."""
    body = np.array(NAMED_RGB[colour][::-1], np.float32) / 255
    pipped = kind == "d6" and pipped is not False
    low, high = _NUMERAL_HEIGHTS[kind]
    return DieStyle(
        kind,
        "pips" if pipped else "numerals",
        body,
        np.full(3, 0.06 if luma(body) > 0.55 else 0.95, np.float32),
        engraved_sheet(3),
        0.35 * low + 0.65 * high,
        seed,
        edge_radius=0.16 if pipped or kind == "dF" else 0.05,
        corner_cut=1.56 if pipped else 9.0,
        numeral_turn_deg=90 if kind == "d%" else 0,
    )


def _body(rng: Generator, pipped: bool) -> Array:
    pick = rng.random()
    if pick < (0.38 if pipped else 0.1):
        return hsv(rng.uniform(0.08, 0.16), rng.uniform(0, 0.6) ** 2, rng.uniform(0.75, 1))
    if pick < (0.5 if pipped else 0.27):
        return hsv(rng.random(), rng.uniform(0, 0.6), rng.uniform(0.03, 0.2))
    return hsv(rng.random() if rng.random() < 0.8 else 0.99, rng.uniform(0.35, 1), rng.uniform(0.25, 1))


def _ink(rng: Generator, body: Array) -> Array:
    least_contrast = rng.uniform(0.2, 0.48)
    while True:
        pick = rng.random()
        if pick < 0.35:
            ink = hsv(0.12, rng.uniform(0, 0.12), rng.uniform(0.65, 1))
        elif pick < 0.67:
            ink = hsv(rng.random(), rng.uniform(0, 0.4), rng.uniform(0.02, 0.22))
        elif pick < 0.87:
            ink = hsv(rng.uniform(0.08, 0.15), rng.uniform(0.35, 0.85), rng.uniform(0.5, 0.95))  # gold
        else:
            ink = any_colour(rng)
        if abs(luma(ink) - luma(body)) > least_contrast:
            return ink


def _pips(rng: Generator, body: Array) -> Pips:
    spread = rng.uniform(0.36, 0.66)
    radius = min(rng.uniform(0.12, 0.26), 0.6 * spread, 0.9 - spread)
    rows = max(spread * rng.uniform(0.95, 1.2), 2.02 * radius)
    columns = max(spread * rng.uniform(0.62, 1.05) if rng.random() < 0.5 else spread, 1.15 * radius)
    pips = Pips(radius, spread, columns, min(rows, 0.92 - radius), radius, ringed=rng.random() < 0.03)
    if rng.random() < 0.3:
        red = hsv(rng.normal(0, 0.015), rng.uniform(0.6, 1), rng.uniform(0.5, 0.95)) if luma(body) > 0.5 else None
        pips = replace(
            pips,
            one_radius=rng.uniform(radius, 0.46),
            one_ink=red if rng.random() < 0.75 else None,
            four_ink=red if rng.random() < 0.5 else None,
            upright_two=rng.random() < 0.3,
        )
    return pips


def _ornament(rng: Generator, kind: str, *, pipped: bool) -> Ornament:
    frames = ((), (rng.uniform(0.06, 0.25),), (0.0,), (rng.uniform(0.05, 0.1), rng.uniform(0.2, 0.3)))
    if pipped:
        return Ornament(frames[rng.integers(1, 3)], rng.uniform(0.015, 0.05))
    if kind in ("d6", "d8", "d10", "d12") and rng.random() < 0.3:
        return Ornament(emblem=rng.uniform(0.7, 1.05))
    filled = rng.random() < 0.72
    pattern = rng.choice(4, p=[0.3, 0.42, 0.13, 0.15] if filled else [0, 0.4, 0.45, 0.15])
    return Ornament(
        frames[pattern],
        rng.uniform(0.08, 0.2) if pattern == 2 else rng.uniform(0.02, 0.055),
        rng.uniform(0.62, 0.92) if kind != "d4" and rng.random() < 0.33 else 0.0,
        int(rng.integers(3)) if filled else None,
        rng.uniform(0.7, 1.3),
        log_uniform(rng, 0.05, 0.3),
        negative=rng.random() < 0.1,
    )


def ornate(rng: Generator, style: DieStyle) -> DieStyle:
    """The die with engraved frames or foliage, which leave less room for its numerals."""
    ornament = _ornament(rng, style.kind, pipped=style.build == "pips")
    return replace(
        style,
        ornament=ornament,
        pattern=style.pattern if rng.random() < 0.2 else "plain",
        numeral_height=style.numeral_height * rng.uniform(0.72, 1),
        edge_radius=min(style.edge_radius, 0.15),
        corner_cut=9.0,
        wear=style.wear / 2,
    )


def casino(rng: Generator, style: DieStyle) -> DieStyle:
    """The pipped die as casinos have it: clear and sharp-edged, with large flush pips, and stamped."""
    radius, spread = rng.uniform(0.2, 0.27), rng.uniform(0.54, 0.64)
    return replace(
        style,
        body=hsv(rng.choice([0.99, rng.random()]), rng.uniform(0.7, 1), rng.uniform(0.25, 0.85)),
        ink=hsv(0.12, rng.uniform(0, 0.12), rng.uniform(0.8, 1)),
        pattern="plain",
        edge_radius=log_uniform(rng, 0.02, 0.12),
        corner_cut=9.0,
        clearness=rng.uniform(0.4, 1),
        engraving=0.0,
        metal=0.0,
        pips=Pips(radius, spread, spread, max(spread, 2.3 * radius), radius),
        print_ink=hsv(rng.uniform(0.08, 0.15), rng.uniform(0, 0.7), rng.uniform(0.55, 1)),
    )


def random_style(rng: Generator, kind: str, sheet: Sheet, *, pipped: bool = False) -> DieStyle:
    """Any die that a shop might sell, and some stranger ones."""
    body = _body(rng, pipped)
    ink = _ink(rng, body)
    build = "pips" if pipped else "numerals"
    if kind == "d4":
        build = str(rng.choice(["numerals", "bottom", *BARRELS], p=[0.52, 0.4, 0.03, 0.03, 0.02]))
    shares = [0.72, 0.15, 0.04, 0.05, 0.04] if pipped else [0.34, 0.28, 0.16, 0.16, 0.06]
    pattern = str(rng.choice(["plain", "marbled", "two-tone", "speckled", "glitter"], p=shares))
    second = _body(rng, False) if rng.random() < 0.6 or pattern == "two-tone" else body * rng.uniform(0.1, 0.7)
    if abs(luma(second) - luma(ink)) < 0.15:
        second = (second + body) / 2
    if not pipped and rng.random() < 0.2:  # the commonest fancy dice, and the hardest: gold on a swirl with black
        pattern, second = "two-tone", hsv(rng.random(), rng.random(), log_uniform(rng, 0.02, 0.25))
        body = hsv(
            rng.choice([rng.random(), rng.uniform(0.09, 0.16)], p=[0.7, 0.3]),
            rng.uniform(0.45, 1),
            rng.uniform(0.3, 0.75),
        )
        ink = hsv(rng.uniform(0.08, 0.13), rng.uniform(0.5, 0.8), rng.uniform(0.62, 0.92))
    elif pattern == "speckled" and luma(body) > 0.4 and rng.random() < 0.5:  # pale ink among dark flecks
        second, ink = body * rng.uniform(0.05, 0.4), hsv(0.13, rng.uniform(0, 0.25), 1)
        body = body * min(0.72 / luma(body), 1)
    metal = rng.uniform(0.15, 0.6) if rng.random() < 0.07 else 0.0
    if metal:
        body = hsv(rng.uniform(0.04, 0.15), rng.uniform(0, 0.8) ** 2, rng.uniform(0.25, 0.85))
        pattern, ink = "plain", _ink(rng, body)
    cube, unpainted = kind in ("d6", "dF"), pipped and rng.random() < 0.07
    sideways = rng.random() < {"d%": 0.6, "d4": 0.3 * (build in BARRELS)}.get(kind, 0)
    six_mark = str(rng.choice([".", "_", ""], p=[0.2, 0.3, 0.5] if kind in ("d6", "d8") else [0.5, 0.42, 0.08]))
    inverted = six_mark and rng.random() < {"d10": 0.08, "d12": 0.25, "d%": 0.3}.get(kind, 0)
    return DieStyle(
        kind,
        build,
        body,
        body * rng.uniform(0.6, 0.95) if unpainted else ink,
        sheet,
        rng.uniform(*_NUMERAL_HEIGHTS[kind]),
        seed=int(rng.integers(2**31)),
        variant=int(rng.integers(5)),
        edge_radius=log_uniform(rng, 0.04, 0.45 if pipped else 0.3)
        if cube
        else log_uniform(rng, 0.015, 0.16 if kind == "d4" else 0.085),
        corner_cut=rng.uniform(1.33, 1.65) if cube and rng.random() < (0.6 if pipped else 0.2) else 9.0,
        pattern=pattern,
        second=second,
        clearness=rng.uniform(0.3, 1) if rng.random() < 0.17 else 0.0,
        gloss=rng.uniform(0, 1) ** 1.5,
        engraving=rng.uniform(0.6, 1) if unpainted else rng.uniform(0, 1) ** 1.5,
        half_stroke=rng.uniform(0.04, 0.095),
        numeral_squeeze=rng.uniform(0.8, 1.12),
        numeral_shift=rng.normal(0.05, 0.07) if kind == "d4" else rng.normal(0, 0.05),
        numeral_turn_deg=90 * bool(sideways) + 180 * bool(inverted) + 45 * (kind == "d6" and rng.random() < 0.04),
        six_mark=six_mark,
        ten_as_zero=rng.random() < 0.8,
        wear=rng.uniform(0, 0.8) if rng.random() < 0.25 else 0.0,
        rim_ink=rng.uniform(0.2, 0.9) if rng.random() < 0.07 else 0.0,
        pips=_pips(rng, body),
        metal=metal,
    )
