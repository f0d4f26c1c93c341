"""A reading takes a Pi most of a second, and a live camera keeps no frames meanwhile."""

import threading

import pytest

from station.runtime.backlog import Backlog
from tests.support.cameras import FaultyCamera
from tests.support.films import TRAY, d6
from tests.support.mosquitto import wait_until
from tests.support.stations import last_id, running_station, watching
from vision.scenes.films.film import Film


def test_quick_play_gives_every_throw_though_frames_drop_and_readings_take_900_ms(tmp_path):
    camera, film = FaultyCamera(read_s=0.9, drops_every=4), Film(TRAY).rest(0.3)
    picked, left, again = d6(1, -50, 20), d6(4, 60, -20), d6(6, -20, -30)
    film.throw(picked, left).rest(0.4).pick_up(picked)  # one die is taken at once,
    film.throw(again).rest(0.4).pick_up(left, again)  # thrown again, and all are scooped
    film.throw(d6(2, 0, 20), d6(5, 70, 30)).rest(0.4).pick_up(*film.dice).rest(0.3)
    with running_station(tmp_path, parts=camera.parts()) as station:
        watching(station)
        camera.play(film)
        wait_until(lambda: last_id(station.state()) == 3)
        rolls = [sorted(die["value"] for die in roll["dice"]) for roll in station.history.each_roll()]
    assert rolls == [[1, 4], [6], [2, 5]]


def test_the_backlog_runs_in_order_and_waits_only_when_it_holds_too_much():
    backlog, done, go = Backlog(most_bytes=10), [], threading.Event()
    backlog.add(go.wait, 5)
    backlog.add(lambda: done.append(1), 5)
    adding = threading.Thread(target=backlog.add, args=(lambda: done.append(2), 5))
    adding.start()
    adding.join(0.1)
    assert adding.is_alive() and done == []
    go.set()
    adding.join()
    backlog.close()
    assert done == [1, 2]


def test_what_a_task_raises_reaches_the_thread_that_added_it():
    backlog = Backlog()
    backlog.add(lambda: int("x"), 0)
    with pytest.raises(ValueError, match="invalid literal"):
        backlog.drain()
    backlog.close()
