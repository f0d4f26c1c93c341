// Setting the overlay's options. They live in its address, so nothing is saved here.

import { byId, fill, h, update } from "../core/dom.js";
import { follow, playerNames, station } from "../core/station.js";

const form = byId("options");
const preview = byId("preview");

const isChosen = (input) => (input.type === "checkbox" ? input.checked : input.value && input.value !== input.defaultValue && input.validity.valid);

function withOptions(base) {
  const address = new URL(base, location.href);
  for (const input of form.querySelectorAll("input, select")) if (isChosen(input)) address.searchParams.append(input.name, input.value);
  return address;
}

function show() {
  const { overlay_url: anywhere, own_screen: here } = station.access ?? {};
  fill(byId("address"), withOptions(anywhere ?? "/overlay").href);
  const reach = here ? "It works on this machine." : "To use it in OBS, open this page on the station's own screen, where the address has its watching code.";
  fill(byId("reach"), anywhere ? "It works on any machine on this network, and can change nothing." : reach);
  const sample = withOptions("/overlay?sample").href;
  if (preview.src !== sample) preview.src = sample;
}

function listPlayers() {
  byId("whose").hidden = !playerNames().length;
  update(byId("players"), playerNames(), (names) => {
    const ticked = new FormData(form).getAll("player");
    return names.map((name) => h("label.tick", h("input", { type: "checkbox", name: "player", value: name, checked: ticked.includes(name) }), name));
  });
}

form.addEventListener("input", show);
form.addEventListener("submit", (event) => event.preventDefault());
new ResizeObserver(([{ contentRect }]) => preview.style.setProperty("scale", contentRect.width / preview.width)).observe(byId("stage"));
follow({ access: show, state: listPlayers });
