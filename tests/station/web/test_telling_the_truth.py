"""Pages say what the station is really doing, in a player's words."""

import numpy as np
from playwright.sync_api import expect

from station.runtime.assembly import Parts
from tests.station.web.test_forms import pick
from tests.support.browser import PHONE, tap
from tests.support.mosquitto import wait_until
from tests.support.sites import FROM_ELSEWHERE, Easel, serving


def test_every_page_shows_that_the_camera_is_taken_and_has_a_way_out(tmp_path, visit):
    camera = Easel(np.full((240, 320, 3), 90, np.uint8), fps=4)
    with serving(tmp_path, parts=Parts(source=camera.source)) as site, visit(site.url, PHONE) as phone:
        wait_until(lambda: site.station.state()["camera"]["status"] == "watching")
        page = phone.open("/setup")
        expect(page.locator("#health")).to_contain_text("not calibrated")
        site.send("calibrate", action="start")
        for path in ("/players", "/history", "/fairness", "/setup/dice", "/setup/spheres", "/docs", "/", "/phone"):
            expect(phone.open(path).locator("#mode")).to_contain_text("being calibrated")
        expect(page.locator(".prompt")).to_have_text("Throws are not read")
        expect(page.locator("#result .figure")).to_have_text("The camera is busy")
        phone.audit()
        tap(phone, "Stop calibrating", "Stop and play")
        expect(page.locator(".prompt")).to_have_text("Throw any dice")

        site.send("teach-sphere", action="start", owner="Ann")
        expect(page.locator("#mode")).to_contain_text("Ann's sphere is being taught")
        tap(phone, "Stop teaching")
        expect(page.locator("#mode")).to_be_empty()


def test_a_check_is_shown_and_refused_in_its_labels_and_an_old_score_is_called_old(site, visit):
    with visit(site.url, PHONE) as phone:
        page = phone.open("/phone")
        expect(page.locator(".prompt")).to_have_text("Throw any dice, then photograph them")
        site.start("excelsior", "opposed", dice=3, against=2, against_mag=1)
        expect(page.locator("#awaiting")).to_contain_text("Opponent's Action dice: 2 · Opponent's Mag dice: 1")
        site.start("foul-blood", "psyche", psyche=9, builds=False)
        site.send("answer", answer=[{"value": 6, "colour": "red"}, {"value": 1, "colour": "white"}])
        expect(page.locator("#result .settings")).to_have_text(
            "A failure builds the volcano: no · Before this roll, Psyche: 9"
        )
        form = pick(phone, "excelsior", "opposed")
        for pool in form.get_by_role("spinbutton").all():
            pool.fill("1")
        form.get_by_label("Opponent's Mag dice", exact=True).fill("-1")
        expect(page.locator(".preview")).to_contain_text("“Opponent's Mag dice” must be")

        phone.open("/history?evening=yesterday")
        expect(page.locator("#toast")).to_have_text("An evening is a date such as 2026-12-24, not 'yesterday'")
        phone.forgive("status of 400")


def test_an_old_code_says_that_it_was_renewed(site, visit):
    with visit(site.url, PHONE, headers=FROM_ELSEWHERE) as phone:
        phone.page.goto("/join?token=of-last-week")
        expect(phone.page.locator("main")).to_contain_text("code was renewed")


def test_the_history_keeps_its_page_and_its_filters_current(site, visit):
    for _ in range(41):
        site.send("answer", answer=[1], player="Ann")
    with visit(site.url, PHONE) as phone:
        page = phone.open("/history?player=ann")
        first, players = page.locator("#rolls > li").first, page.get_by_role("combobox", name="Player")
        expect(players).to_have_value("Ann")
        for top in ("21", "1"):
            tap(phone, "Older")
            expect(first).to_have_attribute("data-roll", top)
        page.reload()
        expect(first).to_have_attribute("data-roll", "1")
        assert page.locator("#csv").get_attribute("href") == "/api/export.csv?player=Ann"
        tap(phone, "Newer")
        expect(first).to_have_attribute("data-roll", "21")

        site.send("answer", answer=[1], player="Bo")
        expect(players.locator("option")).to_have_text(["Everyone", "Ann", "Bo"])
        expect(page.get_by_role("combobox", name="Evening")).to_contain_text("42 rolls")
