"""A player's photos of dice with an emblem, through the real reader."""

import cv2
import numpy as np

from tests.support.drawn_dice import noisy
from tests.support.sites import serving
from vision.scenes.dice.tray import DrawnDie, Tray

TRAY = Tray(size_px=(800, 450), width_mm=140)


def send(site, seed, *values):
    """The 6 is an emblem. Returns the open questions."""
    rng = np.random.default_rng(seed)
    dice = [DrawnDie("d6", v, 34 * n - 34, 0, "blue", rng.uniform(0, 360), logo=v == 6) for n, v in enumerate(values)]
    photo = cv2.imencode(".jpg", noisy(rng, TRAY.draw(dice).image))[1].tobytes()
    assert site.http.post("/api/photos?player=Ann", content=photo).status_code == 200
    return site.http.get("/api/state").json()["questions"]


def test_one_answer_serves_every_like_face_in_that_photo_and_the_next(tmp_path):
    with serving(tmp_path) as site:
        site.send("add-player", player="Ann")
        (question,) = send(site, 1, 6, 2, 6)
        (roll,) = site.send("reply", question=question["id"], reply={"face": "skull", "value": 6})
        assert roll["outcome"] == {"total": 14, "faces": {"skull": 2}}
        assert send(site, 2, 3, 6, 1) == []
        assert site.rolls()[0]["outcome"] == {"total": 10, "faces": {"skull": 1}}
