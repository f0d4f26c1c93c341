"""The books' worked examples, as the rulings correct them, and the edges of each rule."""

import pytest

from station.games import RuleError, resolve


def coloured(**faces_by_colour):
    return [{"value": value, "colour": colour} for colour, faces in faces_by_colour.items() for value in faces]


def percentile(tens, units):
    return [{"kind": "d10", "value": units}, {"kind": "d%", "value": tens}]


def bowl(owners, *contacts):
    keys = ("a", "b", "a_colour", "b_colour")
    return {
        "spheres": [{"owner": owner} for owner in owners],
        "contacts": [dict(zip(keys, contact, strict=True)) for contact in contacts],
    }


def entrant(name, level, rank, capacity_level="green", capacity_rank=5):
    return dict(name=name, level=level, rank=rank, capacity_level=capacity_level, capacity_rank=capacity_rank)  # noqa: C408


def members(*skills):
    return {"members": [{"level": level, "rank": rank} for level, rank in skills]}


def typed(text):
    """Parameters as NAME=VALUE words."""
    return dict(word.split("=") for word in text.split()) if isinstance(text, str) else text


DRAWN_BOWL = bowl("ab", (0, 1, "red", "red"))
TEN_DICE = [6, 5, 5, 5, 5, 4, 4, 3, 1, 1]
RACE = [
    entrant("Andy", "red", 5),
    entrant("Bob", "green", 8, "green", 3),
    entrant("Cindy", "blue", 5),
    entrant("NPC1", "green", 3),
    entrant("NPC2", "green", 6),
    entrant("NPC3", "green", 8, "red", 2),
    entrant("NPC4", "red", 4),
    entrant("NPC5", "blue", 2),
]
VULCAN = {"make": "pale", "spheres": {"blood": 6, "mind": 9, "soul": 7}}

BOOK_EXAMPLES = [
    ("blood-songs light", "periods=1", [[3]], {"total": 4, "light": True, "periods": 2}),
    ("blood-songs light", "periods=2", [[6]], {"total": 8, "light": False, "periods": 1}),
    ("tooth-and-claw challenge", "dice=4", [[1, 2, 3, 4]], {"successes": 4}),
    ("tooth-and-claw challenge", "dice=4", [[1, 1, 2, 4]], {"successes": 2}),
    ("tooth-and-claw challenge", "dice=4 target_bonus=1", [[2, 3, 4, 4]], {"successes": 3}),
    ("tooth-and-claw challenge", "dice=2 target_bonus=1", [[1, 2]], {"successes": 2}),
    ("tooth-and-claw opposed", "dice=4 against=3", [[1, 1, 2, 3], [1, 4, 4]], {"successes_a": 3, "bonus_dice": 2}),
    ("sign-in-stranger smell", "song=1", [[1]], {"state": "calm"}),
    ("sign-in-stranger smell", "song=2", [[3]], {"state": "shaken"}),
    ("sign-in-stranger smell", "song=0", [], {"state": "panic"}),
    ("ubel-they action", "dice=1 difficulty=9", [[6]], {"success": False, "margin": -3}),
    ("ubel-they action", "dice=2 difficulty=12", [[6, 6]], {"success": False, "margin": 0}),
    ("ubel-they trait", "score=3", [[5]], {"success": True, "score": 3}),
    ("daemons conflict", "ability=12", [[6, 3, 1]], {"success": True, "degree": "ordinary", "experience": 3}),
    ("daemons conflict", "ability=12 dice=4", [[1, 3, 6, 3]], {"success": False, "degree": "special"}),
    (
        "daemons opposed",
        "ability=12 dice=3 against_ability=10 against=4",
        [[2, 5, 4], [2, 1, 3, 4]],
        {"initiative": "a", "winner": None},
    ),
    (
        "daemons opposed",
        "ability=12 dice=2 against_ability=10 against=4",
        [[4, 4], [1, 1, 3, 1]],
        {"winner": "a", "degree_a": "critical", "degree_b": "special"},
    ),
    (
        "daemons opposed",
        "ability=12 dice=2 against_ability=10 against=4",
        [[5, 2], [6, 3, 6, 3]],
        {"initiative": "b", "winner": "a", "success_b": False},
    ),
    (
        "precious-fluid conflict",
        "skill=1 against=1",
        [
            DRAWN_BOWL,
            "raise",
            "pass",
            bowl("baa", (0, 1, "black", "red"), (0, 2, "neutral", "red"), (1, 2, "black", "red")),
        ],
        {"successes_a": 2, "successes_b": 1, "winner": "a", "raises_a": 1, "raises_b": 0},
    ),
    ("precious-fluid conflict", "skill=2 against=0", [], {"winner": "a", "successes_a": 0}),
    ("supercity opposed", "dice=2 against=3", [[3, 4], [6, 5, 5]], {"margin": -9, "damage": 0}),
    ("supercity opposed", "dice=4 against=3", [[3, 3, 3, 4], [4, 4, 4]], {"margin": 1, "damage": 1}),
    ("supercity opposed", "dice=4 against=4 weakness=yes", [[3, 3, 3, 4], [6, 6]], {"total_b": 12, "damage": 1}),
    ("supercity unopposed", "dice=4 difficulty=hard", [[4, 4, 4, 4]], {"total": 16, "success": True}),
    ("elfworld action", "skill=4 unkept=3 target=25", [[1, 2, 3, 5, 6, 7, 8]], {"total": 26, "success": True}),
    ("fivefold spell", "dice=4 base=1 damage=10", [[6, 5, 2, 1], [6], [3]], {"difficulty": 6, "blowback": 5}),
    ("excelsior action", "dice=6", [[6, 4, 4, 4, 2, 1]], {"notation": "0(3|4)"}),
    (
        "excelsior action",
        "dice=6 mag=3",
        [coloured(blue=[6, 6, 3], white=[6, 6, 4, 4, 2, 1]), "ignore"],
        {"notation": "2(4|6)", "force": 8},
    ),
    ("excelsior action", "dice=3 mag=1", [coloured(white=[6, 4, 2], red=[3])], {"notation": "1(1|3)", "force": 4}),
    ("excelsior action", "dice=10", [TEN_DICE, "merge"], {"notation": "0(6|5)", "edge_cost": 1}),
    ("excelsior action", "dice=10", [TEN_DICE, "act"], {"style": 4, "actions": 3, "edge_cost": 2}),
    ("excelsior action", "dice=10", [TEN_DICE, "bank"], {"pool": {"face": 4, "count": 2, "mag": 0}}),
    (
        "excelsior action",
        {"dice": 3, "mag": 2, "pool": {"face": 6, "count": 4, "mag": 2}},
        [coloured(blue=[6, 1], white=[5, 5, 5]), 4, "ignore"],
        {"style": 5, "force": 9, "magnitude": 3, "edge_cost": 2, "pool": None},
    ),
    (
        "vesuvius contest",
        {"entrants": [entrant("Bob", "green", 8), entrant("sea", "green", 5)]},
        [],
        {"places": {"Bob": 1, "sea": 2}, "ranks": {"Bob": 5, "sea": 8}},
    ),
    (
        "vesuvius contest",
        {"entrants": RACE},
        [],
        {
            "places": {"Andy": 1, "NPC4": 2, "NPC3": 3, "Bob": 4, "NPC2": 5, "NPC1": 6, "Cindy": 7, "NPC5": 8},
            "ranks": {"Andy": 4, "NPC4": 5, "Bob": 8, "NPC1": 8, "NPC2": 3, "NPC3": 6, "NPC5": 5, "Cindy": 2},
        },
    ),
    ("vesuvius team", members(("blue", 8), ("blue", 5), ("blue", 2)), [], {"level": "green", "rank": 13}),
    (
        "in-your-element strike",
        "strength=6 defence=2 attacker=blood ability=sphere defender=volcano",
        [],
        {"damage": 8},
    ),
    ("in-your-element strike", "strength=6 defence=2 attacker=song ability=song defender=sphere", [], {"factor": 4}),
    (
        "in-your-element strike",
        "strength=6 defence=2 attacker=volcano ability=volcano defender=sphere",
        [],
        {"factor": 1},
    ),
    ("in-your-element standing", "standing=-1 power=88 loser_power=40", [], {"standing": -2}),
    ("volcanoes-and-glaciers effect", "successes=2 scale=heroic", [], {"feet": 20, "blow": "wounded"}),
]

EDGES = [
    ("blood-songs task", "dice=1 against=1", [[2], [4]], {"winner": None}),
    ("blood-songs task", "dice=0 against=0 break_tie=1", [[2], [4], [3], [6]], {"winner": "b", "successes_b": 0}),
    ("blood-songs attack", "sphere=1 talent=1 against=1", [[2, 4, 6], [2]], {"damage": 2}),
    (
        "blood-songs spell",
        "blood=1 song=1 blood_points=1 against=1",
        [[2, 1, 1], [2]],
        {"blood_spent": 0, "actions": 2},
    ),
    ("blood-songs spell", "blood=1 song=1 blood_points=1 against=1", [[2, 1, 1], [1]], {"blood_spent": 1}),
    ("blood-songs spell", "blood=1 song=1 affinity=1 against=1", [[1, 1, 1], [2]], {"caster_damage": 1}),
    ("blood-songs spell-cost", "reach=unseen miles=1 seconds=11", [], {"dice": 7}),
    ("blood-songs spell-cost", "reach=unseen miles=2 spirit_damage=2 compel=kill audio=1", [], {"dice": 16}),
    ("blood-songs spell-cost", "reach=seen miles=9 targets=2", [], {"dice": 6}),
    ("blood-songs actions", "sphere=1 spirit=3", [[2, 4, 5]], {"actions": 3}),
    ("blood-songs light", "periods=3 light=no", [[4]], {"light": True, "periods": 1}),
    ("tooth-and-claw challenge", "dice=4 target_bonus=2", [[1, 3, 4, 5]], {"successes": 3}),
    ("tooth-and-claw challenge", "dice=0", [], {"successes": 0, "success": False}),
    ("tooth-and-claw combat", "dice=3 against=1 defence=survive", [[1, 2, 3], [1]], {"wounds_a": 0, "wounds_b": 2}),
    (
        "tooth-and-claw combat",
        "dice=2 against=1 defence=fight learn_dice=2",
        [[1, 5], [1]],
        {"wounds_a": 1, "wounds_b": 0},
    ),
    ("tooth-and-claw feeding", "dice=4 carrion=1 advantage=2", [[2], [1, 2]], {"regained": 4}),
    ("tooth-and-claw feeding", "dice=2 carrion=1 advantage=2", [[5]], {"regained": 0}),
    ("sign-in-stranger task", "skill=1 bonus=1", [[2, 2, 1]], {"success": True}),
    ("sign-in-stranger interpret", "song=0", [[1]], {"solved": False}),
    ("sign-in-stranger encounter", "song=2 skill=3", [[3], [1]], {"state": "shaken", "success": True, "solved": False}),
    ("sign-in-stranger encounter", "song=2 skill=1", [[2], [4, 1], [2]], {"state": "calm", "solved": True}),
    ("sign-in-stranger insight", "insight=3 traits=1 carried=2", [[1, 4, 5]], {"insight": 3, "carried": 1}),
    ("sign-in-stranger insight", "insight=0 traits=0", [], {"success": True, "insight": 1}),
    ("politiks exposure", "volcano=7", [[7]], {"exposed": False}),
    ("politiks exposure", "volcano=7", [[6]], {"exposed": True}),
    ("distant-spheres skill", "level=master modifier=2", [[1]], {"total": 15, "success": True}),
    (
        "distant-spheres song",
        "level=master modifier=2",
        [[1], [4]],
        {"success": False, "sanity_lost": 1, "hours_lost": 4},
    ),
    ("distant-spheres initiative", "physique=2 intellect=3", [[10]], {"total": 12}),
    ("ubel-they trait", "score=3", [[3]], {"success": False, "score": 2}),
    ("ubel-they hero", "", [[4, 5]], {"hero": "Knight Templar"}),
    ("ubel-they hero-points", "points=100", [[4]], {"points": 104}),
    (
        "daemons conflict",
        "ability=2 dice=1 strife_boost=4",
        [[6]],
        {"success": True, "degree": "ordinary", "strife_gained": 1},
    ),
    ("daemons conflict", "ability=20 dice=5", [[2, 2, 3, 3, 4]], {"degree": "ordinary"}),
    (
        "daemons opposed",
        "ability=1 dice=2 against_ability=1 against=2",
        [[3, 3], [2, 4]],
        {"winner": "b", "initiative": None},
    ),
    ("daemons damage", "blood=7 dice=2", [[6, 6]], {"wounds": 3, "dead": False}),
    ("daemons damage", "blood=7 dice=2 wounds=1", [[6, 5], [4, 4]], {"wounds": 2, "dead": True}),
    ("daemons heal", "ability=7 wounds=2", [[3, 3]], {"wounds": 0}),
    ("daemons heal", "ability=7 wounds=0", [], {"wounds": 0}),
    ("daemons strife", "victim_strife=9", [[3, 3, 3]], {"strife_gained": 3}),
    ("daemons life-event", "score=7", [[3, 4]], {"success": True}),
    ("daemons rebirth", "strife=10", [[1, 3, 4, 5]], {"rung": "human"}),
    ("daemons rebirth", "strife=10 rung=aerial", [[6, 6, 6, 6]], {"rung": "godhood"}),
    ("daemons rebirth", "strife=10 rung=cold-blooded", [[1, 1, 2, 3]], {"rung": "lost"}),
    ("precious-fluid conflict", "skill=0 against=0", [], {"winner": None}),
    ("precious-fluid conflict", "skill=1 against=1", [DRAWN_BOWL, "pass", "pass"], {"winner": None}),
    ("precious-fluid conflict", "skill=4 against=4", [bowl("aaaabbbb")], {"winner": None, "raises_a": 0}),
    ("precious-fluid conflict", "skill=2 against=1", [bowl("aab", (0, 1, "neutral", "black"))], {"successes_a": 1}),
    ("precious-fluid self-control", "temptation=-3", [], {"roll": None, "offends": False}),
    ("precious-fluid self-control", "temptation=6", [percentile(0, 1)], {"roll": 1, "offends": True}),
    ("precious-fluid self-control", "temptation=104", [percentile(0, 10)], {"roll": 100, "offends": False}),
    ("supercity opposed", "dice=1 against=1 weakness=1", [[1]], {"total_b": 0, "winner": "a"}),
    ("supercity unopposed", "dice=1 difficulty=5", [[5]], {"success": False}),
    ("supercity unopposed", "dice=1 difficulty=5 meet=1", [[5]], {"success": True}),
    ("supercity spot", "mind=3", [[3]], {"success": False}),
    ("foul-blood blood", "", [coloured(red=[4], white=[4])], {"blood": 10, "clue": True}),
    ("foul-blood blood", "blood=1", [coloured(white=[5], red=[4])], {"blood": 0, "comatose": True}),
    ("foul-blood psyche", "volcano=2", [coloured(red=[4], white=[3])], {"volcano": 3, "event": "outburst"}),
    ("foul-blood psyche", "volcano=3", [coloured(red=[2], white=[3])], {"volcano": 3, "event": None}),
    ("foul-blood psyche", "volcano=6", [coloured(red=[4], white=[3])], {"volcano": 0, "event": "eruption"}),
    ("foul-blood psyche", "volcano=6 builds=no", [coloured(red=[4], white=[3])], {"volcano": 6, "psyche": 9}),
    ("scattershot action", "rating=12", [[0, 2]], {"mib": 0, "result": "success", "complications_to_succeed": None}),
    ("scattershot action", "rating=12", [[8, 9]], {"result": "catastrophe", "complications_to_succeed": 5}),
    ("scattershot action", "rating=12", [[9, 9]], {"complications_to_succeed": None}),
    (
        "scattershot contest",
        "rating=12 against_rating=9 modifier=-1",
        [[2, 2], [3, 4]],
        {"mib": 5, "result": "telling-blow"},
    ),
    ("scattershot experience", "mib=2 direction=subtract", [[3]], {"mib": -1, "result": "failure"}),
    ("elfworld action", "life=1 unkept=1 target=24", [[10, 10], [10], [4]], {"total": 24, "success": True}),
    ("elfworld action", "unkept=1 target=1", [[10]], {"total": 0}),
    ("elfworld contest", "keep=2 against_keep=3", [[10, 7], [10, 8, 2], 1, 1], {"total_a": 0, "total_b": 2}),
    ("elfworld contest", "keep=2 against_keep=2", [[10, 10], [10, 3], 1, 0, [5]], {"total_a": 15, "total_b": 3}),
    ("elfworld host", "", [[10]], {"trait_points": 14}),
    ("elfworld spy", "questions=3", [[3]], {"captured": True}),
    ("elfworld hostless", "life=3", [[7]], {"life": 0}),
    ("fivefold action", "dice=1 difficulty=1 weapon=2", [[5]], {"success": False, "damage": 0}),
    ("fivefold action", "dice=1 difficulty=1 weapon=2 meet=1", [[5]], {"success": True, "damage": 2}),
    ("fivefold opposed", "dice=1 against=1", [[6], [1], [5]], {"winner": "b", "damage": 0}),
    ("fivefold spell", "dice=1 base=3", [[1]], {"blowback": 0, "rounds_out": 3}),
    ("fivefold resist", "dice=1 damage=3 meet=1", [[6], [6], [5]], {"success": True, "damage": 2}),
    ("fivefold resist", "dice=1 damage=3 sneakthief=1", [[1]], {"success": False, "damage": 2}),
    ("fivefold resist", "dice=2 damage=1 sneakthief=1", [[5, 5]], {"success": True, "damage": 0}),
    ("excelsior action", "dice=3", [[1, 3, 5]], {"notation": "0(0|0)", "actions": 1}),
    ("excelsior action", "dice=3 mag=2", [coloured(white=[1, 2, 3], red=[5, 6])], {"notation": "2(1|2)"}),
    (
        "excelsior action",
        "dice=3 edge=2",
        [coloured(white=[4, 4, 4], red=[2, 2]), "bank"],
        {"pool": None, "edge_cost": 2},
    ),
    (
        "excelsior action",
        {"dice": 5, "pool": {"face": 2, "count": 2, "mag": 1}},
        [[2, 2, 5, 5, 5], 0, "bank"],
        {"pool": {"face": 2, "count": 4, "mag": 1}, "edge_cost": 0},
    ),
    ("excelsior opposed", "dice=2 against=1 against_mag=1", [[5, 5], coloured(white=[4], red=[4])], {"winner": "b"}),
    ("vesuvius ranks", "dice=3", [[4, 0, 1]], {"ranks": [4, 10, 1]}),
    (
        "vesuvius contest",
        {
            "entrants": [
                entrant("x", "red", 2, "red", 1),
                entrant("y", "red", 2, "red", 9),
                entrant("z", "red", 2, "red", 9),
            ]
        },
        [],
        {"places": {"x": 3, "y": 1, "z": 1}, "capacity_ranks": {"x": 9, "y": 1, "z": 9}},
    ),
    ("vesuvius team", members(("red", 2), ("blue", 9), ("red", 4)), [], {"level": "red", "rank": 10}),
    (
        "in-your-element strike",
        "strength=7 defence=2 attacker=self ability=song defender=blood",
        [],
        {"factor": 0.5, "damage": 2},
    ),
    ("in-your-element standing", "standing=1 power=20 loser_power=10", [], {"standing": 2}),
    ("in-your-element standing", "standing=0 power=21 loser_power=10", [], {"standing": 0}),
    ("in-your-element standing", "standing=1 power=10 loser_power=31", [], {"standing": 4}),
    ("scattershot buy", "mib=-7 complications=9 epic_threshold=5", [], {"mib": -2, "result": "failure"}),
    ("scattershot buy", "mib=6 benefits=2", [], {"mib": 4, "result": "success"}),
    ("fivefold action", "dice=2 difficulty=1 bruiser=1", [[5, 5]], {"damage": 2}),
    ("excelsior action", "dice=10", [TEN_DICE, "bank-act"], {"style": 4, "actions": 2, "edge_cost": 1}),
    ("tooth-and-claw dinosaur", "size=large age=ancient", [], {"stamina": 2, "speed": 2, "skill": 7}),
    ("volcanoes-and-glaciers effect", "successes=0 scale=godly", [], {"feet": 0, "blow": "miss"}),
    ("vulcans-forge character", VULCAN | {"traits": {"mind": [10, 8], "soul": []}}, [], {"legal": True, "reasons": []}),
    (
        "vulcans-forge character",
        VULCAN | {"traits": {"mind": [10, 9]}},
        [],
        {"reasons": ["Mind Traits add up to 19, over 18"]},
    ),
    ("vulcans-forge character", VULCAN | {"traits": {"soul": [0]}}, [], {"legal": False}),
    ("vulcans-forge character", VULCAN | {"make": "wyld", "traits": {}}, [], {"legal": False}),
]

REFUSALS = [
    ("fivfold action", "", [], "did you mean 'fivefold'"),
    ("fivefold acton", "", [], "did you mean 'action'"),
    ("tooth-and-claw challenge", "dice=2 target_bonsu=1", [], "did you mean 'target_bonus'"),
    ("tooth-and-claw challenge", "", [], "needs dice"),
    ("tooth-and-claw challenge", "dice=-1", [], "dice must be a whole number from 0 to 100, not '-1'"),
    ("tooth-and-claw challenge", {"dice": True}, [], "not true"),
    ("tooth-and-claw challenge", {"dice": 2.5}, [], "not 2.5"),
    ("tooth-and-claw challenge", "dice=2", [[1, 7]], "a d6 cannot show 7"),
    ("tooth-and-claw challenge", "dice=2", [[1, 0]], "a d6 cannot show 0"),
    ("tooth-and-claw challenge", "dice=2", [[1, True]], "whole number, not true"),
    ("tooth-and-claw challenge", "dice=2", [[1]], "too few dice: this throw is two d6"),
    ("tooth-and-claw challenge", "dice=2", [[1, 2, 3]], "too many dice"),
    ("tooth-and-claw challenge", "dice=1", [[1], [1]], "too many answers"),
    ("tooth-and-claw challenge", "dice=1", [[{"value": 1, "kind": "d8"}]], "wrong kind of die"),
    ("tooth-and-claw challenge", "dice=1", ["raise"], "a throw is a list of dice"),
    ("blood-songs spell", "blood=7 song=1 against=3", [], "blood must be a whole number from 1 to 3"),
    ("distant-spheres song", "level=untrained", [], "level must be trained, expert, teacher or master"),
    ("foul-blood blood", "", [coloured(white=[3, 4])], "wrong colours"),
    ("foul-blood blood", "", [coloured(white=[3], blue=[4])], "no place for a blue die"),
    ("foul-blood blood", "", [[3, 4]], "give each die's colour"),
    ("excelsior action", "dice=1 mag=1", [coloured(red=[3, 4])], "wrong colours"),
    ("excelsior action", {"dice": 1, "pool": {"face": 2, "count": 1, "mag": 2}}, [], "pool.mag"),
    ("elfworld contest", "keep=1 against_keep=1", [[10], [3], 2], "must be 0 or 1, not 2"),
    ("precious-fluid conflict", "skill=2 against=1", [DRAWN_BOWL], "should hold two spheres for side A"),
    ("precious-fluid conflict", "skill=1 against=1", [bowl("ab", (0, 2, "red", "red"))], "from 0 to 1"),
    ("precious-fluid conflict", "skill=1 against=1", [bowl("ab", (0, 1, "red", "green"))], "not 'green'"),
    ("precious-fluid self-control", "temptation=9", [percentile(35, 1)], "a d% cannot show 35"),
    ("vesuvius contest", {"entrants": RACE[:1] * 2}, [], "two entrants are named 'Andy'"),
    ("vesuvius race", {"entrants": "Bob green 8, Cindy"}, [], "'Cindy' is not an entrant"),
    ("vesuvius race", {"entrants": "Bob green 8 / red 2, Cy green 8"}, [], "'Cy' is tied, so add a Capacity"),
    ("vesuvius team", members(("purple", 1)), [], "members[0].level must be black"),
]


@pytest.mark.parametrize(("name", "params", "answers", "expected"), BOOK_EXAMPLES + EDGES)
def test_outcome(name, params, answers, expected):
    outcome = resolve(*name.split(), typed(params), answers).outcome.values
    assert {key: outcome[key] for key in expected} == expected


@pytest.mark.parametrize(("name", "params", "answers", "complaint"), REFUSALS)
def test_refusal_names_the_fault(name, params, answers, complaint):
    with pytest.raises(RuleError) as refusal:
        resolve(*name.split(), typed(params), answers)
    assert complaint in str(refusal.value)
