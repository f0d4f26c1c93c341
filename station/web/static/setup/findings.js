// What doctor, or the test of one part, has found.

import { fill, h } from "../core/dom.js";

const SIGNS = { ok: "✓", note: "!", fault: "✕" };
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** Paths, addresses, and what stands in backticks. */
const withCode = (text) => text.split(/(`[^`]+`|\S*\/\S*\w)/).map((part, n) => (n % 2 ? h("code", part.replaceAll("`", "")) : part));

export const findingsList = () => h("div.findings", { role: "status" });

function row({ name, status, text }, named) {
  const words = named ? [h("strong", `${capital(name)}: `), withCode(text)] : withCode(capital(text));
  return h(`li.${status === "fault" ? "bad" : status}`, h("span.sign", { role: "img", "aria-label": status }, SIGNS[status]), h("span", words));
}

/** Says `meanwhile`, then what `find` resolves to, or why it failed. The card's buttons wait, so a double tap does it once. */
export async function showFindings(list, meanwhile, find) {
  const card = list.closest(".card");
  if (card.ariaBusy === "true") return;
  card.ariaBusy = "true";
  fill(list, h("p.muted", meanwhile));
  const found = await find().catch((error) => [{ status: "fault", text: error.message }]);
  fill(list, h("ul.findings", found.map((each) => row(each, found.length > 1))));
  card.ariaBusy = null;
}
