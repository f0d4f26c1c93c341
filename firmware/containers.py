"""Whether a video file has all the bytes that its container declares.

OpenCV's frame count cannot tell. It includes frames that a trimmed MP4 hides, and in Matroska it is worked out from the
length of the longest track, which may be the sound.
"""

import os
from pathlib import Path
from typing import BinaryIO

MATROSKA = b"\x1a\x45\xdf\xa3"
FIRST_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free")
UNWRITTEN_TAIL = bytes(4096)


def is_cut_short(path: Path) -> bool:
    """For MP4, QuickTime, Matroska, WebM and AVI. Other containers declare no length."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - len(UNWRITTEN_TAIL)))
        if file.read() == UNWRITTEN_TAIL:  # a copy that was given its full size first, and then interrupted
            return True
        file.seek(0)
        start = file.read(8)
        if start.startswith(MATROSKA):
            return _matroska_end(file) > size
        if start.startswith(b"RIFF"):
            return 8 + int.from_bytes(start[4:], "little") > size
        return start[4:] in FIRST_MP4_BOXES and _mp4_end(file) > size


def _mp4_end(file: BinaryIO) -> int:
    """Each box begins with its length and its four-letter type. A length of 1 means that a longer one follows."""
    end = file.seek(0)
    while (header := file.read(16))[4:8].isalnum():
        length = int.from_bytes(header[:4])
        length = int.from_bytes(header[8:]) if length == 1 else length
        if length < 8:  # 0 stands for the rest of the file
            break
        end = file.seek(min(end + length, 2**40))
    return end


def _matroska_end(file: BinaryIO) -> int:
    """A header and a segment, each a four-byte id, a length whose first set bit gives its width, and the data."""
    end = 0
    for _ in ("header", "segment"):
        file.seek(end + 4)
        field = file.read(8).ljust(8, b"\xff")
        width = min(9 - field[0].bit_length(), 8)
        unknown = 2 ** (7 * width) - 1  # as a live recording leaves it
        length = int.from_bytes(field[:width]) & unknown
        if length == unknown:
            break
        end = min(end + 4 + width + length, 2**40)
    return end
