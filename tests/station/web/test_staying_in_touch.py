"""Sleeping phones, reloaded overlays, a lost broker and a lost station."""

import time

from playwright.sync_api import expect

from station.web.hall import HallServer
from station.web.listening import listen
from tests.support.browser import PHONE, SCREEN, tap
from tests.support.mosquitto import free_port, wait_until
from tests.support.sites import serving

LONGER_THAN_A_SILENCE_S = 3.5
COUNT_FANFARES = """
  window.notes = 0;
  window.said = [];
  OscillatorNode.prototype.start = () => { window.notes += 1; };
  OscillatorNode.prototype.stop = () => {};
  speechSynthesis.speak = (speech) => window.said.push(speech.text);
"""
# Headless Chromium calls every tab visible.
HIDEABLE = """
  window.sources = [];
  window.EventSource = class extends EventSource { constructor(url) { super(url); sources.push(this); } };
  window.hide = (value) => {
    Object.defineProperty(document, "hidden", {value, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
  };
"""


def listed(page):
    return page.locator("#recent .brief-result")


def test_a_phone_that_slept_through_five_rolls_catches_up_in_order_with_no_fanfare(site, visit):
    with visit(site.url, PHONE) as phone:
        phone.page.add_init_script(COUNT_FANFARES)
        page = phone.open("/phone")
        tap(phone, "Sound off", "Chime")
        notes_of_the_switch = page.evaluate("notes")

        # Its connection stays open, so the five events are waiting when it wakes.
        debugger = phone.context.new_cdp_session(page)
        debugger.send("Debugger.enable")
        debugger.send("Debugger.pause")
        time.sleep(LONGER_THAN_A_SILENCE_S)
        for value in range(1, 6):
            site.send("answer", answer=[value])
        debugger.send("Debugger.disable")

        expect(listed(page)).to_have_text(["5", "4", "3", "2", "1"])
        expect(page.locator("#result")).to_contain_text("Total 5")
        assert page.evaluate("[notes, said]") == [notes_of_the_switch, []]

        site.send("answer", answer=[6])
        wait_until(lambda: page.evaluate("said") == ["Total 6"])
        assert page.evaluate("notes") > notes_of_the_switch


def test_the_overlay_is_transparent_follows_corrections_and_replays_nothing_on_a_reload(site, visit):
    with visit(site.url, SCREEN) as stream:
        site.send("answer", answer=[1])
        cards = stream.open("/overlay?seconds=0").locator("#cards .figure")
        site.send("answer", answer=[2])
        expect(cards).to_have_text(["2"])
        site.send("correct", roll=1, answers=[[5]])
        site.send("correct", roll=2, answers=[[3]])
        expect(cards).to_have_text(["3"])
        backgrounds = (
            "[...document.querySelectorAll('html, body, main')].map((each) => getComputedStyle(each).backgroundColor)"
        )
        assert stream.page.evaluate(backgrounds) == ["rgba(0, 0, 0, 0)"] * 3
        stream.audit()

        stream.open("/overlay?seconds=0")
        site.send("answer", answer=[4])
        expect(cards).to_have_text(["4"])
        site.send("undo")
        expect(cards).to_have_count(0)


def test_a_players_overlay_follows_their_rolls_and_catches_up_after_a_cut_with_no_banner(tmp_path, visit):
    port = free_port()
    with visit(f"http://127.0.0.1:{port}/", SCREEN) as stream:
        with serving(tmp_path, port=port) as site:
            site.send("answer", answer=[1], player="Ann")
            with stream.page.expect_response("**/api/rolls?*"):
                page = stream.open("/overlay?player=aNN&seconds=0")
            cards = page.locator("#cards .figure")
            site.send("answer", answer=[2], player="Bo")
            site.send("answer", answer=[3], player="Ann")
            expect(cards).to_have_text(["3"])
            site.send("apply", roll=2, player="Ann")
            site.send("apply", roll=3, player="Bo")
            expect(cards).to_have_text(["2"])
            site.send("rename-player", player="Ann", name="Anna")
            expect(page.locator("#cards .who")).to_have_text(["Anna"])
        expect(page.locator("html")).to_have_attribute("data-link", "lost")
        assert page.locator("body").inner_text().count("onnection") == 0

        stream.context.set_offline(True)
        with serving(tmp_path, port=port) as site:
            site.send("correct", roll=2, answers=[[6]])
            for player, value in (("Anna", 4), ("Bo", 1), ("Anna", 5)):
                site.send("answer", answer=[value], player=player)
            stream.context.set_offline(False)
            expect(cards).to_have_text(["6", "4", "5"])
            page.goto("about:blank")
            stream.forgive("net::ERR_")


def test_hidden_tabs_give_up_their_streams_and_catch_up_when_shown(site, visit):
    def streams():
        return sum(tab.evaluate("sources.filter((source) => source.readyState < 2).length") for tab in tabs)

    with visit(site.url, PHONE) as browser:
        browser.context.add_init_script(HIDEABLE)
        tabs = []
        for path in ("/", "/overlay", "/history", "/overlay?sound=chime", "/overlay?sound=speech", "/phone"):
            tabs.append(tab := browser.context.new_page())
            tab.goto(path)
            expect(tab.locator("html")).to_have_attribute("data-link", "live")
            tab.evaluate("hide(true)")
        wait_until(lambda: streams() == 1)  # for the sound of one of them
        site.send("answer", answer=[4])
        for tab in tabs[:3]:
            tab.evaluate("hide(false)")
            expect(tab.locator("[data-roll='1']").first).to_be_visible()


def test_the_screen_plays_on_without_its_broker_and_says_when_it_has_lost_the_station(tmp_path, broker, visit):
    port = free_port()
    with visit(f"http://127.0.0.1:{port}/", SCREEN) as screen:
        with serving(tmp_path, broker.url, port=port) as site:
            page = screen.open("/")
            broker.stop()
            site.send("answer", answer=[4])
            expect(page.locator("#result")).to_contain_text("Total 4")
        expect(page.get_by_text("Connection lost")).to_be_visible()

        with serving(tmp_path, broker.url, port=port) as site:
            site.send("answer", answer=[5])
            expect(listed(page)).to_have_text(["5", "4"])
            expect(page.get_by_text("Connection lost")).to_be_hidden()
            screen.forgive("net::ERR_")
            page.goto("about:blank")


def test_a_hall_shows_each_table(tmp_path, broker, visit):
    with (
        serving(tmp_path / "a", broker.url, id="table-10") as ten,
        serving(tmp_path / "b", broker.url, id="table-9") as nine,
    ):
        hall = HallServer(ten.station.broker, listen("127.0.0.1", 0))
        hall.start()
        try:
            with visit(hall.url, SCREEN) as wall:
                page = wall.open("/")
                ten.send("answer", answer=[6, 6])
                nine.send("answer", answer=[2])
                expect(page.locator("#tables h2")).to_have_text(["table-9", "table-10"])
                expect(page.locator("#tables .brief-result")).to_have_text(["2", "12"])
                wall.audit()
                broker.stop()
                expect(page.get_by_text(f"Not connected to {broker.url}")).to_be_visible()
        finally:
            hall.stop()
