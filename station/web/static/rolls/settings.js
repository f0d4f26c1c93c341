// A check's parameters in its game's own words, from the catalogue. Their names are for programs.

import { counted, minus, named } from "../core/words.js";

const declared = new Map();

export function learnLabels(catalogue) {
  for (const game of catalogue) for (const check of game.checks) declared.set(`${game.name} ${check.name}`, check);
  return catalogue;
}

export const takesModifier = ({ game, check }) => Boolean(declared.get(`${game} ${check}`)?.modifier);

/** A label without the help that a form adds in brackets. */
const brief = ({ label }) => label.replace(/ \(.*\)$/, "");

/** A default says nothing, unless it is a number that the rules use, such as a target. */
function worthShowing(param, value) {
  if (value === undefined || value === null || typeof value === "object") return false;
  return value !== param.default || (param.type === "number" && ![0, param.min, param.max].includes(value));
}

function inWords(param, value) {
  if (param.type === "flag") return value ? brief(param) : `${brief(param)}: no`;
  if (param.label === "Dice") return counted(value, "die", "dice");
  return `${brief(param)}: ${param.options?.find((option) => option.value === String(value))?.label ?? minus(value)}`;
}

/** "3 dice · Difficulty: 1". A score that a finished roll began with is called so, since the roll may have changed it.
 * A modifier or a target is left out if it is among the words `said` beside these. */
export function settings(roll, said = "") {
  if (roll.game === "dice") return "";
  const isSaid = ({ name }) => ["modifier", "target"].includes(name) && said.match(/\d+/g)?.includes(String(Math.abs(roll.params[name])));
  const shown = (declared.get(`${roll.game} ${roll.check}`)?.params ?? []).filter((param) => param.listed && worthShowing(param, roll.params?.[param.name]) && !isSaid(param));
  const old = shown.filter((param) => param.carried && roll.outcome);
  const words = (params) => params.map((param) => named(inWords(param, roll.params[param.name]), roll));
  const before = old.length > 0 && `Before this roll, ${words(old).join(", ")}`;
  return [...words(shown.filter((param) => !old.includes(param))), before].filter(Boolean).join(" · ");
}

/** A refusal that names a parameter, with the label that its field has. */
export function labelled(refusal, { game, check }) {
  const params = declared.get(`${game} ${check}`)?.params ?? [];
  const label = (name) => params.filter((param) => param.name === name).map((param) => `“${brief(param)}”`)[0];
  return refusal
    .replace(new RegExp(`^${game} ${check} needs (\\w+):`), (all, name) => (label(name) ? `${label(name)} needs` : all))
    .replace(/^\w+(?= must )|\b[a-z]+(?:_[a-z]+)+\b/g, (name) => label(name) ?? name);
}
