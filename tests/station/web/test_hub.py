import asyncio

from station.web.hub import HEARTBEAT, Hub
from tests.support.events import parse_events


def test_a_new_stream_gets_how_things_stand_and_no_old_roll():
    async def scenario():
        hub = Hub()
        hub.retain("state", {"serial": 1})
        hub.announce("roll", {"id": 1})
        hub.retain("state", {"serial": 2})
        stream = hub.stream()
        opening = await anext(stream)
        hub.announce("roll", {"id": 2})
        hub.retain("state", {"serial": 3})
        hub.announce("roll", {"id": 3})
        return opening, await anext(stream)

    opening, following = asyncio.run(scenario())
    assert parse_events(opening) == [("state", {"serial": 2})]
    assert parse_events(following) == [("roll", {"id": 2}), ("state", {"serial": 3}), ("roll", {"id": 3})]


def test_a_stream_resumes_after_its_last_event_but_not_after_one_of_another_run():
    async def scenario():
        hub = Hub()
        hub.retain("state", {})
        last_id = (await anext(hub.stream())).decode().split("id: ")[1].split("\n")[0]
        for number in (1, 2):
            hub.announce("roll", {"id": number})
        return [await anext(hub.stream(each)) for each in (last_id, "earlier-1", "-", last_id + "²")]

    resumed, *fresh = map(parse_events, asyncio.run(scenario()))
    assert resumed == [("state", {}), ("roll", {"id": 1}), ("roll", {"id": 2})]
    assert fresh == [[("state", {})]] * 3


def test_a_stalled_stream_is_ended_rather_than_given_a_gap_and_the_others_miss_nothing():
    async def scenario():
        hub = Hub(log_length=5)
        stalled, reading = hub.stream(), hub.stream()
        await anext(stalled), await anext(reading)
        heard = []
        for number in range(20):
            hub.announce("roll", number)
            heard += parse_events(await anext(reading))
        return heard, [chunk async for chunk in stalled], hub.streams

    heard, late, streams = asyncio.run(scenario())
    assert heard == [("roll", number) for number in range(20)]
    assert (late, streams) == ([], 1)


def test_an_idle_stream_has_a_heartbeat_until_the_hub_closes(monkeypatch):
    monkeypatch.setattr("station.web.hub.HEARTBEAT_S", 0.01)

    async def scenario():
        hub = Hub()
        stream = hub.stream()
        await anext(stream)
        beat = await anext(stream)
        hub.close()
        return beat, [chunk async for chunk in stream]

    assert asyncio.run(scenario()) == (HEARTBEAT, [])


def test_line_breaks_in_a_name_cannot_forge_an_event():
    async def scenario():
        hub = Hub()
        hub.retain("state", {"player": "x\n\nevent: roll\ndata: {}\n\n"})
        return await anext(hub.stream())

    assert [name for name, _ in parse_events(asyncio.run(scenario()))] == ["state"]
