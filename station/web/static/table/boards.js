// Requests as everyone sees them: a board of results, and what a player still owes.

import { h } from "../core/dom.js";
import { minus } from "../core/words.js";

const ROWS_IN_A_COLUMN = 9;
const OWED_SHOWN = 5;

function result({ roll, secret, summary, score, passed }) {
  if (summary === null) return h("span.muted.state", roll ? "reopened" : "to roll");
  const verdict = passed !== null && h(`span.verdict.${passed ? "good" : "bad"}`, h("span", { "aria-hidden": "true" }, passed ? "✓" : "✕"), passed ? "Pass" : "Fail");
  const hidden = secret && score === null && passed === null;
  return [verdict, score !== null ? h("strong.score", minus(score)) : !verdict && h(`span.state.${hidden ? "muted" : ""}`, summary)];
}

function row(entry, onRoll) {
  const content = [h("span.marker", { "aria-hidden": "true" }, entry.turn && "▶"), h("span.name", entry.name ?? "Someone"), result(entry)];
  const line = onRoll && entry.roll ? h("button.line", { type: "button", onclick: () => onRoll(entry.roll) }, content) : h("div.line", content);
  return h(`li.${entry.summary === null ? "owed" : ""}`, { "aria-current": entry.turn && "true" }, line);
}

/** `controls` go above the rows, to stay in reach of a long board, and with `onRoll` each result can be tapped. */
export function boardView(board, controls, onRoll) {
  const about = [board.difficulty !== null && `Pass on ${minus(board.difficulty)}`, board.round > 0 && `Round ${board.round}`].filter(Boolean);
  const columns = Math.min(3, Math.ceil(board.rows.length / ROWS_IN_A_COLUMN));
  return h(
    "div.board.card",
    h("div.heading", h("h2", board.title), board.secret && board.title !== "Secret roll" && h("span.badge", "Secret"), h("span.muted", about.join(" · "))),
    controls,
    h("ol", { style: { "--columns": columns } }, board.rows.map((entry) => row(entry, onRoll))),
  );
}

/** The labels of the rolls that a player owes, in the order in which they will be taken. */
export const owedBy = (state, player) => (player ? state.requests.filter(({ waiting }) => waiting.includes(player)).map(({ label }) => label ?? "A roll") : []);

export function owedView(labels) {
  const more = labels.length - OWED_SHOWN;
  return labels.length > 0 && [h("span.muted", "You owe"), h("ol", labels.slice(0, OWED_SHOWN).map((label) => h("li", label))), more > 0 && h("span.muted", `and ${more} more`)];
}
