import queue
import threading

import psutil
import pytest

from station import games
from station.odds import OddsDesk, limit
from station.odds.desk import MAX_WAITING

SMALL = ("fivefold", "action", {"dice": 3, "difficulty": 1})
HUGE = ("dice", "roll", {"notation": "50d20x1kh25*50d20"})


def odds_processes():
    return [child for child in psutil.Process().children() if "station.odds" in child.cmdline()]


@pytest.fixture
def desk():
    threads, others = set(threading.enumerate()), odds_processes()
    desk = OddsDesk()
    desk.processes = lambda: [process for process in odds_processes() if process not in others]
    yield desk
    desk.close()
    assert set(threading.enumerate()) <= threads
    assert not desk.processes()


def test_odds_come_from_another_thread_and_then_from_the_cache(desk):
    answers = queue.Queue()
    for params in (SMALL[2], {"difficulty": "1", "dice": 3, "bonus": 0}):
        desk.ask(*SMALL[:2], params, lambda odds: answers.put((odds, threading.current_thread())))
        odds, thread = answers.get(timeout=60)
        assert odds == games.odds(*SMALL)
        assert (thread is threading.current_thread()) == (params is not SMALL[2])


def test_too_many_dice_says_so_and_leaves_nothing_running(desk):
    assert desk.get(*HUGE)["status"] == "too-large"
    assert not desk.processes()
    assert desk.get(*SMALL)["status"] == "ok"


def test_a_lost_child_is_replaced(desk):
    desk.get(*SMALL)
    (child,) = desk.processes()
    child.kill()
    child.wait(60)
    assert desk.get("politiks", "exposure", {"volcano": 11})["summary"] == "Exposed: 50%"


def test_bad_questions_get_an_answer_too(desk):
    assert "did you mean" in desk.get("fivfold", "action", {})["summary"]
    assert "divides by zero" in desk.get("dice", "roll", {"notation": "6/(d4-1)"})["summary"]


def test_a_flood_is_answered_once_each_and_the_newest_is_not_lost(desk):
    answers, asked = queue.Queue(), range(4 * MAX_WAITING)
    for volcano in asked:
        desk.ask("politiks", "exposure", {"volcano": volcano}, lambda odds, key=volcano: answers.put((key, odds)))
    by_question = dict(answers.get(timeout=60) for _ in asked)
    assert sorted(by_question) == list(asked)
    assert by_question[asked[-1]]["status"] == "ok"


def test_closing_answers_whoever_is_waiting(desk):
    answers = queue.Queue()
    desk.ask(*HUGE, answers.put)
    desk.close()
    assert answers.get_nowait()["status"] in ("error", "too-large")
    assert desk.get(*SMALL)["status"] == "error"


def test_odds_need_nothing_that_windows_lacks(desk, tmp_path, monkeypatch):
    lacking = [
        ("os", "nice"),
        ("select", "poll"),
        ("signal", "SIGPROF"),
        ("signal", "SIGALRM"),
        ("signal", "setitimer"),
    ]
    (tmp_path / "sitecustomize.py").write_text("".join(f"import {m}; del {m}.{name}\n" for m, name in lacking))
    monkeypatch.syspath_prepend(tmp_path)
    for module, name in lacking:
        monkeypatch.delattr(f"{module}.{name}", raising=False)
    assert (desk.get(*SMALL), desk.get(*HUGE)["status"]) == (games.odds(*SMALL), "too-large")


def test_a_child_that_hangs_without_working_is_given_up_on(desk, monkeypatch):
    desk.get(*SMALL)
    desk.processes()[0].suspend()
    monkeypatch.setattr("station.odds.desk.STUCK_S", 0.1)
    assert desk.get("politiks", "exposure", {"volcano": 11})["status"] == "too-large"
    monkeypatch.undo()


@pytest.mark.parametrize(("slowness", "limit_s"), [(0.5, 1), (8, 8), (100, 10)])
def test_a_slow_machine_gets_as_much_longer_as_it_is_slower(monkeypatch, slowness, limit_s):
    monkeypatch.setattr(limit, "_yardstick_cpu_s", lambda: slowness * limit.YARDSTICK_CPU_S)
    assert limit.limit_here_cpu_s.__wrapped__() == pytest.approx(limit_s)
