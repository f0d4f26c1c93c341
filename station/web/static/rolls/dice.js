// Dice, drawn in their own outline and colour, with what is true of each said in words too.

import { h, svg } from "../core/dom.js";
import { sideName } from "../core/words.js";
import { POOL_FROM, byThrow, poolView, stageLine } from "./pool.js";

const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);

export const FACES = {
  d4: upTo(4),
  d6: upTo(6),
  d8: upTo(8),
  d10: upTo(10),
  "d%": upTo(10).map((tens) => 10 * (tens - 1)),
  d12: upTo(12),
  d20: upTo(20),
  dF: [-1, 0, 1],
};

const KITE = "50,6 94,44 94,60 50,94 6,60 6,44";
const OUTLINES = {
  d4: "50,6 95,88 5,88",
  d6: "13,17 14,14 17,13 83,13 86,14 87,17 87,83 86,86 83,87 17,87 14,86 13,83",
  d8: "50,5 95,50 50,95 5,50",
  d10: KITE,
  "d%": KITE,
  d12: "50,6 94,39 77,91 23,91 6,39",
  d20: "50,5 89,27 89,73 50,95 11,73 11,27",
};
const COLOURS = ["white", "red", "black", "blue", "green", "yellow", "orange", "purple", "pink"];

/** A roll's dice, with `units` set on each d10 that was thrown with a tens die: its 10 is then the 0 that is printed on it. */
export const asPrinted = (dice = []) =>
  dice.map((die) => ({ ...die, units: die.kind === "d10" && dice.some(({ kind, answer }) => kind === "d%" && answer === die.answer) }));

export function face({ kind, value, units, face: name }) {
  if (name) return name;
  if (units && value === 10) return "0";
  if (kind === "dF") return ["−", "0", "+"][value + 1];
  return kind === "d%" ? String(value).padStart(2, "0") : String(value);
}

export function describeDie(die) {
  const remarks = [
    die.doubt && `unsure: ${die.doubt}`,
    die.counted === false && "does not count",
    origin(die),
  ];
  const name = [die.colour, die.kind].filter(Boolean).join(" ");
  return [die.doubt ? name : `${name} showing ${face(die)}`, ...remarks].filter(Boolean).join(", ");
}

function origin(die) {
  if (die.was !== null && die.was !== undefined && die.was !== die.value) return `was ${die.units ? die.was % 10 : die.was}`;
  if (die.earlier?.length) return `after ${die.earlier.map((was) => face({ ...die, ...was })).join(", ")}`;
  return die.source === "typed" ? "typed" : null;
}

/** A named face shows its number, or else the first letter of each symbol. */
function onShape(die) {
  if (!die.face || die.value) return face({ ...die, face: null });
  return die.face.split("+").slice(0, 2).map((name) => [...name][0].toUpperCase()).join("");
}

export function dieShape(die, text = die.doubt ? "?" : onShape(die)) {
  return svg(
    `svg.die-shape.${COLOURS.includes(die.colour) ? die.colour : "other"}`,
    { viewBox: "0 0 100 100", "aria-hidden": "true" },
    svg("polygon.edge", { points: OUTLINES[die.kind] ?? OUTLINES.d6 }),
    svg("polygon.body", { points: OUTLINES[die.kind] ?? OUTLINES.d6 }),
    die.counted === false && svg("path.strike", { d: "M16 84 84 16" }),
    svg("text", { x: 50, y: die.kind === "d4" ? 77 : 67, "font-size": text.length > 1 ? 44 : 50 }, text),
  );
}

/** One die. With `onclick` it is a button. */
export function dieChip(die, onclick) {
  const classes = `die.${die.counted === false ? "dropped" : ""}.${die.doubt ? "unsure" : ""}`;
  const caption = die.doubt ?? die.face ?? origin(die) ?? (die.kind !== "d6" && die.kind);
  const content = [dieShape(die), caption && h("small", caption)];
  return onclick
    ? h(`button.${classes}`, { type: "button", onclick, "aria-label": `Correct the ${describeDie(die)}` }, content)
    : h(`span.${classes}`, { role: "img", "aria-label": describeDie(die) }, content);
}

/** A roll's dice, a line for each side, with a gap between throws. `onDie(index)` makes them buttons. */
export function diceRows(roll, onDie) {
  const dice = asPrinted(roll.dice).map((die, index) => ({ die, index, side: die.side ?? "a" }));
  const sides = [...new Set(dice.map(({ side }) => side))].sort();
  // Both lines' dice begin at the same place, unless a name is very long.
  const style = { "--name-width": `${Math.min(14, 1 + Math.max(0, ...sides.map((side) => sideName(roll, side).length)))}ch` };
  return sides.map((side) => {
    const own = dice.filter((each) => each.side === side);
    const chip = ({ die, index }) => dieChip(die, onDie && (() => onDie(index)));
    const chips = byThrow(own).map((thrown, place) => {
      const shown = thrown.length < POOL_FROM ? thrown.map(chip) : poolView(thrown, { describe: describeDie, face, chip });
      if (thrown[0].die.stage) return h("div.staged-throw", stageLine(thrown), h("div.row.tight", shown));
      return [place > 0 && h("span.then", { role: "img", "aria-label": "then" }), shown];
    });
    const label = sides.includes("b") && h("span.side", { style }, sideName(roll, side));
    return h(`div.dice.${dice.length > 10 || sides.length > 1 ? "many" : ""}`, label, chips);
  });
}

/** A button for each face of a kind. */
export function keypad(kind, onFace, current, units = false) {
  const key = (value) => {
    const pressed = current === undefined ? null : String(value === current);
    return h("button", { type: "button", "aria-pressed": pressed, onclick: () => onFace(value) }, face({ kind, value, units: units && kind === "d10" }));
  };
  const columns = { d4: 4, d6: 3, dF: 3, d8: 4, d12: 4 }[kind] ?? 5;
  return h("div.keypad", { role: "group", "aria-label": `Faces of a ${kind}`, style: { "--columns": columns } }, FACES[kind].map(key));
}

/** A row of buttons of which one is pressed. `options` are [value, label] pairs. */
export function tabs(label, options, chosen, onChoose) {
  const tab = ([value, text]) =>
    h("button.small", { type: "button", "aria-pressed": String(value === chosen), onclick: () => onChoose(value) }, text);
  return h("div.row.tight", { role: "group", "aria-label": label }, options.map(tab));
}

export const KINDS = Object.keys(FACES).map((kind) => [kind, kind]);
