"""Counters on the screen and on phones, with every form left at its defaults."""

from playwright.sync_api import expect

from tests.station.web.test_forms import pick
from tests.support.browser import PHONE, SCREEN, tap
from tests.support.mosquitto import wait_until


def shows(visitor, reading):
    expect(visitor.page.get_by_role("button", name=reading, exact=True)).to_be_visible()


def start(visitor):
    tap(visitor, "Start")
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)


def test_an_untouched_form_sends_no_score(site, visit):
    def roll(red, white):
        dice = [{"value": red, "colour": "red"}, {"value": white, "colour": "white"}]
        return site.send("answer", answer=dice, player="Ann")[0]["summary"]

    site.send("add-player", player="Ann")
    with visit(site.url, PHONE) as phone:
        phone.open("/phone")
        summaries = []
        for check, throws in (("blood", 2), ("psyche", 1), ("blood", 1)):
            pick(phone, "foul-blood", check)
            start(phone)
            summaries += [roll(1, 2) for _ in range(throws)]
        assert summaries == ["Failure: Blood 9", "Failure: Blood 8", "Success: Psyche 10", "Failure: Blood 7"]
        shows(phone, "Ann's Blood: 7 of 10")

        site.send("set-counter", player="Ann", game="ubel-they", counter="Will", value=4)
        form = pick(phone, "ubel-they", "trait")
        form.get_by_role("combobox", name="Player").select_option("Ann")
        expect(form.get_by_role("spinbutton")).to_have_value("")
        form.get_by_role("combobox", name="Trait").select_option("will")
        expect(form.get_by_role("spinbutton")).to_have_value("4")
        start(phone)
        assert site.send("answer", answer=[1], player="Ann")[0]["inherited"] == ["score"]


def test_a_fight_is_kept_by_taps_on_the_screen_and_a_phone(site, visit):
    site.start("fivefold", "character", "Bo", survive=5)
    site.send("add-player", player="Ann")
    with visit(site.url, SCREEN) as screen, visit(site.url, PHONE) as phone:
        screen.open("/")
        page = phone.open("/players")
        tap(phone, "New counter: Ann")
        page.get_by_role("dialog").get_by_label("Name").fill("<b>Arrows</b>")
        page.get_by_label("Value").fill("12")
        tap(phone, "Save")
        shows(phone, "Ann's <b>Arrows</b>: 12")
        phone.audit()
        phone.open("/phone")
        page.get_by_role("button", name="Lower Ann's <b>Arrows</b>").evaluate("(it) => [1, 2, 3].map(() => it.click())")
        shows(screen, "Ann's <b>Arrows</b>: 9")

        site.start("fivefold", "opposed", "Ann", "Bo", dice=3, against=1)
        site.send("answer", answer=[5, 5, 5])
        (hit,) = site.send("answer", answer=[1])
        tap(screen, "Bo: 3 damage")
        shows(phone, "Bo's Hit Points: 7 of 10")
        site.send("correct-die", roll=hit["id"], die=0, value=1)
        shows(screen, "Bo's Hit Points: 8 of 10")
        expect(page.get_by_role("button", name="Bo: 2 damage")).to_have_attribute("aria-pressed", "true")
        screen.audit()
        phone.audit()

        site.start("fivefold", "opposed", "Bo", dice=1, against=1)
        site.send("answer", answer=[5])
        site.send("answer", answer=[1])
        tap(phone, "1 damage…", "Ann", "Apply")
        page.get_by_label("Value before this roll").fill("6")
        tap(phone, "Save")
        shows(screen, "Ann's Hit Points: 5")
        tap(phone, "Bo's Hit Points: 8 of 10")
        page.get_by_label("Amount").fill("5")
        phone.audit()
        tap(phone, "Take off")
        shows(screen, "Bo's Hit Points: 3 of 10")

        screen.page.locator(f"#recent [data-roll='{hit['id']}'] button").click()
        screen.page.get_by_role("dialog").get_by_role("button", name="Bo: 2 damage").click()
        shows(phone, "Bo's Hit Points: 5 of 10")


def test_offers_of_other_checks_go_to_the_players_they_are_for(site, visit):
    site.send("add-player", player="Bo")
    with visit(site.url, SCREEN) as screen:
        page = screen.open("/")
        site.start("scattershot", "action", "Ann", rating=10)
        site.send("answer", answer=[9, 8], player="Ann")
        tap(screen, "Add an experience die", "Bo")
        expect(page.locator("#awaiting")).to_contain_text("Experience dice")
        assert site.send("answer", answer=[4], player="Bo")[0]["outcome"]["mib"] == -3

        site.start("foul-blood", "volcano", "Ann", volcano=6)
        tap(screen, "Everyone rolls for the eruption")
        owing = wait_until(lambda: [each for each in site.station.state()["awaiting"] if each["check"] == "eruption"])
        assert sorted(each["player"] for each in owing) == ["Ann", "Bo"]
