"""Whatever the public's projection withholds gets out by no route, stream, topic or pin."""

import pytest

from firmware.outputs import Tune, Unwired
from station.runtime.projection import Projection, Viewer
from tests.support.events import EventStream
from tests.support.mosquitto import Subscriber, wait_until
from tests.support.sites import serving

WITHHELD = "Withheld"


@pytest.fixture
def withholding(monkeypatch):
    """The public learns no roll's summary, no count of faces and no picture, and hears no result."""

    def roll(self, roll):
        hidden = {"summary": WITHHELD, "change": "followed"}
        return roll.model_copy(update=hidden) if self.viewer is Viewer.PUBLIC else roll

    monkeypatch.setattr(Projection, "_visible_roll", roll)
    monkeypatch.setattr(Projection, "_visible_counts", lambda self, rows: [] if self.viewer is Viewer.PUBLIC else rows)
    monkeypatch.setattr(Projection, "_may_see_picture", lambda self, photo: self.viewer is not Viewer.PUBLIC)


def test_nothing_goes_round_the_projection(tmp_path, withholding, monkeypatch):
    tunes = []
    monkeypatch.setattr(Unwired, "play", lambda _, tune: tunes.append(tune))
    with serving(tmp_path) as site, Subscriber(site.station.broker.port) as heard, EventStream(site.url) as stream:
        wait_until(lambda: site.station.state()["broker"]["connected"])
        site.land(("d20", 17, "red"))
        assert [roll["summary"] for roll in site.send("answer", answer=[3])] == [WITHHELD]
        wait_until(lambda: len(heard.rolls()) == len(stream.named("roll")) == 2)
        heard.wait_for(lambda message: message.topic.endswith("/state") and message.json()["last_id"] == 2)

        game_master = site.station.seen_by(Viewer.GAME_MASTER)
        typed, thrown = game_master.rolls()
        photo = thrown["photos"][0]["name"]
        assert (game_master.state()["last"], len(game_master.face_counts())) == (typed, 1)
        assert game_master.photo(photo).startswith(b"\xff\xd8")

        routes = site.http.get("/openapi.json").json()["paths"]
        paths = [path for path in routes if "get" in routes[path] and "{" not in path and path != "/api/events"]
        paths += ["/", "/api/rolls/1", "/api/export.csv", "/api/export.jsonl"]
        sent = {path: site.http.get(path).text for path in paths} | {"stream": str(stream.events)}
        sent |= {f"{at} {message.topic}": str(message.payload) for at, message in enumerate(heard.messages)}
        assert [way for way, text in sent.items() if thrown["summary"] in text or typed["summary"] in text] == []
        assert all(WITHHELD in sent[way] for way in ("/api/state", "/api/rolls", "stream", *paths[-3:]))
        assert site.http.get("/api/fairness").json()["dice"] == []
        assert site.http.get(f"/api/photos/{photo}.jpg").status_code == 404
        assert (heard.on("photo"), Tune.RESULT in tunes) == ([], False)
