"""A real station posting to a stand-in for Discord, on loopback."""

import json
import logging

import pytest

from station.feed import discord as sender
from station.feed.discord_embed import embed
from station.history.database import FILE_NAME
from station.settings import SettingsError, load_settings
from station.table.model.audience import Audience
from tests.support.discord import HANG_UP, TOKEN, FakeDiscord
from tests.support.mosquitto import wait_until
from tests.support.stations import land, running_station, warning
from tests.support.tables import Table
from vision.images import decode_image


@pytest.fixture
def discord(monkeypatch):
    monkeypatch.setattr(sender, "FIRST_RETRY_S", 0.01)
    monkeypatch.setattr(sender, "LAST_RETRY_S", 0.05)
    with FakeDiscord() as running:
        yield running


def roll(station, value):
    return station.submit({"type": "answer", "answer": [value]})["rolls"][0]["id"]


def totals(*values):
    return [f"**Total {value}**" for value in values]


def test_a_roll_is_posted_and_its_message_follows_corrections_across_a_restart(tmp_path, discord):
    with running_station(tmp_path) as station:
        roll(station, 1)  # before the webhook was set, and so no news
    webhook = discord.url + "?thread_id=7"
    with running_station(tmp_path, discord_webhook=webhook) as station:
        start = {
            "game": "dice",
            "check": "roll",
            "params": {"notation": "2d6+3"},
            "label": "Axe",
            "player": "@everyone",
        }
        station.submit({"type": "start", **start})
        land(station, [("d6", 4, "red"), ("d6", 5, "red")])
        wait_until(lambda: discord.messages)
        (posted,) = discord.calls
        assert (posted.embed["author"]["name"], posted.embed["title"]) == ("@everyone", "Axe")
        assert station.state()["last"]["working"][0] in posted.embed["description"]
        assert posted.embed["image"]["url"] == "attachment://" + posted.payload["attachments"][0]["filename"]
        unmarked = decode_image(station.public.photo(station.state()["last"]["photos"][0]["name"]))
        assert abs(decode_image(posted.photo).astype(int) - unmarked).max() > 100
    with running_station(tmp_path, discord_webhook=webhook) as station:
        station.submit({"type": "correct", "roll": 2, "answers": [[4, 6]]})
        wait_until(lambda: discord.shown() == totals(13))
        assert "Corrected" in discord.calls[-1].embed["footer"]["text"]
        assert discord.calls[-1].photo not in (None, posted.photo)
        station.submit({"type": "undo", "roll": 2})
        wait_until(lambda: discord.shown() == ["**Undone:** ~~Total 13~~"])
        station.submit({"type": "restore", "roll": 2})
        wait_until(lambda: discord.shown() == totals(13))
    assert [call.method for call in discord.calls] == ["POST", "PATCH", "PATCH", "PATCH"]
    assert all(call.payload["allowed_mentions"] == {"parse": []} for call in discord.calls)
    assert all(call.query["thread_id"] == ["7"] for call in discord.calls)


def test_a_secret_roll_and_photos_of_its_dice_wait_for_the_reveal(tmp_path, discord):
    with running_station(tmp_path, discord_webhook=discord.url) as station:
        game_master = station.seen_by(Audience.GAME_MASTER)
        secret = {"game": "dice", "check": "roll", "params": {"notation": "1d20"}, "label": "Ambush", "secret": True}
        game_master.submit({"type": "request", **secret})
        land(station, [("d20", 17, "red")])
        game_master.submit({"type": "correct", "roll": 1, "answers": [[18]]})
        land(station, [("d6", 2, "red")], lying=[6])
        wait_until(lambda: discord.messages)
        assert [(call.embed["title"], call.photo) for call in discord.calls] == [("Dice", None)]
        game_master.submit({"type": "reveal", "roll": 1})
        wait_until(lambda: discord.shown() == totals(2, 18))
        assert discord.calls[-1].embed["title"] == "Ambush"
        assert discord.calls[-1].photo


def test_an_outage_and_a_restart_lose_nothing_and_never_show_the_address(tmp_path, discord, caplog):
    caplog.set_level(logging.DEBUG)
    discord.outage = HANG_UP
    with running_station(tmp_path, discord_webhook=discord.url) as station:
        roll(station, 1), roll(station, 2)
        wait_until(lambda: warning(station, "discord"))
        assert TOKEN not in json.dumps(station.state()) + repr(station.settings)
    discord.outage = (502, {"message": discord.url}, {})
    with running_station(tmp_path, discord_webhook=discord.url) as station:
        roll(station, 3)
        wait_until(lambda: "502" in (warning(station, "discord") or ""))
        discord.outage = None
        wait_until(lambda: discord.shown() == totals(1, 2, 3) and not warning(station, "discord"))
    assert TOKEN not in caplog.text
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_it_waits_as_long_as_it_is_told_and_gets_past_one_bad_message(tmp_path, discord):
    spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset-After": 0.3}
    discord.script += [(429, {"retry_after": 0.3}, {}), (429, None, {"Retry-After": 0.3}), (400, {}, spent)]
    with running_station(tmp_path, discord_webhook=discord.url) as station:
        roll(station, 1)
        wait_until(lambda: "roll 1" in (warning(station, "discord") or ""))
        second = roll(station, 2)
        wait_until(lambda: discord.shown() == totals(2))
        times = [call.at_s for call in discord.calls]
        assert [times[at + 1] - times[at] >= 0.3 for at in range(len(times) - 1)] == [True] * 3
        discord.messages.clear()  # a moderator deletes it
        station.submit({"type": "correct", "roll": second, "answers": [[5]]})
        wait_until(lambda: discord.shown() == totals(5))
        assert not warning(station, "discord")


def test_a_rescued_history_goes_on_where_discord_had_got_to(tmp_path, discord):
    with running_station(tmp_path, discord_webhook=discord.url) as station:
        first = roll(station, 1)
        wait_until(lambda: discord.messages)
        discord.outage = HANG_UP
        roll(station, 2)
    path, discord.outage = tmp_path / "data" / FILE_NAME, None
    path.write_bytes(b"X" + path.read_bytes()[1:])
    with running_station(tmp_path, discord_webhook=discord.url) as station:
        assert "rescued" in warning(station, "history")
        station.submit({"type": "correct", "roll": first, "answers": [[5]]})
        wait_until(lambda: discord.shown() == totals(5, 2))


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refused_webhook_is_left_alone_and_its_rolls_go_to_the_next(tmp_path, discord, status):
    with running_station(tmp_path, discord_webhook=discord.url) as station:
        first = roll(station, 1)
        wait_until(lambda: discord.messages)
        discord.outage = (status, {"code": 10015}, {})
        station.submit({"type": "correct", "roll": first, "answers": [[2]]})
        wait_until(lambda: str(status) in (warning(station, "discord") or ""))
        roll(station, 3)
    assert len(discord.calls) == 2
    with FakeDiscord() as other, running_station(tmp_path, discord_webhook=other.url):
        wait_until(lambda: other.shown() == totals(2, 3))
        assert [call.method for call in other.calls] == ["POST", "POST"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((403, None, {}), "status 403"),
        ((403, {"code": 160005}, {}), "thread is locked"),
        ((400, {"code": 10003}, {}), "channel or thread is unknown"),
    ],
    ids=["Cloudflare", "locked thread", "unknown channel"],
)
def test_a_refusal_that_is_not_about_the_webhook_or_the_roll_warns_and_is_tried_again(tmp_path, discord, reply, words):
    discord.outage = reply
    with running_station(tmp_path, discord_webhook=discord.url) as station:
        roll(station, 1), roll(station, 2)
        wait_until(lambda: words in (warning(station, "discord") or ""))
        discord.outage = None
        wait_until(lambda: discord.shown() == totals(1, 2) and not warning(station, "discord"))


def test_a_long_pause_is_obeyed_with_a_warning(tmp_path, discord):
    discord.script.append((429, {"retry_after": 43_323}, {}))
    with running_station(tmp_path, discord_webhook=discord.url.replace("/api/", "/api/v6/")) as station:
        roll(station, 1)
        wait_until(lambda: "asked for a pause until" in (warning(station, "discord") or ""))
        roll(station, 2)
    assert [call.path for call in discord.calls] == [f"/api/v10/webhooks/1/{TOKEN}"]


def test_what_players_write_stays_text_and_fits():
    table = Table()
    table.send("start", game="dice", check="roll", params={"notation": "1d6"}, label="**[a](b) <@1> `x`")
    (made,) = table.answer([3])
    assert embed(made)["title"] == r"\*\*[a\](b) \<@1> \`x\`"
    long = embed(made.model_copy(update={"title": "🎲" * 300, "working": ("# 🎲" * 3000,)}))
    assert long["description"].splitlines()[1].startswith(r"\# ")
    assert len(long["title"].encode("utf-16-le")) <= 2 * 256
    assert len(long["description"].encode("utf-16-le")) <= 2 * 4096


def test_a_mistyped_webhook_is_refused_without_being_shown():
    with pytest.raises(SettingsError, match="discord_webhook cannot be that") as caught:
        load_settings(environment={"DICESTATION_DISCORD_WEBHOOK": f"discord.example/api/webhooks/1/{TOKEN}"})
    assert TOKEN not in str(caught.value)
