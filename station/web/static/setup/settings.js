// A card for each part of the station that Setup can set. Only what a person has changed is sent.

import { post } from "../core/api.js";
import { button, field, form, h, select, update } from "../core/dom.js";
import { findingsList, showFindings } from "./findings.js";

const TEST_MS = 60000;
const STREAM = "stream";
const plain = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };

// A control has its `element`, and `change()`, which is undefined until it differs from the setting.

function labelled(label, setting, input, ...more) {
  input.disabled = Boolean(setting.overridden_by);
  const note = setting.overridden_by && h("span.fine", "Set by ", h("code", setting.overridden_by), ", which overrides this page.");
  return [field(label, [input, note]), more];
}

function typed(label, attributes) {
  return (setting) => {
    const was = String(setting.value ?? "");
    const input = h("input", { ...plain, value: was, ...attributes });
    return { element: labelled(label, setting, input), change: () => (input.value.trim() === was ? undefined : input.value.trim()) };
  };
}

function chosen(label, options, was, setting) {
  const list = select(options, was);
  return { list, element: labelled(label, setting, list), change: () => (list.value === was ? undefined : list.value) };
}

function secret(label, remove) {
  return (setting) => {
    const input = h("input", { ...plain, type: "password", autocomplete: "new-password", placeholder: setting.set ? "Set, and never shown" : "" });
    const tick = h("input", { type: "checkbox" });
    const removable = setting.set && !setting.overridden_by && h("label.tick", tick, remove);
    return { element: labelled(label, setting, input, removable), change: () => input.value || (tick.checked ? "" : undefined) };
  };
}

function camera(setting, { webcams }) {
  const was = setting.stream ? STREAM : (setting.value ?? "picamera");
  const options = new Map([
    [was, was],
    ["picamera", "The Pi's camera"],
    ...(webcams.length ? webcams : ["usb:0"]).map((name) => [name, `Webcam ${name.replace(/^.*[:/](usb-)?|-video-index0$/g, "").replaceAll("_", " ")}`]),
    ["browser", "A phone's browser"],
    [STREAM, "A network camera"],
    ["none", "None: dice are typed or photographed"],
  ]);
  const { list, element, change } = chosen("Camera", [...options], was, setting);
  const address = h("input", { ...plain, inputmode: "url", disabled: list.disabled, placeholder: setting.stream ? `${setting.stream}, and the rest is never shown` : "rtsp://… or http://…" });
  const streamField = field("Its stream's address", address);
  const follow = () => streamField.toggleAttribute("hidden", list.value !== STREAM);
  list.addEventListener("change", follow);
  follow();
  return { element: [element, streamField], change: () => (list.value === STREAM && address.value.trim()) || change() };
}

const mains = (setting) => chosen("Mains frequency", [["50", "50 Hz: most of the world"], ["60", "60 Hz: most of the Americas"]], String(setting.value), setting);
const pin = (label, usual) => typed(label, { inputmode: "numeric", placeholder: `None; usually ${usual}` });

const PARTS = {
  camera: { title: "Camera", about: "Calibrate again after a change.", controls: { source: camera } },
  mains: { title: "Flicker", about: "Lamps flicker at the mains' rate, which the camera must match. Calibrate again after a change.", meanwhile: "Watching the picture. Keep the tray still…", controls: { mains_hz: mains } },
  pins: {
    title: "Pins",
    about: "The GPIO number of each part that you have wired.",
    meanwhile: "The lamp and the LED should blink, and the buzzer sound. Now press the button…",
    controls: { button_pin: pin("Button", 17), lamp_pin: pin("Lamp", 18), led_pin: pin("Status LED", 27), buzzer_pin: pin("Buzzer", 22) },
    layout: "fields",
  },
  broker: {
    title: "MQTT broker",
    about: "For Home Assistant and other tools. With no address, the station runs its own. A new one needs its password typed again.",
    controls: {
      mqtt: typed("Address", { inputmode: "url", placeholder: "mqtt://HOST:1883" }),
      mqtt_username: typed("User name"),
      mqtt_password: secret("Password", "Remove the password"),
    },
  },
  discord: { title: "Discord", about: "Each public roll is posted. The test posts a message too.", controls: { discord_webhook: secret("Webhook address", "Stop posting") } },
};

function content(part, setup) {
  const { title, about, meanwhile = "Testing…", controls, layout = "stack" } = PARTS[part];
  const names = Object.keys(controls);
  const made = names.map((name) => controls[name](setup.settings[name], setup));
  const changes = () => Object.fromEntries(names.map((name, n) => [name, made[n].change()]).filter(([, value]) => value !== undefined));
  const list = findingsList();
  const test = () => showFindings(list, meanwhile, async () => [await post(`/api/setup/tests/${part}`, { settings: changes() }, TEST_MS)]);
  const save = (settings) =>
    showFindings(list, "Saving…", async () => {
      if (!Object.keys(settings).length) return [{ status: "ok", text: "Nothing has changed." }];
      await post("/api/setup/settings", { settings });
      return [{ status: "ok", text: "Saved." }];
    });
  const saved = names.filter((name) => setup.settings[name].saved);
  const forget = () => save(Object.fromEntries(saved.map((name) => [name, null])));
  const buttons = h("div.row", h("button.primary", "Save"), button("Test", test), saved.length > 0 && button("Go back to the settings file", forget, "quiet.small"));
  return [h("h2", title), h("p.muted", about), form("stack", () => save(changes()), h(`div.${layout}`, made.map(({ element }) => element)), buttons), list];
}

/** A card is drawn again only if its own settings have changed, so what is being typed in another stays. */
export function showSettings(holder, setup) {
  Object.entries(PARTS).forEach(([part, { title, controls }], n) => {
    const card = holder.children[n] ?? holder.appendChild(h("section.card", { "aria-label": title }));
    const said = card.querySelector("[role=status]");
    const settings = Object.keys(controls).map((name) => setup.settings[name]);
    update(card, [settings, part === "camera" && setup.webcams], () => content(part, setup));
    if (said && !said.isConnected) card.querySelector("[role=status]").append(...said.childNodes);
  });
}
