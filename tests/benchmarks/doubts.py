"""How often leaning and stacked dice are flagged, and how often flat ones are, on drawn trays.

python -m tests.benchmarks.doubts [TRAYS]
"""

import sys
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np

from tests.support.drawn_dice import any_dice, nearest, noisy
from vision.dice.reader import NO_HINTS, DiceReader
from vision.dice.values import Doubt
from vision.scenes.dice.tray import FACE_DISTANCE_MM, Tray

FIRST_SEED = 7_000_000  # no tray of any seed is trained on, and the thresholds were set on seeds below this
IN_VIEW = 0.25  # with less of the lower die showing, a pile is counted apart
CLOTHS = ((34, 84, 66), (110, 24, 30), (30, 30, 34), (196, 180, 150), (30, 44, 110))


def share_in_view(tray, lower, upper):
    """Of the lower die's area, found by what changes when it is given another colour."""

    def area(*above):
        white, black = (tray.draw([replace(lower, colour=colour), *above]).image for colour in ("white", "black"))
        return np.count_nonzero(cv2.absdiff(white, black)[..., 0] > 20)

    return area(upper) / area()


def awkward_throw(seed):
    """Nine dice: six flat, one tilted, and one on another. Returns the tray, the picture, and each die's truth."""
    rng = np.random.default_rng(seed)
    tray = Tray(seed, cloth=CLOTHS[seed % len(CLOTHS)], width_mm=240)
    *flat, leaning, lower = any_dice(rng, tray, 8)
    if lower.kind == "d4":  # nothing stays on its point
        lower = replace(lower, kind="d6")
    leaning = replace(leaning, tilt_deg=rng.uniform(20, 35), tilt_towards_deg=rng.uniform(0, 360))
    aside_mm, towards = rng.uniform(3, 8), rng.uniform(0, 2 * np.pi)
    upper = replace(
        any_dice(rng, tray, 1)[0],
        x_mm=lower.x_mm + aside_mm * np.cos(towards),
        y_mm=lower.y_mm + aside_mm * np.sin(towards),
        lift_mm=2 * FACE_DISTANCE_MM[lower.kind],
    )
    scene = tray.draw([*flat, leaning, lower, upper])
    pile = "stacked" if share_in_view(tray, lower, upper) >= IN_VIEW else "stacked on a hidden die"
    truths = [("flat", die) for die in scene.dice[:6]] + [(pile, scene.dice[8])]
    if scene.dice[6].tilt_deg >= 20:  # a d20 tipped far enough lies nearly flat on its next face
        truths.append(("tilted", scene.dice[6]))
    return tray, noisy(rng, scene.image), truths


def main(trays=200):
    cv2.setNumThreads(1)
    reader, flagged, seen = DiceReader(), Counter(), Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + trays):
        tray, image, truths = awkward_throw(seed)
        for rig, hints in (("calibrated", tray.hints), ("no profile", NO_HINTS)):
            reading = reader.read(image, hints)
            for lie, truth in truths:
                die = nearest(reading, truth)
                seen[rig, lie] += 1
                flagged[rig, lie, "named"] += die is not None and die.doubt in (Doubt.COCKED, Doubt.STACKED)
                flagged[rig, lie, "unsure"] += not (die or reading).sure
    for (rig, lie), count in sorted(seen.items()):
        named, unsure = (100 * flagged[rig, lie, how] / count for how in ("named", "unsure"))
        print(f"{rig}, {count} {lie} dice: {named:.1f}% cocked or stacked, {unsure:.1f}% unsure for any reason")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
