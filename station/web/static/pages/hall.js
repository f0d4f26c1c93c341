// Every station on a broker, a card each.

import { byId, fill, h, update } from "../core/dom.js";
import { verdictTag } from "../rolls/result.js";
import { listen } from "../core/stream.js";
import { counted, figure, what, who } from "../core/words.js";

const list = byId("tables");
const cards = new Map();
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

function cardOf(station) {
  if (!cards.has(station)) {
    const card = h("li.card", { "data-station": station });
    list.insertBefore(card, [...list.children].find((other) => byName(other.dataset.station, station) > 0) ?? null);
    cards.set(station, card);
    recount();
  }
  return cards.get(station);
}

function recount() {
  byId("empty").hidden = cards.size > 0;
  fill(byId("count"), counted(cards.size, "table"));
  list.style.setProperty("--across", Math.max(2, Math.ceil(Math.sqrt(cards.size))));
  list.classList.toggle("crowded", cards.size > 25);
}

function lastRoll(roll) {
  if (!roll) return h("p.muted", "No roll yet");
  const number = roll.status === "resolved" && figure(roll);
  return [
    h("p.brief-by", [who(roll), what(roll)].filter(Boolean).join(" · ")),
    h("p.brief-result", number ? h("strong", number) : h("span.brief-summary", roll.summary), verdictTag(roll)),
  ];
}

function table({ station, status, prompt, demo, warning, last }) {
  if (status === "removed") {
    cards.get(station)?.remove();
    cards.delete(station);
    return recount();
  }
  const card = cardOf(station);
  const trouble = status === "offline" ? "Offline" : warning && "Needs help";
  card.dataset.roll = last?.id ?? "";
  card.classList.toggle("offline", status === "offline");
  update(card, [status, prompt, demo, warning, last?.id, last?.revision, last?.time], () => [
    h("div.heading", h("h2", station), demo && h("span.badge.detail", "Simulated"), trouble && h("span.badge", trouble)),
    lastRoll(last),
    status === "online" && h("p.muted.detail", warning ?? prompt),
  ]);
}

function broker({ connected, fault }) {
  const text = `Not connected to ${byId("empty").dataset.broker}${fault ? `: ${fault}` : ""}. Trying again…`;
  update(byId("warnings"), [connected, fault], () => !connected && h("p.banner", text));
}

// Each connection starts with every table, so one that left meanwhile must not linger.
function open() {
  cards.clear();
  fill(list);
  recount();
}

listen({ open, table, broker });
