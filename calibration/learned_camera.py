"""What the dice have shown of the camera's place: the profile's camera.json, which grows in play and needs no card."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from calibration.drift import view_has_moved, view_jpeg
from calibration.profile import Size, same_shape
from calibration.storage import JsonFile
from vision.dice.cameras import past_throws_from_json, with_throw
from vision.dice.values import Die, PastThrows
from vision.pixels import Box, Image

CAMERA_FILE_NAME = "camera.json"


@dataclass(frozen=True)
class LearnedCamera:
    past_throws: PastThrows = ()
    frame_size_px: Size = (1, 1)
    view_jpeg: bytes = b""  # of the first of those throws
    dice_px: tuple[Box, ...] = ()  # in that view, where they say nothing about the camera

    def throws_for(self, size_px: Size) -> PastThrows:
        return self.past_throws if same_shape(size_px, self.frame_size_px) else ()

    def has_moved(self, image: Image) -> bool:
        """Whether this picture was taken from somewhere else than the throws were."""
        if not self.past_throws:
            return False
        if not same_shape((image.shape[1], image.shape[0]), self.frame_size_px):
            return True
        return view_has_moved(self.view_jpeg, image, self.dice_px, self.frame_size_px[0])

    def after(self, image: Image, thrown: Sequence[Die], in_view: Sequence[Box]) -> "LearnedCamera":
        """With one more throw. If the camera has moved, it starts again from that throw."""
        size_px, known = (image.shape[1], image.shape[0]), self
        if not self.past_throws or self.has_moved(image):
            known = LearnedCamera((), size_px, view_jpeg(image), tuple(in_view))
        return replace(known, past_throws=with_throw(known.past_throws, thrown, size_px))


def _parse(fields: dict[str, Any]) -> LearnedCamera:
    width, height = (max(int(side), 1) for side in fields["frame_size_px"])
    boxes = tuple((int(left), int(top), int(wide), int(high)) for left, top, wide, high in fields["dice_px"])
    view = base64.b64decode(fields["view_jpeg"], validate=True)
    return LearnedCamera(past_throws_from_json(fields["past_throws"]), (width, height), view, boxes)


_CAMERA_FILE = JsonFile("dicestation-camera", 1, _parse, remedy="play on, and it is learned again")


def load_learned_camera(folder: Path) -> LearnedCamera:
    return _CAMERA_FILE.read(folder / CAMERA_FILE_NAME) or LearnedCamera()


def save_learned_camera(folder: Path, camera: LearnedCamera) -> None:
    fields = vars(camera) | {"view_jpeg": base64.b64encode(camera.view_jpeg).decode()}
    _CAMERA_FILE.write(folder / CAMERA_FILE_NAME, fields)
