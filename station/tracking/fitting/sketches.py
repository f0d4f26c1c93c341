"""A film of random play as the quick half and the reader would report it, with their usual errors added at random.

Neither is run. That makes a film ten times cheaper, and the model learns none of one network's habits.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from station.tracking.snapshots import Snapshot
from vision.dice.values import FACES, Die, Doubt
from vision.pixels import Array, Box
from vision.scenes.common.textures import log_uniform
from vision.scenes.dice.styles import NAMED_RGB
from vision.scenes.films.footage import FULL_PX, SMALL_PX, Exposure, Footage
from vision.scenes.films.play import COLOURS, Play
from vision.scenes.films.stage import Piece
from vision.stillness.change import NO_MOVE, shift_px
from vision.stillness.masks import Region, bounds, disc, scaled, share_within
from vision.stillness.motion import TREMOR_PX, Moment

RATES = (10, 12, 15, 15, 15, 24, 24, 30, 30)  # frames a second
SHAPE = 9 * SMALL_PX // 16, SMALL_PX
_LOOKALIKES = {"d8": "d10", "d10": "d8", "d20": "d8"}
_REGION = Region(SHAPE)


@dataclass(frozen=True)
class TrueDie(Die):
    serial: int = 0
    thrown: bool = False


@dataclass(frozen=True, eq=False)
class Sighting:
    exposure: Exposure
    cover: Array | None  # the truth, of which the moment's hand is the estimate
    moment: Moment
    rolling: bool  # whether a die really moved by itself


class RandomFilm:
    def __init__(self, rng: Generator, acts: int) -> None:
        width_mm = rng.uniform(280, 440) if rng.random() < 0.75 else log_uniform(rng, 150, 520)
        self.play = Play(rng, float(rng.choice(RATES)), width_mm).perform(acts)
        self.footage, self._rng = Footage(rng, self.play, width_mm, hand_held=rng.random() < 0.12), rng
        self._lost_hands, self._lost_dice, self._false_dice = 0.3 * rng.random(3) ** 3
        self._lost_by_a_hand = rng.random() ** 0.5  # a die that touches one passes for a part of it
        self._pushed_as_loose = rng.random() ** 0.5
        self._lost_camera = rng.choice([0, 0, 0, 0, 0.05, 0.15, 0.4])
        self._fringe_px = int(rng.choice([-6, -3, 0, 0, 0, 3, 3, 7]))
        self._shadow_px = rng.normal(0, 14, 2) * (rng.random() < 0.25)
        self._dice_as_hands = width_mm < 230 and rng.random() < 0.3

    def sightings(self) -> Iterator[Sighting]:
        rng, camera = self._rng, NO_MOVE
        last: Sighting | None = None
        lost = False
        for exposure in self.footage.exposures():
            now, before = exposure.now, exposure.before
            step = self.footage.camera(now) @ np.linalg.inv(self.footage.camera(before))
            swing_px, time_s = shift_px(step, SHAPE), exposure.index / self.play.fps
            if last and now == before:
                moment = replace(last.moment, time_s=time_s, moved=(), loose=(), jolted=False)
                yield (last := Sighting(exposure, last.cover, moment, False))
                continue
            if rng.random() < 3 / self.play.fps:
                lost = bool(rng.random() < self._lost_camera)
            adrift = lost and swing_px > 1.5
            camera = camera if adrift or swing_px < 1e-6 else step @ camera
            cover = self.footage.cover(now)
            covers = [each for each in (cover, last.cover if last else None) if each is not None]
            hands = [bounds(each) for each in covers if (now.hand, now.cup_mm) != (before.hand, before.cup_mm)]
            dice, loose, rolling = self._dice_that_moved(exposure, cover, last.cover if last else None, adrift)
            if hands and cover is not None and rng.random() < 0.3 * self._false_dice:  # a fingertip or a knuckle
                y, x = 4 * rng.choice(np.argwhere(cover[::4, ::4]) if cover[::4, ::4].any() else [(0, 0)])
                wide, high = rng.integers(6, 22, 2).tolist()
                loose.append((int(x), int(y), wide, high))
            if now.light > 1.3 * before.light:  # dice that come out of the dark look as if they had moved
                loose += [self.footage.box(die, now) for die in now.dice if rng.random() < 0.6]
            jolted = not adrift and swing_px > TREMOR_PX
            unused = not (hands or dice or loose or jolted)  # unless for a snapshot, which is drawn afresh
            grey = last.moment.grey if last and unused else self.footage.sketch(exposure, cover)
            hand = self._as_found(cover, dice)
            moment = Moment(time_s, grey, camera, hand, (*hands, *dice, *loose), tuple(loose), jolted=jolted)
            yield (last := Sighting(exposure, cover, moment, rolling))

    def snapshot(self, sighting: Sighting) -> Snapshot:
        full = self.footage.sketch(sighting.exposure, sighting.cover, FULL_PX)
        grey = cv2.resize(full, SHAPE[::-1], interpolation=cv2.INTER_AREA)
        image, colour = (cv2.cvtColor(each, cv2.COLOR_GRAY2BGR) for each in (full, grey))
        return Snapshot(image, colour, replace(sighting.moment, grey=grey), _REGION, None, 0.0)

    def read(self, sighting: Sighting) -> list[TrueDie]:
        """As a good reader would."""
        rng, now, dice = self._rng, sighting.exposure.now, []
        for piece in (*now.dice, *now.held):
            small = self.footage.box(piece, now)
            hidden = max(share_within(sighting.cover, small), 1 - _share_in_view(small))
            if hidden > 0.45 or now.blur_px > 2 or now.light < 0.1 or rng.random() < 0.004:
                continue
            doubt = Doubt.UNCLEAR if hidden > 0.15 or rng.random() < 0.05 else None
            doubt = Doubt.BLURRED if now.blur_px > 0.8 else doubt
            value = int(rng.choice(FACES[piece.kind])) if rng.random() < (0.4 if doubt else 0.004) else piece.value
            colour = str(rng.choice(COLOURS)) if rng.random() < 0.002 else piece.colour
            left, top, wide, high = scaled(self.footage.box(piece, now, FULL_PX), 1, grown=rng.uniform(-0.03, 0.08))
            across, down = np.round(rng.normal(0, 0.025 * wide, 2)).astype(int).tolist()
            tint = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.12 if rng.random() < 0.1 else 0.04, 3)) * now.light
            red, green, blue = np.minimum(NAMED_RGB.get(colour, NAMED_RGB["white"]) * tint, 255).astype(int).tolist()
            box, rgb = (left + across, top + down, wide, high), (red, green, blue)
            kind = _LOOKALIKES.get(piece.kind, piece.kind) if value <= 8 and rng.random() < 0.06 else piece.kind
            truth = TrueDie(kind, value, colour, box, 0.9, doubt, rgb=rgb)
            dice.append(replace(truth, serial=piece.serial, thrown=piece.thrown))
        return dice

    def _dice_that_moved(
        self, exposure: Exposure, cover: Array | None, was_covered: Array | None, adrift: bool
    ) -> tuple[list[Box], list[Box], bool]:
        """The boxes of all that moved, those that pass for loose, and whether any truly was."""
        now, before = exposure.now, exposure.before
        were: dict[int, Piece] = {die.serial: die for die in (*before.dice, *before.held)}
        moved, loose, rolling = [], [], False
        for die in (*now.dice, *now.held):
            was = were.get(die.serial)
            box = self.footage.box(die, now)
            if was == die and not adrift and not share_within(was_covered, box):
                continue
            earlier = self.footage.box(was, before if adrift else now) if was else box
            shows, way_px = 1 - share_within(cover, box), max(abs(box[0] - earlier[0]), abs(box[1] - earlier[1]))
            free = die not in now.held and was not in before.held
            rolling |= free and was != die
            if not _share_in_view(box) or shows < 0.15:
                continue
            if was == die and not adrift:  # one that a hand uncovers can look as if it had moved
                chance = (0.15 + self._false_dice) * (share_within(was_covered, box) > 1.3 - shows)
            elif free:
                chance = (
                    (1 - self._lost_dice) * shows**2 * (1 if die.tilt_deg or not was else min(1, 0.15 + way_px / 3))
                )
                chance *= 1 - self._lost_by_a_hand * (share_within(cover, scaled(box, 1, grown=0.2)) > 0)
            else:
                chance = max((0.05 + self._false_dice) * shows, self._pushed_as_loose * (shows > 0.7))
            left, top = min(box[0], earlier[0]), min(box[1], earlier[1])
            both = left, top, abs(box[0] - earlier[0]) + box[2], abs(box[1] - earlier[1]) + box[3]
            moved += [both] * (was != die or adrift)
            if self._rng.random() < chance:
                loose.append(scaled(both if way_px < 1.5 * box[2] else box, 1, grown=self._rng.uniform(-0.15, 0.15)))
        return moved, loose, rolling

    def _as_found(self, cover: Array | None, dice: list[Box]) -> Array | None:
        """A hand is found too fat or too thin, with its shadow, only in part, or not at all."""
        rng = self._rng
        if cover is None and self._dice_as_hands and dice and rng.random() < 0.6:
            cover = np.zeros(SHAPE, np.uint8)
            for box in dice:
                cv2.rectangle(cover, box, (255,), -1)
        if cover is None or rng.random() < 0.5 * self._lost_hands:
            return None
        found: Array = cv2.threshold(cover, 127, 255, cv2.THRESH_BINARY)[1]
        if self._shadow_px.any() and rng.random() < 0.7:
            found |= cv2.warpAffine(found, np.column_stack([np.eye(2), self._shadow_px.round()]), SHAPE[::-1], flags=0)
        if fringe_px := self._fringe_px:
            found = (cv2.dilate if fringe_px > 0 else cv2.erode)(found, disc(abs(fringe_px)))
        if rng.random() < 0.1 + 2 * self._lost_hands:
            cv2.circle(found, rng.integers(SHAPE[::-1]).tolist(), int(rng.integers(15, 60)), (0,), -1)
        return found if cv2.countNonZero(found) > 12 else None


def _share_in_view(box: Box) -> float:
    left, top, wide, high = box
    across, down = min(left + wide, SHAPE[1]) - max(left, 0), min(top + high, SHAPE[0]) - max(top, 0)
    return max(across, 0) * max(down, 0) / (wide * high)
