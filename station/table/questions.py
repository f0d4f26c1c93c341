"""What the table asks, and what each reply does. A question is derived from the state, so it cannot go stale."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from station import games
from station.games import words
from station.table import bowl_questions, claims, commands, discards, owners, plays, routing, sides
from station.table.names import named
from station.table.options import OpenQuestion, Option
from station.table.records import Box
from station.table.refusal import UNTIMELY, Refusal
from station.table.state import Held, Landed, PendingRoll, TableState
from station.table.transaction import Transaction
from station.table.turns import Turns
from vision.dice.values import FACES

LIKELIEST = 3
MAX_STAND_IN_COLOURS = 4

WHAT_IS_WRONG = {
    "cocked": "This {} is cocked. Throw it again, or tap its value.",
    "stacked": "This {} lies on another die. Throw it again, or tap its value.",
    "at the edge": "This {} is partly out of view. Throw it again, or tap its value.",
    "blurred": "This {} is blurred and cannot be read. Tap its value, or throw it again.",
    "logo": "This {} shows a symbol. What is it worth?",
    "another kind": "This looks like a {}, which the roll does not ask for. What is it?",
}


def open_questions(state: TableState) -> list[OpenQuestion]:
    """Oldest first. Each option acts on this same state."""
    found = [replace(_about_held(state, held), secret=held.secret) for held in state.held]
    for play in state.plays:
        asked = [_about_die(play, die) for die in [*play.gathered, *play.early] if die.question is not None]
        asked += bowl_questions.about(state, play) if play.open_bowl else []
        found += [replace(question, secret=play.secret) for question in asked]
    return sorted(found, key=lambda question: question.id)


def reply(tx: Transaction, command: commands.Reply) -> None:
    question = next((each for each in open_questions(tx.state) if each.id == command.question), None)
    if question is None:
        raise Refusal(f"question {command.question} is no longer open", UNTIMELY)
    tx.guard(question.secret, "answer a question about a secret roll")
    tx.secret_dice = question.secret
    options = [*question.options, *question.more]
    by_reply = [option for option in options if option.reply == command.reply]
    chosen = by_reply or [option for option in options if option.label.casefold() == str(command.reply).casefold()]
    if not chosen:
        raise Refusal(f"that is not one of the options; try {', '.join(each.reply for each in question.options)}")
    chosen[0].act(tx)


def _face(kind: str, value: int, usual_kind: str | None, act: Callable[[str, int, Transaction], None]) -> Option:
    shown = f"{value:02}" if kind == "d%" else str(value)
    return Option(shown if kind == usual_kind else f"{shown} on a {kind}", f"{kind}:{value}", partial(act, kind, value))


def _faces(kinds: Sequence[str]) -> Iterator[tuple[str, int]]:
    return ((kind, value) for kind in dict.fromkeys(kinds) for value in FACES.get(kind, ()))


def _about_die(play: PendingRoll, die: Landed) -> OpenQuestion:
    need = plays.awaited_throw(play)
    need = need.then if need and need.then and die in play.early else need
    wanted = sorted(need.kinds) if need and need.kinds else []
    kinds = [*([die.kind] if die.kind in wanted or not wanted else []), *(wanted or FACES), die.kind]

    def settle(kind: str | None, value: int, tx: Transaction) -> None:
        pile = play.early if die in play.early else play.gathered
        at = pile.index(die)
        pile[at : at + 1] = [_confirmed(tx, die, kind, value)] if kind else []
        routing.proceed(tx, play)

    guesses = sorted(dict.fromkeys([(die.kind, die.value), *die.guesses]), key=lambda face: face[0] != kinds[0])
    likely = guesses[:LIKELIEST]
    more = [_face(*face, kinds[0], settle) for face in _faces(kinds) if face not in likely]
    return OpenQuestion(
        id=die.question or 0,
        type="die",
        text=WHAT_IS_WRONG.get(die.doubt or "", "What does this {} show?").format(die.kind),
        options=[_face(*face, kinds[0], settle) for face in likely],
        more=[*more, Option("Not a die", "no die", partial(settle, None, 0))],
        player=play.opponent if die.side == "b" else play.player,
        reason=die.doubt,
        photo=next((photo for photo in play.photos if photo.name == die.photo), None),
        box=die.box,
    )


def _confirmed(tx: Transaction, die: Landed, kind: str, value: int) -> Landed:
    tx.confirm(die, kind, value, "question")
    if (kind, value) != (die.kind, die.value):
        die = die.but(kind=kind, value=value, source="typed", was=die.value)
    return die.but(question=None, doubt=None, guesses=())


def _about_held(state: TableState, held: Held) -> OpenQuestion:
    asks = {
        "unexplained": _unexplained,
        "moved": _moved,
        "owner": _owner,
        "sides": _sides,
        "misfit": _misfit,
        "claim": _claim,
    }
    text, options, more = asks[held.reason](state, held)
    if held.reason != "unexplained":
        ignored = partial(discards.keep, what="ignored throw", player=held.player, held=[held])
        options.append(Option("Ignore these dice", "ignore", lambda tx: ignored(tx.state)))

    def releasing(option: Option) -> Option:
        def act(tx: Transaction) -> None:
            tx.state.held.remove(held)
            option.act(tx)

        return Option(option.label, option.reply, act)

    return OpenQuestion(
        id=held.question,
        type=held.reason,
        text=text,
        options=[*map(releasing, options)],
        more=[*map(releasing, more)],
        player=held.player,
        photo=held.photos[-1] if held.photos else None,
        box=held.spots[0] if held.spots else _around([*held.dice, *held.rival]),
        dice=held.dice,
    )


Asked = tuple[str, list[Option], list[Option]]


def _around(dice: Sequence[Landed]) -> Box | None:
    boxes = [die.box for die in dice if die.box]
    if not boxes:
        return None
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    return left, top, max(x + w for x, _, w, _ in boxes) - left, max(y + h for _, y, _, h in boxes) - top


def _unexplained(state: TableState, held: Held) -> Asked:
    beside = held.dice[-1]

    def settle(kind: str | None, value: int, tx: Transaction) -> None:
        colours = {die.colour for die in held.dice}
        like = beside if len(colours) == 1 else beside.but(colour=None, rgb=None)
        blank = {"confidence": None, "doubt": None, "question": None, "guesses": ()}
        found = [like.but(kind=kind, value=value, source="typed", box=held.spots[0], **blank)] if kind else []
        if held.spots[1:]:
            routing.hold(tx, "unexplained", [*held.dice, *found], held.photos, spots=held.spots[1:], player=held.player)
        elif held.photographed:
            routing.give_to(tx, held.player, [*held.dice, *found], held.photos)
        else:
            routing.route(tx, [*held.dice, *found], held.photos)

    need = plays.awaited_throw(Turns(state).first(held.player).play)
    kinds = sorted(need.kinds) if need and need.kinds else [beside.kind, *FACES]
    faces = [_face(*face, kinds[0], settle) for face in _faces(kinds)]
    text = "Something here was not read. If it is a die, throw it again or give its value."
    return text, [Option("Not a die", "no die", partial(settle, None, 0))], faces


def _moved(state: TableState, held: Held) -> Asked:
    def option(dice: list[Landed], reply: str) -> Option:
        label = ", ".join(f"{die.colour} {die.value}" for die in dice)
        return Option(label, reply, partial(routing.route, dice=dice, photos=held.photos))

    if not held.rival:
        return "Was this a throw, or were the dice only moved?", [option(held.dice, "thrown")], []
    text = "A die that was lying there may have been moved. Which dice were thrown?"
    return text, [option(held.dice, "thrown"), option(held.rival, "others thrown")], []


def _owner(state: TableState, held: Held) -> Asked:
    # Between two sets that are too alike, or for a colour that the rules ask for, the answer is for this throw only.
    anybodys = routing.named_by_rules(state, held.dice)
    telling = [die for die in held.dice if die not in anybodys]
    unclaimed = bool(telling) and not owners.claimed_by(state, telling)

    def settle(name: str | None, tx: Transaction) -> None:
        if unclaimed and (player := state.player(name)):
            owners.claim(tx, player, telling)
        elif unclaimed:
            state.shared_colours = [*state.shared_colours, *owners.sets_of(telling)][-owners.MAX_SETS :]
        routing.give_to(tx, name, held.dice, held.photos)

    options = [Option(each.name, f"player:{each.name}", partial(settle, each.name)) for each in state.players]
    options.append(Option("Anyone's", "anyone", partial(settle, None)))
    these = f"is the {held.dice[0].colour} die" if len(held.dice) == 1 else f"are the {held.dice[0].colour} dice"
    return f"Whose {these}?", options, []


def _claim(state: TableState, held: Held) -> Asked:
    claimant = state.player(held.player)
    others = words.listed(each.name for each in owners.claimed_by(state, held.dice, but=claimant)) or "someone else"
    options = [Option(f"It is {others}'s roll", "roll", partial(routing.route, dice=held.dice, photos=held.photos))]
    if claimant:
        take, share = (partial(act, claimant=claimant, dice=held.dice) for act in (claims.take_over, claims.finish))
        options.append(Option(f"They are {claimant.name}'s now", "take", take))
        options.append(Option(f"{claimant.name} has such dice too", "share", share))
    colours = words.listed(dict.fromkeys(str(die.colour) for die in held.dice))
    return f"These {colours} dice look like {others}'s. Is {held.player} claiming them?", options, []


def _sides(state: TableState, held: Held) -> Asked:
    play = plays.foremost(state)
    need, groups = plays.awaited_throw(play), owners.by_owner(state, held.dice)
    options = []
    for split in sides.possible_splits(state, play, need, groups) if need else ():
        names = " and ".join(owner.label for owner, side in split.items() if side == "a") or "neither"
        act = partial(routing.give_sides, play=play, groups=groups, split=split, photos=held.photos)
        options.append(Option(names[0].upper() + names[1:], f"a:{names}", act))
    return named("Which dice are side A's?", play.player, play.opponent), options, []


def _misfit(state: TableState, held: Held) -> Asked:
    turn = Turns(state).first(held.player)
    play, need = turn.play, turn.need if isinstance(turn.need, games.Throw) else None
    options = []

    def use(stand_ins: dict[str, str], tx: Transaction) -> None:
        if armed := state.armed_for(play):
            armed.stand_ins |= stand_ins
        if plays.sure(turn.pile):
            discards.keep(state, "replaced dice", held.player, roll=play.roll, plays=[play.model_copy(deep=True)])
        if turn.side == "b" and play.opponent is None and held.player != play.player:
            play.opponent = held.player
        turn.pile[:] = [die.but(side=turn.side) for die in _recoloured(held.dice, stand_ins)]
        plays.keep_photos(play, held.photos)
        routing.proceed(tx, play)

    if need and need.dice and plays.lacking(need, held.dice) == ():
        options.append(Option("Use these instead" if turn.pile else "Use these", "instead", partial(use, {})))
    elif need and need.by_colour:
        for stand_ins in _stand_ins(need, held.dice):
            label = ", ".join(f"{seen} is {meant}" for seen, meant in stand_ins.items())
            options.append(Option(label.capitalize(), label, partial(use, stand_ins)))
    plainly = partial(routing.roll_plainly, player=held.player, dice=held.dice, photos=held.photos)
    options.append(Option("Just add them up", "plain", plainly))
    problem = held.problem if play.game == "dice" else named(held.problem, play.player, play.opponent)
    return f"These dice do not fit: {problem}. Throw again, or choose.", options, []


def _stand_ins(need: games.Throw, dice: Sequence[Landed]) -> Iterator[dict[str, str]]:
    """The ways in which the colours that landed could play the parts of those that the rules name."""
    seen = list(dict.fromkeys(die.colour for die in dice if die.colour))
    named = list(dict.fromkeys(group.colour for group in need.dice if group.count and group.colour))
    # A colour that the rules name plays itself, and one that suits "not white" may stay as it is.
    parts = [[colour] if colour in named else [colour if "not " in n else n for n in named] for colour in seen]
    for meant in product(*parts) if len(seen) <= MAX_STAND_IN_COLOURS else ():
        stand_ins = {was: now for was, now in zip(seen, meant, strict=True) if was != now}
        if stand_ins and plays.lacking(need, _recoloured(dice, stand_ins)) == ():
            yield stand_ins


def _recoloured(dice: Sequence[Landed], stand_ins: dict[str, str]) -> list[Landed]:
    return [die.but(colour=stand_ins.get(die.colour or "", die.colour)) for die in dice]
