// The game master's form for a request: who rolls what, and whether in secret.

import { complain, games, send } from "../core/api.js";
import { button, confirmThen, dialog, field, fill, form, h, select } from "../core/dom.js";
import { controls } from "../checks/forms.js";
import { gameChooser, recentGames } from "../checks/gamesearch.js";
import { sameName } from "../core/identity.js";
import { kept } from "../core/kept.js";
import { playerNamed, playerNames, station } from "../core/station.js";

const INITIATIVE = { label: "Initiative", game: "dice", check: "roll", params: { notation: "1d20" } };
const STATS = { hit_points: "Hit points", armour_class: "Armour class" };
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

const boardCalled = (label) => station.state.boards.find(({ title }) => label && sameName(title, label));

/** Whether these are new to the board: creatures are, and so is any player who has no row on it. */
function addsTo({ rows }, { players = [], creatures = [] }) {
  const names = players === "everyone" ? station.state.players.filter(({ name, away }) => !away && name !== thrower()).map(({ name }) => name) : players;
  return creatures.length > 0 || names.some((name) => !rows.some((row) => row.name === name));
}

/** Make a request, and then call `then`. Newcomers join a board of the same name; asking the same people again replaces it. */
export async function ask(fields, then = () => {}, old = boardCalled(fields.label)) {
  const join = Boolean(old) && addsTo(old, fields);
  async function make() {
    const reply = await send({ type: "request", thrower: thrower(), ...fields, ...(join && { join, request: old.request }) });
    if (reply && old && !join) await send({ type: "cancel", request: old.request });
    if (reply) then();
    return reply;
  }
  if (!old || join || !(old.round > 0 || old.rows.some(({ roll }) => !roll))) return make();
  confirmThen(`Start ${old.title} again?`, "The board that is in use will be closed. It can be put back afterwards.", "Start again", make);
}

/** With a `board`, those who are asked join it. */
export async function askForRolls(then, board = null) {
  const [catalogue, recent] = await Promise.all([games().catch(complain), recentGames()]);
  if (catalogue) dialog(board ? `Add to ${board.title}` : "Ask for rolls", (close) => askingForm(catalogue, recent, board, () => (close(), then())));
}

function askingForm(catalogue, recent, board, done) {
  let earlier = (board && usualAsks().find((each) => sameName(each.label, board.title))) ?? kept.get("asks")?.[0] ?? INITIATIVE;
  let inputs;
  const label = h("input", { maxlength: 100, autocomplete: "off", placeholder: "Perception", value: board?.title ?? "", readOnly: Boolean(board), oninput: showPresets });
  const { list: gameList, search } = gameChooser(catalogue, recent, earlier.game, showChecks);
  const checkList = select([], null, { onchange: showFields });
  const [fields, creatures, presets] = [h("div"), h("div.stack"), h("p.muted.fine", { role: "status" })];
  const difficulty = h("input", { type: "number", min: -1000, max: 1000 });
  const secret = h("input", { type: "checkbox" });
  const boxes = playerNames()
    .filter((name) => name !== thrower() && !board?.rows.some((row) => row.name === name))
    .map((name) => h("input", { type: "checkbox", checked: !board && !playerNamed(name).away, value: name, onchange: showPresets }));

  const game = () => catalogue.find(({ name }) => name === gameList.value);
  const check = () => game().checks.find(({ name }) => name === checkList.value);
  const ticked = () => boxes.filter(({ checked }) => checked).map(({ value }) => value);
  const modifiable = () => check().modifier !== null;
  // A check with a number for its target has a field for that already.
  const takesAMark = () => check().params.some(({ name, type }) => name === check().pass_mark && type !== "number");
  const markField = field("Pass mark, if any", difficulty);

  function showChecks() {
    fill(checkList, game().checks.map(({ name, title }) => h("option", { value: name, selected: name === earlier.check }, title)));
    showFields();
  }

  // Each player's counters fill in their own.
  function showFields() {
    const again = earlier.game === game().name && earlier.check === check().name;
    inputs = controls(check().params.filter((param) => !param.counter || param.required), again ? earlier.params : {});
    fill(fields, inputs.element);
    markField.hidden = !takesAMark();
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
      Object.entries(STATS).map(([stat, words]) => field(words, h("input", { name: stat, type: "number", inputmode: "numeric", min: 0, max: 100000 }))),
    ];
    const entry = h("fieldset.creature", { "aria-label": "Creature" }, field("Name", name), numbers, button("Remove", () => entry.remove(), "small.quiet"));
    creatures.append(entry);
    name.focus();
  }

  function creature({ elements }) {
    const stats = Object.keys(STATS).filter((stat) => elements[stat].value !== "").map((stat) => [stat, elements[stat].valueAsNumber]);
    const modifier = (modifiable() && elements.modifier.valueAsNumber) || 0;
    return { name: elements.creature.value, count: elements.count.valueAsNumber, modifier, ...Object.fromEntries(stats) };
  }

  function submit() {
    const roll = { label: label.value.trim() || null, game: game().name, check: check().name, params: inputs.read() };
    const who = { players: ticked(), creatures: [...creatures.children].map(creature) };
    const several = who.players.length + who.creatures.reduce((sum, { count }) => sum + count, 0) > 1;
    if (secret.checked && !who.players.length && !who.creatures.length) who.creatures = [{ name: "Game master" }];
    const passMark = difficulty.value === "" || !takesAMark() ? null : difficulty.valueAsNumber;
    const asked = { ...roll, ...who, difficulty: passMark, secret: secret.checked, keep: several || passMark !== null || Boolean(roll.label && who.creatures.length) };
    const remember = () => {
      // Only what can be asked again as it is: a secret roll must not come back as a public one.
      const others = (kept.get("asks") ?? []).filter((each) => !sameName(each.label, roll.label ?? ""));
      if (roll.label && who.players.length && !secret.checked) kept.set("asks", [{ ...roll, difficulty: passMark }, ...others].slice(0, USUAL_KEPT));
      done();
    };
    if (board && !addsTo(board, who)) return complain(new Error("Tick a player, or add creatures."));
    ask(asked, remember, board ?? boardCalled(roll.label));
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
    h("div.fields", markField, station.access?.game_master && h("label.tick", secret, "In secret")),
    h("button.primary.submit", "Ask"),
  );
}
