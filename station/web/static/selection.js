// The evening, player and game that the history and fairness pages show. It is kept in the address, to be shared.

import { games, get } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { counted, day } from "./words.js";

const form = byId("selection");

export const selection = () => new URLSearchParams(location.search);

export function onSelection(changed) {
  for (const box of form.querySelectorAll("[type=checkbox]")) box.checked = selection().has(box.name);
  form.addEventListener("change", () => {
    const chosen = [...new FormData(form)].filter(([, value]) => value);
    history.replaceState(null, "", `?${new URLSearchParams(chosen)}`);
    changed();
  });
}

export async function loadChoices() {
  const [index, catalogue] = await Promise.all([get("/api/history"), games()]);
  const choices = {
    evening: index.evenings.map(({ evening, rolls }) => [evening, `${day(evening)} (${counted(rolls, "roll")})`]),
    player: index.players.map((name) => [name, name]),
    game: index.games.map((name) => [name, catalogue.find((game) => game.name === name)?.title ?? name]),
  };
  for (const [name, options] of Object.entries(choices)) {
    const [list, chosen] = [form.elements[name], selection().get(name)];
    if (chosen && !options.some(([value]) => value === chosen)) options.push([chosen, chosen]);
    fill(list, list.options[0], options.map(([value, label]) => h("option", { value }, label)));
    list.value = chosen ?? "";
  }
}
