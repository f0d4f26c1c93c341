"""A table of format 1 or 2, in today's terms. This is the only place that knows their shapes."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from station.games import RuleError, find_check
from station.games.upgrades import params_of_old_roll
from station.table.characters import seats
from station.table.counters import effects, log
from station.table.model.audience import Audience, Record
from station.table.model.characters import TABLE, Character, Preset, Presets
from station.table.model.counters import Edit, Entry, OpenOffer, Sheet
from station.table.model.steps import Change, Step
from station.table.model.transaction import Transaction
from station.table.model.tray import UNFOLLOWED, SecretThrow, Tray
from station.table.model.wanted import Held, Landed, Play, Request, Wanted

MAX_ADOPTED = 5000  # rolls from before the counters' log began, that are brought into it

Json = dict[str, Any]


def whole_note(note: str, parts: Mapping[str, str]) -> Json:
    """Format 1 had no parts, and no ids."""

    def part(name: str, otherwise: Any) -> Any:
        try:
            return json.loads(parts[name])
        except (KeyError, ValueError):
            return otherwise

    old: Json = json.loads(note)
    if "players" not in old:
        seated = [
            part(f"player {seat}", None)
            for seat in part("seats", [name[7:] for name in parts if name.startswith("player ")])
        ]
        old["players"] = [player | {"presets": part(f"presets {player['id']}", [])} for player in seated if player]
    for player in old["players"]:
        if not player.get("id"):
            old["counter"] = player["id"] = old["counter"] + 1
    return old | {name: part(name, []) for name in ("names", "discarded", "requests", "secret_throws")}


class Upgrade:
    """Fills an empty table's transaction from an old note."""

    def __init__(self, tx: Transaction, old: Json) -> None:
        self._tx, self._old = tx, old
        self._armed: dict[int, tuple[int, ...]] = {}  # each armed check of a request, and the rows that it stood for
        self.creatures_by_roll: dict[int, int] = {}
        names = old["names"] or {}
        self.first_bearers: dict[str, int] = names.get("first_bearers", {})
        tx.state.clock = max(tx.state.clock, old["counter"] + len(old["players"]))
        for key, name in names.get("today", {}).items():
            self._store(Character(id=int(key), name=name, seated=False))
        self._characters()
        for request in old["requests"]:
            self._request(request)
        self._store(*self._running(old))
        self._counters_and_secrets()
        for item in old["discarded"]:
            self._recoverable(item)
        begun: list[Play | Held] = [*tx.state.plays.values(), *tx.state.held.values()]
        for record in sorted(begun, key=lambda each: each.id):
            self._log("last throw", record.by, record.audience, [_coming(record)])

    def _store(self, *records: Record) -> None:
        for record in records:
            self._tx.store(record.kind, record.id, record)

    def _log(self, what: str, by: int | None, audience: Audience, changes: Iterable[Change], **more: Any) -> None:
        step = Step(
            id=self._tx.number(), what=what, whose=(by,) if by else (), audience=audience, changes=tuple(changes)
        )
        self._tx.log(step.but(**more))

    def _characters(self) -> None:
        tx, old = self._tx, self._old
        claims = old.get("claimants") or [*filter(None, [old.get("claiming")])]
        left = [item["seat"] | {"seated": False} for item in old["discarded"] if item["seat"]]
        table = {
            "id": TABLE,
            "name": tx.state.characters[TABLE].name,
            "colours": old["shared_colours"],
            "game": old.get("game_in_play"),
        }
        for each in [table | {"carried": old["carried"], "maxima": old.get("maxima", {})}, *left, *old["players"]]:
            claiming = claims.index(each["name"]) + 1 if each["name"] in claims else 0
            self._store(Character.model_validate(each | {"claiming": claiming}))
            if each.get("presets"):
                self._store(Presets(id=each["id"], saved=each["presets"]))
            if each["carried"]:
                tx.store("sheets", each["id"], Sheet(values=each["carried"], maxima=each.get("maxima", {})))

    def _id(self, name: str | None) -> int | None:
        characters = self._tx.state.characters.values()
        left = (each for each in characters if name and not each.creature and each.name.casefold() == name.casefold())
        found = self._tx.state.called(name) or next(left, None)
        return found.id if found else None

    def _creature(self, name: str, secret: bool) -> int:
        return seats.creature(self._tx, name, Audience.of(secret)).id

    def _request(self, old: Json) -> None:
        tx, rows = self._tx, []
        for asked in old["asked"]:
            by = self._creature(asked["creature"], old["secret"]) if asked["creature"] else asked["player"]
            if by and by not in tx.state.characters:
                self._store(Character(id=by, name="A former player", seated=False))
            if asked["creature"] and asked["roll"]:
                self.creatures_by_roll[asked["roll"]] = by
            result = asked["result"] and asked["result"] | {"by": by or self._id(asked["result"]["player"])}
            secret = old["secret"] and not (result and not result["secret"])
            fields = {"id": tx.number(), "by": by, "label": old["label"], "request": old["id"], "result": result}
            fields |= {"audience": Audience.of(secret), "thrower": old["thrower"] if asked["creature"] else None}
            rows.append(Wanted.model_validate(asked | fields | {"params": _marked(asked, old["difficulty"])}))
        marked = rows[old["turn"]] if old["turn"] is not None else None
        marker = {"marker": marked.id, "marked_rank": marked.rank} if marked else {}
        own = {"id": old["number"], "name": old["id"], "audience": Audience.of(old["secret"])}
        self._store(*rows, Request.model_validate(old | own | marker))
        for armed in self._old["armed"]:
            if armed.get("asked_at") == old["number"]:
                self._armed[armed["number"]] = tuple(rows[place].id for place in armed["places"])

    def _purpose(self, old: Json) -> Json:
        sides = {
            "by": self._id(old["player"]),
            "against": self._id(old.get("opponent")),
            "thrower": self._id(old.get("thrower")),
        }
        return old | sides | {"audience": Audience.of(old.get("secret", False))}

    def _running(self, old: Json) -> list[Record]:
        """The armed checks, rolls in progress and held dice of the table, or of something that was dropped."""
        found: list[Record] = []
        for armed in (each for each in old["armed"] if each.get("request") is None):
            own = {
                "id": armed["number"],
                "repeats": armed.get("follows") is None,
                "last_against": self._id(armed.get("last_opponent")),
            }
            wanted = Wanted.model_validate(self._purpose(armed) | own)
            found.append(wanted if wanted.fresh else wanted.but(inherited=(*wanted.inherited, *_carried(wanted))))
        for play in old["plays"]:
            rows = self._armed.get(play["armed"], ())
            cause = next((each.get("follows") for each in old["armed"] if each["number"] == play["armed"]), None)
            own = {
                "id": self._tx.number(),
                "wanted": rows[0] if rows else play["armed"],
                "shared": rows if rows[1:] else (),
            }
            own |= {
                "bowls": [*play.get("earlier_bowls", ()), *filter(None, [play["bowl"]])],
                "pictures": play["photos"],
            }
            own |= {"follows": cause, "params": params_of_old_roll(play["game"], play["check"], play["params"])}
            own |= {"by": self._tx.state.wanted[rows[0]].by} if rows and play.get("creature") else {}
            found.append(Play.model_validate(self._purpose(play) | own | _piles(play, "dice", "gathered", "early")))
        for held in old["held"]:
            found.append(Held.model_validate(self._purpose(held) | {"id": held["question"]} | _piles(held, "dice")))
        return found

    def _counters_and_secrets(self) -> None:
        tx, old = self._tx, self._old
        for offer in old.get("change_offers", ()):
            tx.store(
                "offers", offer["roll"], (*tx.state.offers.get(offer["roll"], ()), OpenOffer.model_validate(offer))
            )
        tx.state.tray = Tray.model_validate(old | {"last_throw": None, "bowl_photo": None})
        for throw in old["secret_throws"]:
            own = {
                "rolls": dict.fromkeys(throw["rolls"], True),
                "lying": [UNFOLLOWED] if throw["lying"] else [],
                "taken": [],
            }
            tx.store("secrets", tx.number(), SecretThrow.model_validate(throw | own))

    def _recoverable(self, item: Json) -> None:
        tx, by = self._tx, item["seat"]["id"] if item["seat"] else self._id(item["player"])
        records, character, more = self._running(item), tx.state.character(by), dict[str, Any]()
        changes = [*map(_coming, records)]
        if character and (item["seat"] or item["colours"]):
            back = Character.model_validate(
                dict(character) | ({"seated": True} if item["seat"] else {"colours": item["colours"]})
            )
            changes.insert(0, _coming(back).but(before=character if item["seat"] else character.but(colours=())))
        if by and item["preset"]:
            changes.append(_coming(Presets(id=by, saved=(Preset(**item["preset"]),))).but(before=Presets(id=by)))
        if counter := item["counter"]:
            steps = [("maximum", counter["maximum"]), ("set", counter["value"])]
            operations = tuple(effects.made(counter["game"], counter["name"], steps))
            more["edits_made"] = (Edit(position=log.now(tx), holder=counter["holder"], operations=operations),)
        if item["revision"] and (roll := tx.newest(item["roll"])):
            more["rolls"] = {roll.id: (roll.revision, item["revision"])}
        if changes or more:
            self._log(item["what"], by, Audience.of(any(each.secret for each in records)), changes, undone=True, **more)

    def adopt_rolls(self) -> None:
        """Extend the counters' log back over the rolls from before it began, from the values that they left."""
        tx = self._tx
        first = self._old.get("counters_from") or tx.history.next_id()
        for roll in filter(None, map(tx.history.find, reversed(range(max(1, first - MAX_ADOPTED), first)))):
            for holder, operations in effects.of_roll(tx.state, roll).items() if roll.carried else ():
                operations = [each for each in operations if each.counter in roll.carried]
                began = {each.counter: each.value for each in reversed(operations) if each.kind != "add"}
                later = log.sheet_at(tx, (roll.id, 0), holder)
                before = later.after(
                    each for name in began for each in effects.made(roll.game, name, [("set", began[name])])
                )
                after = before.after(operations)
                edited = [name for name in began if later.get(roll.game, name) != after.get(roll.game, name)]
                by_hand = tuple(
                    each
                    for name in edited
                    for each in effects.made(roll.game, name, [("set", later.get(roll.game, name))])
                )
                own = Entry(
                    holder=holder, position=(roll.id, 0), before=before, operations=tuple(operations), roll=roll.id
                )
                for entry in [
                    own,
                    *(
                        [Entry(holder=holder, position=(roll.id, 1), before=after, operations=by_hand)]
                        if by_hand
                        else []
                    ),
                ]:
                    tx.counter_log.write(entry, new=True)


def _coming(record: Record) -> Change:
    return Change(kind=record.kind, id=record.id, before=None, after=record)


def _piles(old: Json, *names: str) -> Json:
    pictures = {photo["name"]: photo for photo in old["photos"]}
    return {
        name: [Landed.model_validate(die | {"picture": pictures.get(die["photo"])}) for die in old[name]]
        for name in names
    }


def _marked(asked: Json, mark: int | None) -> Json:
    """The board's pass mark becomes the check's own target, if it can have one."""
    try:
        return (
            asked["params"]
            if mark is None
            else find_check(asked["game"], asked["check"]).with_pass_mark(asked["params"], mark)
        )
    except RuleError:
        return dict(asked["params"])


def _carried(wanted: Wanted) -> list[str]:
    try:
        return [name for name in find_check(wanted.game, wanted.check).carries if name in wanted.given]
    except RuleError:
        return []
