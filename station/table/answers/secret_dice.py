"""Where secret dice lie, which pictures show them, and whether a throw may be one of them come back."""

from collections.abc import Collection, Iterator, Sequence

from station.table.characters import colours
from station.table.model.audience import Audience
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.model.tray import UNFOLLOWED, UNSEEN, Likeness, SecretThrow
from station.table.model.wanted import Held, Landed, Play
from station.table.records import Photo, Roll

KEPT = 2000  # past this many throws that were never revealed, the oldest are hidden with every photo before them
LATE_S = 1.5  # within which a die that stops after a secret throw may be part of it
NOT_READ_AGAIN = "Secret dice lie there, so nothing was read again. Correct the roll instead, or take them out."


def lie_in_view(state: TableState, known_ids: Collection[int]) -> bool:
    """`known_ids` are the watcher's now: a die that was reported taken may only be hidden."""
    return state.secret_dice_in_view or any(die in known_ids for _, each in _unrevealed(state) for die in each.taken)


def lying_ids(state: TableState) -> set[int]:
    return {die for _, each in _unrevealed(state) for die in each.lying}


def _unrevealed(state: TableState) -> Iterator[tuple[int, SecretThrow]]:
    return ((key, each) for key, each in state.secrets.items() if not each.revealed)


def _change(tx: Transaction, key: int, **fields: object) -> None:
    if (changed := tx.state.secrets[key].but(**fields)) != tx.state.secrets[key]:
        tx.store("secrets", key, changed)


def note_picture(tx: Transaction, photo: Photo | None) -> None:
    state = tx.state
    if photo:
        state.tray = state.tray.but(newest_photo=max(state.tray.newest_photo, int(photo.name)))
        for key, each in state.secrets.items() if state.secret_dice_in_view and not photo.photographed else ():
            if each.in_view:
                _change(tx, key, also_in=(*each.also_in, photo.name))


def note_taken(tx: Transaction, gone: Collection[int], known: Collection[int], empty: bool, for_good: bool) -> None:
    for key, each in _unrevealed(tx.state):
        if dice := (*each.lying, *each.taken):
            lying = tuple(die for die in dice if die in (UNSEEN, *known) or not (empty or die in (*gone, *each.taken)))
            _change(tx, key, lying=lying, taken=() if for_good else tuple(die for die in dice if die not in lying))


def may_return(state: TableState) -> bool:
    """Whether a die that was not seen to tumble could be a secret one."""
    return any(each.may_return for _, each in _unrevealed(state))


def note_set_down(tx: Transaction, ids: Collection[int]) -> None:
    """A die that a hand puts down may be a secret one that it lifted out."""
    for key, each in _unrevealed(tx.state):
        if any(die.id not in each.lying or die.id == UNFOLLOWED for die in each.may_return):
            _change(tx, key, lying=tuple(dict.fromkeys([*each.lying, *ids])))


def note_empty_bowl(tx: Transaction) -> None:
    for key, _ in _unrevealed(tx.state):
        _change(tx, key, in_bowl=False)


def may_be_back(state: TableState, dice: Sequence[Landed], time_s: float, tumbled: bool) -> bool:
    """It goes by kind and colour alone, since holding back only a die of the same face would give that face away."""
    claimed = {owner.player for owner in colours.by_owner(state, dice)}
    for _, each in _unrevealed(state):
        late = each.time_s is not None and 0 <= time_s - each.time_s < LATE_S and claimed & {None, *each.throwers}
        thrown = {die.tray_id for die in dice}
        out = [die for die in each.may_return if die.id not in each.lying or die.id in (UNFOLLOWED, UNSEEN, *thrown)]
        if late or (not tumbled and any(_alike(old, die) for old in out for die in dice)):
            return True
    return False


def _alike(old: Likeness, die: Landed) -> bool:
    return old.kind == die.kind and old.colour in (None, die.colour)


def declare_public(tx: Transaction, dice: Sequence[Landed]) -> list[Landed]:
    """The game master says that these are a new throw, so no such die is expected back any longer."""
    photos, ids = {die.photo for die in dice}, {die.tray_id for die in dice}
    for key, each in _unrevealed(tx.state):
        if not each.rolls and each.photo in photos and ids & set(each.lying + each.taken):
            _change(tx, key, revealed=True)
        back = [
            old
            for old in each.may_return
            if any(_alike(old, die) for die in dice) and (old.id not in each.lying or old.id <= 0)
        ]
        _change(tx, key, may_return=tuple(old for old in each.may_return if old not in back))
    return [die.but(audience=Audience.PUBLIC) for die in dice]


def declare_clear(tx: Transaction, _: object) -> None:
    """For when the camera cannot tell, as after a restart."""
    tx.guard(Audience.GAME_MASTER, "say that the secret dice are gone")
    for key, _ in _unrevealed(tx.state):
        _change(tx, key, lying=(), taken=(), may_return=(), in_bowl=False, time_s=None)


def note_throw(tx: Transaction, dice: Sequence[Landed], time_s: float | None = None, followed: bool = True) -> None:
    """Call it once these dice of the tray's, or typed ones that it may have missed, have gone where they go."""
    state, places = tx.state, {(die.photo, die.box) for die in dice}
    holders = [*_secret_holders(tx), *(roll for roll in tx.rolls if roll.secret)]
    if any(
        (die.photo, die.box) in places
        for each in holders
        for die in (each.all_dice if isinstance(each, Play) else each.dice)
    ):
        ids = [UNSEEN if die.source == "typed" else die.tray_id or UNFOLLOWED for die in dice]
        throw = SecretThrow(
            photo=dice[0].photo,
            lying=tuple(dict.fromkeys([*ids, *([] if followed else [UNFOLLOWED])])),
            may_return=tuple(Likeness(key, die.kind, die.colour) for key, die in zip(ids, dice, strict=True)),
            throwers=tuple(filter(None, colours.throwers(state, dice))),
            time_s=time_s,
        )
        earlier = next((key for key, each in _unrevealed(state) if each.photo is None and UNSEEN in each.lying), None)
        if earlier is None or throw.photo:
            tx.store("secrets", tx.number(), throw)
        else:  # one record stands for all the typed dice that may lie there, since each must list every later photo
            _change(
                tx, earlier, may_return=tuple(dict.fromkeys([*state.secrets[earlier].may_return, *throw.may_return]))
            )


def note_bowl(tx: Transaction, photo: Photo | None) -> None:
    tx.store("secrets", tx.number(), SecretThrow(photo=photo.name if photo else None, in_bowl=True))


def follow(tx: Transaction) -> None:
    """Hide the photos of secret dice, wherever they came from, and free those whose every roll has been revealed."""
    state, rolls = tx.state, list({roll.id: roll for roll in tx.rolls}.values())
    in_use = {name for holder in _secret_holders(tx) for name in _photos_of(holder)}
    if fresh := in_use | {name for roll in rolls if roll.secret for name in _photos_of(roll)}:
        for name in sorted(fresh - {each.photo for each in state.secrets.values()}):
            tx.store("secrets", tx.number(), SecretThrow(photo=name))
    for roll in rolls if state.secrets else ():
        bowls = [*roll.earlier_bowls, roll.bowl] if roll.bowl else []
        photos = _photos_of(roll)
        typed = roll.secret and not all([*(die.photo for die in roll.dice), *(each.photo for each in bowls)])
        for key, each in state.secrets.items():
            its = typed and each.photo is None and (each.in_view or not each.rolls)
            if its or each.photo in photos or roll.id in each.rolls:
                known = each.rolls | {roll.id: roll.secret}
                unfinished = each.photo in in_use if each.photo else bool(_secret_holders(tx))
                _change(tx, key, rolls=known, revealed=not (any(known.values()) or unfinished))
    for key in list(state.secrets)[: max(0, len(state.secrets) - KEPT)]:
        old = state.secrets[key]
        through = max([state.tray.photos_hidden_through, *map(int, () if old.revealed else old.photos)])
        state.tray = state.tray.but(photos_hidden_through=through)
        tx.store("secrets", key, None)
    if tx.confirmed:  # a lesson's picture and value are public
        hidden = {name for _, each in _unrevealed(state) for name in each.photos}
        tx.confirmed = [face for face in tx.confirmed if face.photo not in hidden]


def _secret_holders(tx: Transaction) -> list[Play | Held]:
    holders: list[Play | Held] = [*tx.state.plays.values(), *tx.state.held.values()]
    return [each for each in holders if each.secret]


def _photos_of(holder: Roll | Play | Held) -> set[str]:
    open_bowl = holder.open_bowl if isinstance(holder, Play) else None
    return {photo.name for photo in (*holder.photos, open_bowl.photo if open_bowl else None) if photo}
