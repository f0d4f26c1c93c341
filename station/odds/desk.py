"""Odds for a running station.

icepool is pure Python, so in a thread it would take turns with the camera loop and could not be stopped. It runs in a
child process at low priority instead, which is let go when idle so that its caches do not pile up.
"""

import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from cachetools import LRUCache

from station import games
from station.odds.limit import too_large

Odds = dict[str, Any]
Shares = Mapping[str, Mapping[str, float]]

MAX_CACHED_BYTES = 8_000_000
QUESTION_BYTES = 500  # allowed for each key of the cache
MAX_WAITING = 32
QUESTIONS_PER_CHILD = 200
IDLE_S = 120.0
STUCK_S = 30.0  # the child stops itself at its limit; this is for a plug-in that hangs without working

_log = logging.getLogger(__name__)


class OddsDesk:
    """Safe to share between threads. Answers are `station.games.odds`' JSON, or carry another `status` and why."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._cache: LRUCache[str, bytes] = LRUCache(MAX_CACHED_BYTES, lambda line: len(line) + QUESTION_BYTES)
        self._waiting: list[tuple[str, Callable[[Odds], object]]] = []
        self._thread: threading.Thread | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self._asked_of_child = 0
        self._closed = False

    def ask(
        self,
        game: str,
        check: str,
        params: Mapping[str, Any] | None,
        on_ready: Callable[[Odds], object],
        shares: Shares | None = None,
    ) -> None:
        """Return at once. `on_ready` is called exactly once: now if the answer is known, else from another thread."""
        try:
            declared = games.find_check(game, check)
            question = json.dumps([declared.game, declared.name, declared.read(params), shares], sort_keys=True)
        except games.RuleError as error:
            on_ready(_no_odds(str(error)))
            return
        answer: Odds | None = None
        with self._changed:
            if self._closed:
                answer = _no_odds("The station is stopping")
            elif question in self._cache:
                answer = json.loads(self._cache[question])
            else:
                self._waiting.append((question, on_ready))
                if len(self._waiting) > MAX_WAITING:  # the oldest check has long been replaced
                    on_ready, answer = self._waiting.pop(0)[1], _no_odds("Too many odds were asked for at once")
                if self._thread is None:
                    self._thread = threading.Thread(target=self._work, name="odds", daemon=True)
                    self._thread.start()
                self._changed.notify()
        if answer is not None:
            on_ready(answer)

    def get(self, game: str, check: str, params: Mapping[str, Any] | None, shares: Shares | None = None) -> Odds:
        """Wait for the odds."""
        answer: Future[Odds] = Future()
        self.ask(game, check, params, answer.set_result, shares)
        return answer.result()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            if self._child:
                self._child.kill()
            self._changed.notify()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join(STUCK_S)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed, IDLE_S)
                job = self._waiting.pop() if self._waiting else None  # newest first: it is the one on the screen
                closed = self._closed
            if job is None:
                self._dismiss_child()
                if closed:
                    return
                continue
            answer = self._answer(job[0])
            try:
                job[1](answer)
            except Exception:
                _log.exception("the odds could not be delivered")

    def _answer(self, question: str) -> Odds:
        with self._changed:
            known = self._cache.get(question)
        try:
            line = known or self._ask_child(question)
            answer: Odds = json.loads(line)
        except (OSError, ValueError) as error:
            self._dismiss_child()
            return _no_odds(f"The odds could not be worked out ({error})")
        if answer["status"] == "too-large" or self._asked_of_child >= QUESTIONS_PER_CHILD:
            self._dismiss_child()
        with self._changed, suppress(ValueError):  # one answer may be larger than the whole cache
            self._cache[question] = line
        return answer

    def _ask_child(self, question: str) -> bytes:
        if self._child and self._child.poll() is not None:
            self._dismiss_child()
        with self._changed:
            if self._closed:
                raise ChildProcessError("the station is stopping")
            child = self._child = self._child or _start_child()
        assert child.stdin and child.stdout
        self._asked_of_child += 1
        child.stdin.write(question.encode() + b"\n")
        child.stdin.flush()
        stuck = threading.Event()

        def give_up() -> None:
            stuck.set()
            child.kill()

        timer = threading.Timer(STUCK_S, give_up)
        timer.start()
        try:
            line = child.stdout.readline()
        finally:
            timer.cancel()
            timer.join()
        if stuck.is_set():
            return json.dumps(too_large()).encode()
        if not line:
            raise ChildProcessError("their process ended")
        return line

    def _dismiss_child(self) -> None:
        with self._changed:
            child, self._child, self._asked_of_child = self._child, None, 0
        if child:
            child.kill()
            with suppress(OSError), child:  # closes the pipes and waits
                pass


def _start_child() -> "subprocess.Popen[bytes]":
    same_imports = os.environ | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)}
    # In a group of its own, since Ctrl-C is for the station; the child ends when its input closes.
    if sys.platform == "win32":
        apart: dict[str, Any] = {
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        }
    else:
        apart: dict[str, Any] = {"process_group": 0}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "station.odds"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=same_imports,
        **apart,
    )


def _no_odds(why: str) -> Odds:
    return {"status": "error", "summary": why}
