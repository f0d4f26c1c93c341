"""The desk's child process: a JSON question a line in, a JSON answer a line out, until its input closes."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait

import icepool  # noqa: F401 - loading it is not part of any question's second

from station import games
from station.errors import describe
from station.odds.limit import limit_here_cpu_s, too_large


def serve() -> None:
    if hasattr(os, "nice"):  # on Windows the desk starts it at low priority
        os.nice(10)
    answers, sys.stdout = sys.stdout, sys.stderr  # a plug-in that prints must not garble the answers
    worker = ThreadPoolExecutor(1)
    for line in sys.stdin:
        question = json.loads(line)
        games.find_check(*question[:2])
        # The limit is on processor time, so a busy machine makes the odds late rather than missing.
        deadline_cpu_s = limit_here_cpu_s() + time.process_time()
        work = worker.submit(lambda asked: json.dumps(games.odds(*asked)), question)
        while not work.done() and (left_s := deadline_cpu_s - time.process_time()) > 0:
            wait([work], left_s)
        if not work.done() or isinstance(work.exception(), MemoryError):
            print(json.dumps(too_large()), file=answers, flush=True)
            os._exit(0)  # which is what stops the work
        error = work.exception()  # a plug-in's odds may raise anything
        answer = json.dumps({"status": "error", "summary": describe(error)}) if error else work.result()
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    serve()
