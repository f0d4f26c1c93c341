"""Dice that were seen to roll out of the tray or the picture, and not to come back."""

import math
from collections.abc import Sequence

import cv2

from vision.pixels import Box
from vision.stillness.masks import Region, gap_px, scaled, share_within
from vision.stillness.motion import Moment
from vision.stillness.template_match import middle
from vision.stillness.trail import Trail

LINK = 2.0  # in die sizes: the most between a rolling die's places in two frames
LINK_S = 0.25
HAND_S = 0.5  # a hand that is there this soon afterwards was shaking the dice, as in a cup
AT_THE_EDGE = 1.5  # in die sizes
THICKEST = 1.7  # in die sizes, with its blur: anything thicker is a thumb


def strays(trail: Trail, region: Region, lying: Sequence[Box], die_px: float) -> list[Box]:
    """Where each was last seen: its way led out to the edge, and ended there with no hand near and no die lying."""
    sightings = [(moment, box) for moment in trail.moments[1:] for box in moment.loose if max(box[2:]) > 0.5 * die_px]
    inside = cv2.copyMakeBorder(region.whole, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    depths_px = cv2.distanceTransform(inside, cv2.DIST_L2, 3)

    def depth(box: Box) -> float:
        x, y = middle(box)
        return float(depths_px[int(y) + 1, int(x) + 1]) / die_px

    def is_free(moment: Moment, box: Box) -> bool:
        """A fingertip can pass for a rolling die, but its hand is close behind it, or beyond the edge."""
        rows, columns = moment.grey.shape
        inside = min(*box[:2], columns - box[0] - box[2], rows - box[1] - box[3]) > 2
        return inside and not share_within(moment.hand, scaled(box, 1, grown=0.5))

    def linked(moment: Moment, box: Box, from_s: float, to_s: float, sizes: float) -> list[tuple[Moment, Box]]:
        timely = ((other, at) for other, at in sightings if from_s < other.time_s - moment.time_s < to_s)
        return [(other, at) for other, at in timely if gap_px(box, at) < sizes * die_px]

    found: list[Box] = []
    for moment, box in reversed(sightings):
        if depth(box) > AT_THE_EDGE or any(gap_px(box, other) < LINK * die_px for other in found):
            continue
        handled = any(
            share_within(m.hand, scaled(box, 1, 0.5)) for m in trail.moments if 0 <= m.time_s - moment.time_s < HAND_S
        )
        if handled or any(gap_px(box, die) < 0.5 * die_px for die in lying):
            continue
        way = linked(moment, box, -LINK_S, 0, 3 * LINK)
        went_out = len({other for other, at in way if depth(at) > depth(box) + 0.5 and is_free(other, at)}) >= 2
        came_back = any(depth(at) < 2 * AT_THE_EDGE for _, at in linked(moment, box, 0, math.inf, 2 * LINK))
        went_on = bool(linked(moment, box, 0, LINK_S / 2, 0.5))
        small = all(min(at[2:]) < THICKEST * die_px for at in (box, *(at for _, at in way if gap_px(box, at) == 0)))
        if went_out and small and not (came_back or went_on):
            found.append(box)
    return found
