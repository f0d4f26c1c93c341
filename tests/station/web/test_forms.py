"""Forms generated from the checks' declarations."""

from playwright.sync_api import expect

from station.games import catalogue
from tests.support.browser import PHONE, tap
from tests.support.mosquitto import wait_until

# Choose each check in turn, and report its controls, what sticks out, and the controls that have no label.
SURVEY = """(games) => {
  const [game, check] = document.querySelectorAll("dialog select");
  const choose = (list, value) => { list.value = value; list.dispatchEvent(new Event("change")); };
  const sheet = document.querySelector("dialog");
  return games.flatMap(({name, checks}) => checks.map((each) => {
    choose(game, name);
    choose(check, each.name);
    const unlabelled = [...sheet.querySelectorAll("input, select")].filter((control) => !control.labels.length);
    const missing = each.params.filter(({label, listed}) => listed && !sheet.textContent.includes(label));
    return [`${name} ${each.name}`, missing.length, unlabelled.length, sheet.scrollWidth - sheet.clientWidth];
  }));
}"""

# What each form sends if only its blank fields are filled in, and the station's reply to that.
UNTOUCHED_FORMS = """async (games) => {
  const [{controls}, {post}] = await Promise.all([import("/static/checks/forms.js"), import("/static/core/api.js")]);
  const refused = [];
  for (const game of games) for (const check of game.checks) {
    const {element, read} = controls(check.params);
    element.querySelectorAll("input:required").forEach((input, index) => {
      const example = input.closest("div.field").querySelector('[aria-label="Examples"] button')?.textContent;
      input.value ||= input.type === "number" ? Math.max(1, input.min) : (example ?? `${index + 1}d6`);
    });
    element.querySelectorAll("select").forEach((list) => (list.value ||= list.options[1].value));
    const {error} = await post("/api/preview", {game: game.name, check: check.name, params: read()});
    if (error) refused.push(`${game.name} ${check.name}: ${error}`);
  }
  return refused;
}"""


def pick(phone, game, check):
    tap(phone, "Pick a check")
    form = phone.page.get_by_role("dialog")
    form.get_by_role("combobox", name="Game", exact=True).select_option(game)
    form.get_by_role("combobox", name="Check", exact=True).select_option(check)
    return form


def test_every_check_has_a_labelled_form_that_fits_a_phone_and_opens_on_legal_values(site, visit):
    with visit(site.url, PHONE) as phone:
        phone.open("/phone")
        pick(phone, "dice", "roll")
        survey = phone.page.evaluate(SURVEY, catalogue()["games"])
        assert len(survey) >= 59
        assert [row for row in survey if any(row[1:])] == []
        assert phone.page.evaluate(UNTOUCHED_FORMS, catalogue()["games"]) == []


def test_presets_checklists_lists_carried_values_and_offers(site, visit):
    def started():
        expect(phone.page.get_by_role("dialog")).to_have_count(0)
        return site.station.state()["awaiting"][0]["params"]

    with visit(site.url, PHONE) as phone:
        page = phone.open("/phone")
        pick(phone, "supercity", "unopposed")
        expect(page.get_by_role("spinbutton")).to_have_count(2)
        assert [each.input_value() for each in page.get_by_role("spinbutton").all()] == ["", ""]
        page.get_by_role("spinbutton").first.fill("3")
        tap(phone, "Hard 15", "Start")
        assert started()["difficulty"] == 15

        form = pick(phone, "precious-fluid", "self-control")
        (declared,) = next(game for game in catalogue()["games"] if game["name"] == "precious-fluid")["checks"][1][
            "params"
        ]
        grouped = [line for line in declared["checklist"] if line["group"] == declared["checklist"][0]["group"]]
        alone = max((line for line in declared["checklist"] if not line["group"]), key=lambda line: line["points"])
        for line in (grouped[0], grouped[-1], alone):
            form.get_by_role("checkbox", name=line["label"]).check()
        expect(form.get_by_role("checkbox", checked=True)).to_have_count(2)
        expect(form.get_by_role("spinbutton")).to_have_value(str(grouped[-1]["points"] + alone["points"]))
        phone.audit()
        tap(phone, "Close")

        form = pick(phone, "vesuvius", "contest")
        form.get_by_role("textbox", name="Name").fill("Bob")
        tap(phone, "Add entrant")
        form.get_by_role("textbox", name="Name").last.fill("Cindy")
        for level in form.get_by_role("combobox", name="Level").all():
            level.select_option(index=1)
        for rank in form.get_by_role("spinbutton").all():
            rank.fill("1")
        form.get_by_role("combobox", name="Level", exact=True).last.select_option("red")
        phone.audit()
        tap(phone, "Start")
        assert wait_until(site.rolls)[0]["outcome"]["places"] == {"Cindy": 1, "Bob": 2}

        site.start("foul-blood", "blood")
        site.land(("d6", 1, "red"), ("d6", 6, "white"))
        expect(page.locator("#result")).to_contain_text("Blood 9")
        expect(pick(phone, "foul-blood", "blood").get_by_role("spinbutton")).to_have_value("9")
        tap(phone, "Close")

        site.start("scattershot", "action", rating=10)
        site.send("answer", answer=[6, 6])
        tap(phone, site.station.state()["offers"][0]["label"])
        expect(page.locator("#awaiting")).to_contain_text("one d6")
        site.land(("d6", 5, "red"))
        expect(page.locator("#result .figure")).to_have_text("3")


def test_a_check_is_put_on_a_throw_that_has_landed_and_a_misfit_is_refused_in_words(site, visit):
    with visit(site.url, PHONE) as phone:
        page = phone.open("/phone")
        site.land(("d20", 7, "red"), ("d20", 16, "red"))
        tap(phone, "Change…", "Put a check on it")
        page.get_by_label("Notation").fill("3d6")
        tap(phone, "Apply")
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("d6")
        phone.forgive("status of 4")
        page.get_by_label("Notation").fill("2d20kl")
        tap(phone, "Apply")
        expect(page.locator("#result")).to_contain_text("Total 7")
        assert [(roll["id"], roll["revision"]) for roll in site.rolls()] == [(1, 2)]
