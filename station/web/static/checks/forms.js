// A form for any check, drawn from its declared parameters. Each control is {element, read}.

import { button, field, fill, h, select } from "../core/dom.js";
import { minus } from "../core/words.js";

let nextId = 0;
const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

function put(input, value) {
  input.value = value;
  changed(input);
}

/** The controls for a list of parameters. `read()` leaves out those that are blank. */
export function controls(params, values = {}) {
  const each = params.filter(({ listed }) => listed).map((param) => [param.name, control(param, values?.[param.name] ?? param.default)]);
  return {
    element: h("div.fields", each.map(([, { element }]) => element)),
    read: () => Object.fromEntries(each.map(([name, { read }]) => [name, read()]).filter(([, value]) => value !== undefined)),
  };
}

const control = (param, value) => (TYPES[param.type] ?? text)(param, value);
const caption = (param) => [param.label, param.counter && h("span.muted.fine", param.carried ? " (carries on)" : " (from the counter)")];

function number(param, value) {
  const id = `field-${nextId++}`;
  const start = value ?? (param.checklist.length ? 0 : null); // never a guess, which would pass for someone's score
  const blankable = !param.required && param.default === null;
  // A phone's numeric keyboard has no minus sign.
  const input = h("input", { id, type: "number", inputmode: param.min >= 0 && "numeric", min: param.min, max: param.max, required: !blankable, placeholder: blankable && "None", value: start });
  const step = (by, sign, verb) =>
    button(sign, () => put(input, Math.min(param.max, Math.max(param.min, (input.valueAsNumber || 0) + by))), "", {
      "aria-label": `${verb} ${param.label}`,
      tabindex: -1, // the arrow keys do the same
    });
  const element = h(
    `div.field.${param.presets.length || param.checklist.length ? "wide" : ""}`,
    h("label", { for: id }, caption(param)),
    h("div.stepper", step(-1, "−", "Lower"), input, step(1, "+", "Raise")),
    param.presets.length > 0 && presets(param, input),
    param.checklist.length > 0 && checklist(param, input),
  );
  const blank = blankable && (value ?? null) !== null ? null : undefined; // null takes away a value that it had
  return { element, read: () => (input.value === "" ? blank : input.valueAsNumber) };
}

function presets(param, input) {
  const buttons = param.presets.map(({ label, value }) => button(`${label} ${minus(value)}`, () => put(input, value), "small"));
  const mark = () => buttons.forEach((each, index) => each.setAttribute("aria-pressed", param.presets[index].value === input.valueAsNumber));
  input.addEventListener("input", mark);
  mark();
  return h("div.row.tight", { role: "group", "aria-label": `Named values of ${param.label}` }, buttons);
}

function checklist(param, input) {
  const boxes = param.checklist.map(() => h("input", { type: "checkbox" }));
  const tick = (ticked) => {
    const group = param.checklist[ticked].group;
    boxes.forEach((box, index) => {
      if (index !== ticked && group && param.checklist[index].group === group) box.checked = false;
    });
    const sum = param.checklist.reduce((total, { points }, index) => total + (boxes[index].checked ? points : 0), 0);
    put(input, Math.min(param.max, Math.max(param.min, sum)));
  };
  const line = ({ label, points }, index) => {
    boxes[index].addEventListener("change", () => tick(index));
    return h("label.tick", boxes[index], label, h("span.points", points > 0 ? `+${points}` : minus(points)));
  };
  return h("div.checklist", { role: "group", "aria-label": `What adds up to ${param.label}` }, param.checklist.map(line));
}

function flag(param, value) {
  const box = h("input", { type: "checkbox", checked: Boolean(value) });
  return { element: h("label.tick.wide", box, h("span", caption(param))), read: () => box.checked };
}

function choice(param, value) {
  const unchosen = value === null || value === undefined ? [["", "Choose…"]] : [];
  const list = select([...unchosen, ...param.options.map((option) => [option.value, option.label])], String(value), { required: true });
  return { element: field(h("span", caption(param)), list), read: () => list.value || undefined };
}

function text(param, value) {
  const input = h("input", { value, required: param.required, maxlength: param.max_length, autocomplete: "off", autocapitalize: "none", spellcheck: "false" });
  const examples = (param.examples ?? []).map((example) => button(example, () => put(input, example), "small"));
  const element = h(
    `div.field.${examples.length ? "wide" : ""}`,
    field(h("span", caption(param)), input),
    examples.length > 0 && h("div.row.tight", { role: "group", "aria-label": "Examples" }, examples),
  );
  return { element, read: () => input.value.trim() || (value && param.default === "" ? "" : undefined) };
}

function record(param, value) {
  const inner = controls(param.fields, value);
  if (!param.nullable) return { element: h("fieldset.wide", h("legend", caption(param)), inner.element), read: inner.read };
  const box = h("input", { type: "checkbox", checked: Boolean(value), oninput: () => show() });
  const element = h("fieldset.wide", h("legend", h("label.tick", box, h("span", caption(param)))), inner.element);
  const show = () => (element.disabled = inner.element.hidden = !box.checked);
  show();
  return { element, read: () => (box.checked ? inner.read() : null) };
}

function list(param, value) {
  const rows = h("div.stack");
  const element = h("fieldset.wide", h("legend", caption(param)), rows);
  let entries;
  const values = () => entries.map(({ read }) => read());
  const change = (next) => {
    show(next);
    changed(element);
  };
  function show(next) {
    entries = next.map((each, index) => control({ ...param.item, label: `${param.item.label} ${index + 1}` }, each));
    const remove = (index) =>
      button("Remove", () => change(values().filter((_, place) => place !== index)), "small.quiet", { "aria-label": `Remove ${param.item.label} ${index + 1}` });
    fill(
      rows,
      entries.map((entry, index) => h("div.entry", entry.element, entries.length > param.min_items && remove(index))),
      entries.length < param.max_items && h("div.row", button(`Add ${param.item.label.toLowerCase()}`, () => change([...values(), undefined]), "small")),
    );
  }
  show(value ?? Array.from({ length: param.min_items }));
  return { element, read: values };
}

const TYPES = { number, flag, choice, text, record, list };
