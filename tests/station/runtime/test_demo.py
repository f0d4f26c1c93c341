"""The demo's pixels, through the real watcher and readers."""

from collections import Counter

import pytest

from station.runtime.demo import MOST_DICE, DemoCamera
from station.tracking.events import Awaited, BowlRest, Place, TrayThrow, WantedDice
from station.tracking.watcher import Watcher
from vision.dice.reader import DiceReader
from vision.spheres.reader import BowlReader


@pytest.fixture
def demo():
    return DemoCamera(seed=1, paced=False)


def next_landing(demo, watcher, awaited):
    demo.expect(awaited)
    watcher.expect(awaited)
    events = (event for _ in range(400) for event in watcher.see(demo.read()))
    return next(event for event in events if isinstance(event, TrayThrow | BowlRest))


def watching(demo):
    watcher = Watcher(DiceReader().read)
    watcher.use(demo.hints, demo.bowl_outline)
    return watcher


def test_it_throws_what_each_check_awaits_and_then_rolls_the_bowl(demo):
    watcher = watching(demo)
    throw = next_landing(demo, watcher, Awaited(dice=(WantedDice("d6", 2, "red"), WantedDice("d6", 1, "black"))))
    assert sorted(die.colour for die in demo.thrown) == ["black", "red", "red"]
    assert Counter((d.colour, d.value) for d in throw.dice) == Counter((d.colour, d.value) for d in demo.thrown)

    throw = next_landing(demo, watcher, Awaited(dice=(WantedDice("d20", 1), WantedDice("d10", 1))))
    assert sorted(die.kind for die in demo.thrown) == sorted(die.kind for die in throw.dice) == ["d10", "d20"]
    assert throw.lying == ()

    rest = next_landing(demo, watcher, Awaited(Place.BOWL, spheres=(2, 1)))
    reading = BowlReader().read(rest.image, demo.bowl_hints())
    assert sorted(sphere.owner for sphere in reading.spheres) == ["blue", "yellow", "yellow"] and reading.playable
    assert all(sphere.taught for sphere in reading.spheres)

    throw = next_landing(demo, watcher, Awaited(dice=(WantedDice("d6", 1),)))
    assert [die.value for die in throw.dice] == [die.value for die in demo.thrown]


def test_it_waits_while_nothing_is_awaited_and_a_large_pool_comes_in_parts(demo):
    demo.expect(None)
    assert len({id(demo.read().full) for _ in range(400)}) == 1 and demo.thrown == []
    demo.expect(Awaited(dice=(WantedDice("d6", 40),)))
    demo.throw_now()
    demo.read()
    assert len(demo.thrown) == MOST_DICE


@pytest.mark.parametrize("spheres", [(1, 0), (2, 2)], ids=["teaching", "a conflict"])
def test_the_first_roll_of_the_bowl_after_a_throw_of_dice_counts(spheres):
    demo = DemoCamera(seed=1, paced=False, pause_s=0)  # it throws only when told to
    watcher = watching(demo)
    demo.throw_now()
    assert isinstance(next_landing(demo, watcher, Awaited()), TrayThrow)
    for _ in range(30):
        watcher.see(demo.read())
    demo.throw_now()
    assert isinstance(next_landing(demo, watcher, Awaited(Place.BOWL, spheres=spheres)), BowlRest)
