"""The classes that the networks tell apart. Their order is fixed by the shipped models."""

import numpy as np

from vision.dice.values import FACES

PIPS = "pips"
SHAPES = (PIPS, *FACES)  # a pipped d6 is a shape of its own; the aimer has one more class, for no die at all
NO_SHAPE = len(SHAPES)
SHAPE_FACES = tuple((shape, value) for shape in SHAPES for value in FACES.get(shape, FACES["d6"]))
LOGO, NO_FACE = len(SHAPE_FACES), len(SHAPE_FACES) + 1
FEATURES = 64  # that the face reader sees in a face
MIRRORED_SHARE = 0.14  # of the numerals that the face reader was shown
BLANK = SHAPE_FACES.index(("dF", 0))
SHAPE_OF_FACE = np.array([SHAPES.index(shape) for shape, _ in SHAPE_FACES])
NUMERAL_FACES = np.array([shape not in (PIPS, "dF") for shape, _ in SHAPE_FACES])  # the rest pass in a mirror
RESULTS = tuple((kind, value) for kind, values in FACES.items() for value in values)  # pips and numerals as one
KIND_OF_RESULT = np.array([list(FACES).index(kind) for kind, _ in RESULTS])


def kind_of(shape: str) -> str:
    return "d6" if shape == PIPS else shape
