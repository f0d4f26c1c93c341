import { complain, get, post, tell } from "../core/api.js";
import { downloadBackup } from "../setup/backup.js";
import { button, byId, confirmThen, dialog, h, update } from "../core/dom.js";
import { qrCode, shortAddress } from "../setup/joining.js";
import { follow } from "../core/station.js";

const CAMERA = { watching: "watching", starting: "starting", stopped: "stopped", finished: "played to its end", none: "none; dice can be typed" };
const KEY_SHOWN_MS = 60000;

function renew() {
  const consequence = "Every phone can still watch, but must scan the new code before it can change anything.";
  confirmThen("Renew the code?", consequence, "Renew", async () => {
    const reply = await post("/api/access/renew").catch(complain);
    if (reply) tell("The code is renewed. Each phone must scan the new one.");
    return reply;
  });
}

function phones(access) {
  if (!access.own_screen) return h("p.muted", "The QR code is shown, and renewed, only on the station's own screen.");
  if (!access.join_url) {
    return h("p.muted", "Only this machine can connect. To let phones join, start the station with ", h("code", "--host 0.0.0.0"), ".");
  }
  return [
    qrCode(),
    h("p.muted", `Scan it to play. Anyone on this network can watch at ${shortAddress(access)}.`),
    h("details", h("summary", "The same as a link, for a remote player"), h("code.link", access.join_url)),
    h("div.row", button("Renew the code", renew)),
  ];
}

async function showKey() {
  const reply = await get("/api/access/gm").catch(complain);
  if (!reply) return;
  const sheet = dialog("The game master's code", () => [
    reply.url && h("img.qr", { src: `/api/access/gm/qr.svg?${Date.now()}`, alt: "QR code: scan it with the game master's phone" }),
    h("p.muted", "Whoever has it sees every secret roll. It is hidden again after a minute."),
    h("p", "The key, for another tool: ", h("code.link", reply.gm_token)),
    h("div.row", h("a.button", { href: `/gm#key=${reply.gm_token}` }, "Open the game master's page here")),
  ]);
  setTimeout(() => sheet.close(), KEY_SHOWN_MS);
}

function renewKey() {
  confirmThen("Renew the game master's key?", "The old key stops working at once. The players stay joined.", "Renew", async () => {
    const reply = await post("/api/access/gm/renew").catch(complain);
    if (reply) tell("The key is renewed. The game master must scan the new code.");
    return reply;
  });
}

function gameMaster(access) {
  const about = h("p.muted", h("a", { href: "/gm" }, "The game master's page"), " asks the table for rolls and keeps the turn order. With the key, it also rolls in secret.");
  if (!access.own_screen) return [about, h("p.muted", "The key is shown, and renewed, only on the station's own screen.")];
  return [about, h("div.row", button("Show the game master's code", showKey), button("Renew the key", renewKey))];
}

function foundry(access) {
  const manifest = new URL("/foundry/module.json", access.address ?? location.href).href;
  return [
    h("p.muted", "Install the module from this manifest, and add Foundry's address to the setting ", h("code", "allowed_origins"), "."),
    h("code.link", manifest),
    access.own_screen && h("details", h("summary", "The token, for the module's settings"), h("code.link", access.token)),
  ];
}

function calibration({ calibrated, demo, warnings }) {
  if (demo) return "not needed for the simulated tray";
  if (!calibrated) return "not calibrated; dice are looked for in the whole picture";
  const parts = [calibrated.tray && "the tray is marked", calibrated.bowl && "the bowl is marked", calibrated.scale ? "the scale is measured" : "the marker sheet was skipped"];
  const fits = !warnings.some(({ code }) => ["drift", "profile"].includes(code));
  return `calibrated${fits ? "" : ", but see the warning above"}: ${parts.filter(Boolean).join(", ")}`;
}

function health(state) {
  const { station, camera, broker, demo } = state;
  const facts = [
    ["Name", station],
    ["Camera", demo ? "simulated" : `${CAMERA[camera.status] ?? camera.status}${camera.source ? ` (${camera.source})` : ""}`],
    ["Calibration", calibration(state)],
    ["MQTT broker", broker.connected ? "connected" : "not connected; rolls are kept for it"],
  ];
  return h("dl.facts", facts.map(([name, value]) => [h("dt", name), h("dd", value)]));
}

byId("backup").addEventListener("click", downloadBackup);

follow({
  access(access) {
    update(byId("phones"), access, phones);
    update(byId("game-master"), access, gameMaster);
    update(byId("foundry"), access, foundry);
  },
  state: ({ station, camera, broker, demo, calibrated, warnings }) => update(byId("health"), { station, camera, broker, demo, calibrated, warnings }, health),
});
