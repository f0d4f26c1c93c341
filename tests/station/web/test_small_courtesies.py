"""What people expect without being told: faces as printed, a question before a loss, a button where one is needed."""

from playwright.sync_api import expect

from tests.support.browser import PHONE, SCREEN, tap
from tests.support.sites import serving
from tests.support.stations import watching


def test_a_percentile_units_die_shows_0_as_it_is_printed(site, visit):
    with visit(site.url, PHONE) as phone:
        page = phone.open("/phone")
        site.land(("d%", 40, "red"), ("d10", 10, "red"))
        expect(page.locator("#result .figure")).to_have_text("40")
        expect(page.locator("#result .die text")).to_have_text(["40", "0"])
        assert sorted(page.locator("#picture .mark text").all_text_contents()) == ["0", "40"]
        page.get_by_label("Correct the red d10 showing 0").click()
        expect(page.locator(".keypad [aria-pressed=true]")).to_have_text("0")
        tap(phone, "Close")

        site.land(("d10", 10, "red"))
        expect(page.locator("#result .die text")).to_have_text(["10"])


def test_the_demo_throws_from_any_page_that_asks_for_dice_and_cancelling_a_calibration_asks_first(tmp_path, visit):
    with serving(tmp_path, demo=True, demo_pause_s=0) as site, visit(site.url, PHONE) as phone:
        watching(site.station)
        site.send("claim", player="Ann")
        page = phone.open("/players")
        tap(phone, "Throw")
        expect(page.locator(".swatch")).to_be_visible()

        page = phone.open("/setup/camera")
        expect(page.locator("#demo-throw")).to_be_visible()
        tap(phone, "Start calibrating", "Cancel")
        expect(page.get_by_role("dialog", name="Stop calibrating?")).to_be_visible()
        assert not site.station.state()["calibration"]["finished"]
        tap(phone, "Stop calibrating")
        expect(page.locator("#wizard")).to_be_hidden()


def test_the_overlays_options_are_set_on_a_page_whose_address_works(site, visit):
    for player in ("Ann", "Bo"):
        site.send("add-player", player=player)
    with visit(site.url, SCREEN) as laptop:
        page = laptop.open("/setup/overlay")
        samples = page.frame_locator("#preview").locator(".card")
        expect(samples).to_have_count(3)
        page.get_by_label("Corner").select_option("Top right")
        page.get_by_label("Rolls at once").fill("2")
        page.get_by_label("Bo", exact=True).check()
        expect(samples.locator(".who")).to_have_text(["Bo", "Bo"])
        laptop.audit()
        address = page.locator("#address").inner_text()
        assert address.endswith("/overlay?corner=top-right&rolls=2&player=Bo")

        cards = laptop.open(address).locator(".card")
        for player in ("Ann", "Bo"):
            site.send("answer", player=player, answer=[4])
        expect(cards.locator(".who")).to_have_text(["Bo"])
