"""Every folder here is read again by today's watcher and readers, and must give its truth."""

from pathlib import Path

import pytest

from station.errors import StationError
from station.recordings.cases import Recording, cases_in, gist
from station.runtime.readers import Readers


@pytest.mark.parametrize("folder", cases_in(Path(__file__).parent), ids=lambda folder: folder.name)
def test_a_recording_gives_its_truth(folder):
    recording = Recording.load(folder)
    assert [gist(reading) for reading in recording.read_again(Readers(recording.profile_dir))] == recording.notes[
        "truth"
    ]


def test_a_folder_with_no_cases_fails(tmp_path):
    (tmp_path / "__pycache__").mkdir()
    with pytest.raises(StationError, match="holds no recordings"):
        cases_in(tmp_path)
