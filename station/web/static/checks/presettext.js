// All of a player's presets as one text, to paste, edit or copy from another player.

import { complain, get, send } from "../core/api.js";
import { button, confirmThen, dialog, field, form, h, remembered, select } from "../core/dom.js";
import { playerNames } from "../core/station.js";
import { starterLines, starterPanel } from "./starter.js";

const EXAMPLE = "Stealth: 1d20+5\nLongsword: d20 attack modifier=5 damage=1d8+3\nFireball: d20 damage notation=8d6\nFive dice: 5d6 throws=3";

const savedText = async (player) => (await get(`/api/presets?player=${encodeURIComponent(player)}`).catch(complain))?.text;
const nameOf = (line) => line.replace(/:[^:]*$/, "").trim().toLowerCase();
const linesOf = (text) => text.split("\n").filter((line) => line.trim());

export async function editPresets(player) {
  const saved = await savedText(player);
  if (saved !== undefined) dialog(`${player}'s presets`, (close) => editor(player, saved, close));
}

function editor(player, saved, close) {
  // What is typed outlasts a dialog that is closed by mistake.
  const draftKey = `presets of ${player}`;
  const draft = remembered.get(draftKey) ?? { from: saved, text: saved };
  const area = h("textarea.preset-text", { rows: 10, placeholder: EXAMPLE, autocapitalize: "none", autocomplete: "off", spellcheck: "false", oninput: () => put(area.value) });
  const discard = button("Discard changes", startAgain, "small.quiet");
  const starter = h("div");

  function put(text) {
    if (area.value !== text) area.value = text;
    discard.hidden = text === saved;
    remembered.set(draftKey, text === saved ? null : { from: draft.from, text });
  }

  function startAgain() {
    draft.from = saved;
    put(saved);
  }

  /** Lines whose names are there already stay as they are. Returns those that were added. */
  function add(lines) {
    const names = linesOf(area.value).map(nameOf);
    const added = lines.filter((line) => !names.includes(nameOf(line)));
    put(`${[...linesOf(area.value), ...added].join("\n")}\n`);
    return added;
  }

  function addStarter() {
    let written = add(starterLines());
    // A line that has been edited by hand is no longer the starter's to change.
    const rewrite = (lines) => {
      const renewed = new Map(written.map((old) => [old, lines.find((line) => nameOf(line) === nameOf(old))]));
      put(area.value.split("\n").map((line) => renewed.get(line) ?? line).join("\n"));
      written = [...renewed.values()];
    };
    if (written.length) starter.replaceChildren(starterPanel(rewrite));
  }

  async function copy() {
    const text = others.value && (await savedText(others.value));
    if (text) add(linesOf(text));
    others.value = "";
  }

  async function save() {
    if (!(await send({ type: "set-presets", player, text: area.value }))) return pointAtBadLine(area);
    remembered.set(draftKey, null);
    close();
    return true;
  }

  async function submit() {
    const now = await savedText(player);
    if (now === draft.from) return save();
    if (now !== undefined) confirmThen("Replace the newer presets?", `${player}'s presets were changed elsewhere while you typed.`, "Replace them", save);
  }

  const names = playerNames().filter((name) => name !== player);
  const others = select([["", "Copy from…"], ...names.map((name) => [name, name])], "", { "aria-label": "Copy from another player", onchange: copy });
  put(draft.text);
  return form(
    "stack",
    submit,
    field("One a line: a name, a colon, and dice or a check", area),
    h("div.fields", button("Fifth-edition starter", addStarter), names.length > 0 && others),
    starter,
    h("div.row", discard),
    h("button.primary.submit", "Save"),
  );
}

/** A phone shows no line numbers, so the line that the refusal names is selected. */
function pointAtBadLine(area) {
  const number = area.closest("dialog").querySelector(".refusal").textContent.match(/^Line (\d+)/)?.[1];
  if (!number) return;
  const lines = area.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
  area.setSelectionRange(start, start + lines[number - 1].length);
  area.focus({ preventScroll: true });
}
