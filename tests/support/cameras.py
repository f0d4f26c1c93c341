"""A camera over a drawn tray, with real ones' faults. Its clock is its frame count, so load is harmless."""

import time
from collections import deque

import numpy as np

from firmware.frames import Frame, SourceError
from station.runtime.assembly import Parts
from station.runtime.capture import Source
from tests.support.films import TRAY, true_reading
from tests.support.mosquitto import wait_until
from vision.scenes.films.film import Shot, draw_shot

FPS = 30


class FaultyCamera:
    """`fault` is None, "unplugged", "frozen" (the same picture for ever) or "hung" (a read that never returns)."""

    def __init__(self, fault=None, read_s=0.0, drops_every=0):
        """A reading lasts `read_s` by the camera's clock, and one frame in `drops_every` is lost."""
        self.fault, self._read_s, self._drops_every = fault, read_s, drops_every
        self.picture = None  # shown in place of the tray
        self.freeze_on = None  # a shot at which the picture freezes
        self._shots = deque()
        self._shot, self._scene = Shot(), draw_shot(TRAY, Shot())
        self._index = 0
        self._shown = {}  # by a picture's id, since it may be read after later ones have been given

    def parts(self, **more):
        return Parts(source=Source("test camera", self._open), read_dice=self._read_dice, **more)

    def play(self, film):
        """Returns once the film's new shots have been seen."""
        self._shots += [*film.shots, *film.shots[-1:] * 2]
        film.shots.clear()
        wait_until(lambda: not self._shots)

    def skip(self, film):
        """The film's new shots happen unseen."""
        self._show(film.shots[-1])
        film.shots.clear()

    def read(self, timeout_s=2.0):
        time.sleep(0.001 if self._shots else 0.02)
        while self.fault == "hung":
            time.sleep(0.02)
        self._open()
        for _ in range(2 if self._drops_every and self._index % self._drops_every == 0 else 1):
            if self._shots:
                self._show(self._shots.popleft())
            self._index += 1
        image = (self._scene.image if self.picture is None else self.picture).copy()
        if self.fault != "frozen" and self._shot != self.freeze_on:
            image[:4, :] ^= np.random.default_rng(self._index).integers(0, 4, image[:4].shape, np.uint8)
        self._shown[id(image)] = self._shot, self._scene
        return Frame.of(image, self._index, self._index / FPS)

    def close(self):
        pass

    def _open(self):
        if self.fault == "unplugged":
            raise SourceError("Camera stopped. Check its cable.")
        return self

    def _show(self, shot):
        if shot != self._shot:
            self._shot, self._scene = shot, draw_shot(TRAY, shot)

    def _read_dice(self, image, hints):
        done = self._index + self._read_s * FPS
        wait_until(lambda: self._index >= done)
        return true_reading(TRAY, *self._shown[id(image)])
