"""Draw the manual's pictures of the pages, from the table of `tests.support.fight` and rendered dice.

python -m tests.screenshots [FOLDER]
"""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image

from station.runtime.assembly import Parts
from tests.support.browser import PHONE, SCREEN, Visitor, chromium
from tests.support.fight import as_game_master, game_masters_page, seated_as, set_up_fight
from tests.support.sites import Easel, serving
from vision.scenes.dice.tray import Tray

IMAGES = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "images"
LAPTOP = {"width": 1366, "height": 768}


def save(device, path, name, drawn="#result .roll"):
    page = device.open(path) if drawn.startswith("#") else device.page
    page.locator(drawn).first.wait_for()
    page.wait_for_timeout(2000)  # for the photo and the fonts
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=20_000).save(IMAGES / name, optimize=True)


def main():
    camera = Parts(source=Easel(Tray(0, (960, 540)).floor).source)
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder), parts=camera) as site, chromium() as browser:
        set_up_fight(site.http)
        send = as_game_master(site.http)
        site.claim(Rogue="blue")
        send("start", player="Wizard", label="Fireball", game="d20", check="damage", params={"notation": "6d6"})
        site.land(*[("d6", face, "red") for face in (6, 4, 5, 2, 6, 3)])
        with Visitor(browser, site.url, LAPTOP) as laptop:
            save(laptop, game_masters_page(site.http), "game-master.png")

        send("cancel", request="saves")
        send("cancel")
        for _ in range(8):  # back to the Rogue
            send("next-turn", request="initiative", by=-1)
        attack = {"modifier": 7, "damage": "1d6+3", "target": 13, "mode": "advantage"}
        send("start", player="Rogue", label="Shortbow", game="d20", check="attack", params=attack)
        site.land(("d20", 8, "blue"), ("d20", 17, "blue"))
        with Visitor(browser, site.url, SCREEN, device_scale_factor=0.75) as screen:
            save(screen, "/", "screen.png")
        with Visitor(browser, site.url, PHONE, device_scale_factor=1.5) as phone:
            save(seated_as(phone, "Rogue"), "/phone", "phone.png")
        with Visitor(browser, site.url, {"width": 1100, "height": 660}) as laptop:
            laptop.page.goto("/setup/overlay")
            save(laptop, None, "overlay.png", "iframe")


if __name__ == "__main__":
    main()
