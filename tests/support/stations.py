"""A real station in the test's own process, and throws for it that need no camera."""

import contextlib
import itertools
from dataclasses import replace
from functools import cache

import numpy as np

from station.runtime.assembly import Parts, assemble
from station.settings import Settings
from tests.support.mosquitto import wait_until
from tests.support.tables import LyingDice, as_throw
from vision.scenes.dice.tray import Tray

_seeds = itertools.count()


@contextlib.contextmanager
def running_station(folder, mqtt=None, parts=None, **settings):
    """With no camera and no HTTP, unless `parts` or the settings give a source. The built-in broker takes any port."""
    settings = {
        "data": folder / "data",
        "broker_port": 0,
        "source": None if settings.get("demo") else "none",
    } | settings
    with assemble(Settings(mqtt=mqtt, **settings), parts or Parts()) as station:
        yield station


@cache
def _tray():
    return Tray(0, (960, 540))


def land(station, dice, **more):
    """Put a throw on the table as if the camera had read it. A die is (kind, value, colour) and perhaps a doubt."""
    drawn = _tray().scatter(np.random.default_rng(next(_seeds)), [(die[0], die[2]) for die in dice])
    scene = _tray().draw([replace(each, value=die[1]) for each, die in zip(drawn, dice, strict=True)])
    station.pipeline.handle(as_throw(dice, image=scene.image, boxes=[die.box for die in scene.dice], **more))


def tray_of(station):
    """For throws beside dice that are left lying. Its picture is of an empty tray."""
    return LyingDice(lambda throw: station.pipeline.handle(replace(throw, image=_tray().draw([]).image)))


def last_id(state):
    return state["last"] and state["last"]["id"]


def warning(station, code):
    return next((each["text"] for each in station.state()["warnings"] if each["code"] == code), None)


def watching(station):
    wait_until(lambda: station.state()["camera"]["status"] == "watching")
    return station
