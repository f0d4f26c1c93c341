"""The State that is served at `/api/state` and retained on MQTT: the table's view, and the station's status."""

from typing import Any, Literal

from pydantic import Field

from station.table.records import Frozen
from station.table.view import TableView

CameraStatus = Literal["none", "starting", "watching", "stopped", "finished"]


class Alert(Frozen):
    code: str = Field(description="What it is about, such as camera, disk, history, profile, light or broker.")
    text: str


class CameraView(Frozen):
    status: CameraStatus = "none"
    source: str | None = None


class BrokerView(Frozen):
    connected: bool = False


class StatusView(Frozen):
    format: int = 1
    station: str
    boot: str = Field(description="Changes with each start.")
    serial: int = Field(default=0, description="Grows within a boot; a state with a lower one is stale.")
    demo: bool = Field(default=False, description="The tray is simulated.")
    answers_ping: bool = Field(default=True, description="It answers MQTT's `ping` with its `status`.")
    warnings: list[Alert] = Field(default=[], description="Each stands until its cause has passed.")
    camera: CameraView = CameraView()
    broker: BrokerView = BrokerView()
    spheres: list[dict[str, Any]] = Field(default=[], description="The taught spheres: name, owner, rgb and shares.")
    teaching: dict[str, Any] | None = Field(default=None, description="The sphere that is being taught.")
    calibration: dict[str, Any] | None = Field(default=None, description="The guided calibration, while it runs.")


class State(TableView, StatusView):
    pass
