"""Every check can be played at the table, by typed answers and by thrown dice, and gives what its rules give."""

import json
import random
from pathlib import Path

import pytest

from station import games
from station.table.refusal import Refusal
from tests.support.rolls import ALL_CHECKS, check_id, some_roll
from tests.support.tables import Table

CASES = Path(__file__).parents[4] / "shared" / "rules-cases.jsonl"


def type_in(table, game, check, params, answers):
    table.send("start", game=game, check=check, params=params)
    for answer in answers:
        assert table.rolls == []
        table.answer(answer)


@pytest.mark.parametrize("check", ALL_CHECKS, ids=check_id)
def test_a_check_is_typed_or_thrown(check):
    expected = some_roll(check, random.Random(check_id(check)))
    typed, thrown = Table(), Table()
    type_in(typed, check.game, check.name, expected.params, expected.answers)

    thrown.send("start", game=check.game, check=check.name, params=expected.params)
    for index, (need, answer) in enumerate(zip(expected.asked, expected.answers, strict=True)):
        if isinstance(need, games.Throw):
            dice = [die for die in expected.dice if die.answer == index]
            thrown.throw(*[(die.kind, die.value, die.colour or "white") for die in dice])
        else:
            thrown.answer(answer)

    for table, source in ((typed, "typed"), (thrown, "read")):
        (roll,) = table.revisions
        assert roll.outcome == expected.outcome.values
        assert [(die.value, die.source) for die in roll.dice] == [(die.value, source) for die in expected.dice]


@pytest.mark.skipif(not CASES.exists(), reason="the reference cases are not in the repository")
def test_the_reference_cases_give_the_same_at_the_table():
    for case in map(json.loads, CASES.read_text(encoding="utf-8").splitlines()):
        table, roll = Table(), [case["game"], case["check"], case.get("params", {}), case.get("answers", [])]
        try:
            expected = games.resolve(*roll)
        except games.RuleError as error:
            if "too many answers" not in str(error):  # at the table, those begin the next roll
                with pytest.raises(Refusal):
                    type_in(table, *roll)
            continue
        type_in(table, *roll)
        if expected.outcome:
            assert [each.outcome for each in table.revisions] == [expected.outcome.values], case
        else:
            assert (table.revisions, table.view.awaiting[0].needs) == ([], expected.needs.to_json()), case
