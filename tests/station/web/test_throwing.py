"""What a phone's owner taps to roll, to keep dice, to make a character and to deal damage. Taps are counted."""

import pytest
from playwright.sync_api import expect

from station.runtime.assembly import Parts
from tests.support.browser import PHONE, SCREEN, tap
from tests.support.fight import SKILLS
from tests.support.mosquitto import wait_until
from tests.support.sites import Easel, serving
from tests.support.stations import tray_of, watching
from vision.scenes.dice.tray import Tray

PRESETS = "Stealth: d20 test modifier=5\nAxe: d20 attack modifier=5 damage=1d12+3\nFive dice: 5d6 throws=3\n"
COUNT_TAPS = "window.taps = 0; addEventListener('pointerdown', () => window.taps++, true)"


@pytest.fixture
def site(tmp_path):
    with serving(tmp_path, parts=Parts(source=Easel(Tray(0, (320, 180)).floor, fps=2).source)) as running:
        watching(running.station)
        yield running


@pytest.fixture
def phone(site, visit):
    site.send("set-presets", player="Ann", text=PRESETS)
    site.claim(Ann="red")
    with visit(site.url, PHONE) as phone:
        phone.open("/phone").get_by_label("Who are you?").select_option("Ann")
        phone.page.evaluate(COUNT_TAPS)
        yield phone


def taps(phone):
    return phone.page.evaluate("[window.taps, window.taps = 0][0]")


def shows(phone, part, text):
    expect(phone.page.locator(part).first).to_contain_text(text)


def as_master(site, type_, **fields):
    key = site.http.get("/api/access/gm").json()["gm_token"]
    reply = site.http.post("/api/commands", json={"type": type_, **fields}, headers={"Authorization": f"Bearer {key}"})
    assert reply.status_code == 200, reply.text


def hit_points(site):
    state = site.station.pipeline.table.snapshot.state
    return {state.name(key): sheet.get("d20", "hit_points") for key, sheet in state.sheets.items() if key}


def test_a_skill_is_one_tap_with_advantage_two_and_an_attack_to_its_damage_five(site, phone):
    skills = "".join(f"{name}: d20 test\n" for name in SKILLS if name != "Stealth")
    site.send("set-presets", player="Ann", text=skills + PRESETS)
    goblin = {"name": "Goblin", "hit_points": 20, "score": 12}
    as_master(site, "request", game="d20", check="test", label="Initiative", creatures=[goblin])
    tap(phone, "Start Stealth")
    shows(phone, ".prompt", "Stealth. Throw one d20")
    site.land(("d20", 12, "red"))
    shows(phone, "#result", "Total 17")
    assert taps(phone) == 1

    site.send("cancel")
    shows(phone, ".prompt", "Throw any dice")
    tap(phone, "Start Stealth")
    shows(phone, ".prompt", "Stealth. Throw one d20")
    site.land(("d20", 3, "red"), ("d20", 9, "red"))
    shows(phone, "#question", "What do they mean?")
    phone.audit()
    tap(phone, "Advantage")
    shows(phone, "#result", "Total 14")
    assert taps(phone) == 2

    tap(phone, "Advantage on the next roll", "Start Axe")
    shows(phone, ".prompt", "Axe. Throw two d20 with advantage")
    phone.audit()
    site.land(("d20", 3, "red"), ("d20", 16, "red"), ("d12", 7, "red"))
    tap(phone, "10 damage…", "Goblin")
    phone.audit()
    tap(phone, "Apply")
    shows(phone, "#result", "Goblin: 10 damage")
    assert (taps(phone), hit_points(site)) == (5, {"Goblin": 10})
    expect(phone.page.get_by_label("Advantage on the next roll", exact=True)).to_have_attribute("aria-pressed", "false")


def test_three_throws_of_five_dice_need_no_tap_and_any_result_can_be_thrown_again(site, phone):
    site.send("start", preset="five dice")
    tray = tray_of(site.station)

    def red(*values):
        return [("d6", value, "red") for value in values]

    tray.throw(*red(6, 2, 6, 1, 6))
    shows(phone, "#result", "2 throws left")
    shows(phone, ".prompt", "Leave the dice that you keep")
    tray.throw(*red(6, 3), picked_up=[2, 1])
    shows(phone, "#result", "1 throw left")
    phone.audit()
    tray.throw(*red(5), picked_up=[3])
    shows(phone, "#result", "after 1, 3")
    shows(phone, "#result", "Total 29")
    assert taps(phone) == 0
    assert sum(face["count"] for face in site.station.history.face_counts()) == 8

    tap(phone, "Throw some again")
    phone.page.get_by_role("dialog").get_by_role("button", name="showing 5").click()
    phone.audit()
    tap(phone, "Throw 1 die again")
    shows(phone, ".prompt", "Throw one d6 again")
    tap(phone, "Type dice", "6", "Send")
    shows(phone, "#result", "Total 30")
    assert [(roll["id"], roll["revision"]) for roll in site.rolls()] == [(1, 4)]


def test_a_second_d20_can_be_typed_and_a_percentile_roll_offers_no_modifier(site, phone):
    tap(phone, "Start Stealth")
    shows(phone, ".prompt", "Throw one d20")
    tap(phone, "Type dice", "4", "I threw more dice", "15", "Send", "Disadvantage")
    shows(phone, "#result", "Total 9")
    tap(phone, "Change…")
    expect(phone.page.get_by_role("spinbutton", name="Modifier")).to_be_visible()
    tap(phone, "Close")
    site.start("percentile", "skill", "Ann", skill=50)
    site.send("answer", player="Ann", answer=[30, 4])
    shows(phone, "#result", "Regular success")
    tap(phone, "Change…")
    expect(phone.page.get_by_role("button", name="Change the check")).to_be_visible()
    expect(phone.page.get_by_role("spinbutton", name="Modifier")).to_have_count(0)


def test_after_a_board_of_saves_those_who_passed_are_halved_already(site, phone):
    site.send("add-player", player="Bo")
    site.send("set-counter", player="Ann", counter="HP", value=30)
    orcs = [{"name": "Orc", "count": 2, "hit_points": 30}]
    as_master(
        site,
        "request",
        game="d20",
        check="test",
        label="Dexterity save",
        difficulty=12,
        players=["Ann", "Bo"],
        creatures=orcs,
    )
    site.send("answer", player="Ann", answer=[15])
    site.send("answer", player="Bo", answer=[3])
    as_master(site, "answer", answer=[2, 19])
    site.start("d20", "damage", "Ann", notation="3d6[fire]")
    site.send("answer", player="Ann", answer=[6, 6, 3])
    tap(phone, "15 damage…")
    shows(phone, "dialog", "From Dexterity save")
    phone.audit()
    tap(phone, "Apply")
    phone.page.get_by_label("Value before this roll").fill("20")  # Bo has no hit points yet
    tap(phone, "Save")
    expect(phone.page.get_by_role("dialog")).to_have_count(0)
    assert hit_points(site) == {"Ann": 23, "Bo": 5, "Orc 1": 15, "Orc 2": 23}


def test_a_character_is_made_from_the_starter_and_a_bad_line_loses_nothing(site, phone):
    def text_of(player):
        return site.http.get("/api/presets", params={"player": player}).json()["text"]

    site.send("add-player", player="Bo")
    page = phone.open("/players")
    tap(phone, "Edit as text: Bo", "Fifth-edition starter")
    page.get_by_role("spinbutton", name="Dexterity").fill("3")
    page.get_by_role("checkbox", name="Stealth").check()
    page.get_by_label("Copy from another player").select_option("Ann")
    area = page.get_by_label("One a line")
    wait_until(lambda: "Five dice" in area.input_value())
    phone.audit()
    area.fill((good := area.input_value()) + "Bow: 1d7")
    tap(phone, "Save")
    shows(phone, "dialog .refusal", "Line 29")
    phone.forgive("status of 400")
    tap(phone, "Close", "Edit as text: Bo")
    expect(area).to_have_value(good + "Bow: 1d7")
    area.fill(good)
    tap(phone, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert text_of("bo") == good and text_of("Ann") == PRESETS
    assert {"Stealth: d20 test modifier=5", "Initiative: d20 test modifier=3", "Arcana: d20 test modifier=0"} < set(
        good.split("\n")
    )


def test_a_pool_is_counted_by_face_and_each_stage_marks_its_hits(site, phone, visit):
    site.start("wargame", "attack", "Ann", attacks=30, hit=3, wound=5, reroll_hits="ones")
    site.send("answer", player="Ann", answer=[1, 2, 3, 4, 5, 6, 6, 6, 4, 2] * 3)
    shows(phone, "#result .stage", "To hit on 3+: 21 of 30")
    expect(phone.page.locator("#result .pool li")).to_have_count(6)
    expect(phone.page.get_by_role("img", name="12 of 5 or more")).to_be_visible()
    site.send("answer", player="Ann", answer=[1, 3, 6])
    site.send("answer", player="Ann", answer=[5, 1, 2] * 7 + [6, 4])
    expect(phone.page.locator("#result .stage")).to_have_text(
        ["To hit on 3+: 21 of 30", "Re-rolled to hit on 3+: 2 of 3", "To wound on 5+: 8 of 23"]
    )
    phone.audit()
    with visit(site.url, SCREEN) as screen:
        expect(screen.open("/").locator("#result .pool")).to_have_count(2)
        screen.audit()
