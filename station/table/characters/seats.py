"""Who sits at the table: joining, leaving, being away, and names."""

from station.table import commands
from station.table.model.audience import Audience
from station.table.model.characters import TABLE, Character
from station.table.model.transaction import Transaction
from station.table.refusal import UNKNOWN, UNTIMELY, Refusal

MAX_PLAYERS, MAX_CREATURES = 40, 100
MAX_FORMER_NAMES = 20


def find(tx: Transaction, name: str | int) -> Character:
    character = tx.state.called(name, tx.actor)
    if character is None:
        raise Refusal(f"there is no player {name!r} at this table", UNKNOWN)
    return character


def id_of(tx: Transaction, name: str | int | None) -> int | None:
    return None if name is None else find(tx, name).id


def seat(tx: Transaction, name: str | int | None) -> int | None:
    """The id of whoever is so called. A new name joins the table, as a player."""
    if isinstance(name, str) and tx.state.called(name, tx.actor) is None:
        return join(tx, Character(id=tx.number(), name=name)).id
    return id_of(tx, name)


def join(tx: Transaction, character: Character) -> Character:
    """Or come back."""
    seated, most = (tx.state.creatures, MAX_CREATURES) if character.creature else (tx.state.players, MAX_PLAYERS)
    if len(seated) >= most:
        raise Refusal(
            f"a table seats {most} {'creatures' if character.creature else 'players'}; remove one first", UNTIMELY
        )
    return put_named(tx, character.but(seated=True))


def put_named(tx: Transaction, character: Character) -> Character:
    """A name means one player, and one creature, at a time."""
    name = character.name.casefold()
    for other in tx.state.creatures if character.creature else tx.state.players:
        if other.id != character.id and tx.sees(other):
            if other.name.casefold() == name:
                raise Refusal(
                    f"there is already a {'creature' if other.creature else 'player'} {other.name!r}", UNTIMELY
                )
            tx.put(other.but(former_names=_without(other.former_names, name)))
    return tx.put(character.but(former_names=_without(character.former_names, name)))


def _without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(each for each in names if each.casefold() != name)


def creature(tx: Transaction, name: str, audience: Audience, passing: bool = True) -> Character:
    """The one of that name, or a new one. One that has left and had no counters is as good as new."""
    state = tx.state
    alike = [each for each in state.characters.values() if each.creature and each.name.casefold() == name.casefold()]
    alike = [each for each in alike if tx.sees(each)]
    if found := next((each for each in alike if each.seated), None):
        show(tx, audience, found.id)
        return tx.put(state.characters[found.id].but(passing=found.passing and passing))
    blank = (each.id for each in alike if each.audience is audience and not state.sheet(each.id).values)
    key = next(blank, None) or tx.number()
    return join(tx, Character(id=key, name=name, creature=True, passing=passing, audience=audience))


def show(tx: Transaction, audience: Audience, *ids: int | None) -> None:
    """A secret creature that takes part in something public is known from then on."""
    for character in filter(None, map(tx.state.character, ids)):
        if not audience.sees(character.audience):
            tx.put(character.but(audience=audience))


def add_player(tx: Transaction, command: commands.Seat) -> None:
    known = tx.state.called(command.player, tx.actor)
    if isinstance(command.player, int):
        find(tx, command.player)
    elif known is None or known.creature or known.name.casefold() != command.player.casefold():
        join(tx, Character(id=tx.number(), name=command.player))
        tx.describe(f"seating of {command.player}")


def add_creature(tx: Transaction, command: commands.AddCreature) -> None:
    tx.describe(f"adding of {creature(tx, command.name, Audience.of(command.secret), passing=False).name}")


def remove(tx: Transaction, command: commands.Seat) -> None:
    character, state = find(tx, command.player), tx.state
    theirs = [each for each in state.wanted.values() if each.by == character.id and each.owed and each.request is None]
    begun = [play for play in state.plays.values() if play.by == character.id]
    held = [each for each in state.held.values() if (each.reason, each.by) == ("claim", character.id)]
    tx.describe(f"removal of {character.name}")
    with tx.losing("seat, with their presets and counters", character.id):
        tx.remove(*theirs, *begun, *held)
        tx.put(character.but(seated=False, claiming=0))
        for each in [*state.wanted.values(), *state.plays.values()]:
            if each.against == character.id:
                tx.put(each.but(against=None))
    forget_shared_colours(tx)


def forget_shared_colours(tx: Transaction) -> None:
    """With no claims, all dice are nobody's."""
    if not any(player.colours for player in tx.state.players):
        tx.put(tx.state.characters[TABLE].but(colours=()))


def set_away(tx: Transaction, command: commands.SetAway) -> None:
    character = find(tx, command.player)
    tx.describe("going away" if command.away else "coming back", character.id)
    tx.put(character.but(away=command.away, claiming=0))


def rename(tx: Transaction, command: commands.RenamePlayer) -> None:
    character = find(tx, command.player)
    tx.describe("new name", character.id)
    former = (*character.former_names, character.name)[-MAX_FORMER_NAMES:]
    put_named(tx, character.but(name=command.name, former_names=former))
