"""Two phones at one table, with every form left at its defaults."""

import pytest
from playwright.sync_api import expect

from tests.station.web.test_forms import pick
from tests.support.browser import PHONE, double_tap, tap
from tests.support.mosquitto import wait_until


@pytest.fixture
def phones(site, visit):
    with visit(site.url, PHONE, has_touch=True) as ann, visit(site.url, PHONE, has_touch=True) as bo:
        for phone, name in ((ann, "Ann"), (bo, "Bo")):
            site.send("add-player", player=name)
            phone.open("/phone").get_by_label("Who are you?").select_option(name)
        yield ann, bo


def closed(phone):
    expect(phone.page.get_by_role("dialog")).to_have_count(0)


def asks(phone, text):
    expect(phone.page.locator(".prompt")).to_contain_text(text)


def type_in(phone, *faces, send="Send"):
    tap(phone, "Type dice", *map(str, faces), send)
    closed(phone)


def summaries(site):
    return [(roll["player"], roll["summary"]) for roll in reversed(site.rolls()) if roll["status"] == "resolved"]


def test_an_opposed_check_against_anyone_takes_the_other_phones_dice_and_follows_a_rename(site, phones):
    ann, bo = phones
    for pool in pick(ann, "supercity", "opposed").get_by_role("spinbutton").all():
        pool.fill("4")
    tap(ann, "Start")
    asks(ann, "Ann: Throw four d6")
    type_in(ann, 1, 1, 2, 2)
    asks(bo, "Bo: Throw four d6")
    type_in(bo, 5, 5, 4, 4)
    asks(ann, "Ann: Throw four d6")
    type_in(bo, 4, 4, 3, 3)  # in the second round Bo is first
    type_in(ann, 1, 1, 2, 2)
    assert [(roll["player"], roll["opponent"], roll["outcome"]["winner"]) for roll in site.rolls()] == [
        ("Ann", "Bo", "b")
    ] * 2
    ann.audit()

    site.send("rename-player", player="Bo", name="Bartholomew")
    site.send("add-player", player="Bo")
    expect(bo.page.get_by_label("Who are you?")).to_have_value("Bartholomew")
    expect(ann.page.locator("#recent .verdict")).to_have_text(["Bartholomew wins"] * 2)
    ann.audit()
    expect(bo.open("/phone").get_by_label("Who are you?")).to_have_value("Bartholomew")
    expect(bo.open("/history?player=bartholomew").locator("#rolls > li")).to_have_count(2)
    bo.audit()


def test_no_tap_on_one_phone_destroys_the_others_work_unasked_and_all_can_be_put_back(site, phones):
    def dice_in_progress():
        return {each["player"]: [die["value"] for die in each["dice"]] for each in site.station.state()["awaiting"]}

    ann, bo = phones
    site.start("dice", "roll", "Ann", notation="2d6")
    asks(ann, "Throw two d6")
    type_in(ann, 3, send="Send these so far")
    asks(bo, "Throw any dice")
    tap(bo, "Cancel")
    expect(bo.page.get_by_role("dialog")).to_contain_text("Nothing of yours is running")
    bo.audit()
    tap(bo, "Close", "Undo")
    expect(bo.page.get_by_role("dialog", name="Undo Ann's last throw?")).to_be_visible()
    tap(bo, "Close")
    form = pick(bo, "pbta", "move")
    form.get_by_role("combobox", name="Player").select_option("Ann")
    tap(bo, "Start")
    expect(bo.page.get_by_role("dialog", name="Drop Ann's roll in progress?")).to_be_visible()
    tap(bo, "Close")
    form.get_by_role("combobox", name="Player").select_option("Anyone")
    tap(bo, "Start")
    asks(bo, "Throw two d6")
    assert dice_in_progress() == {"Ann": [3], None: []}

    tap(bo, "Cancel", "Cancel Ann's 2d6, with its dice")
    ann.page.get_by_role("button", name="Put back: Ann's").click()
    asks(ann, "One more d6")
    type_in(ann, 4)
    tap(bo, "Undo", "Undo it")
    ann.page.get_by_role("button", name="Put back: Ann's roll 1 (").last.click()
    ann.page.get_by_role("button", name="Correct the d6 showing 4").click()
    tap(ann, "6")
    expect(ann.page.locator("#result")).to_contain_text("Total 9")
    tap(ann, "Undo")
    expect(bo.page.locator("#result")).to_contain_text("Changed back")
    assert summaries(site) == [("Ann", "Total 7")]


def test_a_reopened_roll_is_resumed_or_put_back(site, phones):
    ann, _ = phones
    site.send("start", game="dice", check="roll", params={"notation": "2d6!"}, player="Ann")
    site.send("answer", answer=[2, 3], player="Ann")
    for way in ("Put it back as it was", "Resume"):
        ann.page.get_by_role("button", name="Correct the d6 showing 2").click()
        tap(ann, "6")
        asks(ann, "one d6")
        tap(ann, "Cancel")
        asks(ann, "Throw any dice")
        ann.audit()
        tap(ann, way)
    asks(ann, "one d6")
    type_in(ann, 1)
    assert summaries(site) == [("Ann", "Total 10")]


def test_presets_are_saved_with_enter_replaced_with_a_warning_and_deleted_one_at_a_time(site, phones):
    def presets():
        return {each["name"]: each["params"]["notation"] for each in site.station.state()["players"][0]["presets"]}

    ann, _ = phones
    page = ann.open("/players")
    for name, notation in (("Axe", "d8"), ("Bow", "d6"), ("axe", "d12")):
        closed(ann)
        tap(ann, "New preset: Ann")
        page.get_by_label("Preset name").fill(name)
        page.get_by_label("Notation").fill(notation)
        page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="Replace “Axe”?")).to_be_visible()
    ann.audit()
    assert (presets(), site.station.state()["awaiting"]) == ({"Axe": "d8", "Bow": "d6"}, [])
    tap(ann, "Replace it")
    closed(ann)
    assert presets() == {"Bow": "d6", "axe": "d12"}

    site.send("add-player", player="Ann")  # which clears the notice, so that only the presets move
    expect(page.locator(".notice")).to_have_count(0)
    deletes = page.get_by_role("button", name="Delete")
    double_tap(ann, deletes.first, lambda: expect(deletes).to_have_count(1))
    assert len(presets()) == 1
    ann.audit()
    page.locator("#toast").get_by_role("button", name="Put back").click()
    expect(deletes).to_have_count(2)
    assert presets() == {"Bow": "d6", "axe": "d12"}


def test_send_counts_once_after_a_lost_reply_and_its_double_tap_reaches_nothing_beneath(site, phones):
    ann, bo = phones
    ann.page.route("**/api/commands", lambda route: (route.fetch(), route.abort()))
    tap(ann, "Type dice", "4", "Send")
    expect(ann.page.get_by_role("dialog")).to_contain_text("did not answer")
    ann.page.unroute("**/api/commands")
    ann.forgive("net::ERR_FAILED")
    tap(ann, "Send")
    expect(ann.page.locator("#toast")).to_contain_text("counts once")
    type_in(ann, 4)

    tap(bo, "Type dice", "5")
    double_tap(bo, bo.page.get_by_role("button", name="Send"), lambda: closed(bo))
    type_in(bo, 6)
    wait_until(lambda: len(site.rolls()) == 4)
    assert summaries(site) == [("Ann", "Total 4"), ("Ann", "Total 4"), ("Bo", "Total 5"), ("Bo", "Total 6")]
