"""Plays a drawn film to the watcher. The reader is scripted from the scene's truth, so only the watching is tested."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from firmware.frames import Frame, small_grey
from station.tracking.events import Notice, Settling, TrayThrow
from station.tracking.watcher import Watcher
from vision.dice.values import DiceReading, Die, Doubt
from vision.scenes.dice.tray import DrawnDie, Tray
from vision.scenes.films.film import draw_shot

TRAY = Tray(size_px=(480, 270))
RGB = {"white": (235, 235, 230), "red": (190, 30, 35), "blue": (30, 70, 190), "green": (30, 150, 60)}


def d6(value, x_mm, y_mm=0.0, colour="white", **pose):
    return DrawnDie("d6", value, x_mm, y_mm, colour, **{"yaw_deg": (7 * x_mm + 3 * y_mm + 20) % 90, **pose})


def d20(value, x_mm, y_mm=0.0, colour="red", **pose):
    return DrawnDie("d20", value, x_mm, y_mm, colour, **pose)


def true_reading(tray, shot, scene):
    """What a faultless reader makes of a shot: it misses what a hand hides, and doubts what leans or is blurred."""
    bare = draw_shot(tray, replace(shot, hand=None)).image if shot.hand else None
    dice = []
    for drawn, die in zip(shot.dice, scene.dice, strict=True):
        left, top, width, height = die.box
        window = np.s_[max(0, top) : top + height, max(0, left) : left + width]
        inside = 0 <= left + width / 2 < tray.size_px[0] and 0 <= top + height / 2 < tray.size_px[1]
        if not inside or (bare is not None and _hidden(bare[window], scene.image[window])) or max(shot.light) < 0.1:
            continue
        doubt = Doubt.BLURRED if shot.blur_px > 2 else Doubt.COCKED if die.tilt_deg >= 15 else None
        doubt = Doubt.STACKED if drawn.lift_mm > 10 else doubt
        rgb = RGB.get(die.colour, (128, 128, 128))
        dice.append(Die(die.kind, die.value, die.colour, die.box, 0.5 if doubt else 0.99, doubt, rgb=rgb))
    return DiceReading(tuple(dice))


def _hidden(bare, covered):
    shade = (covered + 4.0) / (bare + 4.0)
    return (np.ptp(shade, axis=2) > 0.15).mean() > 0.4


@dataclass
class Screening:
    """`misread` may spoil each true reading; it is given the reading and the frame's number."""

    tray: Tray = TRAY
    fps: float = 30.0
    noise: float = 1.5
    misread: object = None
    events: list = field(default_factory=list)
    settling: list = field(default_factory=list)
    hints_given: list = field(default_factory=list)

    def __post_init__(self):
        self.watcher, self.index, self.lost_s, self._shot = Watcher(self._read), -1, 0.0, None
        grain = np.random.default_rng(0).normal(0, self.noise, (4, *self.tray.size_px[::-1], 1))
        self._grain = np.repeat(grain.round().astype(np.int8), 3, axis=3)

    def play(self, film):
        """Shows the shots that the film has gained, and returns the throws among their events."""
        start = len(self.events)
        for shot in film.shots:
            if shot != self._shot:
                self._shot, self._scene = shot, draw_shot(self.tray, shot)
            self.show(self._scene.image)
        film.shots.clear()
        return [event for event in self.events[start:] if isinstance(event, TrayThrow)]

    def show(self, image):
        self.index += 1
        image = cv2.add(image, self._grain[self.index % 4], dtype=cv2.CV_8U)
        time_s = self.index / self.fps + self.lost_s
        for event in self.watcher.see(Frame(self.index, time_s, lambda: image, lambda: small_grey(image))):
            (self.settling if isinstance(event, Settling) else self.events).append(event)

    def notices(self, code):
        return [event.text for event in self.events if isinstance(event, Notice) and event.code == code]

    def _read(self, image, hints):
        self.hints_given.append(hints)
        reading = true_reading(self.tray, self._shot, self._scene)
        return self.misread(reading, self.index) if self.misread else reading


def faces(throws):
    return [sorted(die.value for die in throw.dice) for throw in throws]
