// A player's presets as buttons: each with its modifier, the recent ones first, and a sheet to search them in.

import { button, dialog, fill, h, remembered, singleTap } from "../core/dom.js";
import { minus } from "../core/words.js";
import { settings } from "../rolls/settings.js";
import { startPreset } from "./scopes.js";

const RECENT_KEPT = 30;

const signed = (number) => (number < 0 ? minus(number) : `+${number}`);

/** "+7 · 1d8+4": what tells one preset from the next. */
export function presetDetail(preset) {
  const { modifier, notation, damage } = preset.params;
  const main = [modifier !== undefined && signed(modifier), notation, damage].filter(Boolean).join(" · ");
  return main || settings(preset);
}

function recentFirst({ id, presets }) {
  const recent = remembered.get(`recent-presets.${id}`) ?? [];
  const place = ({ name }) => (recent.includes(name) ? recent.indexOf(name) : RECENT_KEPT);
  return [...presets].sort((one, other) => place(one) - place(other));
}

function noteUse({ id }, { name }) {
  const others = (remembered.get(`recent-presets.${id}`) ?? []).filter((each) => each !== name);
  remembered.set(`recent-presets.${id}`, [name, ...others].slice(0, RECENT_KEPT));
}

function presetButton(player, preset, started) {
  const start = () => {
    noteUse(player, preset);
    startPreset(player.name, preset, started);
  };
  const detail = presetDetail(preset);
  return button([h("span", preset.name), detail && h("small", detail)], singleTap(start), "preset", { "aria-label": `Start ${preset.name}`, "aria-description": detail });
}

function searchPresets(player, started) {
  dialog("Your presets", (close) => {
    const found = h("div.preset-grid");
    const search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search your presets", autocomplete: "off", oninput: show });
    function show() {
      const words = search.value.toLowerCase().split(/\s+/);
      const matching = recentFirst(player).filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
      const chosen = () => {
        close();
        started();
      };
      fill(found, matching.length ? matching.map((preset) => presetButton(player, preset, chosen)) : h("p.muted", "No preset has that in its name."));
    }
    show();
    return [search, found];
  });
}

/** What the strip shows, to tell when it must be drawn again. */
export const stripOf = (player) => player && [player.name, recentFirst(player)];

/** One line that scrolls sideways. `started` is called once a preset has been. */
export const presetStrip = (player, started) =>
  player?.presets.length > 0 && [
    h("div.strip", recentFirst(player).map((preset) => presetButton(player, preset, started))),
    player.presets.length > 2 && button(`All ${player.presets.length}…`, () => searchPresets(player, started), "small", { "aria-label": "Search all your presets" }),
  ];
