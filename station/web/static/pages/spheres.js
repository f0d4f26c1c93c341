// Teaching a sphere, under the camera or from photos: its map fills in with each roll.

import { send } from "../core/api.js";
import { button, byId, confirmThen, fill, h, update } from "../core/dom.js";
import { keepFresh } from "../setup/liveview.js";
import { spherePhotoButtons } from "../setup/spherephotos.js";
import { bar } from "../checks/odds.js";
import { offerBack } from "../table/recovery.js";
import { follow, mayChange, playerNames, station } from "../core/station.js";
import { counted } from "../core/words.js";

const STITCHING_MS = 180000;
const METHODS = { force: "Force (neutral)", focus: "Focus (red)", finesse: "Finesse (black)" };

const teach = (action, more) => send({ type: "teach-sphere", action, ...more });

async function save({ currentTarget }) {
  Object.assign(currentTarget, { textContent: "Saving…", disabled: true });
  await send({ type: "teach-sphere", action: "save" }, STITCHING_MS);
  Object.assign(currentTarget, { textContent: "Save", disabled: false });
}

const cancel = (rolls) =>
  rolls ? confirmThen("Stop teaching this sphere?", `Its ${counted(rolls, "roll")} will be lost.`, "Stop teaching", () => teach("cancel")) : teach("cancel");

const wholePercent = (share) => Math.round(100 * share) / 100;
const shareBars = (shares) => h("div.odds", Object.entries(METHODS).map(([method, label]) => bar({ label, chance: wholePercent(shares[method]) })));

function show(state) {
  const { teaching, spheres, notices } = state;
  offerBack(state);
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
  h("div.row.changes", button("Save", save, enough ? "primary" : "", { disabled: !placed }), button("Cancel", () => cancel(rolls))),
];

function card({ name, owner, number, rgb, shares, map, warnings }) {
  const title = `${owner} ${number}`;
  const forget = () =>
    confirmThen(`Forget sphere ${number} of ${owner}?`, "It can be put back until the station restarts.", "Forget", () => send({ type: "forget-sphere", name }));
  return h(
    "section.card",
    h(
      "div.heading",
      h("span.ball", { style: { background: `rgb(${rgb.map(Number).join(" ")})` } }),
      h("h3", title),
      button("Forget", forget, "small.quiet.changes", { "aria-label": `Forget ${name}` }),
    ),
    warnings.map((warning) => h("p.banner", warning)),
    h("img.paint-map", { src: map, alt: `The paint of ${title}`, width: 480, height: 240, loading: "lazy" }),
    shareBars(shares),
  );
}

fill(byId("photos"), spherePhotoButtons());
byId("map").onload = () => (byId("map").hidden = false);
byId("start").addEventListener("submit", (event) => {
  event.preventDefault();
  teach("start", { owner: event.target.elements.owner.value });
});
follow({ state: show });
keepFresh(byId("live"), "/api/live.jpg", () => station.state?.teaching && station.state.camera.status === "watching" && mayChange());
