"""A running station, over HTTP to its reply, and over MQTT to the message that a command brings about."""

import itertools
import json
import queue
from contextlib import closing

import paho.mqtt.client as paho

from tests.benchmarks.interfaces.tables import PLAYER
from tests.benchmarks.interfaces.timing import timed
from tests.support.mosquitto import PATIENCE_S

REPEATS, SLOW_REPEATS = 21, 3


def commands(table):
    """(feature, input, a function that gives the command, the topic on which its effect is heard)."""
    dice = f"{len(table.faces)} dice, {table.description}"
    typed = {"player": PLAYER, "answer": table.faces, "to": "plain"}
    (roll,) = table.send("answer", **typed)
    values, steps = itertools.cycle([2, 3]), itertools.cycle([-1, 1])
    yield "a typed roll", dice, lambda: {"type": "answer", **typed}, "roll"
    yield (
        "a correction",
        dice,
        lambda: {"type": "correct-die", "roll": roll["id"], "die": 0, "value": next(values)},
        "roll",
    )
    yield "undo", table.description, lambda: {"type": "undo"}, "roll"
    yield (
        "a counter",
        table.description,
        lambda: {"type": "adjust", "player": PLAYER, "counter": "HP", "by": next(steps)},
        "state",
    )


def over_http(table):
    http = table.station.http

    def post(path, **body):
        return lambda: http.post(path, **body).raise_for_status()

    def get(path, **options):
        return lambda: http.get(path, **options).raise_for_status()

    for feature, input_, command, _ in commands(table):
        yield timed(feature, input_, lambda command=command: post("/api/commands", json=command())(), REPEATS)

    dice = len(table.faces)
    check = {"game": "dice", "check": "roll", "params": {"notation": f"{dice}d6"}}
    yield timed("resolve", f"{dice}d6", post("/api/resolve", json=check | {"answers": [table.faces]}), REPEATS)

    pool, modifiers = table.pick("2d6", "30d6kh10"), itertools.count()  # a new modifier, or the odds would be cached

    def odds():
        post("/api/odds", json=check | {"params": {"notation": f"{pool}+{next(modifiers)}"}})()

    yield timed("odds", pool, odds, SLOW_REPEATS)

    photos = [table.photo(seed) for seed in range(SLOW_REPEATS)]  # the same picture twice would be refused

    def photograph():
        post(f"/api/photos?player={PLAYER}", content=photos.pop()[1])()

    yield timed("a photo", photos[0][0], photograph, SLOW_REPEATS, lambda: table.send("cancel"))
    table.send("cancel")

    history = f"{table.rolls:,} stored"
    yield timed("the state", table.description, get("/api/state"), REPEATS)
    yield timed("50 rolls", history, get("/api/rolls?limit=50"), REPEATS)
    yield timed("fairness", history, get("/api/fairness"), SLOW_REPEATS)
    yield timed("export as CSV", history, get("/api/export.csv"), SLOW_REPEATS)
    yield timed("export as JSON Lines", history, get("/api/export.jsonl"), SLOW_REPEATS)
    key = {"Authorization": f"Bearer {http.get('/api/access/gm').json()['gm_token']}"}
    yield timed("backup", history, get("/api/backup", headers=key), SLOW_REPEATS)


class Tool:
    """An MQTT client that is woken by each message, so that no polling is timed."""

    def __init__(self, table):
        self._heard, self._prefix = queue.SimpleQueue(), f"dicestation/{table.folder.name}/"
        self._client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        self._client.on_message = lambda _client, _userdata, message: self._heard.put(message.topic)
        self._client.connect("127.0.0.1", table.broker.port)
        self._client.subscribe([(self._prefix + topic, 1) for topic in ("roll", "state")])
        self._client.loop_start()

    def wait_for_quiet(self):
        try:
            while True:
                self._heard.get(timeout=0.1)
        except queue.Empty:
            return

    def command(self, fields, topic):
        self._client.publish(self._prefix + "command", json.dumps(fields), qos=1)
        while self._heard.get(timeout=PATIENCE_S) != self._prefix + topic:
            pass

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()


def over_mqtt(table):
    with closing(Tool(table)) as tool:
        for feature, input_, command, topic in commands(table):
            yield timed(
                feature,
                input_,
                lambda command=command, topic=topic: tool.command(command(), topic),
                11,
                tool.wait_for_quiet,
            )
