"""Random play with known truth: every way to throw dice, and all that happens to them besides."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from vision.dice.values import FACES
from vision.pixels import Array
from vision.scenes.films.bouncing import bounce
from vision.scenes.films.stage import CUP_AHEAD_MM, Piece, Stage, eased, place_of, placed

KINDS = ("d6", "d8", "d10", "d20")
COLOURS = ("white", "red", "black", "blue", "yellow", "purple", "orange", "ivory")
MOST_LYING = 7
HANDFULS = (1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 5, 8)


class Play(Stage):
    def __init__(self, rng: Generator, fps: float, width_mm: float) -> None:
        super().__init__(rng, fps, width_mm)
        self._serials = itertools.count(1)
        self._kinds = ["d6"] if rng.random() < 0.6 else rng.choice(KINDS, rng.integers(1, 4)).tolist()
        self._colours = rng.choice(COLOURS, rng.choice([1, 1, 2, 3])).tolist()
        self._slowing_mm_s2 = rng.uniform(500, 2200)

    def perform(self, acts: int) -> "Play":
        """Some acts at random, with a rest after most of them."""
        rng = self.rng
        self._begin()
        for _ in range(acts):
            choices = self._choices()
            shares = np.array(list(choices.values()))
            list(choices)[rng.choice(len(shares), p=shares / shares.sum())]()
            if rng.random() < 0.85:
                self.wait(self.frames(0.45, 0.6))
        self.wait(self.frames(0.45, 0.6))
        return self

    def _begin(self) -> None:
        """With some dice lying there, in the dark, or in the middle of a throw."""
        rng = self.rng
        if rng.random() < 0.08:
            self._roll(self.outside(40), ())
            del self.instants[: int(len(self.instants) * rng.uniform(0.3, 0.7))]
        else:
            for _ in range(rng.choice([0, 0, 1, 2, 4, 6])):
                self.dice.append(self._new_die(self.vacancy(), thrown=False))
            if len(self.dice) > 1 and rng.random() < 0.45:  # the camera is still being aimed
                self.view = rng.normal(0, (70, 50, 0.2, 0.2))
                self.wait(self.frames(0.2, 0.3))
                self.carry_camera()
            self.light = 0.03 if rng.random() < 0.25 and not self.instants else 1.0
        self.wait(self.frames(0.5, 0.6) if self.instants else self.frames(0.15, 0.3))
        if self.light < 1:
            self.switch_lamp()
            self.wait(self.frames(0.4, 0.6))

    def _choices(self) -> dict[Callable[[], object], float]:
        choices: dict[Callable[[], object], float] = {self.rethrow: 6, self.clear: 0.5} if self.dice else {}
        if len(self.dice) < MOST_LYING:
            choices |= {self.throw: 5, self.toss: 1.5, self.slam_cup: 0.8, self.bring: 2}
        if self.dice:
            choices |= {self.sort: 2.2, self.turn_over: 1, self.hover: 0.5, self.relay: 0.7, self.shake_tray: 1.2}
            choices |= {self.push: 1.5, self.throw_back: 0.5, self.cut: 0.6, self.bump: 0.7, self.push_tray: 0.4}
            choices |= {self.carry_camera: 0.9, self.switch_lamp: 0.3, self.pass_by: 0.3, self.lose_focus: 0.3}
        return choices

    # Throws

    def throw(self, like: Sequence[Piece] = ()) -> None:
        """From the hand or a tipped cup, which may stay over the dice. Some are only dropped, and roll beneath it."""
        rng = self.rng
        self.cup_radius_mm = rng.uniform(32, 45) if not like and rng.random() < 0.12 else 0.0
        dropped = rng.random() < 0.5
        palm = self.walls_mm * rng.uniform(-0.4, 0.4, 2) + self.outside(0) * rng.uniform(0.2, 0.8 if dropped else 1.2)
        bend = rng.uniform(-1, 1) * (rng.random() < 0.3)
        self.move(palm, spread=rng.uniform(0, 0.3), splay=0, bend=bend)
        for swing in range(rng.choice([0, 0, 0, 3, 6])):
            self.move(palm + self.ahead * 16 * (-1) ** swing, self.frames(0.08, 0.15))
        self.wait()
        self.held.clear()
        fling = self.ahead * rng.uniform(10, 70)
        self.move(palm + fling, self.frames(0.15, 0.35), spread=rng.uniform(0.75, 1.05), splay=rng.random() ** 0.35)
        self.tick()
        self.move(frames=self.frames(0.3, 1.1) if rng.random() < 0.35 else self.frames(0.03, 0.2))
        self.withdraw(right_away=bool(self.cup_radius_mm) or rng.random() < 0.7)
        start = np.clip(palm + self.ahead * rng.uniform(0, 45), -self.walls_mm - 40, self.walls_mm + 40)
        self._roll(start, like, start + fling * rng.uniform(0.3, 1.8) if dropped else None)
        self.wait()
        self.cup_radius_mm = 0.0

    def toss(self, like: Sequence[Piece] = ()) -> None:
        """From out of view. At times the frames of the whole roll are lost."""
        first = len(self.instants)
        self._roll(self.outside(40), like)
        if self.rng.random() < 0.15:
            self.instants[first:] = [None] * (len(self.instants) - first)

    def rethrow(self) -> None:
        taken = self._gather()
        if self.rng.random() < 0.35:
            self.withdraw(right_away=self.rng.random() < 0.4)
        self.throw(taken if self.rng.random() < 0.8 else ())

    def throw_back(self) -> None:
        """Dice land as they lay, or in the same pattern. That is rare, but they were seen to go and to roll in."""
        rng, taken = self.rng, self._gather()
        self._leave()
        self.held.clear()
        shift, turn_deg = rng.normal(0, rng.choice([0, 20]), 2), rng.choice([0, 60]) * rng.normal()
        ends = [
            placed(die, place_of(die) + shift, serial=next(self._serials), thrown=True, yaw_deg=die.yaw_deg + turn_deg)
            for die in taken
        ]
        start = self.outside(30) * rng.choice([-1, 1])
        self._tumble([placed(end, start + rng.normal(0, 20, 2)) for end in ends], ends)

    def cut(self) -> None:
        """The film jumps from one throw to the next."""
        self._leave()
        self.instants += [None] * (self.frames(0, 0.3) - 1)
        earlier, self.dice = self.dice, []
        for die in earlier:
            self.dice.append(self._new_die(self.vacancy(), True, die))
        self.wait(self.frames(0.3, 0.5))

    def relay(self) -> None:
        """Another player throws from the far side while this one picks up."""
        self._gather()
        self.move(frames=self.frames(0.05, 0.5))
        self.withdraw(right_away=self.rng.random() < 0.5)
        self._roll(-self.outside(20), ())
        self._leave()
        self.held.clear()

    def slam_cup(self) -> None:
        rng = self.rng
        taken = self._gather() if self.dice and rng.random() < 0.7 else []
        self.withdraw()
        self.wait(self.frames(0, 0.4))
        self.held.clear()
        self.cup_radius_mm, middle = rng.uniform(36, 52), self.vacancy() * 0.6
        palm = middle - CUP_AHEAD_MM * self.ahead
        self.move(palm, spread=0.2, splay=0.5)
        for swing in range(rng.integers(4)):
            self.move(palm + rng.normal(0, 12, 2) * (swing % 2 == 0), self.frames(0.1, 0.2))
        self.move(palm, self.frames(0.2, 0.7))
        self.wait()
        if rng.random() < 0.2:
            self.standing_cup = float(middle[0]), float(middle[1])
            self.withdraw()
            self.wait(self.frames(0.3, 0.8))
            self.move(palm)
            self.wait()
            self.standing_cup = None
        fresh: Sequence[Piece | None] = [None] * (0 if taken else int(rng.integers(1, 6)))
        for like in taken[:5] or fresh:
            self.dice.append(self._new_die(self.vacancy(middle, 0.55 * self.cup_radius_mm), True, like))
        self._leave()
        self.cup_radius_mm = 0.0

    def shake_tray(self) -> None:
        """Every die jumps from its place, and no hand shows. The floor may swing, and slow dice turn over only once."""
        rng, starts, view = self.rng, self.dice, self.view.copy()
        swing = np.array([*rng.normal(0, rng.choice([0, 10, 25]), 2), 0, 0]) - 0.5 * view
        for share in eased(self.frames(0.05, 0.3)):
            self.view = view + swing * share
            self.tick()
        ends: list[Piece] = []
        for die in starts:
            ends.append(self._new_die(self.vacancy(place_of(die), 70, ends), True, die))
        self.dice = []
        self._tumble(starts, ends)

    def _tumble(self, starts: Sequence[Piece], ends: Sequence[Piece]) -> None:
        """Straight from each start to its end, past any dice that lie in the way."""
        rng, lying = self.rng, self.dice
        lengths, sliding = [self.frames(0.3, 0.8) for _ in starts], self.frames(0, 0.25)
        self.dice, turning = [*starts, *lying], rng.uniform(6, 20) / self.fps
        for step in range(1, max(lengths) + 1):
            for index, (start, end, length) in enumerate(zip(starts, ends, lengths, strict=True)):
                left = max(0, 1 - step / length) ** 1.5
                place, was = place_of(end) + (place_of(start) - place_of(end)) * left, self.dice[index]
                if step >= length - sliding and step > 1:
                    self.dice[index] = placed(end, place, yaw_deg=end.yaw_deg + 90 * left) if left else end
                elif step == 1 or rng.random() < turning:
                    self.dice[index] = self._tumbling(end, place)
                else:
                    self.dice[index] = placed(was, place, yaw_deg=was.yaw_deg + 15)
            self.tick()
        self.dice = [*ends, *lying]

    # Handling

    def clear(self) -> None:
        self._gather()
        self._leave()
        self.held.clear()

    def bring(self) -> None:
        """Dice are fetched from out of sight, and set down one by one."""
        for _ in range(self.rng.choice([1, 1, 1, 2])):
            self._leave()
            spread = self.rng.uniform(0.2, 0.7)
            grip = self.fingertips(spread)
            self.held[self._new_die(self.palm, thrown=False)] = grip
            self.move(self.vacancy() - grip, spread=spread, splay=self._pinching())
            self._set_down()
        self._leave()

    def sort(self) -> None:
        """Dice are slid, or lifted and set down on the same face."""
        for _ in range(self.rng.choice([1, 1, 2, 3, 4])):
            die = self._pinch()
            goal = self.vacancy(place_of(die), self.rng.choice([25, 70, 200]))
            self.held = {replace(die, yaw_deg=die.yaw_deg + self.rng.normal(0, 15)): self.held[die]}
            if self.rng.random() < 0.1:
                self.move(frames=self.frames(0.3, 1.0))
            self.move(self.palm + goal - place_of(die))
            self._set_down()
        self._leave()

    def push(self) -> None:
        """A fingertip slides a die, which stays in view and can pass for one that rolls."""
        rng, die, spread = self.rng, self._any_die(), self.rng.uniform(0.6, 1)
        tip = self.ahead * (self.hand_scale * (68 + 61 * spread) + rng.uniform(0, 18)) + rng.normal(0, 10, 2)
        self.move(place_of(die) - tip, spread=spread, splay=rng.random())
        self.wait()
        self.take(die)
        self.held = {replace(die, yaw_deg=die.yaw_deg + rng.normal(0, 15)): self.held[die]}
        self.move(self.vacancy(place_of(die), rng.choice([40, 200])) - tip, self.frames(0.25, 1.4))
        self.move(frames=self.frames(0.03, 0.2))
        self.wait()
        self.let_go()
        self._leave()

    def turn_over(self) -> None:
        die = self._pinch()
        grip = self.held.pop(die)
        for _ in range(self.frames(0.2, 0.7)):
            self.held = {self._tumbling(die, self.palm, 10): grip}
            self.move(self.palm + self.rng.normal(0, 1.5, 2), 1)
            self.tick()
        value = int(self.rng.choice([face for face in FACES[die.kind] if face != die.value]))
        self.held = {replace(self._new_die(self.palm, False, die), value=value): grip}
        self._set_down()
        self._leave()

    def hover(self) -> None:
        self.move(place_of(self._any_die()) - self.ahead * self.rng.uniform(0, 100), spread=self.rng.random())
        self.wait(self.frames(0.1, 1.2))
        self._leave()

    # The table, the camera and the light

    def bump(self) -> None:
        """The dice skid a little, and the camera may swing."""
        rng, starts, view = self.rng, self.dice, self.view.copy()
        skid, swing = rng.normal(0, 6, 2), rng.normal(0, rng.choice([0, 3, 12]), 2)
        skids, stays = skid * rng.uniform(0, 1.3, (len(starts), 1)), swing * rng.uniform(0, 2)
        for step, share in enumerate(eased(self.frames(0.1, 0.4))):
            self.dice = [placed(die, place_of(die) + way * share) for die, way in zip(starts, skids, strict=True)]
            self.view[:2] = view[:2] + stays * share + swing * (1 - share) * (-1) ** step
            self.tick()

    def push_tray(self) -> None:
        """By its wall, so that the floor moves beneath the camera with a hand in view."""
        self.move(-self.ahead * (self.walls_mm.min() + 70), spread=0.5)
        self.wait()
        start, way = self.view.copy(), self.rng.normal(0, 20, 2)
        for share in eased(self.frames(0.3, 0.7)):
            self.view[:2] = start[:2] + way * share
            self.tick()
        self._leave()

    def carry_camera(self) -> None:
        """Away, which may take dice out of view, and most often back."""
        rng = self.rng
        for spread in (rng.choice([1, 2]), *[0.4] * (rng.random() < 0.7)):
            start, goal = self.view.copy(), rng.normal(0, (30, 25, 0.2, 0.12)) * spread
            for share in eased(self.frames(0.25, 0.9)):
                self.view = start + (goal - start) * share
                self.tick()
            self.wait(self.frames(0.05, 0.3))

    def switch_lamp(self) -> None:
        for light in np.linspace(self.light, self.rng.uniform(0.55, 1.2), self.frames(0.05, 0.3) + 1)[1:].tolist():
            self.light = light
            self.tick()

    def pass_by(self) -> None:
        for shadow_mm in np.linspace(-400, 400, self.frames(0.8, 1.5)).tolist():
            self.shadow_mm = shadow_mm
            self.tick()
        self.shadow_mm = None

    def lose_focus(self) -> None:
        most_px = self.rng.uniform(1, 3)
        for share in eased(self.frames(0.6, 1.3)):
            self.blur_px = most_px * math.sin(math.pi * share)
            self.tick()
        self.blur_px = 0.0

    def _new_die(self, place: Array, thrown: bool, like: Piece | None = None) -> Piece:
        rng = self.rng
        kind, colour = (like.kind, like.colour) if like else (rng.choice(self._kinds), rng.choice(self._colours))
        die = Piece(str(kind), int(rng.choice(FACES[kind])), colour=str(colour), yaw_deg=rng.uniform(0, 360))
        return placed(die, place, serial=next(self._serials), thrown=thrown)

    def _tumbling(self, die: Piece, place: Array, turn_deg: float = 90) -> Piece:
        value, yaw_deg = int(self.rng.choice(FACES[die.kind])), die.yaw_deg + self.rng.normal(0, turn_deg)
        return placed(die, place, value=value, yaw_deg=yaw_deg, tilt_deg=30)

    def _any_die(self) -> Piece:
        return self.dice[self.rng.integers(len(self.dice))]

    def _roll(self, start: Array, like: Sequence[Piece], near: Array | None = None) -> None:
        rng = self.rng
        fresh: Sequence[Piece | None] = [None] * (0 if like else int(rng.choice(HANDFULS)))
        thrown = [self._new_die(self.vacancy(near, 50), True, each) for each in like or fresh]
        if self.dice and near is None and rng.random() < 0.35:  # straight at an old die
            thrown[0] = placed(thrown[0], place_of(self._any_die()) + rng.normal(0, 8, 2))
        walls_mm, start_mm = (self.walls_mm[0], self.walls_mm[1]), (start[0], start[1])
        floor = self._slowing_mm_s2, rng.uniform(80, 220), rng.uniform(1, 6)
        for dice in bounce(self.dice, thrown, start_mm, walls_mm, self.fps, rng, rng.uniform(1, 1.35), *floor):
            self.dice = dice
            self.tick()
        if rng.random() < 0.05:  # one spins on
            *others, last = self.dice
            for _ in range(self.frames(0.5, 1.5)):
                self.dice = [*others, self._tumbling(last, place_of(last))]
                self.tick()
            self.dice = [*others, last]

    def _pinch(self) -> Piece:
        die, spread = self._any_die(), self.rng.uniform(0.2, 0.7)
        self.move(place_of(die) - self.fingertips(spread), spread=spread, splay=self._pinching())
        self.move(frames=self.frames(0.05, 0.2))
        self.wait()
        self.take(die)
        return die

    def _pinching(self) -> float:
        """The fingers' splay. Most people press them together, and some hold the spare ones apart."""
        return float(self.rng.uniform(-0.25, 0.15 if self.rng.random() < 0.85 else 0.5))

    def _set_down(self) -> None:
        self.move(frames=self.frames(0.1, 0.5))
        self.wait()
        self.let_go()
        self.move(frames=self.frames(0.03, 0.2), spread=self.hand.spread + self.rng.uniform(0, 0.2))

    def _leave(self) -> None:
        self.withdraw()
        self.wait()

    def _gather(self) -> list[Piece]:
        """Rake up all the dice, or pluck out a few. The fingers may push a neighbour aside."""
        rng, everything = self.rng, self.rng.random() < 0.45
        for _ in range(min(len(self.dice), int(rng.integers(1, 4))) * (not everything)):
            place, push_mm = place_of(self._pinch()), rng.choice([2, 5, 10])
            self.held = dict.fromkeys(self.held, self.ahead * 25)
            self.dice = [
                placed(die, place_of(die) + rng.normal(0, push_mm, 2), yaw_deg=die.yaw_deg + rng.normal(0, 15))
                if math.dist(place_of(die), place) < 45 and rng.random() < 0.5
                else die
                for die in self.dice
            ]
        while everything and self.dice:
            nearest = min(map(place_of, self.dice), key=lambda place: math.dist(place, self.palm))
            self.move(nearest - self.ahead * 20, spread=0.4, splay=0.3)
            self.wait()
            for die in [die for die in self.dice if math.dist(place_of(die), nearest) < 60]:
                self.take(die)
            self.held = dict.fromkeys(self.held, self.ahead * 20)
        return list(self.held)
