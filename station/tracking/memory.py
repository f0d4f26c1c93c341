"""Reading a full frame takes tens of megabytes, which glibc keeps afterwards unless it is asked for them."""

import ctypes
import sys

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def give_back_memory() -> None:
    if _trim is not None:
        _trim(0)
