// The game master's key. Only their own page sends it, so every other page in the same browser stays public.

import { remembered } from "./dom.js";

const given = new URLSearchParams(location.hash.slice(1)).get("key");
export const justScanned = Boolean(given);

function takeKey() {
  if (!given) return remembered.get("key");
  remembered.set("key", given);
  history.replaceState(null, "", location.pathname); // out of the address, where it could be seen or shared
  return given;
}

export const onGameMastersPage = location.pathname === "/gm";
const asCode = (text) => (/^[\w-]+$/.test(text ?? "") ? text : null);
export const key = onGameMastersPage ? asCode(takeKey()) : null;
// An overlay may be framed by another site, where it is sent no cookie.
const bearer = location.pathname === "/overlay" ? asCode(new URLSearchParams(location.search).get("watch")) : key;
export const withKey = bearer ? { Authorization: `Bearer ${bearer}` } : {};

/** As much of an EventSource as `listen` uses. A real one cannot send a header. */
export class KeyedEvents extends EventTarget {
  #closing = new AbortController();

  constructor(path) {
    super();
    const ended = () => this.#closing.signal.aborted || this.onerror();
    this.#read(path).then(ended, ended);
  }

  close() {
    this.#closing.abort();
  }

  async #read(path) {
    const response = await fetch(path, { headers: withKey, signal: this.#closing.signal });
    if (!response.ok) return;
    this.dispatchEvent(new Event("open"));
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unread = "";
    for (let piece; !(piece = await reader.read()).done; ) {
      const blocks = (unread + piece.value).split("\n\n");
      unread = blocks.pop();
      for (const block of blocks) {
        const [name, data] = [/^event: (.*)/m, /^data: (.*)/m].map((field) => field.exec(block)?.[1]);
        if (name && !this.#closing.signal.aborted) this.dispatchEvent(new MessageEvent(name, { data }));
      }
    }
  }
}

/** Load a picture into an SVG image. With the key it is fetched, since an element cannot send a header. */
export async function loadPicture(image, path) {
  if (!key) return image.setAttribute("href", path);
  const response = await fetch(path, { headers: withKey }).catch(() => null);
  const picture = response?.ok && (await response.blob().catch(() => null));
  if (!picture) return image.dispatchEvent(new Event("error"));
  const href = URL.createObjectURL(picture);
  image.addEventListener("load", () => URL.revokeObjectURL(href));
  image.setAttribute("href", href);
}
