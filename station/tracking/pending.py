"""New dice that have been read but not yet reported: whether they still lie as they were, and for how long."""

import math

from station.tracking.cycle import Cue
from station.tracking.rests import Comparison, Rest
from station.tracking.snapshots import FURNITURE_S, PATIENCE_S, THIRD_LOOK_S
from vision.stillness.masks import area_px, boxes_meet, scaled, share_within
from vision.stillness.motion import Moment
from vision.stillness.template_match import UNCHANGED_LOOK, likeness_between, overlap
from vision.stillness.trail import carried, left_bare, stays

SETTLED_S = 0.32  # a die can hang on an edge for 300 ms before it falls
SHORTEST_REST_S = 0.19  # enough if a hand or a cut, and not the die itself, is what ends the rest
LAST_REST_S = 0.12  # enough if the film ends
SPIN_PAUSE_S, LONGEST_SPIN_S = 0.6, 5.0  # a die on its corner is a blur that cannot be read, and only creeps
ADVANCING = 1.5  # a hand that has grown by this much is coming for the dice, not leaving them
WITHDRAWN = 0.05  # of the picture. The mask of a larger hand that keeps still can shrink and grow by itself.


class PendingRest:
    def __init__(self, rest: Rest, complete: bool, earlier: "PendingRest | None" = None) -> None:
        """`complete` if no die can be hidden. `earlier` is a reading of the same dice, lying the same way."""
        self.rest, self.complete = rest, complete
        self.since_s: float = min(rest.since_s, earlier.since_s) if earlier else rest.since_s
        self.readings: int = earlier.readings + 1 if earlier else 1
        self.by_hand = False  # whether it was a hand that disturbed them
        self._seen_s = self._looked_s = rest.snapshot.moment.time_s  # in a small picture, and in a full one
        long_still = self._seen_s - rest.since_s >= THIRD_LOOK_S and rest.rolled and not rest.doubtful
        self._confirmed = earlier is not None or long_still  # as beside a moving hand, where full pictures are few
        self._boxes = [rest.snapshot.small(box) for box in [die.box for die in rest.thrown] or rest.boxes]
        unread = map(rest.snapshot.small, rest.unexplained)
        self._unread = [box for box in unread if share_within(rest.snapshot.region.inner, box) > 0.5]
        first_pause_s = self._seen_s + SPIN_PAUSE_S / 2 if self._unread else -math.inf
        self._may_spin_until_s: float = earlier._may_spin_until_s if earlier else first_pause_s
        self._least_hand_px = area_px(hand := rest.snapshot.moment.hand)
        self._beside_a_hand = any(share_within(hand, scaled(box, 1, grown=1)) for box in self._boxes)

    def follow(self, moment: Moment) -> Cue | None:
        """What a small picture shows to have become of the dice."""
        then = self.rest.snapshot.moment
        self._confirmed &= not moment.loose
        self._least_hand_px = min(self._least_hand_px, area_px(moment.hand))
        changed = [box for box in self._boxes if not stays(then, moment, box)] if moment.moved else []
        self._seen_s = moment.time_s
        if any(boxes_meet(box, moved) for box in self._unread for moved in moment.moved):
            self._may_spin_until_s = moment.time_s + SPIN_PAUSE_S
        if not changed:
            plain = self.complete and self.was_a_rest and not self.rest.doubtful
            return Cue.COLLECTED if plain and moment.jolted else None  # a swinging tray gives no further picture
        places = (scaled(carried(box, then, moment), 1, grown=0.3) for box in changed)
        self.by_hand = all(share_within(moment.hand, place) > 0.1 for place in places)
        if not self.was_a_rest:
            return Cue.SHIFTED
        if self.by_hand:
            withdrew = self._least_hand_px < WITHDRAWN * moment.grey.size and not self._beside_a_hand
            coming = withdrew and area_px(moment.hand) > ADVANCING * self._least_hand_px
            return Cue.COLLECTED if self.complete or coming else Cue.SHIFTED
        tossed = len(changed) == len(self._boxes) > 1 and not self.rest.doubtful
        cut = all(left_bare(then, moment, box) for box in self._boxes) and len(moment.moved) <= len(self._boxes)
        return Cue.COLLECTED if tossed or cut else Cue.SHIFTED

    def still_lies(self, comparison: Comparison) -> bool:
        """Whether a full picture shows every die as it was read, and nothing more. A small one can miss a spin."""
        rest, now = self.rest, comparison.now
        boxes = [*(die.box for die in rest.reading.dice), *rest.unexplained]
        for box in boxes:
            place = now.carry(box, rest.snapshot)
            hidden = box not in rest.boxes and share_within(now.moment.hand, now.small(place)) > 0.2
            if not hidden and likeness_between(rest.snapshot.image, now.image, box, place) < UNCHANGED_LOOK:
                return False
        more = comparison.arrivals(rest.reading.dice)
        return all(any(overlap(box, other) for other in (*boxes, *rest.hints.changed)) for box in more)

    def confirm(self, time_s: float) -> None:
        self._confirmed, self._looked_s = True, time_s

    @property
    def was_a_rest(self) -> bool:
        """Whether the dice can count, though they did not lie for the full time."""
        lain_s = self._seen_s - self.since_s
        long_enough = lain_s >= (SETTLED_S + 0.1 if self.rest.unsettled else SHORTEST_REST_S)
        return long_enough and bool(self.rest.thrown) and (self.complete or self.rest.rolled)

    @property
    def could_end_a_film(self) -> bool:
        return self.was_a_rest or (self._seen_s - self.since_s >= LAST_REST_S and not self.rest.unsettled)

    def has_waited(self, time_s: float) -> bool:
        if not self.complete:
            return self._confirmed and time_s - self.since_s >= FURNITURE_S
        if time_s < self._may_spin_until_s and time_s - self.since_s < LONGEST_SPIN_S:
            return False
        if self.rest.unsettled:
            return self._confirmed and self._looked_s - self.since_s >= PATIENCE_S - 0.01
        return self._confirmed and time_s - self.since_s >= SETTLED_S
