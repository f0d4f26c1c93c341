"""After any evening, the counters are what one gets by going once through its rolls and edits, on paper."""

import random

import pytest

from station.table.refusal import Refusal
from tests.support.tables import Table

FULL = {"Blood": 10, "Life": 100, "Hit Points": 30}
GAMES = {"Blood": "foul-blood", "Life": "elfworld", "Hit Points": "fivefold"}
CHECKS = {
    "blood": ("foul-blood", {}),
    "psyche": ("foul-blood", {"builds": False}),
    "hostless": ("elfworld", {}),
    "action": ("elfworld", {"target": 5, "life": 1}),
    "opposed": ("fivefold", {"dice": 2, "against": 0}),
}


def some_dice(check, rng):
    if check in ("blood", "psyche"):
        return [{"value": rng.randint(1, 6), "colour": colour} for colour in ("red", "white")]
    return [rng.choice([1, 5]), rng.choice([1, 5])] if check == "opposed" else [rng.randint(1, 9)]


def on_paper(table, diary):
    """It shares no code with the table: each line of the diary is worked from the dice as they now stand."""
    paper = {(player.id, label): full for player in table.state.players for label, full in FULL.items()}

    def move(player, label, by):
        paper[player, label] = max(0, min(paper[player, label] + by, FULL[label]))

    for what, *details in diary:
        if what == "set":
            paper[details[0], details[1]] = details[2]
        elif what == "adjust":
            move(*details)
        elif (roll := table.find(details[0])).status == "resolved":
            faces = [die.value for die in roll.dice]
            if what == "offer":
                move(details[1], "Hit Points", -faces.count(5))
            elif roll.check == "blood":
                move(roll.player_id, "Blood", 1 if faces[0] >= faces[1] else -1)
                assert roll.outcome["blood"] == paper[roll.player_id, "Blood"]
            elif roll.game == "elfworld":
                move(roll.player_id, "Life", -faces[0] if roll.check == "hostless" else -1)
    return paper


def shown(table):
    ids = {player.name: player.id for player in table.state.players}
    return {(ids[each.player], each.label): each.value for each in table.view.counters if each.label in FULL}


def act(table, diary, rng):
    player, label, check = rng.choice(table.state.players), rng.choice(list(FULL)), rng.choice(list(CHECKS))
    counter = {"player": player.name, "counter": label, "game": GAMES[label]}
    old = rng.choice(table.rolls) if table.rolls else None
    what = rng.choice(["roll"] * 5 + ["adjust", "set", "offer", "offer", "correct", "undo", "owner", "check", "rename"])
    if what == "roll" or old is None:
        game, params = CHECKS[check]
        diary.append(("roll", table.play(f"{game} {check}", player.name, some_dice(check, rng), **params).id))
    elif what == "adjust":
        before = shown(table)[player.id, label]
        table.send("adjust", by=rng.randint(-3, 3), **counter)
        diary.append(("adjust", player.id, label, shown(table)[player.id, label] - before))
    elif what == "set":
        table.send("set-counter", value=(value := rng.randint(3, 10)), **counter)
        diary.append(("set", player.id, label, value))
    elif what == "offer":
        for offer in table.view.change_offers[-1:]:
            if player.name not in offer.taken_by:
                table.send("take-offer", roll=offer.roll, offer=offer.command["offer"], player=player.name)
                diary.append(("offer", offer.roll, player.id))
    elif what == "correct":
        table.send("correct", roll=old.id, answers=[some_dice(old.check, rng)])
    elif what == "undo":
        table.send("restore" if old.status == "void" else "undo", roll=old.id)
    elif what == "owner":
        table.send("apply", roll=old.id, player=player.name)
    elif what == "check" and CHECKS[check][0] == old.game:
        table.send("apply", roll=old.id, check=check, params=CHECKS[check][1])
    elif what == "rename":
        table.send("rename-player", player=player.name, name=f"Player {rng.randint(1, 4)}")


@pytest.mark.parametrize("seed", range(8))
def test_the_counters_agree_with_pencil_and_paper(seed):
    table, diary, rng = Table(), [], random.Random(seed)
    for name in ("Ann", "Bo", "Cy"):
        table.send("add-player", player=name)
        for label, full in FULL.items():
            table.send("set-counter", player=name, counter=label, game=GAMES[label], value=full, maximum=full)
    for _ in range(100):
        try:
            act(table, diary, rng)
        except Refusal:
            continue
        assert shown(table) == on_paper(table, diary)
    assert any(roll.change == "followed" for roll in table.revisions)
