// What every page of a station shares: its state, this browser's rights, and the banners.

import { get } from "./api.js";
import { byId, h, remembered, update } from "./dom.js";
import { listen } from "./stream.js";

export const station = { state: null, access: null };

/** "Table" leads back to whichever of the screen and the phone's page this browser used last. */
if (["/", "/phone"].includes(location.pathname)) remembered.set("home", location.pathname);
export const HOME = remembered.get("home") === "/phone" ? "/phone" : "/";
for (const link of document.querySelectorAll('.top a[href="/"]')) link.href = HOME;

/** Follow the station. The handlers `state`, `roll`, `access` and `open` are all optional. */
export function follow(handlers, options) {
  async function checkAccess() {
    const access = await get("/api/access").catch(() => null);
    if (!access) return;
    station.access = access;
    document.documentElement.dataset.role = access.may_change ? "player" : "watcher";
    const advice = "You are watching. To join in, scan the QR code on the table's screen.";
    update(byId("watching"), access.may_change, (may) => !may && h("p.banner.calm", advice));
    handlers.access?.(access);
  }

  function showState(state) {
    station.state = state;
    byId("simulated").hidden = !state.demo;
    update(byId("warnings"), state.warnings, (warnings) => warnings.map(({ text }) => h("p.banner", text)));
    handlers.state?.(state);
  }

  function open() {
    checkAccess();
    handlers.open?.();
  }

  listen({ open, state: showState, access: checkAccess, roll: handlers.roll ?? (() => {}) }, options);
}

export const mayChange = () => station.access?.may_change !== false;
export const playerNames = () => station.state?.players.map(({ name }) => name) ?? [];
export const playerNamed = (name) => station.state?.players.find((player) => player.name === name);

/** The options of a list of players; its empty value is called `nobody`. */
export const playerOptions = (nobody) => [["", nobody], ...playerNames().map((name) => [name, name])];
