from station.table.answers.bowl import LOOKS_EMPTY
from station.table.inputs import Place
from station.views import awaiting
from tests.support.tables import BLACK, NEUTRAL, RED, reading
from vision.spheres.values import Problem, Trouble

RED_OR_NEUTRAL = (0.45, 0.55, 0.0)
NOTHING = reading("", problems=(Problem(Trouble.EMPTY, "No spheres are to be seen."),))


def start(table, skill=1, against=1, players=("Ann", "Bo")):
    table.start("precious-fluid", "conflict", *players, skill=skill, against=against)


def test_taught_owners_are_put_on_their_players_sides(table):
    start(table)
    assert awaiting.awaited(table.state).place is Place.BOWL
    (roll,) = table.bowl(reading("bo ann", (0, 1, NEUTRAL, RED)))
    assert (roll.outcome["winner"], [sphere.side for sphere in roll.bowl.spheres]) == ("a", ["b", "a"])
    assert (roll.bowl.contacts[0].won_by, roll.photos[0].name) == (1, roll.bowl.photo)


def test_owners_are_put_on_sides_by_their_numbers(table):
    start(table, 1, 2, players=())
    (roll,) = table.bowl(reading("blue blue yellow", (1, 2, BLACK, RED)))
    assert roll.outcome["winner"] == "b"


def test_owners_with_equal_numbers_are_asked_about_once(table):
    start(table, players=())
    assert table.bowl(reading("blue yellow", (0, 1, BLACK, RED))) == []
    assert table.tap("yellow")[0].outcome["winner"] == "b"
    assert table.bowl(reading("yellow blue", (0, 1, BLACK, RED)))[0].outcome["winner"] == "a"


def test_a_doubt_that_could_change_the_winner_is_one_tap(table):
    start(table)
    assert table.bowl(reading("Ann Bo", (0, 1, RED_OR_NEUTRAL, BLACK))) == []
    question = table.question
    assert question.text == "What colour is the left-hand sphere (Ann) where these two touch?"
    assert (question.type, question.point, question.sphere["centre"]) == ("contact", (140, 200), (100, 200))
    assert table.tap("Neutral")[0].outcome["winner"] == "a"


def test_a_doubt_that_could_not_is_not_asked(table):
    start(table, 2, 1)
    contacts = [(0, 2, RED, NEUTRAL), (1, 2, RED, NEUTRAL), (0, 1, RED_OR_NEUTRAL, BLACK)]
    assert table.bowl(reading("Ann Ann Bo", *contacts))[0].outcome["successes_a"] == 2


def test_a_tie_is_raised_recounted_and_corrected(table):
    start(table)
    table.bowl(reading("Ann Bo", (0, 1, RED, RED)))
    assert [button.command["answer"] for button in table.view.awaiting[0].options] == ["raise", "pass"]
    assert awaiting.awaited(table.state).place is Place.BOWL
    table.answer("pass", player="Ann")
    table.answer("raise", player="Bo")
    (roll,) = table.bowl(reading("Ann Bo Bo", (0, 1, RED, RED), (0, 2, RED, BLACK)))
    assert (roll.outcome["winner"], roll.outcome["raises_b"]) == ("b", 1)
    assert table.bowl(reading("Ann Bo", (0, 1, RED, NEUTRAL))) == []  # the raised sphere was only taken out

    (corrected,) = table.send("correct-contact", roll=1, contact=1, end="b", colour="neutral")
    assert (corrected.revision, corrected.outcome["winner"]) == (2, "a")
    assert (corrected.bowl.spheres, corrected.photos) == (roll.bowl.spheres, roll.photos)


def test_reading_the_bowl_again_revises_its_roll_and_never_doubles_it(table):
    start(table)
    table.bowl(reading("Ann Bo", (0, 1, RED, NEUTRAL)))
    assert table.bowl(reading("Ann Bo", (0, 1, RED, NEUTRAL)), again=True) == []
    assert table.bowl(reading("Ann"), again=True) == []
    for colour, winner in ((BLACK, "b"), (NEUTRAL, "a")):
        (revised,) = table.bowl(reading("Ann Bo", (0, 1, RED, colour)), again=True)
        assert (revised.id, revised.change, revised.outcome["winner"]) == (1, "corrected", winner)

    table.send("correct-contact", roll=1, contact=0, end="b", colour="black")
    assert table.bowl(reading("Ann Bo", (0, 1, RED, NEUTRAL)), again=True) == []  # a person's word stands

    start(table)  # spheres that were rolled before their check was started
    assert table.bowl(reading("Ann Bo", (0, 1, RED, BLACK)), again=True)[0].id == 2


def test_a_roll_that_was_taken_for_emptying_counts_when_read_again(table):
    start(table)
    table.bowl(reading("Ann Bo", (0, 1, RED, RED)))
    table.answer("raise")
    table.answer("pass")
    table.bowl(reading("Ann Ann Bo", (1, 2, RED, NEUTRAL)))
    assert table.bowl(reading("Ann Bo", (0, 1, RED, BLACK))) == []
    assert "Read again" in table.view.notices[0]
    assert table.bowl(reading("Ann Bo", (0, 1, RED, BLACK)), again=True)[0].id == 2


def test_a_bowl_that_cannot_be_played_says_why_and_can_be_counted_anyway(table):
    start(table)
    assert table.bowl(reading("Ann Ann", (0, 1, RED, NEUTRAL))) == []
    assert "2 of Ann's, but the roll is 1 against 1" in table.question.text
    assert [each.label for each in table.question.options] == ["Ignore it"]
    dice = Problem(Trouble.FOREIGN, "There is a die in the bowl. Take it out.", (5, 5, 9, 9))
    assert table.bowl(reading("Ann Bo", (0, 1, RED, NEUTRAL), problems=(dice,))) == []
    assert (table.question.text, table.question.box, table.question.photo.name) == (dice.message, dice.box, "000002")
    assert table.tap("Count it anyway")[0].outcome["winner"] == "a"


def test_emptying_the_bowl_is_no_question_and_ends_one_about_a_roll_that_could_not_be_played(table):
    start(table)
    table.bowl(reading("Ann", problems=(Problem(Trouble.MISSING, "Roll in the rest."),)))
    assert table.bowl(NOTHING) == []
    assert (table.view.questions, table.state.plays, table.view.notices) == ([], {}, [LOOKS_EMPTY])
    table.bowl(NOTHING, again=True)
    assert table.question.draft.bowl.spheres == ()
    table.tap("Ignore it")

    table.bowl(reading("Ann Bo", (0, 1, RED_OR_NEUTRAL, BLACK)))
    table.bowl(NOTHING)
    assert [each.label for each in table.question.options] == ["Neutral", "Red", "Black"]
    assert table.tap("Red")[0].outcome["winner"] == "b"
    table.bowl(NOTHING)  # the bowl is nudged between rounds
    assert table.view.questions == []


def test_a_bowl_can_be_typed(table):
    start(table)
    contact = {"a": 0, "b": 1, "a_colour": "black", "b_colour": "red"}
    (roll,) = table.answer({"spheres": [{"owner": "b"}, {"owner": "a"}], "contacts": [contact]})
    assert (roll.outcome["winner"], roll.bowl.photo) == ("b", None)
