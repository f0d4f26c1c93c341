"""What the pages show of the tray before it counts: dice that are settling, and dice that a hand has set down."""

import pytest

from firmware.frames import Frame
from station.feed.state import CameraView
from station.runtime.assembly import Parts
from station.table.model.audience import Audience
from station.table.refusal import Refusal
from tests.support.films import TRAY, d6, d20, true_reading
from tests.support.stations import running_station
from vision.scenes.films.film import Film, draw_shot

PAIR = d6(3, -40, -10), d6(5, 45, 20)
SECRET = {"type": "start", "game": "dice", "check": "roll", "params": {"notation": "1d20"}, "secret": True}


class Table:
    """A station that is shown a film, and whose reader is told the truth."""

    def __init__(self, folder):
        self.film, self.trays, self._shown = Film(TRAY).rest(0.2), {viewer: [] for viewer in Audience}, 0
        self.running = running_station(
            folder, parts=Parts(read_dice=lambda image, hints: true_reading(TRAY, *self._now))
        )

    def play(self, film):
        for index, shot in list(enumerate(film.shots))[self._shown :]:
            if not index or shot != self._now[0]:
                self._now = shot, draw_shot(TRAY, shot)
            for task in self.station.pipeline.see(Frame.of(self._now[1].image, index, index / 30)):
                self.station.pipeline.complete(task)
        self._shown = len(film.shots)

    def settling(self, viewer=Audience.PUBLIC):
        return [[die["value"] for die in tray["settling"]] for tray in self.trays[viewer] if tray["settling"]]

    def shows_secret_dice(self):
        return self.station.public._services.commands.tray_is_secret()

    def faces(self):
        return [sorted(die["value"] for die in roll["dice"]) for roll in self.station.public.rolls()]


@pytest.fixture
def table(tmp_path):
    table = Table(tmp_path)
    with table.running as table.station:
        table.station.pipeline.status.update(camera=CameraView(status="watching", source="film"))
        for viewer, trays in table.trays.items():
            table.station.seen_by(viewer).follow_tray(trays.append)
        yield table


def test_dice_show_as_settling_before_anything_is_stored_or_published(table):
    published = []
    table.station.public.listen(lambda kind, payload: published.append((kind, payload)))
    table.play(table.film.throw(*PAIR).rest(0.15))
    assert table.settling() == [[3, 5]] and table.faces() == []
    assert all(kind == "state" and "d6" not in str(payload) for kind, payload in published)  # as the broker connects
    table.play(table.film.rest(0.4))
    assert table.faces() == [[3, 5]] and table.trays[Audience.PUBLIC][-1]["settling"] == []


def test_the_dice_that_a_check_awaits_count_at_the_first_reading(table):
    table.station.submit({"type": "start", "game": "dice", "check": "roll", "params": {"notation": "2d6"}})
    table.play(table.film.throw(*PAIR).rest(0.15))
    assert table.faces() == [[3, 5]] and table.settling() == []


def test_a_secret_throw_shows_nothing_and_nor_does_a_secret_die_that_is_set_down_again(table):
    table.station.seen_by(Audience.GAME_MASTER).submit(SECRET | {"params": {"notation": "2d20"}})
    one, other = d20(17, -40, -10), d20(4, 40, 20)
    table.play(table.film.throw(one).rest().throw(other).rest().pick_up(one, other).rest())
    table.station.seen_by(Audience.GAME_MASTER).submit({"type": "cancel"})
    assert len(table.station.history.rolls()) == 1 and not table.shows_secret_dice()

    table.play(table.film.set_down(d20(17, 10, -10)).rest())
    assert table.shows_secret_dice()
    assert [table.trays[viewer][-1]["set_down"] for viewer in (Audience.PUBLIC, Audience.GAME_MASTER)] == [0, 1]
    with pytest.raises(Refusal, match="only the game master"):
        table.station.submit({"type": "count-it"})
    table.station.seen_by(Audience.GAME_MASTER).submit({"type": "count-it"})
    table.play(table.film.rest())
    assert not any("set down" in notice for notice in table.station.state()["notices"])
    assert len(table.station.history.rolls()) == 1 and all(table.settling(viewer) == [] for viewer in Audience)
    assert [question["type"] for question in table.station.seen_by(Audience.GAME_MASTER).state()["questions"]] == [
        "back"
    ]


def test_a_die_that_is_set_down_counts_only_on_request_and_the_table_is_told(table):
    with pytest.raises(Refusal, match="no die has been set down"):
        table.station.submit({"type": "count-it"})
    table.play(table.film.set_down(d20(20, 30, -10)).rest())
    assert table.faces() == [] and table.trays[Audience.PUBLIC][-1]["set_down"] == 1
    table.station.submit({"type": "count-it"})
    table.play(table.film.rest(0.2))
    assert table.faces() == [[20]] and table.trays[Audience.PUBLIC][-1]["set_down"] == 0
    assert any("set down by hand" in notice for notice in table.station.state()["notices"])


def test_a_die_that_leaves_the_tray_is_asked_about_and_joins_the_others_when_it_is_thrown_again(table):
    table.play(table.film.throw(d6(2, -60, -30), d6(4, 0, 30), d6(6, 210, -10), seconds=0.6).rest())
    (question,) = table.station.state()["questions"]
    assert table.faces() == [] and question["text"].startswith("A die left the tray")
    table.play(table.film.throw(d6(1, -90, 30)).rest())
    assert table.faces() == [[1, 2, 4]]
