"""The one lock around the table. Each change is worked out on a copy, committed, and only then shown."""

import logging
import threading
import uuid
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from station.feed.state import Alert, StatusView
from station.history.database import DiskFullError, HistoryError
from station.history.store import History
from station.settings import Settings
from station.table import table, view
from station.table.refusal import NOT_STORED, Refusal
from station.table.state import PendingRoll, TableState
from station.table.transaction import Stamp, Transaction

TIME_SYNC = Path("/run/systemd/timesync")
ROOM_TO_MAKE_BYTES = 8 * 2**20
ATTEMPTS_TO_STORE = 6

Json = dict[str, Any]
Result = TypeVar("Result")
Listener = Callable[[str, Json], None]

log = logging.getLogger(__name__)


def local_time() -> datetime:
    return datetime.now().astimezone()


class Keeper:
    def __init__(self, settings: Settings, make_room: Callable[[int], bool], clock: Callable[[], datetime]) -> None:
        """`make_room` deletes so many bytes of photos, and says whether there were any."""
        self.odds: Callable[[PendingRoll], Json | None] = lambda play: None  # until there is a rig to know the spheres
        self._make_room, self._clock = make_room, clock
        self._lock = threading.RLock()
        self._listeners: list[Listener] = []
        self._rig = StatusView(station=settings.id, boot=uuid.uuid4().hex[:12], demo=settings.demo)
        self._warnings: dict[str, str] = {}
        self.history = self._with_room(lambda: History(settings.data, on_damage=self._damaged))
        try:
            self.table = table.reopen(self.history.table_json())  # replaced, never changed, so anyone may read it
            self._last = self.history.latest()
            self.refresh()
        except BaseException:
            self.history.close()
            raise

    def state(self) -> Json:
        return self._state

    def listen(self, listener: Listener) -> Callable[[], None]:
        """`listener("roll" | "state", payload)` is called in order, under the lock, so it must not block."""
        with self._lock:
            self._listeners = [*self._listeners, listener]

        def stop() -> None:
            with self._lock:
                self._listeners = [other for other in self._listeners if other is not listener]

        return stop

    def take_turn(self, act: Callable[[Transaction], None], command_id: str | None = None) -> Transaction | None:
        """Returns None for a command that has been obeyed before. Raises Refusal, having changed nothing."""
        with self._lock:
            try:
                if command_id is not None and self.history.has_seen(command_id):
                    return None
                turn = self._stored(act, command_id)
                self._last = self.history.latest() if turn.rolls else self._last
            except HistoryError as error:
                self.warn("disk", _sentence(str(error)))
                raise Refusal(str(error), NOT_STORED) from error
            self.table = turn.state
            self._warnings.pop("disk", None)
            for roll in turn.rolls:
                self._tell("roll", roll.model_dump(mode="json"))
            self.refresh()
            return turn

    def say(self, notice: str) -> None:
        """Show a notice until the next thing happens."""
        with self._lock:
            self.table = self.table.model_copy(update={"notices": [_sentence(notice)]})
            self.refresh()

    def warn(self, code: str, text: str | None) -> None:
        """Show a warning until it is given again with no text."""
        text = text and _sentence(text)
        if self._warnings.get(code) == text:
            return
        with self._lock:
            if text:
                log.warning("%s", text)
                self._warnings[code] = text
            else:
                self._warnings.pop(code, None)
            self.refresh()

    def show(self, **parts: Any) -> None:
        """Change parts of the StatusView."""
        with self._lock:
            if any(getattr(self._rig, name) != value for name, value in parts.items()):
                self._rig = self._rig.model_copy(update=parts)
                self.refresh()

    def refresh(self) -> None:
        with self._lock:
            alerts = [Alert(code=code, text=text) for code, text in list(self._warnings.items())]
            self._rig = self._rig.model_copy(update={"serial": self._rig.serial + 1, "warnings": alerts})
            shown = view.view(self.table, self._last, self.odds)
            self._state: Json = self._rig.model_dump(mode="json") | shown.model_dump(mode="json")
            self._tell("state", self._state)

    def _stored(self, act: Callable[[Transaction], None], command_id: str | None) -> Transaction:
        state = TableState.model_validate_json(self.table.model_dump_json())
        state.notices = []
        synced = (TIME_SYNC / "synchronized").exists() if TIME_SYNC.is_dir() else None
        turn = Transaction(state, self.history, Stamp(self._rig.station, self._clock(), synced), self.odds)
        act(turn)
        self._with_room(lambda: self.history.commit(turn.rolls, state.model_dump_json(), command_id))
        return turn

    def _with_room(self, write: Callable[[], Result]) -> Result:
        """Photos give way before rolls do."""
        for _ in range(ATTEMPTS_TO_STORE - 1):
            try:
                return write()
            except DiskFullError:
                if not self._make_room(ROOM_TO_MAKE_BYTES):
                    raise
                self._warnings["photos"] = "The disk is nearly full, so the oldest photos are being deleted."
        return write()

    def _damaged(self, text: str) -> None:
        """Called with the history's lock held, so it must not take ours; the next state shows the warning."""
        log.warning("%s", text)
        self._warnings["history"] = text

    def _tell(self, kind: str, payload: Json) -> None:
        for listener in self._listeners:
            try:
                listener(kind, payload)
            except Exception:  # the change is already committed
                log.exception("a listener failed")


def _sentence(text: str) -> str:
    first_word = text.split(" ", 1)[0]
    start = text[0].upper() if first_word.isalpha() else text[0]  # a path keeps its letter case
    return start + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")
