"""A player's presets as one text, and damage to several targets."""

import pytest

from station.table.refusal import Refusal

TEXT = "Hunter’s mark: 1d6\nAxe: d20 attack modifier=5 damage=1d12+3\nFive dice: 5d6 throws=3\n"


def names(table):
    return [preset.name for preset in table.view.players[0].presets]


def test_a_text_replaces_all_the_presets_or_none_and_the_old_ones_can_be_put_back(table):
    table.send("save-preset", player="Ann", name="axe", game="d20", check="attack", opponent="Bo")
    table.send("save-preset", player="Ann", name="Old", game="pbta", check="move")
    with pytest.raises(Refusal, match="line 4"):
        table.send("set-presets", player="Ann", text=TEXT + "Bad: 1d7")
    assert names(table) == ["axe", "Old"]
    table.send("set-presets", player="Ann", text=TEXT)
    assert names(table) == ["Hunter’s mark", "Axe", "Five dice"]
    assert table.view.players[0].presets[1].opponent == "Bo"
    table.press(table.view.recoverable[0])
    assert names(table) == ["axe", "Old"]


def test_a_preset_is_started_by_its_name(table):
    table.send("set-presets", player="Ann", text=TEXT)
    table.send("start", preset="HUNTER'S MARK")
    assert [(roll.player, roll.label) for roll in table.throw(4)] == [("Ann", "Hunter’s mark")]
    table.send("start", player="ann", preset="axe", params={"target": 15})
    assert table.throw(("d20", 10))[0].summary == "Hit: 15 against AC 15"
    table.send("start", preset="five dice")
    assert table.throw(1, 2, 3, 4, 5)[0].throws_left == 2


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"player": "Ann", "preset": "Ax"}, "Ann has no preset 'Ax'"),
        ({"player": "Cy", "preset": "Axe"}, "Cy"),
        ({"preset": "Axe"}, "Ann and Bo have a preset 'Axe'; name the player"),
        ({"preset": "Axe", "game": "d20", "check": "test"}, "either a game and a check, or a preset"),
        ({"game": "d20"}, "either a game and a check, or a preset"),
    ],
)
def test_a_start_that_names_no_one_preset_is_refused(table, fields, complaint):
    for player in ("Ann", "Bo"):
        table.send("set-presets", player=player, text=TEXT)
    with pytest.raises(Refusal, match=complaint):
        table.send("start", **fields)


def test_damage_reaches_several_targets_in_one_step_and_follows_a_correction(table):
    def left():
        return [(each.player, each.label, each.value) for each in table.view.counters]

    def deal(*targets):
        table.take("9 damage", targets=[{"player": name.rstrip("½"), "half": name.endswith("½")} for name in targets])

    table.send("add-player", player="Ann")
    table.send("add-player", player="Bo")
    table.master("add-creature", name="Orc")
    table.send("set-counter", player="Ann", counter="HP", value=20)
    table.master("set-counter", player="Orc", game="d20", counter="hit_points", value=15)
    table.play("d20 damage", "Bo", [4, 5], notation="2d6")
    with pytest.raises(Refusal, match="Bo has no Hit points"):
        deal("Orc", "Bo")
    deal("Orc", "Ann½")
    deal("Orc", "Ann½")
    assert left() == [("Ann", "HP", 16), ("Orc", "Hit points", 6)]
    deal("Orc½")
    assert left() == [("Ann", "HP", 20), ("Orc", "Hit points", 11)]
    table.send("undo")
    table.send("correct", roll=1, answers=[[6, 6]])
    assert left() == [("Ann", "HP", 14), ("Orc", "Hit points", 3)]
    assert table.view.change_offers[0].halved_for == ["Ann"]


def test_an_attack_on_a_character_uses_their_armour_class_and_otherwise_has_no_verdict(table):
    table.send("add-player", player="Bo")
    assert table.play("d20 attack", "Ann", [12], opponent="Bo").outcome["hit"] is None
    table.send("set-counter", player="Bo", counter="AC", value=13)
    assert table.play("d20 attack", "Ann", [12], opponent="Bo").summary == "Miss: 12 against AC 13"


@pytest.mark.parametrize(
    ("command", "fields"),
    [
        ("add-player", {"player": "Bo"}),
        ("correct", {"roll": 1, "answers": [[19]]}),
        ("rethrow", {"roll": 1, "dice": [0], "answer": [19]}),
        ("apply", {"roll": 1, "modifier": 3}),
        ("apply", {"roll": 1, "game": "d20", "check": "attack", "params": {"modifier": 3}}),
        ("apply", {"roll": 1, "player": "Bo"}),
    ],
)
def test_an_attack_on_a_creature_tells_the_public_its_verdict_and_not_the_armour_class(table, command, fields):
    table.master("add-creature", name="Ogre")
    table.master("set-counter", player="Ogre", counter="AC", value=17)
    table.play("d20 attack", "Ann", [18], opponent="Ogre", modifier=2)
    table.send(command, **fields)
    assert table.view.last.summary.endswith("against AC 17")
    last = table.public.last
    assert (last.outcome["hit"], last.summary) == (True, f"Hit: {last.outcome['total']}")
    assert "17" not in str([last.params, last.working, last.odds, [each.params for each in table.public.awaiting]])


def test_nor_does_an_attack_that_is_under_way_tell_it(table):
    table.master("add-creature", name="Ogre")
    table.master("set-counter", player="Ogre", counter="AC", value=17)
    table.start("d20", "attack", "Ann", "Ogre", mode="advantage")
    table.answer([4], player="Ann", part=True)
    assert [view.awaiting[0].params["target"] for view in (table.view, table.public)] == [17, None]
