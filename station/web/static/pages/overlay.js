// For a browser source in OBS. It shows only what happens while it is open, so a reload replays nothing.

import { get } from "../core/api.js";
import { diceRows } from "../rolls/dice.js";
import { byId, fill, h } from "../core/dom.js";
import { isOf, playerCalled, roster } from "../core/identity.js";
import { reloader } from "../core/reloader.js";
import { headline } from "../rolls/headline.js";
import { byline, changeTag } from "../rolls/result.js";
import { setSound, sound, soundIsOn } from "../table/sound.js";
import { listen } from "../core/stream.js";

const ROLLS_REMEMBERED = 100;
const RETRY_MS = 2000;
const STALE_MS = 5 * 60_000; // after a longer cut, what was missed is no longer news

const options = new URLSearchParams(location.search);
const number = (name, fallback) => (options.get(name) && +options.get(name) >= 0 ? +options.get(name) : fallback);
const [seconds, most, names] = [number("seconds", 12), number("rolls", 3), options.getAll("player").filter(Boolean)];
const cards = byId("cards");

const known = new Map(); // for each roll's id, its time, its revision and whether it belongs here
let players = [];
let heardAt = Date.now();
let missedIsNews = false;
let started = false;

setSound(options.get("sound"));
document.documentElement.style.fontSize = `${20 * (number("scale", 1) || 1)}px`;
document.documentElement.dataset.corner = options.get("corner") ?? "bottom-left";

const cardOf = (roll) => [byline(roll, changeTag(roll)), headline(roll), diceRows(roll)];

const belongs = (roll) =>
  roll.status === "resolved" && (!names.length || names.some((name) => isOf(playerCalled(players, name) ?? { name }, roll)));

/** A roll gets a card when it comes to belong here: it is new, has changed hands, or has been put back. */
function show(roll, news, live = false) {
  const before = known.get(roll.id)?.time === roll.time ? known.get(roll.id) : null; // a new data folder uses the ids again
  if (before?.revision > roll.revision) return;
  known.set(roll.id, { time: roll.time, revision: roll.revision, belongs: belongs(roll) });
  if (known.size > ROLLS_REMEMBERED) known.delete(known.keys().next().value);

  let card = [...cards.children].find((each) => each.dataset.roll === String(roll.id));
  if (!belongs(roll)) return card?.remove();
  const changed = before?.revision !== roll.revision;
  const arrives = (live && (roll.revision === 1 || ["revealed", "rethrown"].includes(roll.change))) || (before ? changed && !before.belongs : roll.id === Math.max(...known.keys()));
  if (!card && !(news && arrives)) return;
  if (!card) cards.append((card = h("li.card.roll", { "data-roll": roll.id })));
  fill(card, cardOf(roll));
  if (seconds && (changed || !card.timer)) {
    clearTimeout(card.timer);
    card.timer = setTimeout(() => card.remove(), 1000 * seconds);
  }
  while (cards.children.length > Math.max(1, most)) cards.firstChild.remove();
}

// Live rolls wait for the catching up, so that cards stand in the order of their rolls.
const arrived = [];
let behind = true;

const drain = reloader(
  async () => {
    if (behind) {
      const { rolls } = await get(`/api/rolls?limit=${ROLLS_REMEMBERED / 2}`);
      rolls.reverse().forEach((roll) => show(roll, missedIsNews));
      [behind, started] = [false, true];
    }
    for (const roll of arrived.splice(0)) {
      show(roll, true, true);
      if ((roll.revision === 1 || roll.change === "rethrown") && belongs(roll)) sound(roll);
    }
  },
  () => setTimeout(drain, RETRY_MS),
);

function catchUp(news) {
  [behind, missedIsNews] = [true, news];
  drain();
}

const heard = () => (heardAt = Date.now());

function state(now) {
  const renamed = roster(players) !== roster(now.players);
  players = now.players;
  if (renamed && cards.children.length > 0 && !behind) catchUp(true);
  heard();
}

function roll(each) {
  arrived.push(each);
  drain();
}

const open = () => catchUp(started && (!seconds || Date.now() - heardAt < STALE_MS));

/** For the preview on the page that sets the options. */
function showSamples() {
  const sample = (_, at) => {
    const value = 1 + ((13 + 7 * at) % 20);
    const rolled = { outcome: { total: value }, summary: `Total ${value}`, dice: [{ kind: "d20", value, colour: "blue" }] };
    return h("li.card.roll", cardOf({ status: "resolved", player: names[at % names.length] ?? "A player", label: "Sample roll", ...rolled }));
  };
  fill(cards, Array.from({ length: Math.min(Math.max(1, most), ROLLS_REMEMBERED) }, sample));
}

if (options.has("sample")) showSamples();
else listen({ open, state, roll, ping: heard }, { evenHidden: soundIsOn });
