"""Every game, and six players at once: the screen still fits, and each phone puts its own player first."""

import re
from random import Random

from playwright.sync_api import expect

from tests.support.browser import PHONE, SCREEN, tap
from tests.support.mosquitto import wait_until
from tests.support.rolls import ALL_CHECKS, check_id, some_roll

COLOURS = {
    "Ann": "red",
    "Bartholomew the Bold": "blue",
    "Cy": "green",
    "Dee": "yellow",
    "Eve": "purple",
    "Zoë": "white",
}
SMALLEST_TOTAL_PX = 60  # about 12 mm high on a 24-inch screen


def is_shown(line, summary, text):
    """A line's last step is left to the headline if that says the same, and a bare list of faces to the dice."""
    if re.fullmatch(r"\d*d\d+: [\d, =]+", line):
        return set(re.findall(r"\d+", line.partition(":")[2])) <= set(re.findall(r"\d+", text))
    steps, result = re.fullmatch(r"(.*?)(?: [=→] ([^=→]+))?", line).groups()
    return line in text or line in summary or (steps in text and f" {result} " in f"{summary} ")


def test_a_roll_of_every_check_is_shown_whole_with_its_working_and_odds(site, visit):
    with visit(site.url, SCREEN, reduced_motion="reduce") as screen:
        page = screen.open("/")
        for number, check in enumerate(ALL_CHECKS, 1):
            played = some_roll(check, Random(number), largest=3)
            odds = site.station.public.odds(check.game, check.name, played.params)
            site.start(check.game, check.name, **played.params)
            for answer in played.answers:
                site.send("answer", answer=answer)
            roll = site.station.state()["last"]
            page.locator(f'#result [data-roll="{roll["id"]}"]').wait_for()
            text, hidden_px = page.locator("#result").evaluate(
                "(all) => [all.innerText, all.scrollHeight - all.clientHeight]"
            )
            assert roll["check"] == check.name
            assert [line for line in roll["working"] if not is_shown(line, roll["summary"], text)] == [], check_id(
                check
            )
            assert not re.search(r"undefined|null|NaN|\[object|[a-z]_[a-z]|\b[a-z]+ [ab]\b(?! \w)", text), text
            assert "Odds" in text or odds["status"] != "ok" or not played.answers, text
            assert hidden_px <= 1, text


def test_six_results_and_six_armed_checks_fit_the_screen(site, visit):
    site.claim(**COLOURS)
    with visit(site.url, SCREEN) as screen:
        page = screen.open("/")
        for player in COLOURS:
            site.start("distant-spheres", "initiative", player, physique=1, intellect=2)
        kinds = [
            group["kind"]
            for group in site.station.state()["awaiting"][0]["needs"]["dice"]
            for _ in range(group["count"])
        ]
        site.land(*[(kind, 3, colour) for colour in COLOURS.values() for kind in kinds])
        totals = page.locator("#result .figure")
        expect(totals).to_have_count(6)
        for shown in (*totals.all(), *page.locator("#awaiting strong").all()):
            expect(shown).to_be_in_viewport(ratio=0.99)
        assert sorted(page.locator("#awaiting strong").all_inner_texts()) == sorted(COLOURS)
        assert totals.first.bounding_box()["height"] >= SMALLEST_TOTAL_PX
        screen.audit()


def test_a_phone_puts_its_player_first_and_is_careful_with_undo(site, visit):
    site.claim(Ann="red", Cy="green")
    site.start("dice", "roll", "Ann", notation="d20+1")
    site.start("dice", "roll", "Cy", notation="2d6")
    with visit(site.url, PHONE) as phone:
        page = phone.open("/phone")
        for player, prompt in (("Cy", "Throw two d6"), ("Ann", "Throw one d20")):
            page.get_by_label("Who are you?").select_option(player)
            expect(page.locator(".prompt")).to_contain_text(prompt)

        site.send("answer", answer=[2, 2], player="Cy")
        for value in (3, 4):
            site.send("answer", answer=[value], player="Ann")
        expect(page.locator("#result")).to_contain_text("Total 5")
        page.locator("#undo").dblclick()
        expect(page.locator("#announcer")).to_contain_text("Undone: Ann")
        page.locator("#undo").dispatch_event("click", {"detail": 2})  # a second tap that came after the reply
        expect(page.locator("#result .roll")).to_have_attribute("data-roll", "2")

        tap(phone, "Undo")
        expect(page.locator("#result .who")).to_have_text("Cy")
        tap(phone, "Undo")
        expect(page.get_by_role("dialog", name="Undo Cy's roll 1")).to_be_visible()
        assert [roll["status"] for roll in site.rolls()] == ["void", "void", "resolved"]
        tap(phone, "Undo it")
        wait_until(lambda: site.station.state()["last"] is None)

        for _ in range(14):
            site.send("answer", answer=[1], player="Ann")
        for _ in range(13):
            site.send("undo")
        expect(page.locator("#recent .void")).to_have_count(12)
        expect(page.locator("#result .roll")).to_have_attribute("data-roll", "4")
        tap(phone, "Undo")
        wait_until(lambda: site.station.state()["last"] is None)
