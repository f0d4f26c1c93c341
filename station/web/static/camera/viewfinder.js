// What the camera page shows: the picture with its dice marked, or a cover over it, and a line of advice.

import { button, byId, h, svg, update } from "../core/dom.js";

const SLOW_RATE = 6; // frames a second
const ADVICE = {
  dark: "It is too dark. Add some light.",
  shaking: "The picture is shaking. Prop the camera on something firm.",
  small: "The dice are too small. Move the camera closer.",
  slanted: "The view is too slanted. Raise the camera, and point it down at the dice.",
  slow: "Few pictures are getting through, so throws may be missed. Move nearer the Wi-Fi, or close other apps.",
};
const SECRET = "The picture is hidden for a secret roll. The camera still reads the dice.";

/** Cover the picture with some words, and perhaps a button. With no words, uncover it. */
export function cover(words, label, onclick) {
  byId("cover").hidden = !words;
  update(byId("cover"), [words, label], () => [h("p", words), label && button(label, onclick, "primary")]);
  if (words) mark([]);
  if (words) advise("");
}

/** `aim` is from the station's reply to a frame, and is null while secret dice may be in view. */
export function showAim(aim, rate) {
  if (!aim) return cover(SECRET);
  cover(null);
  mark(aim.dice);
  const flaws = [...aim.flaws, ...(rate !== null && rate < SLOW_RATE ? ["slow"] : [])];
  if (flaws.length) advise(flaws.slice(0, 2).map((flaw) => ADVICE[flaw]).join(" "), true);
  else advise(aim.dice.length ? "The dice are in clear view. Throw when you like." : "Point the camera down at where the dice will land, and throw.");
}

function advise(words, flawed = false) {
  byId("advice").classList.toggle("flawed", flawed);
  update(byId("advice"), words, () => words);
}

/** Boxes are in shares of the picture's width and height. */
function mark(dice) {
  const { videoWidth: wide, videoHeight: high } = byId("video");
  const outline = ({ box: [x, y, width, height], sure }) =>
    svg(`g.mark.${sure ? "counts" : "unsure"}`, svg("rect", { x: x * wide, y: y * high, width: width * wide, height: height * high, rx: (width * wide) / 8 }));
  update(byId("marks"), [dice, wide, high], () => {
    byId("marks").setAttribute("viewBox", `0 0 ${wide} ${high}`);
    return dice.map(outline);
  });
}
