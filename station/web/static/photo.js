// A throw's photo with its dice or spheres marked. The marks are drawn here, so they follow every correction.

import { bowlMarks } from "./bowl.js";
import { face, tabs } from "./dice.js";
import { fill, h, svg } from "./dom.js";

const SHAPE = 4 / 3;

/** The part of the photo around some boxes, as a viewBox: `margin` times their extent, and at least `least` wide. */
function around(photo, boxes, margin, least) {
  if (!boxes.length) return [0, 0, photo.width, photo.height];
  const extent = (axis) => [
    Math.min(...boxes.map((box) => box[axis])),
    Math.max(...boxes.map((box) => box[axis] + box[axis + 2])),
  ];
  const [[left, right], [top, bottom]] = [extent(0), extent(1)];
  const wanted = Math.max(margin * (right - left), margin * (bottom - top) * SHAPE, least);
  const [width, height] = [Math.min(wanted, photo.width), Math.min(wanted / SHAPE, photo.height)];
  const place = (middle, size, whole) => Math.max(0, Math.min(middle - size / 2, whole - size));
  return [place((left + right) / 2, width, photo.width), place((top + bottom) / 2, height, photo.height), width, height];
}

function frame(photo, viewBox, label, marks) {
  const gone = () => fill(holder, h("p.empty", "This photo is no longer kept."));
  const href = `/api/photos/${encodeURIComponent(photo.name)}.jpg`;
  const image = svg("image", { href, width: photo.width, height: photo.height, onerror: gone });
  const holder = h("div.photo", svg("svg", { viewBox: viewBox.join(" "), role: "img", "aria-label": label }, image, marks));
  return holder;
}

function dieMark(die, unit, onclick) {
  const [left, top, width, height] = die.box;
  const kind = die.doubt ? "unsure" : die.counted === false ? "dropped" : "counts";
  const outline = { x: left - unit, y: top - unit, width: width + 2 * unit, height: height + 2 * unit, rx: 1.6 * unit };
  const radius = Math.min(3 * unit, 0.32 * width);
  const [x, y] = [left + width + unit, Math.max(top - unit, radius)];
  return svg(
    `g.mark.${kind}.${onclick ? "tappable" : ""}`,
    { onclick },
    svg("rect", outline),
    svg("circle", { cx: x, cy: y, r: radius }),
    svg("text", { x, y: y + 0.42 * radius, "font-size": 1.2 * radius }, die.doubt ? "?" : face(die)),
    kind === "dropped" && svg("path", { d: `M${x - radius} ${y + radius}l${2 * radius} ${-2 * radius}` }),
  );
}

function marked(photo, rolls, onDie) {
  const dice = rolls.flatMap((roll) =>
    (roll.dice ?? []).flatMap((die, index) => (die.photo === photo.name && die.box ? [{ roll, die, index }] : [])),
  );
  const withBowl = rolls.find((roll) => roll.bowl?.photo === photo.name);
  const spheres = withBowl?.bowl.spheres.filter(({ centre }) => centre) ?? [];
  const boxes = [
    ...dice.map(({ die }) => die.box),
    ...spheres.map(({ centre: [x, y], radius }) => [x - radius, y - radius, 2 * radius, 2 * radius]),
  ];
  const viewBox = around(photo, boxes, withBowl ? 1.25 : 1.35, 6 * (withBowl ? 0 : (boxes[0]?.[2] ?? 0)));
  const marks = dice.map(({ roll, die, index }) => dieMark(die, viewBox[2] / 110, onDie && (() => onDie(roll, index))));
  const label = withBowl ? "The bowl, with each contact marked" : "The tray, with each die marked";
  return frame(photo, viewBox, label, [marks, spheres.length > 0 && bowlMarks(withBowl)]);
}

/** The photos of rolls that landed together, showing the newest, or null if they were typed. */
export function photos(rolls, onDie) {
  const all = rolls[0].photos ?? [];
  if (!all.length) return null;
  const holder = h("div.photos");
  const choices = all.map((_, index) => [index, `Throw ${index + 1}`]).slice(-6);
  const show = (index) => fill(holder, marked(all[index], rolls, onDie), all.length > 1 && tabs("Photos", choices, index, show));
  show(all.length - 1);
  return holder;
}

/** One place in a photo, enlarged. */
export function zoom(photo, box, label, marks) {
  const viewBox = around(photo, box ? [box] : [], marks ? 1 : 1.6, 0);
  const [x, y, width, height] = box ?? [];
  const outline = box && svg("g.mark.unsure", svg("rect", { x: x - width / 10, y: y - height / 10, width: 1.2 * width, height: 1.2 * height, rx: width / 6 }));
  return frame(photo, viewBox, label, marks ?? outline);
}
