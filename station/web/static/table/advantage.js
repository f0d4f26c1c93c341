// A phone's switch for advantage on its player's next roll, so that two d20 need no question.

import { send } from "../core/api.js";
import { button, h, singleTap } from "../core/dom.js";

const canHaveIt = ({ game, params }) => ["d20", "percentile"].includes(game) || /d20/i.test(params.notation ?? "");

/** What the switch shows, or null if this player has no roll that it could apply to. */
export function advantageOf(player, own) {
  const useful = player && (player.advantage || player.presets.some(canHaveIt) || (own && canHaveIt(own)));
  return useful ? { player: player.name, set: player.advantage } : null;
}

export function advantageSwitch({ player, set }) {
  const side = (label) => {
    const name = label.toLowerCase();
    const tap = () => send({ type: "set-advantage", player, advantage: set === name ? null : name });
    return button(label, singleTap(tap), "small", { "aria-pressed": String(set === name), "aria-label": `${label} on the next roll` });
  };
  return h("div.row.tight.advantage", ["Advantage", "Disadvantage"].map(side));
}
