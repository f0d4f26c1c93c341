"""Videos and folders of images as frame sources."""

from contextlib import closing
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from firmware import files
from firmware.files import open_files
from firmware.frames import Frame, SourceError
from tests.support.videos import write_frames, write_video
from vision.images import load_image

VIDEOS = Path(__file__).with_name("videos")


def picture(place):
    image = np.full((96, 400, 3), (40, 90, 30), np.uint8)
    image[30:60, 30 * place : 30 * place + 30] = 250
    return image


def played(source):
    """Each frame's number, time, whether it is a photograph, and where its white square is."""
    with closing(source):
        frames = iter(source.read, None)
        return [(f.index, round(f.time_s, 3), f.photo, round(np.argmax(f.full[45, :, 0] > 150) / 30)) for f in frames]


@pytest.mark.parametrize(("name", "codec", "fps"), [("a throw: é.mp4", "mp4v", 25), ("throw.avi", "MJPG", 10)])
def test_a_video_gives_every_frame_by_its_own_clock(tmp_path, name, codec, fps):
    path = write_video(tmp_path / f"plain{name[-4:]}", map(picture, range(12)), fps, codec).rename(tmp_path / name)
    assert played(open_files(path)) == [(n, round(n / fps, 3), False, n) for n in range(12)]


def test_a_folder_plays_in_the_order_of_its_numbers_and_passes_over_other_files(tmp_path):
    places = [0, 0, 0, *range(1, 10)]
    folder = write_frames(tmp_path / "a film", map(picture, places), "Frame {}.PNG")
    (folder / "notes.txt").write_text("a good throw")
    (folder / "._Frame 1.PNG").write_text("left by a Mac")
    assert played(open_files(folder)) == [(n, round(n / 30, 3), False, place) for n, place in enumerate(places)]


def test_pictures_in_which_nothing_rests_are_separate_photographs(tmp_path):
    folder = write_frames(tmp_path / "photos", map(picture, (2, 7, 4)))
    assert played(open_files(folder)) == [(0, 0, True, 2), (1, 1, True, 7), (2, 2, True, 4)]


@pytest.mark.parametrize(
    ("size_px", "small_px"), [((2304, 1296), (320, 180)), ((360, 640), (180, 320)), ((9, 5), (9, 5))]
)
def test_the_small_picture_is_the_same_view_in_grey(size_px, small_px):
    image = np.zeros((*size_px[::-1], 3), np.uint8)
    image[:, size_px[0] // 2 :] = 200
    grey = Frame.of(image, 0, 0).grey
    assert (grey.shape[::-1], grey[0, 0], grey[-1, -1]) == (small_px, 0, 200)


class Clock:
    now_s = 100.0

    def monotonic(self):
        return self.now_s

    def sleep(self, seconds):
        self.now_s += seconds


def test_a_paced_video_keeps_real_time_and_drops_nothing_for_a_slow_caller(tmp_path, monkeypatch):
    clock, given = Clock(), []
    monkeypatch.setattr(files, "time", clock)
    with closing(open_files(write_video(tmp_path / "a.mp4", map(picture, range(6)), 10), paced=True)) as source:
        for frame in iter(source.read, None):
            given.append(clock.now_s - 100)
            clock.sleep(0.25 * (frame.index == 1))
    assert given == pytest.approx([0, 0.1, 0.35, 0.35, 0.4, 0.5])


@pytest.mark.parametrize(
    ("name", "data", "complaint"),
    [
        ("empty.mp4", b"", "is empty"),
        ("junk.mp4", bytes(range(256)) * 20, "is not a video"),
        ("notes.txt", b"four, one, three\n" * 300, "is not a video"),
        ("photo.jpg", b"\xff\xd8", "is a single image"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_video_is_refused_quietly(tmp_path, capfd, name, data, complaint):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(SourceError, match=f"{name} {complaint}"):
        open_files(tmp_path / name)
    assert capfd.readouterr() == ("", "")


def test_a_video_that_is_cut_short_plays_as_far_as_it_decodes_unless_its_index_is_gone(tmp_path):
    for name, codec in [("cut.mp4", "mp4v"), ("cut.avi", "MJPG")]:
        path = write_video(tmp_path / name, [picture(n % 12) for n in range(150)], codec=codec)
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert [place for *_, place in played(open_files(tmp_path / "cut.avi"))][:60] == [n % 12 for n in range(60)]
    with pytest.raises(SourceError, match="truncated"):
        open_files(tmp_path / "cut.mp4")


def frames_in(path):
    with closing(open_files(path)) as source:
        return sum(1 for _ in iter(source.read, None))


@pytest.mark.parametrize(("name", "frames"), [("trimmed.mp4", 20), ("long-sound.mkv", 100)])
def test_a_whole_video_that_has_fewer_frames_than_it_seems_to_is_not_truncated(name, frames):
    assert frames_in(VIDEOS / name) == frames


@pytest.mark.parametrize("name", ["sideways.mp4", "long-sound.mkv"])
@pytest.mark.parametrize("padding", [0, 20_000], ids=["cut", "never filled in"])
def test_a_video_that_lacks_its_end_plays_up_to_there(tmp_path, name, padding):
    whole = (VIDEOS / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: -200 if name.endswith("mp4") else len(whole) // 2] + bytes(padding))
    assert 0 < frames_in(tmp_path / name) < frames_in(VIDEOS / name)


def test_damage_in_the_middle_of_a_video_is_not_taken_for_its_end(tmp_path):
    whole = (VIDEOS / "sideways.mp4").read_bytes()
    (tmp_path / "a.mp4").write_bytes(whole[:-600] + b"\xff" * 200 + whole[-400:])
    with pytest.raises(SourceError, match="is damaged at frame"):
        frames_in(tmp_path / "a.mp4")


def test_a_phones_sideways_video_is_set_upright():
    with closing(open_files(VIDEOS / "sideways.mp4")) as source:
        grey = source.read().grey
    assert grey.shape == (64, 32) and grey[8, 24] > 200 > grey[8, 8]


def test_a_folder_of_an_iphones_photos_is_played(tmp_path):
    for place, name in enumerate(["IMG_1.HEIC", "IMG_2.avif"]):
        PIL.Image.fromarray(picture(3 * place)).save(tmp_path / name)
    assert played(open_files(tmp_path, load=load_image)) == [(0, 0, True, 0), (1, 1, True, 3)]


def test_a_missing_path_an_empty_folder_and_a_damaged_frame(tmp_path):
    with pytest.raises(SourceError, match="does not exist"):
        open_files(tmp_path / "gone.mp4")
    with pytest.raises(SourceError, match="holds no images"):
        open_files(tmp_path)
    folder = write_frames(tmp_path / "film", [picture(0)] * 5)
    (folder / "frame 4.bmp").write_text("not a picture")
    with pytest.raises(SourceError, match=r"frame 4\.bmp is not an image"):
        played(open_files(folder))
