"""Which of the dice at a rest were just thrown, and which were lying there already, slid, or knocked over.

A die is thrown unless something shows that it is an old one. In order of strength: it looks exactly as an old die did,
in the same place; an old die was struck there; its face was followed from an old die's place; or it shows an old die's
face and was last seen in a hand.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from vision.dice.values import Die, Doubt, Guess
from vision.pixels import Array, Box, Image, Point
from vision.stillness import tracks
from vision.stillness.hands import scaled, share_within
from vision.stillness.motion import Motion
from vision.stillness.template_match import Look
from vision.stillness.tracks import Track, Way

SAME_LOOK = 0.85
IDENTICAL_LOOK = 0.97  # overrules a reader that is sure of two different faces
KNOCK_REACH = 3.5  # in die sizes
SAME_THROW_S = 0.5


@dataclass(frozen=True, eq=False)
class Lying:
    """A die that was in the tray at an earlier rest."""

    id: int
    die: Die
    look: Look
    hidden: bool = False  # not seen at the last rest, nor seen to be gone


@dataclass
class Sorted:
    """The dice of one reading, by their places in it."""

    thrown: list[int] = field(default_factory=list)
    lying: dict[int, Lying | None] = field(default_factory=dict)  # None for one that was there, but had not been read
    knocked: dict[int, Lying] = field(default_factory=dict)
    held: list[int] = field(default_factory=list)
    missing: list[Lying] = field(default_factory=list)
    tumbled: bool = False  # whether any thrown die was seen to tumble
    dice: list[Die] = field(default_factory=list)


class Sorter:
    """Sorts one reading. `before` is the full picture of the last rest; `hands` is a mask of the small picture."""

    def __init__(
        self,
        dice: Sequence[Die],
        image: Image,
        hands: Array | None,
        known: Sequence[Lying],
        before: Image,
        motion: Motion,
    ) -> None:
        self._image, self._before, self._hands, self._motion = image, before, hands, motion
        self._scale = motion.now.grey.shape[1] / image.shape[1]
        self._moments = list(motion.moments)
        self._new = list(range(len(dice)))
        self._known, self._old = known, list(known)
        self._refills: dict[int, bool] = {}
        self._result = Sorted(dice=list(dice))
        self._dice = self._result.dice
        self._tracks: dict[int, Track] = {}

    def sort(self, starting: bool = False) -> Sorted:
        """If `starting`, nothing is known of the time before the first moment."""
        result = self._result
        self._pair(self._unmoved)
        unread = [index for index in self._new if self._was_there(index)]
        if starting and self._began_mid_throw(unread):
            unread = []
        self._take(unread, None)
        result.held = [index for index in self._new if self._is_held(index)]
        self._new = [index for index in self._new if index not in result.held]
        self._pair(self._slid)
        self._pair_bumped()
        self._pair_struck()
        self._pair_handled()
        result.tumbled = any(self._track(index).way is Way.TUMBLED for index in self._new)
        if self._motion.backdrop_was_dark and not result.tumbled:  # they came with the light, not with a throw
            self._take(list(self._new), None)
        result.thrown, result.missing = self._new, self._old
        return result

    def _unmoved(self, index: int, old: Lying) -> bool:
        die, distance = self._dice[index], self._distance(index, old)
        if distance > 1:
            return False
        likeness = old.look.likeness(self._image, die.centre)
        agree = _same_face(die, old.die) or not (die.sure and old.die.sure)
        if distance < 0.15 and (agree or self._motion.stirred_s(self._small(die.box)) <= self._motion.rest.time_s):
            return not self._came_back(index)
        return likeness >= (SAME_LOOK if agree else IDENTICAL_LOOK) and not self._came_back(index)

    def _came_back(self, index: int) -> bool:
        """Whether a die was seen on its way into a place, having left it, or among others that had left theirs."""
        if not self._arrived(index):
            return False
        in_old_places = (i for i in range(len(self._dice)) if any(self._distance(i, old) < 0.15 for old in self._known))
        return self._refilled(index) or (self._track(index).travelled > 0.5 and any(map(self._refilled, in_old_places)))

    def _arrived(self, index: int) -> bool:
        if self._motion.stirred_s(self._small(self._dice[index].box)) <= self._motion.rest.time_s:
            return False
        track = self._track(index)
        return track.way is Way.TUMBLED or (track.way is Way.HANDLED and track.travelled > 0.5)

    def _refilled(self, index: int) -> bool:
        if index not in self._refills:
            box, grey = self._small(self._dice[index].box), self._motion.now.grey
            self._refills[index] = self._arrived(index) and tracks.was_vacant(self._moments, grey, box)
        return self._refills[index]

    def _was_there(self, index: int) -> bool:
        die = self._dice[index]
        if any(not old.hidden and self._distance(index, old) < 0.5 for old in self._old):
            return False  # the place was another die's, or this one's with another face
        look, (x, y) = Look.of(self._image, die.box), die.centre
        shift_x, shift_y = self._camera_shift(die.centre)
        return look.likeness(self._before, (x - shift_x, y - shift_y)) >= SAME_LOOK and not self._came_back(index)

    def _began_mid_throw(self, unread: Sequence[int]) -> bool:
        """Whether other dice were tumbling from the very first frames, so that these had only just stopped."""
        others = [self._track(index) for index in self._new if index not in unread]
        first_s, last_s = self._motion.rest.time_s, self._motion.loose_s
        at_once = len(self._moments) > 1 and self._moments[1].loose and self._moments[1].time_s - first_s < 0.1
        return at_once and last_s - first_s < 1 and any(track.way is Way.TUMBLED for track in others)

    def _is_held(self, index: int) -> bool:
        around = scaled(self._dice[index].box, self._scale, grown=0.4)
        return share_within(self._hands, around) > 0.1 and self._track(index).way is not Way.TUMBLED

    def _slid(self, index: int, old: Lying) -> bool:
        die, track = self._dice[index], self._track(index)
        if track.way is not Way.SLID or (die.sure and old.die.sure and not _same_face(die, old.die)):
            return False
        if old.die.doubt in (Doubt.COCKED, Doubt.STACKED) and not _same_face(die, old.die):
            return False
        start = track.end[0] / self._scale, track.end[1] / self._scale
        return math.dist(start, old.die.centre) < 0.6 * _size(old.die)

    def _pair_bumped(self) -> None:
        """A jolt hard enough to blur everything leaves every die with its face up, and turned as it was."""
        if (
            not self._new
            or not self._old
            or any(moment.hand is not None and not moment.blind for moment in self._moments)
        ):
            return

        def alike(index: int, old: Lying) -> bool:
            die = self._dice[index]
            return _same_die(die, old.die) and old.look.likeness(self._image, die.centre) >= 0.9

        pairs = self._nearest_pairs(lambda index, old: self._distance(index, old) < KNOCK_REACH and alike(index, old))
        if len(pairs) == len(self._new) and not any(
            self._came_back(i) and self._distance(i, old) < 0.5 for i, old in pairs
        ):
            for index, old in pairs:
                self._take([index], old)

    def _pair_struck(self) -> None:
        """An old die that left its place with no hand near, while a thrown die was on its way, was hit by it."""
        if not self._new or not self._old:
            return

        @cache
        def departure(old: Lying) -> Track:
            return tracks.departure(self._moments, self._motion.rest.grey, self._small(old.die.box))

        def struck(old: Lying) -> bool:
            count = departure(old).moments
            return tumbled_off(old) and any(moment.loose for moment in self._moments[max(1, count - 4) : count])

        def tumbled_off(old: Lying) -> bool:
            left = departure(old)
            return not old.hidden and left.way is Way.TUMBLED and self._motion.loose_s - left.time_s < 1.5

        def could_be(index: int, old: Lying) -> bool:
            near = self._distance(index, old) < KNOCK_REACH
            return near and _same_set(self._dice[index], old.die) and struck(old)

        pairs = self._nearest_pairs(could_be)
        if not pairs or sum(map(tumbled_off, self._old)) >= len(self._new):
            return  # no die has come from outside to do the striking: the whole tray was shaken
        for index, old in pairs:
            self._take([index], old)
            if not _same_face(self._dice[index], old.die):
                self._result.knocked[index] = old
                del self._result.lying[index]
        for index, old in pairs:
            for rival in self._new:
                if could_be(rival, old) and self._distance(rival, old) < 1.25 * self._distance(index, old):
                    self._dice[rival] = _or_else(self._dice[rival], self._dice[index])

    def _pair_handled(self) -> None:
        """A die that comes out from a hand with an old die's face was only moved, unless it is part of a throw."""

        def handled(index: int, old: Lying) -> bool:
            die = self._dice[index]
            same = _same_die(die, old.die) or (not die.sure and _same_set(die, old.die))
            return same and self._track(index).way in (Way.HANDLED, Way.SLID)

        pairs = self._nearest_pairs(handled)
        thrown = [self._track(index) for index in self._new if index not in dict(pairs)]
        tumbling_s = [track.time_s for track in thrown if track.way is Way.TUMBLED]
        if thrown and not tumbling_s and (len(thrown) >= len(pairs) / 2):  # out from under a cup, all together
            return
        for index, old in pairs:
            if not tumbling_s or self._track(index).time_s < min(tumbling_s) - SAME_THROW_S:
                self._take([index], old)

    def _pair(self, matches: Callable[[int, Lying], bool]) -> None:
        for index, old in self._nearest_pairs(matches):
            self._take([index], old)

    def _nearest_pairs(self, matches: Callable[[int, Lying], bool]) -> list[tuple[int, Lying]]:
        pairs: dict[int, Lying] = {}
        for index, old in sorted(((i, o) for i in self._new for o in self._old), key=lambda p: self._distance(*p)):
            if index not in pairs and old not in pairs.values() and matches(index, old):
                pairs[index] = old
        return list(pairs.items())

    def _take(self, indices: Sequence[int], old: Lying | None) -> None:
        for index in indices:
            self._new.remove(index)
            self._result.lying[index] = old
        if old is not None:
            self._old.remove(old)

    def _track(self, index: int) -> Track:
        if index not in self._tracks:
            box = self._small(self._dice[index].box)
            self._tracks[index] = tracks.arrival(self._moments, self._motion.now.grey, box)
        return self._tracks[index]

    def _distance(self, index: int, old: Lying) -> float:
        """In die sizes. A camera's move is not always told rightly from a lone die's, so the nearer reading counts."""
        (x, y), here = old.die.centre, self._dice[index].centre
        shift_x, shift_y = self._camera_shift((x, y))
        return min(math.dist(here, (x, y)), math.dist(here, (x + shift_x, y + shift_y))) / _size(old.die)

    def _camera_shift(self, point: Point) -> Point:
        (a, b, c), (d, e, f) = self._motion.camera[:2].tolist()
        x, y = point
        return (a - 1) * x + b * y + c / self._scale, d * x + (e - 1) * y + f / self._scale

    def _small(self, box: Box) -> Box:
        return scaled(box, self._scale)


def _size(die: Die) -> int:
    return max(*die.box[2:], 1)


def _same_face(one: Die, other: Die) -> bool:
    return (one.kind, one.value) == (other.kind, other.value)


def _same_set(one: Die, other: Die) -> bool:
    return one.kind == other.kind and (one.colour == other.colour or math.dist(one.rgb, other.rgb) < 60)


def _same_die(one: Die, other: Die) -> bool:
    return _same_face(one, other) and _same_set(one, other)


def _or_else(thrown: Die, knocked: Die) -> Die:
    """A die taken for the thrown one, when it could as well be the one that was hit."""
    if _same_face(thrown, knocked):
        return thrown
    guesses = Guess(thrown.kind, thrown.value, 0.5), Guess(knocked.kind, knocked.value, 0.5)
    return replace(thrown, confidence=0.5, doubt=thrown.doubt or Doubt.UNCLEAR, guesses=guesses)
