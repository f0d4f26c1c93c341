"""From a throw at a running station to a test case."""

import json
import shutil
from pathlib import Path

import pytest

from station.cli.main import main
from station.recordings.cases import Recording, cases_in, gist
from station.runtime.readers import Readers
from station.tracking.events import BowlRest
from tests.support.stations import land, running_station
from vision.images import load_image

BOWL = Path(__file__).parents[2] / "recordings" / "drawn-bowl-of-four"


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    """Roll 1 was read rightly. Roll 2 was corrected from 2 to 3, and roll 3 typed."""
    with running_station(tmp_path_factory.mktemp("station")) as station:
        land(station, [("d6", 4, "white"), ("d6", 1, "white")])
        land(station, [("d6", 2, "white")])
        station.submit({"type": "correct", "roll": 2, "answers": [[3]]})
        station.submit({"type": "answer", "answer": [6]})
        yield station


def keep(station, folder, *flags):
    return main(["keep", str(folder), "--data", str(station.settings.data), *map(str, flags)])


def test_a_kept_throw_is_a_case_that_passes(station, tmp_path):
    assert keep(station, tmp_path / "four and one", "--roll", 1) == 0
    (case,) = map(Recording.load, cases_in(tmp_path))
    assert (
        list(map(gist, case.read_again(Readers(case.profile_dir))))
        == case.notes["truth"]
        == [{"dice": [["d6", 1], ["d6", 4]]}]
    )
    assert case.notes["labelled_by"] == "the station"


@pytest.mark.parametrize(("flags", "dice"), [([], [["d6", 3]]), (["--dice", "D20:17, d6:2"], [["d20", 17], ["d6", 2]])])
def test_the_truth_is_the_correction_or_what_is_typed_and_not_the_reading(station, tmp_path, flags, dice):
    assert keep(station, tmp_path / "case", "--roll", 2, *flags) == 0
    case = Recording.load(tmp_path / "case")
    assert case.notes["truth"] == [{"dice": dice}] != list(map(gist, case.read_again(Readers(case.profile_dir))))


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ([], "roll 3 has 0 photographed throws"),
        (["--roll", 9], "has no roll 9"),
        (["--roll", 1, "--throw", 2], "has 1 photographed"),
        (["--roll", 1, "--dice", "d6:7"], "'d6:7' is no face of a die"),
        (["--data", "nowhere"], "there is no history in"),
    ],
)
def test_a_refusal_is_one_line_and_makes_no_folder(station, tmp_path, capfd, flags, complaint):
    assert keep(station, tmp_path / "case", *flags) == 1
    error = capfd.readouterr().err
    assert complaint in error and error.count("\n") == 1 and not (tmp_path / "case").exists()


def test_a_case_is_never_overwritten(station, tmp_path, capfd):
    assert [keep(station, tmp_path / "case", "--roll", roll) for roll in (1, 2)] == [0, 1]
    assert "already exists" in capfd.readouterr().err
    assert len(Recording.load(tmp_path / "case").notes["truth"][0]["dice"]) == 2


def test_a_kept_bowl_takes_its_profile_along(tmp_path):
    profile = shutil.copytree(BOWL / "profile", tmp_path / "profile")
    (profile / "token").write_text("no part of a case")
    with running_station(tmp_path, profile=profile) as station:
        params = {"skill": 2, "against": 2}
        station.submit({"type": "start", "game": "precious-fluid", "check": "conflict", "params": params})
        station.pipeline.handle(BowlRest(0, 0.0, load_image(BOWL / "after.jpg")))
        (whose_side,) = station.state()["questions"]
        station.submit(whose_side["options"][0]["command"])
        assert keep(station, tmp_path / "case") == 0
    shutil.rmtree(profile)
    case = Recording.load(tmp_path / "case")
    drawn = json.loads((BOWL / "recording.json").read_text())["truth"]
    assert list(map(gist, case.read_again(Readers(case.profile_dir)))) == case.notes["truth"] == drawn
    assert not list(case.folder.rglob("token"))
