"""One cell of the table."""

import time
from statistics import median
from typing import NamedTuple


class Timing(NamedTuple):
    feature: str
    input: str
    ms: float


def timed(feature, input_, act, repeats, before=lambda: None):
    """The median of `act()`. `before()` prepares each run, and is not timed."""
    times_s = []
    for _ in range(repeats):
        before()
        began_s = time.perf_counter()
        act()
        times_s.append(time.perf_counter() - began_s)
    return Timing(feature, input_, 1000 * median(times_s))
