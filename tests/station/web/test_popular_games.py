"""The picker's search, and a natural 20 on every page."""

from playwright.sync_api import expect

from tests.support.browser import PHONE, SCREEN, tap


def test_a_game_is_found_by_search_and_its_natural_20_is_marked_everywhere(site, visit):
    site.start("hits", "test", dice=1)
    site.send("answer", answer=[5])
    site.start("pbta", "move")
    site.send("answer", answer=[5, 3])
    site.send("cancel")
    with visit(site.url, PHONE) as phone, visit(site.url, SCREEN) as screen, visit(site.url, SCREEN) as overlay:
        pages = phone.open("/phone"), screen.open("/"), overlay.open("/overlay")
        tap(phone, "Pick a check")
        form = phone.page.get_by_role("dialog")
        expect(form.locator("optgroup[label=Recent] option")).to_have_text(["PbtA", "d6 pool hits"])
        form.get_by_label("Search games").fill("zzz")
        expect(form).to_contain_text("No game matches")
        form.get_by_label("Search games").fill("d&d")
        expect(form.get_by_role("combobox", name="Game", exact=True)).to_have_value("d20")
        form.get_by_role("combobox", name="Check", exact=True).select_option("attack")
        tap(phone, "1d8+3")
        expect(form).to_contain_text("Total: 10.5 on average")
        form.get_by_role("spinbutton", name="Armour class").fill("10")
        expect(form).to_contain_text("55% to hit")
        phone.audit()
        tap(phone, "Start")
        expect(screen.page.locator("#awaiting")).to_contain_text("one d20")

        site.land(("d20", 20, "red"))
        for page in pages:
            expect(page.locator(".byline .natural").first).to_have_text("★Natural 20")
        expect(screen.page.locator("#awaiting")).to_contain_text("two d8 for critical damage")
        site.land(("d8", 3, "red"), ("d8", 8, "red"))
        site.land(("d20", 1, "red"))
        for page in pages:
            expect(page.locator(".byline .natural").last).to_have_text("▼Natural 1")
        phone.audit()
        screen.audit()
        overlay.audit()
