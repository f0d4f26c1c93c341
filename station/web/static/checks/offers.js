// The checks that a result offers next. Some are for another player, who is picked here.

import { send } from "../core/api.js";
import { button, dialog, h, singleTap } from "../core/dom.js";
import { startCheck } from "../table/scopes.js";
import { me, playerNames } from "../core/station.js";

export const checkOfferButton = (offer, roll) => button(offer.label, singleTap(() => follow(offer, roll)), "small.changes");

function follow({ label, command, who }, roll) {
  const names = playerNames();
  const others = names.filter((name) => name !== roll.player);
  if (command.type === "follow-up" && who !== "another") return send(command);
  if (who === "another") return others.length ? pick(label, others, (player) => send({ ...command, players: [player] })) : send(command);
  const startFor = (player) => startCheck({ ...command, player });
  if (who === "anyone" && me()) return startFor(me());
  if (who === "anyone" && roll.player && others.length) return pick(`${label}: who throws?`, [roll.player, ...others], startFor);
  return startCheck(command);
}

function pick(title, names, act) {
  dialog(title, (close) => {
    const choose = (name) => () => {
      close();
      act(name);
    };
    return h("div.options", names.map((name) => button(name, singleTap(choose(name)))));
  });
}
