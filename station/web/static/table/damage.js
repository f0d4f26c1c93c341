// One sheet that takes a roll's damage off any number of characters, whole or halved.

import { send } from "../core/api.js";
import { button, dialog, fill, h } from "../core/dom.js";
import { station } from "../core/station.js";
import { capital } from "../core/words.js";

/** The board of saves that was rolled just before or after this damage, with no other damage between them. */
function savesFor(offer, roll) {
  const others = station.state.change_offers.map((each) => each.roll).filter((id) => id !== offer.roll);
  const adjoins = ({ rows }) => {
    const ids = [offer.roll, ...rows.map((row) => row.roll).filter(Boolean)];
    return !others.some((id) => Math.min(...ids) < id && id < Math.max(...ids));
  };
  return roll.follows ? undefined : station.state.boards.find((board) => board.rows.some(({ passed }) => passed !== null) && adjoins(board));
}

/** Name by name, whether it is halved: as it was taken, or else as the saves or the attack say. */
function firstChoice(offer, roll, saves) {
  if (offer.taken_by.length) return offer.taken_by.map((name) => [name, offer.halved_for.includes(name)]);
  if (saves) return saves.rows.filter(({ name, passed }) => name && passed !== null).map(({ name, passed }) => [name, passed]);
  return roll.opponent ? [[roll.opponent, false]] : [];
}

/** `withCounter(name, act)` acts once that character has the counter, and asks for it if need be. */
export function damageSheet(offer, roll, withCounter, after) {
  const saves = !offer.taken_by.length && savesFor(offer, roll);
  const { creatures, players } = station.state;
  const byTarget = roll.creature ? [...players, ...creatures] : [...creatures, ...players];
  const chosen = new Map(firstChoice(offer, roll, saves).filter(([name]) => byTarget.some((each) => each.name === name)));
  const names = byTarget.map(({ name }) => name).sort((a, b) => chosen.has(b) - chosen.has(a));
  dialog(`${capital(offer.label)}: for whom?`, (close) => {
    const content = h("div.stack");

    function choose(name, half) {
      if (chosen.get(name) === half) chosen.delete(name);
      else chosen.set(name, half);
      show();
    }

    async function take() {
      const targets = [...chosen].map(([player, half]) => ({ player, half }));
      if (!(await send({ ...offer.command, targets }))) return;
      close();
      after();
    }

    function apply([name, ...rest]) {
      if (name === undefined) take();
      else withCounter(name, () => apply(rest));
      return true;
    }

    function line(name) {
      const share = chosen.get(name);
      const taken = share !== undefined && h("strong", `−${share ? Math.floor(offer.amount / 2) : offer.amount}`);
      return h(
        "div.target",
        button([h("span.grow", name), taken], () => choose(name, Boolean(share)), "", { "aria-pressed": String(share !== undefined), "aria-label": name }),
        button("Half", () => choose(name, !share), "small", { "aria-pressed": String(share === true), "aria-label": `Half for ${name}` }),
      );
    }

    function clear() {
      chosen.clear();
      show();
    }

    const show = () =>
      fill(
        content,
        saves && h("div.row", h("p.muted.fine.grow", `From ${saves.title}: those who passed take half.`), button("Clear", clear, "small.quiet")),
        h("div.targets", names.map(line)),
        button("Apply", () => apply([...chosen.keys()]), "primary.submit", { disabled: !chosen.size && !offer.taken_by.length }),
      );
    show();
    return content;
  });
}
