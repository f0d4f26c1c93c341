"""Every die is accounted for, whatever the two rests show and however badly they are read."""

import itertools
from collections import Counter
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.frames import Frame
from station.tracking.cycle import TRANSITIONS, Action, Cue, Phase
from station.tracking.known import Fate, KnownDie, Role
from station.tracking.rests import Baseline, Comparison
from station.tracking.snapshots import TrayObserver
from tests.support.films import TRAY, d6, true_reading
from vision.dice.values import DiceHints, DiceReading, Doubt
from vision.scenes.common.hands import Hand
from vision.scenes.films.film import Shot, draw_shot
from vision.stillness.template_match import Look

PLACES = [(x_mm, y_mm) for x_mm in (-75, -45, -15, 15, 45) for y_mm in (-30, 0)]
LAYOUTS = st.dictionaries(st.sampled_from(PLACES), st.integers(1, 3), max_size=6)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(LAYOUTS, LAYOUTS, st.sets(st.sampled_from(PLACES)), st.booleans(), st.randoms(use_true_random=False))
def test_each_die_read_has_one_role_and_each_die_known_has_one_fate(before, landed, taken, covered, random):
    kept = {place: value for place, value in before.items() if place not in taken}
    after = {**landed, **kept}
    shots = [Shot(tuple(d6(value, *place) for place, value in layout.items())) for layout in (before, after)]
    shots[1] = replace(shots[1], hand=Hand(30, 90) if covered else None)
    then, now = (draw_shot(TRAY, shot) for shot in shots)
    known = tuple(
        KnownDie(number, die, Look.of(then.image, die.box))
        for number, die in enumerate(true_reading(TRAY, shots[0], then).dice)
    )
    read = [
        replace(die, value=6, doubt=Doubt.UNCLEAR) if random.random() < 0.15 else die
        for die in true_reading(TRAY, shots[1], now).dice
        if random.random() < 0.9
    ]
    observer = TrayObserver(Frame.of(then.image, 0, 0.0), ())
    seen = [observer.see(Frame.of(now.image, index, index / 10), wanted=True) for index in (1, 2, 3)]
    comparison = Comparison(seen[-1].snapshot, Baseline(observer.first, known), [each.moment for each in seen])

    account = comparison.rest(DiceReading(tuple(read)), DiceHints()).account

    assert [entry.die for entry in account.entries] == read and tuple(account.fates) == known
    claimed = Counter(entry.earlier for entry in account.entries if entry.earlier)
    assert claimed == Counter(old for old, fate in account.fates.items() if fate is Fate.THERE)
    for entry in account.entries:
        assert entry.earlier is None or entry.role in (Role.LYING, Role.KNOCKED, Role.SET_DOWN)
        assert entry.earlier is not None or entry.role is not Role.KNOCKED
    for old, place in zip(known, before, strict=True):
        if after.get(place) == before[place]:  # it has not moved
            assert account.fates[old] is not Fate.GONE
            assert old.die.box not in [die.box for die in account.dice(Role.THROWN, Role.KNOCKED)]


def test_every_phase_takes_every_reading_and_is_left_only_by_a_report_or_a_clear_view():
    for phase, cue in itertools.product(Phase, (Cue.LANDED, Cue.HALF_SEEN, Cue.NOTHING_NEW)):
        assert (phase, cue) in TRANSITIONS
    for (_, cue), (action, phase) in TRANSITIONS.items():
        assert (phase is Phase.WATCHING) == (action is Action.REPORT or cue is Cue.NOTHING_NEW)
