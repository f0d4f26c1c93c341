// The event stream, kept alive. The station sends something every second, so silence means sleep or a lost link.

import { byId, h, update } from "./dom.js";

const SILENCE_MS = 3000;
const RETRY_MS = 500;

/**
 * `handlers` maps an event's name to a function of its data; `handlers.open` runs on every connection, to catch up.
 * Events that piled up while the page slept are thrown away, so none of them passes for news.
 * A browser allows six connections to a host, so a hidden page gives its own up unless it is wanted `evenHidden`.
 */
export function listen(handlers, { evenHidden = false } = {}) {
  let source = null;
  let heardAt = 0;
  let retry;
  const silent = () => Date.now() - heardAt > SILENCE_MS;

  function connect() {
    disconnect();
    if (document.hidden && !evenHidden) return;
    heardAt = Date.now();
    source = new EventSource("/api/events");
    source.onerror = () => {
      disconnect();
      showLost(true);
      retry = setTimeout(connect, RETRY_MS);
    };
    for (const [name, handler] of Object.entries({ ping() {}, open() {}, ...handlers })) {
      source.addEventListener(name, (event) => {
        if (silent() && name !== "open") return connect();
        heardAt = Date.now();
        showLost(false);
        handler(event.data && JSON.parse(event.data));
      });
    }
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
  document.addEventListener("visibilitychange", () => (!evenHidden || silent()) && connect());
  document.addEventListener("resume", connect);
  addEventListener("online", connect);
  addEventListener("offline", () => showLost(true));
  addEventListener("pagehide", disconnect);
  addEventListener("pageshow", (event) => event.persisted && connect());
  connect();
}

function showLost(lost) {
  document.documentElement.dataset.link = lost ? "lost" : "live";
  update(byId("connection"), lost, () => lost && h("p.banner", "Connection lost. Trying again…"));
}
