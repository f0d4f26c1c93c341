"""Make the pictures of the screen and a phone in docs/images, from `dicestation run --demo`.

    python -m tests.screenshots

The demo's throws are random, so look at the pictures before committing them.
"""

import io
import tempfile
import time
from pathlib import Path

from PIL import Image

from tests.support.browser import PHONE, SCREEN, Visitor, chromium
from tests.support.mosquitto import wait_until
from tests.support.processes import StationProcess
from tests.support.stations import last_id

IMAGES = Path(__file__).parents[1] / "docs" / "images"
PRESETS = {"Attack": "2d20kh+5", "Damage": "d8+2d6+3"}
TRIES = 20
PATIENCE_S = 120


def obey(station, type_, /, **fields):
    station.send(type_, **fields).raise_for_status()


def state_once(station, condition):
    def look():
        time.sleep(0.3)
        state = station.state()
        return condition(state) and state

    return wait_until(look, PATIENCE_S)


def roll(station, player, game, check, params, handsome=lambda outcome: True, label=None):
    """Throw until a roll comes with no question, and is handsome."""
    for _ in range(TRIES):
        obey(station, "cancel")
        obey(station, "start", player=player, game=game, check=check, params=params, label=label)
        before = last_id(state_once(station, lambda now: now["awaiting"][0]["odds"]))
        obey(station, "demo-throw")
        state = state_once(
            station,
            lambda now, before=before: last_id(now) != before or now["questions"] or now["awaiting"][0]["begun"],
        )
        if last_id(state) != before and handsome(state["last"]["outcome"]):
            return
    raise SystemExit(f"no handsome roll of {game} {check} in {TRIES} throws")


def save(device, path, name):
    page = device.open(path)
    page.locator("#picture .mark").first.wait_for()
    page.evaluate("Object.assign(new Image(), {src: document.querySelector('#picture image').href.baseVal}).decode()")
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=20_000).save(IMAGES / name, optimize=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "station.toml")).write_text("demo_pause_s = 0\n")
        with StationProcess(Path(folder), "--demo", "--config", config) as station, chromium() as browser:
            url = str(station.http.base_url)
            for player in ("Bard", "Rogue", "Ranger"):
                obey(station, "add-player", player=player)
            for name, notation in PRESETS.items():
                preset = {"game": "dice", "check": "roll", "params": {"notation": notation}}
                obey(station, "save-preset", player="Rogue", name=name, **preset)

            roll(station, "Bard", "supercity", "unopposed", {"dice": 4, "difficulty": 10})
            roll(station, "Ranger", "dice", "roll", {"notation": "4d6dl"})
            roll(
                station,
                "Rogue",
                "dice",
                "roll",
                {"notation": PRESETS["Attack"]},
                lambda got: got["total"] >= 15,
                "Attack",
            )
            with Visitor(browser, url, PHONE, device_scale_factor=1.5) as phone:
                phone.page.add_init_script("""localStorage.setItem("dicestation.player", '"Rogue"')""")
                save(phone, "/phone", "phone.png")

            roll(station, "Rogue", "dice", "roll", {"notation": PRESETS["Damage"]}, label="Damage")
            roll(station, "Ranger", "tooth-and-claw", "challenge", {"dice": 7}, lambda got: got["successes"] >= 3)
            with Visitor(browser, url, SCREEN, device_scale_factor=0.75) as screen:
                save(screen, "/", "screen.png")


if __name__ == "__main__":
    main()
