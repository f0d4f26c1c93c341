// Keeping some of a roll's dice, and throwing the rest again.

import { send } from "../core/api.js";
import { button, dialog, fill, h, singleTap } from "../core/dom.js";
import { station } from "../core/station.js";
import { counted, isHidden } from "../core/words.js";
import { asPrinted, describeDie, dieShape } from "./dice.js";
import { POOL_FROM, byThrow } from "./pool.js";

/** For a result's row of buttons. */
export function rethrowButtons(roll) {
  if (roll.status !== "resolved" || isHidden(roll) || !roll.dice.length) return null;
  const keep = () => send({ type: "keep", roll: roll.id });
  return [
    station.state.keeping === roll.id && [h("span.badge.throws-left", `${counted(roll.throws_left, "throw")} left`), button("Keep these", singleTap(keep), "small.changes")],
    button("Throw some again", () => pickDice(roll), "small.quiet.changes"),
  ];
}

function pickDice(roll) {
  const dice = asPrinted(roll.dice).map((die, place) => ({ die: { ...die, counted: true }, place }));
  const throws = byThrow(dice).map((thrown) => (thrown.length < POOL_FROM ? thrown : thrown.sort((a, b) => b.die.value - a.die.value)));
  const picked = new Set(dice.length === 1 ? [0] : []);
  dialog("Which dice are thrown again?", (close) => {
    const content = h("div.stack");

    function toggle(place) {
      if (!picked.delete(place)) picked.add(place);
      show();
    }

    async function submit() {
      if (!(await send({ type: "rethrow", roll: roll.id, dice: [...picked] }))) return;
      for (const open of document.querySelectorAll("dialog[open]")) open.close(); // the prompt lies beneath them
      close();
    }

    function show() {
      const chip = ({ die, place }) => button(dieShape(die), () => toggle(place), "die.picked", { "aria-label": describeDie(die), "aria-pressed": String(picked.has(place)) });
      const row = (thrown) => h("div", thrown[0].die.stage && h("p.muted.fine", thrown[0].die.stage), h("div.dice", thrown.map(chip)));
      fill(content, throws.map(row), button(picked.size ? `Throw ${counted(picked.size, "die", "dice")} again` : "Tap the dice", submit, "primary.submit", { disabled: !picked.size }));
    }
    show();
    return content;
  });
}
