"""The topics of one station."""

from dataclasses import dataclass

ONLINE, OFFLINE = "online", "offline"


@dataclass(frozen=True)
class Topics:
    station: str

    def __getitem__(self, name: str) -> str:
        return f"dicestation/{self.station}/{name}"
