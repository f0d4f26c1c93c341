"""Which roll a player's dice go to. The camera, typed answers and the screens all ask here, so they cannot disagree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from station.games import Bowl, Choice, Need, RuleError, Throw, find_check
from station.table import plays
from station.table.records import Side
from station.table.refusal import UNTIMELY, Refusal
from station.table.state import Armed, Landed, PendingRoll, Player, TableState

# A player's claims on rolls, strongest first. Among equals, the newest goes first.
OWED, ASKED_OF_ANYONE, THEIRS, JOINED, ANYONES, LEFT_ARMED = range(6)


@dataclass(frozen=True)
class Turn:
    """One side of a roll. Unless it is `firm`, dice that cannot be that side's go on to the player's next turn."""

    play: PendingRoll
    side: Side
    firm: bool = True

    @cached_property
    def early(self) -> bool:
        """Side b may throw now, although the check is still with side a."""
        return self.side != _need(self.play).side

    @cached_property
    def need(self) -> Need:
        need = _need(self.play)
        return need.then if self.early and isinstance(need, Throw) and need.then else need

    @property
    def pile(self) -> list[Landed]:
        """The dice that this side has thrown so far."""
        return self.play.early if self.early else self.play.gathered

    def takes(self, answer: Any) -> bool:
        """Whether it is the right sort of answer. There may still be too many dice, or too few."""
        need = self.need
        if not isinstance(need, Throw) or not isinstance(answer, list):
            return not isinstance(need, Throw) and not isinstance(answer, list)
        try:
            for entry in answer:
                need.lacking([entry])
        except RuleError:
            return False
        return True


class Turns:
    """The table's routes, as they are now. Make another after any change to the state."""

    def __init__(self, state: TableState) -> None:
        self._state = state
        self.waiting = plays.waiting(state)
        self._insists = [state.insists(play) for play in self.waiting]
        self._open_to_b = [_open_to_side_b(play) for play in self.waiting]

    def first(self, player: str | None) -> Turn:
        """The one that this player's screen shows. For nobody in particular, it is the foremost roll."""
        return next(self.of(player))

    def taking(self, player: str | None, answer: Any) -> Turn:
        return next(turn for turn in self.of(player) if turn.firm or turn.takes(answer))

    def for_dice(self, player: str | None, dice: Sequence[Landed]) -> Turn:
        return self.taking(player, plays.entries(plays.sure(dice)))

    def with_key(self, player: str | None, key: str) -> Turn:
        found = next((turn for turn in self.of(player) if turn.play.key == key), None)
        if found is None:
            raise Refusal("that roll is no longer waiting; see what the table awaits now", UNTIMELY)
        return found

    def is_like_anyone(self, player: Player) -> bool:
        """No roll names this player or would read their counters, so their turns are those of any other such player."""
        return player.name not in self._named and not (self._reads_counters and player.carried)

    @cached_property
    def _named(self) -> set[str | None]:
        named = {name for play in self.waiting for name in (play.player, play.opponent, play.thrower)}
        return named | {name for armed in self._state.armed for name in (armed.opponent, armed.last_opponent)}

    @cached_property
    def _reads_counters(self) -> bool:
        return any(find_check(each.game, each.check).from_counters for each in self._state.armed if each.player is None)

    def of(self, player: str | None) -> Iterator[Turn]:
        """Every roll that this player's dice could go to, in order. The last is a plain roll."""
        if player is None:
            # A plain roll in a player's own photo is not at the table, so dice thrown there are not for it.
            here = (play for play in self.waiting if not (play.plain and play.player and play.photographed))
            yield from (Turn(play, _side(_need(play))) for play in here)
        else:
            for _, _, turn in sorted(self._claims(player), key=lambda claim: (claim[0], -claim[1])):
                if isinstance(turn, Turn):
                    yield turn
                elif need := plays.run(play := plays.from_armed(self._state, turn, player)).needs:
                    yield Turn(play, _side(need))
        yield Turn(plays.plain_play(player), "a")

    def _claims(self, player: str) -> Iterator[tuple[int, int, Turn | Armed]]:
        """Each with its rank and its age. Anyone's check is given as it was armed, to be opened only if it is used."""
        answered = {play.armed for play in self.waiting if play.request is not None and play.begun}
        asking = any(play.request is not None for play in self.waiting)
        for at, (play, insists, open_to_b) in enumerate(zip(self.waiting, self._insists, self._open_to_b, strict=True)):
            # The order of those that someone waits for is `plays.waiting`'s.
            own = (THEIRS, -at) if insists else (LEFT_ARMED, play.touched)
            if asking and (play.request is not None or (play.begun and not play.plain)):
                own = (OWED, -at)
            if play.creature:
                if player == play.thrower:
                    yield *own, Turn(play, _side(_need(play)))
            elif player == play.player:
                yield *own, Turn(play, _side(_need(play)))
            elif player == play.opponent and open_to_b:
                yield *own, Turn(play, _side(_need(play)) if isinstance(_need(play), Bowl) else "b", firm=insists)
                answered.add(play.armed)
            elif open_to_b and play.opponent is None and self._may_oppose(play, insists, player):
                yield *((JOINED, -at) if insists else own), Turn(play, "b", firm=False)
            elif play.player is None and play.begun and not play.plain:
                yield JOINED, -at, Turn(play, _side(_need(play)))
        for armed in self._state.armed:
            if armed.player is None and armed.creature is None and armed.number not in answered:
                rank = ASKED_OF_ANYONE if armed.request is not None else ANYONES if armed.fresh else LEFT_ARMED
                yield rank, armed.number, armed

    def _may_oppose(self, play: PendingRoll, insists: bool, player: str) -> bool:
        """Against anyone. Between two rounds, that is whoever it was last time, until side a has thrown."""
        need, armed = _need(play), self._state.armed_for(play)
        if isinstance(need, Bowl) or (need.side == "a" and (play.player is None or play.early)):
            return False
        return insists or armed is None or armed.last_opponent in (None, player)


def _open_to_side_b(play: PendingRoll) -> bool:
    need = _need(play)
    if isinstance(need, Choice | Throw):
        return need.side == "b" or (isinstance(need, Throw) and need.then is not None)
    return True


def _need(play: PendingRoll) -> Need:
    need = plays.run(play).needs
    assert need is not None
    return need


def _side(need: Need) -> Side:
    return "b" if need.side == "b" else "a"
