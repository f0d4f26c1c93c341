// The evening, player and game that the history and fairness pages show. It is kept in the address, to be shared.

import { complain, games, get } from "../core/api.js";
import { byId, h, update } from "../core/dom.js";
import { playerCalled, roster } from "../core/identity.js";
import { reloader } from "../core/reloader.js";
import { counted, day } from "../core/words.js";

const form = byId("selection");

/** Without the history's page, which is no part of an export. */
export function selection() {
  const query = new URLSearchParams(location.search);
  query.delete("before");
  return query;
}

export function onSelection(changed) {
  for (const box of form.querySelectorAll("[type=checkbox]")) box.checked = selection().has(box.name);
  form.addEventListener("change", () => {
    const chosen = [...new FormData(form)].filter(([, value]) => value);
    history.replaceState(null, "", `?${new URLSearchParams(chosen)}`);
    changed();
  });
}

let choicesFor = null;

/** Handlers for `follow` that keep the choices current, and `reload` whenever the selected rolls may have changed. */
export function keptCurrent(reload) {
  const refresh = () => Promise.all([reloadChoices(), reload()]);
  function state({ players }) {
    const query = new URLSearchParams(location.search);
    const name = playerCalled(players, query.get("player"))?.name;
    if (name && name !== query.get("player")) {
      query.set("player", name);
      history.replaceState(history.state, "", `?${query}`);
    }
    if (choicesFor !== roster(players)) refresh();
    choicesFor = roster(players);
  }
  return { open: () => choicesFor !== null && refresh(), state, roll: refresh };
}

const reloadChoices = reloader(loadChoices, complain);

async function loadChoices() {
  const [index, catalogue] = await Promise.all([get("/api/history"), games()]);
  const choices = {
    evening: index.evenings.map(({ evening, rolls }) => [evening, `${day(evening)} (${counted(rolls, "roll")})`]),
    player: index.players.map((name) => [name, name]),
    game: index.games.map((name) => [name, catalogue.find((game) => game.name === name)?.title ?? name]),
  };
  for (const [name, options] of Object.entries(choices)) {
    const [list, chosen] = [form.elements[name], selection().get(name)];
    if (chosen && !options.some(([value]) => value === chosen)) options.push([chosen, chosen]);
    update(list, options, () => [list.options[0], options.map(([value, label]) => h("option", { value }, label))]);
    list.value = chosen ?? "";
  }
}
