"""What is asked about a bowl that has been read. Every question carries a draft, so a person can set it by hand."""

from dataclasses import replace
from functools import partial

from station import games
from station.table.answers import bowl
from station.table.answers.options import OpenQuestion, Option
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.model.wanted import OpenBowl, Play
from station.table.records import BowlDraft
from station.table.rolls import bowls, plays
from station.table.wanted import queue
from vision.spheres.values import PAINTS, Question

TOUCHING = ("touching", "apart")


def about(state: TableState, play: Play) -> list[OpenQuestion]:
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


def _doubt(play: Play, need: games.Bowl, seen: OpenBowl, asked: Question) -> OpenQuestion:
    def answer(option: str, tx: Transaction) -> None:
        bowl.proceed(tx, play, need, seen.but(reading=seen.reading.answered(asked, option)))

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


def _sides(state: TableState, play: Play, need: games.Bowl, seen: OpenBowl, choices: list[bowl.Sides]) -> OpenQuestion:
    def choose(chosen: bowl.Sides, tx: Transaction) -> None:
        bowl.proceed(tx, play.but(sides=chosen), need, seen)

    side = "b" if play.against and not play.by else "a"
    names = [" and ".join(owner for owner in each if each[owner] == side) for each in choices]
    options = [Option(name, f"{side}:{name}", partial(choose, each)) for name, each in zip(names, choices, strict=True)]
    if name := state.name(play.by or play.against):
        text = f"Which spheres are {name}'s?"
    else:
        text = "Whose roll is this?" if any(map(state.called, names)) else "Whose spheres are side A's?"
    return OpenQuestion(seen.question, "bowl-sides", text, options)


def _trouble(play: Play, need: games.Bowl, seen: OpenBowl, fits: bool) -> OpenQuestion:
    def overrule(tx: Transaction) -> None:
        bowl.proceed(tx, play, need, seen.but(reading=replace(seen.reading, problems=())))

    def ignore(tx: Transaction) -> None:
        queue.settle(tx, play.but(open_bowl=None))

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


def _draft(state: TableState, play: Play, need: games.Bowl, seen: OpenBowl, choices: list[bowl.Sides]) -> BowlDraft:
    reading = seen.reading
    sides = choices[0] if choices else bowl.likeliest_sides(state, play, need, reading)
    return BowlDraft(
        to=play.key,
        player=state.name(play.by),
        opponent=state.name(play.against),
        wanted={"a": need.spheres_a, "b": need.spheres_b},
        bowl=bowls.read(reading, sides, seen.photo, len(play.answers)),
        near_misses=tuple(bowls.contact(pair) for pair in reading.pairs if pair not in reading.contacts),
    )
