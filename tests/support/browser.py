"""Headless Chromium, and pages that fail their test on a console error or a request to anywhere else.

With a folder named in SCREENSHOTS, each page that is audited is also saved there, to be looked at.
"""

import contextlib
import os
import shutil
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 390, "height": 844}
SCREEN = {"width": 1920, "height": 1080}
PATIENCE_MS = 30_000
FLAGS = [
    "--disable-gpu",
    "--font-render-hinting=none",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]

BROKEN_WORDS = """() => {
  const [texts, broken] = [document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), []];
  for (let text; (text = texts.nextNode()); ) {
    if (text.parentElement.closest("code, svg, .unseen")) continue;
    for (const word of text.data.matchAll(/(?<!\\p{L})\\p{L}{2,14}(?!\\p{L})/gu)) {
      const range = new Range();
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map(({top}) => Math.round(top))).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


@contextlib.contextmanager
def chromium(*flags):
    # The headless shell draws no window round its pages, and takes a fifth of the time to open one.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("Chromium is not installed; put it on PATH or name it in CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*FLAGS, *flags])
        yield browser
        browser.close()


class Visitor:
    """One device. Use in a `with`, which fails on console errors, uncaught exceptions and outside requests."""

    def __init__(self, browser, site, size, headers=None, **options):
        self.faults = []
        self.context = browser.new_context(viewport=size, extra_http_headers=headers or {}, base_url=site, **options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(f"uncaught: {error}"))
        self.page.on(
            "request",
            lambda sent: sent.url.removeprefix("blob:").startswith(site) or self.faults.append(f"outside: {sent.url}"),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        faults = list(self.faults)
        self.context.close()
        assert not faults, faults

    def open(self, path):
        self.page.goto(path)
        expect(self.page.locator("html")).to_have_attribute("data-link", "live")
        return self.page

    def forgive(self, text):
        """Chromium logs every refusal and lost connection; this takes back those that a test caused on purpose."""
        self.faults[:] = [fault for fault in self.faults if text not in fault]

    def audit(self):
        """No serious axe-core finding, nothing that sticks out sideways, and no word broken across lines."""
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{self.page.viewport_size['width']}-{time.time():.1f}.png")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(Axe().axe_script)
        found = self.page.evaluate("axe.run({resultTypes: ['violations']}).then((results) => results.violations)")
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]] == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"
        assert self.page.evaluate(BROKEN_WORDS) == []


def tap(visitor, *buttons):
    """Press buttons by their names, in the open dialog if there is one that has them."""
    for name in buttons:
        visitor.page.get_by_role("button", name=name, exact=True).last.click()


def double_tap(phone, button, between):
    """The second tap comes once the first has changed what lies under the finger. The page's clock stands still."""
    button.click(trial=True)
    box = button.bounding_box()
    spot = box["x"] + box["width"] - 12, box["y"] + box["height"] / 2
    phone.page.clock.pause_at(phone.page.evaluate("Date.now()") / 1000 + 1)
    phone.page.touchscreen.tap(*spot)
    between()
    phone.page.mouse.click(*spot)
    phone.page.clock.resume()
