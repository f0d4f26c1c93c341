"""Seeded parameters and answers for any check, made from its declarations."""

from station import games
from station.games.dice import Notation
from station.games.dice.parameters import Total
from vision.pieces import FACES

NOTATIONS = ("d20+5", "2d20kh+3", "4d6dl", "3d6!", "5d10cs>=7", "d100", "4dF", "(2d8ro1+d4)*2", "any")
NOTATIONS += ("{d8!!,d6!}kh[wild]+d3 # Shooting", "ceil((1+1)d66min21/4)")
ALL_CHECKS = [check for game in games.all_games() for check in game.listed_checks]


def check_id(check):
    return f"{check.game} {check.name}"


def some_value(parameter, random, largest):
    if isinstance(parameter, games.Number):
        low = max(parameter.low, -largest)
        return random.randint(low, min(parameter.high, max(low, 0) + largest))
    if isinstance(parameter, games.Flag):
        return random.random() < 0.5
    if isinstance(parameter, games.OneOf):
        return random.choice(parameter.options)
    if isinstance(parameter, games.ListOf):
        return [some_value(parameter.item, random, largest) for _ in range(random.randint(parameter.fewest, 4))]
    if isinstance(parameter, games.Record):
        if parameter.default is None and random.random() < 0.5:
            return None
        record = {name: some_value(field, random, largest) for name, field in parameter.fields.items()}
        return record | ({"mag": min(record["mag"], record["count"])} if "mag" in record else {})
    if isinstance(parameter, Total) and not parameter.takes_any:
        return random.choice([*parameter.examples, *([""] if parameter.default == "" else [])])
    if parameter.examples:
        return random.choice(NOTATIONS if isinstance(parameter, Notation) else parameter.examples)
    return f"player {random.getrandbits(40)}"


def some_params(check, random, largest=8):
    params = {name: some_value(parameter, random, largest) for name, parameter in check.parameters.items()}
    return params | {"failures": min(params["failures"], 2)} if check.name == "death-save" else params  # not yet dead


def some_answer(need, random):
    if isinstance(need, games.Choice):
        return random.choice(need.options)
    if isinstance(need, games.Bowl):
        owners = ["a"] * need.spheres_a + ["b"] * need.spheres_b
        paints = ("red", "black", "neutral")
        contacts = [
            {"a": at - 1, "b": at, "a_colour": random.choice(paints), "b_colour": random.choice(paints)}
            for at in range(1, len(owners))
        ]
        return {"spheres": [{"owner": owner} for owner in owners], "contacts": contacts}
    groups = need.dice or (games.Dice(3),)
    if len(groups) == 1 and not groups[0].colour:
        return [random.choice(FACES[groups[0].kind]) for _ in range(groups[0].count)]
    return [
        {"value": random.choice(FACES[group.kind]), "kind": group.kind, "colour": colour_for(group)}
        for group in groups
        for _ in range(group.count)
    ]


def colour_for(group):
    return "blue" if group.colour == "not white" else group.colour


def some_roll(check, random, largest=8):
    """The check played to its end."""
    params = some_params(check, random, largest)
    roll = games.resolve(check.game, check.name, params)
    while roll.needs:
        roll = games.resolve(check.game, check.name, params, [*roll.answers, some_answer(roll.needs, random)])
    return roll
