"""A hall of simulated stations on one Mosquitto, each rolling once a second: from publishing to painted in Chromium.

Each has its own connection, and publishes a real station's `roll` and `state` for a throw of five dice.
"""

import argparse
import contextlib
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import paho.mqtt.client as paho
import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from tests.support.browser import SCREEN, Visitor, chromium
from tests.support.mosquitto import Mosquitto
from tests.support.stations import land, running_station

TARGET_MS = 250

# A callback posted from an animation frame runs once that frame has been painted. A roll that was replaced before
# any frame showed it is not counted.
TIME_PAINTS = """
  window.painted = {};
  new MutationObserver(() => requestAnimationFrame(() => {
    const cards = [...document.querySelectorAll("#tables > li")];
    const showing = cards.map(({ dataset }) => `${dataset.station}/${dataset.roll}`);
    setTimeout(() => showing.forEach((key) => (painted[key] ??= Date.now())));
  })).observe(document, { childList: true, subtree: true });
"""


def sample_state(folder):
    with running_station(folder) as station:
        station.submit({"type": "start", "game": "tooth-and-claw", "check": "challenge", "params": {"dice": 5}})
        land(station, [("d6", value, "red") for value in (1, 2, 3, 5, 6)])
        return station.state()


def connect(name, port):
    client = paho.Client(paho.CallbackAPIVersion.VERSION2, name)
    client.connect("127.0.0.1", port)
    client.loop_start()
    client.publish(f"dicestation/{name}/status", "online", qos=1, retain=True)
    return client


def play(clients, state, seconds):
    """Returns when each roll was published."""
    phases = dict(zip(clients, np.random.default_rng(0).random(len(clients)).tolist(), strict=True))
    began_s, published_s = time.time(), {}
    for number in range(1, seconds + 1):
        for name in sorted(clients, key=phases.get):
            time.sleep(max(0.0, began_s + number - 1 + phases[name] - time.time()))
            roll = state["last"] | {
                "id": number,
                "station": name,
                "outcome": {"successes": number % 6, "success": True},
            }
            published_s[f"{name}/{number}"] = time.time()
            clients[name].publish(f"dicestation/{name}/roll", json.dumps(roll), qos=1)
            now = state | {"station": name, "last": roll}
            clients[name].publish(f"dicestation/{name}/state", json.dumps(now), qos=1, retain=True)
    return published_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stations", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Mosquitto(folder) as broker, chromium() as browser:
        state = sample_state(Path(folder))
        command = [sys.executable, "-m", "station", "display", "--mqtt", broker.url, "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as display:
            clients = {f"table-{n + 1}": connect(f"table-{n + 1}", broker.port) for n in range(options.stations)}
            try:
                with Visitor(browser, re.search(r"http://\S+", display.stderr.readline())[0], SCREEN) as wall:
                    wall.page.add_init_script(TIME_PAINTS)
                    wall.open("/").locator("#tables > li").nth(options.stations - 1).wait_for()
                    process = psutil.Process(display.pid)
                    process.cpu_percent()
                    published_s = play(clients, state, options.seconds)
                    load, memory_mb = process.cpu_percent(), process.memory_info().rss / 1e6
                    last_rolls = f'#tables > [data-roll="{options.seconds}"]'
                    with contextlib.suppress(PlaywrightTimeout):  # then they count as never shown
                        wall.page.locator(last_rolls).nth(options.stations - 1).wait_for()
                    time.sleep(1)
                    painted = wall.page.evaluate("painted")
            finally:
                display.terminate()
                for client in clients.values():
                    client.disconnect()

    delays_ms = [painted[key] - 1000 * at for key, at in published_s.items() if key in painted]
    median, most = np.percentile(delays_ms, [50, 95])
    print(f"{options.stations} stations, {len(published_s)} rolls, {len(published_s) - len(delays_ms)} never shown")
    print(
        f"Shown: median {median:.0f} ms, 95% within {most:.0f} ms (target {TARGET_MS}), slowest {max(delays_ms):.0f} ms"
    )
    print(f"The display process: {load:.0f}% of a core, {memory_mb:.0f} MB")


if __name__ == "__main__":
    main()
