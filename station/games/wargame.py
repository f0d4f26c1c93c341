"""Miniatures battles. Throw the attacks to hit, the hits to wound, and then the defender throws the wounds to save."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from station.games import (
    MAX_POOL,
    Counter,
    Die,
    Flag,
    Game,
    Number,
    OneOf,
    Outcome,
    Play,
    Pool,
    RuleError,
    Stage,
    Steps,
    chances,
    offer_loss,
    throw,
    words,
)
from station.games.dice.notation import parse_formula
from station.games.dice.odds import chances_by_total
from station.games.dice.parameters import Total
from station.games.dice.rolling import roll_formula
from station.games.engine.parameters import whole_number

GAME = Game(
    "wargame",
    "Wargame",
    "",
    "Rolls of d6 to hit, to wound and to save, as in Warhammer 40,000 (40k) and Warhammer Age of Sigmar. Dice Station "
    "has no connection with them or their publisher.",
    rulings=(
        "A die is re-rolled once at most, and its new face stands. A re-rolled 6 counts like any other 6.",
        "A lethal 6 wounds with no throw, but the further hits that it sustains must still be thrown.",
    ),
    counters={"wounds": Counter("Wounds left", aliases=("W", "HP", "Hit points", "Health"))},
    labels={"unsaved": "Unsaved wounds"},
)

NO_SAVE = 7
REROLLS = ("none", "ones", "failed")


@dataclass(frozen=True)
class Attacks(Total):
    """A number, or a notation that is thrown for it."""

    def read(self, name: str, value: object) -> Any:
        if isinstance(value, str) and whole_number(value) is None:
            return super().read(name, value)
        return Pool(self.label).read(name, value)

    def allowed(self) -> str:
        return f"a whole number from 0 to {MAX_POOL}, or dice notation"

    def _schema(self) -> dict[str, Any]:
        return super()._schema() | {"type": ["integer", "string"], "minimum": 0, "maximum": MAX_POOL}


def is_rerolled(face: int, needed: int, reroll: str) -> bool:
    return face < {"none": 0, "ones": 2, "failed": needed}[reroll]


def roll_stage(
    count: int, verb: str, needed: int, reroll: str = "none", again: list[Die] | None = None, side: str = "a"
) -> Steps[tuple[list[Die], str]]:
    """The dice that pass, after any re-roll, and a remark on that."""
    aim = f"to {verb} on {needed}+"
    need = throw(count, side=side, purpose=aim, again=again or ())
    first = yield replace(need, stage=Stage(words.sentence(aim), needed))
    due = [die for die in first if is_rerolled(die.value, needed, reroll)]
    need = throw(len(due), purpose=f"to re-roll the {'ones' if reroll == 'ones' else 'failures'}, {aim}", again=due)
    second = yield replace(need, stage=Stage(f"Re-rolled {aim}", needed))
    remark = f", with {words.dice(len(due))} re-rolled" if due else ""
    return [die for die in (*first, *second) if die.value >= needed], remark


@GAME.check(
    "Attack",
    {
        "attacks": Attacks("Attacks", examples=("10", "2d6+1")),
        "hit": Number("Hits on", 2, 6),
        "wound": Number("Wounds on", 2, 6),
        "save": Number("Saves on", 2, NO_SAVE, {"No save": NO_SAVE}, default=NO_SAVE),
        "reroll_hits": OneOf("Re-roll hits", REROLLS, default="none"),
        "reroll_wounds": OneOf("Re-roll wounds", REROLLS, default="none"),
        "sustained": Number("Sustained hits", 0, 6, default=0),
        "lethal": Flag("Lethal hits"),
    },
    gives="hits wounds unsaved",
    odds_of="unsaved",
    opposed=True,
)
def attack(
    attacks: int | str,
    hit: int,
    wound: int,
    save: int,
    reroll_hits: str,
    reroll_wounds: str,
    sustained: int,
    lethal: bool,
) -> Play:
    """Each die at or over its number passes. Each 6 to hit adds the sustained hits, and if lethal is a wound with no
    throw. Side B throws the saves, unless there is no save."""
    working, counted = [], list[Die]()
    if isinstance(attacks, str):
        rolled = yield from roll_formula(parse_formula(attacks), "the attacks")
        working, counted = [f"Attacks, {attacks}: {rolled.values['total']}"], list(rolled.counted or ())
        attacks = max(int(rolled.values["total"]), 0)
        if attacks > MAX_POOL:
            raise RuleError(f"that makes {attacks} attacks; the limit is {MAX_POOL}, so split the unit's attacks")

    hit_dice, remark = yield from roll_stage(attacks, "hit", hit, reroll_hits)
    sixes = [die for die in hit_dice if die.value == 6]
    hits, lethals = len(hit_dice) + sustained * len(sixes), len(sixes) * lethal
    working.append(f"Hits on {hit}+: {len(hit_dice)} of {attacks}{remark}")
    if sixes and sustained:
        working.append(f"Sustained: {words.amount(len(sixes), 'six', 'sixes')}, so {words.amount(hits, 'hit')} in all")
    if lethals:
        working.append(f"Lethal: {words.amount(lethals, 'wound')} with no throw")

    picked_up = [die for die in hit_dice if not (lethal and die in sixes)]
    wound_dice, remark = yield from roll_stage(hits - lethals, "wound", wound, reroll_wounds, picked_up)
    wounds = len(wound_dice) + lethals
    if hits > lethals:
        working.append(f"Wounds on {wound}+: {len(wound_dice)} of {hits - lethals}{remark}")

    saves, _ = yield from roll_stage(0 if save == NO_SAVE else wounds, "save", save, side="b")
    unsaved = wounds - len(saves)
    if wounds:
        working.append("No save" if save == NO_SAVE else f"Saves on {save}+: {len(saves)} of {wounds}")
    return Outcome(
        {"hits": hits, "wounds": wounds, "unsaved": unsaved},
        words.sentence(words.amount(unsaved, "unsaved wound")),
        working,
        counted + hit_dice + wound_dice + saves,
        change_offers=offer_loss("wounds", unsaved, "wound" if unsaved == 1 else "wounds", "b"),
    )


def final_face(needed: int, reroll: str) -> chances.Chances:
    return chances.die().map(lambda face: chances.die() if is_rerolled(face, needed, reroll) else face)


@attack.odds
def _attack_odds(
    attacks: int | str,
    hit: int,
    wound: int,
    save: int,
    reroll_hits: str,
    reroll_wounds: str,
    sustained: int,
    lethal: bool,
) -> dict[Any, Fraction]:
    of_a_wound = chances.die().map(lambda face: int(face < save))
    of_a_hit = final_face(wound, reroll_wounds).map(lambda face: of_a_wound if face >= wound else 0)
    of_a_six = (of_a_wound if lethal else of_a_hit) + sustained @ of_a_hit
    of_an_attack = final_face(hit, reroll_hits).map(lambda face: of_a_six if face == 6 else of_a_hit * (face >= hit))
    return chances_by_total(str(attacks), lambda count: chances.fractions(max(count, 0) @ of_an_attack.simplify()))
