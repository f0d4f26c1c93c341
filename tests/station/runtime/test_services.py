"""Pins, calibration, teaching and odds, through the running station."""

from dataclasses import replace

import numpy as np
import pytest
from gpiozero.pins.mock import MockFactory, MockPWMPin

from calibration.bowl import save_sphere
from calibration.profile import load_profile
from firmware import gpio
from firmware.pins import Pins, Status, Tune
from station.runtime.assembly import Parts
from station.runtime.signals import Signals
from station.table.refusal import Refusal
from station.tracking.events import BowlRest, Notice
from tests.support import bowls
from tests.support.cameras import FaultyCamera
from tests.support.drawn_rig import Rig
from tests.support.films import TRAY, d6
from tests.support.mosquitto import wait_until
from tests.support.stations import land, running_station, warning, watching
from tests.support.tables import BLACK, NEUTRAL, RED, as_die, as_throw, reading
from vision.dice.values import DiceHints, DiceReading
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.demo import taught_as_drawn
from vision.scenes.bowls.paint import PaintedSphere
from vision.scenes.films.film import Film


def start(station, game, check, **params):
    station.submit({"type": "start", "game": game, "check": check, "params": params})


def test_the_button_reads_again_or_cancels_and_the_lamp_is_on_meanwhile(tmp_path, monkeypatch):
    factory, camera = MockFactory(pin_class=MockPWMPin), FaultyCamera()
    camera.skip(Film(TRAY, [d6(5, 0)]).rest())
    for hold_s in (600, 0.01):
        monkeypatch.setattr(gpio, "HOLD_S", hold_s)
        with running_station(tmp_path, parts=camera.parts(pin_factory=factory), button_pin=17, lamp_pin=18) as station:
            start(watching(station), "dice", "roll", notation="d6+1")
            camera.play(Film(TRAY, [d6(5, 0)]).rest())
            assert factory.pin(18).state
            factory.pin(17).drive_low()
            if hold_s > 1:
                factory.pin(17).drive_high()
                assert wait_until(station.history.rolls)[0]["outcome"] == {"total": 6}
            else:
                wait_until(lambda: not station.state()["awaiting"])
        assert not factory.pin(18).state


def test_the_led_and_the_buzzer_follow_the_play(tmp_path):
    class Noted(list):
        show = play = list.append

    led, buzzer = Noted(), Noted()
    with running_station(tmp_path) as station:
        station.public.follow(Signals(Pins(status_led=led, buzzer=buzzer)).show)
        start(station, "dice", "roll", notation="2d6")
        land(station, [("d6", 2, "red")])
        land(station, [("d6", 2, "red", "cocked")])
        land(station, [("d6", 3, "red")])
        station.submit({"type": "undo"})
    assert led == [Status.READY, Status.BUSY, Status.ASKING, Status.READY, Status.ASKING]
    assert buzzer == [Tune.QUESTION, Tune.RESULT, Tune.QUESTION]


def test_calibrating_saves_a_profile_by_which_a_moved_camera_is_noticed(tmp_path):
    rig, camera = Rig(size_px=(768, 432)), FaultyCamera()
    camera.picture = rig.view()

    def act(action, **more):
        wait_until(lambda: action in [*station.state()["calibration"]["actions"], "mark"])
        station.submit({"type": "calibrate", "action": action, **more})

    with running_station(tmp_path, parts=camera.parts()) as station:
        assert wait_until(watching(station).public.live_view).startswith(b"\xff\xd8")
        with pytest.raises(Refusal, match="start one first"):
            station.submit({"type": "calibrate", "action": "next"})
        station.submit({"type": "calibrate", "action": "start"})
        act("skip")
        act("mark", region="tray", points=[[x / 768, y / 432] for x, y in rig.tray_px])
        act("next")
        act("save")
        assert (station.state()["calibration"], len(load_profile(station.settings.profile_folder).tray_px)) == (None, 4)

    camera.picture = replace(rig, over_mm=(25, 10)).view()
    with running_station(tmp_path, parts=camera.parts()) as station:
        assert "has moved" in wait_until(lambda: warning(station, "drift"))
        camera.picture = rig.view()
        wait_until(lambda: warning(station, "drift") is None)


def test_a_calibration_or_a_lesson_that_is_left_ends_though_its_page_is_open(tmp_path, monkeypatch):
    def left_alone(service):
        with monkeypatch.context() as patch:
            patch.setattr(f"station.runtime.{service}_service.ABANDONED_AFTER_S", 1)
            wait_until(lambda: [station.public.live_view()] and not station.state()[service])
        assert "left half way" in wait_until(lambda: station.state()["notices"])[0]
        assert station.state()["prompt"] == "Throw any dice"

    bowl, teach = DrawnBowl(0, (960, 540)), {"type": "teach-sphere", "action": "start", "owner": "Ann"}
    with running_station(tmp_path, parts=FaultyCamera().parts()) as station:
        watching(station).submit(teach)
        station.pipeline.handle(BowlRest(0, 0.0, bowl.draw(bowl.roll([PaintedSphere("yellow", seed=1)], 0))))
        wait_until(lambda: station.state()["teaching"]["rolls"] == 1, 60)
        assert station.state()["prompt"] == "Ann's sphere is being taught, so throws are not read"
        for other in ({"type": "calibrate", "action": "start"}, teach | {"owner": "Bo"}):
            with pytest.raises(Refusal, match="Ann's sphere is being taught"):
                station.submit(other)
        left_alone("teaching")
        station.submit({"type": "calibrate", "action": "start"})
        assert station.state()["prompt"] == "The camera is being calibrated, so throws are not read"
        with pytest.raises(Refusal, match="being calibrated"):
            station.submit(teach)
        station.submit({"type": "cancel"})  # which clears the last notice
        left_alone("calibration")
        station.submit(teach)
        assert station.state()["teaching"]["rolls"] == 1


def test_a_sphere_follows_its_owners_rename_and_the_undo(tmp_path):
    save_sphere(tmp_path / "data" / "profile", replace(taught_as_drawn(PaintedSphere("yellow", 1)), owner="Ann"))
    with running_station(tmp_path) as station:
        station.submit({"type": "add-player", "player": "Ann"})
        for command, name in (
            ({"type": "rename-player", "player": "Ann", "name": "Anna"}, "Anna"),
            ({"type": "undo"}, "Ann"),
        ):
            station.submit(command)
            wait_until(lambda name=name: [each["name"] for each in station.state()["spheres"]] == [f"{name}-1"])


def test_a_sure_roll_in_play_fills_a_gap_in_a_map(tmp_path):
    spheres = [PaintedSphere("yellow", 1, patches=6), PaintedSphere("blue", 2, patches=6)]
    for sphere in spheres:
        save_sphere(tmp_path / "data" / "profile", bowls.with_a_gap(taught_as_drawn(sphere)))
    with running_station(tmp_path) as station:
        before = station.state()["spheres"]
        for seed in range(3):
            start(station, "precious-fluid", "conflict", skill=1, against=1)
            station.pipeline.handle(BowlRest(0, 0.0, bowls.rolled(spheres, seed)[0]))
        wait_until(lambda: station.state()["spheres"] != before)
        assert [each["name"] for each in station.state()["spheres"]] == ["blue-1", "yellow-1"]


def test_a_sphere_is_taught_live_listed_and_forgotten(tmp_path):
    bowl, sphere = DrawnBowl(0, (960, 540)), PaintedSphere("yellow", seed=1)
    with running_station(tmp_path, parts=FaultyCamera().parts()) as station:
        watching(station).submit({"type": "teach-sphere", "action": "start", "owner": "Ann"})
        with pytest.raises(Refusal, match="nothing was learned"):
            station.submit({"type": "teach-sphere", "action": "save"})
        assert "nothing was learned" in station.state()["teaching"]["message"]
        for seed in range(6):
            station.pipeline.handle(BowlRest(0, 0.0, bowl.draw(bowl.roll([sphere], seed))))
        wait_until(lambda: station.state()["teaching"]["rolls"] >= 5, 120)
        assert station.public.sphere_map().startswith(b"\xff\xd8")
        station.submit({"type": "teach-sphere", "action": "save"})

        state = station.state()
        (taught,) = state["spheres"]
        assert (taught["owner"], state["teaching"], station.history.rolls()) == ("Ann", None, [])
        assert taught["shares"]["focus"] == pytest.approx(sphere.shares[1], abs=0.1)
        station.submit({"type": "forget-sphere", "name": taught["name"]})
        assert station.state()["spheres"] == []
        station.submit({"type": "restore"})
        assert wait_until(lambda: station.state()["spheres"]) == [taught]


def test_the_demo_plays_a_conflict_in_the_bowl(tmp_path):
    def played():
        state = station.state()
        for choice in [*state["questions"], *state["awaiting"]][:1]:
            if choice["options"]:
                station.submit(choice["options"][-1 if "needs" in choice else 0]["command"])
        return state["last"]

    with running_station(tmp_path, demo=True, demo_pause_s=1) as station:
        start(station, "precious-fluid", "conflict", skill=2, against=1)
        roll = wait_until(played, 200)
        owners = sorted((sphere["side"], sphere["owner"]) for sphere in roll["bowl"]["spheres"])
        assert owners == [("a", "yellow"), ("a", "yellow"), ("b", "blue")]
        assert station.public.photo(roll["bowl"]["photo"]).startswith(b"\xff\xd8")


def test_a_raised_sphere_that_is_rolled_in_before_both_have_chosen_is_counted(tmp_path, monkeypatch):
    readings = [reading("Ann Bo", (0, 1, RED, RED)), reading("Ann Bo Ann", (0, 1, RED, RED), (1, 2, BLACK, NEUTRAL))]
    image = np.zeros((400, 400, 3), np.uint8)
    with running_station(tmp_path, parts=Parts(read_bowl=lambda image, hints: readings[hints.count - 2])) as station:
        looks = []
        monkeypatch.setattr(station.pipeline.watcher, "read_again", lambda: looks.append(BowlRest(2, 2.0, image, True)))
        params = {"game": "precious-fluid", "check": "conflict", "params": {"skill": 1, "against": 1}}
        station.submit({"type": "start", "player": "Ann", "opponent": "Bo", **params})
        station.pipeline.handle(BowlRest(0, 0.0, image))
        station.submit({"type": "answer", "answer": "raise"})
        station.pipeline.handle(BowlRest(1, 1.0, image))
        assert looks == []
        station.submit({"type": "answer", "answer": "pass"})
        station.pipeline.handle(*looks)
        outcome = station.history.roll(1)["outcome"]
        assert (outcome["winner"], outcome["raises_a"]) == ("a", 1)


def test_the_odds_are_shown_before_the_throw_and_kept_with_the_roll(tmp_path):
    with running_station(tmp_path) as station:
        start(station, "supercity", "spot", mind=3)
        odds = wait_until(lambda: station.state()["awaiting"][0]["odds"], 120)
        assert {row["value"]: row["fraction"] for row in odds["chances"]} == {True: "1/3", False: "2/3"}
        land(station, [("d6", 2, "red")])
        assert station.history.roll(1)["odds"] == odds


def test_the_bowls_odds_come_from_each_sides_taught_shares(tmp_path):
    spheres = {
        side: taught_as_drawn(PaintedSphere(owner, seed))
        for side, owner, seed in (("a", "yellow", 1), ("b", "blue", 2))
    }
    for sphere in spheres.values():
        save_sphere(tmp_path / "data" / "profile", replace(sphere, radius_px=40.0))
    (neutral, red, black), theirs = spheres["a"].shares, spheres["b"].shares
    with running_station(tmp_path) as station:
        station.submit({"type": "add-player", "player": "Yellow"})
        odds = station.public.odds("precious-fluid", "conflict", {"skill": 1, "against": 1}, "Yellow")
    expected = red * theirs[0] + black * theirs[1] + neutral * theirs[2]
    assert next(row["chance"] for row in odds["chances"] if row["value"] == "a") == pytest.approx(expected, abs=0.005)


def test_a_check_left_armed_does_not_make_another_kind_of_die_unsure(tmp_path):
    def read_dice(image, hints):
        return DiceReading((as_die("d6", 5, doubt="another kind" if hints.kinds else None),))

    stray = as_throw([("d6", 5, "white", "another kind")], hints=DiceHints(kinds=frozenset({"d20"})))
    with running_station(tmp_path, parts=Parts(read_dice=read_dice)) as station:
        start(station, "dice", "roll", notation="d20")
        station.pipeline.handle(stray)
        assert [question["reason"] for question in station.state()["questions"]] == ["another kind"]
        land(station, [("d20", 17, "red")])
        station.pipeline.handle(stray)
        assert [roll["outcome"]["total"] for roll in station.history.each_roll()] == [17, 5]


def test_a_warning_about_the_light_stands_until_it_is_withdrawn(tmp_path):
    with running_station(tmp_path) as station:
        station.pipeline.handle(Notice("light", "The light has turned red."))
        land(station, [("d6", 2, "red")])
        assert warning(station, "light") == "The light has turned red."
        station.pipeline.handle(Notice("light", None))
        assert warning(station, "light") is None


def test_corrections_teach_and_can_be_forgotten(tmp_path):
    with running_station(tmp_path) as station:
        land(station, [("d20", 6, "blue")])
        for value in (8, 9):
            station.submit({"type": "correct-die", "roll": 1, "die": 0, "value": value})
        wait_until(lambda: any(lesson["value"] == 9 for lesson in station.public.lessons()))
        (lesson,) = station.public.lessons()
        assert station.public.lesson_picture(lesson["id"]).startswith(b"\xff\xd8")
    with running_station(tmp_path) as station:
        assert station.public.lessons() == [lesson]
        station.submit({"type": "forget-lesson", "lesson": lesson["id"]})
        assert station.public.lessons() == []
        with pytest.raises(Refusal, match="no lesson"):
            station.submit({"type": "forget-lesson", "lesson": lesson["id"]})
        station.submit(station.state()["recoverable"][0]["command"])
        assert wait_until(station.public.lessons) == [lesson]
