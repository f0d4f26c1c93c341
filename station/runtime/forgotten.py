"""Lessons and spheres that were forgotten, held in memory so that `restore` can put their files back."""

import itertools
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from cachetools import FIFOCache

from calibration.storage import write_atomically
from station.runtime.table_service import TableService
from station.table.model.steps import Step
from station.table.model.transaction import UNDONE_KEPT
from station.table.refusal import Refusal


class Forgotten:
    def __init__(self, table: TableService) -> None:
        self._table, self._keys, self._lock = table, itertools.count(), threading.Lock()
        self._files: FIFOCache[str, dict[Path, bytes]] = FIFOCache(UNDONE_KEPT)

    def keep(self, what: str, files: Iterable[Path], forget: Callable[[], None]) -> None:
        """Call `forget`, and offer to put back whichever of these files it deletes."""
        before = {path: path.read_bytes() for path in files if path.is_file()}
        forget()
        key = str(next(self._keys))
        with self._lock:
            self._files[key] = {path: content for path, content in before.items() if not path.exists()}
        with suppress(Refusal):  # on a full disk it is forgotten all the same
            self._table.transact(lambda tx: tx.log(Step(id=tx.number(), what=what, undone=True, taught=key)))

    def put_back(self, key: str) -> None:
        with self._lock:
            files = self._files.pop(key, {})
        for path, content in files.items():
            if path.exists():
                self._table.say("That was not put back, since something new has been taught under its name.")
            else:
                write_atomically(path, content)
