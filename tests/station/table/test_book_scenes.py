"""A conflict from each book, from start to end at the table. No number is typed that an earlier step produced."""

RED_WINS = [{"value": 5, "colour": "red"}, {"value": 2, "colour": "white"}]
WHITE_WINS = [{"value": 2, "colour": "red"}, {"value": 5, "colour": "white"}]


def dice(white, mag=()):
    return [{"value": value, "colour": colour} for colour, faces in (("white", white), ("red", mag)) for value in faces]


def follow(table, label, **changes):
    """Tap one of the last roll's offers of another check."""
    (command,) = [dict(offer.command) | changes for offer in table.view.offers if offer.label == label]
    return table.send(command.pop("type"), **command)


def test_daemons_a_chase_a_blow_and_a_healing(table):
    chase = {"opponent": "Villager", "ability": 12, "against_ability": 14, "against": 4, "chase": True}
    table.play("daemons conflict", "Kalinia", [6, 3, 1], ability=12)
    assert table.play("daemons opposed", "Kalinia", [1, 2, 4], [1, 2, 3, 4], dice=3, **chase).outcome["winner"] is None
    table.answer([2, 5, 4])
    (escape,) = table.answer([1, 2, 3, 4])
    assert (escape.outcome["degree_a"], escape.outcome["winner"]) == ("special", "a")  # she regained the initiative

    table.play("daemons damage", "Villager", [6, 5, 4], blood=10, dice=3)
    table.play("daemons strife", "Kalinia", [1, 2, 3], opponent="Villager")
    brawl = table.play(
        "daemons opposed",
        "Kalinia",
        [6, 5, 4],
        [6, 5, 4, 1],
        opponent="Villager",
        ability=12,
        dice=3,
        strife_boost=11,
        against_ability=10,
        against=3,
    )
    assert (brawl.outcome["success_a"], len(brawl.dice)) == (True, 7)  # the villager's Wound adds a die
    table.play("daemons heal", "Kalinia", [3], opponent="Villager", ability=9)
    assert table.counters("Kalinia") == {"Experience": str(3 + 3 + 3 + 3 + 1 + 10), "Strife": "12"}
    assert table.counters("Villager") == {"Experience": "12", "Wounds": "0"}


def test_elfworld_life_is_lost_and_spent(table):
    table.play("elfworld hostless", "Ann", [4], life=100)
    blow = table.play("elfworld action", "Ann", [1, 1, 1, 1, 1], [7], target="easy", life=5, large=True)
    assert blow.outcome == {"total": 9, "success": True, "life_spent": 5}
    table.play("elfworld hostless", "Ann", [4])
    assert table.counters("Ann") == {"Life": "87"}
    table.play("elfworld contest", "Ann", [3, 4], [9], opponent="Bo", keep=2, life=2, against_keep=1, against_life=1)
    assert (table.counters("Ann"), table.counters("Bo")) == ({"Life": "85"}, {"Life": "99"})


def test_scattershot_a_friend_helps_and_the_rest_is_bought(table):
    table.play("scattershot action", "Bo", [1, 1], rating=18)
    table.send("set-counter", player="Bo", counter="Experience dice", value=3)
    miss = table.play("scattershot action", "Ann", [9, 8], rating=10)
    assert table.play("scattershot experience", "Bo", [4]).outcome["mib"] == -3
    table.send("correct", roll=miss.id, answers=[[9, 7]])
    (bought,) = follow(table, "Buy success with two complications")
    assert (bought.outcome["mib"], bought.outcome["result"]) == (0, "success")
    assert table.counters("Bo") == {"Experience dice": "2"}


def test_tooth_and_claw_a_chase_a_display_a_fight_and_a_meal(table):
    table.play("tooth-and-claw dinosaur", "Rex", size="huge")
    table.play("tooth-and-claw dinosaur", "Tiny", size="tiny")
    table.play("tooth-and-claw opposed", "Rex", [1, 4], [1, 2, 3], opponent="Tiny", dice=2, against=3)
    table.take("keep three bonus dice, having escaped or survived")
    table.answer([1, 2])
    (caught,) = table.answer([1, 4, 4, 5, 6, 6])  # her three dice, and the three kept
    assert (caught.outcome["winner"], table.counters("Tiny")["Bonus dice"]) == ("a", "0")

    display = table.play("tooth-and-claw display", "Rex", [1, 2, 3], 2, [1, 5], [1], dice=3, attackers=[2, 1])
    assert (display.outcome["shares"], display.outcome["cowed"]) == ([2, 1], [1])
    table.take("keep one bonus die from attacker 1")
    fight = {"opponent": "Tiny", "dice": 2, "against": 1, "defence": "survive"}
    table.play("tooth-and-claw combat", "Rex", [1, 2, 3, 4], [5], spend=1, **fight)
    table.take("four wounds, Speed dice first")
    assert [table.counters("Tiny")[f"{kind} dice"] for kind in ("Speed", "Stamina")] == ["0/1", "4/7"]
    table.play("tooth-and-claw combat", "Rex", [1, 2, 3, 4, 5], [6], **fight | {"dice": 5})
    table.take("five wounds, Stamina dice first")
    assert (table.counters("Tiny")["Stamina"], table.counters("Rex")["Stamina dice"]) == ("0/1", "2/3")
    table.play("tooth-and-claw feeding", "Rex", [1, 2], dice=2)
    table.take("regain 2 for Stamina")
    assert table.counters("Rex")["Stamina dice"] == "3/3"


def test_excelsior_the_books_bank_then_merge_feeds_an_opposed_roll(table):
    table.send("add-player", player="Ann")
    table.send("set-counter", player="Ann", game="excelsior", counter="Edge", value=4)
    ten = table.play("excelsior action", "Ann", dice([6, 5, 5, 5, 5, 4, 4, 3, 1, 1]), "bank-merge", dice=10)
    assert (ten.outcome["notation"], ten.outcome["pool"]) == ("0(5|5)", {"face": 4, "count": 2, "mag": 0})
    table.take("spend 1 Edge")
    duel = table.play(
        "excelsior opposed",
        "Bo",
        dice([6, 6, 2, 2]),
        dice([4, 1], [3]),
        "bank",
        2,
        opponent="Ann",
        dice=4,
        against=2,
        against_mag=1,
        spare_sets=True,
    )
    assert (duel.outcome["style_b"], duel.outcome["winner"]) == (3, "b")
    table.take("spend 1 Edge")
    assert (table.counters("Ann"), table.counters(None)) == ({"Edge": "2"}, {"Narrator's Edge": "2"})
    assert table.counters("Bo") == {"Momentum pool": "Face 2, Dice 2"}


def test_blood_songs_a_round_of_spell_and_spear(table):
    for singer in ("Ann", "Bo"):
        table.play("blood-songs singer", singer, sphere=3, spirit=4, blood=2)
        table.play("blood-songs actions", singer, [2, 4, 6, 1], sphere=3, spirit=4)
    table.play("blood-songs spell", "Ann", [2, 2, 2, 1, 1], [1, 1, 1], blood=2, song=2, blood_points=1, against=3)
    table.take("spend one blood point")
    spear = {"sphere": 3, "weapon": 2, "against": 1}
    table.play("blood-songs attack", "Bo", [2, 2, 2, 1, 1], [2], opponent="Ann", defends=True, **spear)
    table.take("2 Sphere damage")
    table.play("blood-songs attack", "Ann", [1, 1, 2], [2], opponent="Bo", **spear)  # two dice fewer
    assert table.counters("Ann") == {
        "Blood Pool": "22/23",
        "Sphere lost": "2/3",
        "Spirit lost": "0/4",
        "Actions left": "0",
    }
    assert table.counters("Bo")["Actions left"] == "3"


def test_foul_blood_the_volcano_builds_to_an_eruption(table):
    table.send("add-player", player="Bo")
    table.play("foul-blood psyche", "Ann", RED_WINS, RED_WINS)
    assert table.play("foul-blood volcano", "Ann").outcome == {"volcano": 3, "event": "outburst"}
    follow(table, "Aim the outburst", players=["Bo"])
    for answer in ("blood", WHITE_WINS):
        table.answer(answer, player="Bo")
    table.play("foul-blood volcano", "Ann")
    assert table.play("foul-blood volcano", "Ann", direction="down").outcome == {"volcano": 3, "event": None}
    assert table.play("foul-blood psyche", "Ann", *[RED_WINS] * 4).outcome["event"] == "eruption"
    follow(table, "Everyone rolls for the eruption")
    assert {each.player for each in table.view.awaiting if each.check == "eruption"} == {"Bo", "Ann"}
    for answer in (RED_WINS, WHITE_WINS):
        for patient in ("Ann", "Bo"):
            table.answer(answer, player=patient)
    assert "eruption" not in [each.check for each in table.view.awaiting]
    assert table.counters("Ann") == {"Psyche": "3/10", "Volcano": "0/6", "Blood": "9/10"}
    assert table.counters("Bo") == {"Blood": "8/10", "Psyche": "9/10"}


def test_fivefold_a_bruiser_fells_a_wizzer(table):
    table.play("fivefold character", "Dorf", survive=4)
    table.play("fivefold character", "Nome", survive=3)
    table.play("fivefold spell", "Nome", [1, 2], dice=2, base=1, damage=3)
    table.take("2 blowback")
    table.play("fivefold opposed", "Nome", [5, 5], [1], opponent="Dorf", dice=2, against=1, against_bruiser=True)
    table.take("1 damage")
    table.play("fivefold opposed", "Dorf", [5], [1], opponent="Nome", dice=1, against=1, weapon=2, bruiser=True)
    table.take("4 damage")
    assert (table.counters("Dorf"), table.counters("Nome")) == ({"Hit Points": "7/8"}, {"Hit Points": "0/6"})


def test_supercity_a_blow_costs_body_and_the_rounds_attack(table):
    throws = {"Privateer": [6, 5, 1], "Air Raid": [2, 2, 2], "Phoenix Song": [6, 6], "Red Volcano": [6]}
    for name in throws:
        table.send("add-player", player=name)
    asked = [{"name": name, "params": {"action": len(faces)}} for name, faces in reversed(throws.items())]
    table.send("request", request="round", game="supercity", check="countdown", players=asked)
    for name, faces in throws.items():
        table.answer(faces, player=name)
    assert [row.name for row in table.view.boards[0].rows] == list(throws)
    table.send("set-counter", player="Red Volcano", counter="Body", maximum=3)
    table.play("supercity opposed", "Phoenix Song", [4, 3, 3, 3], [4, 4, 4], opponent="Red Volcano", dice=4, against=3)
    table.take("lose 1 Body")
    assert table.counters("Red Volcano") == {"Attack left": "0/1", "Body": "2/3"}
    assert [table.counters(name)["Attack left"] for name in ("Phoenix Song", "Air Raid")] == ["0/1", "1/1"]


def test_ubel_they_each_trait_keeps_its_own_score(table):
    table.play("ubel-they trait", "Grof", [2], trait="courage", score=3)
    table.play("ubel-they trait", "Grof", [5], trait="will", score=4)
    assert table.play("ubel-they trait", "Grof", [2], trait="courage").summary == "Courage drops to 1"
    table.play("ubel-they action", "Grof", [6, 5], dice=2, difficulty=9)
    table.play("ubel-they hero-points", "Grof", [4])
    assert table.counters("Grof") == {"Courage": "1", "Will": "4", "Hero Points": "4"}


def test_vesuvius_the_books_race_is_one_line_and_its_ranks_stay_swapped(table):
    for name in ("Andy", "Bob"):
        table.send("add-player", player=name)
    field = (
        "Andy (Athlete) red 5, Bob (Sprint) Green-8 / green 3, Cindy blue 5, NPC1 green 3, NPC2 green 6, "
        "NPC3 green 8 / red 2, NPC4 red 4, NPC5 blue 2"
    )
    places = table.play("vesuvius race", None, entrants=field).outcome["places"]
    assert sorted(places, key=places.get) == ["Andy", "NPC4", "NPC3", "Bob", "NPC2", "NPC1", "Cindy", "NPC5"]
    assert (table.counters("Andy"), table.counters("Bob")) == ({"Athlete": "4"}, {"Sprint": "8"})
    table.play("vesuvius race", None, entrants="Bob (Sailor) green 8, The sea green 5")
    assert follow(table, "Again, with the new Ranks")[0].summary == "The sea wins"
    table.send("undo")
    assert table.counters("Bob") == {"Sprint": "8", "Sailor": "5"}


def test_distant_spheres_a_song_goes_wrong(table):
    table.play("distant-spheres initiative", "Ann", [12], physique=3, intellect=4)
    table.play("distant-spheres song", "Ann", [1], [3], level="expert")
    table.send("set-counter", player="Ann", counter="Sanity", value=6)
    table.take("1 Sanity lost")
    assert table.counters("Ann") == {"Sanity": "5"}


def test_sign_in_stranger_an_insight_steadies_the_next_encounter(table):
    table.play("sign-in-stranger insight", "Ann", [1, 4], [1, 1, 6], insight=2, traits=2)
    assert table.counters("Ann") == {"Insight": "3/6", "Insight dice": "0"}
    assert table.play("sign-in-stranger encounter", "Ann", [3], [1], [3]).outcome["solved"]


def test_in_your_element_a_duel_is_won(table):
    strike = {"strength": 9, "defence": 4, "attacker": "song", "ability": "song", "defender": "sphere"}
    table.play("in-your-element strike", "Ann", opponent="Bo", **strike)
    table.send("set-counter", player="Bo", counter="HIT", maximum=18)
    table.take("20 damage")
    table.play("in-your-element standing", "Ann", standing=0, power=10, loser_power=31)
    table.play("in-your-element standing", "Ann", power=10, loser_power=10)
    assert (table.counters("Ann"), table.counters("Bo")) == ({"Standing": "4"}, {"HIT": "0/18"})


def test_politiks_mud_sticks_from_one_debate_to_the_next(table):
    assert not table.play("politiks exposure", "Ann", [2]).outcome["exposed"]
    table.send("adjust", player="Ann", counter="VOLCANO", by=3)
    assert table.answer([2])[0].outcome["exposed"]


def test_precious_fluid_a_tie_is_raised_and_won(table):
    def bowl(owners, *contacts):
        keys = ("a", "b", "a_colour", "b_colour")
        return {"spheres": list(owners), "contacts": [dict(zip(keys, each, strict=True)) for each in contacts]}

    tie, won = bowl("ab", (0, 1, "red", "red")), bowl("aba", (0, 1, "red", "red"), (1, 2, "red", "black"))
    assert (
        table.play("precious-fluid conflict", "Ann", tie, "raise", "pass", won, skill=1, against=1).outcome["winner"]
        == "a"
    )
