// A roll, shown large or in brief.

import { bowlLists } from "./bowl.js";
import { diceRows } from "./dice.js";
import { h } from "../core/dom.js";
import { oddsHad } from "../checks/odds.js";
import { headline, working } from "./headline.js";
import { settings } from "./settings.js";
import { CHANGES, figure, verdict, what, who } from "../core/words.js";

export function verdictTag(roll) {
  const found = verdict(roll);
  return found && h(`span.verdict.${found.tone}`, found.sign && h("span", { "aria-hidden": "true" }, found.sign), found.text);
}

export function changeTag(roll) {
  if (roll.status !== "resolved") return verdictTag(roll);
  return roll.revision > 1 && h("span.badge", CHANGES[roll.change] ?? "Corrected");
}

/** A natural 20 or 1, told apart by its sign and its words as well as its colour. */
export function naturalTag(roll, brief = false) {
  if (roll.status !== "resolved" || !roll.natural) return null;
  const [tone, sign] = roll.natural === 20 ? ["high", "★"] : ["low", "▼"];
  return h(`span.natural.${tone}`, h("span", { "aria-hidden": "true" }, sign), `${brief ? "Nat" : "Natural"} ${roll.natural}`);
}

export function byline(roll, ...more) {
  return h("div.byline", who(roll) && h("strong.who", who(roll)), h("span.what", what(roll)), roll.secret && roll.outcome && h("span.badge", "Secret"), more, naturalTag(roll));
}

export function workingLines(roll) {
  const lines = [
    ...working(roll).map((line) => h("li", line)),
    ...(roll.notes ?? []).map((line) => h("li.note", line)),
  ];
  return lines.length > 0 && h("ul.working", lines);
}

/** `corrections` has `die(roll, index)`, `contact(roll, index, end)` and `bowl(roll)`; without it nothing can be tapped. */
export function pieces(roll, corrections) {
  const may = corrections && roll.status !== "void";
  return h(
    "div.stack.pieces",
    diceRows(roll, may && corrections.die && ((index) => corrections.die(roll, index))),
    roll.bowl && bowlLists(roll, may && corrections),
  );
}

export function resultView(roll, corrections, ...actions) {
  const odds = oddsHad(roll);
  return h(
    `article.roll.${roll.plain ? "plain" : ""}`,
    { "data-roll": roll.id, "data-revision": roll.revision },
    byline(roll, h("span.settings", settings(roll, [roll.summary, ...(roll.working ?? [])].join(" "))), roll.photographed && h("span.badge", "Photographed"), changeTag(roll)),
    headline(roll),
    pieces(roll, corrections),
    workingLines(roll),
    h("div.row.foot", odds && h("p.had", odds), h("div.row.tight.acts", actions)),
  );
}

/** For lists: who, what and the result, with no dice. */
export function briefView(roll) {
  const number = roll.status === "resolved" && figure(roll);
  const found = verdict(roll);
  return [
    h("span.brief-by", [roll.secret && roll.outcome && "Secret", who(roll), what(roll)].filter(Boolean).join(" · ")),
    h(
      "span.brief-result",
      number && h("strong", number),
      naturalTag(roll, true),
      number || found ? verdictTag(roll) : h("span.brief-summary", roll.summary),
    ),
  ];
}
