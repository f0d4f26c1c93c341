"""Frames from a browser: late, lost, repeated, from a new page, or from a second phone."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.browser import IN_FLIGHT, BadFrameError, BrowserCamera, CameraTakenError, Shot, Take
from firmware.cameras import CameraError


def jpeg(width=320, height=180, level=90, suffix=".jpg"):
    return cv2.imencode(suffix, np.full((height, width, 3), level, np.uint8))[1].tobytes()


class Rig:
    def __init__(self):
        self.now_s = 0.0
        self.camera = BrowserCamera(lambda: self.now_s)

    def send(self, time_s, after_s=0.07, picture=None, sender="ann", view="", take=Take.FREE):
        """What becomes of a frame that arrives this long after the one before."""
        self.now_s += after_s
        if not self.camera.offer(Shot(picture or jpeg(), time_s, sender, view), take):
            return "dropped"
        self.frame = self.camera.read(0)
        return "afresh" if self.frame.after_gap else "follows"


def test_a_frame_is_watched_small_and_read_whole():
    rig = Rig()
    rig.send(5.0, picture=jpeg(1280, 720))
    first = rig.frame
    assert (first.grey.shape, first.colour.shape, first.full.shape) == ((180, 320), (180, 320, 3), (720, 1280, 3))
    rig.send(5.1, after_s=0.4, picture=jpeg(1280, 720))
    assert rig.frame.time_s - first.time_s == pytest.approx(0.1)  # by capture, and not by arrival


def test_late_and_repeated_frames_are_dropped():
    rig = Rig()
    fates = [rig.send(time_s) for time_s in (10.0, 10.2, 10.1, 10.2, 10.3, 4.0, 4.1, 10.4)]
    assert fates == ["afresh", "follows", "dropped", "dropped", "follows", "dropped", "dropped", "follows"]


@pytest.mark.parametrize(
    "change",
    [
        {"time_s": 11.0},
        {"time_s": 0.0, "after_s": 0.6},
        {"time_s": 9.9, "after_s": 3},
        {"time_s": 10.1, "picture": jpeg(180, 320)},
        {"time_s": 10.1, "view": "turned"},
        {"time_s": 10.1, "sender": "bo", "take": Take.ALWAYS},
    ],
    ids=["lost frames", "a reload", "a clock that stood still", "a quarter turn", "a half turn", "another phone"],
)
def test_after_a_break_watching_starts_afresh(change):
    rig = Rig()
    rig.send(10.0)
    assert rig.send(**change) == "afresh"
    assert rig.send(**change | {"time_s": change["time_s"] + 0.07, "after_s": 0.07}) == "follows"


@pytest.mark.parametrize(("count", "view"), [(20, ""), (5, "turned")], ids=["busy", "turned"])
def test_frames_never_queue_and_a_break_is_not_lost_with_them(count, view):
    camera = BrowserCamera()
    camera.offer(Shot(jpeg(), 0.0, "ann"))
    camera.read(0)
    for number in range(count):
        camera.offer(Shot(jpeg(level=200 - 10 * (count - number)), (1 + number) / 15, "ann", view))
    frames = [camera.read(0) for _ in range(IN_FLIGHT)]
    assert [(frame.grey[0, 0], frame.after_gap) for frame in frames] == [(170, True), (180, False), (190, False)]
    with pytest.raises(CameraError, match="has gone"):
        camera.read(0)


def test_a_second_phone_takes_over_only_when_it_asks():
    rig = Rig()
    rig.send(0.0)
    with pytest.raises(CameraTakenError):
        rig.send(50.0, sender="bo")
    rig.camera.dismiss("bo")
    assert rig.send(0.1) == "follows"
    assert rig.send(50.0, sender="bo", take=Take.ALWAYS) == "afresh"
    with pytest.raises(CameraTakenError):  # the first is unlocked just while the second is locked
        rig.send(60.0, after_s=30, take=Take.NEVER)
    assert rig.send(60.1, take=Take.FREE) == "afresh"
    rig.camera.dismiss("ann")
    assert not rig.camera.expected
    assert rig.send(90.0, sender="bo", take=Take.NEVER) == "afresh"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "not a JPEG"),
        (jpeg(suffix=".png"), "not a JPEG"),
        (jpeg()[:-200], "cut short"),
        (jpeg(16, 9), "16x9"),
        (jpeg(5000, 200), "5000x200"),
    ],
    ids=range(5),
)
def test_what_cannot_be_a_frame_is_refused_in_words(body, words):
    camera = BrowserCamera()
    with pytest.raises(BadFrameError, match=words):
        camera.offer(Shot(body, 0.0, "ann"))
    assert not camera.expected


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, len(jpeg()) - 1), st.integers(0, 255)), max_size=4))
def test_a_damaged_jpeg_is_refused_or_lost_or_whole(damage):
    body, camera = bytearray(jpeg()), BrowserCamera()
    for place, value in damage:
        body[place] = value
    try:
        camera.offer(Shot(bytes(body), 0.0, "ann"))
        frame = camera.read(0)
    except (BadFrameError, CameraError):
        assert damage
    else:
        assert frame.full.ndim == 3


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(-5, 5), st.floats(0, 3)), max_size=12))
def test_the_clock_never_runs_backwards(arrivals):
    rig = Rig()
    times_s = [rig.frame.time_s for time_s, after_s in arrivals if rig.send(time_s, after_s) != "dropped"]
    assert times_s == sorted(times_s)
