"""A phone as the camera: frames posted as its page posts them, and films for Chromium's fake camera."""

import ssl
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import httpx

from firmware.browser import IN_FLIGHT
from station.web.https import FILE_NAME

FPS = 15


def as_frame(picture):
    return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()


def over_https(port, data_dir, **options):
    """A client that trusts the station's certificate, and no other."""
    trust = ssl.create_default_context(cafile=data_dir / FILE_NAME)
    return httpx.Client(base_url=f"https://localhost:{port}", verify=trust, trust_env=False, timeout=30, **options)


def send_live(http, frames):
    """Posts (seconds, JPEG) pairs on time, and skips one while too many are on their way. Returns the share sent."""
    began_s, posts, count = time.monotonic(), [], 0
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        for time_s, jpeg in frames:
            time.sleep(max(0.0, began_s + time_s - time.monotonic()))
            count += 1
            if sum(not each.done() for each in posts) < IN_FLIGHT:
                posts.append(pool.submit(http.post, f"/api/frames?ms={1000 * time_s}", content=jpeg))
    assert {each.result().status_code for each in posts} == {200}
    return len(posts) / count


def fake_camera_flags(path, pictures, fps):
    """Chromium plays the film again and again, from its start each time that the camera is opened."""
    with path.open("wb") as file:
        for index, picture in enumerate(pictures):
            if index == 0:
                file.write(f"YUV4MPEG2 W{picture.shape[1]} H{picture.shape[0]} F{fps}:1 Ip A1:1 C420jpeg\n".encode())
            file.write(b"FRAME\n" + cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).tobytes())
    fakes = ("device-for-media-stream", "ui-for-media-stream")
    return [*(f"--use-fake-{fake}" for fake in fakes), f"--use-file-for-fake-video-capture={path}"]
