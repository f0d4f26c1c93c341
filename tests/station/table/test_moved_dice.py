"""When the watcher cannot tell a thrown die from an old one that moved, the table asks."""

from dataclasses import replace

import pytest

from tests.support.tables import as_throw


def land(table, dice, rival):
    throw = as_throw([("d6", value, "white") for value in dice])
    rival = as_throw([("d6", value, "white") for value in rival]).dice
    return table.land(replace(throw, rival=rival))


@pytest.mark.parametrize(("label", "totals"), [("white 3", [3]), ("white 3, white 2", [5]), ("Ignore these dice", [])])
def test_one_tap_says_which_dice_were_thrown(table, label, totals):
    assert land(table, [3], [3, 2]) == []
    assert table.question.type == "moved"
    assert [roll.outcome["total"] for roll in table.tap(label)] == totals
    assert table.view.questions == []


def test_a_throw_that_may_be_none_is_asked_about(table):
    assert land(table, [3], []) == []
    assert "only moved" in table.question.text
    assert [roll.outcome["total"] for roll in table.tap("white 3")] == [3]
