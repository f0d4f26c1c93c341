"""How long odds may take: a second, or on a slow machine as much work as a laptop does in a second."""

import time
from collections import Counter
from functools import cache
from typing import Any

LIMIT_CPU_S = 1.0
LONGEST_LIMIT_CPU_S = 10.0  # a Pi 4 is estimated to be up to eight times as slow as a laptop
YARDSTICK_CPU_S = 0.004  # what `_yardstick_cpu_s` takes on a laptop


@cache
def limit_here_cpu_s() -> float:
    """So that a check which has odds on a laptop also has them on a Pi."""
    return min(max(LIMIT_CPU_S, LIMIT_CPU_S * _yardstick_cpu_s() / YARDSTICK_CPU_S), LONGEST_LIMIT_CPU_S)


def _yardstick_cpu_s() -> float:
    """Work like that of the odds: weights added up by outcome. Repeated, since Windows counts in steps of 16 ms."""
    began_s, rounds = time.process_time(), 0
    while (taken_s := time.process_time() - began_s) < 0.03:
        weights: Counter[int] = Counter()
        for one in range(100):
            for other in range(200):
                weights[one + other] += one * other
        rounds += 1
    return taken_s / max(rounds, 1)


def too_large() -> dict[str, Any]:
    return {"status": "too-large", "summary": "Too many dice to work out the odds in a second"}
