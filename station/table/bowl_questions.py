"""What is asked about a bowl that has been read. Every question carries a draft, so a person can set it by hand."""

from dataclasses import replace
from functools import partial

from station import games
from station.table import bowl, plays, rolls
from station.table.options import OpenQuestion, Option
from station.table.records import BowlDraft
from station.table.state import OpenBowl, PendingRoll, TableState
from station.table.transaction import Transaction
from vision.spheres.values import PAINTS, Question

TOUCHING = ("touching", "apart")


def about(state: TableState, play: PendingRoll) -> list[OpenQuestion]:
    need, seen = plays.run(play).needs, play.open_bowl
    if seen is None or not isinstance(need, games.Bowl):
        return []
    choices = bowl.possible_sides(state, play, need, seen.reading)
    asked = bowl.doubt(seen.reading, choices) if seen.reading.playable else None
    if asked:
        question = _doubt(play, need, seen, asked)
    elif seen.reading.playable and choices:
        question = _sides(state, play, need, seen, choices)
    else:
        question = _trouble(play, need, seen, fits=bool(choices))
    return [replace(question, photo=seen.photo, draft=_draft(state, play, need, seen, choices))]


def _doubt(play: PendingRoll, need: games.Bowl, seen: OpenBowl, asked: Question) -> OpenQuestion:
    def answer(option: str, tx: Transaction) -> None:
        seen.reading = seen.reading.answered(asked, option)
        bowl.proceed(tx, play, need)

    sphere, pair = seen.reading.spheres[asked.sphere], {asked.sphere, asked.other}
    text = "Whose is this sphere?" if asked.about == "owner" else "Do these two spheres touch?"
    if asked.about == "colour" and asked.other is not None:
        where = _direction(sphere.centre, seen.reading.spheres[asked.other].centre)
        text = f"What colour is the {where} sphere ({sphere.owner}) where these two touch?"
    # A finger learns where each button is, so they do not come likeliest first.
    replies = {"colour": PAINTS, "touching": TOUCHING}.get(asked.about) or sorted(asked.options)
    return OpenQuestion(
        seen.question,
        "contact",
        text,
        [Option(each[0].upper() + each[1:], each, partial(answer, each)) for each in replies],
        reason=asked.about,
        box=asked.box,
        point=next((each.point for each in seen.reading.pairs if {each.a, each.b} == pair), None),
        sphere={"centre": sphere.centre, "radius": sphere.radius},
    )


def _direction(own: tuple[float, float], other: tuple[float, float]) -> str:
    across, down = own[0] - other[0], own[1] - other[1]
    if abs(across) > abs(down):
        return "right-hand" if across > 0 else "left-hand"
    return "lower" if down > 0 else "upper"


def _sides(
    state: TableState, play: PendingRoll, need: games.Bowl, seen: OpenBowl, choices: list[bowl.Sides]
) -> OpenQuestion:
    def choose(chosen: bowl.Sides, tx: Transaction) -> None:
        play.sides = chosen
        bowl.proceed(tx, play, need)

    side = "b" if play.opponent and not play.player else "a"
    names = [" and ".join(owner for owner in each if each[owner] == side) for each in choices]
    options = [Option(name, f"{side}:{name}", partial(choose, each)) for name, each in zip(names, choices, strict=True)]
    if name := play.player or play.opponent:
        text = f"Which spheres are {name}'s?"
    else:
        text = "Whose roll is this?" if any(map(state.player, names)) else "Whose spheres are side A's?"
    return OpenQuestion(seen.question, "bowl-sides", text, options)


def _trouble(play: PendingRoll, need: games.Bowl, seen: OpenBowl, fits: bool) -> OpenQuestion:
    def overrule(tx: Transaction) -> None:
        seen.reading = replace(seen.reading, problems=())
        bowl.proceed(tx, play, need)

    def ignore(tx: Transaction) -> None:
        play.open_bowl = None
        rolls.settle(tx, play)

    blocking = [problem for problem in seen.reading.problems if problem.blocking]
    options = [Option("Count it anyway", "count", overrule)] if fits else []
    return OpenQuestion(
        seen.question,
        "bowl",
        bowl.trouble(seen.reading, need),
        [*options, Option("Ignore it", "ignore", ignore)],
        reason=blocking[0].trouble.value if blocking else "sides",
        box=next((problem.box for problem in blocking if problem.box), None),
    )


def _draft(
    state: TableState, play: PendingRoll, need: games.Bowl, seen: OpenBowl, choices: list[bowl.Sides]
) -> BowlDraft:
    reading = seen.reading
    sides = choices[0] if choices else bowl.likeliest_sides(state, play, need, reading)
    return BowlDraft(
        to=play.key,
        player=play.player,
        opponent=play.opponent,
        wanted={"a": need.spheres_a, "b": need.spheres_b},
        bowl=bowl.recorded(reading, sides, seen.photo, len(play.answers)),
        near_misses=tuple(bowl.contact(pair) for pair in reading.pairs if pair not in reading.contacts),
    )
