// Picking a check: its form, what the station understands by it, and its odds.

import { complain, games, post, send } from "../core/api.js";
import { counterValues, creatureNames } from "../table/counters.js";
import { button, confirmThen, dialog, field, fill, form, h, remembered, select } from "../core/dom.js";
import { controls } from "./forms.js";
import { gameChooser, recentGames } from "./gamesearch.js";
import { sameName } from "../core/identity.js";
import { oddsChart } from "./odds.js";
import { startCheck, startPreset } from "../table/scopes.js";
import { labelled } from "../rolls/settings.js";
import { playerNamed, playerNames, playerOptions } from "../core/station.js";
import { capital, named } from "../core/words.js";

const THROWS = Array.from({ length: 20 }, (_, at) => [at + 1, at ? `Up to ${at + 1}, keeping what lies` : "One"]);
const TYPING_PAUSE_MS = 200;

/** Start a check for `player`; or, given a `roll`, put the check on dice that have landed; or only save it `asPreset`. */
export async function pickCheck({ player = null, roll = null, asPreset = false } = {}) {
  const [catalogue, recent] = await Promise.all([games().catch(complain), recentGames()]);
  if (!catalogue) return;
  const title = roll ? "Put a check on this throw" : asPreset ? `New preset for ${player}` : "Pick a check";
  dialog(title, (close) => picker(catalogue, recent, { player: roll?.player ?? player, roll, asPreset }, close));
}

function picker(catalogue, recent, { player, roll, asPreset }, close) {
  const earlier = roll && !roll.plain ? roll : (remembered.get("check") ?? { game: "dice" });
  const { list: gameList, search } = gameChooser(catalogue, recent, earlier.game, showChecks);
  const checkList = select([], null, { onchange: showForm });
  const playerList = select(playerOptions("Anyone"), player ?? "", { onchange: changePlayer });
  const opponentList = select([...playerOptions("Anyone"), ...creatureNames().map((name) => [name, name])], "", { onchange: changePlayer });
  const opponentLabel = h("span");
  const opponentField = field(opponentLabel, opponentList);
  const [presets, about, fields] = [h("div.strip"), h("p.muted.fine"), h("div")];
  const preview = h("div.preview", { role: "status" });
  const throwsList = select(THROWS, earlier.throws ?? 1);
  const saving = h("details.saving");
  let inputs, timer, fromCounters, filled;
  let asked = 0;

  const game = () => catalogue.find(({ name }) => name === gameList.value);
  const check = () => game().checks.find(({ name }) => name === checkList.value);
  const sides = () => ({ player: playerList.value || null, opponent: (!opponentField.hidden && opponentList.value) || null });
  const carries = (name) => check().params.some((param) => param.name === name && param.counter);
  const untouched = (name, value) => carries(name) && JSON.stringify(value) === JSON.stringify(filled[name]);
  const without = (params, drop) => Object.fromEntries(Object.entries(params).filter(([name, value]) => !drop(name, value)));
  const chosen = (params) => ({ game: game().name, check: check().name, params, ...(!roll && { throws: Number(throwsList.value) }) });

  function showChecks() {
    fill(checkList, game().checks.map(({ name, title }) => h("option", { value: name, selected: name === earlier.check }, title)));
    showForm();
  }

  function showForm() {
    const again = earlier.game === game().name && earlier.check === check().name;
    if (!again) throwsList.value = 1;
    drawFields(!again ? {} : earlier === roll ? roll.params : without(earlier.params ?? {}, carries));
  }

  function changePlayer() {
    drawFields(without(inputs.read(), untouched));
  }

  function drawFields(values) {
    opponentField.hidden = Boolean(roll) || !(check().opposed || check().target);
    fill(opponentLabel, check().target ?? "Against");
    opponentList.options[0].text = check().target ? "Nobody else" : "Anyone";
    fromCounters = counterValues(game(), check(), values, sides());
    const defaults = () => Object.fromEntries(check().params.map((param) => [param.name, param.default]));
    filled = roll && values === roll.params ? { ...defaults(), ...values } : fromCounters;
    inputs = controls(check().params, { ...filled, ...values });
    fill(about, `${check().about.replaceAll("`", '"')} `, game().author && `Game by ${game().author}.`);
    fill(fields, inputs.element);
    showPresets();
    askPreview();
  }

  function showPresets() {
    const owner = playerNamed(playerList.value);
    const apply = async ({ name, game, check, params }) => (await send({ type: "apply", roll: roll.id, game, check, params, label: name })) && close();
    const use = (preset) => (roll ? apply(preset) : startPreset(owner.name, preset, close));
    fill(presets, owner?.presets.map((preset) => button(preset.name, () => use(preset), "small")));
    saving.hidden = !owner;
  }

  async function askPreview() {
    const mine = ++asked;
    const show = (...content) => mine === asked && fill(preview, content);
    const blank = [...fields.querySelectorAll(":is(input, select):required:enabled")].some((input) => !input.value.trim());
    if (blank) return show();
    const request = { ...chosen(inputs.read()), ...sides() };
    const reply = await post("/api/preview", request).catch(() => null);
    if (!reply) return show();
    if (reply.status === "error") return show(h("p.refusal", capital(labelled(reply.error, request))));
    const words = h("p", named(reply.needs?.prompt ?? reply.summary, sides()));
    show(words);
    if (reply.status !== "waiting" || mine !== asked) return;
    show(words, oddsChart(await post("/api/odds", request).catch(() => null), sides()));
  }

  async function submit() {
    // A counter's value that was left alone is not sent, so it follows the counter of whoever throws.
    const params = without(inputs.read(), untouched);
    const done = () => {
      remembered.set("check", chosen(without(params, carries)));
      close();
    };
    if (!roll) return startCheck({ ...sides(), ...chosen(params) }, done);
    if (await send({ type: "apply", roll: roll.id, ...(playerList.value && { player: playerList.value }), ...chosen(params) })) done();
  }

  function savePreset() {
    const preset = { player: playerList.value, opponent: sides().opponent, name: presetName.value, ...chosen(without(inputs.read(), carries)) };
    async function save(replace) {
      if (!(await send({ type: "save-preset", ...preset, replace }))) return false;
      presetName.value = "";
      saving.open = false;
      fill(preview, h("p", `Saved as “${preset.name}”.`));
      if (asPreset) close();
      return true;
    }
    const old = playerNamed(preset.player)?.presets.find(({ name }) => sameName(name, preset.name));
    if (!old) return save(false);
    confirmThen(`Replace “${old.name}”?`, `${preset.player} has a preset of that name already.`, "Replace it", () => save(true));
  }

  const presetName = h("input", { required: true, maxlength: 100, autocomplete: "off" });
  const nameField = field("Preset name", presetName);
  if (!asPreset) fill(saving, h("summary", "Save as a preset"), form("row", savePreset, nameField, h("button", "Save")));
  const main = form(
    "stack.picker",
    asPreset ? savePreset : submit,
    h(
      "div.stack",
      asPreset ? nameField : [presets, playerNames().length > 0 && h("div.fields", field("Player", playerList), opponentField)],
      search,
      h("div.fields", field("Game", gameList), field("Check", checkList)),
      about,
      fields,
      !roll && field("Throws", throwsList),
    ),
    h("div.stack.outlook", preview, h("button.primary.submit", roll ? "Apply" : asPreset ? "Save" : "Start")),
  );
  fields.addEventListener("change", () => {
    const picksCounter = check().params.some(({ counter }) => counter?.includes("{"));
    if (picksCounter && JSON.stringify(counterValues(game(), check(), inputs.read(), sides())) !== JSON.stringify(fromCounters)) changePlayer();
  });
  main.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(askPreview, TYPING_PAUSE_MS);
  });
  showChecks();
  return [main, !asPreset && saving];
}
