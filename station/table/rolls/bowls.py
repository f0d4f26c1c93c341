"""A bowl as a roll keeps it, whether it was read or typed, and as the rules take it."""

from typing import Any

from station import games
from station.table.model.wanted import Play
from station.table.records import Photo, RolledBowl, RolledContact, RolledSphere, Side
from station.table.refusal import Refusal
from station.table.rolls import plays
from vision.spheres.values import BowlReading, SeenContact, certainly

OTHER: dict[str, Side] = {"a": "b", "b": "a"}


def read(reading: BowlReading, sides: dict[str, Side], photo: Photo | None, answer: int) -> RolledBowl:
    return RolledBowl(
        photo=photo.name if photo else None,
        answer=answer,
        spheres=tuple(
            RolledSphere(owner=sphere.owner, side=sides[sphere.owner], centre=sphere.centre, radius=sphere.radius)
            for sphere in reading.spheres
        ),
        contacts=tuple(map(contact, reading.contacts)),
    )


def contact(seen: SeenContact) -> RolledContact:
    return RolledContact(**{name: getattr(seen, name) for name in RolledContact.model_fields})


def typed(need: games.Bowl, answer: Any, index: int, seen: RolledBowl | None = None) -> RolledBowl:
    """A bowl as a person gave it. If it corrects one that was `seen`, its spheres keep their places in the photo."""
    given = need.accept(answer)
    if seen is None or len(seen.spheres) != len(given.owners):
        seen = RolledBowl(spheres=tuple(RolledSphere(owner=owner) for owner in given.owners), contacts=())
    return seen.but(
        answer=index,
        spheres=tuple(sphere.but(side=side) for sphere, side in zip(seen.spheres, given.owners, strict=True)),
        contacts=tuple(
            contact(SeenContact(a, b, certainly(one), certainly(other), (0, 0))) for a, b, one, other in given.contacts
        ),
    )


def as_answer(bowl: RolledBowl) -> dict[str, Any]:
    return {
        "spheres": [{"owner": sphere.side} for sphere in bowl.spheres],
        "contacts": [each.model_dump(exclude={"sure", "won_by"}) for each in bowl.contacts],
    }


def answered(play: Play, bowl: RolledBowl) -> Play:
    return play.but(answers=(*play.answers, as_answer(bowl)), bowls=(*play.bowls, bowl), open_bowl=None)


def all_of(play: Play) -> list[RolledBowl]:
    """Oldest first. One that was not recorded is made from its answer."""
    known = {each.answer: each for each in play.bowls}
    asked = enumerate(plays.run(play).asked)
    return [known.get(at) or typed(need, play.answers[at], at) for at, need in asked if isinstance(need, games.Bowl)]


def swapped(play: Play) -> Play:
    """A conflict given to its opponent: the two change sides, each with their own spheres, skill and raises."""
    result = plays.run(play)
    twins, bowls = _twins(list(result.check.parameters)), all_of(play)
    choices: dict[str, list[Any]] = {"a": [], "b": []}
    for asked, answer in zip(result.asked, play.answers, strict=True):
        if isinstance(asked, games.Throw):
            raise Refusal("this roll has dice as well as spheres, so its sides cannot be swapped; undo it instead")
        if isinstance(asked, games.Choice):
            choices[OTHER[asked.side]].append(answer)
    play = play.emptied().but(
        by=play.against,
        against=play.by,
        params={twins.get(name, name): value for name, value in play.params.items()},
        inherited=tuple(twins.get(name, name) for name in play.inherited),
    )
    # Side a chooses first, so the answers come in another order.
    while need := plays.run(play).needs:
        if isinstance(need, games.Bowl) and bowls:
            seen = bowls.pop(0)
            spheres = tuple(
                each.but(side=OTHER[each.side], owner=OTHER.get(each.owner, each.owner)) for each in seen.spheres
            )
            play = answered(play, seen.but(spheres=spheres, answer=len(play.answers)))
        elif isinstance(need, games.Choice) and choices[need.side]:
            play = play.but(answers=(*play.answers, choices[need.side].pop(0)))
        else:
            break
    return play


def _twins(names: list[str]) -> dict[str, str]:
    """Side b's `against_x` stands for side a's `x`, and its `against` for the first parameter."""
    pairs = {name: name.removeprefix("against_") for name in names if name.startswith("against_")}
    pairs |= {"against": names[0]} if "against" in names else {}
    pairs = {theirs: own for theirs, own in pairs.items() if own in names}
    return pairs | {own: theirs for theirs, own in pairs.items()}
