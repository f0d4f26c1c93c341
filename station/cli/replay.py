"""`dicestation replay`: the throws of a video, a folder of frames, or a stored recording."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from firmware.files import FolderSource, VideoSource, open_unpaced
from firmware.frames import Frame
from station.cli.readings import AsJson, InBowl, Kinds, ProfileDir, parse_kinds, progress, show, warn
from station.recordings.cases import Recording, readings
from station.runtime.readers import Readers
from station.tracking.events import Awaited, Place, WantedDice
from vision.images import load_image


def replay(
    source: Annotated[Path, typer.Argument(metavar="VIDEO|FOLDER", help="A video, its frames, or a recording.")],
    as_json: AsJson = False,
    kinds: Kinds = "",
    bowl: InBowl = False,
    profile: ProfileDir = None,
    lying: Annotated[bool, typer.Option("--lying", help="Also report what lies there when the film starts.")] = False,
) -> None:
    """Find and read the throws in a video or a folder of frames, as fast as it can, by the video's own clock."""
    wanted = tuple(WantedDice(kind, 0) for kind in sorted(parse_kinds(kinds, bowl)))
    readers, found = Readers(profile), 0
    if Recording.is_at(source):
        recording = Recording.load(source)
        for reading in recording.read_again(readers if profile else Readers(recording.profile_dir)):
            show(f"frame {reading['frame']}", reading, as_json)
        return
    watcher = readers.watcher()
    watcher.expect(Awaited(Place.BOWL if bowl else Place.TRAY, wanted))
    if lying:
        watcher.read_again()
    with closing(open_unpaced(source, load_image)) as frames, progress("Watching", frames.frame_count) as step:
        for reading in readings(_Counted(frames, step), watcher, readers):
            show(f"frame {reading['frame']}", reading, as_json)
            found += 1
    if not found and not as_json:
        warn(f"nothing was thrown in {source}" + ("" if lying else "; --lying reads what was there from the start"))


class _Counted:
    def __init__(self, source: FolderSource | VideoSource, step: Callable[[], None]) -> None:
        self._source, self._step = source, step

    def read(self, timeout_s: float = 2.0) -> Frame | None:
        self._step()
        return self._source.read(timeout_s)

    def close(self) -> None:
        self._source.close()
