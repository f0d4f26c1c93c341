// The second tap of a double tap must not land on whatever the first one brought under the finger.

const SHIELD_MS = 450;

let lastTap = null;

addEventListener("click", (event) => (lastTap = event.detail > 0 ? (event.target.matches(".shield") ? lastTap : event) : null), true);

/** For a moment, cover the spot that was last tapped. The rest of the page, and the keyboard, work as ever. */
export function shieldLastTap() {
  if (!lastTap) return;
  const shield = document.createElement("div");
  shield.className = "shield";
  Object.assign(shield.style, { left: `${lastTap.clientX}px`, top: `${lastTap.clientY}px` });
  shield.addEventListener("mousedown", (event) => event.preventDefault()); // or it would take the focus from a field
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(shield);
  setTimeout(() => shield.remove(), SHIELD_MS);
}

/** For a button whose second press would act on something else: the next question, preset or step, or the roll before. */
export const singleTap = (act) => (event) => {
  if (event.detail > 1) return;
  shieldLastTap();
  act();
};
