"""All that the table remembers between one throw or command and the next."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from station.table.model.audience import Audience
from station.table.model.caching import by_identity
from station.table.model.characters import TABLE, Character, Precedence, Presets
from station.table.model.counters import NO_COUNTERS, OpenOffer, Position, Sheet
from station.table.model.steps import Step
from station.table.model.tray import SecretThrow, Tray
from station.table.model.wanted import Held, Play, Request, RequestId, Wanted
from station.table.records import Roll


class Notice(NamedTuple):
    text: str
    audience: Audience = Audience.PUBLIC


@dataclass
class TableState:
    """Each mapping is in the order of its ids, and is replaced and never changed, so successive states share them."""

    # What steps change
    characters: Mapping[int, Character] = field(default_factory=lambda: {TABLE: Character(id=TABLE, name="The table")})
    precedence: Mapping[int, Precedence] = field(default_factory=dict)
    presets: Mapping[int, Presets] = field(default_factory=dict)
    wanted: Mapping[int, Wanted] = field(default_factory=dict)
    plays: Mapping[int, Play] = field(default_factory=dict)
    held: Mapping[int, Held] = field(default_factory=dict)
    requests: Mapping[int, Request] = field(default_factory=dict)
    steps: Mapping[int, Step] = field(default_factory=dict)
    # What is derived from the counters' log
    sheets: Mapping[int, Sheet] = field(default_factory=dict)
    offers: Mapping[int, tuple[OpenOffer, ...]] = field(default_factory=dict)  # by roll
    behind: tuple[tuple[Position, int], ...] = ()  # entries, with their holders, that have yet to be carried forward
    # What the camera has seen
    tray: Tray = field(default_factory=Tray)
    secrets: Mapping[int, SecretThrow] = field(default_factory=dict)

    clock: int = 0  # gives ids, and so also orders things
    changed_from: int = 0  # the clock before the last throw or command
    notices: tuple[Notice, ...] = ()

    @property
    def players(self) -> list[Character]:
        return _seated(self.characters, False)

    @property
    def creatures(self) -> list[Character]:
        return _seated(self.characters, True)

    @property
    def names(self) -> Mapping[int, str]:
        """Today's, of everyone who has ever sat here."""
        return _names(self.characters)

    def character(self, character_id: int | None) -> Character | None:
        return self.characters.get(character_id) if character_id else None

    def name(self, character_id: int | None) -> str | None:
        return self.names.get(character_id) if character_id else None

    def is_creature(self, character_id: int | None) -> bool:
        return bool((character := self.character(character_id)) and character.creature)

    def is_present(self, character_id: int | None) -> bool:
        """Anyone always is."""
        return not (character := self.character(character_id)) or character.present

    def called(self, name: str | int | None, viewer: Audience = Audience.GAME_MASTER) -> Character | None:
        """A seated character, by id, or by name or former name in any letter case. Players come before creatures."""
        found = _by_name(self.characters).get(name.casefold() if isinstance(name, str) else name)
        return found if found and viewer.sees(found.audience) else None

    def sheet(self, holder: int) -> Sheet:
        return self.sheets.get(holder, NO_COUNTERS)

    def presets_of(self, character_id: int) -> Presets:
        return self.presets.get(character_id) or Presets(id=character_id)

    def request(self, name: RequestId | None) -> Request | None:
        return None if name is None else next((each for each in self.requests.values() if each.name == name), None)

    def rows(self, request: Request) -> list[Wanted]:
        """In the order asked."""
        return rows_by_request(self.wanted).get(request.name, [])

    def insists(self, play: Play) -> bool:
        """Whether someone is waiting for this roll, rather than its check merely being left armed."""
        wanted = self.wanted.get(play.wanted or 0)
        return play.begun or (wanted is not None and not wanted.optional and (wanted.fresh or wanted.secret))

    @property
    def keeping(self) -> Wanted | None:
        """It stands for the roll that has throws left, while its dice may be picked up."""
        return _keeping(self.wanted)

    @property
    def awaits_a_secret(self) -> bool:
        owed = any(self.is_present(each.by) for each in _secrets_owed(self.wanted))
        return owed or any(play.secret for play in self.plays.values())

    @property
    def claimants(self) -> list[Character]:
        return sorted((each for each in self.players if each.claiming), key=lambda each: each.claiming)

    @property
    def claiming(self) -> Character | None:
        """A claim waits for every secret roll, whose dice it would show."""
        return next((each for each in self.claimants if not self.awaits_a_secret), None)

    @property
    def secret_dice_in_view(self) -> bool:
        return _any_in_view(self.secrets)


@by_identity(8)
def _seated(characters: Mapping[int, Character], creatures: bool) -> list[Character]:
    return [each for each in characters.values() if each.seated and each.creature == creatures and each.id != TABLE]


@by_identity(4)
def _names(characters: Mapping[int, Character]) -> dict[int, str]:
    return {each.id: each.name for each in characters.values()}


@by_identity(4)
def _by_name(characters: Mapping[int, Character]) -> dict[str | int | None, Character]:
    seated = [*_seated(characters, True), *_seated(characters, False)]
    formerly = [(name.casefold(), each) for each in seated for name in each.former_names]
    return dict([*formerly, *((key, each) for each in seated for key in (each.id, each.name.casefold()))])


@by_identity(4)
def rows_by_request(wanted: Mapping[int, Wanted]) -> dict[RequestId | None, list[Wanted]]:
    rows: dict[RequestId | None, list[Wanted]] = defaultdict(list)
    for each in wanted.values():
        rows[each.request].append(each)
    return rows


@by_identity(4)
def _keeping(wanted: Mapping[int, Wanted]) -> Wanted | None:
    return next((each for each in reversed(list(wanted.values())) if each.rethrow and not each.owed), None)


@by_identity(4)
def _secrets_owed(wanted: Mapping[int, Wanted]) -> list[Wanted]:
    return [each for each in wanted.values() if each.audience is Audience.GAME_MASTER and each.owed]


@by_identity(4)
def _any_in_view(secrets: Mapping[int, SecretThrow]) -> bool:
    return any(each.in_view for each in secrets.values())


@by_identity(4)
def _hidden_photos(secrets: Mapping[int, SecretThrow]) -> frozenset[str]:
    return frozenset(name for each in secrets.values() if not each.revealed for name in each.photos)


@dataclass(frozen=True)
class TableSnapshot:
    """The table after a change. Its state is never changed again, so any thread may read it."""

    state: TableState
    last: Roll | None  # the newest roll that has not been undone

    def hides_photo(self, name: str) -> bool:
        """From the public. A photo is on disk a moment before the table knows whether it shows secret dice."""
        state = self.state
        if name.isdecimal() and int(name) > state.tray.newest_photo:
            return state.awaits_a_secret or state.secret_dice_in_view or self._secrets_may_return
        too_old = name.isdecimal() and 0 < int(name) <= state.tray.photos_hidden_through
        return too_old or name in _hidden_photos(state.secrets)

    @property
    def _secrets_may_return(self) -> bool:
        return any(each.may_return and not each.revealed for each in self.state.secrets.values())
