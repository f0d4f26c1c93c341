"""The bowl at rest: whose spheres are on which side, and whether any doubt could change the winner."""

from collections import Counter
from itertools import product
from typing import Any

from station import games
from station.table import plays, rolls
from station.table.names import naming_sides
from station.table.records import Photo, Roll, RolledBowl, RolledContact, RolledSphere, Side
from station.table.state import OpenBowl, PendingRoll, TableState
from station.table.transaction import Transaction
from vision.spheres.values import BowlReading, Contact, Question, certainly

MAX_UNKNOWN_OWNERS = 8
TAKEN_OUT = "Spheres were taken out, so that is no roll. If it was one, choose Read again."
LOOKS_EMPTY = "The bowl looks empty. If spheres lie in it, choose Read again."

Sides = dict[str, Side]


def awaiting(state: TableState) -> tuple[PendingRoll, games.Bowl] | None:
    play = plays.foremost(state)
    need = plays.run(play).needs
    return (play, need) if isinstance(need, games.Bowl) else None


def counted(state: TableState, last: Roll | None) -> Roll | None:
    """The last roll, if its spheres still lie in the bowl and nobody has asked for another since."""
    still_there = last and last.status == "resolved" and last.bowl and last.bowl.photo == state.bowl_photo
    return last if still_there and state.bowl_photo and not state.insists(plays.foremost(state)) else None


def is_merely_empty(state: TableState, reading: BowlReading, again: bool) -> bool:
    """No sphere is seen, and that is no surprise: they were taken out, or nobody is waiting for a roll."""
    return not (reading.spheres or again) and (state.spheres_in_bowl > 0 or not state.insists(plays.foremost(state)))


def rest(tx: Transaction, reading: BowlReading, photo: Photo | None, again: bool = False) -> None:
    state = tx.state
    if again and (roll := counted(state, tx.history.latest())):
        _look_again(tx, tx.roll(roll.id), reading, photo)
        return
    empty, emptying = is_merely_empty(state, reading, again), len(reading.spheres) < state.spheres_in_bowl
    state.spheres_in_bowl, state.bowl_photo = len(reading.spheres), photo.name if photo else None
    found = awaiting(state)
    if found is None:
        return
    play, need = found
    tx.secret_dice |= play.secret
    if empty:
        _forget_trouble(tx, play, need)
        if state.insists(play) or not emptying:
            tx.say(LOOKS_EMPTY)
    elif emptying and not (again or state.insists(play)):  # taking the raised sphere out is not a new roll
        tx.say(TAKEN_OUT)
    elif not play.secret and any(each.in_bowl for each in state.secret_throws):  # a draft would show their contacts
        tx.say(trouble(reading, need))
    else:
        open_with(tx, play, need, reading, photo)


def open_with(tx: Transaction, play: PendingRoll, need: games.Bowl, reading: BowlReading, photo: Photo | None) -> None:
    """Whatever is wrong with the reading, it is played or asked about."""
    for problem in reading.problems:
        if not problem.blocking:
            tx.say(problem.message)
    play.open_bowl = OpenBowl(question=tx.state.number(), photo=photo, reading=reading)
    proceed(tx, play, need)


def _forget_trouble(tx: Transaction, play: PendingRoll, need: games.Bowl) -> None:
    """Emptying the bowl answers for a roll that could not be played. A doubt can still be settled from its photo."""
    seen = play.open_bowl
    if seen and not (seen.photo and seen.photo.photographed) and not fits(tx.state, play, need, seen.reading):
        play.open_bowl = None
        rolls.settle(tx, play)


def fits(state: TableState, play: PendingRoll, need: games.Bowl, reading: BowlReading) -> bool:
    """Whether it can be played, if only after a question or two."""
    choices = possible_sides(state, play, need, reading)
    return reading.playable and bool(choices or doubt(reading, choices))


def trouble(reading: BowlReading, need: games.Bowl) -> str:
    """Why a reading does not fit, with the remedy."""
    if not reading.playable:
        return " ".join(problem.message for problem in reading.problems if problem.blocking)
    counts = Counter(sphere.owner for sphere in reading.spheres)
    owned = ", ".join(f"{count} of {owner}'s" for owner, count in counts.items()) or "no spheres"
    remedy = "Roll in the rest" if len(reading.spheres) < need.spheres_a + need.spheres_b else "Roll again"
    return f"The bowl holds {owned}, but the roll is {need.spheres_a} against {need.spheres_b}. {remedy}."


def _look_again(tx: Transaction, roll: Roll, reading: BowlReading, photo: Photo | None) -> None:
    """Another reading of the same spheres revises their roll, and never makes a second."""
    assert roll.bowl
    if roll.bowl.by_hand or any(each.roll == roll.id for each in tx.state.corrections):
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
    elif as_answer(recorded(reading, choices[0], photo, index)) == roll.answers[index]:
        tx.say("Read again: the spheres are as they were.")
    else:
        tx.state.bowl_photo = photo.name if photo else None
        play.open_bowl = OpenBowl(question=tx.state.number(), photo=photo, reading=reading)
        proceed(tx, play, need, "corrected")


def proceed(tx: Transaction, play: PendingRoll, need: games.Bowl, change: str | None = None) -> None:
    """Play the open bowl, unless there is still something to ask about it."""
    assert play.open_bowl
    reading = play.open_bowl.reading
    choices = possible_sides(tx.state, play, need, reading)
    if reading.playable and len(choices) == 1 and not doubt(reading, choices):
        accept(tx.state, play, recorded(reading, choices[0], play.open_bowl.photo, len(play.answers)))
    else:
        play.open_bowl.question = tx.state.number()
    rolls.settle(tx, play, change)


def accept(state: TableState, play: PendingRoll, bowl: RolledBowl) -> None:
    """The open bowl is settled as this."""
    assert play.open_bowl
    plays.keep_photos(play, filter(None, [play.open_bowl.photo]))
    append(play, bowl)
    placed = dict.fromkeys((sphere.owner, sphere.side) for sphere in bowl.spheres if sphere.owner != sphere.side)
    sides_taken = Counter(owner for owner, _ in placed)
    play.sides, play.open_bowl = {owner: side for owner, side in placed if sides_taken[owner] == 1}, None
    first, second = (_sole_player(state, play.sides, side) for side in ("a", "b"))
    play.player = play.player or (first if first != play.opponent else None)
    play.opponent = play.opponent or (second if second != play.player else None)


def append(play: PendingRoll, bowl: RolledBowl) -> None:
    plays.keep_bowls(play, [*plays.bowls(play), bowl])
    play.answers.append(as_answer(bowl))


def all_of(play: PendingRoll) -> list[RolledBowl]:
    """Oldest first. The first release recorded only a roll's last bowl, so the others are made from their answers."""
    known = {each.answer: each for each in plays.bowls(play)}
    return [
        known.get(index) or typed(play, need, play.answers[index], index)
        for index, need in enumerate(plays.run(play).asked)
        if isinstance(need, games.Bowl)
    ]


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


def likeliest_sides(state: TableState, play: PendingRoll, need: games.Bowl, reading: BowlReading) -> Sides:
    """For spheres that do not add up: each owner who is not known goes to the side that lacks most."""
    counts, armed = Counter(sphere.owner for sphere in reading.spheres), state.armed_for(play)
    before = armed.sides if armed else {}
    known = {owner: play.sides.get(owner) or named_side(state, play, owner) or before.get(owner) for owner in counts}
    lacking: dict[Side, int] = {"a": need.spheres_a, "b": need.spheres_b}
    sides = Sides()
    for owner in sorted(counts, key=lambda owner: (known[owner] is None, -counts[owner])):
        sides[owner] = known[owner] or max(lacking, key=lacking.__getitem__)
        lacking[sides[owner]] -= counts[owner]
    return sides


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


def recorded(reading: BowlReading, sides: Sides, photo: Photo | None, answer: int) -> RolledBowl:
    return RolledBowl(
        photo=photo.name if photo else None,
        answer=answer,
        spheres=tuple(
            RolledSphere(owner=sphere.owner, side=sides[sphere.owner], centre=sphere.centre, radius=sphere.radius)
            for sphere in reading.spheres
        ),
        contacts=tuple(contact(each) for each in reading.contacts),
    )


def contact(seen: Contact) -> RolledContact:
    return RolledContact(**{name: getattr(seen, name) for name in RolledContact.model_fields})


def typed(play: PendingRoll, need: games.Bowl, answer: Any, index: int, seen: RolledBowl | None = None) -> RolledBowl:
    """A bowl as a person gave it. If it corrects one that was `seen`, its spheres keep their places in the photo."""
    with naming_sides(play):
        given = need.accept(answer)
    if seen is None or len(seen.spheres) != len(given.owners):
        seen = RolledBowl(spheres=tuple(RolledSphere(owner=owner) for owner in given.owners), contacts=())
    spheres = zip(seen.spheres, given.owners, strict=True)
    return RolledBowl(
        photo=seen.photo,
        answer=index,
        by_hand=seen.by_hand,
        spheres=tuple(sphere.model_copy(update={"side": side}) for sphere, side in spheres),
        contacts=tuple(
            contact(Contact(a, b, certainly(one), certainly(other), (0, 0))) for a, b, one, other in given.contacts
        ),
    )


def as_answer(bowl: RolledBowl) -> dict[str, Any]:
    return {
        "spheres": [{"owner": sphere.side} for sphere in bowl.spheres],
        "contacts": [each.model_dump(exclude={"sure", "won_by"}) for each in bowl.contacts],
    }
