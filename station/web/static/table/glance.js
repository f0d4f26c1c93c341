// On a phone, the prompt and the last result stay in view: whichever has scrolled away is repeated above the buttons.

import { byId, h, update } from "../core/dom.js";
import { briefView } from "../rolls/result.js";

const bar = byId("glance");
let last = null;

function inView(element) {
  const box = element?.getBoundingClientRect();
  return Boolean(box?.height) && box.top >= 0 && box.bottom <= innerHeight - Number.parseFloat(getComputedStyle(document.documentElement).scrollPaddingBottom);
}

function show() {
  const question = document.querySelector("#question:not([hidden]) h2");
  const prompt = question ?? document.querySelector("#awaiting .prompt");
  const asked = !inView(prompt) && prompt?.textContent;
  const result = last && !inView(document.querySelector(`#result [data-roll="${last.id}"] .headline`)) && last;
  bar.hidden = !(asked || result);
  update(bar, [asked, result], () => [asked && h("span.glance-prompt", asked), result && h("span.glance-result", briefView(result))]);
}

/** Call it after each drawing of the table. */
export function glanceAt(roll) {
  last = roll;
  show();
}

bar.onclick = () => scrollTo(0, 0);
addEventListener("scroll", show, { passive: true });
addEventListener("resize", show);
