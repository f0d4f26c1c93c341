// The event stream, kept alive. The station sends something every second, so silence means sleep or a lost link.

import { byId, h, update } from "./dom.js";
import { KeyedEvents, key, onGameMastersPage, withKey } from "./key.js";

const SILENCE_MS = 3000;
const RETRY_MS = 500;

const otherHandlers = {};

/** For a part of a page that has an event of its own. Call it before `listen`. */
export const alsoHear = (name, handler) => (otherHandlers[name] = handler);

/** A stream also ends when its code is renewed. The station then serves the page that says how to join. */
async function leaveIfShutOut() {
  const access = await fetch("/api/access", { headers: withKey }).then((reply) => reply.json()).catch(() => null);
  if (access?.visitor && onGameMastersPage) location.replace(key ? "/phone?old-code" : "/phone");
  else if (access?.visitor) location.reload();
  return Boolean(access?.visitor);
}

/**
 * `handlers` maps an event's name to a function of its data; `handlers.open` runs on every connection, to catch up.
 * Events that piled up while the page slept are thrown away, so none of them passes for news.
 * A browser allows six connections to a host, so a hidden page gives its own up. Of those that are wanted `evenHidden()`,
 * for their sound, the last to be hidden keeps it.
 */
export function listen(handlers, { evenHidden = () => false } = {}) {
  const otherTabs = new BroadcastChannel("listening while hidden");
  let source = null;
  let heardAt = 0;
  let hiddenSince = Date.now() + Math.random(); // no two tabs tie
  let retry;
  const silent = () => Date.now() - heardAt > SILENCE_MS;

  function connect() {
    disconnect();
    if (document.hidden && !mayStay()) return;
    heardAt = Date.now();
    source = new (withKey.Authorization ? KeyedEvents : EventSource)("/api/events");
    source.onerror = () => {
      disconnect();
      showLost(true);
      retry = setTimeout(connect, RETRY_MS);
      leaveIfShutOut().then((leaving) => leaving && disconnect());
    };
    for (const [name, handler] of Object.entries({ ping() {}, open() {}, ...otherHandlers, ...handlers })) {
      source.addEventListener(name, (event) => {
        if (silent() && name !== "open") return connect();
        heardAt = Date.now();
        showLost(false);
        handler(event.data && JSON.parse(event.data));
      });
    }
  }

  function mayStay() {
    if (evenHidden()) otherTabs.postMessage(hiddenSince);
    return evenHidden();
  }

  function visibilityChanged() {
    hiddenSince = Date.now() + Math.random();
    if (!source || silent()) connect();
    else if (document.hidden && !mayStay()) disconnect();
  }

  function disconnect() {
    clearTimeout(retry);
    source?.close();
    source = null;
  }

  setInterval(() => {
    if (!source || !silent()) return;
    showLost(true);
    connect();
  }, RETRY_MS);
  otherTabs.onmessage = ({ data }) => {
    if (!document.hidden) return;
    if (data > hiddenSince) disconnect();
    else if (source) mayStay();
  };
  document.addEventListener("visibilitychange", visibilityChanged);
  document.addEventListener("resume", connect);
  addEventListener("online", connect);
  addEventListener("offline", () => showLost(true));
  addEventListener("pagehide", disconnect);
  addEventListener("pageshow", (event) => event.persisted && connect());
  connect();
}

function showLost(lost) {
  document.documentElement.dataset.link = lost ? "lost" : "live";
  const banner = byId("connection"); // the overlay has none: it is on the air
  if (banner) update(banner, lost, () => lost && h("p.banner", "Connection lost. Trying again…"));
}
