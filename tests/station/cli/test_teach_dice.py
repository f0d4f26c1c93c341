import json

import cv2
import pytest

from calibration.taught_dice import TaughtDice
from station.cli.main import main
from vision.scenes.dice.tray import DrawnDie, Tray

DICE = [{"kind": "d10", "value": 0}, {"kind": "d6", "value": 3}]
LINE = json.dumps({"image": "my dés.png", "dice": DICE}, ensure_ascii=False)


@pytest.fixture
def teach(tmp_path, capsys):
    scene = Tray(size_px=(640, 360), width_mm=110).draw([DrawnDie("d6", 3, -20), DrawnDie("d10", 10, 20, 0, "blue")])
    (tmp_path / "my dés.png").write_bytes(cv2.imencode(".png", scene.image)[1].tobytes())

    def teach(*words, labels=None):
        if labels is not None:
            (tmp_path / "labels.jsonl").write_bytes(labels)
            words = (str(tmp_path / "labels.jsonl"),)
        status = main(["teach", "dice", "--profile", str(tmp_path / "profile"), *words])
        return status, *capsys.readouterr()

    return teach


def learned(tmp_path):
    return sorted((face.kind, face.value) for face in TaughtDice(tmp_path / "profile").faces())


@pytest.mark.parametrize(
    "labels",
    [
        LINE.encode(),
        f"\r\n{LINE}\r\n\r\n".encode("utf-8-sig"),
        LINE.replace("kind", "Kind").replace("d10", "D10").encode("utf-16"),
    ],
)
def test_labels_without_boxes_teach_however_the_file_was_saved(teach, tmp_path, labels):
    assert teach(labels=labels) == (0, "Lessons learned: 2, of 2 faces, from 1 photos.\n", "")
    assert learned(tmp_path) == [("d10", 10), ("d6", 3)]


def test_a_fate_face_may_be_written_as_its_sign(teach, tmp_path):
    scene = Tray(size_px=(640, 360), width_mm=110).draw([DrawnDie("dF", -1, -20), DrawnDie("dF", 1, 20)])
    cv2.imwrite(str(tmp_path / "fate.png"), scene.image)
    line = {"image": "fate.png", "dice": [{"kind": "df", "value": -1}, {"kind": "dF", "value": "+"}]}
    assert teach(labels=json.dumps(line).encode())[0] == 0
    assert learned(tmp_path) == [("dF", -1), ("dF", 1)]


def test_a_truncated_lesson_is_named_and_goes_with_the_rest(teach, tmp_path):
    teach(labels=LINE.encode())
    path = next((tmp_path / "profile/dice").iterdir())
    path.write_bytes(path.read_bytes()[:500])
    status, listed, warned = teach("--list")
    assert (status, listed.count("\n"), path.name in warned) == (0, 1, True)
    assert teach("--forget", "all") == (0, "Lessons forgotten: 2.\n", "")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("{broken", "JSON"),
        (LINE.replace("my dés", "gone"), "gone.png"),
        (LINE.replace("d6", "d7"), "no kind of die 'd7'"),
        (LINE.replace('"value": 3', '"value": 9'), "a d6 cannot show 9"),
        (LINE.replace('"value": 3', '"value": 3, "box": [1, 2]'), "a box must be four numbers"),
    ],
)
def test_a_bad_line_is_skipped_with_a_warning_and_alone_is_a_failure(teach, tmp_path, line, complaint):
    status, _, warnings = teach(labels=line.encode())
    assert (status, learned(tmp_path)) == (1, [])
    assert complaint in warnings
    assert "nothing was learned" in warnings
    status, _, warnings = teach(labels=f"{line}\n{LINE}".encode())
    assert (status, len(learned(tmp_path))) == (0, 2)
    assert warnings.startswith("Skipped line 1")


def test_lessons_are_listed_and_forgotten(teach, tmp_path):
    teach(labels=LINE.encode())
    rows = {row.split()[1]: row.split()[0] for row in teach("--list")[1].splitlines()}
    assert teach("--forget", rows["d6"])[0] == 0
    assert learned(tmp_path) == [("d10", 10)]
    assert "there is no lesson 'nonsense'" in teach("--forget", "nonsense")[2]
    teach("--forget", "all")
    assert teach("--list")[1] == "No die has been taught.\n"


def test_a_face_is_taught_a_name_in_place_of_a_number(teach, tmp_path, capsys):
    for name, yaw_deg in (("lesson.png", 10), ("later.png", 125)):
        die = DrawnDie("d6", 6, yaw_deg / 10, 0, "blue", yaw_deg, logo=True)
        cv2.imwrite(str(tmp_path / name), Tray(size_px=(640, 360), width_mm=110).draw([die]).image)
    assert teach(labels=json.dumps({"image": "lesson.png", "dice": [{"kind": "d6", "face": "Skull"}]}).encode())[0] == 0
    assert "skull" in teach("--list")[1]
    main(["read", "--json", "--profile", str(tmp_path / "profile"), str(tmp_path / "later.png")])
    (die,) = json.loads(capsys.readouterr().out)["dice"]
    assert (die["face"], die["value"], die["sure"]) == ("skull", 0, True)
