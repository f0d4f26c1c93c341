import asyncio
import json
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from station.web.relay import Relay

START = {"boot": "b", "serial": 1, "last": {"id": 3}}


class Shown:
    """Stands in for the hub."""

    def __init__(self):
        self.rolls, self.states = [], []

    def announce(self, _name, roll):
        self.rolls.append((roll["id"], roll["revision"], roll.get("by")))

    def retain(self, _name, state):
        self.states.append(state["serial"])


def roll(number, revision=1, **more):
    return {"id": number, "revision": revision, "time": "t", **more}


def wire(message):
    return json.dumps(message).encode()


def play(steps, connected=True, grace_s=0):
    """What browsers get when `steps(relay)` runs and a moment passes."""

    async def scenario():
        relay = Relay(shown, START)
        relay.broker_changed(connected)
        steps(relay)
        await asyncio.sleep(0.002)

    shown = Shown()
    with mock.patch("station.web.relay.BROKER_GRACE_S", grace_s):
        asyncio.run(scenario())
    return shown


def test_the_brokers_copy_is_shown_at_once_and_only_once():
    def steps(relay):
        relay.from_station("roll", roll(4))
        relay.from_station("roll", roll(5))
        for _ in range(2):
            relay.from_broker("roll", wire(roll(4)))

    assert play(steps, grace_s=3600).rolls == [(4, 1, None)]


def test_another_stations_roll_is_never_shown_even_with_the_number_and_time_of_ours():
    def steps(relay):
        relay.from_station("roll", roll(4, by="us"))
        for number in (4, 5):
            relay.from_broker("roll", wire(roll(number, by="them")))

    assert play(steps).rolls == [(4, 1, "us")]


def test_a_broker_that_is_connected_but_silent_loses_nothing():
    def steps(relay):
        relay.from_station("roll", roll(4))
        relay.from_station("state", START | {"serial": 2})

    shown = play(steps)
    assert (shown.rolls, shown.states) == ([(4, 1, None)], [1, 2])


def test_the_backlog_after_an_outage_or_a_restart_is_not_news():
    def steps(relay):
        relay.from_station("roll", roll(4))
        relay.broker_changed(True)
        for number in (2, 3, 4):
            relay.from_broker("roll", wire(roll(number)))
        relay.from_station("roll", roll(2, revision=2))

    assert play(steps, connected=False).rolls == [(4, 1, None), (2, 2, None)]


def test_junk_and_foreign_states_are_ignored():
    def steps(relay):
        relay.from_station("state", START | {"serial": 2})
        for junk in (b"", b"\xff", b"[]", b"[" * 100_000, b'{"id": "x"}', b'{"serial": null, "boot": "b"}'):
            relay.from_broker("roll", junk)
            relay.from_broker("state", junk)
        relay.from_broker("state", wire({"boot": "earlier", "serial": 3}))
        relay.from_broker("state", wire({"boot": "b", "serial": 10**9}))

    shown = play(steps)
    assert (shown.rolls, shown.states) == ([], [1, 2])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["roll", "deliver", "lose", "repeat", "down", "up"]), max_size=30))
def test_whatever_the_broker_does_every_roll_is_shown_once_and_in_order(happenings):
    made = []

    def steps(relay):
        sent = 0
        for happening in happenings:
            if happening == "roll":
                made.append(roll(4 + len(made)))
                relay.from_station("roll", made[-1])
            elif happening in ("down", "up"):
                relay.broker_changed(happening == "up")
            elif sent < len(made):
                if happening != "lose":
                    relay.from_broker("roll", wire(made[sent]))
                sent += happening != "repeat"

    assert play(steps).rolls == [(each["id"], 1, None) for each in made]
