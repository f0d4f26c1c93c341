import { complain, games, send } from "../api.js";
import { dieShape } from "../dice.js";
import { button, byId, confirmThen, dialog, field, form, h, update } from "../dom.js";
import { controls } from "../forms.js";
import { pickCheck, startPreset } from "../picker.js";
import { HOME, follow, station } from "../station.js";
import { capital, spaced } from "../words.js";

let catalogue = [];

const gameNamed = (name) => catalogue.find((game) => game.name === name);

function show() {
  const { players, carried, claiming, notices } = station.state;
  update(byId("claim"), [claiming, notices], () => [
    claiming && h("div.card.asking.row", h("p.prompt", `${claiming}, throw your dice`), button("Cancel", () => send({ type: "cancel", player: claiming }), "changes")),
    notices.map((notice) => h("p.notice", notice)),
  ]);
  update(byId("players"), [players, carried, catalogue.length], () => [
    players.map(card),
    Object.keys(carried).length > 0 && h("section.card", h("h2", "Rolls of nobody in particular"), carriedLines(null, carried)),
    !players.length && h("p.empty", "No players yet. The station also works without any."),
  ]);
}

function card({ name: player, colours, presets, carried }) {
  const act = (label, onclick, classes = "quiet") => button(label, onclick, `small.changes.${classes}`, { "aria-label": `${label}: ${player}` });
  const remove = () =>
    confirmThen(`Remove ${player}?`, "Their dice colours, presets and carried values go. Their rolls stay in the history.", "Remove", () =>
      send({ type: "remove-player", player }),
    );
  const presetLine = (preset) =>
    h(
      "div.row.tight",
      h("span.grow", preset.name),
      button("Start", async () => (await startPreset(player, preset)) && location.assign(HOME), "small.changes", { "aria-label": `Start ${preset.name}` }),
      button("Delete", () => send({ type: "delete-preset", player, name: preset.name }), "small.quiet.changes", { "aria-label": `Delete ${preset.name}` }),
    );
  return h(
    "section.card",
    h("div.heading", h("h2", player), act("Rename", () => rename(player)), act("Remove", remove)),
    h(
      "div.row",
      colours.length ? colours.map(({ colour }) => h("span.swatch", dieShape({ kind: "d6", colour }, ""), capital(colour))) : h("span.muted.grow", "No dice claimed"),
      act("Claim dice", () => send({ type: "claim", player }), colours.length ? "" : "primary"),
      colours.length > 0 && act("Release", () => send({ type: "release", player })),
    ),
    h("div.heading", h("h3", "Presets"), act("New preset", () => pickCheck({ player }))),
    presets.length ? presets.map(presetLine) : h("p.muted.fine", "None saved."),
    carriedLines(player, carried),
  );
}

function carriedLines(player, carried) {
  const words = (value) => (value && typeof value === "object" ? `(${pairs(value)})` : ({ true: "yes", false: "no", null: "none" }[value] ?? value));
  const pairs = (values) => Object.entries(values).map(([name, value]) => `${spaced(name)} ${words(value)}`).join(", ");
  const line = ([game, values]) => {
    const title = gameNamed(game)?.title ?? game;
    return h(
      "div.row.tight",
      h("span.grow", h("span.muted", `${title}: `), pairs(values)),
      button("Edit", () => editCarried(player, game, values), "small.quiet.changes", { "aria-label": `Edit the values of ${title}` }),
    );
  };
  const kept = Object.entries(carried).filter(([, values]) => Object.keys(values).length);
  return kept.length > 0 && [h("h3", "Carried on"), kept.map(line)];
}

function editCarried(player, game, values) {
  const declared = (gameNamed(game)?.checks ?? []).flatMap(({ params }) => params);
  const params = Object.keys(values).flatMap((name) => declared.find((param) => param.name === name && param.carried) ?? []);
  dialog("Carried values", (close) => {
    const inputs = controls(params, values);
    const save = async (next) => (await send({ type: "set-carried", player, game, values: next })) && close();
    const forget = () => save(Object.fromEntries(Object.keys(values).map((name) => [name, null])));
    return form("stack", () => save(inputs.read()), inputs.element, h("div.row", h("button.primary", "Save"), button("Forget them", forget)));
  });
}

function rename(player) {
  dialog(`Rename ${player}`, (close) => {
    const input = h("input", { required: true, maxlength: 100, value: player, autofocus: true });
    const submit = async () => (await send({ type: "rename-player", player, name: input.value })) && close();
    return form("stack", submit, field("Name", input), h("button.primary.submit", "Rename"));
  });
}

byId("add").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await send({ type: "add-player", player: event.target.elements.player.value })) event.target.reset();
});

async function open() {
  catalogue = (await games().catch(complain)) ?? [];
  if (station.state) show();
}

follow({ open, state: show });
