"""Learning the table's dice. The odds are tested on made-up faces, and the reader on drawn trays."""

import json
from dataclasses import replace

import numpy as np
import pytest

from tests.support.drawn_dice import faces, nearest, noisy
from vision.dice.faces import FEATURES, RESULTS
from vision.dice.known_dice import (
    MOST_FACES,
    Familiarity,
    known_from_json,
    known_to_json,
    packed,
    with_dice,
    with_photo,
)
from vision.dice.reader import DiceReader
from vision.dice.values import Die, KnownDice, KnownFace, TaughtFace
from vision.scenes.dice.styles import plain_style
from vision.scenes.dice.tray import DrawnDie, Tray

TRAY = Tray(size_px=(960, 540), width_mm=170)
BLACK, RED = (26, 26, 30), (196, 28, 36)
LOOKS = np.eye(FEATURES)


@pytest.fixture(scope="module")
def reader():
    return DiceReader()


def known_face(kind, value, rgb=BLACK):
    return KnownFace(kind, value, str(rgb), rgb, 0.1, packed(LOOKS[value]))


def proven(face):
    return Die(face.kind, face.value, "black", (0, 0, 9, 9), 1.0, proof=face)


def photo(dice):
    scene = TRAY.draw(dice)
    return noisy(np.random.default_rng(0), scene.image), scene.dice


def test_a_kind_is_likelier_in_the_plastic_that_it_was_seen_in():
    familiar = Familiarity([known_face("d10", value) for value in (2, 5, 7)])
    black, red = (familiar.odds(rgb, 0.1, LOOKS[40]) for rgb in (BLACK, RED))
    d10, d8 = RESULTS.index(("d10", 3)), RESULTS.index(("d8", 3))
    assert black[d10] / black[d8] > 10
    assert 1 < red[d10] / red[d8] < 3


def test_an_answer_says_what_kind_a_plastic_is():
    odds = Familiarity([], [TaughtFace("d10", 7, LOOKS[7], BLACK)]).odds(BLACK, 0.1, LOOKS[40])
    assert odds[RESULTS.index(("d10", 3))] > 4 * odds[RESULTS.index(("d8", 3))]


@pytest.mark.parametrize(("counts", "usual"), [((5, 5), None), ((2, 5, 5, 5), 5), ((5, 5, 5, 4), None)])
def test_a_count_is_expected_only_while_the_photos_agree_on_it(counts, usual):
    known = KnownDice()
    for count in counts:
        known = with_photo(known, [proven(known_face("d6", 1))] * count)
    assert known.usual_count == usual


def test_known_numbers_speak_against_an_emblem_only_once_all_have_been_seen():
    one = RESULTS.index(("d6", 1))
    five, six = (Familiarity([known_face("d6", v + 1) for v in range(n)]).odds(BLACK, 0.1, LOOKS[40]) for n in (5, 6))
    assert five[-1] == pytest.approx(five[one], rel=0.01)
    assert six[-1] < 0.2 * six[one]


def test_a_die_is_no_witness_for_itself():
    assert set(Familiarity([known_face("d10", 3)]).odds(BLACK, 0.1, LOOKS[3], without=0)) == {1}


def test_a_large_pool_does_not_crowd_out_the_other_dice_and_the_memory_is_bounded():
    known = with_dice(KnownDice(), [proven(known_face("d20", 7))])
    for _ in range(10):
        known = with_dice(known, [proven(known_face("d6", 1 + n % 6, RED)) for n in range(40)])
    assert known.faces[0].kind == "d20"
    assert len(with_dice(known, [proven(known_face("d6", 1, (n, 0, 0))) for n in range(255)]).faces) == MOST_FACES


def test_known_dice_come_back_from_json_and_nonsense_is_refused():
    known = KnownDice((known_face("d10", 3), known_face("dF", -1, RED)), -2.5, (2, 5))
    assert known_from_json(json.loads(json.dumps(known_to_json(known)))) == known
    with pytest.raises(ValueError, match="no camera"):
        known_from_json(known_to_json(known) | {"faces": [["d6", 7, "red", RED, 0.1, ""]]})


def test_a_blank_is_settled_by_the_tables_fate_dice_and_is_then_no_evidence_itself(reader):
    plus, blank = (photo([DrawnDie("dF", value, 10, yaw_deg=20)])[0] for value in (1, 0))
    assert with_dice(KnownDice(), reader.read(blank).dice).faces == ()
    known = with_dice(KnownDice(), reader.read(plus).dice)
    (die,) = reader.read(blank, replace(TRAY.hints, known=known)).dice
    assert (die.kind, die.value, die.sure) == ("dF", 0, True)
    assert with_dice(known, [die]).faces == known.faces


def test_a_new_die_in_a_known_plastic_is_read_as_what_it_is(reader):
    rng, known = np.random.default_rng(0), KnownDice()
    for _ in range(3):
        known = with_dice(known, reader.read(photo(TRAY.scatter(rng, [("d10", "black")] * 4))[0], TRAY.hints).dice)
    image, truths = photo(TRAY.scatter(rng, [(kind, "black") for kind in ("d4", "d8", "d12", "d%", "d20")]))
    assert faces(reader.read(image, replace(TRAY.hints, known=known)).dice) == faces(truths)


def test_like_emblems_go_together_and_unlike_ones_do_not(reader):
    together = 0
    for seed, colour in enumerate(("yellow", "red", "white", "black") * 3):
        style = replace(plain_style("d6", colour, pipped=False), symbols=True, seed=seed)
        dice = [DrawnDie("d6", (2, 5)[n % 2], 32 * n - 48, yaw_deg=70 * n, style=style) for n in range(4)]
        image, truths = photo(dice)
        reading = reader.read(image, TRAY.hints)
        first, second, third, fourth = (getattr(nearest(reading, truth), "emblem", None) for truth in truths)
        assert not any(die.sure for die in reading.dice)
        assert {first, third} & {second, fourth} <= {None}
        together += (first is not None and first == third) + (second is not None and second == fourth)
    assert together >= 17  # of 24 pairs. Each of the others costs one more question.


def test_a_mirrored_camera_is_read_through_and_so_is_its_being_put_right(reader):
    rng, known, wrong_while_sure = np.random.default_rng(1), KnownDice(), 0
    for mirrored in (True, False):
        for _ in range(4):
            image, truths = photo(TRAY.scatter(rng, [("d20", "blue"), ("d10", "white"), ("d12", "red")]))
            reading = reader.read(image[:, ::-1].copy() if mirrored else image, replace(TRAY.hints, known=known))
            known = with_dice(known, reading.dice)
            wrong_while_sure += reading.sure and faces(reading.dice) != faces(truths)
        assert (reading.mirrored, faces(reading.dice)) == (mirrored, faces(truths))
    assert wrong_while_sure == 0
