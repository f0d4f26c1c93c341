"""The running station, as `assembly.assemble` hands it to the web layer."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO

from station.feed.broker import Broker
from station.history.store import History
from station.runtime import backup_files, restoring
from station.runtime.appliance.facade import Appliance
from station.runtime.pipeline import Pipeline
from station.runtime.projection import Json, Projection
from station.runtime.status import StatusService
from station.settings import Settings
from station.table.command_parsing import Sent
from station.table.model.audience import Audience


@dataclass(frozen=True)
class Station:
    settings: Settings
    broker: Broker  # the one that it publishes to, built in or not
    projections: Mapping[Audience, Projection]
    # For a program that embeds the station. These two lie behind the exit, so no page or feed may use them.
    pipeline: Pipeline
    history: History
    status: StatusService
    appliance: Appliance
    restarting: threading.Event = field(default_factory=threading.Event)  # for whoever assembled it to act on

    @property
    def id(self) -> str:
        return self.settings.id

    def seen_by(self, viewer: Audience) -> Projection:
        return self.projections[viewer]

    @property
    def public(self) -> Projection:
        return self.seen_by(Audience.PUBLIC)

    def state(self) -> Json:
        return self.public.state()

    def submit(self, sent: Sent) -> Json:
        return self.public.submit(sent)

    def restart(self) -> None:
        """Returns at once. The station then stops, reads its settings again, and starts."""
        self.restarting.set()

    def restore(self, file: IO[bytes]) -> restoring.Restored:
        """Check a backup, and restart with it. Raises StationError or OSError, having changed nothing."""
        with backup_files.opened(file, "that file") as backup:
            restored = restoring.prepare(backup, self.settings)
        self.restart()
        return restored

    def dismiss_announcement(self) -> None:
        """The news that the history was restored, rescued or set back."""
        self.history.dismiss_announcement()
        self.status.warn("history", None)
