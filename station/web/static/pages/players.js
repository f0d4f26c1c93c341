import { hasCamera } from "../camera/offer.js";
import { complain, games, send } from "../core/api.js";
import { questionView } from "../table/awaiting.js";
import { counterView, newCounter } from "../table/counters.js";
import { dieShape } from "../rolls/dice.js";
import { button, byId, confirmThen, dialog, field, form, h, singleTap, update } from "../core/dom.js";
import { controls } from "../checks/forms.js";
import { pickCheck } from "../checks/picker.js";
import { editPresets } from "../checks/presettext.js";
import { presetDetail } from "../table/presets.js";
import { offerBack, showRecoverable } from "../table/recovery.js";
import { cancelOwn, startPreset } from "../table/scopes.js";
import { HOME, follow, station } from "../core/station.js";
import { capital, counted } from "../core/words.js";

const PRESETS_UNFOLDED = 3;

let catalogue = [];

const gameNamed = (name) => catalogue.find((game) => game.name === name);

function show() {
  const { players, counters, claiming, claims_waiting, questions, notices } = station.state;
  const asked = questions.filter(({ type }) => type === "claim");
  offerBack(station.state);
  update(byId("claim"), [claiming, claims_waiting, asked, notices], () => [
    claiming && h("div.card.asking.row", h("p.prompt", `${claiming}, throw your dice`), button("Cancel", singleTap(() => cancelOwn(claiming)), "changes")),
    claims_waiting.length > 0 && h("p.muted", `Then ${claims_waiting.join(", ")}.`),
    asked.length > 0 && h("div.question", questionView(asked)),
    notices.map((notice) => h("p.notice", notice)),
  ]);
  update(byId("players"), [players, counters, catalogue.length, hasCamera(station.state)], () => [
    players.map(card),
    counters.some(({ player }) => !player) && h("section.card", h("h2", "The table"), counterLines(null)),
    !players.length && h("p.empty", "No players yet. The station also works without any."),
  ]);
}

const unfolded = new Set(); // the players whose presets are open, kept through a redraw

function card({ id, name: player, colours, presets, away }) {
  const act = (label, onclick, classes = "quiet") => button(label, singleTap(onclick), `small.changes.${classes}`, { "aria-label": `${label}: ${player}` });
  const remove = () =>
    confirmThen(`Remove ${player}?`, "Their dice colours, presets and counters go. Their rolls stay in the history.", "Remove", () =>
      send({ type: "remove-player", player }),
    );
  const presetLine = (preset) =>
    h(
      "div.row.tight",
      h("span.grow", preset.name, " ", h("span.muted.fine", presetDetail(preset))),
      button("Start", () => startPreset(player, preset, () => location.assign(HOME)), "small.changes", { "aria-label": `Start ${preset.name}` }),
      button("Delete", singleTap(() => send({ type: "delete-preset", player, name: preset.name })), "small.quiet.changes", { "aria-label": `Delete ${preset.name}` }),
    );
  return h(
    "section.card",
    h("div.heading", h("h2", player, away && [" ", h("span.badge", "Away")]), act(away ? "Back" : "Away", () => send({ type: "set-away", player, away: !away })), act("Rename", () => rename(player)), act("Remove", remove)),
    h(
      "div.row",
      colours.length ? colours.map(({ colour }) => h("span.swatch", dieShape({ kind: "d6", colour }, ""), capital(colour))) : h("span.muted.grow", "No dice claimed"),
      hasCamera(station.state) && act("Claim dice", () => send({ type: "claim", player }), colours.length ? "" : "primary"),
      colours.length > 0 && act("Release", () => send({ type: "release", player })),
    ),
    h("div.heading", h("h3", "Presets"), act("Edit as text", () => editPresets(player)), act("New preset", () => pickCheck({ player, asPreset: true }))),
    presets.length > PRESETS_UNFOLDED ? folded(id, presets.map(presetLine)) : presets.length ? presets.map(presetLine) : h("p.muted.fine", "None saved."),
    counterLines(player),
  );
}

function folded(id, lines) {
  const ontoggle = ({ target }) => (target.open ? unfolded.add(id) : unfolded.delete(id));
  return h("details", { open: unfolded.has(id), ontoggle }, h("summary", counted(lines.length, "preset")), h("div.stack.tight", lines));
}

function counterLines(player) {
  const own = station.state.counters.filter((counter) => counter.player === player);
  const ofGame = (game) => [
    game !== "dice" && h("p.muted.fine", gameNamed(game)?.title ?? game),
    h("div.tally", own.filter((counter) => counter.game === game).map((counter) => counterView(counter, () => editCarried(counter)))),
  ];
  const add = button("New counter", () => newCounter(player), "small.changes.quiet", { "aria-label": `New counter: ${player ?? "the table"}` });
  return [h("div.heading", h("h3", "Counters"), add), own.length ? [...new Set(own.map(({ game }) => game))].map(ofGame) : h("p.muted.fine", "None yet.")];
}

/** For a carried value that is not a number, such as a Momentum pool. */
function editCarried({ player, game, name, label, value }) {
  const declared = (gameNamed(game)?.checks ?? []).flatMap(({ params }) => params);
  const params = [declared.find((param) => param.name === name && param.carried) ?? []].flat();
  dialog(label, (close) => {
    const inputs = controls(params, { [name]: value });
    const save = async (command) => (await send({ player, game, ...command })) && close();
    const remove = button("Remove", () => save({ type: "remove-counter", counter: name }));
    return form("stack", () => save({ type: "set-carried", values: inputs.read() }), inputs.element, h("div.row", h("button.primary", "Save"), remove));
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

byId("put-back").onclick = showRecoverable;

async function open() {
  catalogue = (await games().catch(complain)) ?? [];
  if (station.state) show();
}

follow({ open, state: show });
