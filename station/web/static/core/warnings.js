// A warning lasts until its cause has passed. The news of a restore or a rescue has no such end, so it can be dismissed.

import { complain, post } from "./api.js";
import { button, h } from "./dom.js";

export function warningBanner({ code, text }) {
  if (code !== "history") return h("p.banner", text);
  const dismiss = button("Dismiss", () => post("/api/history/dismiss").catch(complain), "small.changes");
  return h("div.banner.row.for", h("span", text), dismiss);
}
