// Requests as everyone sees them: a board of results, and what a player still owes.

import { h, update } from "../core/dom.js";
import { minus } from "../core/words.js";

const OWED_SHOWN = 5;
const LONG_BOARD = 10;

export function rowResult({ roll, secret, summary, score, passed }) {
  if (summary === null && score === null) return h("span.muted.state", roll ? "reopened" : "to roll");
  const verdict = passed !== null && h(`span.verdict.${passed ? "good" : "bad"}`, h("span", { "aria-hidden": "true" }, passed ? "✓" : "✕"), passed ? "Pass" : "Fail");
  const hidden = secret && score === null && passed === null;
  return [verdict, score !== null ? h("strong.score", minus(score)) : !verdict && h(`span.state.${hidden ? "muted" : ""}`, summary)];
}

export const rowName = ({ name, turn, fallen, away }) => [
  h("span.marker", { "aria-hidden": "true" }, turn && "▶"),
  h("span.name", name ?? "Someone"),
  (fallen || away) && h("span.badge", fallen ? "Down" : "Away"),
];

const plainLine = (row) => h("div.line", rowName(row), rowResult(row));

/** `controls` go above the rows, to stay in reach of a long board. `line(row)` draws each row. */
export function boardView(board, controls, line = plainLine) {
  const long = board.rows.length > LONG_BOARD;
  const about = [board.difficulty !== null && `Pass on ${minus(board.difficulty)}`, board.round > 0 && `Round ${board.round}`, long && `${board.rows.length} in all`].filter(Boolean);
  const item = (row) =>
    h(`li.${row.summary === null && row.score === null ? "owed" : ""}.${row.fallen || row.away ? "out" : ""}`, { "aria-current": row.turn && "true" }, line(row));
  return h(
    "div.board.card",
    { "data-request": board.request, style: { "--rows": board.rows.length, "--half": Math.ceil(board.rows.length / 2) } },
    h("div.heading", h("h2", board.title), board.secret && board.title !== "Secret roll" && h("span.badge", "Secret"), h("span.muted.about", about.join(" · ")), controls),
    h(`ol.${long ? "long" : ""}`, { tabindex: 0, "aria-label": board.title }, board.rows.map(item)),
  );
}

const rowInFocus = (list) => list.querySelector("[aria-current]") ?? list.querySelector(".owed");

/** Scroll a long board to its marker, or else to the next who owes a roll. */
export function followMarker(list) {
  const row = rowInFocus(list);
  if (row) list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 3;
}

/** As `update`. A board keeps its place, so that no row moves from under a finger, until its marker moves on. */
export function updateBoards(element, data, render) {
  const lists = () => [...element.querySelectorAll(".board")].map((board) => [board.dataset.request, board.querySelector("ol")]);
  const focus = (list) => rowInFocus(list)?.querySelector(".name").textContent;
  const before = new Map(lists().map(([request, list]) => [request, { list, top: list.scrollTop, focus: focus(list) }]));
  update(element, data, render);
  for (const [request, list] of lists()) {
    const old = before.get(request);
    if (old?.list === list) continue;
    if (old && old.focus === focus(list)) list.scrollTop = old.top;
    else followMarker(list);
  }
}

/** The labels of the rolls that a player owes, in the order in which they will be taken. */
export const owedBy = (state, player) => (player ? state.requests.filter(({ waiting }) => waiting.includes(player)).map(({ label }) => label ?? "A roll") : []);

export function owedView(labels) {
  const more = labels.length - OWED_SHOWN;
  return labels.length > 0 && [h("span.muted", "You owe"), h("ol", labels.slice(0, OWED_SHOWN).map((label) => h("li", label))), more > 0 && h("span.muted", `and ${more} more`)];
}

/** Why the prompt names someone other than the marker does, or null if they agree. */
export function markerNote({ boards, own }) {
  const marked = boards.flatMap(({ rows }) => rows).find(({ turn }) => turn)?.name;
  const prompted = own && (own.needs?.side === "b" ? own.opponent : (own.player ?? own.creature));
  if (!marked || !prompted || prompted === marked) return null;
  return `It is ${marked}'s turn, but ${prompted} ${own.begun ? "has a roll to finish" : own.request === null ? "has a roll ready" : "still owes a roll"}.`;
}
