"""The running station, as `assembly.assemble` hands it to the web layer."""

from collections.abc import Mapping
from dataclasses import dataclass

from station.feed.broker import Broker
from station.history.store import History
from station.runtime.pipeline import Pipeline
from station.runtime.projection import Json, Projection, Viewer
from station.settings import Settings
from station.table.command_parsing import Sent


@dataclass(frozen=True)
class Station:
    settings: Settings
    broker: Broker  # the one that it publishes to, built in or not
    projections: Mapping[Viewer, Projection]
    # For a program that embeds the station. These two lie behind the exit, so no page or feed may use them.
    pipeline: Pipeline
    history: History

    @property
    def id(self) -> str:
        return self.settings.id

    def seen_by(self, viewer: Viewer) -> Projection:
        return self.projections[viewer]

    @property
    def public(self) -> Projection:
        return self.seen_by(Viewer.PUBLIC)

    def state(self) -> Json:
        return self.public.state()

    def submit(self, sent: Sent) -> Json:
        return self.public.submit(sent)
