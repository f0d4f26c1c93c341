"""The numbers that a game keeps for each player, and what a result does to them.

A check only says what should change. The table keeps the numbers, so `resolve` still remembers nothing.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from station.games.engine.parameters import slug


@dataclass(frozen=True)
class Counter:
    """A named number, such as hit points. It stays from `low` to `maximum`; a player may have a maximum of their own.

    With no `start`, a player has none until someone gives its value. A `shared` counter is the whole table's. One that
    is not `listed` is the rules' own memory, and is not shown beside the player's name. A counter that people
    made under one of its `aliases` is this one. When it rises, the counters that it `resets` go back to their start.
    """

    label: str
    _: KW_ONLY
    start: int | None = None
    low: int = 0
    maximum: int | None = None
    shared: bool = False
    listed: bool = True
    aliases: tuple[str, ...] = ()
    resets: tuple[str, ...] = ()

    def is_called(self, name: str, text: str) -> bool:
        """Whether people mean this counter, which its game calls `name`, by `text`."""
        return slug(text) in map(slug, (name, self.label, *self.aliases))

    def to_json(self, name: str) -> dict[str, Any]:
        return {"name": name} | vars(self)


class Change(NamedTuple):
    """Move a counter `by` so much, or set it `to` a value, perhaps with a new `maximum`.

    `who` is side "a", side "b" or, in an offer, "anyone"; `player` names someone instead. What a loss cannot take from
    this counter comes off those in `then`, in turn.
    """

    counter: str
    by: int = 0
    who: str = "a"
    to: int | str | None = None
    maximum: int | None = None
    then: tuple[str, ...] = ()
    player: str | None = None

    def to_json(self) -> dict[str, Any]:
        if self.to is None and not self.then and self.player is None and self.maximum is None:
            return {"counter": self.counter, "by": self.by, "who": self.who}
        return {name: value for name, value in zip(self._fields, self, strict=True) if value not in (None, ())}


class ChangeOffer(NamedTuple):
    """A button on a result that makes some changes to one player's counters. The screen puts their name before `label`.

    `name` stays the same whatever the dice show, so that an offer once taken follows a correction. Of the offers in
    one `group`, only one can be taken.
    """

    name: str
    label: str
    changes: Sequence[Change]
    group: str | None = None

    @property
    def who(self) -> str:
        return self.changes[0].who

    @property
    def loss(self) -> int | None:
        """How much it takes off, if that is all it does."""
        return -self.changes[0].by if len(self.changes) == 1 and self.changes[0].by < 0 else None

    def halved(self) -> "ChangeOffer":
        """A loss, rounded down."""
        return self._replace(changes=[self.changes[0]._replace(by=-(self.loss // 2))]) if self.loss else self

    def to_json(self) -> dict[str, Any]:
        changes = [change.to_json() for change in self.changes]
        return {"name": self.name, "label": self.label, "changes": changes, "group": self.group}


def offer_loss(counter: str, amount: int, what: str, who: str = "a") -> list[ChangeOffer]:
    """The offer to take `amount` off a counter, labelled as in "3 damage". There is none for an amount of 0."""
    if amount <= 0:
        return []
    return [ChangeOffer(f"{counter}-{who}", f"{amount} {what}", [Change(counter, -amount, who)])]
