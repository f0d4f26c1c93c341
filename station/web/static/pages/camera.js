// The camera page. It films for as long as it is shown, until it is stopped or another browser takes over.

import { Lens } from "../camera/lens.js";
import { Sender } from "../camera/sender.js";
import { cover, showAim } from "../camera/viewfinder.js";
import { post } from "../core/api.js";
import { stayAwake } from "../core/awake.js";
import { byId, remembered, singleTap, update } from "../core/dom.js";
import { listen } from "../core/stream.js";
import { briefView } from "../rolls/result.js";

const STALLED_MS = 4000;
const UNREACHABLE = "The station does not answer. Trying again…";

const [video, viewfinder] = [byId("video"), document.querySelector(".viewfinder")];
const sender = new Sender(video, query, heard);
const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

// Opening the page asks to be the camera if there is none. A reload or a return asks only to go on.
let take = sessionStorage.camera ? "never" : "free";
sessionStorage.camera ??= newId();
let view = newId();
let lens = null;
let [wanted, opening, lampIsOn, framedAt] = [true, false, false, 0];

function query() {
  if (!lens?.isLive) return null;
  framedAt = Date.now();
  return { camera: sessionStorage.camera, view, take };
}

function heard(status, reply, sent) {
  if (status === 200) {
    take = "never";
    showAim(reply.aim, sender.rate);
    if (reply.aim) lens.follow(reply.aim.settled);
  } else if (status === 409) {
    if (sent.take === take) halt("Another phone or computer is the camera.", "Use this one instead");
  } else if (status === 401 || status === 403) {
    halt("To be the camera, scan the camera's code on the table's screen.", "Try again", "free");
  } else if (status === 404) {
    halt("This station has a camera of its own, or none. To use this one, start it with “dicestation play”.", "Try again", "free");
  } else {
    cover(reply?.error.replace(/^./, (first) => first.toUpperCase()) ?? UNREACHABLE);
  }
}

/** Open the camera afresh if it should be filming. After a lock or a call, a phone's old picture may stay black. */
async function refresh() {
  if (opening) return;
  release();
  if (!wanted || document.hidden) return;
  opening = true;
  try {
    lens = await Lens.open(remembered.get("camera"));
    await film();
  } catch (error) {
    if (error.cause?.name === "NotAllowedError") wanted = false; // anything else may pass, and is tried again
    release();
    cover(error.message, "Try again", () => resume(take));
  } finally {
    [opening, framedAt] = [false, Date.now()];
  }
  if (!wanted || document.hidden) release();
}

async function film() {
  [video.srcObject, view] = [lens.stream, newId()];
  video.play().catch(() => {}); // it is cut short if the camera is released at once
  sender.start();
  if (lampIsOn && lens.hasLamp) lens.switchLamp(true);
  byId("lamp").hidden = !lens.hasLamp;
  byId("stop").hidden = false;
  byId("other").hidden = !(await lens.nextDevice());
}

function release() {
  lens?.close();
  lens = null;
  for (const id of ["lamp", "other", "stop"]) byId(id).hidden = true;
  return sender.stop();
}

function halt(words, label, taking = "always") {
  wanted = false;
  cover(words, label, () => resume(taking));
  return release();
}

function resume(taking) {
  [wanted, take] = [true, taking];
  refresh();
}

function begin() {
  byId("lamp").onclick = () => {
    [lampIsOn, view] = [!lampIsOn, newId()];
    byId("lamp").setAttribute("aria-pressed", lampIsOn);
    lens.switchLamp(lampIsOn);
  };
  byId("other").onclick = singleTap(async () => {
    remembered.set("camera", await lens.nextDevice());
    refresh();
  });
  byId("shrink").onclick = () => byId("shrink").setAttribute("aria-pressed", viewfinder.classList.toggle("small"));
  byId("stop").onclick = async () => {
    await halt("The camera is off.", "Start the camera", "free");
    post(`/api/camera/stop?camera=${sessionStorage.camera}`).catch(() => {});
  };
  // A half turn keeps the picture's size, so the station could not tell it from a throw.
  screen.orientation?.addEventListener("change", () => {
    view = newId();
  });
  document.addEventListener("visibilitychange", refresh);
  setInterval(() => wanted && Date.now() - framedAt > STALLED_MS && refresh(), STALLED_MS / 4);
  stayAwake();
  refresh();
}

const { httpsPort } = viewfinder.dataset;
if (!isSecureContext && httpsPort) {
  location.replace(`https://${location.hostname}:${httpsPort}/camera`);
} else {
  byId("table").src = location.protocol === "http:" && isSecureContext ? "/" : "/phone";
  listen({ state: ({ last }) => update(byId("last"), last, () => last && briefView(last)) });
  if (!isSecureContext) cover("Browsers allow the camera only over HTTPS, which this station is not serving. Start it with “dicestation play”.");
  else if (!video.requestVideoFrameCallback) cover("This browser is too old to be the camera. Update it, or photograph your dice.");
  else begin();
}
