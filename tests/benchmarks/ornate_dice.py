"""How drawn ornate dice and dice of symbols are read, untaught and after two lessons a face.

python -m tests.benchmarks.ornate_dice [SETS]
"""

import contextlib
import sys
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np

from tests.support.drawn_dice import nearest, noisy
from vision.dice.examples import LabelError, cut_examples, study
from vision.dice.reader import DiceReader
from vision.dice.values import FACES, Label
from vision.scenes.dice.glyphs import engraved_sheet
from vision.scenes.dice.styles import ornate, random_style
from vision.scenes.dice.tray import Tray

FIRST_SEED = 8_000_000
KINDS = ("d6", "d8", "d10", "d12", "d20")


def throws(rng, tray, style, faces):
    while True:
        thrown = tray.scatter(rng, [(style.kind, "white")] * len(faces))
        scene = tray.draw([replace(die, value=face, style=style) for die, face in zip(thrown, faces, strict=True)])
        yield noisy(rng, scene.image), scene.dice


def lessons(reader, image, truths):
    for truth in truths:
        with contextlib.suppress(LabelError):
            (example,) = cut_examples(reader, image, [Label(truth.kind, truth.value, truth.box)], Tray().hints)
            yield study(reader, example)


def main(sets=40):
    cv2.setNumThreads(1)
    reader, tray, tally = DiceReader(), Tray(cloth=(120, 110, 95)), Counter()
    for number in range(sets):
        rng, group = np.random.default_rng(FIRST_SEED + number), "symbols" if number % 4 == 3 else "ornate"
        style = random_style(
            rng, "d6" if group == "symbols" else KINDS[number % 5], engraved_sheet(FIRST_SEED + number)
        )
        style = replace(style, symbols=True) if group == "symbols" else ornate(rng, style)
        thrown = throws(rng, tray, style, rng.permutation(FACES[style.kind])[:6].tolist())
        taught = tuple(face for _ in range(2) for face in lessons(reader, *next(thrown)))
        image, truths = next(thrown)
        for state, faces in (("untaught", ()), ("taught", taught)):
            reading = reader.read(image, replace(tray.hints, taught=faces))
            for truth, die in ((truth, nearest(reading, truth)) for truth in truths):
                right = die is not None and (die.kind, die.value) == (truth.kind, truth.value)
                sure = (die or reading).sure
                for name, holds in (("all", 1), ("right", right), ("asked", not sure), ("silent", sure and not right)):
                    tally[group, state, name] += holds
    for group, state in sorted({key[:2] for key in tally}):
        count = tally[group, state, "all"]
        right, asked, silent = (100 * tally[group, state, name] / count for name in ("right", "asked", "silent"))
        print(f"{count} {group}, {state}: {right:.1f}% right, {asked:.1f}% asked, {silent:.1f}% wrong while sure")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
