// What the camera sees before it counts: dice that are settling, and dice that were set down by hand.

import { send } from "../core/api.js";
import { button, byId, h, singleTap, update } from "../core/dom.js";
import { alsoHear } from "../core/stream.js";
import { dieChip } from "../rolls/dice.js";

const HAND_OVER_MS = 300; // the result follows within this, and takes the settling dice's place without a flash

let leaving;

function showSettling(dice) {
  clearTimeout(leaving);
  const shown = byId("settling");
  if (!dice.length) {
    leaving = setTimeout(() => shown?.remove(), HAND_OVER_MS);
    return;
  }
  shown?.remove();
  const chips = dice.map((die) => dieChip({ ...die, doubt: die.value === null ? "settling" : null }));
  byId("result").prepend(h("div.settling", { id: "settling" }, h("p.muted", "Settling…"), h("div.dice", chips)));
}

function setDownView(count) {
  const text = count === 1 ? "A die was set down, not thrown." : `${count} dice were set down, not thrown.`;
  const countIt = singleTap(() => send({ type: "count-it" }));
  return count > 0 && [h("span.muted", text), button(count === 1 ? "Count it" : "Count them", countIt, "small.quiet")];
}

export function showTray() {
  alsoHear("tray", ({ settling, set_down }) => {
    showSettling(settling);
    update(byId("set-down"), set_down, setDownView);
  });
}
