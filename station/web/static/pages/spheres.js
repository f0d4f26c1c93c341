// Teaching a sphere live: its map fills in with each roll.

import { send } from "../api.js";
import { button, byId, confirmThen, h, update } from "../dom.js";
import { keepFresh } from "../liveview.js";
import { bar } from "../odds.js";
import { follow, mayChange, playerNames, station } from "../station.js";
import { counted } from "../words.js";

const STITCHING_MS = 180000;
const METHODS = { force: "Force (neutral)", focus: "Focus (red)", finesse: "Finesse (black)" };

const teach = (action, more) => send({ type: "teach-sphere", action, ...more });

async function save({ currentTarget }) {
  Object.assign(currentTarget, { textContent: "Saving…", disabled: true });
  await send({ type: "teach-sphere", action: "save" }, STITCHING_MS);
  Object.assign(currentTarget, { textContent: "Save", disabled: false });
}

const wholePercent = (share) => Math.round(100 * share) / 100;
const shareBars = (shares) => h("div.odds", Object.entries(METHODS).map(([method, label]) => bar({ label, chance: wholePercent(shares[method]) })));

function show({ teaching, spheres, notices }) {
  update(byId("notices"), notices, () => notices.map((notice) => h("p.notice", notice)));
  byId("start").hidden = Boolean(teaching);
  byId("teaching").hidden = !teaching;
  update(byId("owners"), playerNames(), (names) => names.map((value) => h("option", { value })));
  update(byId("progress"), teaching, () => {
    byId("map").hidden = true;
    if (!teaching) return null;
    byId("map").src = `/api/sphere-map.jpg?${Date.now()}`;
    return progress(teaching);
  });
  update(byId("taught"), spheres, () => (spheres.length ? spheres.map(card) : h("p.empty", "None yet. Untaught spheres are read too, with more questions.")));
}

const progress = ({ owner, rolls, placed, coverage, enough, message, warnings, shares }) => [
  h("h2", `${owner}'s sphere`),
  h("p.prompt", enough ? "Save it, or roll on" : rolls ? "Roll it again" : "Roll it alone in the bowl"),
  bar({ label: "Mapped", chance: wholePercent(coverage) }),
  h("p.muted", `${counted(rolls, "roll")}. `, message),
  warnings.map((warning) => h("p.banner", warning)),
  placed > 0 && shares && shareBars(shares),
  h("div.row.changes", button("Save", save, enough ? "primary" : "", { disabled: !placed }), button("Cancel", () => teach("cancel"))),
];

function card({ name, owner, rgb, shares }) {
  const forget = () =>
    confirmThen(`Forget this sphere of ${owner}?`, "It would have to be taught again.", "Forget", () => send({ type: "forget-sphere", name }));
  return h(
    "section.card",
    h(
      "div.heading",
      h("span.ball", { style: { background: `rgb(${rgb.map(Number).join(" ")})` } }),
      h("h3", owner),
      button("Forget", forget, "small.quiet.changes", { "aria-label": `Forget ${name}` }),
    ),
    shareBars(shares),
  );
}

byId("map").onload = () => (byId("map").hidden = false);
byId("start").addEventListener("submit", (event) => {
  event.preventDefault();
  teach("start", { owner: event.target.elements.owner.value });
});
follow({ state: show });
keepFresh(byId("live"), "/api/live.jpg", () => station.state?.teaching && mayChange());
