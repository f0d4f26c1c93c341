"""A sample of the real photographs, as a guard against a bad model. The full figures come from score.py."""

import json
from pathlib import Path

import pytest

from tests.support.drawn_dice import faces
from vision.dice.reader import DiceReader
from vision.images import load_image

PHOTOS = Path(__file__).parents[4] / "shared/photos"
pytestmark = pytest.mark.skipif(not PHOTOS.exists(), reason="the reference photographs are not beside the checkout")


def readings(group, every):
    reader = DiceReader()
    cases = [
        (labels.parent, json.loads(line))
        for labels in sorted((PHOTOS / group).rglob("labels.jsonl"))
        for line in labels.read_text().splitlines()
    ]
    return [(case["dice"], reader.read(load_image(folder / case["image"]))) for folder, case in cases[::every]]


@pytest.mark.parametrize(("group", "every"), [("pips", 6), ("numerals", 12)])
def test_nearly_all_throws_are_read_exactly_and_none_is_wrong_while_sure(group, every):
    read = readings(group, every)
    wrong = [r for dice, r in read if faces(r.dice) != sorted((die["kind"], die["value"]) for die in dice)]
    assert len(wrong) <= 0.05 * len(read)
    assert not any(reading.sure for reading in wrong)
    assert sum(reading.sure for _, reading in read) >= 0.8 * len(read)


def test_a_throw_that_shows_a_logo_is_unsure():
    with_logos = [reading for dice, reading in readings("logos", 3) if any(die.get("face") == "logo" for die in dice)]
    assert with_logos
    assert not any(reading.sure for reading in with_logos)


def test_no_symbol_is_a_sure_number():
    dice = [die for _, reading in readings("symbols/helmuth-starwars", 1) for die in reading.dice]
    assert len(dice) >= 10
    assert not any(die.sure for die in dice)
