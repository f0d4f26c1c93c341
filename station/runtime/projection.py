"""The one exit: all that leaves the station goes through the projection of whoever is looking."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from station.runtime.facade import Station

Json = dict[str, Any]


class Viewer(StrEnum):
    PUBLIC = "public"
    GAME_MASTER = "game master"


class Projection:
    def __init__(self, viewer: Viewer, station: "Station") -> None:
        self.viewer, self._station = viewer, station

    def state(self) -> Json:
        return self._station.state()

    def listen(self, listener: Callable[[str, Json], None]) -> Callable[[], None]:
        return self._station.listen(listener)

    def submit(self, sent: bytes | str | Json) -> Json:
        return self._station.submit(sent)

    def odds(self, game: str, check: str, params: Json | None = None, player: str | None = None) -> Json:
        return self._station.odds(game, check, params, player)

    def rolls(
        self,
        limit: int = 50,
        before: int | None = None,
        evening: str | None = None,
        player: str | None = None,
        game: str | None = None,
    ) -> list[Json]:
        return self._station.history.rolls(limit, before, None, evening, player, game)

    def each_roll(
        self, evening: str | None = None, player: str | None = None, game: str | None = None
    ) -> Iterator[Json]:
        return self._station.history.each_roll(evening, player, game)

    def revisions(self, roll_id: int) -> list[Json]:
        return self._station.history.revisions(roll_id)

    def face_counts(self, evening: str | None = None, player: str | None = None, game: str | None = None) -> list[Json]:
        return self._station.history.face_counts(evening, player, game)

    def photo(self, name: str) -> bytes | None:
        return self._station.photo(name)

    def live_view(self) -> bytes | None:
        return self._station.live_view()

    def lesson_picture(self, lesson: str) -> bytes | None:
        return self._station.lesson_picture(lesson)

    def sphere_map(self) -> bytes | None:
        return self._station.sphere_map()

    def lessons(self) -> list[Json]:
        return self._station.lessons()

    def index(self) -> Json:
        history = self._station.history
        return {"evenings": history.evenings(), "players": history.players(), "games": history.games()}
