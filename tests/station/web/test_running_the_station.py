"""Setup's page for the station, and the screen on a hotspot, in Chromium."""

import json
import time
import zipfile

import cv2
import numpy as np
from playwright.sync_api import expect

from station.runtime.appliance import wifi_service
from tests.support.appliances import appliance
from tests.support.browser import PHONE, SCREEN, tap
from tests.support.discord import TOKEN, FakeDiscord
from tests.support.mosquitto import wait_until
from tests.support.network_manager import FakeNetworkManager
from tests.support.processes import StationProcess
from tests.support.sites import FROM_ELSEWHERE


def owners_link(folder):
    return "/join?token=" + json.loads((folder / "data/owner-key.json").read_text())["token"]


def test_the_owner_sets_the_station_up_from_a_phone(tmp_path, visit):
    with (
        FakeDiscord() as discord,
        StationProcess(tmp_path) as station,
        visit(str(station.http.base_url), PHONE, FROM_ELSEWHERE) as phone,
    ):
        page = phone.open(owners_link(tmp_path))
        page.get_by_role("link", name="Run the station").click()
        camera, pins, posting = (page.get_by_role("region", name=name) for name in ("Camera", "Pins", "Discord"))
        expect(camera).to_contain_text("Set by --source, which overrides this page")
        pins.get_by_label("Lamp").fill("99")
        pins.get_by_role("button", name="Save").click()
        expect(pins).to_contain_text("from 2 to 27")

        posting.get_by_label("Webhook address").fill(discord.url)
        posting.get_by_role("button", name="Test").dblclick()
        expect(posting).to_contain_text("A test message is now in the channel")
        posting.get_by_role("button", name="Save").click()
        expect(posting.get_by_placeholder("Set, and never shown")).to_have_value("")
        expect(pins.get_by_label("Lamp")).to_have_value("99")  # what was being typed elsewhere outlasts the restart
        assert TOKEN not in page.content()
        station.send("answer", answer=[4])
        wait_until(lambda: "Total 4" in str(discord.shown()))

        tap(phone, "Check everything")
        expect(page.get_by_role("region", name="Doctor")).to_contain_text("Disk:", timeout=120_000)
        with page.expect_download(timeout=240_000) as report:
            tap(phone, "Download a report")
        assert zipfile.is_zipfile(report.value.path())
        expect(page.get_by_role("button", name="Shut down")).to_have_count(0)
        phone.audit()
        phone.forgive("Failed to load resource")


def test_at_a_club_the_screen_offers_the_hotspot_and_the_owner_joins_the_clubs_network(tmp_path, visit, monkeypatch):
    for name, seconds in (("ALONE_S", 0), ("LOOK_EVERY_S", 0.1), ("REPLY_S", 0)):
        monkeypatch.setattr(wifi_service, name, seconds)
    network = FakeNetworkManager({"Club <b>": "club-password"})
    network.connecting = True
    with (
        appliance(tmp_path, network, hotspot=True, host="0.0.0.0") as site,
        visit(site.url, SCREEN) as screen,
        visit(site.url, PHONE, FROM_ELSEWHERE) as phone,
    ):
        code = screen.open("/").get_by_alt_text("join the station's Wi-Fi")
        expect(screen.page.get_by_text("Scan to join")).to_be_visible()
        expect(code).to_have_count(0)
        network.connecting = False
        screen.page.wait_for_function("document.querySelector('img[src*=hotspot]')?.naturalWidth > 0")
        picture = cv2.imdecode(np.frombuffer(code.screenshot(), np.uint8), cv2.IMREAD_COLOR)
        profile = network.profiles[network.active]
        scanned = cv2.QRCodeDetectorAruco().detectAndDecode(cv2.resize(picture, None, fx=3, fy=3))[0]
        assert scanned == f"WIFI:T:WPA;S:{profile['ssid']};P:{profile['wifi-sec.psk']};;"
        screen.audit()

        phone.page.clock.set_system_time(time.time() + 400 * 86400)
        phone.open(owners_link(tmp_path))
        wait_until(lambda: site.station.appliance.machine.clock.now().timestamp() > time.time() + 399 * 86400)
        wifi = phone.open("/setup/station").get_by_role("region", name="Wi-Fi")
        expect(wifi).to_contain_text("The station is on its own Wi-Fi")
        for password, told in (
            ("wrong-password", "did not take the password"),
            ("club-password", "Joined Club <b>"),
        ):
            wifi.get_by_label("Network").fill(wifi.locator("option").get_attribute("value"))
            wifi.get_by_label("Its password").fill(password)
            tap(phone, "Join")
            expect(wifi).to_contain_text(told)
        expect(code).to_have_count(0)
        phone.audit()
        tap(phone, "Shut down", "Shut down")
        wait_until(lambda: site.switched == ["poweroff"])
