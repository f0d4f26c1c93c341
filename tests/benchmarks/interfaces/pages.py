"""From asking for a page to the frame in which its data is painted, in a Chromium that is slowed fourfold.

Each visit is a device's first, so nothing is cached.
"""

import json
from statistics import median

from tests.benchmarks.interfaces.tables import PLAYER
from tests.benchmarks.interfaces.timing import Timing
from tests.support.browser import PHONE, SCREEN, Visitor, chromium
from tests.support.fight import game_masters_page, seated_as

SLOWDOWN = 4
REPEATS = 3

# For each page: its screen, and something that is there only once the station's data has been drawn.
PAGES = {
    "/": (SCREEN, "#recent li"),
    "/phone": (PHONE, "#result .roll"),
    "/gm": (PHONE, "#result .roll"),
    "/players": (PHONE, "#players .card"),
    "/history": (PHONE, "#rolls li"),
    "/fairness": (PHONE, "#reports > *"),
    "/setup": (PHONE, "#health dl"),
}

# A callback posted from an animation frame runs once that frame has been painted.
TIME_PAINT = """
  window.paintedMs = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(%s)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { childList: true, subtree: true });
  });
"""


def paint_ms(browser, table, path):
    size, drawn = PAGES[path]
    http = table.station.http
    with Visitor(browser, str(http.base_url), size) as device:
        page = seated_as(device, PLAYER).page
        page.add_init_script(TIME_PAINT % json.dumps(drawn))
        device.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
        page.goto(game_masters_page(http) if path == "/gm" else path, wait_until="commit")
        return page.evaluate("paintedMs")


def times(table):
    with chromium() as browser:
        return [
            Timing(f"`{path}`", table.description, median(paint_ms(browser, table, path) for _ in range(REPEATS)))
            for path in PAGES
        ]
