// The chances before a throw, and the chance that a result had.

import { h } from "../core/dom.js";
import { minus, named, percent } from "../core/words.js";

const BARS_LISTED = 5;
const COLUMNS_DRAWN = 60;
const VISIBLE_CHANCE = 0.0005;

export function oddsLine(odds, roll) {
  if (!odds?.summary || odds.status === "none" || odds.status === "error") return null;
  return named(odds.summary, roll);
}

/** "Odds of success: 42%", or for a total how likely it was to get as much. */
export function oddsHad(roll) {
  const { odds, outcome } = roll;
  if (odds?.status !== "ok" || !outcome) return null;
  if (roll.dice.some((die) => die.earlier?.length)) return null; // they are the odds of one throw
  const value = outcome[odds.of];
  if (typeof value === "number" && odds.chances.length > 2) {
    const reached = odds.chances.filter((row) => row.value >= value).reduce((sum, row) => sum + row.chance, 0);
    const figure = `${odds.of === "total" ? "this total" : minus(value)} or more`;
    return reached > 0 && reached < 1 - 1e-9 ? `Odds of ${figure}${subject(odds, roll)}: ${percent(reached)}` : oddsOfRow(odds, value, roll);
  }
  return oddsOfRow(odds, value, roll);
}

function oddsOfRow(odds, value, roll) {
  const row = odds.chances.find((each) => each.value === value);
  if (!row) return `Odds before the throw · ${oddsLine(odds, roll)}`;
  return `Odds ${event(odds, row, roll)}: ${percent(row.chance)}`;
}

/** What a number is of, unless it is the total, which stands large above it. */
const subject = ({ of, name }, roll) => (of === "total" || !name ? "" : ` (${named(name, roll)})`);

function event(odds, { value, label }, roll) {
  const { of, name } = odds;
  if (of === "success") return value ? "of success" : "of failure";
  if (of === "hit") return value ? "of a hit" : "of a miss";
  if (of === "winner") return value ? named(`of a win for side ${String(value).toUpperCase()}`, roll) : "of a tie";
  if (typeof value === "boolean" && name) return `${value ? "of" : "against"} “${named(name, roll)}”`;
  return typeof value === "number" ? `of ${minus(value)}${subject(odds, roll)}` : `of “${label}”`;
}

export function oddsChart(odds, roll) {
  const line = oddsLine(odds, roll);
  if (!line) return null;
  const rows = (odds.chances ?? []).filter(({ chance }) => chance >= VISIBLE_CHANCE);
  const chart = rows.length <= BARS_LISTED ? rows.map((row) => bar(row, roll)) : rows.length <= COLUMNS_DRAWN && columns(rows);
  const also = (odds.also ?? []).map((table) => h("p.fine", oddsLine(table, roll)));
  return h("div.odds", h("p", h("strong", line)), chart, also, odds.policy && h("p.muted.fine", odds.policy));
}

const meter = (share) => h("span.meter", h("span", { style: { width: `${100 * share}%` } }));

export const bar = ({ label, chance }, roll = {}) =>
  h("div.bar", h("span", named(label, roll)), meter(chance), h("span", percent(chance)));

function columns(rows) {
  const tallest = Math.max(...rows.map(({ chance }) => chance));
  const column = ({ label, chance }) =>
    h("span", { title: `${label}: ${percent(chance)}`, style: { height: `${(100 * chance) / tallest}%` } });
  const label = rows.map((row) => `${row.label}: ${percent(row.chance)}`).join(", ");
  return [
    h("div.columns", { role: "img", "aria-label": label }, rows.map(column)),
    h("div.ends.muted.fine", { "aria-hidden": "true" }, h("span", rows[0].label), h("span", rows.at(-1).label)),
  ];
}
