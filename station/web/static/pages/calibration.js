// The calibration wizard. The station runs the steps; this shows them over the live view and takes the marks.

import { send } from "../core/api.js";
import { face, tabs } from "../rolls/dice.js";
import { button, byId, confirmThen, field, fill, form, h, singleTap, svg, update } from "../core/dom.js";
import { keepFresh } from "../setup/liveview.js";
import { modeOf } from "../core/modes.js";
import { follow, mayChange } from "../core/station.js";

const MOVES = { back: "Back", skip: "Skip this step", next: "Next", save: "Save", cancel: "Cancel" };
const REGIONS = {
  tray: { label: "Tray", corners: 4, advice: "Tap each corner of the tray's floor: three or more." },
  round: { label: "Round tray", corners: 2, advice: "Tap two opposite points on the edge of the tray's floor." },
  bowl: { label: "Bowl", corners: 2, advice: "Tap two opposite points on the bowl's rim." },
};
const KEY_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let session = null;
let tool = "tray";
let points = [];
let cursor = null;

const act = (action, more) => send({ type: "calibrate", action, ...more });
function cancel() {
  const { stop, cost } = modeOf({ calibration: session });
  confirmThen(`${stop}?`, cost, stop, () => act("cancel"));
}

const mark = (marks) => act("mark", { region: tool === "bowl" ? "bowl" : "tray", points: marks });

function show({ calibration, notices }) {
  update(byId("ending"), notices, () => notices.map((notice) => h("p.notice", notice)));
  session = calibration && !calibration.finished ? calibration : null;
  byId("introduction").hidden = Boolean(session);
  byId("wizard").hidden = !session;
  if (session?.step !== "mark") points = [];
  if (!session) return;
  const { steps, step, title, instruction, busy, findings, actions } = session;
  update(byId("step"), [step, instruction], () => [
    h("ol.steps", steps.map(({ name, title }) => h("li", { "aria-current": name === step && "step" }, title))),
    h("h2", title),
    h("p", instruction),
  ]);
  update(byId("busy"), busy, () => busy && h("p.notice", busy));
  update(byId("findings"), findings, () => findings.map(finding));
  update(byId("height"), step, () => step === "sheet" && heightForm());
  // "Next" stays in its place while the station is busy, so that no button moves under a finger.
  const moves = Object.keys(MOVES).filter((move) => actions.includes(move) || (move === "next" && step !== "test"));
  update(byId("moves"), [moves, actions], () =>
    moves.map((move) => button(MOVES[move], singleTap(() => (move === "cancel" ? cancel() : act(move))), ["next", "save"].includes(move) ? "primary" : "", { disabled: !actions.includes(move) })),
  );
  showMarking();
}

const finding = ({ label, ok, measured, advice }) =>
  h(
    `li.${ok ? "good" : "bad"}`,
    h("span.sign", { role: "img", "aria-label": ok ? "Good" : "Needs changing" }, ok ? "✓" : "!"),
    h("span", h("strong", `${label}: `), measured, advice && h("span.advice", advice)),
  );

function heightForm() {
  const input = h("input", { type: "number", min: 50, max: 3000, required: true });
  const submit = () => act("height", { mm: input.valueAsNumber });
  return h("details", h("summary", "Give the camera's height"), form("row", submit, field("Tray to lens, in mm", input), h("button", "Set")));
}

function showMarking() {
  const marking = session.step === "mark" && mayChange();
  const choose = (name) => {
    [tool, points] = [name, []];
    showMarking();
  };
  const clear = () => {
    choose(tool);
    mark([]);
  };
  update(byId("marking"), [marking, tool], () => marking && [
    h("div.row", tabs("What to mark", Object.entries(REGIONS).map(([name, { label }]) => [name, label]), tool, choose), button("Clear", clear, "small.quiet")),
    h("p.muted", `${REGIONS[tool].advice} By keyboard: focus the picture, move with the arrows and press Enter.`),
  ]);
  byId("view").classList.toggle("marking", marking);
  byId("view").tabIndex = marking ? 0 : -1;
  drawMarks();
}

function drawMarks() {
  const [width, height] = session.frame_size_px ?? [4, 3];
  const unit = width / 100;
  const at = ([x, y]) => [x * width, y * height];
  const outline = (kind, corners, label) => {
    if (!corners?.length) return null;
    const [x, y] = at(corners.reduce((highest, corner) => (corner[1] < highest[1] ? corner : highest)));
    const caption = svg("text", { x: Math.min(Math.max(x, 8 * unit), 92 * unit), y: y + 4 * unit, "font-size": 2.8 * unit, "stroke-width": unit / 2 }, label);
    return svg(`g.region.${kind}`, svg("polygon", { points: corners.map(at).join(" ") }), caption);
  };
  const dot = (kind, place) => svg(`circle.${kind}`, { cx: at(place)[0], cy: at(place)[1], r: unit });
  const die = (read) => {
    const [left, top, across, down] = read.box;
    return outline("", [[left, top], [left + across, top], [left + across, top + down], [left, top + down]], read.sure ? face(read) : "?");
  };
  byId("marks").setAttribute("viewBox", `0 0 ${width} ${height}`);
  fill(
    byId("marks"),
    [outline("", session.tray, "Tray"), outline("dashed", session.bowl, "Bowl"), outline("dashed", session.sheet, "Sheet")],
    session.dice.map(die),
    points.map((point) => dot("corner", point)),
    cursor && session.step === "mark" && dot("cursor", cursor),
  );
}

async function addPoint(point) {
  const round = REGIONS[tool].corners === 2;
  points = [...(round && points.length === 2 ? [] : points), point];
  drawMarks();
  if (points.length >= (round ? 2 : 3)) await mark(points);
}

byId("view").addEventListener("click", (event) => {
  if (!byId("view").classList.contains("marking")) return;
  const { left, top, width, height } = byId("live").getBoundingClientRect();
  addPoint([(event.clientX - left) / width, (event.clientY - top) / height].map(withinPicture));
});

byId("view").addEventListener("keydown", (event) => {
  if (!byId("view").classList.contains("marking") || !(event.key in KEY_STEPS || event.key === "Enter")) return;
  event.preventDefault();
  cursor ??= [0.5, 0.5];
  if (event.key === "Enter") return addPoint(cursor);
  cursor = cursor.map((place, axis) => withinPicture(place + KEY_STEPS[event.key][axis] * (event.shiftKey ? 0.1 : 0.01)));
  drawMarks();
});

const withinPicture = (fraction) => Math.min(1, Math.max(0, fraction));

byId("start").onclick = () => act("start");
follow({ state: show });
keepFresh(byId("live"), "/api/live.jpg", () => session && mayChange());
