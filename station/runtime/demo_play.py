"""How the demo joins in: what it throws next, and readers that know its drawn tray and bowl."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from calibration.profile import Size
from station.feed.state import StatusView
from station.games import Choice
from station.runtime.demo import DemoCamera
from station.runtime.pipeline import ONE_SPHERE
from station.runtime.readers import ReadBowl, ReadDice, Readers
from station.table.answers.questions import open_questions
from station.table.inputs import Awaited, Place, WantedDice
from station.table.model.state import TableState
from station.table.wanted.turns import turns_at
from station.views.awaiting import awaited
from vision.dice.values import DiceHints
from vision.pixels import Point
from vision.spheres.values import BowlHints

WAITS_FOR_A_TAP = ("owner", "claim", "sides", "contact", "bowl-sides")


def next_throw(state: TableState, status: StatusView) -> Awaited | None:
    """None while a person has to choose. It throws a player's own colour, and only colours that exist."""
    front = turns_at(state).first(None)
    choosing = isinstance(front.need, Choice) and not status.teaching
    if choosing or status.calibration or any(each.type in WAITS_FOR_A_TAP for each in open_questions(state)):
        return None
    wanted = ONE_SPHERE if status.teaching else awaited(state)
    anyone = None if state.claiming else next((each for each in state.players if each.colours), None)
    player = state.character(front.thrower) or anyone
    own = next((each.colour for each in player.colours if each.colour != "other"), None) if player else None
    dice = [
        replace(each, colour=None if each.colour and each.colour.startswith("not ") else each.colour or own)
        for each in wanted.dice or ((WantedDice("d6", 3),) if own and wanted.place is Place.TRAY else ())
    ]
    return replace(wanted, dice=tuple(dice))


class DemoReaders(Readers):
    """The drawn rig's geometry and spheres take the place of the profile's."""

    def __init__(
        self,
        demo: DemoCamera,
        folder: Path,
        warn: Callable[[str, str | None], None],
        read_dice: ReadDice | None,
        read_bowl: ReadBowl | None,
    ) -> None:
        super().__init__(folder, warn, read_dice, read_bowl)
        self._demo = demo

    def hints(self, size_px: Size) -> DiceHints:
        return replace(self._demo.hints(size_px), taught=self.taught_faces)

    def bowl_outline(self, size_px: Size) -> tuple[Point, ...]:
        return self._demo.bowl_outline(size_px)

    def _hints_for_bowl(self, count: int | None) -> BowlHints:
        return replace(self._demo.bowl_hints(), count=count)
