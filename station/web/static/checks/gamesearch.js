// Finding a game among many: the table's recent ones first, and a search box.

import { get } from "../core/api.js";
import { button, field, fill, h } from "../core/dom.js";
import { station } from "../core/station.js";

const RECENT_GAMES = 5;
const MATCHES_SHOWN = 8;

/** The names of the games being played now, then of those last rolled, from any device. */
export async function recentGames() {
  const rolled = (await get("/api/history").catch(() => null))?.recent_games ?? [];
  const running = station.state?.awaiting.map(({ game }) => game) ?? [];
  return [...new Set([...running, ...rolled])];
}

const wordsOf = (text) => text.normalize("NFKD").toLowerCase().replaceAll(/[^\p{L}\p{N}\s-]/gu, "").split(/[\s-]+/);

/** Games in which every word typed begins some word, with those that have them all in their title first. */
function matching(games, query) {
  const has = (...texts) => wordsOf(query).every((typed) => wordsOf(texts.join(" ")).some((word) => word.startsWith(typed)));
  const found = games.filter((game) => has(game.title, game.name, game.author, game.about, ...game.checks.map(({ title }) => title)));
  return found.sort((a, b) => has(b.title, b.name) - has(a.title, a.name));
}

/** {list, search}: the list of every game, and a search box that sets it. `onchange` is called for either. */
export function gameChooser(catalogue, recentNames, chosen, onchange) {
  const recent = recentNames.flatMap((name) => catalogue.filter((game) => game.name === name)).slice(0, RECENT_GAMES);
  const others = catalogue.filter((game) => !recent.includes(game));
  others.sort((a, b) => (b.name === "dice") - (a.name === "dice") || a.title.localeCompare(b.title));
  const options = (games) => games.map(({ name, title }) => h("option", { value: name, selected: name === chosen }, title));
  const groups = [h("optgroup", { label: "Recent" }, options(recent)), h("optgroup", { label: "Other games" }, options(others))];
  const list = h("select", { onchange: () => choose() }, recent.length ? groups : options(others));

  const found = h("div.row.tight", { role: "group", "aria-label": "Games to choose from", "aria-live": "polite" });
  const box = h("input", {
    type: "search",
    placeholder: "D&D, Cthulhu, Blades…",
    autocomplete: "off",
    maxlength: 100,
    oninput: () => choose(box.value.trim() && shortlist()[0]),
    onkeydown: (event) => event.key === "Enter" && event.preventDefault(), // it would start an unread form
  });
  const shortlist = () => (box.value.trim() ? matching([...recent, ...others], box.value).slice(0, MATCHES_SHOWN) : recent);
  let current = list.value;

  function choose(game) {
    if (game) list.value = game.name;
    const games = shortlist();
    const buttons = games.map((each) => button(each.title, () => choose(each), "small", { "aria-pressed": String(each.name === list.value) }));
    fill(found, buttons, box.value.trim() && !games.length && h("p.muted.fine", "No game matches. “Any dice” takes any game's dice notation."));
    found.hidden = !found.children.length;
    if (list.value === current) return;
    current = list.value;
    onchange();
  }

  choose();
  return { list, search: [field("Search games", box), found] };
}
