// Setup's cards for the codes and links that let people in. The station gives them only to its owner.

import { complain, get, post, tell } from "../core/api.js";
import { button, byId, confirmThen, dialog, h, update } from "../core/dom.js";
import { qrCode } from "./joining.js";

const KEY_SHOWN_MS = 60000;

const onlyForTheOwner = (what) => h("p.muted", `${what} shown, and renewed, only on the station's own screen.`);
const copyable = (summary, text) => h("details", h("summary", summary), h("code.link", text));

function renewButton(what, path, consequence) {
  async function renew() {
    const reply = await post(path).catch(complain);
    if (reply) tell(`The ${what} is renewed.`);
    return reply;
  }
  return button(`Renew the ${what}`, () => confirmThen(`Renew the ${what}?`, consequence, "Renew", renew));
}

function phones(access) {
  if (!access.owner) return onlyForTheOwner("The QR code is");
  if (!access.join_url) {
    return h("p.muted", "Only this machine can connect. To let phones join, start the station with ", h("code", "--host 0.0.0.0"), ".");
  }
  return [
    qrCode(),
    h("p.muted", "Scan it to play. Without it, or the watching link, nobody on this network sees the table."),
    copyable("The same as a link, for a remote player", access.join_url),
    h("div.row", renewButton("code", "/api/access/renew", "Every phone is shut out until it scans the new code.")),
  ];
}

function watching(access) {
  if (!access.owner) return onlyForTheOwner("The watching link is");
  const here = h("p.muted", "OBS on this machine needs only ", h("code.link", new URL("/overlay", location.href).href));
  if (!access.watch_url) return [h("p.muted", "Only this machine can connect."), here];
  return [
    h("p.muted", "These links show public rolls, photos and the history on another machine, and can change nothing."),
    copyable("The link for a television", access.watch_url),
    copyable("The link for the overlay, in OBS", access.overlay_url),
    access.own_screen && here,
    h("div.row", renewButton("link", "/api/access/watch/renew", "Every television and overlay on another machine will need the new link.")),
  ];
}

/** It is asked for with the key, so that the game master is told of this showing once. */
async function keyCode(key) {
  const drawing = await fetch("/api/access/gm/qr.svg", { headers: { Authorization: `Bearer ${key}` } });
  const onload = ({ target }) => URL.revokeObjectURL(target.src);
  return h("img.qr", { src: URL.createObjectURL(await drawing.blob()), onload, alt: "QR code: scan it with the game master's phone" });
}

async function showKey() {
  const { url, gm_token: key } = await get("/api/access/gm");
  const code = url && (await keyCode(key));
  const sheet = dialog("The game master's code", () => [
    code,
    h("p.muted", "Whoever has it sees every secret roll, so the game master's page says that it was shown. It is hidden again after a minute."),
    h("p", "The key, for another tool: ", h("code.link", key)),
    h("div.row", h("a.button", { href: `/gm#key=${key}` }, "Open the game master's page here")),
  ]);
  setTimeout(() => sheet.close(), KEY_SHOWN_MS);
}

function gameMaster(access) {
  const about = h("p.muted", h("a", { href: "/gm" }, "The game master's page"), " asks the table for rolls and keeps the turn order. With the key, it also rolls in secret.");
  if (!access.owner) return [about, onlyForTheOwner("The key is")];
  const show = button("Show the game master's code", () => showKey().catch(complain));
  return [about, h("div.row", show, renewButton("key", "/api/access/gm/renew", "The old key stops working at once. The players stay joined."))];
}

function foundry(access) {
  const manifest = new URL("/foundry/module.json", access.address ?? location.href).href;
  return [
    h("p.muted", "Install the module from this manifest, and add Foundry's address to the setting ", h("code", "allowed_origins"), "."),
    h("code.link", manifest),
    access.owner && copyable("The token, for the module's settings", access.token),
  ];
}

export function showAccess(access) {
  update(byId("phones"), access, phones);
  update(byId("watching-links"), access, watching);
  update(byId("game-master"), access, gameMaster);
  update(byId("foundry"), access, foundry);
}
