"""Examples for the model: each change between two rests of a random film, with the true account of every die."""

from collections import deque
from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np

from station.tracking.evidence import SeenDie
from station.tracking.fitting.sketches import RandomFilm, TrueDie
from station.tracking.identity import LYING, NEW_ACCOUNTS, SET_DOWN, THROWN
from station.tracking.known import KnownDie
from station.tracking.rests import Baseline, Comparison
from station.tracking.signs import Change
from station.tracking.snapshots import FIRST_LOOK_S, Snapshot
from station.tracking.tray import MOMENTS_KEPT
from vision.dice.values import FACES, Die
from vision.pixels import Array
from vision.scenes.dice.styles import NAMED_RGB
from vision.stillness.motion import Moment
from vision.stillness.template_match import Look, overlap

ACTS = 8
LOOKS_BESIDE_A_HAND = 0.5  # a second

Example = tuple[Array, Array]  # the signs of a change, and for each die the place of its true account


def examples(seed: int, number: int) -> Iterator[Example]:
    """Each change as it was, and as it would be with fewer dice and other faces and colours, which needs no drawing."""
    rng = np.random.default_rng([seed, number])
    for labelled in labelled_changes(RandomFilm(rng, ACTS), rng):
        for change, accounts in (labelled, _varied(*labelled, rng)):
            yield change.signs(), np.array(accounts)


def labelled_changes(film: RandomFilm, rng: np.random.Generator) -> Iterator[tuple[Change, list[int]]]:
    """At every rest, and now and then while a hand is at work."""
    sightings, moments = film.sightings(), deque[Moment](maxlen=MOMENTS_KEPT)
    first = next(sightings)
    baseline = Baseline(film.snapshot(first), read=False)
    accounted = {die.serial for die in first.exposure.now.dice if not die.thrown}
    moved_s, rolled_s, looked = 0.0, 0.0, False
    for sighting in sightings:
        moment, instant = sighting.moment, sighting.exposure.now
        if moment.moved or moment.jolted:
            moments.append(moment)
            moved_s, looked = moment.time_s, False
        if instant.light != sighting.exposure.before.light:
            moved_s, looked = moment.time_s, False
        rolled_s = moment.time_s if sighting.rolling or moment.loose else rolled_s
        at_rest = not looked and moment.time_s - moved_s >= FIRST_LOOK_S and not instant.held
        at_work = sighting.cover is not None and rng.random() < LOOKS_BESIDE_A_HAND / film.play.fps
        if moment.time_s - rolled_s < FIRST_LOOK_S or not (at_rest or at_work):
            continue
        looked, snapshot = looked or at_rest, film.snapshot(sighting)
        if snapshot.covered and not at_work and rng.random() < 0.7:
            continue
        dice = film.read(sighting)
        change = Comparison(snapshot, baseline, moments).sort_out(dice)[2]
        if change.seen:
            yield change, [_account(seen, change, accounted) for seen in change.seen]
        if at_rest and not snapshot.covered:
            baseline = _remembered(baseline, snapshot, dice, {die.serial for die in instant.dice}, rng)
            accounted = {die.serial for die in instant.dice}
            moments.clear()


def _truth(die: Die) -> TrueDie:
    if not isinstance(die, TrueDie):
        raise TypeError("this die was not read from a drawn film")
    return die


def _account(seen: SeenDie, change: Change, accounted: set[int]) -> int:
    die, serials = _truth(seen.die), [_truth(old.die).serial for old in change.missing]
    if die.serial in serials:
        return NEW_ACCOUNTS + serials.index(die.serial)
    return LYING if die.serial in accounted else THROWN if die.thrown else SET_DOWN


def _remembered(
    baseline: Baseline, now: Snapshot, dice: list[TrueDie], lying: set[int], rng: np.random.Generator
) -> Baseline:
    """As the tracker would: dice that are out of sight are kept in mind, and so are some that have been taken."""
    known = [KnownDie(die.serial, die, Look.of(now.image, die.box)) for die in dice]
    for old in baseline.dice:
        box = now.carry(old.die.box, baseline.snapshot)
        unseen = not any(old.id == die.serial or overlap(box, die.box) for die in dice)
        if unseen and (old.id in lying or rng.random() < 0.3):
            gone = rng.random() < (0.2 if old.id in lying else 0.8)
            known.append(replace(old, die=replace(old.die, box=box), hidden=True, gone=gone))
    return Baseline(now, tuple(known))


def _varied(change: Change, accounts: list[int], rng: np.random.Generator) -> tuple[Change, list[int]]:
    share, recoloured = rng.uniform(0.3, 1), rng.random() < 0.3
    rows = {row for row in range(len(accounts)) if rng.random() < share}
    rows.add(max(range(len(accounts)), key=lambda row: (accounts[row] == THROWN, change.seen[row].rolled)))
    kept = sorted(rows)
    olds = range(NEW_ACCOUNTS, NEW_ACCOUNTS + len(change.missing))
    columns = [old for old in olds if (accounts.index(old) in rows if old in accounts else rng.random() < share)]
    seen = [copy(change.seen[row]) for row in kept]
    for each, row in zip(seen, kept, strict=True):
        if accounts[row] == THROWN:
            each.die = replace(each.die, value=int(rng.choice(FACES[each.die.kind])))
            if recoloured:
                each.die = replace(each.die, colour="green", rgb=NAMED_RGB["green"])
    missing = [change.missing[old - NEW_ACCOUNTS] for old in columns]
    places = [*range(NEW_ACCOUNTS), *columns]
    return replace(change, seen=seen, missing=missing), [places.index(accounts[row]) for row in kept]
