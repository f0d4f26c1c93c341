// What every page of a station shares: its state, this browser's rights, and the banners.

import { games, get, post, send } from "./api.js";
import { byId, h, remembered, update } from "./dom.js";
import { playerCalled } from "./identity.js";
import { kept, loadKept } from "./kept.js";
import { onGameMastersPage } from "./key.js";
import { modeBanner, modeOf } from "./modes.js";
import { listen } from "./stream.js";
import { warningBanner } from "./warnings.js";

const WATCHING = "You are watching. To join in, scan the QR code on the table's screen.";
const RENEWED = "The table's code was renewed. You are watching until you scan the new one on the table's screen.";

export const station = { state: null, access: null };

/** "Table" leads back to whichever of the screen and the phone's page this browser used last. */
const HOMES = ["/", "/phone"];
if (HOMES.includes(location.pathname)) remembered.set("home", location.pathname);
export const HOME = HOMES.find((path) => path === remembered.get("home")) ?? "/";
for (const link of document.querySelectorAll('.top a[href="/"]')) link.href = HOME;
if (remembered.get("key")) byId("to-gm")?.removeAttribute("hidden");

/** Follow the station. The handlers `state`, `roll`, `access` and `open` are all optional. */
export function follow(handlers, options) {
  async function checkAccess() {
    const access = await get("/api/access").catch(() => null);
    if (!access) return;
    station.access = access;
    if (access.wants_time) post("/api/clock", { epoch_ms: Date.now() }).catch(() => {});
    document.documentElement.dataset.role = access.may_change ? "player" : "watcher";
    if (access.may_change) remembered.set("joined", true);
    const renewed = remembered.get("joined") || new URLSearchParams(location.search).has("old-code");
    update(byId("watching"), access.may_change, (may) => !may && h("p.banner.calm", renewed ? RENEWED : WATCHING));
    handlers.access?.(access);
  }

  function showState(state) {
    station.state = state;
    byId("simulated").hidden = byId("demo-throw").hidden = !state.demo;
    update(byId("warnings"), state.warnings, (warnings) => warnings.map(warningBanner));
    update(byId("mode"), modeOf(state), modeBanner);
    handlers.state?.(state);
    stateListeners.forEach((listener) => listener(state));
  }

  function open() {
    checkAccess();
    loadLabels();
    handlers.open?.();
  }

  byId("demo-throw").onclick = () => send({ type: "demo-throw" });
  const loadLabels = () => games().catch(() => null);
  Promise.all([loadLabels(), loadKept()]).then(() => listen({ open, state: showState, access: checkAccess, roll: handlers.roll ?? (() => {}) }, options));
}

const stateListeners = new Set();

/** Call `listener` with each new state, for as long as `element` is on the page. */
export function whileShown(element, listener) {
  const heard = (state) => (element.isConnected ? listener(state) : stateListeners.delete(heard));
  stateListeners.add(heard);
}

export const mayChange = () => station.access?.may_change !== false;
export const playerNames = () => station.state?.players.map(({ name }) => name) ?? [];
export const playerNamed = (name) => station.state?.players.find((player) => player.name === name);

let mine = remembered.get("seat") ?? {};

export function become(name, seat = {}) {
  mine = seat;
  if (name !== kept.get("player")) kept.set("player", name);
  remembered.set("seat", seat);
}

/** Today's name of this phone's player, or null. The table's screen and the game master have none. */
export function me() {
  if (onGameMastersPage || (HOMES.includes(location.pathname) ? location.pathname : HOME) !== "/phone") return null;
  const { players = [], boot } = station.state ?? {};
  // An id from before a restart could be another's, in a new data folder. Old names still lead to their bearer.
  const player = players.find(({ id }) => id === mine.id && boot === mine.boot) ?? playerCalled(players, kept.get("player"));
  if (player && (player.name !== kept.get("player") || player.id !== mine.id || boot !== mine.boot)) become(player.name, { id: player.id, boot });
  return player?.name ?? null;
}

/** Where the next dice of that player, or of nobody in particular, will go. The station alone decides it. */
export const turnOf = (state, name) => state.turns.find(({ player }) => player === name) ?? state.turns.at(-1);

/** The options of a list of players; its empty value is called `nobody`. */
export const playerOptions = (nobody) => [["", nobody], ...playerNames().map((name) => [name, name])];
