"""How the station is doing: its warnings, camera and broker, and any calibration or teaching under way."""

import logging
import uuid
from typing import Any

from station.errors import sentence
from station.feed.state import Alert, StatusView
from station.runtime.events import EventBus, StatusChanged

log = logging.getLogger(__name__)


class StatusService:
    """Any thread may call it."""

    def __init__(self, station_id: str, demo: bool, events: EventBus) -> None:
        self.current = StatusView(station=station_id, boot=uuid.uuid4().hex[:12], demo=demo)  # replaced, never changed
        self._events = events

    def warn(self, code: str, text: str | None) -> None:
        """Show a warning until it is given again with no text."""
        alert = Alert(code=code, text=sentence(text)) if text else None
        with self._events.lock:
            alerts: dict[str, Alert | None] = {each.code: each for each in self.current.warnings}
            if alert and alert != alerts.get(code):
                log.warning("%s", alert.text)
            self.update(warnings=[each for each in (alerts | {code: alert}).values() if each])

    def update(self, **fields: Any) -> None:
        """Replace some fields of the StatusView."""
        with self._events.lock:
            if any(getattr(self.current, name) != value for name, value in fields.items()):
                self.current = self.current.model_copy(update=fields)
                self._events.publish(StatusChanged(self.current))
