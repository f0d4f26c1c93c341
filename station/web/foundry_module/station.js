// The link to the station: commands that arrive once and in order, and its event stream.

import { warn } from "./settings.js";

const RETRY_MS = 1000;
const SILENCE_MS = 8000; // the station sends something every second

/**
 * @typedef {object} StationRoll
 * @property {number} id
 * @property {number} revision
 * @property {string} status
 * @property {string} change
 * @property {string | number | null} request
 * @property {string | null} player
 * @property {boolean} plain
 * @property {boolean} secret
 * @property {import("./faces.js").TrayDie[]} dice
 */
/** @typedef {{players: {name: string}[], requests: {request: string | number}[]}} StationState */
/** @typedef {{open: () => unknown, state: (state: StationState) => unknown, roll: (roll: StationRoll) => unknown}} Listeners */

const pause = () => new Promise((resume) => setTimeout(resume, RETRY_MS));

export class Station {
  #address;
  #headers;
  #reachable = true;
  /** @type {Promise<unknown>} */
  #lastCommand = Promise.resolve();

  /**
   * @param {string} address
   * @param {string} token
   */
  constructor(address, token) {
    this.#address = (address.includes("://") ? address : `http://${address}`).replace(/\/+$/, "");
    this.#headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  }

  /**
   * Sends it until the station replies; its id makes a repeat harmless.
   * @param {object} command
   * @returns {Promise<string | null>} why it was refused
   */
  send(command) {
    const once = { ...command, id: foundry.utils.randomID() };
    const sent = this.#lastCommand.then(async () => {
      for (; ; await pause()) {
        const reply = await this.sendOnce(once);
        if (reply && reply.status !== 429) return reply.ok ? null : reply.json().then((body) => body.error, () => reply.statusText);
      }
    });
    this.#lastCommand = sent;
    return sent;
  }

  /** It outlives the page. @param {object} command */
  sendOnce(command) {
    const request = { method: "POST", headers: this.#headers, body: JSON.stringify(command), keepalive: true };
    return fetch(`${this.#address}/api/commands`, { ...request, signal: AbortSignal.timeout(SILENCE_MS) }).catch(() => null);
  }

  /** @returns {Promise<StationRoll[]>} */
  async recentRolls() {
    const reply = await fetch(`${this.#address}/api/rolls?limit=200`, { headers: this.#headers });
    return (await reply.json()).rolls;
  }

  /** @param {Listeners} listeners */
  async listen(listeners) {
    for (; ; await pause()) {
      await this.#readEvents(listeners).catch((error) => {
        const silent = `${this.#address} does not answer. Check the address, and that the station's allowed_origins has ${location.origin}.`;
        if (this.#reachable) warn(error.cause === 401 ? error.message : silent);
        this.#reachable = false;
      });
    }
  }

  /** EventSource cannot send the game master's key. @param {Listeners} listeners */
  async #readEvents(listeners) {
    const silence = new AbortController();
    let timer = setTimeout(() => silence.abort(), SILENCE_MS);
    const reply = await fetch(`${this.#address}/api/events`, { headers: this.#headers, signal: silence.signal });
    if (!reply.ok || !reply.body) throw new Error((await reply.json()).error, { cause: reply.status });
    this.#reachable = true;
    await listeners.open();
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let unfinished = "", chunk; !(chunk = await reader.read()).done; ) {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), SILENCE_MS);
      const events = (unfinished + chunk.value).split("\n\n");
      unfinished = events.pop() ?? "";
      for (const event of events) {
        const [name, data] = [/^event: ([^\n]*)/m, /^data: ([^\n]*)/m].map((field) => field.exec(event)?.[1]);
        if (data && (name === "state" || name === "roll")) await listeners[name](JSON.parse(data));
      }
    }
  }
}
