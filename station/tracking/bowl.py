"""Rests in the bowl. Spheres rock for seconds and pause at each turn, so stillness is judged finer and for longer."""

from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np

from firmware.frames import Frame
from station.tracking.events import BowlRest
from vision.pixels import Box, Image, Point
from vision.stillness import change
from vision.stillness.difference import Difference
from vision.stillness.masks import blobs, scaled, within
from vision.stillness.motion import Motion

OutlineFor = Callable[[tuple[int, int]], Sequence[Point]]

FIRST_LOOK_S = 0.2
LOOK_EVERY_S = 0.15  # no multiple of a rocking sphere's period, which is 0.5 s or more
SETTLED_S = 0.8
FURNITURE_S = 3.0
EDGE_SLACK = 0.15
CLOSE_LOOK_PX = 640
SMALLEST_SPHERE_PX = 60  # the length of its outline in the small picture
SMALLEST_ROLL_PX = 5  # in the small picture: a bump of the table leaves thinner slivers than this


class BowlWatch:
    def __init__(self) -> None:
        self.outline_for: OutlineFor = lambda size_px: ()
        self._again = False

    def start(self, frame: Frame) -> None:
        """Whatever lies still in this frame was there before."""
        self._before, self._before_colour = frame.full, frame.colour
        rows, columns = frame.full.shape[:2]
        scale = frame.grey.shape[1] / columns
        outline = self.outline_for((columns, rows))
        self._motion = Motion(frame.grey, frame.colour, [(x * scale, y * scale) for x, y in outline], EDGE_SLACK)
        self._box: Box = (0, 0, columns, rows)
        if outline:
            left, top, width, height = cv2.boundingRect(np.array(outline, np.float32))
            self._box = scaled((left, top, width, height), 1)
        self._moved_s = self._settled_s = self._looked_s = self._since_s = frame.time_s
        self._rolling_frames = 0
        self._first_look: change.Glimpse | None = None
        self._hand_waits = False

    def read_again(self) -> None:
        self._again = True

    @property
    def idle(self) -> bool:
        return self._moved_s <= self._settled_s and not self._again

    def see(self, frame: Frame) -> Iterator[BowlRest]:
        moment = self._moment = self._motion.see(frame.grey, lambda: frame.colour, frame.time_s)
        if moment.moved:
            self._moved_s, self._rolling_frames = frame.time_s, self._rolling_frames + bool(moment.loose)
            self._first_look, self._hand_waits, self._since_s = None, False, frame.time_s
        if self.idle or frame.time_s - self._since_s < (FURNITURE_S if self._hand_waits else FIRST_LOOK_S):
            return
        still = frame.time_s - self._looked_s >= LOOK_EVERY_S and self._still_close_up(frame)
        if still and frame.time_s - self._since_s >= SETTLED_S:
            yield from self._rest(frame)

    def finish(self, frame: Frame) -> Iterator[BowlRest]:
        if not self.idle and not self._hand_waits and frame.time_s - self._since_s >= SETTLED_S / 2:
            yield from self._rest(frame)

    def _still_close_up(self, frame: Frame) -> bool:
        """The last of the rocking is less than a pixel of the small picture."""
        self._looked_s = frame.time_s
        look = change.Glimpse(_close_up(frame.full, self._box))
        if self._first_look is not None:
            if change.moved_between(self._first_look, look, EDGE_SLACK) is None or self._motion.restless_anywhere:
                return True
            self._since_s = frame.time_s - FIRST_LOOK_S
        self._first_look = look
        return False

    def _rest(self, frame: Frame) -> Iterator[BowlRest]:
        motion, image = self._motion, frame.full
        difference = Difference(self._before_colour, frame.colour, motion.camera, motion.region)
        relit = np.abs(np.log2(difference.light)).max() > 0.4
        hands = blobs(motion.look_closer(self._moment, frame.colour).hand)
        reaching = any(hand.at_border and motion.region.is_covered_by(hand.mask) for hand in hands)
        if reaching and not self._hand_waits:
            self._hand_waits = True
            return
        # A lamp changes the colours and leaves the edges. A bowl that has just taken the tray's place changes both.
        only_light = relit and not difference.gained_edges((), SMALLEST_SPHERE_PX)
        moved = self._rolling_frames >= 3 or not (only_light or self._hand_waits)
        changed = moved and difference.anything_wider_than(SMALLEST_ROLL_PX)
        again, before = self._again and not changed, self._before
        self._before, self._settled_s, self._again, self._hand_waits = image, frame.time_s, False, False
        self._before_colour, self._rolling_frames = frame.colour, 0
        motion.settle(frame.colour)
        if changed or again:
            yield BowlRest(frame.index, frame.time_s, image, again, before)


def _close_up(image: Image, box: Box) -> Image:
    part = within(image, box)
    part = cv2.cvtColor(part if part.size else image, cv2.COLOR_BGR2GRAY)
    scale = min(1.0, CLOSE_LOOK_PX / max(part.shape))
    return cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
