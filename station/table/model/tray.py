"""What the camera has seen. No step changes it, since no undo moves a die."""

from typing import NamedTuple

from pydantic import Field

from station.table.records import Box, Frozen

UNFOLLOWED = 0  # in place of an id, for a die that the watcher cannot follow: only an empty tray proves it gone
UNSEEN = -1  # likewise, for one that the camera may have missed: only the game master can say that it has gone


class LastThrow(Frozen):
    places: dict[int, tuple[str | None, Box]]  # by the watcher's id, the photo and box by which each die is known
    rolls: tuple[int, ...] = ()  # that have had any of its dice


class Tray(Frozen):
    last_throw: LastThrow | None = None
    spheres_in_bowl: int = 0
    bowl_photo: str | None = None  # of the spheres as they lie now
    newest_photo: int = 0  # that the table has been told of
    photos_hidden_through: int = 0


class Likeness(NamedTuple):
    """What tells a die from others, less its face."""

    id: int
    kind: str
    colour: str | None


class SecretThrow(Frozen):
    """Secret dice or spheres, and the pictures that show them."""

    photo: str | None = None
    also_in: tuple[str, ...] = ()
    rolls: dict[int, bool] = Field(default={})  # that it went to, and whether each is still secret
    revealed: bool = False
    lying: tuple[int, ...] = ()  # the watcher's ids of its dice
    taken: tuple[int, ...] = ()  # reported as taken out, which the next throw will confirm
    may_return: tuple[Likeness, ...] = ()
    throwers: tuple[int, ...] = ()  # who have claimed its colours
    time_s: float | None = None  # by the camera's clock
    in_bowl: bool = False

    @property
    def photos(self) -> tuple[str, ...]:
        return (self.photo, *self.also_in) if self.photo else self.also_in

    @property
    def in_view(self) -> bool:
        return not self.revealed and (bool(self.lying) or self.in_bowl)
