"""What scoring whole throws does not show of the reference photographs: false doubts, and their mirror images.

python -m tests.benchmarks.real_dice [SHARED_FOLDER]
"""

import json
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2

from tests.support.drawn_dice import faces
from vision.dice.cameras import with_throw
from vision.dice.known_dice import with_photo
from vision.dice.reader import NO_HINTS, DiceReader, size_of
from vision.dice.values import DiceHints, Doubt
from vision.images import load_image

WIDE_LENS = DiceHints(nadir_px=(823, 610), lens_height_px=1152)  # of numerals/rit-webcam


def throws(reader, source, hints=NO_HINTS, *, mirrored=False):
    """Each reading and whether it is exact, learning the camera and the dice as `read --same-camera` does."""
    for case in map(json.loads, (source / "labels.jsonl").read_text().splitlines()):
        image = load_image(source / case["image"])
        reading = reader.read(cv2.flip(image, 1) if mirrored else image, hints)
        past = with_throw(hints.past_throws, reading.dice, size_of(image))
        hints = replace(hints, past_throws=past, known=with_photo(hints.known, reading.dice))
        yield reading, Counter(faces(reading.dice)) == Counter((die["kind"], die["value"]) for die in case["dice"])


def false_doubts(title, readings):
    doubts = Counter(die.doubt for reading, _ in readings for die in reading.dice)
    print(
        f"{title}: of {doubts.total()} flat dice, {doubts[Doubt.COCKED]} cocked and {doubts[Doubt.STACKED]} stacked;",
        f"{sum(reading.mirrored for reading, _ in readings)} of {len(readings)} photos taken for mirrored",
    )


def main(shared="../shared"):
    cv2.setNumThreads(1)
    reader, photos = DiceReader(), Path(shared, "photos")
    for name in ("pips", "numerals", "pips-hard", "numerals-hard"):
        false_doubts(name, [throw for source in sorted((photos / name).iterdir()) for throw in throws(reader, source)])
    false_doubts("A wide lens, calibrated", list(throws(reader, photos / "numerals/rit-webcam", WIDE_LENS)))
    counts = Counter()
    for source in sorted((photos / "numerals").iterdir()):
        noticed = []
        for reading, exact in throws(reader, source, mirrored=True):
            counts.update(photos=1, exact=exact, wrong_while_sure=reading.sure and not exact, asked=not reading.sure)
            noticed.append(reading.mirrored)
        print(f"{source.name}, mirrored: noticed", f"at photo {noticed.index(True) + 1}" if any(noticed) else "never")
    print("Numerals, mirrored:", {name: int(count) for name, count in counts.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
