"""Every Python name that the manual shows can be imported."""

import re
from pathlib import Path
from pkgutil import resolve_name

ROOT = Path(__file__).parents[2]
PACKAGES = "station|vision|calibration|firmware"


def test_every_name_that_the_manual_shows_exists():
    text = "\n".join(page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
    names = set(re.findall(rf"(?:`|python -m )((?:{PACKAGES})(?:\.\w+)+)[`( ]", text))
    for module, imported in re.findall(rf"from ((?:{PACKAGES})[\w.]*) import (.+)", text):
        names |= {f"{module}.{name}" for name in imported.split(", ")}
    names = {name for name in names if not name.endswith((".json", ".toml", ".py", ".md", ".js"))}
    assert {"station.odds.OddsDesk", "station.games.Outcome", "vision.dice.reader"} <= names
    for name in sorted(names):
        resolve_name(name)
