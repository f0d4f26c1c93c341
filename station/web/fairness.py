"""Is a die fair? Face counts with intervals, and a chi-squared test."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

from vision.dice.values import FACES

Z_95 = NormalDist().inv_cdf(0.975)
FEWEST_PER_FACE = 5  # with fewer expected on each face, the chi-squared approximation is not to be trusted
SUSPECT_P = 0.01  # a page tests several dice at once, so 0.05 would accuse a fair one on most evenings


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a face's true share."""
    centre = (count + Z_95**2 / 2) / (total + Z_95**2)
    half = Z_95 * math.sqrt(count * (total - count) / max(total, 1) + Z_95**2 / 4) / (total + Z_95**2)
    return max(0.0, centre - half), min(1.0, centre + half)


def judge(kind: str, counts: Mapping[int, int]) -> dict[str, Any]:
    """The report on one kind of die, from how often each face was read."""
    faces = {face: counts.get(face, 0) for face in FACES[kind]}
    total = sum(faces.values())
    needed = FEWEST_PER_FACE * len(faces)
    statistic = p = None
    verdict = "too few"
    if total >= needed:
        from scipy.special import chdtrc  # scipy.stats would hold 45 MB more for the rest of the evening

        expected = total / len(faces)
        statistic = sum((count - expected) ** 2 / expected for count in faces.values())
        p = float(chdtrc(len(faces) - 1, statistic))
        verdict = "uneven" if p < SUSPECT_P else "even"
    return {
        "kind": kind,
        "count": total,
        "needed": needed,
        "verdict": verdict,
        "chi_squared": statistic,
        "degrees": len(faces) - 1,
        "p": p,
        "faces": [
            {"value": face, "count": count, "interval": wilson_interval(count, total)} for face, count in faces.items()
        ],
    }
