// Requests to the station. A refusal is shown where the person is looking.

import { byId, fill } from "./dom.js";
import { withKey } from "./key.js";
import { labelled, learnLabels } from "../rolls/settings.js";

const TIMEOUT_MS = 15000;
const TOAST_MS = 7000;
const SECOND_TRY_MS = 60000;
const UNREACHABLE = "The station did not answer. Check the connection and try again.";

async function request(path, options = {}, timeoutMs = TIMEOUT_MS) {
  const response = await fetch(path, { signal: AbortSignal.timeout?.(timeoutMs), ...options, headers: { ...options.headers, ...withKey } }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (!reply) throw new Error(UNREACHABLE);
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

export const get = (path) => request(path);
export const post = (path, body = {}, timeoutMs = TIMEOUT_MS) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) }, timeoutMs);
export const upload = (path, file, timeoutMs) => request(path, { method: "POST", body: file }, timeoutMs);

let toastTimer;

function toast(text, calm) {
  byId("toast").classList.toggle("calm", calm);
  fill(byId("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), TOAST_MS);
}

export const tell = (text) => toast(text, true);

const topDialog = () => [...document.querySelectorAll("dialog[open]")].at(-1);

export function complain(error) {
  const text = error.message.charAt(0).toUpperCase() + error.message.slice(1);
  const inDialog = topDialog()?.querySelector(":scope > * > .refusal");
  if (!inDialog) return toast(text, false);
  fill(inDialog, text);
  inDialog.scrollIntoView({ block: "nearest" });
}

const inFlight = new Set();
let unanswered = null; // the last command, if no reply came: the station may have obeyed it

/** The same command is a second try while its dialog stays open, or for a minute. After that it is meant anew. */
const isSecondTry = (key) => unanswered?.key === key && (unanswered.dialog?.open || Date.now() - unanswered.at < SECOND_TRY_MS);

/** Send a command, and resolve to the reply, or to null if it was refused. A double tap sends it once. */
export async function send(command, timeoutMs = TIMEOUT_MS) {
  const key = JSON.stringify(command);
  if (inFlight.has(key)) return null;
  inFlight.add(key);
  // The id makes a second try harmless when it was only the reply that got lost.
  const again = isSecondTry(key);
  const id = again ? unanswered.id : crypto.getRandomValues(new Uint32Array(3)).join("-");
  const attempt = () => post("/api/commands", { ...command, id }, timeoutMs);
  unanswered = null;
  fill(byId("toast"));
  try {
    const reply = await attempt().catch((error) => (error.message === UNREACHABLE ? attempt() : Promise.reject(error)));
    if (again && reply.repeat) tell("That had arrived the first time, so it counts once.");
    return reply;
  } catch (error) {
    if (error.message === UNREACHABLE) unanswered = { key, id, dialog: topDialog(), at: Date.now() };
    complain({ message: labelled(error.message, command) });
    return null;
  } finally {
    inFlight.delete(key);
  }
}

let catalogue;

export async function games() {
  catalogue ??= learnLabels((await get("/api/games")).games);
  return catalogue;
}
