"""Read what is left in a damaged history and its write-ahead log, page by page, without SQLite.

SQLite gives nothing of a file whose header or root pages are lost, and deletes the log of an empty one. Here the files
are only read, and every page that is whole gives up its rows. The layout is that of SQLite's "Database File Format".
"""

import contextlib
import re
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

PAGE = 4096  # SQLite's default, which the station never changes
LOG_HEADER, FRAME_HEADER = 32, 24
TABLE_LEAF, INDEX_LEAF, INDEX_INTERIOR = 13, 10, 2
INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
LONGEST_ROW_BYTES = 64 * 2**20
NUMBERED_NOTE = re.compile(r"highest_\w+|published\w*")
UNREADABLE = (IndexError, ValueError, struct.error)

Value = int | str | None


class Wreck:
    """Use in a `with`. Either file may be missing."""

    def __init__(self, path: Path, pause: Callable[[], None] = lambda: None) -> None:
        """`pause` is called for each page, and may raise to end the search."""
        self.notes: dict[str, int | str] = {}
        self.counter_entries: list[str] = []
        self.revisions: list[tuple[int, int, int]] = []  # in order: each one's sequence, page and place in the page
        with contextlib.ExitStack() as opened:
            self._places: dict[int, tuple[BinaryIO, int]] = {}
            for name, find in ((path, _pages_of_file), (Path(f"{path}-wal"), _pages_of_log)):
                with contextlib.suppress(FileNotFoundError):
                    file = opened.enter_context(name.open("rb"))
                    self._places |= {number: (file, offset) for number, offset in find(file)}
            for number in self._places:
                pause()
                self._search(number)
            self.revisions.sort()
            self._opened = opened.pop_all()

    def __enter__(self) -> "Wreck":
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def revision(self, number: int, at: int) -> str | None:
        """The JSON at a place in `revisions`, unless its tail is lost. Whether it is sound is for the caller to see."""
        with contextlib.suppress(*UNREADABLE):
            return next((each for each in self._row(self._page(number), at) if isinstance(each, str)), None)
        return None

    def _search(self, number: int) -> None:
        page = self._page(number)
        if page[0] not in (TABLE_LEAF, INDEX_LEAF, INDEX_INTERIOR):
            return
        pairs: dict[str, int | str] = {}
        cells = min(int.from_bytes(page[3:5]), PAGE // 6)
        for at in struct.unpack_from(f">{cells}H", page, 12 if page[0] == INDEX_INTERIOR else 8):
            with contextlib.suppress(*UNREADABLE):
                if page[0] != TABLE_LEAF:
                    match self._row(page, at):
                        case [str(name), int() | str() as value]:
                            pairs[name] = value
                        case [int(), *_, str(text)]:
                            self.counter_entries.append(text)
                elif b'{"' in page[at : at + 48]:
                    self.revisions.append((_varint(page, _varint(page, at)[1])[0], number, at))
        # Indexes also pair a name with a number, but only the notes pair a name with text, or have these names.
        if any(isinstance(value, str) for value in pairs.values()) or all(map(NUMBERED_NOTE.fullmatch, pairs)):
            self.notes |= pairs

    def _page(self, number: int) -> bytes:
        if number not in self._places:
            return bytes(PAGE)
        return _read(*self._places[number], PAGE).ljust(PAGE, b"\0")

    def _row(self, page: bytes, at: int) -> list[Value]:
        size, at = _varint(page, at + 4 * (page[0] == INDEX_INTERIOR))
        if size > LONGEST_ROW_BYTES:
            raise ValueError("no row is so long")
        most, least = (PAGE - 12) * 64 // 255 - 23, (PAGE - 12) * 32 // 255 - 23
        if page[0] == TABLE_LEAF:
            most, at = PAGE - 35, _varint(page, at)[1]
        spilled = least + (size - least) % (PAGE - 4)
        here = size if size <= most else spilled if spilled <= most else least
        row, following = bytearray(page[at : at + here]), page[at + here : at + here + 4]
        while len(row) < size:  # the rest is on a chain of pages
            if not any(following):
                raise ValueError("the chain is broken")
            more = self._page(int.from_bytes(following))
            row += more[4:]
            following = more[:4]
        return list(_values(bytes(row[:size])))


def _pages_of_file(file: BinaryIO) -> Iterator[tuple[int, int]]:
    return enumerate(range(0, file.seek(0, 2), PAGE), start=1)


def _pages_of_log(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """Those of whole commits, oldest first. Frames left over from the log's earlier rounds have another salt."""
    start = _read(file, 0, LOG_HEADER + FRAME_HEADER)
    salts, uncommitted = (start[16:24], start[40:48]), []
    for offset in range(LOG_HEADER, file.seek(0, 2) - FRAME_HEADER - PAGE + 1, FRAME_HEADER + PAGE):
        header = _read(file, offset, FRAME_HEADER)
        if header[8:16] in salts:
            uncommitted.append((int.from_bytes(header[:4]), offset + FRAME_HEADER))
            if any(header[4:8]):
                yield from uncommitted
                uncommitted = []


def _read(file: BinaryIO, offset: int, size: int) -> bytes:
    try:
        file.seek(offset)
        return file.read(size)
    except OSError:  # a failing card refuses some blocks, and still gives the rest
        return b""


def _values(row: bytes) -> Iterator[Value]:
    header_end, at = _varint(row, 0)
    body = header_end
    while at < header_end:
        kind, at = _varint(row, at)
        size = INTEGER_BYTES.get(kind, 8 if kind == 7 else max(0, (kind - 12) // 2))
        data, body = row[body : body + size], body + size
        if kind in INTEGER_BYTES:
            yield int.from_bytes(data, signed=True)
        elif kind in (8, 9):
            yield kind - 8
        else:
            yield data.decode() if kind >= 13 and kind % 2 else None


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """A number of up to 56 bits, seven to a byte, and where the next thing begins."""
    number = 0
    for end in range(at, at + 8):
        number = number << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return number, end + 1
    raise ValueError("no number here is so long")
