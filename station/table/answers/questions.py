"""What the table asks, and what each reply does. A question is derived from the state, so it cannot go stale."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from station import games
from station.games import words
from station.table import commands
from station.table.answers import bowl_questions, extra_dice, routing, secret_dice, sides, typed
from station.table.answers.options import OpenQuestion, Option
from station.table.characters import colours
from station.table.model.characters import TABLE
from station.table.model.names import with_names
from station.table.model.state import TableState
from station.table.model.transaction import Transaction
from station.table.model.wanted import Held, Landed, Play
from station.table.records import Box
from station.table.refusal import UNTIMELY, Refusal
from station.table.rolls import plays
from station.table.wanted import queue
from station.table.wanted.turns import turns_at
from vision.pieces import FACES

LIKELIEST = 3
MAX_STAND_IN_COLOURS = 4
SETTLED: dict[str, Any] = {"question": None, "doubt": None, "guesses": (), "emblem": None}

WHAT_IS_WRONG = {
    "cocked": "This {} is cocked. Throw it again, or tap its value.",
    "stacked": "This {} lies on another die. Throw it again, or tap its value.",
    "at the edge": "This {} is partly out of view. Throw it again, or tap its value.",
    "blurred": "This {} is blurred and cannot be read. Tap its value, or throw it again.",
    "logo": "This {} shows a symbol. What is it worth?",
    "another kind": "This looks like a {}, which the roll does not ask for. What is it?",
}

Asked = tuple[str, list[Option], list[Option]]


def open_questions(state: TableState) -> list[OpenQuestion]:
    """Oldest first."""
    found = [_about_held(state, held) for held in state.held.values()]
    for play in state.plays.values():
        asked = [_about_dice(play, like) for pile in (play.gathered, play.early) for like in _like_faces(pile)]
        found += [replace(each, audience=play.audience) for each in (*asked, *bowl_questions.about(state, play))]
    return sorted(found, key=lambda question: question.id)


def reply(tx: Transaction, command: commands.Reply) -> None:
    question = next((each for each in open_questions(tx.state) if each.id == command.question), None)
    if question is None:
        raise Refusal(f"question {command.question} is no longer open", UNTIMELY)
    tx.guard(question.audience, "answer a question about a secret roll")
    options = [*question.options, *question.more]
    by_reply = [option for option in options if option.reply == command.reply]
    chosen = by_reply or [option for option in options if option.label.casefold() == str(command.reply).casefold()]
    if isinstance(command.reply, dict) and question.otherwise:
        chosen = [Option("", "", partial(question.otherwise, command.reply))]
    if not chosen:
        raise Refusal(f"that is not one of the options; try {', '.join(each.reply for each in question.options)}")
    tx.describe("answer to a question", question.by)
    chosen[0].act(tx)


def _face(kind: str, value: int, usual_kind: str | None, act: Callable[[str, int, Transaction], None]) -> Option:
    shown = f"{value:02}" if kind == "d%" else str(value)
    return Option(shown if kind == usual_kind else f"{shown} on a {kind}", f"{kind}:{value}", partial(act, kind, value))


def _faces(kinds: Sequence[str]) -> Iterator[tuple[str, int]]:
    return ((kind, value) for kind in dict.fromkeys(kinds) for value in FACES.get(kind, ()))


def _like_faces(pile: Sequence[Landed]) -> list[list[Landed]]:
    """The dice in doubt, with those of one emblem together."""
    groups = defaultdict[object, list[Landed]](list)
    for die in (die for die in pile if die.question is not None):
        groups[(die.throw, die.emblem) if die.emblem else die.question].append(die)
    return list(groups.values())


def _about_dice(play: Play, like: list[Landed]) -> OpenQuestion:
    die, *twins = like
    need, pile = plays.awaited_throw(play), "early" if die in play.early else "gathered"
    need = need.then if need and need.then and pile == "early" else need
    wanted = sorted(need.kinds) if need and need.kinds else []
    kinds = [*([die.kind] if die.kind in wanted or not wanted else []), *(wanted or FACES), die.kind]

    def settle(kind: str | None, value: int, tx: Transaction, name: str | None = None) -> None:
        said: dict[int | None, Landed | None] = {die.question: None}
        if kind:
            said = {each.question: each.but(kind=kind, value=value, face=name, **SETTLED) for each in twins}
            said[die.question] = _confirmed(tx, die, kind, value, name)
        dice = tuple(filter(None, (said.get(each.question, each) for each in getattr(play, pile))))
        routing.proceed(tx, play.but(**{pile: dice}))

    def named(entry: dict[str, Any], tx: Transaction) -> None:
        try:
            (said,) = games.Throw(()).accept([{"kind": kinds[0], **entry}])
        except games.RuleError as error:
            raise Refusal(str(error)) from None
        settle(said.kind, said.value, tx, said.face)

    def option(kind: str, value: int, name: str | None = None) -> Option:
        if name:
            return Option(name, f"{kind}:{value}:{name}", partial(settle, kind, value, name=name))
        return _face(kind, value, kinds[0], settle)

    own = (die.kind, die.value, die.face) if die.face else (die.kind, die.value)
    guesses = sorted(dict.fromkeys([own, *die.guesses]), key=lambda face: face[0] != kinds[0])
    likely = guesses[:LIKELIEST]
    more = [option(*face) for face in _faces(kinds) if face not in likely]
    text = WHAT_IS_WRONG.get(die.doubt or "", "What does this {} show?").format(die.kind)
    return OpenQuestion(
        id=die.question or 0,
        type="die",
        text=text + (f" The answer also goes for {len(twins)} more like it." if twins else ""),
        options=[option(*face) for face in likely],
        more=[*more, Option("Not a die", "no die", partial(settle, None, 0))],
        dice=like,
        otherwise=named,
        by=play.against if die.side == "b" else play.by,
        reason=die.doubt,
        photo=die.picture,
        box=die.box,
    )


def _confirmed(tx: Transaction, die: Landed, kind: str, value: int, name: str | None) -> Landed:
    if (kind, value, name) != die.shown:
        die = die.but(kind=kind, value=value, face=name, source="typed", was=None if die.doubt == "logo" else die.value)
    tx.confirm(die, "question")
    return die.but(**SETTLED)


def _about_held(state: TableState, held: Held) -> OpenQuestion:
    text, options, more = ASKERS[held.reason](state, held)

    def releasing(option: Option) -> Option:
        def act(tx: Transaction) -> None:
            tx.remove(held)
            option.act(tx)

        return replace(option, act=act)

    ignore = Option("Ignore these dice", "ignore", lambda tx: tx.drop("ignored throw", held.by, held))
    return OpenQuestion(
        id=held.id,
        type=held.reason,
        text=text,
        options=[*map(releasing, options), *([] if held.reason in ("unexplained", "back") else [ignore])],
        more=[*map(releasing, more)],
        by=held.by,
        photo=held.photos[-1] if held.photos else None,
        box=held.spots[0] if held.spots else _around([*held.dice, *held.rival]),
        dice=held.dice,
        audience=held.audience,
    )


def _around(dice: Sequence[Landed]) -> Box | None:
    boxes = [die.box for die in dice if die.box]
    if not boxes:
        return None
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    return left, top, max(x + w for x, _, w, _ in boxes) - left, max(y + h for _, y, _, h in boxes) - top


def _unexplained(state: TableState, held: Held) -> Asked:
    beside = held.dice[-1]

    def settle(kind: str | None, value: int, tx: Transaction) -> None:
        like = beside if len({die.colour for die in held.dice}) == 1 else beside.but(colour=None, rgb=None)
        blank = SETTLED | {"confidence": None, "face": None, "tray_id": None}
        found = [like.but(kind=kind, value=value, source="typed", box=held.spots[0], **blank)] if kind else []
        if held.spots[1:]:
            routing.hold(
                tx, "unexplained", [*held.dice, *found], held.by, spots=held.spots[1:], left_tray=held.left_tray
            )
        elif held.photographed:
            routing.give_to(tx, held.by, [*held.dice, *found])
        else:
            routing.route(tx, [*held.dice, *found])

    need = turns_at(state).first(held.by).need
    kinds = sorted(need.kinds) if isinstance(need, games.Throw) and need.kinds else [beside.kind, *FACES]
    faces = [_face(*face, kinds[0], settle) for face in _faces(kinds)]
    if len(held.spots) <= held.left_tray:
        text = "A die left the tray here. Throw it again, or give its value."
        return text, [Option("Count the others", "no die", partial(settle, None, 0))], faces
    text = "Something here was not read. If it is a die, throw it again or give its value."
    return text, [Option("Not a die", "no die", partial(settle, None, 0))], faces


def _moved(state: TableState, held: Held) -> Asked:
    def option(dice: Sequence[Landed], reply: str) -> Option:
        label = ", ".join(f"{die.colour} {die.value}" for die in dice)
        return Option(label, reply, partial(routing.route, dice=[die.but(audience=held.audience) for die in dice]))

    if not held.rival:
        return "Was this a throw, or were the dice only moved?", [option(held.dice, "thrown")], []
    text = "A die that was lying there may have been moved. Which dice were thrown?"
    return text, [option(held.dice, "thrown"), option(held.rival, "others thrown")], []


def _back(state: TableState, held: Held) -> Asked:
    def count_in_secret(tx: Transaction) -> None:
        """A die that came late joins a secret roll of any dice."""
        last = tx.history.latest()
        if last and last.secret and last.params == plays.ANY and not any(die.question for die in held.dice):
            play = plays.from_roll(last)
            queue.settle(tx, play.emptied().but(gathered=(*play.dice, *held.dice)), "corrected")
        else:
            routing.roll_plainly(tx, None, held.dice)

    def count_in_public(tx: Transaction) -> None:
        dice = secret_dice.declare_public(tx, held.dice)
        tx.end_step()
        routing.route(tx, dice)

    options = [
        Option("Secret dice, come back", "back", lambda tx: None),
        Option("More dice of the secret roll", "secret", count_in_secret),
        Option("A new throw, for everyone to see", "public", count_in_public),
    ]
    return "These may be secret dice, so nobody else has seen them. What are they?", options, []


def _owner(state: TableState, held: Held) -> Asked:
    # Between two sets that are too alike, the answer is for this throw only.
    def settle(player: int | None, tx: Transaction) -> None:
        if not colours.claimed_by(state, held.dice):
            colours.claim(tx, player or TABLE, held.dice)
        if player:
            routing.give_to(tx, player, held.dice)
        else:
            routing.give(tx, turns_at(tx.state).for_unmarked(held.dice), held.dice)

    options = [Option(each.name, f"player:{each.name}", partial(settle, each.id)) for each in state.players]
    options.append(Option("Anyone's", "anyone", partial(settle, None)))
    these = f"is the {held.dice[0].colour} die" if len(held.dice) == 1 else f"are the {held.dice[0].colour} dice"
    return f"Whose {these}?", options, []


def _claim(state: TableState, held: Held) -> Asked:
    name = state.name(held.by)
    others = words.listed(each.name for each in colours.claimed_by(state, held.dice, but=held.by)) or "someone else"
    take, share = (partial(act, owner=held.by or TABLE, dice=held.dice) for act in (colours.take_over, colours.claim))
    options = [
        Option(f"It is {others}'s roll", "roll", partial(routing.route, dice=held.dice)),
        Option(f"They are {name}'s now", "take", take),
        Option(f"{name} has such dice too", "share", share),
    ]
    seen = words.listed(dict.fromkeys(str(die.colour) for die in held.dice))
    return f"These {seen} dice look like {others}'s. Is {name} claiming them?", options, []


def _sides(state: TableState, held: Held) -> Asked:
    opposed = (play for play in turns_at(state).waiting if (need := plays.awaited_throw(play)) and need.then)
    play, text = next((play for play in opposed if play.by == held.by), None), "Which dice are side A's?"
    if play is None:
        return text, [], []
    groups, options = colours.by_owner(state, held.dice), []
    for split in sides.possible_splits(state, play, groups):
        names = " and ".join(owner.label(state) for owner, side in split.items() if side == "a") or "neither"
        share = partial(routing.share_out, play=play, groups=groups, split=split)
        options.append(Option(words.sentence(names), f"a:{names}", share))
    return with_names(state, play, text), options, []


def _misfit(state: TableState, held: Held) -> Asked:
    if asked := _extra_dice(state, held):
        return asked
    turn = turns_at(state).first(held.by)
    need, options = turn.need if isinstance(turn.need, games.Throw) and turn.play.secret <= held.secret else None, []

    def use(stand_ins: dict[str, str], tx: Transaction) -> None:
        if wanted := state.wanted.get(turn.play.wanted or 0):
            tx.put(wanted.but(stand_ins=wanted.stand_ins | stand_ins))
        routing.proceed(
            tx, typed.start_over(tx, turn, "replaced dice").with_pile(routing.recoloured(held.dice, stand_ins))
        )

    if need and need.dice and plays.lacking(need, held.dice) == ():
        options.append(Option("Use these instead" if turn.pile else "Use these", "instead", partial(use, {})))
    elif need and need.by_colour:
        for stand_ins in _stand_ins(need, held.dice):
            label = ", ".join(f"{seen} is {meant}" for seen, meant in stand_ins.items())
            options.append(Option(label.capitalize(), label, partial(use, stand_ins)))
    options.append(_adding_up(held))
    return f"These dice do not fit: {with_names(state, turn.play, held.problem)}. Throw again, or choose.", options, []


def _adding_up(held: Held) -> Option:
    return Option("Just add them up", "plain", partial(routing.roll_plainly, by=held.by, dice=held.dice))


def _extra_dice(state: TableState, held: Held) -> Asked | None:
    turn = turns_at(state).taking(held.by, plays.entries(held.dice))
    meanings = extra_dice.meanings(turn, held.dice) if turn.play.secret <= held.secret else []
    options = [
        Option(each.label, each.name, partial(routing.proceed, play=extra_dice.taken_as(each, turn, held.dice)))
        for each in meanings
    ]
    text = f"That is more dice than {turn.play.label or 'the roll'} asked for. What do they mean?"
    return (text, [*options, _adding_up(held)], []) if options else None


def _stand_ins(need: games.Throw, dice: Sequence[Landed]) -> Iterator[dict[str, str]]:
    """The ways in which the colours that landed could play the parts of those that the rules name."""
    seen = list(dict.fromkeys(die.colour for die in dice if die.colour))
    named = list(dict.fromkeys(group.colour for group in need.dice if group.count and group.colour))
    # A colour that the rules name plays itself, and one that suits "not white" may stay as it is.
    parts = [[colour] if colour in named else [colour if "not " in n else n for n in named] for colour in seen]
    for meant in product(*parts) if len(seen) <= MAX_STAND_IN_COLOURS else ():
        stand_ins = {was: now for was, now in zip(seen, meant, strict=True) if was != now}
        if stand_ins and plays.lacking(need, routing.recoloured(dice, stand_ins)) == ():
            yield stand_ins


ASKERS: dict[str, Callable[[TableState, Held], Asked]] = {
    "unexplained": _unexplained,
    "moved": _moved,
    "back": _back,
    "owner": _owner,
    "claim": _claim,
    "sides": _sides,
    "misfit": _misfit,
}
