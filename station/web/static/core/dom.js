// Elements are built, never parsed from markup, so whatever a player types stays text.

import { shieldLastTap } from "./taps.js";

export { singleTap } from "./taps.js";

const SVG = "http://www.w3.org/2000/svg";
const shown = new WeakMap();

export const byId = (id) => document.getElementById(id);

/** h("p.muted", {title: "x", onclick}, "text", child): the attributes are optional, and empty children are skipped. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);
export const svg = (selector, ...rest) => build((tag) => document.createElementNS(SVG, tag), selector, rest);

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach(([key, each]) => element.style.setProperty(key, each));
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(rest));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Replace an element's children, and keep a keyboard user's place among them. */
export function fill(element, ...children) {
  const controls = () => [...element.querySelectorAll("button, a, input, select, summary")];
  const place = controls().indexOf(document.activeElement);
  element.replaceChildren(...present(children));
  if (place >= 0) (controls()[place] ?? controls().at(-1))?.focus({ preventScroll: true });
}

/** Fill only if `data` differs from last time, so that nothing flickers or is read aloud twice. */
export function update(element, data, render) {
  const key = JSON.stringify(data);
  if (shown.has(element) && shown.get(element) === key) return;
  shown.set(element, key);
  fill(element, render(data));
}

export const button = (label, onclick, classes = "", attributes = {}) =>
  h(`button.${classes}`, { type: "button", onclick, ...attributes }, label);

export const field = (label, control) => h("label.field", label, control);

/** `options` are [value, label] pairs. */
export function select(options, chosen, attributes = {}) {
  const rows = options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", attributes, rows);
}

/** A form that calls `submit` in place of loading a page. */
export function form(classes, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(event);
  };
  return h(`form.${classes}`, { onsubmit }, children);
}

/** Open a modal sheet. `render(close)` gives its content. */
export function dialog(title, render) {
  const sheet = h("dialog", { "aria-label": title, onclose: () => sheet.remove() });
  const close = () => {
    sheet.close();
    shieldLastTap();
  };
  sheet.addEventListener("mousedown", (event) => event.target === sheet && close());
  const heading = h("div.heading", h("h2", title), button("Close", close, "quiet.small"));
  sheet.append(h("div.stack", heading, render(close), h("p.refusal", { role: "alert" })));
  document.body.append(sheet);
  sheet.showModal();
  shieldLastTap();
  return sheet;
}

export function confirmThen(title, consequence, verb, act) {
  dialog(title, (close) => [
    h("p", consequence),
    h("div.row", button(verb, async () => (await act()) && close(), "primary")),
  ]);
}

/** Settings of this browser. Private windows may refuse to store them. */
export const remembered = {
  get(name) {
    try {
      return JSON.parse(localStorage.getItem(`dicestation.${name}`));
    } catch {
      return null;
    }
  },
  set(name, value) {
    try {
      localStorage.setItem(`dicestation.${name}`, JSON.stringify(value));
    } catch {
      // It then lasts as long as the page.
    }
  },
};
