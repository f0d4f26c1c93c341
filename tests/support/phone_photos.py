"""Drawn throws, saved as a phone saves its photos."""

import io
from dataclasses import replace

import cv2
import numpy as np
import PIL.Image
from PIL.ExifTags import GPS, IFD, Base

from vision.scenes.dice.tray import Tray

PLACE = "The kitchen at number twelve"
TURN_RIGHT = 6


def drawn_throw(*values, seed=0, size_px=(960, 720)):
    """Red d6 with these faces."""
    tray = Tray(0, size_px)
    dice = tray.scatter(np.random.default_rng(seed), [("d6", "red")] * len(values))
    return tray.draw([replace(die, value=value) for die, value in zip(dice, values, strict=True)]).image


def as_from_a_phone(image, size_px=None):
    """A JPEG that lies on its side, with notes that say so, and where it was taken."""
    image = cv2.resize(image, size_px) if size_px else image
    notes, file = PIL.Image.Exif(), io.BytesIO()
    notes[Base.Orientation] = TURN_RIGHT
    notes.get_ifd(IFD.GPSInfo)[GPS.GPSMapDatum] = PLACE
    on_its_side = cv2.cvtColor(cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE), cv2.COLOR_BGR2RGB)
    PIL.Image.fromarray(on_its_side).save(file, "JPEG", quality=92, exif=notes)
    return file.getvalue()
