"""The station's discovery, event and buttons on the real Home Assistant. home-assistant.sh runs this in its Python.

Home Assistant runs in this process, with its MQTT and automation integrations and no web server.
"""

import asyncio
import contextlib
import importlib.util
import json
import logging
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
PATIENCE_S = 60
ROLL, RESULT, AWAITING, TURN, GOLD, UNDO, CANCEL = (
    f"{platform}.dice_station_table_{name}"
    for platform, name in [
        ("event", "roll"),
        ("sensor", "last_result"),
        ("sensor", "awaiting"),
        ("sensor", "turn"),
        ("sensor", "ann_gold"),
        ("button", "undo"),
        ("button", "cancel"),
    ]
)


def requirements():
    """Of the integrations that are loaded or imported. Home Assistant would otherwise install them as it went."""
    components = Path(importlib.util.find_spec("homeassistant").origin).with_name("components")
    found, domains = set(), ["mqtt", "automation", "hassio"]
    for domain in domains:
        manifest = json.loads((components / domain / "manifest.json").read_text())
        found.update(manifest.get("requirements", []))
        domains += [each for each in manifest.get("dependencies", []) if each not in domains]
    return sorted(found)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


async def until(what, condition):
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_S):
            while not condition():
                await asyncio.sleep(0.05)
            print(f"ok  {what}", flush=True)
            return
    raise AssertionError(what)


async def start_home_assistant(folder, port):
    import yaml
    from homeassistant import auth, bootstrap, config_entries, core, loader, setup

    (folder / "configuration.yaml").touch()
    hass = core.HomeAssistant(str(folder))
    loader.async_setup(hass)
    hass.config.skip_pip = True
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    hass.config.components.update({"http", "file_upload", "websocket_api"})  # taken as loaded, so no port is opened
    documented = yaml.safe_load(
        re.search(r"```yaml\n(.*?)```", (CHECKOUT / "docs/reference/mqtt.md").read_text(), re.DOTALL)[1]
    )
    on_any_roll = {
        "triggers": [{"trigger": "event.received", "target": {"entity_id": ROLL}, "options": {"event_type": ["roll"]}}],
        "actions": [{"action": "check.count"}],
    }
    assert await setup.async_setup_component(hass, "homeassistant", {})
    await hass.async_start()
    entry = config_entries.ConfigEntry(
        domain="mqtt",
        title="Mosquitto",
        data={"broker": "127.0.0.1", "port": port, "protocol": "5"},
        options={},
        source="user",
        version=2,
        minor_version=1,
        unique_id=None,
        discovery_keys={},
        subentries_data=None,
    )
    await hass.config_entries.async_add(entry)
    assert entry.state is config_entries.ConfigEntryState.LOADED, entry.reason
    assert await setup.async_setup_component(hass, "automation", {"automation": [documented, on_any_roll]})
    return hass, entry


async def check(station_python, folder, port):
    from homeassistant.components import mqtt
    from homeassistant.const import __version__

    def station():
        flags = ["--source", "none", "--port", 0, "--data", folder / "data", "--mqtt", f"mqtt://127.0.0.1:{port}"]
        return running(station_python, "-m", "station", "run", *flags, cwd=CHECKOUT, stdout=subprocess.DEVNULL)

    def shows(entity, text):
        return (state := hass.states.get(entity)) is not None and re.search(text, state.state)

    def event():
        return hass.states.get(ROLL).attributes

    async def send(**command):
        await mqtt.async_publish(hass, "dicestation/table/command", json.dumps(command), qos=1)

    async def press(button):
        await hass.services.async_call("button", "press", {"entity_id": button}, blocking=True)

    hass, entry = await start_home_assistant(folder, port)
    counted, flashes = [], []
    hass.services.async_register("check", "count", counted.append)
    hass.services.async_register("light", "turn_on", flashes.append)
    try:
        with station():
            await until(f"Home Assistant {__version__} discovers the station", lambda: shows(AWAITING, "^[A-Z]"))
            await until(
                "with its seven entities", lambda: len(hass.states.async_all(("event", "sensor", "button"))) == 7
            )
            await send(type="start", game="dice", check="roll", params={"notation": "d20+1"})
            await until("Awaiting shows the prompt", lambda: shows(AWAITING, "d20"))
            for number, face in enumerate((7, 7, 20), start=1):
                await send(type="answer", answer=[face])
                await until(f"roll {number} fires event.received", lambda count=number: len(counted) == count)
                assert (event()["event_type"], event()["id"], event()["total"]) == ("roll", number, face + 1), event()
            await until("Last result shows it", lambda: shows(RESULT, "21"))
            await until("the manual's automation fires on the natural 20 alone", lambda: len(flashes) == 1)
            await press(UNDO)
            await until("Undo undoes it", lambda: event()["event_type"] == "undo" and shows(RESULT, r"\b8\b"))
            await press(CANCEL)
            await until("Cancel ends the check", lambda: not shows(AWAITING, "d20"))
        await until("a stopped station is unavailable", lambda: shows(ROLL, "unavailable"))
        with station():
            await until("it comes back", lambda: shows(RESULT, r"\b8\b"))
            await hass.config_entries.async_reload(entry.entry_id)
            await until("also after MQTT is reloaded", lambda: shows(RESULT, r"\b8\b"))
            await send(type="answer", answer=[3])
            await until("a new roll is heard", lambda: event().get("id") == 4)
            await send(type="add-player", player="Ann")
            await send(type="set-counter", player="Ann", counter="Gold", value=7)
            await send(type="adjust", player="Ann", counter="Gold", by=-2)
            await until("a counter is a sensor", lambda: shows(GOLD, "^5$"))
            assert hass.states.get(GOLD).attributes["player"] == "Ann" and hass.states.get(RESULT).attributes["id"] == 4
            await send(type="request", game="dice", check="roll", params={"notation": "d20"}, players=["Ann"])
            await until("Turn names who throws next", lambda: shows(TURN, "^Ann$"))
            await send(type="remove-counter", player="Ann", counter="Gold")
            await until("a removed counter goes", lambda: hass.states.get(GOLD) is None)
            await hass.config_entries.async_reload(entry.entry_id)
            await until("and stays gone", lambda: shows(TURN, "^Ann$") and hass.states.get(GOLD) is None)
            await hass.async_block_till_done()
            assert (len(counted), len(flashes)) == (4, 1), "an automation fired with no roll"
    finally:
        await hass.async_stop()


def main(station_python):
    complaints = []
    listener = logging.Handler(logging.WARNING)
    listener.emit = complaints.append
    logging.basicConfig(level=logging.WARNING)
    for name in ("homeassistant.components", "homeassistant.helpers.template"):
        logging.getLogger(name).addHandler(listener)
    mosquitto = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin") or sys.exit("install mosquitto first")
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, running(mosquitto, "-p", port, stderr=subprocess.DEVNULL):
        asyncio.run(check(station_python, Path(folder), port))
    assert not complaints, "Home Assistant logged the warnings above"
    print("ok  Home Assistant logged no warning")


if __name__ == "__main__":
    if sys.argv[1] == "--requirements":
        print("\n".join(requirements()))
    else:
        main(sys.argv[1])
