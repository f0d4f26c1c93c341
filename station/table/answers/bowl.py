"""The bowl at rest: whose spheres are on which side, and whether any doubt could change the winner."""

from collections import Counter
from itertools import product

from station import games
from station.table.answers import secret_dice
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.model.wanted import OpenBowl, Play
from station.table.records import Photo, Roll, RolledBowl, Side
from station.table.rolls import bowls, plays
from station.table.wanted import queue
from station.table.wanted.turns import turns_at
from vision.spheres.values import BowlReading, Question

MAX_UNKNOWN_OWNERS = 8
TAKEN_OUT = "Spheres were taken out, so that is no roll. If it was one, choose Read again."
LOOKS_EMPTY = "The bowl looks empty. If spheres lie in it, choose Read again."

Sides = dict[str, Side]


def awaiting(state: TableState) -> tuple[Play, games.Bowl] | None:
    turn = turns_at(state).first(None)
    return (turn.play, turn.need) if isinstance(turn.need, games.Bowl) else None


def _insisted(state: TableState) -> bool:
    return state.insists(turns_at(state).first(None).play)


def counted(state: TableState, last: Roll | None) -> Roll | None:
    """The last roll, if its spheres still lie in the bowl and nobody has asked for another since."""
    still_there = last and last.status == "resolved" and last.bowl and last.bowl.photo == state.tray.bowl_photo
    return last if still_there and state.tray.bowl_photo and not _insisted(state) else None


def is_merely_empty(state: TableState, reading: BowlReading, again: bool) -> bool:
    """No sphere is seen, and that is no surprise: they were taken out, or nobody is waiting for a roll."""
    return not (reading.spheres or again) and (state.tray.spheres_in_bowl > 0 or not _insisted(state))


def rest(tx: Transaction, reading: BowlReading, photo: Photo | None, again: bool = False) -> None:
    """The bowl under the station's own camera."""
    state, were = tx.state, tx.state.tray.spheres_in_bowl
    # Spheres that were never made out may still lie there when none is seen.
    if not again and (reading.playable or (were and not reading.spheres)):
        secret_dice.note_empty_bowl(tx)
    secret_dice.note_picture(tx, photo)
    secret_spheres = any(each.in_bowl and each.in_view for each in state.secrets.values())
    if again and secret_spheres:
        tx.say(secret_dice.NOT_READ_AGAIN)
        return
    if again and (roll := counted(state, tx.history.latest())):
        _look_again(tx, roll, reading, photo)
        return
    empty, emptying = is_merely_empty(state, reading, again), len(reading.spheres) < were
    state.tray = state.tray.but(spheres_in_bowl=len(reading.spheres), bowl_photo=photo.name if photo else None)
    if (found := awaiting(state)) is None:
        return
    play, need = found
    tx.guard(play.audience)
    if play.secret and (reading.spheres or photo):
        secret_dice.note_bowl(tx, photo)
    if empty:
        _forget_trouble(tx, play, need)
        if _insisted(state) or not emptying:
            tx.say(LOOKS_EMPTY)
    elif emptying and not (again or state.insists(play)):  # taking the raised sphere out is not a new roll
        tx.say(TAKEN_OUT)
    elif secret_spheres and not play.secret:  # a draft would show their contacts
        tx.say(trouble(reading, need))
    else:
        open_with(tx, play, need, reading, photo)


def open_with(tx: Transaction, play: Play, need: games.Bowl, reading: BowlReading, photo: Photo | None) -> None:
    """Whatever is wrong with the reading, it is played or asked about."""
    for problem in reading.problems:
        if not problem.blocking:
            tx.say(problem.message)
    proceed(tx, play, need, OpenBowl(question=0, photo=photo, reading=reading))


def _forget_trouble(tx: Transaction, play: Play, need: games.Bowl) -> None:
    """Emptying the bowl answers for a roll that could not be played. A doubt can still be settled from its photo."""
    seen = play.open_bowl
    if seen and not (seen.photo and seen.photo.photographed) and not fits(tx.state, play, need, seen.reading):
        queue.settle(tx, play.but(open_bowl=None))


def fits(state: TableState, play: Play, need: games.Bowl, reading: BowlReading) -> bool:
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
    if roll.bowl.by_hand or roll.change == "applied":
        tx.say(f"Roll {roll.id} was corrected by hand, so it stands.")
        return
    index = roll.bowl.answer
    play = plays.cut_to(plays.from_roll(roll), index).but(sides={each.owner: each.side for each in roll.bowl.spheres})
    need = plays.run(play).needs
    assert isinstance(need, games.Bowl)
    choices = possible_sides(tx.state, play, need, reading) if reading.playable else []
    if not choices:
        tx.say("Read again: the spheres could not all be made out, so the roll stands.")
    elif bowls.as_answer(bowls.read(reading, choices[0], photo, index)) == roll.answers[index]:
        tx.say("Read again: the spheres are as they were.")
    else:
        tx.state.tray = tx.state.tray.but(bowl_photo=photo.name if photo else None)
        proceed(tx, play, need, OpenBowl(question=0, photo=photo, reading=reading), "corrected")


def proceed(tx: Transaction, play: Play, need: games.Bowl, seen: OpenBowl, change: str | None = None) -> None:
    """Play this bowl, unless there is still something to ask about it."""
    choices = possible_sides(tx.state, play, need, seen.reading)
    tx.describe("last roll of the bowl", play.by, play.against)
    if seen.reading.playable and len(choices) == 1 and not doubt(seen.reading, choices):
        play = accepted(tx.state, play, bowls.read(seen.reading, choices[0], seen.photo, len(play.answers)), seen.photo)
    else:
        play = play.but(open_bowl=seen.but(question=tx.number()))
    queue.settle(tx, play, change)


def accepted(state: TableState, play: Play, bowl: RolledBowl, photo: Photo | None) -> Play:
    placed = dict.fromkeys((sphere.owner, sphere.side) for sphere in bowl.spheres if sphere.owner != sphere.side)
    sides_taken = Counter(owner for owner, _ in placed)
    sides = {owner: side for owner, side in placed if sides_taken[owner] == 1}
    by, against = (_sole_player(state, sides, side) for side in ("a", "b"))
    by = play.by or (by if by != play.against else None)
    known = {"by": by, "against": play.against or (against if against != by else None)}
    return bowls.answered(play, bowl).but(sides=sides, pictures=(*play.pictures, *filter(None, [photo])), **known)


def named_side(state: TableState, play: Play, owner: str) -> Side | None:
    """An owner is a player's name, if the sphere was taught, or else a colour that a player may have claimed."""
    both: tuple[tuple[Side, int | None], ...] = (("a", play.by), ("b", play.against))
    taught_by = state.called(owner)
    named = [side for side, each in both if taught_by and taught_by.id == each]
    claimed = [
        side
        for side, each in both
        if (player := state.character(each)) and owner in (own.colour for own in player.colours)
    ]
    return next(iter(named or claimed), None)


def last_sides(state: TableState, play: Play) -> Sides:
    return wanted.sides if (wanted := state.wanted.get(play.wanted or 0)) else {}


def possible_sides(state: TableState, play: Play, need: games.Bowl, reading: BowlReading) -> list[Sides]:
    """Every way to put the owners on the sides that gives each side its number of spheres."""
    counts = Counter(sphere.owner for sphere in reading.spheres)
    known = {owner: side for owner in counts if (side := play.sides.get(owner) or named_side(state, play, owner))}
    unknown = [owner for owner in counts if owner not in known]
    if len(unknown) > MAX_UNKNOWN_OWNERS or counts.total() != need.spheres_a + need.spheres_b:
        return []
    both: tuple[Side, Side] = ("a", "b")
    every = [known | dict(zip(unknown, chosen, strict=True)) for chosen in product(both, repeat=len(unknown))]
    fitting = [each for each in every if sum(counts[owner] for owner in each if each[owner] == "a") == need.spheres_a]
    return [each for each in fitting if each.items() <= last_sides(state, play).items()] or fitting


def likeliest_sides(state: TableState, play: Play, need: games.Bowl, reading: BowlReading) -> Sides:
    """For spheres that do not add up: each owner who is not known goes to the side that lacks most."""
    counts, before = Counter(sphere.owner for sphere in reading.spheres), last_sides(state, play)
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


def _sole_player(state: TableState, sides: Sides, side: Side) -> int | None:
    owners = [owner for owner in sides if sides[owner] == side]
    player = state.called(owners[0]) if len(owners) == 1 else None
    return player.id if player else None
