"""Which roll a character's dice go to, and who is next. The camera, typed dice and the pages all ask here."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from station.games import Bowl, Choice, Meaning, Need, RuleError, Throw, meanings, words
from station.table.model.caching import by_identity
from station.table.model.characters import Precedence
from station.table.model.state import TableState
from station.table.model.wanted import Landed, Pile, Play, Wanted
from station.table.records import Side
from station.table.refusal import UNTIMELY, Refusal
from station.table.rolls import plays

# How strong a roll's claim on the next dice is, strongest first
SECRET, BEGUN, REQUESTED, ASKED_OF_ANYONE, AWAITED, JOINED, ANYONES, LEFT_ARMED = range(8)
POOLED_KINDS = {"d4", "d6", "d8", "d10", "d12", "d20"}
THE_GAME_MASTER = "The game master"
NO_PRECEDENCE = Precedence(id=0)

Claim = tuple[int, int]  # its strength, and its place among those as strong


@dataclass(frozen=True)
class Turn:
    """One side of a roll. Unless it is `firm`, dice that cannot be that side's go on to the thrower's next turn."""

    play: Play
    side: Side
    thrower: int | None = None
    firm: bool = True

    @cached_property
    def early(self) -> bool:
        """Side b may throw now, although the check is still with side a."""
        return self.side != need_of(self.play).side

    @cached_property
    def need(self) -> Need:
        need = need_of(self.play)
        return need.then if self.early and isinstance(need, Throw) and need.then else need

    @property
    def pile(self) -> Pile:
        """The dice that this side has thrown so far."""
        return self.play.early if self.early else self.play.gathered

    @cached_property
    def ready(self) -> bool:
        """False while the roll waits for its other side."""
        if self.early:
            return bool(plays.missing(self.pile, self.need))
        return self.side == "a" or self.thrower is None or self.thrower != self.play.by

    @cached_property
    def task(self) -> str:
        """It is the same for two who are doing the same thing."""
        return str((self.play.game, self.play.check, self.play.label, self.play.given))

    @cached_property
    def free_kinds(self) -> set[str]:
        """Those of the dice to come whose colour the rules leave to the thrower."""
        groups = plays.missing(self.pile, self.need)
        return {each.kind for each in groups if not each.colour or each.colour.startswith("not ")} if groups else {"d6"}

    def with_pile(self, dice: Iterable[Landed]) -> Play:
        return self.play.but(**{"early" if self.early else "gathered": tuple(die.but(side=self.side) for die in dice)})

    def takes(self, answer: Any) -> bool:
        """Whether it is the right sort of answer. There may still be too many dice, or too few."""
        if not isinstance(self.need, Throw) or not isinstance(answer, list):
            return not isinstance(self.need, Throw) and not isinstance(answer, list)
        try:
            for entry in answer:
                self.need.lacking([entry])
        except RuleError:
            return bool(self.meanings([str(entry.get("kind")) if isinstance(entry, dict) else "" for entry in answer]))
        return True

    def meanings(self, kinds: Sequence[str]) -> list[Meaning]:
        """What dice of these kinds can mean, if they are more than the roll's first throw asks for."""
        play = self.play
        if play.answers or play.shared or self.side != "a":
            return []
        return meanings(plays.run(play).check, play.params, [*(die.kind for die in self.pile), *kinds])


@by_identity(512)
def _turn(play: Play, side: Side | None, thrower: int | None, firm: bool) -> Turn:
    """A side of None is whichever is due."""
    return Turn(play, side or ("b" if need_of(play).side == "b" else "a"), thrower, firm)


def _due_side(play: Play, thrower: int | None = None) -> Turn:
    return _turn(play, None, thrower, not play.optional)


def turns_at(state: TableState) -> "Turns":
    return _turns(state.characters, state.precedence, state.wanted, state.plays, state.sheets)


@by_identity(6)
def _turns(characters: Any, precedence: Any, wanted: Any, begun: Any, sheets: Any) -> "Turns":
    return Turns(TableState(characters, precedence, wanted=wanted, plays=begun, sheets=sheets))


class Turns:
    def __init__(self, state: TableState) -> None:
        self._state = state
        begun = [play for play in state.plays.values() if state.is_present(play.by)]
        busy = {each for play in begun for each in (play.wanted, *play.shared)}
        due = list(self._due(begun))
        self._anyones = [each for each, *_ in due if each.by is None and (each.repeats or each.id not in busy)]
        opened = (_pool(state, rows) or plays.opened(state, rows[0]) for rows in due if rows[0].id not in busy)
        self._waiting = sorted([*begun, *filter(None, opened)], key=self._claim)
        self._named: dict[int, list[Play]] = {}  # by each character whom they name
        for play in self._waiting:
            creatures = (state.wanted[each].by for each in play.shared if each in state.wanted)
            for character in filter(None, {play.by, play.against, play.thrower, *creatures}):
                self._named.setdefault(character, []).append(play)
        self._open = [play for play in self._waiting if play.by is None or (not play.against and _open_to_b(play))]
        self._firsts: dict[int, Turn] = {}

    def _due(self, begun: Sequence[Play]) -> Iterator[list[Wanted]]:
        """Requests are answered in order, so only each queue's first is due, with all its creatures together."""
        state, creatures = self._state, {each.id for each in self._state.creatures}
        absent = {each.id for each in state.characters.values() if not each.present}

        def queue(each: Wanted | Play) -> Hashable:
            """The game master's secret roll does not wait behind a public one, which would take its dice."""
            return (each.by in creatures, each.secret) if each.by is None or each.by in creatures else each.by

        queues: dict[Hashable, list[Wanted]] = {
            queue(play): [] for play in begun if play.request is not None and play.wanted
        }
        for each in state.wanted.values():
            if (each.request is not None and each.by in queues) or not each.owed or each.by in absent:
                continue
            if each.request is None:
                yield [each]
            elif (rows := queues.get(key := queue(each))) is None:
                queues[key] = [each]
            elif rows and rows[0].request == each.request:
                rows.append(each)
        yield from filter(None, queues.values())

    def _claim(self, play: Play) -> Claim:
        """The order of secret rolls does not depend on their dice."""
        if play.secret:
            return SECRET, 0 if play.rethrow else play.wanted or play.id
        if (play.begun or play.rethrow) and not play.plain:
            return BEGUN, -play.touched
        if play.request is not None:
            return REQUESTED, play.touched
        return AWAITED if self._state.insists(play) else LEFT_ARMED, -play.touched

    # One character's turns

    def first(self, character: int | None) -> Turn:
        """The one that their page shows. For nobody in particular, it is the foremost roll."""
        if character is None:
            return next(self.of(None))
        if character not in self._firsts:
            self._firsts[character] = next(self.of(character))
        return self._firsts[character]

    def taking(self, character: int | None, answer: Any) -> Turn:
        return _taking(self.of(character), answer)

    def with_key(self, character: int | None, key: str) -> Turn:
        found = next((turn for turn in self.of(character) if turn.play.key == key), None)
        if found is None:
            raise Refusal("that roll is no longer waiting; see what the table awaits now", UNTIMELY)
        return found

    def of(self, character: int | None) -> Iterator[Turn]:
        """Every roll that their dice could go to, in order. The last is a plain roll."""
        if character is None:
            yield from self.in_order
            yield from (_due_side(play) for play in self._waiting if not _elsewhere(play))
        else:
            for _, source, side in sorted(self._claims(character), key=lambda each: each[0]):
                if turn := self._opened(character, source, side):
                    yield turn
        yield _turn(plays.plain(character), "a", character, True)

    def _claims(self, character: int) -> Iterator[tuple[Claim, Play | Wanted, Side | None]]:
        named = self._named.get(character, [])
        for play in named:
            if character != play.against or isinstance(need_of(play), Bowl):
                yield self._claim(play), play, None
            elif _open_to_b(play):
                yield self._claim(play), play, "b"
        if self._state.is_creature(character):
            return
        for play in self._open:
            strength, place = self._claim(play)
            claim = (strength if strength == LEFT_ARMED else JOINED, place)
            if play.by != character and not play.against and self._may_oppose(play, character):
                yield claim, play, "b"
            elif play.by is None and play.begun and not play.plain and play.against != character:
                yield claim, play, None
        for wanted in self._anyones:
            strength = (
                ASKED_OF_ANYONE
                if wanted.request is not None
                else ANYONES
                if wanted.fresh or wanted.secret
                else LEFT_ARMED
            )
            if wanted.against != character or not any(play.wanted == wanted.id for play in named):
                yield (LEFT_ARMED if wanted.optional else strength, -wanted.id), wanted, None

    def _opened(self, character: int, source: Play | Wanted, side: Side | None) -> Turn | None:
        state = self._state
        play = plays.opened(state, source, character) if isinstance(source, Wanted) else source
        if play is None:
            return None
        firm = not play.optional and (side is None or (play.against == character and state.insists(play)))
        if side == "b":
            play = plays.joined(state, play, against=character)
        elif play.by is None and not play.answers and play.against != character:
            play = plays.joined(state, play, by=character)
        return _turn(play, side, character, firm)

    def _may_oppose(self, play: Play, character: int) -> bool:
        """Against anyone. Between two rounds, that is whoever it was last time, until side a has thrown."""
        need, wanted = need_of(play), self._state.wanted.get(play.wanted or 0)
        if isinstance(need, Bowl) or not _open_to_b(play) or (need.side == "a" and (play.by is None or play.early)):
            return False
        return self._state.insists(play) or wanted is None or wanted.last_against in (None, character)

    def objection(self, character: int | None) -> str | None:
        """Why a check of theirs is not awaited, if the rules refuse it as the counters stand."""
        for wanted in self._state.wanted.values():
            if wanted.repeats and not wanted.secret and (character is None or wanted.by in (None, character)):
                try:
                    plays.bound(Play(**wanted.purpose()).but(by=wanted.by or character), self._state.sheet)
                except RuleError as error:
                    return str(error)
        return None

    # The whole table's

    @cached_property
    def in_order(self) -> list[Turn]:
        """The turn of each one who is awaited, or has said that they are next. Those who do the same take turns."""
        state, turns = self._state, list(self._unnamed())
        flagged = (state.character(each.id) for each in state.precedence.values() if each.next_at)
        eager = {each.id for each in flagged if each and each.present}
        for character in dict.fromkeys([*self._named, *eager]):
            turn, named = self.first(character), self._named.get(character, ())
            theirs = character in eager or any(play.key == turn.play.key and not _elsewhere(play) for play in named)
            if theirs and turn.ready and not (state.is_creature(character) and turn.play.thrower):
                turns.append(turn)

        def precedence(character: int | None) -> Precedence:
            return state.precedence.get(character or 0, NO_PRECEDENCE)

        started, used = Counter[str](), Counter[str]()
        for turn in (turn for turn in turns if not state.insists(turn.play)):
            started[turn.task] = max(started[turn.task], turn.play.touched)
            used[turn.task] = max(used[turn.task], precedence(turn.play.by).rolled_at, turn.play.touched)

        def order(turn: Turn) -> tuple[Any, ...]:
            (strength, place), own = self._claim(turn.play), precedence(turn.play.by)
            among_equals: tuple[int, ...] = (place, turn.early)
            if strength == LEFT_ARMED:  # the check used last, and whoever has waited longest since all began it
                idle = own.rolled_at < started[turn.task]
                among_equals = (turn.play.optional, -used[turn.task], idle, own.rolled_at, turn.early)
            elif strength == SECRET and turn.play.request is None:
                among_equals = (own.rolled_at or place, turn.early)
            return (
                not self.is_the_game_masters(turn),
                strength != SECRET,
                -precedence(turn.thrower).next_at,
                strength,
                among_equals,
            )

        return sorted(turns, key=order)

    def _unnamed(self) -> Iterator[Turn]:
        """The sides that are anyone's."""
        for play in self._open:
            turn = _due_side(play)
            if turn.side == "b" or isinstance(turn.need, Bowl):
                yield from [] if play.against else [turn]
            elif play.by is None:
                yield turn
            elif (early := replace(turn, side="b")).ready and self.dice_tell(replace(turn, thrower=play.by)):
                yield replace(early, firm=False)
        for wanted in self._anyones:
            taken = not any(play.wanted == wanted.id and play.by is None for play in self._open)
            if taken and (play_anew := plays.opened(self._state, wanted)):
                yield _due_side(play_anew)

    @cached_property
    def waiting(self) -> list[Play]:
        """The rolls in progress and those that would be begun, foremost first."""
        places = {(turn.play.key, turn.play.by): at for at, turn in reversed(list(enumerate(self.in_order)))}
        return sorted(
            self._waiting,
            key=lambda play: places.get((play.key, play.by), places.get((play.key, None), len(self.in_order))),
        )

    def place_of(self, play: Play) -> int | None:
        """In `waiting`, where anyone's check is listed once, whoever is to throw for it."""
        places = self._places
        return places.get((play.key, play.by), None if play.plain else places.get((play.key, 0)))

    @cached_property
    def _places(self) -> dict[tuple[str, int | None], int]:
        return {(play.key, by): at for at, play in reversed(list(enumerate(self.waiting))) for by in (play.by, 0)}

    def is_the_game_masters(self, turn: Turn) -> bool:
        return turn.play.secret and (turn.thrower is None or self._state.is_creature(turn.play.by))

    def takes_any_throw(self, turn: Turn) -> bool:
        """The game master may have borrowed a die, and a secret roll's rules may name a player's colour."""
        wanted = self._state.wanted.get(turn.play.wanted or 0)
        coloured = bool(wanted and wanted.coloured) or (isinstance(turn.need, Throw) and turn.need.by_colour)
        return self.is_the_game_masters(turn) or (turn.play.secret and coloured)

    @cached_property
    def of_creatures(self) -> Turn | None:
        return next((_due_side(play, play.by) for play in self.waiting if self._state.is_creature(play.by)), None)

    @cached_property
    def rules_colours(self) -> set[tuple[str, str]]:
        """The kinds and colours that an awaited check asks for, such as white Action dice. They name no player."""
        named = set()
        for play in self._waiting:
            need, wanted = plays.awaited_throw(play), self._state.wanted.get(play.wanted or 0)
            for group in (*need.dice, *(need.then.dice if need.then else ())) if need and not play.secret else ():
                stand_ins = (
                    [seen for seen, meant in wanted.stand_ins.items() if meant == group.colour] if wanted else []
                )
                named |= {(group.kind, colour) for colour in (group.colour, *stand_ins) if colour}
        return named

    def dice_tell(self, turn: Turn) -> bool:
        """Whether the dice of this turn will say by their colour whose they are."""
        thrower = self._state.character(turn.thrower)
        if not (thrower and thrower.colours) or (turn.play.secret and self.takes_any_throw(turn)):
            return False
        return any((kind, own.colour) not in self.rules_colours for kind in turn.free_kinds for own in thrower.colours)

    @cached_property
    def untold(self) -> list[Turn]:
        """Those to which dice may go that say nothing of whose they are. The first is next."""
        return [turn for turn in self.in_order if turn.play.secret or not self.dice_tell(turn)]

    def for_unmarked(self, dice: Sequence[Landed]) -> Turn:
        """The next turn; or, if its check was only left armed and they are not its dice, another's that they are."""
        answer, first = plays.entries(plays.sure(dice)), next(iter(self.untold), Turn(plays.plain(None), "a"))
        if first.thrower and (own := self.taking(first.thrower, answer)).play.wanted and own.takes(answer):
            return own
        if first.firm and self._state.insists(first.play):
            return first
        fitting = (turn for turn in self.untold if turn.takes(answer))
        return next(fitting, first if first.firm else Turn(plays.plain(first.thrower), "a", first.thrower))

    def ahead_of(self, turn: Turn) -> Turn | None:
        """The turn that would get this one's dice, if they were thrown into the tray now."""
        first = next(iter(self.untold), None)
        if first is None or not isinstance(turn.need, Throw) or first.thrower == turn.thrower:
            return None
        if self.is_the_game_masters(first) and first.play.key == turn.play.key:
            return first
        same = (first.play.key, first.side, first.play.params) == (turn.play.key, turn.side, turn.play.params)
        taken_anyway = self.takes_any_throw(first) and not turn.play.secret
        return None if (same and first.thrower is None) or (self.dice_tell(turn) and not taken_anyway) else first

    def may_be_next(self, turn: Turn) -> bool:
        """Whether saying "I'm next" would change where the next dice go."""
        first = next(iter(self.untold), None)
        if not (self.waiting and turn.ready and isinstance(turn.need, Throw)) or self.dice_tell(turn):
            return False
        behind = first and (self.is_the_game_masters(first) or first.play.secret > turn.play.secret)
        return not (behind or (first and first.thrower == turn.thrower))

    def name_of(self, turn: Turn) -> str | None:
        """Of whoever is to throw, as every page says it."""
        if self.is_the_game_masters(turn):
            return THE_GAME_MASTER
        return (
            self.name_of_side_a(turn.play) if self._state.is_creature(turn.play.by) else self._state.name(turn.thrower)
        )

    def name_of_side_a(self, play: Play) -> str | None:
        state = self._state
        return words.listed(
            state.name(state.wanted[each].by) for each in play.shared if each in state.wanted
        ) or state.name(play.by)


def _taking(turns: Iterator[Turn], answer: Any) -> Turn:
    """Damage that is still due takes its own dice, even from behind another roll."""
    first = next(turn for turn in turns if turn.firm or turn.takes(answer))
    if first.takes(answer) or first.play.secret:
        return first
    return next((turn for turn in turns if turn.play.follows and turn.takes(answer)), first)


def _pool(state: TableState, rows: Sequence[Wanted]) -> Play | None:
    """One throw for several creatures, unless they must throw in turn, as for an opposed check."""
    dice = [first_throw(state, row) for row in rows] if len(rows) > 1 else [None]
    if not all(dice):
        return None
    notation = "+".join(f"{count}{kind}" for kind, count in sum(filter(None, dice), Counter[str]()).items())
    pool: dict[str, Any] = {"game": "dice", "check": "roll", "params": {"notation": notation}, "inherited": ()}
    return Play(**rows[0].purpose() | pool, wanted=rows[0].id, touched=rows[0].id, shared=tuple(row.id for row in rows))


def first_throw(state: TableState, wanted: Wanted) -> Counter[str] | None:
    """How many dice of each kind, if nothing else about them matters."""
    need = plays.awaited_throw(play) if (play := plays.opened(state, wanted)) else None
    simple = need and not need.then and not need.by_colour and need.kinds <= POOLED_KINDS
    return need.by_kind if need and simple else None


def _elsewhere(play: Play) -> bool:
    """A plain roll in a player's own photo is not at the table, so dice thrown there are not for it."""
    return play.plain and play.by is not None and play.photographed


def _open_to_b(play: Play) -> bool:
    need = need_of(play)
    return not isinstance(need, Choice | Throw) or need.side == "b" or (isinstance(need, Throw) and bool(need.then))


def need_of(play: Play) -> Need:
    need = plays.run(play).needs
    assert need is not None
    return need
