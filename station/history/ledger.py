"""What the history has given out, kept beside it, so that a history that is lost or set back is noticed."""

import contextlib
import os
from pathlib import Path

from calibration.storage import write_atomically

IDS_RESERVED_AT_ONCE = 1000
LARGEST_NUMBER = 2**52


class Ledger:
    """Two small files. `history.mark` is exact, and is rewritten in place for each roll, which a full disk allows.

    `history.ids` is a ceiling, written well ahead, which holds even if a card has dropped its last writes.
    """

    def __init__(self, folder: Path) -> None:
        self._mark_path, self._ceiling_path = folder / "history.mark", folder / "history.ids"
        (self._ceiling,) = _read_numbers(self._ceiling_path, 1)
        self.revisions, self._highest_id = _read_numbers(self._mark_path, 2)

    @property
    def knows_a_history(self) -> bool:
        return self._ceiling > 0 or self._mark_path.exists()

    @property
    def safe_id(self) -> int:
        """No id above this has been used."""
        return max(self._ceiling, self._highest_id)

    @property
    def last_id(self) -> int:
        """The last that was used, or failing that a safe one."""
        return self._highest_id or self._ceiling

    def is_ahead_of(self, revisions: int, highest_id: int) -> bool:
        return revisions < self.revisions or highest_id < max(self._highest_id, self._ceiling - IDS_RESERVED_AT_ONCE)

    def record(self, revisions: int, highest_id: int) -> None:
        """Call after the commit, and before anything is shown. If this fails, the next call tries again."""
        with contextlib.suppress(OSError):
            if (revisions, highest_id) != (self.revisions, self._highest_id) or not self._mark_path.exists():
                with self._mark_path.open("r+b" if self._mark_path.exists() else "wb", buffering=0) as file:
                    file.write(b"%20d %20d\n" % (revisions, highest_id))
                    os.fsync(file.fileno())
        self.revisions, self._highest_id = revisions, highest_id
        if highest_id and highest_id >= self._ceiling:
            with contextlib.suppress(ValueError):
                write_atomically(self._ceiling_path, b"%d\n" % (highest_id + IDS_RESERVED_AT_ONCE))
                self._ceiling = highest_id + IDS_RESERVED_AT_ONCE


def _read_numbers(path: Path, count: int) -> list[int]:
    try:
        numbers = [max(0, min(int(word), LARGEST_NUMBER)) for word in path.read_bytes().split()]
    except (OSError, ValueError):
        numbers = []
    return numbers if len(numbers) == count else [0] * count
