"""The bowl at rest: whose spheres are on which side, and whether any doubt could change the winner."""

from collections import Counter
from itertools import product
from typing import Any

from station import games
from station.table import plays, rolls
from station.table.records import Photo, Roll, RolledBowl, RolledContact, RolledSphere, Side
from station.table.state import OpenBowl, PendingRoll, TableState
from station.table.transaction import Transaction
from vision.spheres.values import BowlReading, Contact, Question, Trouble, certainly

MAX_UNKNOWN_OWNERS = 8

Sides = dict[str, Side]


def awaiting(state: TableState) -> tuple[PendingRoll, games.Bowl] | None:
    play = plays.foremost(state)
    need = plays.run(play).needs
    return (play, need) if isinstance(need, games.Bowl) else None


def counted(state: TableState, last: Roll | None) -> Roll | None:
    """The last roll, if its spheres still lie in the bowl and nobody has asked for another since."""
    still_there = last and last.status == "resolved" and last.bowl and last.bowl.photo == state.bowl_photo
    return last if still_there and state.bowl_photo and not state.insists(plays.foremost(state)) else None


def rest(tx: Transaction, reading: BowlReading, photo: Photo | None, again: bool = False) -> None:
    state = tx.state
    if again and (roll := counted(state, tx.history.latest())):
        _look_again(tx, tx.roll(roll.id), reading, photo)
        return
    emptying = len(reading.spheres) < state.spheres_in_bowl
    state.spheres_in_bowl, state.bowl_photo = len(reading.spheres), photo.name if photo else None
    found = awaiting(state)
    if found is None:
        return
    play, need = found
    if emptying and not state.insists(play):  # taking the raised sphere out is not a new roll
        if len(reading.spheres) == need.spheres_a + need.spheres_b:
            tx.say("Spheres were taken out, so that is no roll. If it was one, choose Read again.")
        return
    for problem in reading.problems:
        if problem.trouble is not Trouble.EMPTY:
            tx.say(problem.message)
    if reading.playable and reading.spheres:
        play.open_bowl = OpenBowl(question=state.number(), photo=photo, reading=reading)
        proceed(tx, play, need)


def _look_again(tx: Transaction, roll: Roll, reading: BowlReading, photo: Photo | None) -> None:
    """Another reading of the same spheres revises their roll, and never makes a second."""
    assert roll.bowl
    if any(each.roll == roll.id for each in tx.state.corrections):
        tx.say(f"Roll {roll.id} was corrected by hand, so it stands.")
        return
    play, index = plays.from_roll(roll), roll.bowl.answer
    while len(play.answers) > index:
        plays.unlock(play)
    play.kept, play.sides = index, {sphere.owner: sphere.side for sphere in roll.bowl.spheres}
    need = plays.run(play).needs
    assert isinstance(need, games.Bowl)
    choices = possible_sides(tx.state, play, need, reading) if reading.playable else []
    if not choices:
        tx.say("Read again: the spheres could not all be made out, so the roll stands.")
    elif as_answer(_recorded(reading, choices[0], photo, index)) == roll.answers[index]:
        tx.say("Read again: the spheres are as they were.")
    else:
        tx.state.bowl_photo = photo.name if photo else None
        play.open_bowl = OpenBowl(question=tx.state.number(), photo=photo, reading=reading)
        proceed(tx, play, need, "corrected")


def proceed(tx: Transaction, play: PendingRoll, need: games.Bowl, change: str | None = None) -> None:
    """Play the open bowl, unless there is still something to ask about it."""
    assert play.open_bowl
    reading, photo = play.open_bowl.reading, play.open_bowl.photo
    choices = possible_sides(tx.state, play, need, reading)
    if doubt(reading, choices) or len(choices) > 1:
        play.open_bowl.question = tx.state.number()
    elif not choices:
        owned = ", ".join(f"{count} of {owner}'s" for owner, count in Counter(s.owner for s in reading.spheres).items())
        remedy = "Roll in the rest" if len(reading.spheres) < need.spheres_a + need.spheres_b else "Roll again"
        tx.say(f"The bowl holds {owned}, but the roll is {need.spheres_a} against {need.spheres_b}. {remedy}.")
        play.open_bowl = None
    else:
        play.sides, play.open_bowl = choices[0], None
        play.bowl = _recorded(reading, play.sides, photo, len(play.answers))
        play.answers.append(as_answer(play.bowl))
        plays.keep_photos(play, [photo] if photo else [])
        play.player = play.player or _sole_player(tx.state, play.sides, "a")
        play.opponent = play.opponent or _sole_player(tx.state, play.sides, "b")
    rolls.settle(tx, play, change)


def named_side(state: TableState, play: PendingRoll, owner: str) -> Side | None:
    """An owner is a player's name, if the sphere was taught, or else a colour that a player may have claimed."""
    both: tuple[tuple[Side, str | None], ...] = (("a", play.player), ("b", play.opponent))
    taught_by = state.player(owner)
    for side, name in both:
        if name and name.casefold() == (taught_by.name if taught_by else owner).casefold():
            return side
    for side, name in both:
        if (player := state.player(name)) and owner in (each.colour for each in player.colours):
            return side
    return None


def possible_sides(state: TableState, play: PendingRoll, need: games.Bowl, reading: BowlReading) -> list[Sides]:
    """Every way to put the owners on the sides that gives each side its number of spheres."""
    counts = Counter(sphere.owner for sphere in reading.spheres)
    known = {owner: side for owner in counts if (side := play.sides.get(owner) or named_side(state, play, owner))}
    unknown = [owner for owner in counts if owner not in known]
    if len(unknown) > MAX_UNKNOWN_OWNERS or counts.total() != need.spheres_a + need.spheres_b:
        return []
    both: tuple[Side, Side] = ("a", "b")
    every = [known | dict(zip(unknown, chosen, strict=True)) for chosen in product(both, repeat=len(unknown))]
    fitting = [each for each in every if sum(counts[owner] for owner in each if each[owner] == "a") == need.spheres_a]
    armed = state.armed_for(play)
    return [each for each in fitting if armed and each.items() <= armed.sides.items()] or fitting


def doubt(reading: BowlReading, choices: list[Sides]) -> Question | None:
    """The one thing most worth asking about the spheres themselves."""
    if len(choices) == 1:
        return next(iter(reading.verdict(choices[0]).questions), None)
    unsure = [at for at, sphere in enumerate(reading.spheres) if sphere.other_owners]
    if choices or not unsure:
        return None
    # The numbers do not add up, and a sphere taken for someone else's may be why.
    at = max(unsure, key=lambda at: sum(chance for _, chance in reading.spheres[at].other_owners))
    (x, y), reach = reading.spheres[at].centre, round(1.3 * reading.spheres[at].radius)
    box = (max(0, round(x) - reach), max(0, round(y) - reach), 2 * reach, 2 * reach)
    return Question("owner", at, None, tuple(reading.spheres[at].owner_chances), box)


def _sole_player(state: TableState, sides: Sides, side: Side) -> str | None:
    owners = [owner for owner in sides if sides[owner] == side]
    player = state.player(owners[0]) if len(owners) == 1 else None
    return player.name if player else None


def _recorded(reading: BowlReading, sides: Sides, photo: Photo | None, answer: int) -> RolledBowl:
    return RolledBowl(
        photo=photo.name if photo else None,
        answer=answer,
        spheres=tuple(
            RolledSphere(owner=sphere.owner, side=sides[sphere.owner], centre=sphere.centre, radius=sphere.radius)
            for sphere in reading.spheres
        ),
        contacts=tuple(_contact(each) for each in reading.contacts),
    )


def _contact(seen: Contact) -> RolledContact:
    return RolledContact(**{name: getattr(seen, name) for name in RolledContact.model_fields})


def typed(need: games.Bowl, answer: Any, index: int, seen: RolledBowl | None = None) -> RolledBowl:
    """A bowl as a person gave it. If it corrects one that was `seen`, its spheres keep their places in the photo."""
    given = need.accept(answer)
    if seen is None or len(seen.spheres) != len(given.owners):
        seen = RolledBowl(spheres=tuple(RolledSphere(owner=owner) for owner in given.owners), contacts=())
    spheres = zip(seen.spheres, given.owners, strict=True)
    return RolledBowl(
        photo=seen.photo,
        answer=index,
        spheres=tuple(sphere.model_copy(update={"side": side}) for sphere, side in spheres),
        contacts=tuple(
            _contact(Contact(a, b, certainly(one), certainly(other), (0, 0))) for a, b, one, other in given.contacts
        ),
    )


def as_answer(bowl: RolledBowl) -> dict[str, Any]:
    return {
        "spheres": [{"owner": sphere.side} for sphere in bowl.spheres],
        "contacts": [contact.model_dump(exclude={"sure", "won_by"}) for contact in bowl.contacts],
    }
