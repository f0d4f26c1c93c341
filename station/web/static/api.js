// Requests to the station. A refusal is shown where the person is looking.

import { byId, fill } from "./dom.js";

const TIMEOUT_MS = 15000;
const TOAST_MS = 7000;
const UNREACHABLE = "The station did not answer. Check the connection and try again.";

async function request(path, options = {}, timeoutMs = TIMEOUT_MS) {
  const response = await fetch(path, { signal: AbortSignal.timeout?.(timeoutMs), ...options }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (!reply) throw new Error(UNREACHABLE);
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

export const get = (path) => request(path);
export const post = (path, body = {}, timeoutMs = TIMEOUT_MS) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) }, timeoutMs);

let toastTimer;

export function complain(error) {
  const text = error.message.charAt(0).toUpperCase() + error.message.slice(1);
  const inDialog = [...document.querySelectorAll("dialog[open] > * > .refusal")].at(-1);
  fill(inDialog ?? byId("toast"), text);
  inDialog?.scrollIntoView({ block: "nearest" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), TOAST_MS);
}

const inFlight = new Set();

/** Send a command, and resolve to the reply, or to null if it was refused. A double tap sends it once. */
export async function send(command, timeoutMs = TIMEOUT_MS) {
  const key = JSON.stringify(command);
  if (inFlight.has(key)) return null;
  inFlight.add(key);
  // The id makes a second try harmless when it was only the reply that got lost.
  const once = { ...command, id: crypto.getRandomValues(new Uint32Array(3)).join("-") };
  const attempt = () => post("/api/commands", once, timeoutMs);
  try {
    const reply = await attempt().catch((error) => (error.message === UNREACHABLE ? attempt() : Promise.reject(error)));
    fill(byId("toast"));
    return reply;
  } catch (error) {
    complain(error);
    return null;
  } finally {
    inFlight.delete(key);
  }
}

let catalogue;

export async function games() {
  catalogue ??= (await get("/api/games")).games;
  return catalogue;
}
