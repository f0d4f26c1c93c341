// Calibrating and teaching a sphere take the camera from play. Every page says so, and offers a way out.

import { send } from "./api.js";
import { button, confirmThen, h } from "./dom.js";
import { counted } from "./words.js";

/** What has the camera, or null while throws are read. */
export function modeOf({ calibration, teaching }) {
  if (calibration && !calibration.finished) {
    return {
      doing: "The camera is being calibrated",
      path: "/setup/camera",
      stop: "Stop calibrating",
      cost: "What has been marked so far is dropped, and the station keeps the calibration that it had.",
      command: { type: "calibrate", action: "cancel" },
    };
  }
  if (!teaching) return null;
  return {
    doing: `${teaching.owner}'s sphere is being taught`,
    path: "/setup/spheres",
    stop: "Stop teaching",
    cost: teaching.rolls > 0 && `This drops its ${counted(teaching.rolls, "roll")}. To keep what was learned, carry on and save it.`,
    command: { type: "teach-sphere", action: "cancel" },
  };
}

/** The mode's own page needs none. */
export function modeBanner(mode) {
  if (!mode || mode.path === location.pathname) return null;
  const leave = () => send(mode.command);
  const stop = () => (mode.cost ? confirmThen(`${mode.stop}?`, mode.cost, "Stop and play", leave) : leave());
  return h(
    "div.banner.mode.row",
    h("span", `${mode.doing}, so throws are not read.`),
    h("a.button.small.changes", { href: mode.path }, "Carry on"),
    button(mode.stop, stop, "small.changes"),
  );
}
