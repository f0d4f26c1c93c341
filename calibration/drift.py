"""Notice that the camera or tray has moved, or the light has changed, by comparing with the calibrated view.

Dice and hands add edges and hide a few, but leave most of the old ones where they were. So the test for movement is
whether the old edges are found better somewhere else, or are found nowhere.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.outlines import mask_of, take_turns
from calibration.profile import Outline, Profile
from vision.pixels import Array, Box, Image

VIEW_SIDE_PX = 320
SEARCH_PX = 40  # distances here are in the small view, where a pixel is about a millimetre
MAX_SHIFT_PX = 3
RIM_PX = 12
MIN_EDGE_PIXELS = 150  # with fewer, as over plain cloth from edge to edge, movement cannot be told
EDGE_STRENGTH = 0.15  # a step of about 4% in brightness
BRIGHTNESS_RANGE = (0.8, 1.25)  # in pixel values: half the light is 0.73
MAX_TINT = 1.15

MOVED = "The camera or the tray has moved since calibration. Put it back, or calibrate again."


@dataclass(frozen=True)
class Drift:
    moved: bool = False
    light_changed: bool = False
    warnings: tuple[str, ...] = ()


def view_jpeg(image: Image) -> bytes:
    """The small picture that a profile keeps."""
    scale = VIEW_SIDE_PX / max(image.shape[:2])
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    return cv2.imencode(".jpg", _shrunk(image, size), (cv2.IMWRITE_JPEG_QUALITY, 92))[1].tobytes()


def check_drift(profile: Profile, image: Image) -> Drift:
    """Compare a still frame, with or without dice, to the views kept at calibration."""
    size_px = image.shape[1], image.shape[0]
    if mismatch := profile.mismatch(size_px):
        return Drift(moved=True, warnings=(f"{mismatch[0].upper()}{mismatch[1:]}.",))
    profile = profile.sized(size_px)
    views = {"tray": profile.tray_px}
    if "tray" not in profile.empty_jpegs or take_turns(profile.tray_px, profile.bowl_px):
        views["bowl"] = profile.bowl_px
    drifts = [
        _compare(then, image, outline)
        for region, outline in views.items()
        if (jpeg := profile.empty_jpegs.get(region))
        and (then := cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)) is not None
    ]
    return min(drifts, key=lambda drift: (drift.moved, drift.light_changed), default=Drift())


def view_has_moved(jpeg: bytes, image: Image, dice_px: Sequence[Box], width_px: int) -> bool:
    """The same test against a view that had dice in it, at these boxes of a picture this wide."""
    then = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None
    if then is None:
        return True
    now, clear = _shrunk(image, (then.shape[1], then.shape[0])), np.ones(then.shape[:2], np.uint8)
    for left, top, wide, high in (np.reshape(dice_px, (-1, 4)) * then.shape[1] // width_px).astype(int).tolist():
        clear[max(top - high, 0) : top + 2 * high + 2, max(left - wide, 0) : left + 2 * wide + 2] = 0  # and its shadow
    return 0.3 < (now.mean() + 1) / (then.mean() + 1) < 2 and _has_moved(then, now, clear)


def _shrunk(image: Image, size_px: tuple[int, int]) -> Image:
    # Averaging every pixel of a full frame would cost ten times as much as the rest of the check.
    thinned = cv2.resize(image, (3 * size_px[0], 3 * size_px[1]), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(thinned, size_px, interpolation=cv2.INTER_AREA)


def _compare(then: Image, image: Image, outline_px: Outline) -> Drift:
    now = _shrunk(image, (then.shape[1], then.shape[0]))
    gains = _channel_gains(then, now)
    brightness = float(np.median(gains)) if len(gains) else 1.0
    inside = mask_of(outline_px, then.shape[:2], then.shape[1] / image.shape[1]).astype(np.uint8)
    around = cv2.dilate(inside, np.ones((2 * RIM_PX + 1,) * 2, np.uint8))
    if 0.3 < brightness < 2 and _has_moved(then, now, around):  # in the dark or a blaze, edges vanish anyway
        return Drift(moved=True, warnings=(MOVED,))
    if len(gains) and gains.max() > MAX_TINT * gains.min():
        change = "has changed colour since calibration, so colours may be misread"
    elif not BRIGHTNESS_RANGE[0] <= brightness <= BRIGHTNESS_RANGE[1]:
        change = f"is {'dimmer' if brightness < 1 else 'brighter'} than at calibration"
    else:
        return Drift()
    return Drift(light_changed=True, warnings=(f"The light {change}. Restore it, or calibrate again.",))


def _channel_gains(then: Image, now: Image) -> Array:
    """Now over then, for each colour channel that was neither black nor clipped. The median ignores the dice."""
    gains = []
    for channel in range(3):
        before, after = then[::4, ::4, channel], now[::4, ::4, channel]
        usable = (before > 24) & (before < 245)
        if usable.mean() > 0.25:
            gains.append(np.median((after[usable] + 1.0) / (before[usable] + 1.0)))
    return np.array(gains)


def _edges(image: Image) -> Array:
    """Each pixel's direction of brightening, of length 1 on an edge and 0 on plain cloth, whatever the light."""
    grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32), (0, 0), 1.2)
    level = np.log(grey + 16)
    slope_x, slope_y = cv2.Sobel(level, cv2.CV_32F, 1, 0), cv2.Sobel(level, cv2.CV_32F, 0, 1)
    strength = cv2.magnitude(slope_x, slope_y) + 1e-6
    weight = np.clip(strength / EDGE_STRENGTH - 0.5, 0, 1) / strength
    return cv2.merge([slope_x * weight, slope_y * weight])


def _has_moved(then: Image, now: Image, around: Array) -> bool:
    old = _edges(then) * around[..., None]
    total = float(np.square(old).sum())
    if total < MIN_EDGE_PIXELS:
        return False
    new = cv2.copyMakeBorder(_edges(now), SEARCH_PX, SEARCH_PX, SEARCH_PX, SEARCH_PX, cv2.BORDER_CONSTANT)
    found = cv2.matchTemplate(new, old, cv2.TM_CCORR) / total
    near = slice(SEARCH_PX - MAX_SHIFT_PX, SEARCH_PX + MAX_SHIFT_PX + 1)
    in_place = float(found[near, near].max())
    return in_place < 0.3 or float(found.max()) > 1.1 * in_place
