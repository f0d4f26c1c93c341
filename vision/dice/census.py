"""Counting the dice: which candidates are dice, which are part of another, and which stay unexplained.

A wrong count is the error that no face's confidence can show, so all three networks vote on it.
"""

from collections.abc import Sequence

from vision.dice.aimer import Sighting
from vision.dice.candidates import PLAIN_EVIDENCE, apart, size_penalty, usual_size_px
from vision.dice.faces import NO_SHAPE
from vision.dice.inspection import Inspection

# In log odds. Between the two, a thing is not counted as a die, but it makes the throw unsure.
DIE_EVIDENCE, HINT_OF_EVIDENCE = 0.75, -1.25
_LEGIBLE_PX = 20


def overlap(first: Sighting, second: Sighting) -> bool:
    """Whether they are closer than two dice lying side by side can be."""
    return apart(first, second.centre_px) * first.size_px < 0.25 * (first.size_px + second.size_px)


def overhang(sighting: Sighting, frame_size: tuple[int, int]) -> float:
    """How far the die reaches beyond the frame, in its own size."""
    corners = sighting.corners_px
    return float(max(0, *-corners[:2], *(corners[2:] - frame_size)) / sighting.size_px)


def _part_of(weaker: Inspection, evidence: float, stronger: Inspection) -> bool:
    """A side face, a shadow and the gap beside a die can each pass for another die."""
    small, large = sorted((weaker.sighting, stronger.sighting), key=lambda sighting: sighting.size_px)
    if apart(large, small.centre_px) < (0.42 if small.size_px < 0.7 * large.size_px else 0.3):
        return True  # too close even for one on top of the other
    if apart(stronger.sighting, weaker.tops[0].face.aim_px) < 0.38:
        return True
    return evidence < 1.5 * PLAIN_EVIDENCE and overlap(small, large)


def _holds(outer: Inspection, inner: Inspection) -> bool:
    """A square tray with two dice in it looks very like a 2, but no pip looks so plainly like a whole die."""
    return (
        inner.sighting.size_px < 0.4 * outer.sighting.size_px
        and inner.evidence > 2.5 * PLAIN_EVIDENCE
        and apart(outer.sighting, inner.sighting.centre_px) < 0.4
    )


def _weighed(inspection: Inspection, usual_px: float | None, frame_size: tuple[int, int]) -> float:
    sighting = inspection.sighting
    too_small = 8 * max(1 - sighting.size_px / _LEGIBLE_PX, 0)
    cut = overhang(sighting, frame_size)
    evidence = inspection.evidence - min(10 * cut, 1.5)  # the crop's padding there looks like nothing in training
    if cut > 0.15 and sighting.shapes[NO_SHAPE] < 0.05 and inspection.candidate.find_score > 0.25:
        evidence = max(evidence, 0)  # half a face cannot be read, so the aimer's word alone must raise the doubt
    return evidence - size_penalty(sighting.size_px, usual_px) - too_small


def count(
    inspections: Sequence[Inspection], frame_size: tuple[int, int], least: float = HINT_OF_EVIDENCE
) -> list[tuple[Inspection, float]]:
    """Each thing that may be a die of its own, with the log odds that it is, likeliest first."""
    inspections = [seen for seen in inspections if not any(_holds(seen, other) for other in inspections)]
    usual_px = usual_size_px(seen.candidate for seen in inspections if seen.evidence > 2 * PLAIN_EVIDENCE)
    counted: list[tuple[Inspection, float]] = []
    for seen, evidence in sorted(((s, _weighed(s, usual_px, frame_size)) for s in inspections), key=lambda p: -p[1]):
        if evidence > least and not any(_part_of(seen, evidence, kept) for kept, _ in counted):
            counted.append((seen, evidence))
    return counted
