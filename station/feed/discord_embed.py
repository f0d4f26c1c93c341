"""A roll in the words of a Discord embed."""

import re
from typing import Any

from station.table.records import Roll, RolledDie

# Half of Discord's limits, which may count an emoji as two.
TITLE_CHARS, DESCRIPTION_CHARS, SUMMARY_CHARS = 128, 2048, 500
CURRENT_RGB, UNDONE_RGB = 0xE8B04B, 0x80848E
CHANGES = {"rolled": None, "revealed": "Revealed", "restored": "Put back", "followed": "Worked out again"}

# Emphasis, code and spoilers; the middle of a masked link; a mention or a time; a heading, quote or list.
MARKDOWN = re.compile(r"[\\*_~`|]|\](?=\()|<(?=[@#/:]|\w+:)|^(?:#|>|-(?=#? ))", re.MULTILINE)


def embed(roll: Roll) -> dict[str, Any]:
    undone = roll.status == "void"
    summary = _cut(_plain(roll.summary), SUMMARY_CHARS)
    lines = [f"**Undone:** ~~{summary}~~"] if undone else [f"**{summary}**", *map(_plain, _details(roll))]
    who = f"{roll.player or 'Anyone'} against {roll.opponent}" if roll.opponent else roll.player
    change = "Undone" if undone else "Reopened" if roll.status == "waiting" else CHANGES.get(roll.change, "Corrected")
    return {
        **({"author": {"name": _cut(who, TITLE_CHARS)}} if who else {}),  # Discord shows an author without Markdown
        "title": _cut(_plain(roll.title or roll.check), TITLE_CHARS),
        "description": _cut("\n".join(lines), DESCRIPTION_CHARS),
        "color": UNDONE_RGB if undone else CURRENT_RGB,
        "footer": {"text": " · ".join(filter(None, [f"Roll {roll.id}", _source(roll), change]))},
        "timestamp": roll.time,
    }


def _details(roll: Roll) -> list[str]:
    natural = [f"Natural {roll.natural}"] if roll.natural and roll.status == "resolved" else []
    dice = [f"Dice: {', '.join(map(_die, roll.dice))}"] if roll.dice else []
    return [*natural, *roll.working, *roll.notes, *dice]


def _die(die: RolledDie) -> str:
    return f"{die.face or die.value} ({die.kind}" + (
        f", read as {die.was})" if die.was is not None and die.photo else ")"
    )


def _source(roll: Roll) -> str | None:
    """Those who cannot see the table should know which dice a camera saw."""
    typed = [die.source == "typed" and not die.photo for die in roll.dice]
    typed += [roll.bowl.photo is None] if roll.bowl else []
    if any(typed):
        return "Typed" if all(typed) else "Partly typed"
    return "Photographed" if roll.photographed else None


def _plain(text: str) -> str:
    return MARKDOWN.sub(r"\\\g<0>", text)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip("\\") + "…"
