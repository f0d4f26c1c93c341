"""Running the station from Setup: its settings and their tests, doctor, the Wi-Fi and the power. For its owner only."""

import contextlib
import io
import threading
from collections.abc import Iterator
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr

from firmware.usb import plugged_in
from station.errors import describe
from station.runtime.appliance import setup_form
from station.runtime.appliance.facade import Appliance
from station.runtime.appliance.wifi_service import WifiService
from station.runtime.facade import Station
from station.web.replies import JsonReply
from station.web.routes.context import NEEDS_TOKEN, OWNER_ONLY, View
from station.web.routes.joining import PRIVATE, qr_reply
from station.web.routes.json_route import JsonRoute

if TYPE_CHECKING:
    from station.doctor.hardware import Hardware

NOT_ITS_OWN = (
    "this machine is not the station's own, so Setup leaves its Wi-Fi and power alone; see the setting appliance"
)

router = APIRouter(tags=["Setup"], route_class=JsonRoute)
_owners = APIRouter(prefix="/api/setup", dependencies=[OWNER_ONLY, NEEDS_TOKEN], route_class=JsonRoute)
_trying, _saving = threading.Lock(), threading.Lock()


async def _appliance(request: Request) -> Appliance:
    appliance: Appliance = request.app.state.station.appliance
    return appliance


OwnAppliance = Annotated[Appliance, Depends(_appliance)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Changes(Body):
    settings: dict[str, StrictStr | StrictInt | None] = Field(
        default={}, description='Only those that change. "" unsets one, and null goes back to the settings file\'s.'
    )


class Network(Body):
    ssid: str
    password: str = ""


class Power(Body):
    action: Literal["restart", "reboot", "shut-down"] = Field(description="`restart` is of the program alone.")


class BrowserTime(Body):
    epoch_ms: float = Field(allow_inf_nan=False, description="As `Date.now()` gives it.")


@router.post("/api/clock", summary="Give a station with no network time a browser's", dependencies=[NEEDS_TOKEN])
def clock(appliance: OwnAppliance, time: BrowserTime) -> JsonReply:
    """A page does so when `/api/access` has `wants_time`. The first is taken, until network time comes."""
    return JsonReply({"taken": appliance.machine.clock.hear(time.epoch_ms / 1000)})


@_owners.get("", summary="The version, and the settings that Setup can change")
def overview(appliance: OwnAppliance) -> JsonReply:
    """A secret setting has no `value`; `set` says whether there is one."""
    fields = {
        "version": version("dicestation"),
        "own_machine": appliance.wifi is not None,
        "settings": setup_form.shown(appliance.settings),
        "webcams": plugged_in(),
    }
    return JsonReply(fields, headers=PRIVATE)


@_owners.post("/settings", summary="Save settings, and restart with them")
def save(appliance: OwnAppliance, changes: Changes, request: Request) -> JsonReply:
    with _refusing(400):
        settings = setup_form.changed(appliance.settings, changes.settings)
    station: Station = request.app.state.station
    if paused := station.status.current.paused:
        raise HTTPException(409, f"{paused}; finish or cancel that first, since saving restarts the station")
    with _saving, _refusing(507):
        if station.restarting.is_set():  # these would take the place of what has just been saved
            raise HTTPException(409, "the station is restarting; save again in a moment")
        setup_form.save(settings)
        station.restart()
    return JsonReply({"restarting": True})


@_owners.post("/tests/{part}", summary="Try a part, with changes that are not saved")
def try_part(
    appliance: OwnAppliance, view: View, part: Literal["camera", "mains", "broker", "discord", "pins"], changes: Changes
) -> JsonReply:
    """Replies with one of doctor's findings. Discord's test posts a message."""
    from station.doctor.trials import Trial  # doctor's drawn scenes are slow to import

    with _refusing(400):
        trial = Trial(appliance, view.state(), setup_form.changed(appliance.settings, changes.settings))
    with _one_at_a_time():
        return JsonReply(vars(getattr(trial, part)()))


@_owners.post("/doctor", summary="Doctor's findings")
def doctor(appliance: OwnAppliance, view: View) -> JsonReply:
    from station.doctor.examination import examine

    with _one_at_a_time():
        findings = examine(appliance.settings, _hardware(appliance, view.state()))
        return JsonReply({"findings": [vars(each) for each in findings]})


@_owners.get("/report", summary="Doctor's report, as a zip file", response_class=Response)
def report(appliance: OwnAppliance, view: View) -> Response:
    from station.doctor.examination import examine
    from station.doctor.report import suggested_name, write_report

    settings, hardware, file = appliance.settings, _hardware(appliance, view.state()), io.BytesIO()
    with _one_at_a_time():
        write_report(settings, hardware, list(examine(settings, hardware)), file)
    headers = PRIVATE | {"Content-Disposition": f'attachment; filename="{suggested_name(settings)}"'}
    return Response(file.getvalue(), media_type="application/zip", headers=headers)


@_owners.get("/camera", summary="The camera's modes and speed")
def camera(appliance: OwnAppliance) -> JsonReply:
    return JsonReply(appliance.camera.facts())


def _own_machine(appliance: OwnAppliance) -> WifiService:
    if appliance.wifi is None:
        raise HTTPException(409, NOT_ITS_OWN)
    return appliance.wifi


OwnWifi = Annotated[WifiService, Depends(_own_machine)]


@_owners.get("/wifi", summary="The connections, the networks in reach, and the last attempt to join one")
def networks(wifi: OwnWifi) -> JsonReply:
    with _refusing(503):
        fields = {
            "connections": [{**vars(link), "hotspot": link.is_hotspot} for link in wifi.connections()],
            "nearby": [vars(network) for network in wifi.nearby()],
            "attempt": wifi.attempt and vars(wifi.attempt),
        }
    return JsonReply(fields, headers=PRIVATE)


@_owners.post("/wifi", summary="Join a Wi-Fi network", status_code=202)
def join(wifi: OwnWifi, network: Network) -> JsonReply:
    """It replies before it tries. If that fails, the station goes back to the connection that it had."""
    with _refusing(400):
        wifi.join(network.ssid, network.password)
    return JsonReply({"joining": network.ssid}, 202)


@_owners.get("/hotspot.svg", summary="The QR code of the station's own Wi-Fi", response_class=Response)
def hotspot_code(wifi: OwnWifi) -> Response:
    if wifi.hotspot is None:
        raise HTTPException(404, "this station makes no Wi-Fi of its own; run deploy/install.sh --hotspot")
    return qr_reply(wifi.hotspot.code)


@_owners.post("/power", summary="Restart the station, or reboot or shut down its machine")
def power(appliance: OwnAppliance, asked: Power, request: Request) -> JsonReply:
    if asked.action == "restart":
        request.app.state.station.restart()
    else:
        _own_machine(appliance)
        with _refusing(503):
            appliance.machine.switch_power("reboot" if asked.action == "reboot" else "poweroff")
    return JsonReply({"action": asked.action})


router.include_router(_owners)


def _hardware(appliance: Appliance, state: dict[str, Any]) -> "Hardware":
    from station.doctor.hardware import in_running_station

    return in_running_station(appliance.settings, state, appliance.camera.facts())


@contextlib.contextmanager
def _refusing(status: int) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise HTTPException(status, describe(error)) from None  # or JsonRoute takes it for bad JSON


@contextlib.contextmanager
def _one_at_a_time() -> Iterator[None]:
    if not _trying.acquire(blocking=False):
        raise HTTPException(429, "another test is running; try again in a moment")
    try:
        yield
    finally:
        _trying.release()
