// Revealing secret rolls, which only the game master's page can do.

import { complain, get, send } from "../core/api.js";
import { button, dialog, fill, h, singleTap } from "../core/dom.js";
import { briefView } from "../rolls/result.js";
import { isHidden } from "../core/words.js";

const ROLLS_SEARCHED = 1000;

export const revealButton = (roll, after = () => {}) =>
  roll.secret &&
  !isHidden(roll) &&
  roll.status !== "void" &&
  button("Reveal", singleTap(async () => (await send({ type: "reveal", roll: roll.id })) && after()), "small", { "aria-label": `Reveal roll ${roll.id}` });

export function showUnrevealed() {
  dialog("Secret rolls", () => {
    const list = h("div.stack");
    async function load() {
      const reply = await get(`/api/rolls?limit=${ROLLS_SEARCHED}`).catch(complain);
      const rolls = reply?.rolls.filter(({ secret, status }) => secret && status !== "void") ?? [];
      const line = (roll) => h("div.row.for", h("div.row.for.grow", briefView(roll)), revealButton(roll, load));
      if (reply) fill(list, rolls.length ? rolls.map(line) : h("p.muted", "No recent roll is secret."));
    }
    load();
    return list;
  });
}
