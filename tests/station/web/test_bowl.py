"""The bowl on the pages: no roll is a dead end."""

from dataclasses import replace

from playwright.sync_api import expect

from station.runtime.assembly import Parts
from station.tracking.events import BowlRest
from tests.support.browser import PHONE, SCREEN, tap
from tests.support.sites import serving
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.paint import PaintedSphere
from vision.spheres.values import BowlReading, Problem, Trouble, certainly

BOWL = DrawnBowl(0, (960, 540))
SPHERES = [PaintedSphere("yellow", seed=1), PaintedSphere("blue", seed=1), PaintedSphere("blue", seed=2)]


def paint(page, own, other, colour):
    page.get_by_role("group", name=f"What {own} shows to {other}").get_by_role("button", name=colour).click()


def tap_photo(page, centre):
    spot = page.locator("dialog .photo svg").evaluate(
        "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()", list(centre)
    )
    page.mouse.click(spot["x"], spot["y"])


def test_an_unread_bowl_is_set_by_hand_raised_corrected_and_given_to_the_opponent(tmp_path, visit):
    readings = []

    def rest(count, read):
        lying = BOWL.roll(SPHERES[:count], seed=count)
        readings.append(read(truth := BOWL.truth(lying)))
        site.station.pipeline.handle(BowlRest(0, 0.0, BOWL.draw(lying)))
        return truth

    def with_a_reflection(truth):
        spheres = [replace(each, owner={"yellow": "Ann", "blue": "Bo"}[each.owner]) for each in truth.spheres]
        ghost = replace(spheres[0], owner="Ann", centre=(380, 150))
        pairs = [replace(pair, a_chances=certainly("red"), b_chances=certainly("red")) for pair in truth.pairs]
        moved = tuple(replace(pair, a=pair.a + 1, b=pair.b + 1) for pair in pairs)
        return BowlReading((ghost, *spheres), moved, (Problem(Trouble.EXTRA, "The bowl holds four spheres."),))

    with (
        serving(tmp_path, parts=Parts(read_bowl=lambda image, hints: readings.pop())) as site,
        visit(site.url, PHONE) as phone,
        visit(site.url, SCREEN) as screen,
    ):
        page, television = phone.open("/phone"), screen.open("/")
        site.start("precious-fluid", "conflict", "Ann", "Bo", skill=1, against=1)
        truth = rest(2, lambda _: BowlReading(problems=(Problem(Trouble.EMPTY, "No spheres are to be seen."),)))
        expect(television.locator("#question image")).to_be_visible()
        tap(phone, "Set it by hand…")
        expect(page.get_by_role("button", name="Send")).to_be_disabled()
        expect(page.locator("dialog .shield")).to_have_count(0)
        for sphere in truth.spheres:
            tap_photo(page, sphere.centre)
        paint(page, "Ann", "Bo", "Black")
        paint(page, "Bo", "Ann", "Black")
        phone.audit()
        tap(phone, "Send")

        expect(television.locator("#result .headline")).to_have_text("0 : 0A tie")
        screen.audit()
        page.get_by_role("button", name="Ann shows black to Bo").click()
        tap(phone, "Neutral")
        expect(television.locator("#result")).to_contain_text("Ann wins")
        page.get_by_role("button", name="Bo shows black to Ann").click()
        tap(phone, "Neutral")
        expect(television.locator("#result .headline")).to_have_text("0 : 0A tie")
        for choice in ("pass", "raise"):
            site.send("answer", answer=choice)

        rest(3, with_a_reflection)
        expect(television.locator("#question .ring")).to_have_count(4)
        screen.audit()
        tap(screen, "Set it by hand…", "Remove sphere Ann 1", "Remove contact: Bo 1 touches Bo 2")
        television.get_by_label("Add a contact").select_option(label="Bo 1 and Bo 2")
        paint(television, "Bo 2", "Bo 1", "Black")
        expect(television.locator("dialog [role=status]")).to_have_text("Successes: Ann 0, Bo 1.")
        screen.audit()
        tap(screen, "Send")
        expect(television.locator("#result")).to_contain_text("Bo wins, 1 to 0")

        page.locator("#result").get_by_role("button", name="Change…").click()
        page.get_by_label("Whose roll").select_option("Bo")
        expect(television.locator("#result .who")).to_have_text("Bo against Ann")
        expect(television.locator("#result")).to_contain_text("Bo wins, 1 to 0")
        television.get_by_text("Bowl 1 was a tie, 0 : 0").click()
        screen.audit()
        assert "side " not in television.locator("main").inner_text().lower()
        television.get_by_role("button", name="Ann shows neutral to Bo").click()
        expect(television.locator("dialog .pointer")).to_be_visible()
        tap(screen, "Red")
        expect(television.locator("#result")).to_contain_text("Ann wins, 1 to 0")
