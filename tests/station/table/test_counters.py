"""Counters are derived from rolls and edits, so whatever happens to a roll happens to them."""

import pytest

from station.table.refusal import Refusal

FAIL = [{"value": 1, "colour": "red"}, {"value": 2, "colour": "white"}]  # for Blood; for Psyche it is a success
PASS = [{"value": 2, "colour": "red"}, {"value": 1, "colour": "white"}]


def hit(table, attack=(5, 5, 5), **params):
    """Ann hits Bo for as many points as she has fives."""
    return table.play("fivefold opposed", "Ann", list(attack), [1], opponent="Bo", dice=3, against=1, **params)


@pytest.fixture
def fight(table):
    table.send("add-player", player="Ann")
    table.play("fivefold character", "Bo", survive=5)
    return table


def test_a_counter_is_made_adjusted_capped_and_removed(table):
    table.send("add-player", player="Ann")
    table.send("set-counter", player="Ann", counter="Arrows", maximum=20)
    table.send("adjust", player="ann", counter="ARROWS", by=-3)
    assert table.counters("Ann") == {"Arrows": "17/20"}
    table.send("adjust", player="Ann", counter="Arrows", by=9)
    assert (table.counters("Ann"), table.view.notices) == ({"Arrows": "20/20"}, ["Arrows cannot go above 20."])
    table.send("set-counter", player="Ann", counter="Arrows", maximum=12)
    assert table.counters("Ann") == {"Arrows": "12/12"}
    table.send("set-counter", player="Ann", counter="Arrows", maximum=None, value=30)
    assert table.counters("Ann") == {"Arrows": "30"}
    table.send("remove-counter", player="Ann", counter="Arrows")
    assert (table.view.counters, table.view.recoverable[0].label) == ([], "Ann's counter Arrows")
    table.send("restore")
    assert table.counters("Ann") == {"Arrows": "30"}


@pytest.mark.parametrize(
    ("command", "fields", "complaint"),
    [
        ("adjust", {"player": "Cy", "counter": "Hit Points", "by": 1}, "no player 'Cy'"),
        ("adjust", {"player": "Bo", "counter": "Mana", "by": 1}, "Bo has no counter 'Mana'; there are Hit Points"),
        ("adjust", {"player": "Ann", "counter": "Hit Points", "by": 1}, "Ann has no counter 'Hit Points'"),
        ("adjust", {"player": "Bo", "counter": "Hit Points", "by": 1.5}, "“by” must be a whole number"),
        ("adjust", {"player": "Bo", "counter": "Hit Points", "by": 1, "game": "chess"}, "no game 'chess'"),
        ("set-counter", {"player": "Cy", "counter": "Mana"}, "no player 'Cy'"),
        ("set-counter", {"player": "Bo", "counter": "hit_points", "value": 11}, "Hit Points must be from 0 to 10"),
        ("set-counter", {"player": "Bo", "counter": "blood", "game": "foul-blood", "maximum": 12}, "from 0 to 10"),
        ("set-counter", {"player": "Bo", "counter": "pool", "game": "excelsior", "value": 1}, "is not a number"),
        ("remove-counter", {"player": "Bo", "counter": "Mana"}, "no counter 'Mana'"),
        ("take-offer", {"roll": 1, "offer": "glory"}, "roll 1 has no offer 'glory'"),
        ("take-offer", {"roll": 9, "offer": "glory"}, "no roll 9"),
    ],
)
def test_what_is_unknown_or_out_of_range_is_refused_by_name(fight, command, fields, complaint):
    with pytest.raises(Refusal, match=complaint):
        fight.send(command, **fields)


def test_a_carried_value_is_a_counter_even_before_its_first_roll(table):
    table.start("foul-blood", "blood", "Ann")
    table.send("adjust", player="Ann", counter="blood", by=-2)
    assert table.answer(FAIL)[0].outcome["blood"] == 7
    table.send("adjust", player="Ann", counter="Blood", by=-3)
    table.send("correct", roll=1, answers=[PASS])
    assert table.counters("Ann") == {"Blood": "6/10"}


def test_a_tap_that_did_nothing_does_nothing_later(table):
    table.play("foul-blood blood", "Ann", PASS)
    table.send("adjust", player="Ann", counter="Blood", by=1)
    table.send("correct", roll=1, answers=[FAIL])
    assert table.counters("Ann") == {"Blood": "9/10"}


def test_an_edit_during_a_roll_reaches_that_roll(table):
    table.play("foul-blood blood", "Ann", FAIL)
    table.answer(FAIL[:1], part=True)
    table.send("adjust", player="Ann", counter="Blood", by=-4)
    (roll,) = table.answer(FAIL[1:])
    assert (roll.revision, roll.summary, table.counters("Ann")) == (1, "Failure: Blood 4", {"Blood": "4/10"})


def test_changing_a_rolls_check_keeps_the_other_values(table):
    table.play("foul-blood blood", "Ann", FAIL)
    table.play("foul-blood blood", "Ann", PASS, blood=4)
    table.send("apply", check="psyche")
    assert table.counters("Ann") == {"Blood": "4/10", "Psyche": "9/10", "Volcano": "1/6"}


def test_an_old_roll_that_changes_hands_takes_its_place_among_the_new_owners(table):
    for player in ("Ann", "Bo", "Ann", "Bo"):
        table.play("foul-blood blood", player, FAIL)
    table.send("apply", roll=1, player="Bo")
    assert [(roll.player, roll.outcome["blood"]) for roll in table.rolls] == [
        ("Bo", 9),
        ("Bo", 8),
        ("Ann", 9),
        ("Bo", 7),
    ]
    assert (table.counters("Ann"), table.counters("Bo")) == ({"Blood": "9/10"}, {"Blood": "7/10"})


def test_a_wound_is_undone_after_a_rename_even_if_another_takes_the_name(table):
    table.play("daemons damage", "Ann", [6, 5], blood=8, dice=2)
    table.send("rename-player", player="Ann", name="Anna")
    table.send("add-player", player="Ann")
    table.play("daemons damage", "Ann", [6, 6], blood=8, dice=2)
    table.send("correct", roll=1, answers=[[5, 5]])
    assert table.counters("Anna") == {"Wounds": "3"}
    table.send("undo", roll=1)
    assert (table.counters("Anna"), table.counters("Ann")) == ({"Wounds": "0"}, {"Wounds": "3"})


def test_a_player_who_comes_back_finds_their_counters_up_to_date(table):
    table.play("foul-blood blood", "Ann", FAIL, FAIL)
    table.send("remove-player", player="Ann")
    seat = table.view.recoverable[0].id
    table.send("undo", roll=1)
    table.send("restore", item=seat)
    assert table.counters("Ann") == {"Blood": "9/10"}


def test_undo_takes_back_a_correction_and_restore_an_undo_with_its_offer(fight):
    roll = hit(fight)
    fight.take("3 damage")
    fight.send("correct", roll=roll.id, answers=[[5, 1, 1], [1]])
    left = [fight.counters("Bo")["Hit Points"]]
    for command, fields in (("undo", {"scope": "table"}), ("undo", {"roll": roll.id}), ("restore", {"roll": roll.id})):
        fight.send(command, **fields)
        left.append(fight.counters("Bo")["Hit Points"])
    assert left == ["9/10", "7/10", "10/10", "7/10"]


def test_a_patient_is_healed_by_the_healers_dice_alone(table):
    table.claim(Ann="red", Bo="blue")
    table.send("set-carried", player="Bo", game="daemons", values={"wounds": 1})
    table.start("daemons", "heal", "Ann", "Bo", ability=9)
    assert table.throw(("d6", 2, "blue"))[0].plain
    assert table.throw(("d6", 2, "red"))[0].summary == "Wounds fall to 0"
    assert (table.counters("Ann"), table.counters("Bo")) == ({"Experience": "11"}, {"Wounds": "0"})


def test_a_roll_that_would_need_other_dice_stands_and_still_counts(table):
    table.play("daemons damage", "Ann", [6, 5], blood=8, dice=2)
    table.answer([6, 5])
    table.answer([1, 2])
    table.send("undo", roll=1)
    assert table.view.notices == ["Roll 2 would have needed other dice with this change to Wounds, so it stands."]
    assert table.counters("Ann") == {"Wounds": "1"}


def test_a_typed_value_that_the_check_only_reads_holds_while_it_is_armed(table):
    table.play("daemons conflict", "Ann", [1, 2, 3], ability=9, strife_boost=10)
    rolls = [table.play("daemons rebirth", "Ann", [6, 5, 4, 1], strife=20), *table.answer([6, 5, 4, 1])]
    assert [roll.params["strife"] for roll in rolls] == [20, 20]
    assert table.play("daemons rebirth", "Ann", [6, 5, 4, 1]).params["strife"] == 11


def test_an_offer_taken_follows_a_correction_and_an_undo(fight):
    roll = hit(fight)
    assert fight.counters("Bo") == {"Hit Points": "10/10"}
    for _ in range(2):  # the second tap does nothing
        fight.take("3 damage")
    fight.send("adjust", player="Bo", counter="Hit Points", by=-1)
    left = [fight.counters("Bo")["Hit Points"]]
    for attack in ([5, 1, 1], [1, 1, 1], [5, 5, 1]):
        fight.send("correct", roll=roll.id, answers=[attack, [1]])
        left.append(fight.counters("Bo")["Hit Points"])
    assert [(offer.label, offer.taken_by) for offer in fight.view.change_offers] == [("2 damage", ["Bo"])]
    fight.send("undo", roll=roll.id)
    assert [*left, fight.counters("Bo")["Hit Points"]] == ["6/10", "8/10", "9/10", "7/10", "9/10"]
    assert fight.view.change_offers == []


def test_an_offer_waits_through_later_rolls_and_can_be_taken_back(fight):
    hit(fight)
    fight.roll("d20")
    fight.answer([7])
    fight.take("3 damage")
    assert fight.counters("Bo") == {"Hit Points": "7/10"}
    fight.take("3 damage", take=False)
    assert fight.counters("Bo") == {"Hit Points": "10/10"}


def test_an_offer_asks_for_what_it_lacks_and_uses_a_counter_made_by_hand(fight):
    fight.play("fivefold opposed", "Bo", [5], [1], dice=1, against=1)
    with pytest.raises(Refusal, match="name one"):
        fight.take("1 damage")
    with pytest.raises(Refusal, match="Ann has no Hit Points yet"):
        fight.take("1 damage", player="Ann")
    fight.send("set-counter", player="Ann", counter="hit points", game="dice", value=6)
    fight.take("1 damage", player="Ann")
    assert fight.counters("Ann") == {"hit points": "5"}


def test_one_offer_of_a_group_replaces_another(table):
    table.play("blood-songs spell", "Ann", [1, 1], [2], blood=1, song=1, against=1)
    table.take("1 Sphere damage")
    table.take("1 Spirit damage")
    assert table.counters("Ann") == {"Spirit lost": "1"}


def test_a_secret_roll_changes_and_offers_nothing_until_it_is_revealed(fight):
    def secretly(check, params, *answers):
        game, check = check.split()
        fight.send("start", game=game, check=check, params=params, player="Ann", opponent="Bo", secret=True)
        return [fight.answer(answer, keyed=True) for answer in answers][-1][0].id

    before = fight.view.counters
    blow = secretly("fivefold opposed", {"dice": 1, "against": 1}, [5], [1])
    dose = secretly("foul-blood blood", {}, FAIL)
    assert (fight.view.counters, fight.view.change_offers) == (before, [])
    with pytest.raises(Refusal, match="no offer"):
        fight.master("take-offer", roll=blow, offer="hit_points-b")
    fight.master("cancel")
    assert fight.play("foul-blood blood", "Ann", FAIL).outcome["blood"] == 9

    for roll in (dose, blow):
        fight.send("reveal", roll=roll)
    assert (fight.rolls[-1].outcome["blood"], fight.counters("Ann")) == (8, {"Blood": "8/10"})
    assert [offer.label for offer in fight.view.change_offers] == ["1 damage"]


def test_only_the_game_being_played_shows_its_counters(table):
    table.play("foul-blood blood", "Ann", FAIL)
    table.play("elfworld hostless", "Ann", [4])
    table.roll("d6", "Ann")
    table.answer([3])
    assert [(each.label, each.in_play) for each in table.view.counters] == [("Blood", False), ("Life", True)]


def test_a_name_that_two_games_share_means_the_one_in_play(table):
    table.send("set-carried", player="Ann", game="foul-blood", values={"blood": 5})
    table.send("set-counter", player="Ann", counter="Blood", game="daemons", value=12)
    table.start("foul-blood", "psyche", "Ann")
    table.send("adjust", player="Ann", counter="blood", by=1)
    assert (table.value("Ann", "blood"), table.value("Ann", "Blood")) == (6, 12)


def test_a_lost_log_loses_no_value_and_counts_nothing_twice(table):
    table.play("elfworld action", "Ann", [3, 4], target=5, life=2)
    table.entries = {}
    table.send("correct", roll=1, answers=[[3, 5]])
    assert table.counters("Ann") == {"Life": "98"}
    assert "cannot follow roll 1" in table.view.notices[0]


def test_a_roll_touches_only_its_own_entries_however_long_the_log(table, monkeypatch):
    table.start("elfworld", "action", target=5, life=1)
    for turn in range(60):
        table.answer([3], player=f"Elf {turn % 6}")
    asked, look_up, before = [], table.next_entry, dict(table.entries)
    monkeypatch.setattr(table, "next_entry", lambda *key: asked.append(key) or look_up(*key))
    (roll,) = table.answer([3], player="Elf 0")
    assert {position[0] for _, position in asked} == {roll.id}
    assert [key for key, entry in table.entries.items() if before.get(key) != entry] == [(roll.player_id, (roll.id, 0))]


def test_hundreds_of_later_rolls_follow_a_correction(table):
    table.play("ubel-they hero-points", "Ann", *[[1]] * 250)
    assert len(table.send("correct", roll=2, answers=[[6]])) == 249
    assert table.rolls[-1].outcome["points"] == table.value("Ann", "points") == 255
