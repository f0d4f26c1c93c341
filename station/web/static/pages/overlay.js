// For a browser source in OBS. It shows only rolls that arrive while it is open, so a reload replays nothing.

import { diceRows } from "../dice.js";
import { byId, fill, h } from "../dom.js";
import { byline, changeTag, headline } from "../result.js";
import { setSound, sound } from "../sound.js";
import { listen } from "../stream.js";

const options = new URLSearchParams(location.search);
const number = (name, fallback) => (options.get(name) && +options.get(name) >= 0 ? +options.get(name) : fallback);
const [seconds, most, players] = [number("seconds", 12), number("rolls", 3), options.getAll("player")];
const cards = byId("cards");

setSound(options.get("sound"));
document.documentElement.style.fontSize = `${20 * (number("scale", 1) || 1)}px`;
document.documentElement.dataset.corner = options.get("corner") ?? "bottom-left";

function show(roll) {
  if (players.length && !players.includes(roll.player)) return;
  let card = [...cards.children].find((each) => each.dataset.roll === String(roll.id));
  if (roll.status !== "resolved") return card?.remove();
  if (!card && roll.revision > 1 && roll.change !== "completed") return;
  if (!card) cards.append((card = h("li.card.roll", { "data-roll": roll.id })));
  if (roll.revision === 1) sound(roll);
  fill(card, byline(roll, changeTag(roll)), headline(roll), diceRows(roll));
  clearTimeout(card.timer);
  if (seconds) card.timer = setTimeout(() => card.remove(), 1000 * seconds);
  while (cards.children.length > Math.max(1, most)) cards.firstChild.remove();
}

listen({ roll: show }, { evenHidden: true });
