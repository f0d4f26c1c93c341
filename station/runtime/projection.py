"""The one exit. Every roll, state and picture that leaves the station goes through its viewer's projection.

What a viewer may learn is decided by the methods under "What this viewer may see", and nowhere else.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

from firmware.browser import BrowserCamera
from station.feed.state import State
from station.history.journal import BROKER_CURSOR
from station.history.store import History
from station.recordings.store import Recordings
from station.runtime import backups
from station.runtime.aiming_service import Aim, AimingService
from station.runtime.command_service import CommandService
from station.runtime.events import EventBus, PhotoTaken, TraySeen, Update
from station.runtime.live_view import LiveView
from station.runtime.odds_service import OddsService
from station.runtime.photo_service import PhotoService
from station.runtime.table_service import TableService
from station.runtime.teaching_service import TeachingService
from station.settings import Settings
from station.table.answers import secret_dice
from station.table.command_parsing import Sent, parse_command
from station.table.commands import Ask
from station.table.model import names
from station.table.model.audience import Audience
from station.table.records import Roll
from station.table.rolls import plays
from station.views import public

Json = dict[str, Any]


@dataclass(frozen=True)
class Services:
    """What a projection reads from. Nothing outside the runtime is handed these."""

    table: TableService
    commands: CommandService
    odds: OddsService
    history: History
    recordings: Recordings
    live_view: LiveView
    teaching: TeachingService
    settings: Settings
    photos: PhotoService
    aiming: AimingService | None  # if a browser is the camera


class Projection:
    """Any thread may call it."""

    def __init__(self, viewer: Audience, services: Services, first: Update) -> None:
        self.viewer, self._services = viewer, services
        self._outgoing = EventBus()
        self._latest = Update(self._visible_state(first))

    # What this viewer may see. `views.public` says what is left of a secret roll.

    @property
    def is_public(self) -> bool:
        return self.viewer is Audience.PUBLIC

    def _visible_roll(self, roll: Roll) -> Roll:
        return public.roll(self._services.table.snapshot, roll) if self.is_public else roll

    def _visible_state(self, update: Update) -> State:
        return update.public_state if self.is_public and update.public_state else update.state

    def _may_see_picture(self, photo: str | None) -> bool:
        """`photo` names a recording. It is None for what the camera sees now, where secret dice may soon land."""
        table = self._services.table.snapshot
        if not self.is_public:
            return True
        if photo is None:
            return not self._services.commands.tray_is_secret()
        return not table.hides_photo(photo)

    def _visible_tray(self, tray: TraySeen) -> Json:
        """Dice that may be secret show to nobody until they count, and a doubtful die shows no face."""
        state, secret = self._services.table.snapshot.state, self._services.commands.tray_is_secret()
        shown = () if secret or (secret_dice.may_return(state) and not tray.tumbled) else tray.settling
        faces = [{"value": die.value, "face": die.face} if die.sure else {"value": None} for die in shown]
        dice = [{"kind": die.kind, "colour": die.colour} | face for die, face in zip(shown, faces, strict=True)]
        # An offer would tell the public that a secret die has changed its face.
        return {"settling": dice, "set_down": 0 if secret and self.is_public else tray.set_down}

    def _is_named(self, photo: str) -> bool:
        """By a roll or a question that this viewer sees. Whatever else lies among the recordings is nobody's to see."""
        rolls = map(self._visible_roll, self._services.history.naming(photo))
        return any(each.name == photo for roll in rolls for each in roll.photos) or photo in _photos_in(self.state())

    def may_back_up(self) -> bool:
        """A backup is the history as it is stored, with nothing withheld."""
        return self.viewer is Audience.GAME_MASTER

    # The table now

    def state(self) -> Json:
        return self._latest.state_json

    def submit(self, sent: Sent) -> Json:
        """Obey a command. Once this returns, what it did is on disk. Raises Refusal, having changed nothing."""
        command = parse_command(sent)
        receipt = self._services.commands.submit(command, self.viewer)
        reply: Json = {"ok": True, "repeat": receipt.repeat, "rolls": [self._json(roll) for roll in receipt.rolls]}
        if isinstance(command, Ask) and (not receipt.repeat or "request" in command.model_fields_set):
            reply["request"] = command.request
        return reply | ({"ignored": command.ignored} if command.ignored else {})

    def submit_photo(self, image: bytes | IO[bytes], player: str | None = None) -> Json:
        """Take a photo of dice or of the bowl as this player's throw. It replies, or refuses, as a command does."""
        rolls = self._services.photos.submit(image, player, self.viewer)
        return {"ok": True, "repeat": False, "rolls": [self._json(roll) for roll in rolls]}

    def submit_sphere_photo(self, image: IO[bytes]) -> Json:
        """Take a photo as one roll of the sphere that is being taught."""
        return {"ok": True, "teaching": self._services.teaching.add_photo(image).to_json()}

    def odds(self, game: str, check: str, params: Mapping[str, Any] | None = None, player: str | None = None) -> Json:
        """The odds that a player would have. It may take a second. Raises RuleError."""
        state = self._services.table.snapshot.state
        known = state.called(player, self.viewer)
        by = known.id if known and not (known.creature and self.is_public) else None
        return self._services.odds.wait_for(state, plays.new(state.sheet, game, check, params or {}, by))

    # Changes. A handler must not block, send a command or use the history. Each method returns how to stop.

    def follow(self, handler: Callable[[Update], object]) -> Callable[[], None]:
        """The state as it is, and then every update."""
        with self._outgoing.lock:
            handler(Update(self._latest.state))
            return self._outgoing.subscribe(Update, handler)

    def follow_photos(self, handler: Callable[[PhotoTaken], object]) -> Callable[[], None]:
        return self._outgoing.subscribe(PhotoTaken, handler)

    def follow_tray(self, handler: Callable[[Json], object]) -> Callable[[], None]:
        return self._outgoing.subscribe(TraySeen, lambda tray: handler(self._visible_tray(tray)))

    def listen(self, listener: Callable[[str, Json], object]) -> Callable[[], None]:
        """`listener("roll" | "state", payload)` hears every update from now on, as JSON."""

        def tell(update: Update) -> None:
            for roll in update.rolls:
                listener("roll", roll.model_dump(mode="json"))
            listener("state", update.state_json)

        return self._outgoing.subscribe(Update, tell)

    def updated(self, update: Update) -> None:
        with self._outgoing.lock:
            self._latest = Update(self._visible_state(update), tuple(map(self._shown, update.rolls)))
            self._outgoing.publish(self._latest)

    def photo_taken(self, event: PhotoTaken) -> None:
        if self._may_see_picture(event.name):
            self._outgoing.publish(event)

    def tray_seen(self, event: TraySeen) -> None:
        self._outgoing.publish(event)

    # The history. `labels` select by `evening`, `player` and `game`.

    def rolls(self, limit: int = 50, before: int | None = None, **labels: str | None) -> list[Json]:
        """Newest first. For the next page, pass the last one's id as `before`."""
        return self._services.history.rolls(limit, before, None, read=self._from_stored, **self._selection(labels))

    def each_roll(self, **labels: str | None) -> Iterator[Json]:
        """Oldest first."""
        return self._services.history.each_roll(read=self._from_stored, **self._selection(labels))

    def revisions(self, roll_id: int) -> list[Json]:
        """The original first."""
        return self._services.history.revisions(roll_id, read=self._from_stored)

    def unpublished(self, limit: int, cursor: str = BROKER_CURSOR) -> list[tuple[int, Json]]:
        """The outbox's oldest revisions, each with its sequence."""
        due = self._services.history.unpublished(limit, cursor)
        return [(sequence, self._from_stored(text)) for sequence, text in due]

    def index(self) -> Json:
        history = self._services.history
        newest = {game: roll["id"] for game in history.games() for roll in self.rolls(limit=1, game=game)}
        recent = sorted(newest, key=newest.__getitem__, reverse=True)
        return {
            "evenings": history.evenings(),
            "players": history.players(self._services.table.snapshot.state.names),
            "games": history.games(),
            "recent_games": recent,
        }

    def face_counts(self, **labels: str | None) -> list[Json]:
        """A secret roll is counted once it is revealed."""
        return self._services.history.face_counts(**self._selection(labels))

    def back_up(self, photos: bool) -> tuple[str, Iterator[bytes]]:
        """A name for the file, and the file. Any failure to begin is raised here."""
        if not self.may_back_up():
            raise PermissionError("this viewer may not have a backup")

        def pieces() -> Iterator[bytes]:
            with backups.snapshot(self._services.settings, photos) as (_, zipped):
                yield from zipped

        rest = pieces()
        return backups.suggested_name(self._services.settings), chain([next(rest)], rest)

    def _from_stored(self, text: str) -> Json:
        return self._json(Roll.model_validate_json(text))

    def _json(self, roll: Roll) -> Json:
        return self._shown(roll).model_dump(mode="json")

    def _shown(self, roll: Roll) -> Roll:
        return names.shown(self._services.table.snapshot.state, self._visible_roll(roll))

    def _selection(self, labels: Mapping[str, str | None]) -> dict[str, Any]:
        state = self._services.table.snapshot.state
        player = state.called(labels.get("player"))
        return {**labels, "names": state.names} | ({"player": player.name} if player else {})

    # Pictures, as JPEG, or None if there is none

    def photo(self, name: str) -> bytes | None:
        may_see = self._may_see_picture(name) and self._is_named(name)
        return self._services.recordings.photo(name) if may_see else None

    def live_view(self) -> bytes | None:
        return self._services.live_view.jpeg() if self._may_see_picture(None) else None

    def sphere_map(self) -> bytes | None:
        return self._services.teaching.sphere_map if self._may_see_picture(None) else None

    def taught_sphere_map(self, name: str) -> bytes | None:
        """It is drawn from the sphere's file, and shows no roll."""
        return self._services.teaching.taught_map(name)

    def lesson_picture(self, lesson: str) -> bytes | None:
        """No lesson is taken from a photo with secret dice in it."""
        return self._services.teaching.lesson_picture(lesson)

    def lessons(self) -> list[Json]:
        return self._services.teaching.lessons()

    # A browser as the camera

    @property
    def browser_camera(self) -> BrowserCamera | None:
        """Frames only go in by it."""
        return self._services.aiming.camera if self._services.aiming else None

    def aim(self) -> Aim | None:
        aim = self._services.aiming.current if self._services.aiming else None
        return aim if self._may_see_picture(None) else None


def _photos_in(shown: Any, field: str = "") -> Iterator[str]:
    if isinstance(shown, list):
        for each in shown:
            yield from _photos_in(each, field)
    elif field in ("photo", "photos") and shown:
        yield shown.get("name", "") if isinstance(shown, dict) else shown
    elif isinstance(shown, dict):
        for name, each in shown.items():
            yield from _photos_in(each, name)
