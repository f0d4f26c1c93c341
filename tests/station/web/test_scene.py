"""A scene from the game master's page, with the table's screen and a player's phone looking on."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, SCREEN, tap
from tests.support.mosquitto import Subscriber, wait_until
from tests.support.sites import FROM_ELSEWHERE, serving

COUNT_TAPS = "addEventListener('click', () => (window.taps = (window.taps ?? 0) + 1), true)"
MARKUP = "<img src=x onerror=alert(1)>"


def rows(page):
    return page.locator(".board li")


def as_game_master(site, device):
    device.page.add_init_script(COUNT_TAPS)
    page = device.open(f"/gm#key={site.http.get('/api/access/gm').json()['gm_token']}")
    assert "key" not in page.url
    expect(page.get_by_role("button", name="Roll in secret")).to_be_visible()
    return page


@pytest.mark.parametrize("size", [PHONE, SCREEN], ids=["phone", "television"])
def test_everyone_rolls_initiative_takes_the_game_master_one_tap_and_the_players_none(site, visit, size):
    site.claim(Ann="red", Bo="blue", Cy="green")
    site.send("save-preset", player="Bo", name="Initiative", game="dice", check="roll", params={"notation": "1d20+7"})
    with (
        visit(site.url, size, FROM_ELSEWHERE) as master,
        visit(site.url, SCREEN) as screen,
        visit(site.url, PHONE) as phone,
    ):
        phone.open("/phone").get_by_role("combobox", name="Who are you?").select_option("Bo")
        screen.open("/")
        page = as_game_master(site, master)
        tap(master, "Everyone rolls initiative")
        expect(phone.page.locator(".prompt")).to_contain_text("Bo: Initiative. Throw one d20")
        expect(phone.page.locator("#owing li")).to_have_text(["Initiative"])
        expect(rows(screen.page)).to_have_text(["Annto roll", "Boto roll", "Cyto roll"])
        site.land(("d20", 9, "blue"), ("d20", 12, "red"))
        expect(rows(screen.page)).to_have_text(["Bo16", "Ann12", "Cyto roll"])
        expect(phone.page.locator("#owing li")).to_have_count(0)
        site.land(("d20", 19, "green"))
        for device in (master, screen, phone):
            expect(rows(device.page)).to_have_text(["Cy19", "Bo16", "Ann12"])
        assert page.evaluate("taps") == 1

        for name in ("Cy", "Bo"):
            tap(master, "Next")
            expect(screen.page.locator(".board [aria-current]")).to_contain_text(name)
        expect(screen.page.locator(".board button")).to_have_count(0)
        expect(rows(screen.page).last).to_be_in_viewport(ratio=1)
        for device in (master, screen, phone) if size is PHONE else (master,):
            device.audit()


def test_a_group_save_with_creatures_and_then_a_secret_roll(site, visit):
    site.claim(Ann="red", Bo="blue")
    with visit(site.url, PHONE, FROM_ELSEWHERE) as master, visit(site.url, SCREEN) as screen:
        screen.open("/")
        page = as_game_master(site, master)
        tap(master, "Ask for rolls…")
        form = page.get_by_role("dialog")
        form.get_by_label("What for").fill(MARKUP)
        form.get_by_label("Bo", exact=True).uncheck()
        tap(master, "Add creatures")
        for name, value in (("Name", "Goblin"), ("How many", "2"), ("Modifier", "2"), ("Pass mark, if any", "12")):
            form.get_by_label(name, exact=True).fill(value)
        master.audit()
        tap(master, "Ask")
        expect(screen.page.locator(".board h2")).to_have_text(MARKUP)
        site.land(("d20", 10, "black"), ("d20", 10, "black"), ("d20", 11, "red"))
        expect(rows(screen.page)).to_have_text(["Goblin 1✓Pass12", "Goblin 2✓Pass12", "Ann✕Fail11"])
        screen.audit()
        tap(master, f"Close {MARKUP}")
        expect(rows(screen.page)).to_have_count(0)

        tap(master, "Roll in secret")
        expect(screen.page.locator(".prompt")).to_have_text("The game master is rolling in secret")
        site.land(("d20", 17, "black", "unclear"))
        expect(page.locator("#question image")).to_have_attribute("href", re.compile("^blob:"))
        master.audit()
        expect(screen.page.locator("#question")).to_be_hidden()
        tap(master, "17")
        expect(page.locator("#result .figure")).to_have_text("17")
        expect(screen.page.locator("#result .figure")).to_have_text("Secret roll")
        assert "17" not in screen.page.locator("main").inner_text()
        master.audit()
        screen.audit()
        tap(master, "Reveal roll 4")
        expect(screen.page.locator("#result .figure")).to_have_text("17")
        expect(screen.page.locator("#picture image")).to_be_visible()


def test_setup_shows_the_key_on_request_and_the_screen_in_that_browser_stays_public(site, visit):
    key = site.http.get("/api/access/gm").json()["gm_token"]
    site.http.post(
        "/api/commands",
        json={"type": "answer", "answer": [5], "secret": True},
        headers={"Authorization": f"Bearer {key}"},
    )
    with visit(site.url, SCREEN) as laptop:
        page = laptop.open("/setup")
        assert key not in page.content()
        tap(laptop, "Show the game master's code")
        expect(page.get_by_role("dialog")).to_contain_text(key)
        laptop.audit()
        page.get_by_role("link", name="Open the game master's page here").click()
        expect(page.locator("#result .figure")).to_have_text("5")
        expect(laptop.open("/").locator("#result .figure")).to_have_text("Secret roll")
        expect(laptop.open("/history").locator("#rolls")).to_contain_text("Secret roll")
        expect(laptop.open("/gm").locator("#result .figure")).to_have_text("5")
        site.http.post("/api/access/gm/renew")
        expect(page.locator("#no-key")).to_contain_text("renewed")
        expect(page.get_by_role("button", name="Roll in secret")).to_have_count(0)


def test_a_request_survives_a_restart_and_its_label_reaches_the_overlay_the_export_and_mqtt(tmp_path, broker, visit):
    label = f"={MARKUP}"
    with serving(tmp_path / "data", broker.url) as site:
        site.send("add-player", player="Bob")
        asked = {"game": "dice", "check": "roll", "params": {"notation": "2d20kh+7"}, "players": ["Bob"]}
        site.send("request", request="tool-7", label=label, **asked)

    with (
        Subscriber(broker.port) as heard,
        serving(tmp_path / "data", broker.url) as site,
        visit(site.url, SCREEN) as stream,
    ):
        assert site.http.get("/api/state").json()["prompt"] == f"Bob: {label}. Throw two d20"
        cards = stream.open("/overlay?seconds=0").locator(".card")
        site.send("answer", player="Bob", answer=[3, 11])
        expect(cards).to_contain_text([label])
        [row] = csv.DictReader(site.http.get("/api/export.csv").text.splitlines())
        assert (row["label"], row["request"]) == (f"'{label}", "tool-7")
        [roll] = wait_until(heard.rolls)
        assert (roll["label"], roll["request"], roll["outcome"]) == (label, "tool-7", {"total": 18})

        key = {"Authorization": f"Bearer {site.http.get('/api/access/gm').json()['gm_token']}"}
        secret = {"type": "answer", "answer": [{"kind": "d20", "value": 17}], "secret": True}
        site.http.post("/api/commands", json=secret, headers=key)
        expect(cards.nth(1)).to_contain_text("Secret roll")
        assert "17" not in cards.nth(1).inner_html()
        site.http.post("/api/commands", json={"type": "reveal", "roll": 2}, headers=key)
        expect(cards.nth(1)).to_contain_text("17")
