"""The bowl, the calibration wizard, teaching, and the demo, in Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from calibration.bowl_teaching import SphereTeaching
from calibration.profile import load_profile
from station.runtime.assembly import Parts
from station.tracking.events import BowlRest
from tests.support.browser import PHONE, SCREEN, double_tap, tap
from tests.support.drawn_rig import Rig
from tests.support.mosquitto import wait_until
from tests.support.sites import Easel, serving
from vision.scenes.bowls.bowl import DrawnBowl
from vision.scenes.bowls.paint import PaintedSphere
from vision.spheres.values import certainly

STITCHING_MS = 120_000


def test_a_conflict_in_the_bowl_is_given_sides_asked_about_marked_corrected_and_typed(tmp_path, visit):
    bowl = DrawnBowl(0, (960, 540))
    lying = bowl.roll([PaintedSphere("yellow", seed=1), PaintedSphere("blue", seed=1)], seed=1)
    truth = bowl.truth(lying)
    doubtful = replace(truth.pairs[0], a_chances=(0.1, 0.5, 0.4), b_chances=certainly("neutral"))
    parts = Parts(read_bowl=lambda image, hints: replace(truth, pairs=(doubtful,)))
    with serving(tmp_path, parts=parts) as site, visit(site.url, PHONE) as phone:
        page = phone.open("/phone")
        site.start("precious-fluid", "conflict", skill=1, against=1)
        site.station.pipeline.handle(BowlRest(0, 0.0, bowl.draw(lying)))
        page.locator("#question").get_by_role("button", name="yellow").click()
        expect(page.locator("#question .pointer")).to_be_visible()
        phone.audit()
        tap(phone, "Red")
        expect(page.locator("#result")).to_contain_text("Side A wins")
        expect(page.locator("#picture .paint-mark:has(.star)")).to_have_text(["R"])
        phone.audit()

        page.get_by_role("button", name="A shows red to B, and wins").click()
        tap(phone, "Black")
        expect(page.locator("#result")).to_contain_text("Side B wins")
        expect(page.locator("#picture .paint-mark:has(.star)")).to_have_text(["N"])

        tap(phone, "Type dice")
        page.get_by_role("group", name="What A shows to B").get_by_role("button", name="Red").click()
        page.get_by_role("group", name="What B shows to A").get_by_role("button", name="Neutral").click()
        phone.audit()
        tap(phone, "Send")
        expect(page.locator("#recent .brief-result")).to_contain_text(["Side A wins", "Side B wins"])


def test_the_wizard_calibrates_from_the_live_view(tmp_path, visit):
    rig = Rig()
    camera = Easel(rig.view(card=True))
    with serving(tmp_path, parts=Parts(source=camera.source)) as site, visit(site.url, SCREEN) as screen:
        page = screen.open("/setup/camera")
        assert site.http.get(page.get_by_role("link", name="Marker sheet").get_attribute("href")).content[:4] == b"%PDF"
        tap(screen, "Start calibrating")
        expect(page.locator("#findings")).to_contain_text("Focus")
        tap(screen, "Next")
        camera.image = rig.view()
        expect(page.locator("#marking")).to_contain_text("Tap each corner")
        expect(page.locator("#live")).to_be_visible()
        view = page.locator("#live").bounding_box()
        for x, y in rig.tray_px:
            page.mouse.click(
                view["x"] + x / rig.size_px[0] * view["width"], view["y"] + y / rig.size_px[1] * view["height"]
            )
        wait_until(lambda: len(site.station.state()["calibration"]["tray"]) == 4)
        expect(page.locator("#marks")).to_contain_text("Tray")
        screen.audit()
        tap(screen, "Next", "Save")
        expect(page.locator("#ending")).to_contain_text("saved")

        marked = sorted((round(x), round(y)) for x, y in load_profile(site.station.settings.profile_folder).tray_px)
        assert marked == [pytest.approx(corner, abs=3) for corner in sorted(rig.tray_px)]
        assert site.rolls() == []
        expect(screen.open("/setup").locator("#health")).to_contain_text("calibrated: the tray is marked")


def test_a_sphere_is_taught_live_and_forgotten(tmp_path, visit, monkeypatch):
    teaching = SphereTeaching(tmp_path / "data" / "profile", "Ann")
    monkeypatch.setattr("station.runtime.teaching_service.SphereTeaching", lambda *_: teaching)
    bowl, sphere = DrawnBowl(0, (960, 540), px_per_mm=5), PaintedSphere("yellow", seed=1)
    camera = Easel(bowl.draw(), fps=4)
    with serving(tmp_path, parts=Parts(source=camera.source)) as site, visit(site.url, PHONE) as phone:
        page = phone.open("/setup/spheres")
        page.get_by_label("Whose sphere?").fill("Ann")
        tap(phone, "Start")
        expect(page.locator("#progress")).to_contain_text("0 rolls")
        first, *between, last = (bowl.draw(bowl.roll([sphere], seed=seed)) for seed in range(14))
        site.station.pipeline.handle(BowlRest(0, 0.0, first))
        expect(page.locator("#progress")).to_contain_text("1 roll")
        first_map = site.http.get("/api/sphere-map.jpg").content
        for image in between:  # without the stitching after each, which is slow
            teaching.collect(image)
        site.station.pipeline.handle(BowlRest(0, 0.0, last))
        expect(page.locator("#progress")).to_contain_text("That is enough", timeout=STITCHING_MS)
        assert site.http.get("/api/sphere-map.jpg").content != first_map
        expect(page.locator("#map")).to_be_visible()
        phone.audit()
        monkeypatch.setattr("calibration.bowl_warnings.WELL_COVERED", 1.01)
        tap(phone, "Save")
        shown = page.locator("#taught .bar > :last-child")
        expect(shown).to_have_count(3, timeout=STITCHING_MS)
        assert [float(text.rstrip("%")) / 100 for text in shown.all_inner_texts()] == pytest.approx(
            sphere.shares, abs=0.06
        )

        expect(page.locator("#taught .banner")).to_contain_text("of the sphere was seen")
        page.get_by_alt_text("The paint of Ann 1").scroll_into_view_if_needed()
        expect(page.get_by_alt_text("The paint of Ann 1")).to_have_js_property("naturalWidth", 480)
        phone.audit()

        page.get_by_role("button", name="Forget").click()
        tap(phone, "Forget")
        expect(page.locator("#taught")).to_contain_text("None yet")


def test_a_correction_is_listed_as_a_lesson_and_forgotten(site, visit):
    site.land(("d20", 6, "red"), ("d20", 5, "red"))
    for die in (0, 1):
        site.send("correct-die", roll=1, die=die, value=9)
    wait_until(lambda: len(site.station.public.lessons()) == 2)
    with visit(site.url, PHONE, has_touch=True) as phone:
        page = phone.open("/setup/dice")
        forgets = page.get_by_role("button", name="Forget")
        double_tap(phone, forgets.first, lambda: expect(forgets).to_have_count(1))
        expect(page.locator("#lessons img")).not_to_have_js_property("naturalWidth", 0)
        phone.audit()
        assert len(site.station.public.lessons()) == 1
        tap(phone, "Forget the d20 showing 9")
        expect(page.get_by_text("Nothing has been taught yet")).to_be_visible()
        assert site.station.public.lessons() == []
        page.get_by_role("button", name="Put back").last.click()
        expect(forgets).to_have_count(1)

        expect(phone.open("/docs").get_by_text("POST /api/commands")).to_be_visible()
        phone.audit()


def test_the_demo_says_that_its_tray_is_simulated_and_throws_when_asked(tmp_path, visit):
    with serving(tmp_path, demo=True, demo_pause_s=0) as site, visit(site.url, SCREEN) as screen:
        page = screen.open("/")
        expect(page.get_by_text("Simulated tray")).to_be_visible()
        tap(screen, "Throw")
        expect(page.locator("#picture .mark, #question .mark").first).to_be_attached()
