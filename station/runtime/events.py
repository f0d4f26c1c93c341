"""What the station's services tell each other. `assembly` says who hears which event."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from station.feed.state import State, StatusView
from station.table.model.caching import by_identity
from station.table.model.state import TableSnapshot
from station.table.model.transaction import ConfirmedFace
from station.table.records import Frozen, Roll
from vision.dice.values import Die

Event = TypeVar("Event")
LISTS = ("awaiting", "turns", "players", "creatures", "counters", "change_offers", "requests", "recoverable")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TableChanged:
    """All of it is on disk already."""

    table: TableSnapshot
    rolls: tuple[Roll, ...] = ()  # the new revisions
    confirmed: tuple[ConfirmedFace, ...] = ()
    relearned: tuple[str, ...] = ()  # forgotten files of the profile that are to be put back


@dataclass(frozen=True)
class StatusChanged:
    status: StatusView


@dataclass(frozen=True)
class OddsReady:
    """Odds that were asked for are now known."""


@dataclass(frozen=True)
class PhotoTaken:
    name: str | None  # None if the disk would not take it
    marked_jpeg: Callable[[], bytes]  # slow, so left to whoever sends it


@dataclass(frozen=True)
class TraySeen:
    """What lies in the tray and does not count yet. It goes to the station's own pages, and is never stored."""

    settling: tuple[Die, ...] = ()
    tumbled: bool = False  # whether all of those were seen to
    set_down: int = 0  # how many dice a hand has set down or turned over


@dataclass(frozen=True)
class Update:
    """New revisions of rolls, and the state after them."""

    state: State
    rolls: tuple[Roll, ...] = ()
    public_state: State | None = None  # if it differs; a projection passes on only its viewer's

    @cached_property
    def state_json(self) -> dict[str, Any]:
        """Read it, and do not change it: successive states share whatever is the same in their long lists."""
        fields = self.state.model_dump(mode="json", exclude=set(LISTS))
        return fields | {name: [*map(_json, getattr(self.state, name))] for name in LISTS}


@by_identity(4000)
def _json(item: Frozen) -> dict[str, Any]:
    return item.model_dump(mode="json")


class EventBus:
    """Handlers run on the publisher's thread, one event at a time, in the order in which they subscribed.

    A handler must not block, send a command or use the history, since the publisher may hold those locks.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._handlers: list[tuple[type, Callable[[Any], object]]] = []

    def subscribe(self, kind: type[Event], handler: Callable[[Event], object]) -> Callable[[], None]:
        """Returns how to stop."""
        entry = (kind, handler)
        with self.lock:
            self._handlers = [*self._handlers, entry]

        def stop() -> None:
            with self.lock:
                self._handlers = [other for other in self._handlers if other is not entry]

        return stop

    def publish(self, event: object) -> None:
        with self.lock:
            for kind, handler in self._handlers:
                try:
                    if isinstance(event, kind):
                        handler(event)
                except Exception:  # what the event tells of has happened, and the others must still hear of it
                    log.exception("a handler of %s failed", kind.__name__)
