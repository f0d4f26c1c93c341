// While a station that takes a browser's frames has no camera, the table's screen and phones offer to give it one.

import { complain, post } from "../core/api.js";
import { button, byId, h, update } from "../core/dom.js";
import { station } from "../core/station.js";

const WARNING =
  "The phone will warn that the connection is not private, because this station made its own certificate: " +
  "tap Advanced and Proceed, or on an iPhone, Show Details and Visit this website.";

export const hasCamera = ({ camera }) => ["watching", "starting"].includes(camera.status);

/** Inside the camera page's frame, that page speaks for the camera. */
const isLacking = ({ camera }) => camera.source === "browser" && camera.status !== "watching" && window.top === window;

let putAway = false;
let lastSeen = null;

/** On the table's screen. It makes way once dice are typed or photographed, and a button in the header brings it back. */
export function offerOnScreen() {
  const { state, access } = station;
  if (!state || !access) return;
  const [status, roll] = [state.camera.status, state.last?.id];
  if (lastSeen && (status !== lastSeen.status || roll !== lastSeen.roll)) putAway = status === lastSeen.status || status === "none";
  lastSeen = { status, roll };
  const offered = isLacking(state) && access.may_change;
  const shown = offered && !putAway && !state.questions.length;
  byId("camera-offer").hidden = !shown;
  Object.assign(byId("add-camera"), { hidden: !offered || shown, onclick: () => show(true) });
  update(byId("camera-offer"), [shown, access, status], () => shown && offer(access, status === "stopped"));
}

function show(wanted) {
  putAway = !wanted;
  offerOnScreen();
}

function offer({ join_url, own_screen }, gone) {
  const code = h("img.qr", { src: join_url && `/api/camera/qr.svg?${Date.now()}`, alt: "QR code: scan it with the phone that is to be the camera" });
  const noCode = own_screen ? "Phones cannot reach this station. Start it with “dicestation play”." : "The code to scan is on the station's own screen.";
  const playWithout = () => post("/api/camera/stop").catch(complain);
  return [
    join_url && code,
    h(
      "div.stack",
      h("h2", "Use a phone as the camera"),
      join_url ? [h("p", "Scan this code, and prop the phone over the table."), h("p.muted", WARNING)] : h("p.muted", noCode),
      h(
        "div.row.tight",
        h("a.button.small", { href: "/camera" }, "Use this computer's camera"),
        gone ? button("Play without it", playWithout, "small.quiet") : button("Not now", () => show(false), "small.quiet"),
      ),
    ),
  ];
}

/** On a phone that has joined. */
export function offerOnPhone(state) {
  const card = byId("camera-offer");
  card.hidden = !isLacking(state);
  const link = h("a.button.small", { href: "/camera" }, "Use this phone as the camera");
  update(card, card.hidden, () => h("div.stack", link, location.protocol === "http:" && h("p.muted.fine", WARNING)));
}
