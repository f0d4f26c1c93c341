import json
from dataclasses import replace

import numpy as np
import pytest

from calibration.errors import ProfileError
from calibration.taught_dice import TaughtDice
from tests.support.drawn_dice import any_dice, noisy
from vision.dice.examples import LabelError
from vision.dice.reader import DiceReader
from vision.dice.values import Doubt, Label
from vision.scenes.dice.tray import DrawnDie, Tray

TRAY = Tray(size_px=(800, 450), width_mm=140)


@pytest.fixture(scope="module")
def reader():
    return DiceReader()


def emblem(seed):
    """A blue die whose 6 is an emblem, somewhere in the tray."""
    rng = np.random.default_rng(seed)
    scene = TRAY.draw([DrawnDie("d6", 6, *rng.uniform(-20, 20, 2), "blue", rng.uniform(0, 360), logo=True)])
    return noisy(rng, scene.image), scene.dice[0].box


def teach(taught, reader, image, box, value, name=None):
    taught.teach(reader, image, Label("d6", value, box, name))


@pytest.fixture
def taught(reader, tmp_path):
    taught = TaughtDice(tmp_path)
    for seed in (1, 2):
        teach(taught, reader, *emblem(seed), 6)
    return taught


def read(reader, image, taught):
    return reader.read(image, replace(TRAY.hints, taught=taught.faces())).dice


def test_a_taught_emblem_is_read_as_its_value_until_it_is_forgotten(reader, taught, tmp_path):
    image, _ = emblem(3)
    assert [(die.value, die.sure) for die in read(reader, image, TaughtDice(tmp_path))] == [(6, True)]
    for lesson in taught.lessons():
        taught.forget(lesson.id)
    assert [die.doubt for die in read(reader, image, TaughtDice(tmp_path))] == [Doubt.LOGO]


def test_one_lesson_names_an_emblem_with_no_number_and_outlasts_the_models(reader, tmp_path):
    teach(TaughtDice(tmp_path), reader, *emblem(1), 0, "skull")
    (path,) = (tmp_path / "dice").glob("*.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"models": "older"}))
    assert [(d.face, d.value, d.sure) for d in read(reader, emblem(3)[0], TaughtDice(tmp_path))] == [("skull", 0, True)]


def test_lessons_leave_other_dice_as_they_were(reader, taught):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        image = noisy(rng, TRAY.draw(any_dice(rng, TRAY, 4)).image)
        before, after = reader.read(image, TRAY.hints).dice, read(reader, image, taught)
        assert [(d.kind, d.value, d.sure) for d in after] == [(d.kind, d.value, d.sure) for d in before]


def test_one_mistaken_lesson_never_makes_a_plain_face_confidently_wrong(reader, tmp_path):
    taught = TaughtDice(tmp_path)
    lesson, later = (TRAY.draw([DrawnDie("d6", 4, x_mm, yaw_deg=x_mm)]) for x_mm in (10, 25))
    teach(taught, reader, lesson.image, lesson.dice[0].box, 5)
    (die,) = read(reader, later.image, taught)
    assert die.value == 4 or not die.sure


def test_teaching_the_same_picture_again_replaces_the_lesson(reader, taught):
    teach(taught, reader, *emblem(2), 1)
    assert sorted(face.value for face in taught.faces()) == [1, 6]


def test_lessons_from_other_models_are_studied_again_from_their_pictures(reader, taught, tmp_path):
    for path in (tmp_path / "dice").glob("*.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"models": "older", "features": "AAAAAA=="}))
    assert [(die.value, die.sure) for die in read(reader, emblem(3)[0], TaughtDice(tmp_path))] == [(6, True)]


def test_a_lesson_that_cannot_be_true_is_refused_and_nothing_is_stored(reader, tmp_path):
    taught, (image, box) = TaughtDice(tmp_path), emblem(1)
    with pytest.raises(ProfileError, match="a d6 cannot show 7"):
        teach(taught, reader, image, box, 7)
    with pytest.raises(LabelError, match="no die in the box"):
        teach(taught, reader, image, (10, 10, 80, 80), 1)
    assert TaughtDice(tmp_path).lessons() == []


def test_a_truncated_lesson_is_named_and_kept_and_only_it_is_lost(taught, tmp_path):
    path, whole = sorted((tmp_path / "dice").glob("*.json"))
    half = path.read_bytes()[:900]
    path.write_bytes(half)
    reopened = TaughtDice(tmp_path)
    assert [lesson.id for lesson in reopened.lessons()] == [whole.stem]
    assert [path.name in warning for warning in reopened.warnings] == [True]
    assert path.read_bytes() == half
    assert reopened.forget_all() == 2
    assert (reopened.warnings, list(path.parent.iterdir())) == ([], [])
