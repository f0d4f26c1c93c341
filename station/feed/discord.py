"""Posts the history's outbox to Discord: one message for each public roll, edited as the roll changes."""

import json
import threading
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, Protocol

from station.feed import webhook
from station.feed.discord_embed import embed
from station.history.database import HistoryError
from station.retrying import back_off
from station.table.records import Roll

MESSAGE_NOTE = "discord: "  # and a roll's id
MESSAGES_KEPT = 5000
FIRST_RETRY_S, LAST_RETRY_S = 0.5, 10.0
FAILURES_BEFORE_WARNING = 3
LONG_PAUSE_S = 30  # Discord's usual limits ask for a few seconds
FAREWELL_S = 3.0  # for a post that is under way, which would otherwise be made again after the restart


class PublicView(Protocol):
    """The station as the public sees it, which is all that Discord is sent."""

    def unpublished(self, limit: int, cursor: str) -> list[tuple[int, dict[str, Any]]]: ...


class Outbox(Protocol):
    def mark_published(self, sequence: int, cursor: str, notes: Mapping[str, str | None]) -> None: ...

    def notes_named(self, prefix: str) -> dict[str, str]: ...


class DiscordSender:
    def __init__(
        self,
        url: str,
        public: PublicView,
        outbox: Outbox,
        cursor: str,
        marked_photo: Callable[[Roll], bytes | None],
        warn: Callable[[str | None], None],
    ) -> None:
        self._webhook, self._public, self._outbox, self._cursor = webhook.Webhook(url), public, outbox, cursor
        self._marked_photo, self._warn = marked_photo, warn
        # By roll, oldest first: the webhook's fingerprint and the message's id.
        stored = {int(roll): json.loads(note) for roll, note in outbox.notes_named(MESSAGE_NOTE).items()}
        self._messages: dict[int, list[str]] = dict(sorted(stored.items()))
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._outbox_is_open, self._failures = True, 0
        self._thread = threading.Thread(target=self._run, name="discord", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        self._thread.join(FAREWELL_S)
        self._outbox_is_open = False
        self._webhook.close()

    def wake(self) -> None:
        """There are new rolls."""
        self._wake.set()

    def _run(self) -> None:
        try:
            while not self._stopping.is_set():
                back_off(self._attempt, FIRST_RETRY_S, LAST_RETRY_S, self._stopping)
        except webhook.WebhookRefusedError as error:
            self._warn(
                f"Discord refuses the webhook ({error}), so nothing more is posted. Put a working one in the "
                "setting discord_webhook and restart. Play goes on, and the rolls are kept for it."
            )

    def _attempt(self) -> bool:
        """Send the next revision, or wait for one. False if it failed."""
        self._pause()
        self._wake.clear()
        try:
            if not (self._stopping.is_set() or self._send_next()):
                self._wake.wait()
            self._failures = 0
        except webhook.RateLimitedError:
            pass
        except webhook.WebhookRefusedError:
            raise
        except Exception as error:
            self._failures += 1
            self._report(error)
            return False
        return True

    def _pause(self) -> None:
        """For as long as the last reply asked."""
        pause_s, self._webhook.pause_s = self._webhook.pause_s, 0.0
        if pause_s > LONG_PAUSE_S:
            until = datetime.now() + timedelta(seconds=pause_s)
            self._warn(
                f"Discord has asked for a pause until {until:%H:%M}. Play goes on, and the rolls are posted then."
            )
        if not self._stopping.wait(pause_s) and pause_s > LONG_PAUSE_S:
            self._warn(None)

    def _report(self, error: Exception) -> None:
        if self._failures < FAILURES_BEFORE_WARNING or self._stopping.is_set():
            return
        # Any other error's text might hold the address.
        cause = error if isinstance(error, webhook.WebhookError | HistoryError) else type(error).__name__
        self._warn(f"Rolls are not reaching Discord ({cause}). Play goes on, and they are kept and tried again.")

    def _send_next(self) -> bool:
        """False if the outbox is empty."""
        for sequence, fields in self._public.unpublished(1, self._cursor):
            roll, notes = Roll.model_validate(fields), dict[str, str | None]()
            if not roll.secret:
                try:
                    notes = self._remember(roll.id, self._show(roll))
                    self._warn(None)
                except webhook.MessageRefusedError as error:  # it must not hold up the rolls behind it
                    self._warn(f"Discord would not take roll {roll.id} ({error}). It is still in the history.")
            if self._outbox_is_open:
                self._outbox.mark_published(sequence, self._cursor, notes)
            return True
        return False

    def _show(self, roll: Roll) -> str | None:
        """Returns the id of the message that shows this roll."""
        fingerprint, message = self._messages.get(roll.id) or (None, None)
        if message and fingerprint == self._webhook.fingerprint:
            try:
                return self._send(roll, message)
            except webhook.MessageGoneError:
                del self._messages[roll.id]
                self._pause()
        return None if roll.status == "void" else self._send(roll, None)

    def _send(self, roll: Roll, message: str | None) -> str | None:
        photo = None if roll.status == "void" else self._marked_photo(roll)
        if photo:
            try:
                return self._webhook.send(embed(roll), photo, message)
            except webhook.MessageRefusedError:  # perhaps only for its photo
                self._pause()
        return self._webhook.send(embed(roll), None, message)

    def _remember(self, roll_id: int, message: str | None) -> dict[str, str | None]:
        """Returns the notes to write, with None for those to delete."""
        if message is None or self._messages.get(roll_id) == [self._webhook.fingerprint, message]:
            return {}
        self._messages[roll_id] = [self._webhook.fingerprint, message]
        notes: dict[str, str | None] = {f"{MESSAGE_NOTE}{roll_id}": json.dumps(self._messages[roll_id])}
        for old in list(self._messages)[:-MESSAGES_KEPT]:
            del self._messages[old]
            notes[f"{MESSAGE_NOTE}{old}"] = None
        return notes
