"""Pictures with each die marked. Doubt shows as a question mark and a broken frame, not by colour alone."""

from collections.abc import Sequence

import cv2

from vision.dice.values import Die
from vision.pixels import Box, Image

SURE_BGR, UNSURE_BGR, LYING_BGR, INK_BGR = (150, 235, 130), (60, 190, 255), (170, 170, 170), (20, 20, 20)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def marked(image: Image, dice: Sequence[Die], unexplained: Sequence[Box] = (), lying: Sequence[Die] = ()) -> Image:
    picture = image.copy()
    line_px = max(1, round(max(image.shape[:2]) / 600))
    marks = [(die.box, "", LYING_BGR) for die in lying]
    marks += [(die.box, _label(die), SURE_BGR if die.sure else UNSURE_BGR) for die in dice]
    marks += [(box, "?", UNSURE_BGR) for box in unexplained]
    for box, _, colour in marks:
        _frame(picture, box, colour, line_px, whole=colour == SURE_BGR)
    for box, label, colour in marks:
        if label:
            _tag(picture, box, label, colour, line_px)
    return picture


def jpeg(image: Image, long_side_px: int | None = 1280, quality: int = 85) -> bytes:
    while long_side_px and (scale := long_side_px / max(image.shape[:2])) < 1:
        # Halving has a fast path, and a last step of less than a half needs no averaging.
        size = [max(1, round(side * max(scale, 0.5))) for side in image.shape[1::-1]]
        image = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def _label(die: Die) -> str:
    face = f"{die.kind}: {die.value:02}" if die.kind == "d%" else f"{die.kind}: {die.value}"
    face = f"{die.kind}: {die.face}" if die.face else face
    return face if die.doubt is None else f"{face}? {die.doubt.value}"


def _frame(picture: Image, box: Box, colour: tuple[int, int, int], line_px: int, whole: bool) -> None:
    left, top, width, height = (int(number) for number in box)
    share = 0.5 if whole else 0.25
    for ink, thickness in ((INK_BGR, line_px + 2), (colour, line_px)):
        for x, across in ((left, width), (left + width, -width)):
            for y, down in ((top, height), (top + height, -height)):
                cv2.line(picture, (x, y), (x + round(share * across), y), ink, thickness)
                cv2.line(picture, (x, y), (x, y + round(share * down)), ink, thickness)


def _tag(picture: Image, box: Box, label: str, colour: tuple[int, int, int], line_px: int) -> None:
    left, top, width, height = (int(number) for number in box)
    scale = min(max(0.4, width / 130), 0.5 * line_px + 0.2)
    weight = max(1, round(1.6 * scale))
    (text_width, text_height), drop = cv2.getTextSize(label, FONT, scale, weight)
    tall = text_height + drop + 4
    x = max(0, min(left, picture.shape[1] - text_width - 6))
    y = top - tall if top >= tall else min(top + height, picture.shape[0] - tall)
    cv2.rectangle(picture, (x, y), (x + text_width + 6, y + tall), colour, cv2.FILLED)
    cv2.putText(picture, label, (x + 3, y + text_height + 3), FONT, scale, INK_BGR, weight, cv2.LINE_AA)
