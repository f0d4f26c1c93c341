"""Stop working on odds after a second, or on a slow machine after as much work as a laptop does in a second."""

import _thread
import importlib
import signal
import threading
import time
from collections import Counter
from collections.abc import Mapping
from functools import cache
from types import FrameType
from typing import Any

from station import games

LIMIT_CPU_S = 1.0
LONGEST_LIMIT_CPU_S = 10.0  # a Pi 4 is estimated to be up to eight times as slow as a laptop
YARDSTICK_CPU_S = 0.004  # what `_yardstick_cpu_s` takes on a laptop
# Python discards an exception raised in a finalizer or a collector's callback, so one signal may not be enough.
_INSIST_EVERY_S = 0.02
_SIGNAL = signal.SIGABRT  # only ever simulated; it is one of the few that Windows has too


class _OutOfTime(BaseException):
    """Not an Exception, so that the computation's own handlers let it by."""


def odds_within_limit(
    game: str,
    check: str,
    params: Mapping[str, Any] | None = None,
    shares: Mapping[str, Mapping[str, float]] | None = None,
    limit_cpu_s: float | None = None,
) -> dict[str, Any]:
    """`station.games.odds`, or the status `too-large`. Main thread only, since it is a signal that ends the work.

    The limit is on processor time, so a busy machine makes the odds late rather than missing.
    """
    importlib.import_module("icepool")  # loading it is not part of the second, and must not be cut short
    games.find_check(game, check)
    limit_cpu_s = limit_here_cpu_s() if limit_cpu_s is None else limit_cpu_s
    done = threading.Event()
    timer = threading.Thread(target=_interrupt_from, args=(time.process_time() + limit_cpu_s, done), daemon=True)
    before = signal.signal(_SIGNAL, _give_up)
    timer.start()
    try:
        return games.odds(game, check, params, shares)
    except (_OutOfTime, MemoryError):
        return too_large()
    finally:
        done.set()
        timer.join()
        signal.signal(_SIGNAL, before or signal.SIG_DFL)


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


def _interrupt_from(deadline_cpu_s: float, done: threading.Event) -> None:
    while not done.wait(max(_INSIST_EVERY_S, deadline_cpu_s - time.process_time())):
        if time.process_time() >= deadline_cpu_s:
            _thread.interrupt_main(_SIGNAL)


def too_large() -> dict[str, Any]:
    return {"status": "too-large", "summary": "Too many dice to work out the odds in a second"}


def _give_up(_: int, frame: FrameType | None) -> None:
    while frame:  # only from inside the work, never from the tidying up after it
        if frame.f_code is games.odds.__code__:
            raise _OutOfTime
        frame = frame.f_back
