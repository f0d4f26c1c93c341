"""The hotspot's loop, and joining a network, against a stand-in for NetworkManager and on a clock of its own."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from station.errors import StationError
from station.runtime.appliance import wifi_service
from station.runtime.appliance.hotspot import Hotspot
from station.runtime.appliance.wifi_service import ALONE_S, LOOK_EVERY_S, UNUSED_S, Attempt, WifiService
from tests.support.mosquitto import wait_until
from tests.support.network_manager import FakeNetworkManager

HOME = {"Home": "home-password"}


class Pi(FakeNetworkManager):
    def __init__(self, in_reach=None, known=HOME):
        super().__init__(in_reach, known)
        self.now_s, self.warning, self.changes = 0, None, 0
        self.restart()

    def restart(self):
        hotspot = Hotspot(name="DiceStation-wxyz", password="ghjkmnpqrstu")
        self.service = WifiService(self.wifi, hotspot, lambda text: vars(self).update(warning=text), lambda: self.now_s)
        self.service.on_change = lambda: vars(self).update(changes=self.changes + 1)

    def wait(self, seconds):
        for _ in range(seconds // LOOK_EVERY_S):
            self.now_s += LOOK_EVERY_S
            self.autoconnect()
            self.service.look()

    def join(self, ssid, password):
        self.service.join(ssid, password)
        wait_until(lambda: self.service.attempt.status != "joining")
        return self.service.attempt


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(wifi_service, "REPLY_S", 0)


def test_it_makes_its_own_network_at_a_club_and_goes_back_once_nobody_is_on_it():
    pi = Pi({"Club": "not known"})
    pi.wait(ALONE_S - LOOK_EVERY_S)
    assert pi.on is None
    pi.wait(LOOK_EVERY_S)
    assert (pi.on, pi.service.hosting, pi.changes) == ("DiceStation-wxyz", True, 1)
    assert [network.ssid for network in pi.service.nearby()] == ["Club"]
    pi.guests, pi.in_reach = 1, HOME
    pi.wait(3600)
    pi.guests = 0
    pi.wait(UNUSED_S - LOOK_EVERY_S)
    assert pi.hosting
    pi.wait(2 * LOOK_EVERY_S)
    assert (pi.on, pi.service.hosting, len(pi.profiles)) == ("Home", False, 1)


def test_it_comes_back_if_the_look_finds_nothing_and_does_not_look_if_it_knows_no_network():
    pi, new = Pi(), Pi(known={})
    for each in (pi, new):
        each.wait(ALONE_S + UNUSED_S)
    assert (pi.hosting, new.hosting) == (False, True)
    pi.wait(ALONE_S)
    assert pi.hosting


def test_a_network_that_turns_up_during_the_last_scan_is_kept():
    pi = Pi()
    pi.wait(ALONE_S - LOOK_EVERY_S)
    pi.in_reach, pi.quick, pi.now_s = HOME, True, ALONE_S
    pi.service.look()
    assert pi.on == "Home"


@pytest.mark.parametrize(
    ("state", "hosting"),
    [({"cable": "connected"}, False), ({"connecting": True}, False), ({"cable": "connecting (getting IP)"}, True)],
)
def test_a_working_cable_or_a_radio_that_is_connecting_needs_no_hotspot(state, hosting):
    pi = Pi()
    vars(pi).update(state)
    pi.wait(2 * ALONE_S)
    assert pi.hosting is hosting


EVENTS = [{"in_reach": HOME}, {"in_reach": {}}, {"guests": 0}, {"guests": 2}, {"cable": "connected"}, {"cable": "down"}]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from([*EVENTS, "restart"]), st.integers(1, 45)), max_size=10))
def test_nothing_in_use_is_ever_taken_down_and_the_station_is_never_long_out_of_reach(history):
    pi, alone_s = Pi(), 0
    for event, looks in history:
        if event == "restart":
            pi.restart()
            alone_s = 0
        else:
            vars(pi).update(event)
        if pi.on == "Home" and not pi.in_reach:
            pi.active = None
        for _ in range(looks):
            in_use = pi.on if pi.on == "Home" or pi.guests else None
            pi.wait(LOOK_EVERY_S)
            assert in_use in (None, pi.on)
            alone_s = 0 if pi.on or pi.cable == "connected" else alone_s + LOOK_EVERY_S
            assert alone_s <= ALONE_S


@pytest.mark.parametrize(
    ("fault", "words"), [({"radio_on": False}, "no country is set"), ({"refusal": "Not authorized"}, "Not authorized")]
)
def test_a_hotspot_that_cannot_start_says_why_until_it_can(fault, words):
    pi = Pi()
    vars(pi).update(fault)
    pi.wait(ALONE_S)
    assert words in pi.warning
    pi.radio_on, pi.refusal = True, None
    pi.wait(ALONE_S)
    assert pi.hosting and pi.warning is None


@pytest.mark.parametrize("in_reach", [HOME, {}], ids=["from a network", "from the hotspot"])
def test_a_failed_join_goes_back_and_keeps_nothing(in_reach):
    pi = Pi({**in_reach, "Club": "club-password"})
    pi.wait(ALONE_S)
    before = pi.on, len(pi.profiles)
    assert pi.join("Club", "wrong-password") == Attempt("Club", "failed", "it did not take the password")
    assert "could not be found" in pi.join("Clbu", "club-password").reason
    assert (pi.on, len(pi.profiles)) == before
    assert pi.join("Club", "club-password") == Attempt("Club", "joined")
    pi.wait(3600)
    assert (pi.on, pi.service.hosting) == ("Club", False)


@pytest.mark.parametrize(
    ("ssid", "password", "words"),
    [
        ("", "", "1 to 32"),
        ("é" * 17, "", "1 to 32"),
        ("a\nb", "", "1 to 32"),
        ("Club", "short", "8 to 63"),
        ("Club", "line\nbreak", "8 to 63"),
        ("Club", "", "needs its password"),
    ],
)
def test_what_could_not_work_is_refused_before_any_connection_is_touched(ssid, password, words):
    pi = Pi({"Club": "club-password"})
    pi.service.nearby()
    with pytest.raises(StationError, match=words):
        pi.service.join(ssid, password)
    assert pi.service.attempt is None


def test_the_hotspot_keeps_its_name_and_password(tmp_path):
    first = Hotspot.kept_in(tmp_path)
    assert Hotspot.kept_in(tmp_path) == first != Hotspot.kept_in(tmp_path / "another")
    (tmp_path / "hotspot.json").write_text("{")
    assert Hotspot.kept_in(tmp_path) == Hotspot.kept_in(tmp_path)
