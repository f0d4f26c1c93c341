// Putting back what was undone, cancelled, replaced or deleted, and rolls that a correction left unfinished.

import { send, tell } from "../core/api.js";
import { button, dialog, h, singleTap, update } from "../core/dom.js";
import { moment } from "../core/words.js";
import { station, whileShown } from "../core/station.js";

const putBack = ({ label, command }) => button("Put back", singleTap(() => send(command)), "small.changes", { "aria-label": `Put back: ${label}` });

/** A line for an item of the state's `recoverable`. */
export const droppedLine = (item) => h("div.row.tight.dropped", h("span", `Taken away: ${item.label.replace(/^The /, "the ")}.`), putBack(item));

let seen = null;

/** For a page with no place of its own for them: what was just dropped is offered back in a toast. */
export function offerBack({ recoverable }) {
  const fresh = recoverable.filter(({ id, recent }) => recent && seen !== null && !seen.includes(id));
  seen = recoverable.map(({ id }) => id);
  if (fresh.length) tell(fresh.map(droppedLine));
}

export function showRecoverable() {
  dialog("Put something back", () => {
    const list = h("div.stack");
    const line = (item) => h("div.row.tight", h("span.grow", item.label, " ", h("span.muted.fine", moment(item.time))), putBack(item));
    const show = (state) =>
      update(list, state?.recoverable ?? [], (items) => (items.length ? items.map(line) : h("p.muted", "Nothing has been undone, cancelled or deleted lately.")));
    show(station.state);
    whileShown(list, show);
    return list;
  });
}

/** The ways on from an undone or a reopened roll. `after` is called once one has been taken. */
export function waysBack({ id, status }, after = () => {}) {
  const way = (label, type, classes = "") => button(label, singleTap(async () => (await send({ type, roll: id })) && after()), `small.changes.${classes}`);
  if (status === "void") return way("Put it back", "restore", "primary");
  const awaited = station.state?.awaiting.some(({ roll }) => roll === id);
  return status === "waiting" && [!awaited && way("Resume", "resume", "primary"), way("Put it back as it was", "revert")];
}
