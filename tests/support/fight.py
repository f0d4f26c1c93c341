"""The full table that the pages are designed for, set up over HTTP.

It has five players with 30 presets and five counters each, 18 creatures, a board of initiative and one of saves,
and a pool of 30 dice.
"""

import json
from random import Random

PLAYERS = ("Rogue", "Wizard", "Cleric", "Barbarian", "Ranger")
SKILLS = (
    *("Acrobatics", "Animal Handling", "Arcana", "Athletics", "Deception", "History", "Insight", "Intimidation"),
    *("Investigation", "Medicine", "Nature", "Perception", "Performance", "Persuasion", "Religion", "Sleight of Hand"),
    *("Stealth", "Survival", "Initiative"),
    *(f"{ability} save" for ability in ("Strength", "Dexterity", "Constitution", "Intelligence", "Wisdom", "Charisma")),
)
ATTACKS = {"Longsword": "1d8+3", "Shortbow": "1d6+3", "Dagger": "1d4+3", "Fire bolt": "2d10", "Handaxe": "1d6+2"}
COUNTERS = {"HP": (31, 38), "AC": (15, None), "Spell slots": (3, 4), "Hit dice": (5, 5), "Arrows": (17, 20)}
CREATURES = (("Goblin archer", 10, 7, 13), ("Hobgoblin", 5, 11, 18), ("Dire wolf", 3, 37, 14))  # how many, HP, AC
SAVERS = (*PLAYERS, "Dire wolf 1")
POOL = [Random(face).randint(1, 6) for face in range(30)]


def game_masters_key(http):
    return http.get("/api/access/gm").json()["gm_token"]


def game_masters_page(http):
    return f"/gm#key={game_masters_key(http)}"


def seated_as(device, player):
    device.page.add_init_script(f"localStorage.setItem('dicestation.player', {json.dumps(json.dumps(player))})")
    return device


def as_game_master(http):
    """A function that sends a command which must be obeyed."""
    headers = {"Authorization": f"Bearer {game_masters_key(http)}"}

    def send(type_, /, **fields):
        reply = http.post("/api/commands", json={"type": type_, **fields}, headers=headers)
        assert reply.is_success, reply.text

    return send


def seat(send, player, rng):
    for name in SKILLS:
        send("save-preset", player=player, name=name, game="d20", check="test", params={"modifier": rng.randint(-1, 7)})
    for name, damage in ATTACKS.items():
        params = {"modifier": rng.randint(3, 7), "damage": damage}
        send("save-preset", player=player, name=name, game="d20", check="attack", params=params)
    for name, (value, maximum) in COUNTERS.items():
        send("set-counter", player=player, counter=name, value=value, maximum=maximum)


def set_up_fight(http):
    """It ends with the marker far down the turn order, and the Wizard's pool awaited."""
    send, rng = as_game_master(http), Random(5)
    for player in PLAYERS:
        seat(send, player, rng)

    creatures = [
        {"name": name, "count": count, "modifier": 2, "hit_points": points, "armour_class": armour}
        for name, count, points, armour in CREATURES
    ]
    d20 = {"game": "d20", "check": "test"}
    send("request", request="initiative", label="Initiative", **d20, players=PLAYERS, creatures=creatures)
    for player in PLAYERS:
        send("answer", player=player, answer=[rng.randint(2, 19)])
    send("answer", answer=[rng.randint(2, 19) for _ in range(18)])
    for _ in range(17):
        send("next-turn", request="initiative")

    send(
        "request",
        request="saves",
        label="Dexterity save",
        **d20,
        params={"target": 14},
        players=PLAYERS,
        creatures=SAVERS[-1:],
    )
    for player in (*PLAYERS, None):
        send("answer", player=player, answer=[rng.randint(2, 19)])

    send("start", player="Wizard", label="Meteor swarm", game="dice", check="roll", params={"notation": "30d6"})


def throw_pool(site):
    site.land(*[("d6", face, "red") for face in POOL])
