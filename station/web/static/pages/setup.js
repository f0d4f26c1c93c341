import { showAccess } from "../setup/access.js";
import { showBackups } from "../setup/backup.js";
import { byId, h, update } from "../core/dom.js";
import { follow } from "../core/station.js";

const CAMERA = { watching: "watching", starting: "starting", stopped: "stopped", finished: "played to its end", none: "none; dice can be typed" };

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

follow({
  access(access) {
    showAccess(access);
    showBackups(access);
  },
  state: ({ station, camera, broker, demo, calibrated, warnings }) => update(byId("health"), { station, camera, broker, demo, calibrated, warnings }, health),
});
