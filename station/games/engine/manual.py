"""The games' reference pages, written from their declarations so that they cannot drift."""

from collections.abc import Iterator, Mapping, Sequence

from station.games.engine.checks import Check, Game
from station.games.engine.parameters import REQUIRED, ListOf, Number, Parameter, Record

_GENERATED = "<!-- Written by `dicestation games --markdown docs/games`. Change the game's module, not this page. -->"


def parameter_rows(declared: Mapping[str, Parameter], prefix: str = "") -> Iterator[tuple[str, str, str, str]]:
    """Name, meaning, allowed values and default, with the parts of records and lists on rows of their own."""
    for name, parameter in declared.items():
        allowed = parameter.allowed()
        if isinstance(parameter, Number) and parameter.presets:
            allowed += f" ({', '.join(f'{label} {value}' for label, value in parameter.presets.items())})"
        default = _default(parameter.default) + _from_counter(parameter)
        yield prefix + name, parameter.label, allowed, default
        if isinstance(parameter, Record):
            yield from parameter_rows(parameter.fields, f"{prefix}{name}.")
        elif isinstance(parameter, ListOf):
            yield from parameter_rows({f"{name}[]": parameter.item}, prefix)


def signature(check: Check) -> str:
    listed = [(name, parameter) for name, parameter in check.parameters.items() if parameter.listed]
    named = [name if p.default is REQUIRED else f"{name}={_default(p.default)}" for name, p in listed]
    return f"{check.name}({', '.join(named)})"


def pages(games: Sequence[Game]) -> dict[str, str]:
    """Markdown by file name: an index, and a page a game."""
    index = [
        "# The games",
        "",
        _GENERATED,
        "",
        "Each game is its author's work. The station implements only how rolls are resolved; to play, read the game.",
        "Those with no author are dice procedures that many published games share, and each one's page names some.",
        "[Resolving rolls](../reference/rules.md) explains answers, sides and carried values.",
        "",
        "| Game | Author | Name | Checks |",
        "|---|---|---|---|",
        *(f"| [{g.title}]({g.name}.md) | {g.author} | `{g.name}` | {g.check_names} |" for g in games),
        "",
    ]
    return {"README.md": "\n".join(index)} | {f"{game.name}.md": "\n".join(_game_page(game)) for game in games}


def _game_page(game: Game) -> Iterator[str]:
    yield from (f"# {game.title}", "", _GENERATED, "")
    credit = f"By {game.author}. " if game.author else ""
    yield from (f"{credit}{game.about} The station calls it `{game.name}`.", "", "## Rulings", "")
    yield from [f"- {ruling}" for ruling in game.rulings] or ["None were needed."]
    yield ""
    if game.counters:
        yield from ("## Counters", "", "| Counter | Meaning | Starts at | Kept for |", "|---|---|---|---|")
        for name, counter in game.counters.items():
            start = "what is given" if counter.start is None else counter.start
            yield f"| `{name}` | {counter.label} | {start} | {'the table' if counter.shared else 'each player'} |"
        yield ""
    for check in game.listed_checks:
        yield from _check_section(check)


def _check_section(check: Check) -> Iterator[str]:
    yield from (f"## `{check.name}`: {check.title}", "", check.about, "")
    if check.parameters:
        yield from ("| Parameter | Meaning | Values | Default |", "|---|---|---|---|")
        for name, *cells in parameter_rows(check.parameters):
            yield f"| `{name}` | {' | '.join(cells)} |"
        yield ""
    for name, parameter in check.parameters.items():
        if isinstance(parameter, Number) and parameter.checklist:
            yield from (f"The screen adds `{name}` up from a checklist, taking at most one factor of a group.", "")
            yield from ("| Factor | Points | Group |", "|---|---|---|")
            yield from (
                f"| {factor.label} | {factor.points:+} | {factor.group or ''} |" for factor in parameter.checklist
            )
            yield ""
    for heading, keys in (("Outcome", check.gives), ("Remembered for the next roll", check.carries)):
        if keys:
            yield f"- {heading}: {_codes(keys)}."
    if check.odds_of:
        yield f"- Odds: of {_codes(check.odds_of)}. {check.policy or ''}".rstrip()
    yield ""


def _from_counter(parameter: Parameter) -> str:
    whose = {"b": "side b's ", "target": "the target's "}.get(parameter.of, "")
    if parameter.carried:
        return f"; carries on in {whose}`{parameter.counter}`" if parameter.counter else "; carries on"
    return f"; read from {whose}`{parameter.counter}`" if parameter.counter else ""


def _codes(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _default(value: object) -> str:
    if value is REQUIRED:
        return "required"
    return {"''": '""', "None": "null", "True": "true", "False": "false", "()": "[]"}.get(repr(value), str(value))
