"""A profile in which release f9a1f3b, with its own models, learned a camera and an emblem from two drawn throws."""

import shutil
from pathlib import Path

from station.runtime.readers import Readers
from tests.calibration.test_taught_dice import emblem
from vision.dice.reader import size_of


def test_its_lessons_and_its_camera_serve_todays_models(tmp_path):
    profile = shutil.copytree(Path(__file__).parent / "f9a1f3b/taught", tmp_path / "profile")
    image, _ = emblem(3)
    for _ in range(2):  # the first opening studies the lessons again, and stores them
        readers = Readers(profile)
        hints = readers.hints(size_of(image))
        assert (len(hints.taught), len(hints.past_throws)) == (2, 2)
        assert [(die.value, die.sure) for die in readers.read_dice(image, hints).dice] == [(6, True)]
