// Many dice of one throw, sorted and counted by face.

import { h } from "../core/dom.js";

export const POOL_FROM = 8;

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

/** `dice` are {die, index} pairs. Those that `describe` puts alike share one `chip`, which stands for the first of them. */
export function poolView(dice, { describe, face, chip }) {
  const sure = dice.filter(({ die }) => !die.doubt).sort((a, b) => b.die.value - a.die.value);
  const kinds = groupedBy(sure, ({ die }) => die.kind).map((ofKind) => {
    const column = (alike) => {
      const [{ die }] = alike;
      const atLeast = ofKind.filter((each) => each.die.value >= die.value).length;
      const piles = groupedBy(alike, (each) => describe(each.die)).map((pile) => h("span.pile", chip(pile[0]), h("strong.times", `×${pile.length}`)));
      return h("li", piles, (die.value !== 0 || !die.face) && h("small.at-least", { role: "img", "aria-label": `${atLeast} of ${face(die)} or more` }, `${face(die)}+: `, h("strong", atLeast)));
    };
    return h("ul.pool", { "aria-label": `${ofKind.length} ${ofKind[0].die.kind}, by face` }, groupedBy(ofKind, ({ die }) => die.value).map(column));
  });
  return [kinds, dice.filter(({ die }) => die.doubt).map(chip)];
}

/** "To hit on 4+: 7 of 12" */
export function stageLine(dice) {
  const hits = dice.filter(({ die }) => die.counted).length;
  return h("span.stage", `${dice[0].die.stage}: `, h("strong", hits), ` of ${dice.length}`);
}

export const byThrow = (dice) => groupedBy(dice, ({ die }) => die.answer);
