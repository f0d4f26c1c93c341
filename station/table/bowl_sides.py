"""A conflict given to its opponent: the two change sides, each with their own spheres, skill and raises."""

from typing import Any

from station import games
from station.table import bowl, plays
from station.table.records import Side
from station.table.refusal import Refusal
from station.table.state import PendingRoll

OTHER: dict[str, Side] = {"a": "b", "b": "a"}


def swapped(play: PendingRoll) -> PendingRoll:
    result = plays.run(play)
    twins = _twins(list(result.check.parameters))
    changes: dict[str, Any] = {
        "player": play.opponent,
        "opponent": play.player,
        "params": {twins.get(name, name): value for name, value in play.params.items()},
        "inherited": tuple(twins.get(name, name) for name in play.inherited),
        "answers": [],
    }
    new = play.model_copy(update=changes)
    plays.keep_bowls(new, [])
    bowls = bowl.all_of(play)
    choices: dict[str, list[Any]] = {"a": [], "b": []}
    for asked, answer in zip(result.asked, play.answers, strict=True):
        if isinstance(asked, games.Throw):
            raise Refusal("this roll has dice as well as spheres, so its sides cannot be swapped; undo it instead")
        if isinstance(asked, games.Choice):
            choices[OTHER[asked.side]].append(answer)
    # Side a chooses first, so the answers come in another order.
    while need := plays.run(new).needs:
        if isinstance(need, games.Bowl) and bowls:
            seen = bowls.pop(0)
            spheres = tuple(
                each.model_copy(update={"side": OTHER[each.side], "owner": OTHER.get(each.owner, each.owner)})
                for each in seen.spheres
            )
            bowl.append(new, seen.model_copy(update={"spheres": spheres, "answer": len(new.answers)}))
        elif isinstance(need, games.Choice) and choices[need.side]:
            new.answers.append(choices[need.side].pop(0))
        else:
            break
    return new


def _twins(names: list[str]) -> dict[str, str]:
    """Side b's `against_x` stands for side a's `x`, and its `against` for the first parameter."""
    pairs = {name: name.removeprefix("against_") for name in names if name.startswith("against_")}
    pairs |= {"against": names[0]} if "against" in names else {}
    pairs = {theirs: own for theirs, own in pairs.items() if own in names}
    return pairs | {own: theirs for theirs, own in pairs.items()}
