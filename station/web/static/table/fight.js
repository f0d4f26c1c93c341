// The game master's boards: each row with its hit points and armour class, and the means to change it in place.

import { send } from "../core/api.js";
import { button, confirmThen, dialog, field, form, h, singleTap } from "../core/dom.js";
import { station } from "../core/station.js";
import { minus } from "../core/words.js";
import { openRoll } from "../rolls/corrections.js";
import { askForRolls } from "./asking.js";
import { boardView, rowName, rowResult } from "./boards.js";

const LIMIT = 1_000_000;
const LABELS = { hit_points: "Hit points", armour_class: "Armour class" };

const holdsKey = () => Boolean(station.access?.game_master);
const counterOf = (row, role) => station.state.counters.find((counter) => counter.character === row.character && counter.role === role);
const numberInput = (value, more) => h("input", { type: "number", inputmode: "numeric", min: 0, max: LIMIT, value, ...more });

export const closeRequest = ({ request }) => send({ type: "cancel", request });

/** The counters that the boards show, to tell when they must be drawn again. */
export const fightCounters = ({ counters }) => counters.filter(({ role }) => role);

function naming(row, role) {
  const counter = counterOf(row, role);
  return { player: row.character, game: counter?.game, counter: counter?.name ?? LABELS[role] };
}

function woundForm(row, close) {
  const amount = numberInput(null, { min: 1, required: true, autofocus: true });
  const move = async ({ submitter }) => (await send({ type: "adjust", ...naming(row, "hit_points"), by: submitter.value * amount.valueAsNumber })) && close();
  return form("row", move, field("Amount", amount), h("button.primary", { value: -1 }, "Damage"), h("button", { value: 1 }, "Heal"));
}

function countersForm(row, close) {
  const inputs = Object.keys(LABELS).map((role) => [role, numberInput(counterOf(row, role)?.value)]);
  async function save() {
    // Only what was changed is sent: a value may have moved on another device meanwhile.
    for (const [role, input] of inputs.filter(([, each]) => each.value !== "" && each.value !== each.defaultValue)) {
      const full = role === "hit_points" && !counterOf(row, role) && { maximum: input.valueAsNumber };
      if (!(await send({ type: "set-counter", ...naming(row, role), value: input.valueAsNumber, ...full }))) return;
    }
    close();
  }
  return form("row", save, inputs.map(([role, input]) => field(LABELS[role], input)), h("button", "Set"));
}

function editRow(board, row) {
  dialog(row.name ?? "Someone", (close) => {
    const at = board.rows.findIndex((each) => each.row === row.row);
    const obey = (fields) => async () => (await send({ request: board.request, row: row.row, ...fields })) && close();
    const moveBefore = (place) => obey({ type: "move-row", before: board.rows[place]?.row ?? null });
    const itsRoll = () => {
      close();
      openRoll(row.roll);
    };
    const hasCounters = row.character && (holdsKey() || !row.creature);
    return [
      hasCounters && [counterOf(row, "hit_points") && woundForm(row, close), countersForm(row, close)],
      h(
        "div.row",
        button("Move up", moveBefore(at - 1), "small", { disabled: at === 0 }),
        button("Move down", moveBefore(at + 2), "small", { disabled: at === board.rows.length - 1 }),
        row.roll && button("Its roll…", itsRoll, "small"),
        button("Remove from the board", obey({ type: "remove-row" }), "small.quiet"),
      ),
    ];
  });
}

function line(board, row) {
  const [points, armour] = Object.keys(LABELS).map((role) => counterOf(row, role));
  return button(
    [
      rowName(row),
      armour && h("span.stat", h("small", "AC "), minus(armour.value)),
      points && h("span.stat.points", h("small", "HP "), minus(points.value), points.maximum !== null && h("small", `/${points.maximum}`)),
      rowResult(row),
    ],
    () => editRow(board, row),
    "line",
  );
}

function controls(board, redraw) {
  const marked = board.rows.find(({ turn }) => turn);
  const step = (by) => singleTap(() => send({ type: "next-turn", request: board.request, by, row: marked?.row ?? null }));
  const rolled = board.rows.some(({ summary, score }) => summary !== null || score !== null);
  const inUse = board.round > 0 || board.rows.some(({ roll }) => !roll);
  const close = () => (inUse ? confirmThen(`Close ${board.title}?`, "Its rolls stay in the history.", "Close it", () => closeRequest(board)) : closeRequest(board));
  return h(
    "div.row.tight.changes.controls",
    button("Next", step(1), "primary.grow", { disabled: !rolled }),
    button("Back", step(-1), "", { disabled: board.round === 0 }),
    button("Add…", () => askForRolls(redraw, board), "", { "aria-label": `Add to ${board.title}` }),
    holdsKey() && board.rows.some(({ secret }) => secret) && button("Reveal all", singleTap(() => send({ type: "reveal", request: board.request }))),
    button("Close", singleTap(close), "quiet", { "aria-label": `Close ${board.title}` }),
  );
}

export const fightView = (board, redraw) => boardView(board, controls(board, redraw), (row) => line(board, row));
