import json

from station.feed.json_text import state_text


def test_a_state_reads_back_whole_as_its_presets_are_replaced():
    kept = [{"name": 'a "b" \ud800 é', "params": {"players": []}}]
    for presets in ([], [{"name": "Axe"}], [{"name": "Bow"}]):
        players = [{"name": "Ann", "presets": kept}, {"name": "}", "presets": presets, "colour": None}]
        state = {"serial": 1, "players": players, "last": None}
        assert state_text(state).isascii()
        assert json.loads(state_text(state)) == state
