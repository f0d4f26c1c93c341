"""The table as a restart finds it: read, brought to today's format, and less whatever can no longer run."""

from collections.abc import Callable, Mapping
from typing import Protocol

from station.errors import StationError
from station.games import RuleError, find_check
from station.history.table import migrations, notes
from station.table.model.characters import Character
from station.table.model.state import Notice, TableState
from station.table.model.transaction import RollLookup, Stamp, Transaction
from station.table.model.tray import UNFOLLOWED, UNSEEN
from station.table.model.wanted import Play, Wanted
from station.table.rolls import plays

UNREADABLE = (ValueError, LookupError, TypeError)


class Archive(RollLookup, Protocol):
    """What opening asks of the history."""

    def table_json(self) -> str | None: ...

    def table_parts(self) -> dict[str, str]: ...

    def signers(self) -> list[tuple[str, int | None]]:
        """The name and id of everyone who has rolls."""

    def upgrade_rolls(self, ids_by_name: Mapping[str, int], creatures_by_roll: Mapping[int, int] | None) -> None: ...


def open_table(history: Archive, stamp: Stamp) -> tuple[Transaction, Callable[[], dict[str, str | None]]]:
    """The table, and what gives the parts to store before its first change. That may fail, and be tried again."""
    note, stored, upgrade, trouble = history.table_json(), history.table_parts(), None, []
    try:
        if note and notes.format_of(note) < notes.FORMAT:
            upgrade = migrations.Upgrade(
                tx := Transaction(TableState(), history, stamp), migrations.whole_note(note, stored)
            )
        else:
            tx = Transaction(read := notes.read(note, stored), history, stamp)
            trouble = [notice.text for notice in read.notices]
    except StationError:
        raise
    except UNREADABLE:
        tx, trouble = (
            Transaction(notes.read(None, stored), history, stamp),
            ["Some of the table could not be restored."],
        )
    unsigned = _seat_those_in_the_history(tx, history, upgrade.first_bearers if upgrade else {})
    trouble += _drop_what_cannot_run(tx)
    _forget_the_last_run(tx)
    tx.settle_quietly(map(Notice, trouble))

    def parts() -> dict[str, str | None]:
        if upgrade or unsigned:
            history.upgrade_rolls(unsigned, upgrade.creatures_by_roll if upgrade else None)
        if upgrade and not tx.counter_log.written:
            upgrade.adopt_rolls()
        now = notes.parts(tx.state, notes.everything(tx.state))
        return dict.fromkeys(stored.keys() - now.keys()) | {
            name: text for name, text in now.items() if stored.get(name) != text
        }

    return tx, parts


def _seat_those_in_the_history(tx: Transaction, history: Archive, first_bearers: Mapping[str, int]) -> dict[str, int]:
    """Everyone whom a roll or a record names is a character. Returns the ids of those whom a roll has only by name."""
    state, signers, unsigned = tx.state, history.signers(), {}
    state.clock = max([state.clock, *(key or 0 for _, key in signers)])
    for name, key in signers:
        if key is None:
            known = state.called(name)
            key = unsigned[name] = first_bearers.get(name.casefold()) or (known.id if known else tx.number())
        if key not in state.characters:
            tx.store("characters", key, Character(id=key, name=name, seated=False))
    running: list[Wanted | Play] = [*state.wanted.values(), *state.plays.values()]
    for key in {*state.sheets, *(each.by for each in running), *(each.against for each in running)} - {
        None,
        *state.characters,
    }:
        tx.store("characters", key or 0, Character(id=key or 0, name="Someone", seated=False))
    return unsigned


def _drop_what_cannot_run(tx: Transaction) -> list[str]:
    """Such as the check of a plug-in that has been removed."""

    def problem(record: object) -> str | None:
        try:
            if isinstance(record, Wanted | Play):
                find_check(record.game, record.check)
            return "it is finished" if isinstance(record, Play) and plays.run(record).needs is None else None
        except RuleError as error:
            return str(error)

    running: list[Wanted | Play] = [*tx.state.wanted.values(), *tx.state.plays.values()]
    problems = [(record, reason) for record in running if (reason := problem(record))]
    for record, _ in problems:
        tx.store(record.kind, record.id, None)
    for step in tx.state.steps.values():
        if step.taught or any(problem(record) for each in step.changes for record in (each.before, each.after)):
            tx.store("steps", step.id, None)
    return [f"A running check was dropped: {reason}." for record, reason in problems if not record.secret]


def _forget_the_last_run(tx: Transaction) -> None:
    """The watcher numbers its dice afresh, by another clock."""

    def afresh(die: int) -> int:
        return UNSEEN if die == UNSEEN else UNFOLLOWED

    for wanted in tx.state.wanted.values():
        if wanted.rethrow:
            dice = tuple(die.but(tray_id=None) for die in wanted.rethrow.dice)
            tx.store(wanted.kind, wanted.id, wanted.but(rethrow=wanted.rethrow.but(dice=dice)))
    for key, each in tx.state.secrets.items():
        back = tuple(die._replace(id=afresh(die.id)) for die in each.may_return)
        tx.store(
            "secrets", key, each.but(lying=tuple({*map(afresh, each.lying)}), taken=(), may_return=back, time_s=None)
        )
