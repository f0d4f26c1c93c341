"""The throw cycle. Outside WATCHING there is a *pending* rest: new dice that have been read, but not yet reported."""

from enum import Enum, auto


class Phase(Enum):
    WATCHING = auto()
    SETTLING = auto()  # the whole tray was in view; it remains to be seen that the dice have stopped
    COVERED = auto()  # a hand or a cup may be hiding more dice
    DISTURBED = auto()  # a pending die has moved or gone under a hand; the next reading will tell which


class Cue(Enum):
    LANDED = auto()  # a reading shows new dice, with the whole tray in view
    HALF_SEEN = auto()  # a reading shows new dice, with part of the tray covered
    NOTHING_NEW = auto()  # a reading shows none, with the whole tray in view
    WAITED = auto()  # the pending dice have lain still for long enough
    COLLECTED = auto()  # they were at rest, and a hand, a jolt or a cut in the film has ended that
    SHIFTED = auto()  # one of them is no longer as it was


class Action(Enum):
    HOLD = auto()  # the reading becomes the pending rest
    REPORT = auto()  # the pending rest is reported, and becomes the baseline
    NOTE = auto()  # the reading becomes the baseline, and any pending rest is dropped
    WAIT = auto()


TRANSITIONS: dict[tuple[Phase, Cue], tuple[Action, Phase]] = {
    (Phase.WATCHING, Cue.LANDED): (Action.HOLD, Phase.SETTLING),
    (Phase.WATCHING, Cue.HALF_SEEN): (Action.HOLD, Phase.COVERED),
    (Phase.WATCHING, Cue.NOTHING_NEW): (Action.NOTE, Phase.WATCHING),
    (Phase.SETTLING, Cue.LANDED): (Action.HOLD, Phase.SETTLING),
    (Phase.SETTLING, Cue.HALF_SEEN): (Action.HOLD, Phase.COVERED),
    (Phase.SETTLING, Cue.NOTHING_NEW): (Action.NOTE, Phase.WATCHING),
    (Phase.SETTLING, Cue.WAITED): (Action.REPORT, Phase.WATCHING),
    (Phase.SETTLING, Cue.COLLECTED): (Action.REPORT, Phase.WATCHING),
    (Phase.SETTLING, Cue.SHIFTED): (Action.WAIT, Phase.DISTURBED),
    (Phase.COVERED, Cue.LANDED): (Action.HOLD, Phase.SETTLING),
    (Phase.COVERED, Cue.HALF_SEEN): (Action.HOLD, Phase.COVERED),
    (Phase.COVERED, Cue.NOTHING_NEW): (Action.NOTE, Phase.WATCHING),
    (Phase.COVERED, Cue.WAITED): (Action.REPORT, Phase.WATCHING),
    (Phase.COVERED, Cue.COLLECTED): (Action.REPORT, Phase.WATCHING),
    (Phase.COVERED, Cue.SHIFTED): (Action.WAIT, Phase.DISTURBED),
    (Phase.DISTURBED, Cue.LANDED): (Action.HOLD, Phase.SETTLING),
    (Phase.DISTURBED, Cue.HALF_SEEN): (Action.HOLD, Phase.COVERED),
    (Phase.DISTURBED, Cue.NOTHING_NEW): (Action.NOTE, Phase.WATCHING),
    (Phase.DISTURBED, Cue.COLLECTED): (Action.REPORT, Phase.WATCHING),
}
