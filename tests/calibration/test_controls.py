import pytest

from calibration.controls import MAX_TRIMS, CameraLocker


class Webcam:
    """Locks to a quarter of the light that its automatics had chosen."""

    def __init__(self, obeys):
        self.obeys, self.light, self.trims = obeys, 1.0, 0

    def start_automatic(self):
        self.light = 1.0

    def settled(self):
        return True

    def freeze(self):
        self.light = 0.25

    def trim(self, brightness, _red, _blue):
        self.trims += 1
        self.light *= brightness if self.obeys else 1


@pytest.mark.parametrize(("obeys", "light", "trims"), [(True, 1.0, 1), (False, 0.25, MAX_TRIMS)])
def test_locking_restores_the_brightness_or_gives_up(obeys, light, trims):
    webcam = Webcam(obeys)
    locker = CameraLocker(webcam)
    for _ in range(40):
        locker.advance(100 * webcam.light ** (1 / 2.2), None)
    assert (locker.locked, webcam.trims) == (True, trims) and webcam.light == pytest.approx(light, rel=0.05)
