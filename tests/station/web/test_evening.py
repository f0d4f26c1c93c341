"""A whole evening in Chromium: the table's screen and a phone, a running station and a real Mosquitto."""

import csv

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from station.runtime.assembly import Parts
from tests.support.browser import PHONE, SCREEN, tap
from tests.support.mosquitto import Subscriber, wait_until
from tests.support.sites import FROM_ELSEWHERE, Easel, serving
from vision.scenes.dice.tray import Tray

MARKUP = "<img src=x onerror=alert(1)>Bo"


@pytest.mark.timeout(900)
def test_an_evening(tmp_path, broker, visit, monkeypatch):
    monkeypatch.setattr("station.web.routes.joining.network_url", lambda _, port: f"http://127.0.0.1:{port}/")
    with (
        Subscriber(broker.port, "dicestation/table/roll") as tool,
        serving(tmp_path, broker.url, Parts(source=Easel(Tray(0, (320, 180)).floor, fps=2).source)) as site,
        visit(site.url, SCREEN) as screen,
        visit(site.url, PHONE, headers=FROM_ELSEWHERE) as phone,
    ):
        for part in (
            a_phone_watches_until_it_scans_the_code,
            players_claim_their_dice,
            a_preset_is_saved_and_rolled_with_no_tap,
            a_cocked_die_is_asked_about_and_a_six_is_thrown_again,
            a_die_is_corrected_in_two_taps,
            two_players_throw_at_once_and_a_modifier_comes_late,
            dice_are_typed_and_a_choice_is_made_by_keyboard,
            the_history_is_read_exported_and_judged,
            the_code_is_renewed,
        ):
            part(site, screen, phone)
        stored = {roll["id"]: roll["revision"] for roll in site.rolls()}
        wait_until(lambda: {roll["id"]: roll["revision"] for roll in tool.rolls()} == stored)


def everywhere(devices, selector, text):
    for device in devices:
        expect(device.page.locator(selector)).to_contain_text(text)


def scan(screen):
    code = screen.page.locator("img.qr")
    expect(code).not_to_have_js_property("naturalWidth", 0)
    picture = cv2.imdecode(np.frombuffer(code.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
    return cv2.QRCodeDetectorAruco().detectAndDecode(cv2.resize(picture, None, fx=2, fy=2))[0]


def a_phone_watches_until_it_scans_the_code(site, screen, phone):
    screen.open("/")
    phone.open(f"/?watch={site.http.get('/api/access').json()['watch_token']}")
    everywhere([screen, phone], "#awaiting", "Throw any dice")
    expect(phone.page.get_by_text("You are watching")).to_be_visible()
    expect(phone.page.get_by_role("button", name="Pick a check")).to_be_hidden()
    expect(phone.page.locator("img.qr")).to_have_count(0)

    phone.open(scan(screen))
    assert phone.page.url == f"{site.url}phone"
    expect(phone.page.locator("html")).to_have_attribute("data-role", "player")


def players_claim_their_dice(site, screen, phone):
    tap(phone, "New player")
    phone.page.get_by_label("Your name").fill("Ann")
    tap(phone, "Join", "Claim my dice")
    everywhere([screen], "#awaiting", "Ann, throw your dice")
    site.land(("d6", 3, "red"))

    screen.open("/players").get_by_label("New player").fill(MARKUP)
    tap(screen, "Add", f"Claim dice: {MARKUP}")
    everywhere([screen], "#claim", f"{MARKUP}, throw your dice")
    site.land(("d6", 3, "blue"))
    everywhere([screen], "#players", "Blue")
    screen.audit()
    screen.open("/")
    assert site.rolls() == []


def a_preset_is_saved_and_rolled_with_no_tap(site, screen, phone):
    tap(phone, "Pick a check")
    notation = phone.page.get_by_label("Notation")
    notation.fill("2d20r1")
    everywhere([phone], ".preview", "ro1")
    notation.fill("2d20kh1+5")
    everywhere([phone], ".preview", "keeping the highest, plus 5")
    expect(phone.page.locator(".preview .columns")).to_be_visible()
    phone.page.get_by_text("Save as a preset").click()
    phone.page.get_by_label("Preset name").fill("Longsword")
    tap(phone, "Save")
    phone.audit()
    tap(phone, "Close", "Start Longsword")
    everywhere([screen, phone], "#awaiting", "Throw two d20")

    site.land(("d20", 7, "red"), ("d20", 16, "red"))
    everywhere([screen, phone], "#result", "Total 21")
    everywhere([screen], "#result", "Odds of this total or more: 43.8%")
    everywhere([screen], "#announcer", "Ann: Total 21")
    expect(screen.page.locator("#picture .mark.counts")).to_have_text(["16"])
    expect(screen.page.locator("#picture .mark.dropped")).to_have_text(["7"])
    expect(screen.page.locator(".figure")).to_be_in_viewport(ratio=1)
    screen.audit()
    phone.audit()


def a_cocked_die_is_asked_about_and_a_six_is_thrown_again(site, screen, phone):
    tap(screen, "Pick a check")
    form = screen.page.get_by_role("dialog")
    form.get_by_role("combobox", name="Player").select_option("Ann")
    form.get_by_role("combobox", name="Game").select_option("fivefold")
    form.get_by_role("spinbutton").nth(0).fill("3")
    form.get_by_role("spinbutton").nth(1).fill("1")
    everywhere([screen], ".preview", "to succeed")
    screen.audit()
    tap(screen, "Start")
    everywhere([phone], "#awaiting", "Throw three d6")

    site.land(("d6", 6, "red"), ("d6", 2, "red"), ("d6", 5, "red", "cocked"))
    everywhere([screen, phone], "#question", "cocked")
    everywhere([screen], ".prompt", "cocked")
    everywhere([screen], "#awaiting", "One more d6")
    expect(phone.page.locator("#question .photo")).to_be_in_viewport()
    screen.audit()
    phone.audit()
    tap(phone, "5")
    everywhere([screen], "#awaiting", "Throw one d6")
    site.land(("d6", 3, "red"))
    everywhere([screen, phone], "#result .figure", "2")
    everywhere([screen], "#result", "Success: 2 successes against 1")
    everywhere([screen], "#result", "Odds of success")


def a_die_is_corrected_in_two_taps(site, screen, phone):
    phone.page.get_by_role("button", name="Correct the red d6 showing 2").click()
    phone.audit()
    tap(phone, "5")
    everywhere([screen, phone], "#result .figure", "3")
    everywhere([screen], "#result", "was 2")
    everywhere([screen], "#announcer", "Corrected: Ann: Success")
    tap(screen, "Change…")
    everywhere([screen], ".revisions", "Original")
    screen.audit()
    tap(screen, "Close", "Cancel")
    everywhere([screen], "#awaiting", "Throw any dice")


def two_players_throw_at_once_and_a_modifier_comes_late(site, screen, phone):
    site.land(("d20", 17, "red"), ("d20", 4, "blue"))
    expect(screen.page.locator("#result .who")).to_have_count(2)
    assert sorted(screen.page.locator("#result .who").all_inner_texts()) == [MARKUP, "Ann"]
    phone.page.locator("#result .roll", has_text="Ann").get_by_role("button", name="Change…").click()
    phone.page.get_by_label("Modifier").fill("3")
    tap(phone, "Apply")
    everywhere([screen], "#result", "Total 20")
    tap(phone, "Undo this roll")
    everywhere([screen], "#recent", "Undone")
    expect(screen.page.locator("#result .who")).to_have_text([MARKUP])
    tap(phone, "Close")


def dice_are_typed_and_a_choice_is_made_by_keyboard(site, screen, phone):
    def press(*names):
        for name in names:
            wanted = phone.page.get_by_role("button", name=name, exact=True)
            expect(wanted).to_be_visible()
            for _ in range(40):
                if wanted.evaluate("(button) => button === document.activeElement"):
                    break
                phone.page.keyboard.press("Tab")
            expect(wanted).to_be_focused()
            phone.page.keyboard.press("Enter")

    site.start("excelsior", "action", "Ann", dice=4, mag=1)
    everywhere([phone], "#awaiting", "Excelsior")
    press("Type dice", "2", "2", "6", "6", "6")
    phone.audit()
    press("Send")
    everywhere([phone], "#awaiting", "spare set")
    press(next(each["label"] for each in site.station.state()["awaiting"][0]["options"] if "Bank" in each["label"]))
    expect(screen.page.locator("#result .die small")).to_have_text(["typed"] * 5)
    everywhere([screen], "#result .figure", "1(3|6)")

    phone.open("/players")
    everywhere([phone], "#players", "Face 2, Dice 2")
    phone.audit()
    tap(phone, "Ann's Momentum pool: Face 2, Dice 2", "Remove")
    expect(phone.page.get_by_text("Face 2, Dice 2")).to_be_hidden()
    site.send("cancel")


def the_history_is_read_exported_and_judged(site, screen, phone):
    for _ in range(20):
        site.send("answer", answer=[1], player=MARKUP)
    rows = phone.open("/history").locator("#rolls > li")
    expect(rows).to_have_count(20)
    tap(phone, "Older")
    expect(rows).to_have_count(5)
    phone.page.get_by_role("combobox", name="Player").select_option("Ann")
    expect(rows).to_have_count(4)
    expect(rows.last.locator(".photo image")).to_have_count(1)
    phone.audit()

    rows.last.get_by_role("button", name="Correct the red d20 showing 7").click()
    tap(phone, "20")
    expect(rows.last).to_contain_text("Total 25")
    with phone.page.expect_download() as download:
        phone.page.get_by_role("link", name="Export CSV").click()
    exported = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert [(row["player"], row["status"]) for row in exported] == [
        ("Ann", status) for status in ("resolved", "resolved", "void", "resolved")
    ]

    for device in (screen, phone):
        device.open("/fairness")
        everywhere([device], "#reports", "Too few to tell")
        device.audit()
    screen.open("/history?game=fivefold")
    expect(screen.page.locator("#rolls > li")).to_have_count(1)
    screen.audit()


def the_code_is_renewed(site, screen, phone):
    phone.open("/phone")
    screen.open("/setup")
    old = scan(screen)
    screen.audit()
    tap(screen, "Renew the code", "Renew")
    everywhere([screen], "#toast", "The code is renewed")
    expect(phone.page.get_by_text("code was renewed")).to_be_visible()
    phone.open(wait_until(lambda: (new := scan(screen)) != old and new))
    expect(phone.page.locator("html")).to_have_attribute("data-role", "player")
