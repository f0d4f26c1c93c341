// The cards for doctor, for the owner's link, and for restarting and shutting down.

import { complain, post, tell } from "../core/api.js";
import { button, confirmThen, h } from "../core/dom.js";
import { download, whileBusy } from "./downloading.js";
import { findingsList, showFindings } from "./findings.js";

const DOCTOR_MS = 120000;
const POWER = {
  restart: ["Restart the station", "The pages come back by themselves in a few seconds.", "The station is restarting."],
  reboot: ["Reboot the machine", "The pages come back by themselves in about a minute.", "The machine is rebooting."],
  "shut-down": ["Shut down", "To start it again, unplug it and plug it back in.", "Shutting down. Wait 20 seconds before you unplug it."],
};

export function doctorCard() {
  const list = findingsList();
  const check = () => showFindings(list, "Checking…", async () => (await post("/api/setup/doctor", {}, DOCTOR_MS)).findings);
  const report = button("Download a report", ({ currentTarget }) => whileBusy(currentTarget, "Making it…", () => download("/api/setup/report")));
  return h(
    "section.card",
    { "aria-label": "Doctor" },
    h("h2", "Doctor"),
    h("p.muted", "It checks every part. A report adds versions, timings and the last five public throws, for someone who is helping you."),
    h("div.row", button("Check everything", check), report),
    list,
  );
}

function powerButton(action) {
  const [label, consequence, done] = POWER[action];
  async function act() {
    const reply = await post("/api/setup/power", { action }).catch(complain);
    if (reply) tell(done);
    return reply;
  }
  return button(label, () => confirmThen(`${label}?`, consequence, label, act));
}

export function ownerCard() {
  async function renew() {
    const reply = await post("/api/access/owner/renew").catch(complain);
    if (reply) tell("The Set up link is renewed. This browser stays the owner's.");
    return reply;
  }
  const ask = () => confirmThen("Renew the Set up link?", "Every other browser that opened it is shut out. A Pi writes the new link on its card.", "Renew", renew);
  const about = h("p.muted", "Whoever has the Set up link may do all this. ", h("code", "dicestation codes"), " prints it, and a Pi keeps it on its card.");
  return h("section.card", { "aria-label": "Owner" }, h("h2", "Owner"), about, h("div.row", button("Renew the link", ask)));
}

export function powerCard(ownMachine) {
  const about = ownMachine ? "Shut down before you pull the plug, which spares the card." : "This machine is not the station's own, so its power and Wi-Fi are left alone.";
  const actions = ownMachine ? Object.keys(POWER) : ["restart"];
  return h("section.card", { "aria-label": "Power" }, h("h2", "Power"), h("p.muted", about), h("div.row", actions.map(powerButton)));
}
