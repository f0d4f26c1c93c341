"""Dice that are settling, and dice that were set down, on the screen and on a phone."""

import pytest
from playwright.sync_api import expect

from station.tracking.events import SetDown, Settling
from tests.support.browser import PHONE, SCREEN
from vision.dice.values import Die, Doubt

DICE = Die("d6", 5, "red", (0, 0, 9, 9), 0.99), Die("d20", 17, "blue", (20, 0, 9, 9), 0.5, Doubt.COCKED)


@pytest.mark.parametrize(("path", "size"), [("/", SCREEN), ("/phone", PHONE)], ids=["screen", "phone"])
def test_settling_dice_take_the_last_results_place_and_a_die_set_down_can_be_counted(site, visit, path, size):
    site.land(("d6", 2, "red"))
    with visit(site.url, size) as device:
        page = device.open(path)
        expect(page.locator("#result [data-roll='1']")).to_be_visible()
        site.station.pipeline.handle(Settling(DICE))
        expect(page.locator("#settling .die-shape")).to_have_text(["5", "?"])
        expect(page.locator("#result [data-roll='1']")).to_be_hidden()
        device.audit()

        site.station.pipeline.handle(Settling(()))
        site.station.pipeline.handle(SetDown((7,)))
        expect(page.locator("#result [data-roll='1']")).to_be_visible()
        expect(page.locator("#set-down")).to_contain_text("A die was set down, not thrown.")
        device.audit()
        page.route("**/api/commands", lambda route: route.fulfill(json={"ok": True, "rolls": []}))
        with page.expect_request("**/api/commands") as sent:
            page.get_by_role("button", name="Count it").click()
        assert sent.value.post_data_json["type"] == "count-it"
        site.station.pipeline.handle(SetDown(()))
        expect(page.locator("#set-down")).to_be_hidden()
