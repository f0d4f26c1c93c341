"""Streams as a source, against stand-ins on loopback."""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from firmware.cameras import CameraError, is_camera, is_stream, open_camera, source_name
from firmware.files import open_files
from firmware.frames import SourceError
from station.web.https import kept_certificate
from tests.support.mosquitto import PATIENCE_S, free_port, wait_until
from tests.support.streams import NetworkCamera


def level(camera):
    return round(camera.read(PATIENCE_S).full.mean(), -1)


@pytest.mark.parametrize(("scheme", "fault"), [("http", "off"), ("rtsp", "off"), ("http", "stalled")])
def test_a_stream_gives_its_newest_picture_says_when_it_stops_and_opens_again(scheme, fault):
    with NetworkCamera(scheme) as phone:
        with closing(open_camera(phone.address)) as camera:
            assert (camera.description, level(camera)) == (f"Stream from {phone.shown}, 128x96", 60)
            phone.show(np.full((96, 128, 3), 200, np.uint8))
            wait_until(lambda: level(camera) == 200)
            phone.fault = fault
            with pytest.raises(CameraError, match=f"^The stream from {phone.shown} stopped"):
                wait_until(lambda: not camera.read(0.5))
        phone.fault = None
        with closing(open_camera(phone.address)) as camera:
            assert level(camera) == 200


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_wrong_password_and_an_absent_camera_are_told_apart(scheme):
    with NetworkCamera(scheme) as phone, pytest.raises(CameraError, match=f"{phone.shown} answers, but .*password"):
        open_camera(phone.address.replace("street", "road"))
    with pytest.raises(CameraError, match=rf"^No camera answers at {scheme}://127\.0\.0\.1:\d+ \(Connection refused"):
        open_camera(f"{scheme}://admin:s3same@127.0.0.1:{free_port()}/video")


def test_a_file_on_a_web_server_is_not_played_as_a_camera():
    with NetworkCamera("http") as phone, pytest.raises(CameraError, match="is a file, not a live stream"):
        phone.files = {"/film.mp4": ("video/mp4", (Path(__file__).parent / "videos" / "sideways.mp4").read_bytes())}
        open_camera(phone.address.replace("/video?key=s3same", "/film.mp4"))


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_phone_that_is_turned_gives_frames_of_its_new_shape(scheme):
    with NetworkCamera(scheme) as phone, closing(open_camera(phone.address)) as camera:
        assert camera.read(PATIENCE_S).full.shape == (96, 128, 3)
        phone.show(np.full((128, 96, 3), 200, np.uint8))
        wait_until(lambda: level(camera) == 200)
        frame = camera.read(PATIENCE_S)
        assert (frame.full.shape, frame.grey.shape) == ((128, 96, 3), (128, 96))


def test_a_snapshots_address_is_told_from_a_file():
    with NetworkCamera("http") as phone, pytest.raises(CameraError, match=r"one still picture.*/video"):
        phone.files = {"/shot.jpg": ("image/jpeg", phone.jpeg)}
        open_camera(phone.address.replace("/video?key=s3same", "/shot.jpg"))


def test_a_self_signed_camera_is_named_as_the_cause_and_the_remedy_works(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", "rtsp_transport;tcp")
    with NetworkCamera("https", certificate=kept_certificate(tmp_path, ["127.0.0.1"])) as phone:
        if cv2.getVersionMajor() >= 5:
            with pytest.raises(CameraError, match=r"certificate that is not trusted.*'tls_verify;0'"):
                open_camera(phone.address)
        monkeypatch.setenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", "tls_verify;0")
        with closing(open_camera(phone.address)) as camera:
            assert level(camera) == 60
        with pytest.raises(CameraError, match="password"):
            open_camera(phone.address.replace("street", "road"))


@pytest.mark.parametrize(
    "address",
    [
        "rtps://admin:s3same@127.0.0.1/video",
        "rtsp:/admin:s3same@127.0.0.1/video",
        "rtsp//admin:s3same@127.0.0.1/video",
        "admin:s3same@127.0.0.1:554/video",
        "rtsp://admin:s3same/x@127.0.0.1/video",
        "rtsp://s3same:123#x@127.0.0.1/video",
        "http://admin:s3same@[127.0.0.1/video",
        "http://admin:s3same@",
    ],
)
def test_a_mistyped_address_is_refused_without_being_repeated(address):
    assert is_camera(address)
    for use in (source_name, open_files):
        with pytest.raises(SourceError, match="stream") as refusal:
            use(address)
        assert "s3same" not in str(refusal.value)


def test_only_the_host_of_a_stream_is_shown_and_other_sources_are_no_streams():
    assert source_name(" RTSP://admin:p@ss@[::1]:8554/user=admin_password=x?pwd=y") == "rtsp://[::1]:8554"
    assert not any(map(is_stream, ["usb:/dev/v4l/by-id/a", "picamera:1", r"C:\films\a.mp4", "a: b.mp4", "/me@home"]))


def test_opencv_never_prints_the_password_even_when_told_to_be_verbose():
    loud = {"OPENCV_LOG_LEVEL": "VERBOSE", "OPENCV_VIDEOIO_DEBUG": "1", "OPENCV_FFMPEG_DEBUG": "1"}
    program = """
import sys
from firmware.cameras import CameraError, open_camera
for address in sys.argv[1:]:
    try:
        camera = open_camera(address)
        print(f"picture of {camera.read(30).full.shape}")
        camera.close()
    except CameraError as error:
        print(error)
"""
    with NetworkCamera("http") as phone, NetworkCamera("rtsp") as camera:
        addresses = [each.address.replace("street", end) for each in (phone, camera) for end in ("street", "road")]
        environment = os.environ | loud | {"OPENCV_FFMPEG_LOGLEVEL": "56"}
        said = subprocess.check_output(
            [sys.executable, "-c", program, *addresses], env=environment, stderr=subprocess.STDOUT, text=True
        )
    assert (said.count("picture of (96, 128, 3)"), said.count("gives no video")) == (2, 2), said
    assert "s3same" not in said and "Authorization" not in said
