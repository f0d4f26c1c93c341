import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from station.cli import main as cli

ROOT = Path(__file__).parents[3]
REFERENCE_CASES = ROOT.parent / "shared" / "rules-cases.jsonl"
CASE = {"game": "fivefold", "check": "action", "params": {"dice": 3, "difficulty": 1}, "answers": [[6, 5, 2], [3]]}


@pytest.fixture
def run(capsys):
    def command(line):
        status = cli.main(shlex.split(line))
        return status, *capsys.readouterr()

    return command


@pytest.mark.parametrize(
    ("line", "first_line"),
    [
        ('fivefold action dice=3 difficulty=1 --dice "6 5 2" --dice 3', "Success: two successes against 1"),
        ("fivefold opposed dice=1 against=2 --dice 4", "Waiting for side B: Throw two d6"),
        ('foul-blood blood blood=4 --dice "white:2, Red:5"', "Success: Blood 5"),
        ('dice roll notation=d% --dice "d10:0 d%:00"', "Total 100"),
        ("dice roll notation=2d10cs>=7 --dice 7,3", "One success"),
        ("elfworld contest keep=1 against_keep=1 --dice 10 --dice 4 --answer 1", "A tie, 0 to 0"),
        ("""vesuvius team 'members=[{"level": "red", "rank": 4}]'""", "The team is red 4"),
    ],
)
def test_resolve(run, line, first_line):
    status, out, err = run(f"resolve {line}")
    assert (status, out.splitlines()[0], err) == (0, first_line, "")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("reslove", "did you mean 'resolve'"),
        ("resolve", "name a game"),
        ("resolve fivefold", "action, opposed"),
        ("resolve --bach x", "--bach"),
        ("resolve --batch", "--batch"),
        ("resolve --batch no-such-file", "cannot read no-such-file"),
        ("resolve --batch /dev/null", "holds no cases"),
        ("resolve dice roll 2d6", "not NAME=VALUE"),
        ("resolve dice roll notation=d6 --dice 7", "a d6 cannot show 7"),
        ("resolve dice roll notation=d6 --dice [7", "not whole JSON"),
        ("odds", "Missing argument"),
        ("odds dice roll notation=50d20x1kh25*50d20", "too large"),
        ("odds precious-fluid conflict skill=1 against=1 --shares 1,2", "three numbers"),
        ("games elfwurld", "did you mean 'elfworld'"),
    ],
)
def test_bad_input_is_one_line(run, line, complaint):
    status, out, err = run(line)
    assert status != 0 and out == ""
    assert complaint in err and err.count("\n") == 1 and "unexpected" not in err


def test_a_fault_of_our_own_is_one_line_too(run, monkeypatch):
    monkeypatch.setitem(cli.COMMANDS, "broken", ("station.no_such_module:broken", ""))
    status, _, err = run("broken")
    assert status == 1 and err.startswith("dicestation: unexpected ModuleNotFoundError") and err.count("\n") == 1


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_command_loads_and_has_help(run, name):
    assert name in run("--help")[1]
    status, out, _ = run(f"{name} --help")
    assert status == 0 and "Usage" in out


def test_a_batch_answers_each_case_before_it_waits_for_the_next():
    command = [sys.executable, "-m", "station", "resolve", "--batch", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=ROOT) as batch:
        for burst in (1, 3, 1):
            batch.stdin.write((json.dumps(CASE) + "\n") * burst + "\n")
            batch.stdin.flush()
            assert [json.loads(batch.stdout.readline())["outcome"]["successes"] for _ in range(burst)] == [2] * burst
        assert (batch.communicate()[0], batch.returncode) == ("", 0)


def test_a_batch_goes_on_past_bad_lines_and_loads_nothing_heavy():
    lines = [json.dumps(CASE), "{oops", "", json.dumps(CASE | {"answers": []}), '{"Game": "dice"}', json.dumps(CASE)]
    command = [sys.executable, "-X", "importtime", "-m", "station", "resolve", "--batch", "-"]
    done = subprocess.run(command, input="\r\n".join(lines).encode("utf-8-sig"), capture_output=True, cwd=ROOT)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [reply["status"] for reply in replies] == ["resolved", "error", "waiting", "error", "resolved"]
    assert done.returncode == 1
    loaded = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "station.games" in loaded
    assert not loaded & {"cv2", "numpy", "fastapi", "icepool", "typer"}


@pytest.mark.skipif(not REFERENCE_CASES.exists(), reason="the reference set is not beside the repository")
def test_the_reference_cases(run):
    cases = [json.loads(line) for line in REFERENCE_CASES.read_text().splitlines()]
    replies = [json.loads(line) for line in run(f"resolve --batch={REFERENCE_CASES}")[1].splitlines()]
    for case, reply in zip(cases, replies, strict=True):
        body = reply.get("outcome") or reply.get("needs") or {}
        assert reply["status"] == case.get("status", "resolved"), case
        assert {key: body[key] for key in case["expect"]} == case["expect"], case


def test_odds_are_drawn_as_bars(run):
    lines = run("odds tooth-and-claw challenge dice=2")[1].splitlines()
    assert lines[0] == "30.6% to succeed"
    assert [line.split()[-1] for line in lines[1:]] == ["11/36", "25/36"]
    assert [len(line.split()[2]) for line in lines[1:]] == [12, 28]
    assert len(run("odds dice roll notation=20d20")[1].splitlines()) < 70
    assert "Assuming: Both sides" in run("odds elfworld contest keep=1 against_keep=1")[1]


def test_games_lists_checks_and_parameters(run):
    assert "    challenge(dice, target_bonus=0, spend=0, spend_from=stamina, kept=0)" in run("games")[1].splitlines()
    assert "Monumental 30" in run("games supercity")[1]
    assert len([json.loads(line) for line in run("games --json")[1].splitlines()]) == 26


def test_the_game_pages_are_what_the_declarations_say(run, tmp_path):
    run(f"games --markdown {tmp_path}")
    written, kept = ({p.name: p.read_text("utf-8") for p in d.iterdir()} for d in (tmp_path, ROOT / "docs" / "games"))
    assert kept == written, "run: dicestation games --markdown docs/games"
