"""Trying again, for whatever may come back: a camera, a broker, Discord."""

import threading
from collections.abc import Callable

from tenacity import Retrying, retry_if_not_result, wait_exponential


def back_off(attempt: Callable[[], bool], first_s: float, longest_s: float, stopping: threading.Event) -> None:
    """Return once `attempt` gives True, or at the stop. The pause between attempts doubles."""

    def pause(seconds: float) -> None:
        stopping.wait(seconds)

    retrying = Retrying(pause, wait=wait_exponential(first_s, longest_s), retry=retry_if_not_result(bool))
    retrying(lambda: stopping.is_set() or attempt())
