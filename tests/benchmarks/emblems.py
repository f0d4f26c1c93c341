"""The questions that a station asks of one player who sends the reference photographs of dice with emblems.

python -m tests.benchmarks.emblems [SHARED_FOLDER]
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.sites import serving


def die_in(box, dice):
    x, y = box[0] + box[2] / 2, box[1] + box[3] / 2
    holding = (d for d in dice if 0 < x - d["box"][0] < d["box"][2] and 0 < y - d["box"][1] < d["box"][3])
    return next(holding, None)


def answer_truly(site, dice):
    """Returns what each question was about."""
    about = []
    while questions := site.http.get("/api/state").json()["questions"]:
        die = die_in(questions[0]["box"], dice)
        about.append(f"the emblem for {die['value']}" if die and die.get("face") else "pips" if die else "no die")
        site.send("reply", question=questions[0]["id"], reply=f"d6:{die['value']}" if die else "no die")
    return about


def main(shared="../shared"):
    source, asked, exact, emblems = Path(shared, "photos/logos/fudw"), Counter(), 0, 0
    cases = [json.loads(line) for line in (source / "labels.jsonl").read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as site:
        site.send("add-player", player="Ann")
        for case in cases:
            site.http.post("/api/photos?player=Ann", content=(source / case["image"]).read_bytes()).raise_for_status()
            about = answer_truly(site, case["dice"])
            right = sorted(die["value"] for die in site.rolls()[0]["dice"]) == sorted(d["value"] for d in case["dice"])
            print(case["image"], "exact" if right else "WRONG", about)
            asked, exact = asked + Counter(about), exact + right
            emblems += sum("face" in die for die in case["dice"])
    print(f"{exact} of {len(cases)} rolls exact; {emblems} dice showed an emblem; questions: {dict(asked)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
