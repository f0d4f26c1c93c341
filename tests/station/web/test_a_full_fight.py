"""The pages with the table that they are designed for: five whole characters, 18 creatures, two boards and a pool."""

import pytest
from playwright.sync_api import expect

from station.runtime.assembly import Parts
from tests.support.browser import SCREEN, tap
from tests.support.fight import POOL, as_game_master, game_masters_page, seated_as, set_up_fight, throw_pool
from tests.support.phone_photos import as_from_a_phone, drawn_throw
from tests.support.sites import serving
from tests.support.tables import as_die
from vision.dice.values import DiceReading

SMALLEST_PHONE = {"width": 320, "height": 568}
LAPTOP = {"width": 1366, "height": 768}
CLIPPED = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.innerText)"


@pytest.fixture
def fight(site):
    set_up_fight(site.http)
    throw_pool(site)
    return site


def test_the_smallest_phone_always_shows_what_to_throw_and_the_last_result(fight, visit):
    with visit(fight.url, SMALLEST_PHONE) as phone:
        page = seated_as(phone, "Rogue").open("/phone")
        tap(phone, "Search all your presets")
        page.get_by_label("Search your presets").fill("steal")
        expect(page.locator("dialog .preset")).to_have_count(1)
        expect(page.locator("dialog .preset small")).to_have_text("−1")
        tap(phone, "Start Stealth")
        expect(page.locator("#presets .preset").first).to_contain_text("Stealth")

        prompt = page.locator("#awaiting .prompt")
        expect(prompt).to_contain_text("Stealth")
        for shown in (prompt, page.locator("#result .figure")):
            expect(shown).to_be_in_viewport(ratio=0.99)
        phone.audit()

        page.locator("#recent").scroll_into_view_if_needed()
        expect(page.locator("#glance")).to_be_in_viewport(ratio=0.99)
        expect(page.locator("#glance")).to_contain_text("Stealth")
        expect(page.locator("#glance")).to_contain_text(str(sum(POOL)))


def test_the_game_master_runs_the_fight_from_one_screenful(fight, visit):
    with visit(fight.url, LAPTOP) as laptop:
        page = laptop.open(game_masters_page(fight.http))
        marked, onward = page.locator("#fight [aria-current]"), page.get_by_role("button", name="Next").first
        for shown in (marked, onward, page.locator(".board", has_text="Dexterity save").locator("li").last):
            expect(shown).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
        laptop.audit()

        def rows():
            return next(board for board in fight.station.state()["boards"] if board["request"] == "initiative")["rows"]

        at = next(place for place, row in enumerate(rows()) if row["turn"])
        following, after_that = (row["name"] for row in rows()[at + 1 : at + 3])
        victim = page.locator("#fight li").nth(at + 1)
        expect(victim).to_contain_text("AC")
        victim.get_by_role("button").click()
        page.get_by_label("Amount").fill("99")
        tap(laptop, "Damage")
        expect(victim).to_contain_text(f"{following}Down")

        onward.dblclick(delay=100)
        expect(marked).to_contain_text(after_that)
        assert [row["name"] for row in rows() if row["turn"]] == [after_that]

        laptop.open("/history")
        expect(page.locator("#to-gm")).to_be_visible()


def test_the_television_clips_nothing_and_keeps_the_marker_and_the_photo_in_view(fight, visit):
    with visit(fight.url, SCREEN) as screen:
        page = screen.open("/")
        saves = page.locator("#boards .board", has_text="Dexterity save").locator("li")
        expect(saves).to_have_count(6)
        for shown in (*saves.all(), page.locator("#boards [aria-current]"), page.locator("#picture")):
            expect(shown).to_be_in_viewport(ratio=0.99)
        assert page.locator("#boards li *").evaluate_all(CLIPPED) == []
        assert page.locator("#result").inner_text().count(str(sum(POOL))) == 1
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
        screen.audit()


def test_a_player_whose_secret_photo_is_in_doubt_is_told_that_it_arrived(tmp_path, visit):
    doubtful = Parts(read_dice=lambda image, hints: DiceReading((as_die("d6", 4, doubt="cocked"),)))
    with serving(tmp_path, parts=doubtful) as site, visit(site.url, SMALLEST_PHONE) as phone:
        asked = {"game": "dice", "check": "roll", "params": {"notation": "1d6"}}
        site.send("add-player", player="Rogue")
        as_game_master(site.http)("request", **asked, players=["Rogue"], secret=True)
        page = seated_as(phone, "Rogue").open("/phone")
        expect(page.locator("#awaiting .prompt")).to_contain_text("Secret")
        photo = {"name": "dice.jpg", "mimeType": "image/jpeg", "buffer": as_from_a_phone(drawn_throw(4))}
        page.locator("input[type=file]").set_input_files(photo)
        expect(page.locator("#toast")).to_contain_text("Your photo has arrived")
        expect(page.locator("#question")).to_be_hidden()
        assert site.rolls() == []
