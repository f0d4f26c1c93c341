"""The desk's child process: a JSON question a line in, a JSON answer a line out, until its input closes."""

import json
import os
import sys

from station.errors import describe
from station.odds.limit import odds_within_limit


def serve() -> None:
    if hasattr(os, "nice"):  # on Windows the desk starts it at low priority
        os.nice(10)
    answers, sys.stdout = sys.stdout, sys.stderr  # a plug-in that prints must not garble the answers
    for line in sys.stdin:
        try:
            answer = json.dumps(odds_within_limit(*json.loads(line)))
        except Exception as error:  # a plug-in's odds may raise anything
            answer = json.dumps({"status": "error", "summary": describe(error)})
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    serve()
