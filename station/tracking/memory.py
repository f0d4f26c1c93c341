"""Reading a full frame takes tens of megabytes, which glibc keeps afterwards unless it is asked for them."""

import ctypes
import sys

M_ARENA_MAX = -8

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
_trim = getattr(_libc, "malloc_trim", None)


def share_one_heap() -> None:
    """Call before any thread starts. Each would otherwise keep what it had freed, out of reach of the rest."""
    if _libc is not None and _trim is not None:
        _libc.mallopt(M_ARENA_MAX, 1)


def give_back_memory() -> None:
    if _trim is not None:
        _trim(0)
