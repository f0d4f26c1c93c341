"""The reading thread. It runs the watcher's slow tasks in order, so that the camera's thread is never blind."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

MOST_HELD_BYTES = 80_000_000  # eight of a Pi camera's full pictures: about three seconds of busy play
LAST_TASKS_S = 3.0


class Backlog:
    """One thread adds to it. What a task raises is raised in that thread, by a later call."""

    def __init__(self, most_bytes: int = MOST_HELD_BYTES) -> None:
        self._most_bytes = most_bytes
        self._reader = ThreadPoolExecutor(1, thread_name_prefix="reader")
        self._tasks: deque[tuple[Future[None], int]] = deque()

    def add(self, task: Callable[[], None], held_bytes: int) -> None:
        """Waits only if the pictures that the tasks hold would outgrow the limit."""
        while self._tasks and (self._tasks[0][0].done() or self.held_bytes + held_bytes > self._most_bytes):
            self._tasks.popleft()[0].result()
        self._tasks.append((self._reader.submit(task), held_bytes))

    @property
    def held_bytes(self) -> int:
        return sum(size for _, size in self._tasks)

    def drain(self) -> None:
        while self._tasks:
            self._tasks.popleft()[0].result()

    def close(self) -> None:
        """A throw that has been seen is still read and stored, unless the reader hangs."""
        wait([future for future, _ in list(self._tasks)], LAST_TASKS_S)
        self._reader.shutdown(wait=False, cancel_futures=True)
