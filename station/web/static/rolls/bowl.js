// The bowl's contacts, on the photo and as a list. A letter gives each paint, and a star the winner.

import { button, h, svg } from "../core/dom.js";
import { capital, sideName } from "../core/words.js";

export const PAINTS = ["neutral", "red", "black"];
const LETTERS_ON_A_SPHERE = 4;
const BEATS = { red: "neutral", black: "red", neutral: "black" };

export const otherEnd = (end) => (end === "a" ? "b" : "a");
const paintAt = (contact, end) => contact[`${end}_colour`];
const wins = (contact, end) => Boolean(paintAt(contact, end)) && BEATS[paintAt(contact, end)] === paintAt(contact, otherEnd(end));

/** Each side's spheres that win a contact. */
export function successes({ spheres, contacts }) {
  const won = new Set(contacts.flatMap((contact) => ["a", "b"].filter((end) => wins(contact, end)).map((end) => contact[end])));
  const count = (side) => [...won].filter((index) => spheres[index].side === side).length;
  return { a: count("a"), b: count("b") };
}

export const score = (bowl) => Object.values(successes(bowl)).join(" : ");

/** Oldest first. The first release recorded only a roll's last bowl, so the others are made from their answers. */
export function bowlsOf({ bowl, earlier_bowls: earlier = [], answers = [] }) {
  if (!bowl || earlier.length) return bowl ? [...earlier, bowl] : [];
  const sided = ({ owner }) => ({ owner, side: owner });
  const unrecorded = answers.slice(0, bowl.answer).flatMap((each, answer) => (each?.spheres?.[0]?.owner ? [{ ...each, answer, spheres: each.spheres.map(sided) }] : []));
  return [...unrecorded, bowl];
}

/** "Ann 2": a sphere is known by its side's player and its place among that side's spheres. */
export function sphereName(roll, index, shorten = (name) => name) {
  const { spheres } = roll.bowl;
  const side = spheres[index].side;
  const same = (sphere) => sphere.side === side;
  const name = shorten((side === "a" ? roll.player : roll.opponent) ?? (roll.player || roll.opponent ? "Other" : side.toUpperCase()));
  return spheres.filter(same).length > 1 ? `${name} ${spheres.slice(0, index + 1).filter(same).length}` : name;
}

/** As it is written on the photo: "Anna 2" for Annabelle's, unless that could be the other side's too. */
export function shortSphereName(roll, index) {
  const start = (name) => [...(name ?? "")].slice(0, LETTERS_ON_A_SPHERE).join("");
  const shorten = (name) => (name === "Other" || start(roll.player) === start(roll.opponent) ? name : start(name));
  return sphereName(roll, index, shorten);
}

export function bowlMarks(roll) {
  const { spheres, contacts } = roll.bowl;
  const endMark = (contact, end) => {
    const [own, other] = [spheres[contact[end]], spheres[contact[otherEnd(end)]]];
    if (!own.centre || !other.centre) return null;
    const radius = 0.2 * own.radius;
    const apart = Math.hypot(other.centre[0] - own.centre[0], other.centre[1] - own.centre[1]) || 1;
    const [x, y] = own.centre.map((at, axis) => at + ((other.centre[axis] - at) * (0.5 * apart - 1.15 * radius)) / apart);
    return svg(
      `g.paint-mark.${paintAt(contact, end) ?? "unknown"}`,
      wins(contact, end) && svg("polygon.star", { points: star(x, y, radius) }),
      svg("circle", { cx: x, cy: y, r: 0.8 * radius }),
      svg("text", { x, y: y + 0.36 * radius, "font-size": radius }, capital(paintAt(contact, end) ?? "?")[0]),
    );
  };
  const nameMark = ({ centre, radius }, index) => {
    if (!centre) return null;
    const [[x, y], name] = [centre, shortSphereName(roll, index)];
    const size = radius * Math.min(0.3, 1.5 / name.length);
    return svg("text.sphere-name", { x, y: y + size / 3, "font-size": size, "stroke-width": size / 4 }, name);
  };
  return [contacts.flatMap((contact) => ["a", "b"].map((end) => endMark(contact, end))), spheres.map(nameMark)];
}

function star(x, y, radius) {
  const corner = (_, index) => {
    const [reach, angle] = [radius * (index % 2 ? 0.95 : 1.5), (index * Math.PI) / 8];
    return [x + reach * Math.sin(angle), y - reach * Math.cos(angle)];
  };
  return Array.from({ length: 16 }, corner).join(" ");
}

/** An arrow from the middle of a sphere to the place on it that a question is about. */
export function contactPointer([x, y], { centre, radius }) {
  const angle = (Math.atan2(y - centre[1], x - centre[0]) * 180) / Math.PI;
  return svg(
    "g.pointer",
    { transform: `translate(${x} ${y}) rotate(${angle}) scale(${radius / 100})` },
    ["path.edge", "path"].map((line) => svg(line, { d: "M-3 -26A26 26 0 0 0 -3 26" })),
    svg("polygon", { points: "-34,0 -50,-11 -50,-4 -70,-4 -70,4 -50,4 -50,11" }),
  );
}

export const paintDot = (paint) => h(`span.paint.${paint}`, { "aria-hidden": "true" }, capital(paint)[0]);

/** The contacts of each of a roll's bowls. `corrections` has `contact(roll, index, end)` and `bowl(roll)`. */
export function bowlLists(roll, corrections) {
  const list = (bowl) => {
    const one = { ...roll, bowl };
    const change = corrections && button("Change the bowl…", () => corrections.bowl(one), "small.quiet");
    return contactList(one, corrections && ((index, end) => corrections.contact(one, index, end)), change);
  };
  const ties = bowlsOf(roll).slice(0, -1);
  const tie = (bowl, index) => h("details.tie", h("summary", `Bowl ${index + 1} was a tie, ${score(bowl)}`), list(bowl));
  return [ties.map(tie), list(roll.bowl)];
}

function contactList(roll, onEnd, change) {
  const endChip = (contact, index, end) => {
    const [name, paint, won] = [sphereName(roll, contact[end]), paintAt(contact, end), wins(contact, end)];
    const label = `${name} shows ${paint} to ${sphereName(roll, contact[otherEnd(end)])}${won ? ", and wins" : ""}`;
    const content = [paintDot(paint), h("span.name", name), won && h("span.won", "★")];
    return onEnd
      ? h("button.end", { type: "button", "aria-label": `Correct: ${label}`, onclick: () => onEnd(index, end) }, content)
      : h("span.end", { role: "img", "aria-label": label }, content);
  };
  const owners = (side) => [...new Set(roll.bowl.spheres.filter((each) => each.side === side && each.owner !== side).map(({ owner }) => owner))];
  const key = ["a", "b"]
    .filter((side) => owners(side).some((owner) => owner !== sideName(roll, side)))
    .map((side) => `${sideName(roll, side)}: ${owners(side).join(", ")}`);
  const rows = roll.bowl.contacts.map((contact, index) => h("li", ["a", "b"].map((end) => endChip(contact, index, end))));
  return [rows.length > 0 && h("ul.contacts", { "aria-label": "Contacts" }, rows), h("div.row.tight", key.length > 0 && h("p.muted.fine", key.join(" · ")), change)];
}
