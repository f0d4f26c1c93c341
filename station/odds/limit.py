"""Stop working on odds after a second."""

import importlib
import signal
from collections.abc import Mapping
from types import FrameType
from typing import Any

from station import games

LIMIT_CPU_S = 1.0
# Python discards an exception raised in a finalizer or a collector's callback, so one signal may not be enough.
_INSIST_EVERY_CPU_S = 0.02


class _OutOfTime(BaseException):
    """Not an Exception, so that the computation's own handlers let it by."""


def odds_within_limit(
    game: str,
    check: str,
    params: Mapping[str, Any] | None = None,
    shares: Mapping[str, Mapping[str, float]] | None = None,
    limit_cpu_s: float = LIMIT_CPU_S,
) -> dict[str, Any]:
    """`station.games.odds`, or the status `too-large`. Main thread only, since it is a signal that ends the work.

    The limit is on processor time, so a busy machine makes the odds late rather than missing.
    """
    importlib.import_module("icepool")  # loading it is not part of the second, and must not be cut short
    games.find_check(game, check)
    before = signal.signal(signal.SIGPROF, _give_up)
    try:
        signal.setitimer(signal.ITIMER_PROF, limit_cpu_s, _INSIST_EVERY_CPU_S)
        return games.odds(game, check, params, shares)
    except (_OutOfTime, MemoryError):
        return too_large()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def too_large() -> dict[str, Any]:
    return {"status": "too-large", "summary": "Too many dice to work out the odds in a second"}


def _give_up(_: int, frame: FrameType | None) -> None:
    while frame:  # only from inside the work, never from the tidying up after it
        if frame.f_code is games.odds.__code__:
            raise _OutOfTime
        frame = frame.f_back
