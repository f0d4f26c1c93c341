"""How many real dice that lie flat are called cocked, under the fixed cameras of the reference photographs.

python -m tests.benchmarks.flat_dice [SHARED_FOLDER]
"""

import sys
from dataclasses import replace
from pathlib import Path

from vision.dice.cameras import with_throw
from vision.dice.reader import NO_HINTS, DiceReader, size_of
from vision.dice.values import DiceHints, Doubt
from vision.images import load_image

RIGS = (
    ("numerals/rit-webcam", "calibrated", DiceHints(nadir_px=(823, 610), lens_height_px=1152)),  # a wide lens
    ("numerals/rit-webcam", "learned", NO_HINTS),
    ("numerals/baylor-d6", "learned", NO_HINTS),
    ("pips/autoyahtzee", "learned", NO_HINTS),
    ("pips/skovy", "learned", NO_HINTS),
)


def main(shared="../shared"):
    reader = DiceReader()
    for source, camera, first_hints in RIGS:
        dice, hints = [], first_hints
        for path in sorted(Path(shared, "photos", source).glob("*.jpg")):
            image = load_image(path)
            read = reader.read(image, hints).dice
            dice += read
            if camera == "learned":
                hints = replace(hints, past_throws=with_throw(hints.past_throws, read, size_of(image)))
        print(f"{source}, {camera}: {sum(die.doubt is Doubt.COCKED for die in dice)} of {len(dice)} dice cocked")


if __name__ == "__main__":
    main(*sys.argv[1:])
