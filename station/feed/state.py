"""The State that is served at `/api/state` and retained on MQTT: the table's view, and the station's status."""

from typing import Any, Literal

from pydantic import Field

from station.table.records import Frozen
from station.views.table import TableView

CameraStatus = Literal["none", "starting", "watching", "stopped", "finished"]


class Alert(Frozen):
    code: str = Field(description="What it is about, such as camera, disk, history, profile, light or broker.")
    text: str


class CameraView(Frozen):
    status: CameraStatus = "none"
    source: str | None = None


class BrokerView(Frozen):
    connected: bool = False


class CalibratedView(Frozen):
    tray: bool = Field(description="Its outline is marked.")
    bowl: bool
    scale: bool = Field(description="The marker sheet was measured.")


class StatusView(Frozen):
    format: int = 1
    station: str
    boot: str = Field(description="Changes with each start.")
    serial: int = Field(default=0, description="Grows within a boot; a state with a lower one is stale.")
    demo: bool = Field(default=False, description="The tray is simulated.")
    warnings: list[Alert] = Field(default=[], description="Each stands until its cause has passed.")
    camera: CameraView = CameraView()
    broker: BrokerView = BrokerView()
    spheres: list[dict[str, Any]] = Field(
        default=[], description="Those taught: name, owner, number, rgb, shares, map and warnings."
    )
    teaching: dict[str, Any] | None = Field(default=None, description="The sphere that is being taught.")
    calibration: dict[str, Any] | None = Field(default=None, description="The guided calibration, while it runs.")
    calibrated: CalibratedView | None = Field(default=None, description="Null until a calibration has been saved.")

    @property
    def paused(self) -> str | None:
        """Why throws are not read, if the camera is put to another use."""
        if self.calibration:
            return "The camera is being calibrated, so throws are not read"
        if self.teaching and self.camera.status != "none":
            return f"{self.teaching['owner']}'s sphere is being taught, so throws are not read"
        return None


class State(TableView, StatusView):
    pass
