// The game master's form for a request: who rolls what, and whether in secret.

import { complain, games, send } from "../core/api.js";
import { button, confirmThen, dialog, field, fill, form, h, select } from "../core/dom.js";
import { controls } from "../checks/forms.js";
import { gameChooser, recentGames } from "../checks/gamesearch.js";
import { sameName } from "../core/identity.js";
import { kept } from "../core/kept.js";
import { playerNames, station } from "../core/station.js";

const INITIATIVE = { label: "Initiative", game: "dice", check: "roll", params: { notation: "1d20" } };
const USUAL_KEPT = 5;
const NAMES_SUGGESTED = 8;

/** The player whose claimed dice are the game master's, if there is one. */
export const thrower = () => playerNames().find((name) => name === kept.get("thrower")) ?? null;

/** What everyone was last asked for under each label, to be asked again in one tap. Initiative is always first. */
export function usualAsks() {
  const saved = kept.get("asks") ?? [];
  const initiative = saved.find(({ label }) => sameName(label, INITIATIVE.label)) ?? INITIATIVE;
  return [initiative, ...saved.filter((each) => each !== initiative).slice(0, USUAL_KEPT - 1)];
}

/** Make a request. A board of the same name gives way to it, after a question. `then` is called once it is made. */
export async function ask(fields, then = () => {}) {
  const old = station.state.boards.find(({ title }) => fields.label && sameName(title, fields.label));
  async function make() {
    const reply = await send({ type: "request", thrower: thrower(), ...fields });
    if (reply && old) await send({ type: "cancel", request: old.request });
    if (reply) then();
    return reply;
  }
  if (!old || !(old.round > 0 || old.rows.some(({ roll }) => !roll))) return make();
  confirmThen(`Start ${old.title} again?`, "The board that is in use will be closed. Its rolls stay in the history.", "Start again", make);
}

export async function askForRolls(then) {
  const [catalogue, recent] = await Promise.all([games().catch(complain), recentGames()]);
  if (catalogue) dialog("Ask for rolls", (close) => askingForm(catalogue, recent, () => (close(), then())));
}

function askingForm(catalogue, recent, done) {
  let earlier = kept.get("asks")?.[0] ?? INITIATIVE;
  let inputs;
  const label = h("input", { maxlength: 100, autocomplete: "off", placeholder: "Perception", oninput: showPresets });
  const { list: gameList, search } = gameChooser(catalogue, recent, earlier.game, showChecks);
  const checkList = select([], null, { onchange: showFields });
  const [fields, creatures, presets] = [h("div"), h("div.stack"), h("p.muted.fine", { role: "status" })];
  const difficulty = h("input", { type: "number", min: -1000, max: 1000 });
  const secret = h("input", { type: "checkbox" });
  const boxes = playerNames()
    .filter((name) => name !== thrower())
    .map((name) => h("input", { type: "checkbox", checked: true, value: name, onchange: showPresets }));

  const game = () => catalogue.find(({ name }) => name === gameList.value);
  const check = () => game().checks.find(({ name }) => name === checkList.value);
  const ticked = () => boxes.filter(({ checked }) => checked).map(({ value }) => value);
  const modifiable = () => check().params.some(({ name }) => ["notation", "modifier", "bonus"].includes(name));

  function showChecks() {
    fill(checkList, game().checks.map(({ name, title }) => h("option", { value: name, selected: name === earlier.check }, title)));
    showFields();
  }

  // Each player's counters fill in their own.
  function showFields() {
    const again = earlier.game === game().name && earlier.check === check().name;
    inputs = controls(check().params.filter((param) => !param.counter || param.required), again ? earlier.params : {});
    fill(fields, inputs.element);
    creatures.classList.toggle("unmodified", !modifiable());
  }

  function showPresets() {
    const own = station.state.players.filter(({ name, presets }) => ticked().includes(name) && presets.some((each) => sameName(each.name, label.value.trim())));
    fill(presets, own.length > 0 && `With their own preset: ${own.map(({ name }) => name).join(", ")}.`);
  }

  function takeLabel(name) {
    label.value = name;
    const usual = usualAsks().find((each) => sameName(each.label, name));
    if (usual && catalogue.some((each) => each.name === usual.game)) {
      earlier = usual;
      gameList.value = usual.game;
      if (game()) showChecks();
    }
    showPresets();
  }

  function addCreature() {
    const name = h("input", { name: "creature", required: true, maxlength: 90, autocomplete: "off", placeholder: "Goblin" });
    const numbers = [
      field("How many", h("input", { name: "count", type: "number", inputmode: "numeric", required: true, min: 1, max: 20, value: 1 })),
      h("label.field.modifier", "Modifier", h("input", { name: "modifier", type: "number", min: -1000, max: 1000, placeholder: "+0" })),
    ];
    const entry = h("fieldset.creature", { "aria-label": "Creature" }, field("Name", name), numbers, button("Remove", () => entry.remove(), "small.quiet"));
    creatures.append(entry);
    name.focus();
  }

  const creature = ({ elements: { creature: name, count, modifier } }) => ({ name: name.value, count: count.valueAsNumber, modifier: (modifiable() && modifier.valueAsNumber) || 0 });

  function submit() {
    const roll = { label: label.value.trim() || null, game: game().name, check: check().name, params: inputs.read() };
    const who = { players: ticked(), creatures: [...creatures.children].map(creature) };
    const several = who.players.length + who.creatures.reduce((sum, { count }) => sum + count, 0) > 1;
    if (secret.checked && !who.players.length && !who.creatures.length) who.creatures = [{ name: "Game master" }];
    const passMark = difficulty.value === "" ? null : difficulty.valueAsNumber;
    ask({ ...roll, ...who, difficulty: passMark, secret: secret.checked, keep: several || passMark !== null }, () => {
      // Only what can be asked again as it is: a secret roll must not come back as a public one.
      const others = (kept.get("asks") ?? []).filter((each) => !sameName(each.label, roll.label ?? ""));
      if (roll.label && who.players.length && !secret.checked) kept.set("asks", [{ ...roll, difficulty: passMark }, ...others].slice(0, USUAL_KEPT));
      done();
    });
  }

  const tickAll = (checked) => () => (boxes.forEach((box) => (box.checked = checked)), showPresets());
  const names = [...usualAsks().map((each) => each.label), ...station.state.players.flatMap((player) => player.presets.map(({ name }) => name))];
  const suggested = names.filter((name, at) => names.findIndex((other) => sameName(other, name)) === at).slice(0, NAMES_SUGGESTED);
  showChecks();
  return form(
    "stack",
    submit,
    field("What for", label),
    h("div.row.tight", { role: "group", "aria-label": "Names in use" }, suggested.map((name) => button(name, () => takeLabel(name), "small"))),
    h(
      "fieldset",
      h("legend", "Who rolls"),
      h("div.row.who-rolls", boxes.map((box) => h("label.tick", box, box.value))),
      creatures,
      h("div.row.tight", boxes.length > 1 && [button("All", tickAll(true), "small.quiet"), button("None", tickAll(false), "small.quiet")], button("Add creatures", addCreature, "small")),
    ),
    presets,
    search,
    h("div.fields", field("Game", gameList), field("Check", checkList)),
    fields,
    h("div.fields", field("Pass mark, if any", difficulty), station.access?.game_master && h("label.tick", secret, "In secret")),
    h("button.primary.submit", "Ask"),
  );
}
