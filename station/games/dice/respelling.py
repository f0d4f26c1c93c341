"""What people type from other dice rollers, and how to write the same thing here.

A spelling is offered only if it means what was typed. Where dialects differ, each meaning gets its own; where the
station has none, the refusal says so. `rest` is the text that the reader stopped at.
"""

import re
from collections.abc import Callable
from fractions import Fraction

from station.games.dice.terms import Condition, DiceTerm, Keep, kept_places
from station.games.engine.errors import RuleError, shown

_DIFFERS = "means different things in Roll20, Foundry and Avrae"
_NO_SPELLING = "the station has no spelling for that"
_COMPARISON = r"(>=|<=|>|<|=)"
_AVRAE = {"mi": "min", "ma": "max", "pl": "dl", "ph": "dh", "e": "x"}
_RETHROWN_SIDES = (8, 10, 12, 20, 100)
_LONGEST_OFFER = 120


def of_whole(text: str, is_readable: Callable[[str], bool]) -> RuleError | None:
    """For faults that are mended by rewriting the whole notation."""
    text = " ".join(text.split())
    for fault, mended in _rewritings(text):
        if len(mended) <= _LONGEST_OFFER and is_readable(mended):
            return RuleError(f"{fault} write {mended}")
    return None


def _rewritings(text: str) -> list[tuple[str, str]]:
    found = []
    if form := re.fullmatch(r"([/!](?:roll|r))\s*(.+)|(\[\[)(.+)\]\]", text, re.IGNORECASE):
        found.append((f"{form[1] or form[3]!r} belongs to a chat, not to the notation;", (form[2] or form[4]).strip()))
    if decimal := re.search(r"[0-9]*\.[0-9]+", text):
        fractions = re.sub(r"[0-9]*\.[0-9]+", lambda number: f"({Fraction(number[0])})", text)
        found.append((f"{shown(decimal[0])} is not a whole number; for a total rounded down,", f"floor({fractions})"))
    if form := re.fullmatch(r"1?d20([^a-z]*?)\s*(?:with )?(adv|dis)(?:antage|adv|advantage)?\b(.*)", text.lower()):
        keep = "kh" if form[2] == "adv" else "kl"
        found.append((f"{form[2]!r} is not notation;", f"2d20{keep}{form[1]}{form[3]}"))
    if form := re.fullmatch(r"(.*?[0-9])(\[[^\]]*\])([a-z!][a-z!<>=0-9]*)(.*)", text, re.IGNORECASE):
        found.append((f"the label {shown(form[2])} comes too early;", form[1] + form[3] + form[2] + form[4]))
    # Two letters may be a step that is refused for a reason of its own.
    if form := re.fullmatch(r"(.*?[0-9%)\]}!]\w*) ([^\W\d]{3}[^\d]*)", text):
        found.append((f"{shown(form[2])} is not notation; if it is only a label,", f"{form[1]} # {form[2]}"))
    return found


def of_function(rest: str) -> RuleError | None:
    if rest.startswith("round("):
        return RuleError("'round' is not understood; for round(x), write floor(x + 1/2)")
    if form := re.match(r"([a-z]+)\(", rest):
        return RuleError(f"there is no function {shown(form[1])}; the functions are floor, ceil, max and min")
    if form := re.match(r"@[\w.]*", rest):
        return RuleError(f"{shown(form[0])} refers to a character sheet; write the number that it stands for")
    return None


def of_sides(sides: int, rest: str) -> RuleError:
    larger = next((each for each in _RETHROWN_SIDES if each > sides), None)
    # An explosion or a re-throw after it would see the larger die's faces.
    if sides and larger and not re.match(r"[a-z0-9<>=]*[!xr]", rest):
        spelling = f"d{larger}rr>={sides + 1}"
        return RuleError(f"the station reads no d{sides}; write {spelling}, which re-throws anything over {sides}")
    return RuleError(f"the station reads no d{sides}; it has d1 to d6, d8, d10, d12, d20, d66, d100 and dF")


def of_explosion(rest: str) -> RuleError | None:
    if rest.startswith("!p"):
        return RuleError(f"'!p' takes 1 from each extra die; {_NO_SPELLING}")
    if rest.startswith("xo"):
        return RuleError(f"'xo' explodes each die only once; {_NO_SPELLING}")
    if form := re.match(rf"x[0-9]+{_COMPARISON}[0-9]+", rest):
        return RuleError(f"{shown(form[0])} limits the number of explosions; {_NO_SPELLING}")
    return None


def of_comparison(code: str, condition: Condition) -> RuleError:
    sign, number = condition.sign, condition.number
    both = f"{code}{sign}={number} or {code}{_strictly(sign, number)}"
    return RuleError(f"'{code}{sign}{number}' {_DIFFERS}; write {both}, with or without the {number} itself")


def after_dice(rest: str, counted: bool) -> RuleError | None:
    """`counted` says that these dice already have their `cs`."""
    if not rest or rest[0] in "+-*/),}[":
        return None
    if form := re.match(rf"r(?![a-z])(?:{_COMPARISON}?([0-9]+))?|r(?=k|d[hl]|cs)", rest):
        sign, number = form[1] or "", int(form[2] or 1)
        once, again = (_strictly(sign, number), f"{sign}={number}") if sign in ("<", ">") else (f"{sign}{number}",) * 2
        spellings = f"ro{once} to re-throw once, or rr{again} to keep re-throwing"
        return RuleError(f"{shown(form[0])} {_DIFFERS}; write {spellings}")
    if not counted and (form := re.match(rf"{_COMPARISON}([0-9]+)", rest)):
        clear = f"cs{form[1]}={form[2]} or cs{form[0]}" if form[1] in ("<", ">") else f"cs{form[0]}"
        total = f"; for a total of {form[2]} or more, write vs {form[2]}" if form[1] in (">", ">=") else ""
        return RuleError(f"a bare {shown(form[0])} {_DIFFERS}; to count successes write {clear}{total}")
    if form := re.match(r"(mi|ma|pl|ph|e)([0-9]+)", rest):
        return RuleError(f"{shown(form[0])} is Avrae's spelling; write {_AVRAE[form[1]]}{form[2]}")
    if counted and (form := re.match(rf"f{_COMPARISON}?([0-9]+)", rest)):
        sign = f"{form[1]}=" if form[1] in ("<", ">") else form[1] or "="
        return RuleError(f"{shown(form[0])} is Roll20's spelling; write df{sign}{form[2]}")
    if not counted and (form := re.match(rf"cf({_COMPARISON}?[0-9]+)", rest)):
        spellings = f"to count those dice write cs{form[1]}; a natural 1 on a d20 is marked without it"
        return RuleError(f"{shown(form[0])} {_DIFFERS}; {spellings}")
    if form := re.match(r"s[ad]?(?![a-z])", rest):
        return RuleError(f"{form[0]!r} only sorts the dice; leave it out")
    if counted and (form := re.match(r"k[hl]|d[hl]|r[or]|min|max|!+|x", rest)):
        return RuleError(f"{form[0]!r} comes after the dice are counted; write it before cs")
    return after_group(rest)


def after_group(rest: str) -> RuleError | None:
    if form := re.match(r"k(?![hl])([0-9]*)", rest):
        spellings = f"kh{form[1]} or kl{form[1]} to keep the highest or lowest"
        return RuleError(f"{shown(form[0])} {_DIFFERS}; write {spellings}")
    if form := re.match(r"d([0-9]+)", rest):
        spellings = f"dl{form[1]} to drop the lowest, or +{form[0]} for a die"
        return RuleError(f"{shown(form[0])} is unclear there; write {spellings}")
    return None


def after_sum(rest: str) -> RuleError | None:
    if form := re.fullmatch(r"(>=|>)([0-9]+)", rest):
        least = int(form[2]) + (form[1] == ">")
        return RuleError(f"{shown(rest)} is not understood; for a total of {least} or more, write vs {least}")
    if form := re.match(r"[kd][hl][0-9]*", rest):
        places = f"after dice, as in 4d6{form[0]}, or after a group of sums, as in {{1d8+1, 1d6}}{form[0]}"
        return RuleError(f"{shown(form[0])} has nothing to choose from there; it goes straight {places}")
    if form := re.match(r"x([0-9]+)", rest):
        return RuleError(f"{shown(form[0])} is not understood there; to multiply, write *{form[1]}")
    return None


def critical_range(term: DiceTerm, before: str, after: str) -> str:
    """Advice for `cs` on a single d20, by which Roll20 players mean a critical range; or nothing."""
    on = term.successes
    if term.kind != "d20" or on is None or on.sign.startswith("<") or (on.sign == "=" and on.number != 20):
        return ""
    if len(kept_places([step for step in term.steps if isinstance(step, Keep)], term.count)) != 1:
        return ""
    return f"cs counts successes, so the d20 adds 0 or 1; for a critical range, write {before}crit>={on.number}{after}"


def _strictly(sign: str, number: int) -> str:
    return f"{sign}={number + (1 if sign == '>' else -1)}"
