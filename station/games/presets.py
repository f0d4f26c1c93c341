"""A player's presets as text, one a line: `Name: NOTATION`, or `Name: GAME CHECK NAME=VALUE...`."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from station.games.dice.notation import parse
from station.games.engine.checks import Check
from station.games.engine.errors import RuleError, shown
from station.games.engine.parameters import REQUIRED, Number
from station.games.engine.registry import find_game
from station.games.engine.running import play
from station.games.engine.throws import ANY_DICE

MAX_PRESETS = 100
MAX_NAME = 100
MAX_LINE = 5000
MAX_THROWS = 20
FAULTS_NAMED = 5

THROWS = Number("Throws", 1, MAX_THROWS)
# What word processors and phones put in place of plain signs. Unicode's own folding covers spaces and wide letters.
_TYPESET = str.maketrans("‐‑‒–—−“”„‘’×÷", '------"""\'\'*/', "\ufeff\u200b\u00ad") | {
    ord("≥"): ">=",
    ord("≤"): "<=",
}
_QUOTED = r'"(?:\\.|[^"\\])*"'
_WORD = re.compile(rf"(?:{_QUOTED}|\[[^\[\]]*\]|\S)+")
_PAIR = re.compile(r"""(["']?)([^\W\d][\w-]*)=(.*)""")
_LIKE_DICE = re.compile(r"[-+({0-9]|d[0-9%]|(df|any|max|min|floor|ceil)\b", re.IGNORECASE)


class Line(NamedTuple):
    name: str
    game: str
    check: str
    params: Mapping[str, Any]
    throws: int = 1


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """The same for names that differ only in letter case, spacing or typography."""
    return " ".join(_plain(name).casefold().split())


def read(text: str) -> list[Line]:
    """Every preset, or a RuleError that gives the numbers of the bad lines."""
    presets: dict[str, tuple[int, Line]] = {}
    faults: list[str] = []
    for number, line in enumerate(re.split(r"\r\n|[\r\n\u2028\u2029]", text), 1):
        if len(faults) == FAULTS_NAMED:
            break
        if not _plain(line).strip():
            continue
        try:
            preset = _read_line(line)
            first, _ = presets.setdefault(name_key(preset.name), (number, preset))
            if first != number:
                raise RuleError(f"{shown(preset.name)} is on line {first} too; rename one, or remove it")
        except RuleError as error:
            faults.append(f"line {number}: {error}")
        if len(presets) > MAX_PRESETS:
            raise RuleError(f"line {number}: a player may keep {MAX_PRESETS} presets; remove some")
    if faults:
        raise RuleError(". And ".join(faults).replace("?. And", "? And"))
    return [preset for _, preset in presets.values()]


def write(presets: Iterable[Line]) -> str:
    return "".join(f"{_write_line(preset)}\n" for preset in presets)


def _read_line(line: str) -> Line:
    if len(line) > MAX_LINE:
        raise RuleError(f"it is {len(line):,} characters long; the limit is {MAX_LINE:,}")
    name, roll = _name_and_roll(line.strip("\ufeff\u200b").strip())
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise RuleError(f"a preset's name is 1 to {MAX_NAME} letters of plain text, before the colon")
    pieces = re.split(r"(\[[^\[\]\"“]*\]|#[^\"”]*)", roll)
    pieces[::2] = map(_plain, pieces[::2])  # labels stay as they were typed
    roll, throws = "".join(pieces).strip(), 1
    if ending := re.search(r"\sthrows\s*=\s*(\S*)$", roll, re.IGNORECASE):
        roll, throws = roll[: ending.start()].rstrip(), THROWS.read("throws", ending[1])
    if not roll:
        raise RuleError(f"{shown(name)} has no roll after its colon; write one, as in 1d20+5")
    check, given = _check_and_values(roll)
    if "throws" in given and "throws" not in check.parameters:
        throws = THROWS.read("throws", given.pop("throws"))
    return Line(name, check.game, check.name, _checked(check, given), throws)


def _name_and_roll(line: str) -> tuple[str, str]:
    """A name may have colons of its own. A row that is pasted from a spreadsheet has a tab in place of one."""
    if quoted := re.fullmatch(rf"({_QUOTED})\s*:(.*)", line):
        return _unquoted(quoted[1]), quoted[2]
    splits = [(line[: at.start()], line[at.end() :]) for at in re.finditer("[:：]", line)]
    splits += [(line[: at.start()], line[at.end() :]) for at in re.finditer("\t", line)][:1]
    if not splits:
        raise RuleError(f"{shown(line)} has no colon; write a name, a colon and the roll, as in Stealth: 1d20+5")
    return next((split for split in splits if _begins_a_roll(_plain(split[1]).strip())), splits[0])


def _begins_a_roll(text: str) -> bool:
    try:
        return bool(_LIKE_DICE.match(text) or find_game(text.partition(" ")[0]))
    except RuleError:
        return False


def _check_and_values(roll: str) -> tuple[Check, dict[str, str]]:
    """`d20 + 5` is notation and `d20 test` a check, so the notation is tried first."""
    words = _WORD.findall(re.sub(r"(?<=[a-z]) += +", "=", roll))
    try:
        if roll.lower() != ANY_DICE:
            parse(roll)
    except RuleError:
        in_words = len(words) > 1 and re.fullmatch(r"[a-z][\w-]* (?!vs)[a-z][a-z_-]*", " ".join(words[:2]).lower())
        if in_words and (words[0].lower() == "d20" or not _LIKE_DICE.match(roll)):
            return find_game(words[0]).find(words[1]), _values(words[2:])
        if len(words) == 1 and not _LIKE_DICE.match(roll) and _begins_a_roll(roll):
            raise RuleError(f"name a check of {roll}: {find_game(roll).check_names}") from None
        raise
    return find_game("dice").find("roll"), {"notation": roll}


def _values(words: list[str]) -> dict[str, str]:
    """A value runs up to the next NAME=, so `damage=1d8 + 3` needs no quotes. A shell's quotes are taken off."""
    pairs: list[list[str]] = []
    for word in words:
        if pair := _PAIR.fullmatch(word):
            pairs.append([pair[2], pair[1] + pair[3]])
        elif pairs:
            pairs[-1][1] += f" {word}"
        else:
            raise RuleError(f"{shown(word)} is not NAME=VALUE; write, for example, modifier=3")
    values: dict[str, str] = {}
    for name, value in pairs:
        if name in values:
            raise RuleError(f"{name} is given twice; give it once")
        values[name] = _unquoted(value.strip())
    return values


def _unquoted(text: str) -> str:
    if re.fullmatch(_QUOTED, text):
        try:
            return str(json.loads(text, strict=False))
        except ValueError:
            return text[1:-1]
    return text[1:-1] if re.fullmatch("'.*'", text) else text


def _checked(check: Check, given: Mapping[str, Any]) -> dict[str, Any]:
    """A required value may be left to a counter, and the rules can then be tried only when it is rolled."""
    params = check.read_given(given)
    left_out = {name for name, each in check.parameters.items() if each.default is REQUIRED and name not in params}
    if not left_out or left_out - set(check.from_counters):
        play(check, params, ())
    return params


def _write_line(preset: Line) -> str:
    """The shortest spelling that reads back as the same preset."""
    throws = f" throws={preset.throws}" if preset.throws != 1 else ""
    pairs = [f"{name}={_write_value(value)}" for name, value in preset.params.items()]
    rolls = [" ".join([preset.game, preset.check, *pairs])]
    if (preset.game, preset.check) == ("dice", "roll") and "notation" in preset.params:
        rolls.insert(0, preset.params["notation"])
    lines = [f"{name}: {roll}{throws}" for name in (preset.name, _quoted(preset.name)) for roll in rolls]
    for line in lines:
        try:
            if read(line) == [preset]:
                return line
        except RuleError:
            continue
    return f"{preset.name}: {rolls[-1]}{throws}"  # its game is no longer installed


def _write_value(value: Any) -> str:
    if not isinstance(value, str):
        return json.dumps(value, separators=(",", ":"))
    return value if re.fullmatch(r"[!$-&(-~]+", value) else _quoted(value)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=_plain(text) != text)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(_TYPESET)).replace("\t", " ")
