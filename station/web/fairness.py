"""Is a die fair? Face counts with intervals, and a chi-squared test."""

from collections.abc import Mapping
from typing import Any

from vision.dice.values import FACES

FEWEST_PER_FACE = 5  # with fewer expected on each face, the chi-squared approximation is not to be trusted
SUSPECT_P = 0.01  # a page tests several dice at once, so 0.05 would accuse a fair one on most evenings


def judge(kind: str, counts: Mapping[int, int]) -> dict[str, Any]:
    """The report on one kind of die, from how often each face was read."""
    from scipy import stats  # slow to import, and most evenings nobody asks

    def interval(count: int) -> tuple[float, ...]:
        """Of a face's true share, at 95%."""
        return tuple(map(float, stats.binomtest(count, total).proportion_ci(method="wilson"))) if total else (0.0, 1.0)

    faces = {face: counts.get(face, 0) for face in FACES[kind]}
    total = sum(faces.values())
    needed = FEWEST_PER_FACE * len(faces)
    statistic = p = None
    verdict = "too few"
    if total >= needed:
        statistic, p = map(float, stats.chisquare(list(faces.values())))
        verdict = "uneven" if p < SUSPECT_P else "even"
    return {
        "kind": kind,
        "count": total,
        "needed": needed,
        "verdict": verdict,
        "chi_squared": statistic,
        "degrees": len(faces) - 1,
        "p": p,
        "faces": [{"value": face, "count": count, "interval": interval(count)} for face, count in faces.items()],
    }
