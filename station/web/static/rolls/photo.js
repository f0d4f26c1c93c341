// A throw's photo with its dice or spheres marked. The marks are drawn here, so they follow every correction.

import { bowlMarks, bowlsOf } from "./bowl.js";
import { asPrinted, face, tabs } from "./dice.js";
import { fill, h, svg, update } from "../core/dom.js";
import { loadPicture } from "../core/key.js";

/** The box around some boxes, `margin` times as large and at least `least` wide, cut off at the photo's edges. */
function around(photo, boxes, margin, least = 0) {
  if (!boxes.length) return [0, 0, photo.width, photo.height];
  const along = (axis, whole, shortest) => {
    const [from, to] = [Math.min(...boxes.map((box) => box[axis])), Math.max(...boxes.map((box) => box[axis] + box[axis + 2]))];
    const size = Math.max(to - from + (margin - 1) * Math.max(boxes[0][2], boxes[0][3]), shortest);
    return [Math.max(0, (from + to - size) / 2), Math.min(whole, (from + to + size) / 2)];
  };
  const [[left, right], [top, bottom]] = [along(0, photo.width, least), along(1, photo.height, 0.6 * least)];
  return [left, top, right - left, bottom - top];
}

/** Widen a box to a frame's shape, as far as the photo goes. */
function fitted(photo, [left, top, width, height], shape) {
  const across = Math.max(width, height * shape);
  const [wide, high] = [Math.min(across, photo.width), Math.min(across / shape, photo.height)];
  const place = (middle, size, whole) => Math.max(0, Math.min(middle - size / 2, whole - size));
  return [place(left + width / 2, wide, photo.width), place(top + height / 2, high, photo.height), wide, high];
}

function frame(photo, box, label, marks) {
  const gone = () => fill(holder, h("p.empty", "This photo is no longer kept."));
  const image = svg("image", { width: photo.width, height: photo.height, onerror: gone });
  loadPicture(image, `/api/photos/${encodeURIComponent(photo.name)}.jpg`);
  const picture = svg("svg", { viewBox: box.join(" "), role: "img", "aria-label": label }, image, marks);
  const holder = h("div.photo", { style: { "--shape": Math.max(4 / 3, box[2] / photo.height) } }, picture);
  const observer = new ResizeObserver(([{ contentRect: room }]) => {
    if (!holder.isConnected) return observer.disconnect();
    if (!room.height) return;
    const view = fitted(photo, box, room.width / room.height);
    const scale = Math.min(room.width / view[2], room.height / view[3]);
    picture.setAttribute("viewBox", view.join(" "));
    Object.assign(picture.style, { width: `${(100 * scale * view[2]) / room.width}%`, height: `${(100 * scale * view[3]) / room.height}%` });
  });
  observer.observe(holder);
  return holder;
}

function dieMark(photo, die, unit, onclick) {
  const [left, top, width, height] = die.box;
  const kind = die.doubt ? "unsure" : die.counted === false ? "dropped" : "counts";
  const outline = { x: left - unit, y: top - unit, width: width + 2 * unit, height: height + 2 * unit, rx: 1.6 * unit };
  const radius = Math.min(3 * unit, 0.32 * width);
  const [x, y] = [Math.min(left + width + unit, photo.width - radius), Math.max(top - unit, radius)];
  return svg(
    `g.mark.${kind}.${onclick ? "tappable" : ""}`,
    { onclick },
    svg("rect", outline),
    svg("circle", { cx: x, cy: y, r: radius }),
    svg("text", { x, y: y + 0.42 * radius, "font-size": 1.2 * radius }, die.doubt ? "?" : face(die)),
  );
}

const sphereBoxes = ({ spheres }) =>
  spheres.filter(({ centre }) => centre).map(({ centre: [x, y], radius }) => [x - radius, y - radius, 2 * radius, 2 * radius]);

const sphereRings = (bowl) => sphereBoxes(bowl).map(([x, y, size]) => svg("circle.ring", { cx: x + size / 2, cy: y + size / 2, r: size / 2 }));

// Wide enough for a sphere that was missed beside the others.
const ROOM_FOR_MORE = 3.6;

/** A bowl that is asked about, with what was made out in it. `box` is where the trouble lies. */
export function draftPhoto(photo, draft, box, named) {
  const boxes = [...sphereBoxes(draft.bowl), ...(box ? [box] : [])];
  const marks = [sphereRings(draft.bowl), named && bowlMarks(draft), box && outlineOf(box)];
  return frame(photo, around(photo, boxes, named ? ROOM_FOR_MORE : 1.6), "The bowl, with the spheres that were made out", marks);
}

/** A bowl's photo whose marks follow an edit. While a sphere is `lacking`, it shows more and `onTap` is given pixels. */
export function bowlPhoto(photo, bowl, onTap) {
  const [element, marks] = [h("div"), svg("g")];
  const searched = around(photo, sphereBoxes(bowl), ROOM_FOR_MORE);
  element.addEventListener("click", ({ clientX, clientY, target }) => {
    if (!target.closest("svg")) return;
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(target.closest("svg").getScreenCTM().inverse());
    onTap([Math.round(x), Math.round(y)]);
  });
  const mark = (roll, lacking) => {
    const view = lacking ? searched : around(photo, sphereBoxes(roll.bowl), 1.6);
    update(element, view, () => frame(photo, view, "The bowl, with each sphere and contact marked", marks));
    element.classList.toggle("marking", lacking);
    fill(marks, sphereRings(roll.bowl), bowlMarks(roll));
  };
  return { element, mark };
}

function marked(photo, rolls, onDie) {
  const dice = rolls.flatMap((roll) =>
    asPrinted(roll.dice).flatMap((die, index) => (die.photo === photo.name && die.box ? [{ roll, die, index }] : [])),
  );
  const withBowl = rolls.flatMap((roll) => bowlsOf(roll).map((bowl) => ({ ...roll, bowl }))).find(({ bowl }) => bowl.photo === photo.name);
  const boxes = [...dice.map(({ die }) => die.box), ...(withBowl ? sphereBoxes(withBowl.bowl) : [])];
  const view = withBowl ? around(photo, boxes, 1.6) : around(photo, boxes, 2.6, 6 * (boxes[0]?.[2] ?? 0));
  const unit = Math.max(view[2], 1.4 * view[3]) / 110;
  // Each value sits at its die's top right, so dice further that way are drawn first and cannot cover it.
  const towardsTopRight = ({ die: { box } }) => box[0] - box[1];
  dice.sort((a, b) => towardsTopRight(b) - towardsTopRight(a));
  const marks = dice.map(({ roll, die, index }) => dieMark(photo, die, unit, onDie && (() => onDie(roll, index))));
  const label = withBowl ? "The bowl, with each contact marked" : "The tray, with each die marked";
  return frame(photo, view, label, [marks, withBowl && bowlMarks(withBowl)]);
}

/** The photos of rolls that landed together, or null if they were typed. A finished roll opens on its fullest. */
export function photos(rolls, onDie) {
  const all = rolls[0].photos ?? [];
  if (!all.length) return null;
  const holder = h("div.photos");
  const choices = all.map((_, index) => [index, `Throw ${index + 1}`]).slice(-6);
  const show = (index) => fill(holder, marked(all[index], rolls, onDie), all.length > 1 && tabs("Photos", choices, index, show));
  const diceIn = (photo) => (rolls[0].dice ?? []).filter((die) => die.photo === photo.name).length;
  const counts = all.map(diceIn);
  show(rolls.length === 1 && rolls[0].status ? counts.lastIndexOf(Math.max(...counts)) : all.length - 1);
  return holder;
}

/** One place in a photo, enlarged. */
export function zoom(photo, box, label, marks) {
  const view = around(photo, box ? [box] : [], marks ? 1 : 1.6);
  return frame(photo, view, label, marks ?? (box && outlineOf(box)));
}

const outlineOf = ([x, y, width, height]) =>
  svg("g.mark.unsure", svg("rect", { x: x - width / 10, y: y - height / 10, width: 1.2 * width, height: 1.2 * height, rx: width / 6 }));
