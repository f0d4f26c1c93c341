"""Counters in a random evening: what people do to them, and what must always hold."""

from station.table.counter_values import Sheet, applied, holder_of, sheet_of


def touch_a_counter(table, rng):
    shown = table.view
    player = rng.choice([None, *(each.name for each in shown.players)])
    if shown.change_offers and rng.random() < 0.5:
        offer = rng.choice(shown.change_offers)
        player, game, name = offer.player or player, offer.counter["game"], offer.counter["name"]
        table.send("set-counter", player=player, game=game, counter=name, maximum=9)
        table.send("take-offer", roll=offer.roll, offer=offer.command["offer"], player=player, take=rng.random() < 0.8)
    elif shown.counters:
        counter = rng.choice(shown.counters)
        command = rng.choice(["adjust", "adjust", "adjust", "set-counter", "remove-counter"])
        numbers = {"by": rng.randint(-2, 2), "value": rng.randint(0, 5)}
        table.send(command, player=counter.player, game=counter.game, counter=counter.name, **numbers)


def assert_counters_are_derived(table):
    """Each holder's counters are their whole log, worked from nothing; and a roll that does not stand moves none."""
    sheets, standing = {}, {roll.id for roll in table.rolls if roll.status == "resolved"}
    for (holder, _), entry in sorted(table.entries.items(), key=lambda item: item[0]):
        assert entry.before == sheets.get(holder, Sheet(values={}, maxima={}))
        sheets[holder] = applied(entry.before, entry.operations)
        if entry.roll is not None and entry.roll not in standing:
            assert {operation.kind for operation in entry.operations} <= {"start", "typed"}
    state = table.state
    for holder, sheet in sheets.items():
        assert holder_of(state, holder) is None or sheet_of(state, holder) == sheet
