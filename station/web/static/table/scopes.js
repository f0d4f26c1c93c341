// Start, Cancel and Undo act on this device's own player. Whatever would touch another's work is asked about first.

import { send } from "../core/api.js";
import { button, confirmThen, dialog, h } from "../core/dom.js";
import { me, station } from "../core/station.js";
import { what } from "../core/words.js";

const CAN_BE_PUT_BACK = "It can be put back afterwards.";

const whose = (player) => (player ? `${player}'s` : "anyone's");
const onScreen = () => ["/", "/gm"].includes(location.pathname); // which belong to the whole table

/** Start a check in place of its player's own. `then` is called once it has started. */
export async function startCheck(command, then = () => {}) {
  const player = command.player ?? null;
  const start = async () => {
    const reply = await send({ ...command, type: "start", scope: "own" });
    if (reply) then();
    return reply;
  };
  const begun = station.state.awaiting.find((waiting) => waiting.player === player && waiting.begun && waiting.request === null);
  if (!begun || (player && player === me())) return start();
  confirmThen(`Drop ${whose(player)} roll in progress?`, `${what(begun)} has dice already. ${CAN_BE_PUT_BACK}`, "Drop it and start", start);
}

export const startPreset = (player, { name }, then) => startCheck({ player, preset: name }, then);

/** For each player who has something to cancel, or null for anyone: what it is, and whether dice have been thrown for it. */
export function cancellable({ awaiting, questions, claiming, claims_waiting }) {
  const things = [
    ...awaiting.filter(({ request, begun, secret }) => (request === null || begun) && (!secret || station.access?.game_master)).map((each) => ({ ...each, name: what(each), shared: each.begun && Boolean(each.opponent) })),
    ...questions.filter(({ type }) => !["owner", "sides", "back"].includes(type)).map(({ player }) => ({ player, name: "question", begun: true })),
    ...[claiming, ...claims_waiting].filter(Boolean).map((player) => ({ player, name: "claim" })),
  ];
  return [...new Set(things.map(({ player }) => player))].map((player) => {
    const own = things.filter((thing) => thing.player === player);
    const names = [...new Set(own.map(({ name }) => name))].join(" and ");
    return { player, names, begun: own.some(({ begun }) => begun), shared: own.some(({ shared }) => shared) };
  });
}

export const cancelOwn = (player) => send({ type: "cancel", scope: "own", player });

export function cancel() {
  const owners = cancellable(station.state);
  const own = owners.find(({ player }) => player === me());
  const [only] = owners.length === 1 ? owners : [];
  // Dice that are nobody's in particular are still somebody's, once the table has players.
  if (own && !own.shared && (own.player || !own.begun || onScreen() || !station.state.players.length)) return cancelOwn(own.player);
  if (only && !only.begun && onScreen()) return cancelOwn(only.player);
  dialog("Cancel what?", (close) => {
    const choice = (label, act) => button(label, async () => (await act()) && close());
    return [
      h("p.muted", me() && !own && "Nothing of yours is running. ", "What is cancelled can be put back afterwards."),
      owners.map(({ player, names, begun }) => choice(`Cancel ${whose(player)} ${names}${begun ? ", with its dice" : ""}`, () => cancelOwn(player))),
      (!only || station.state.questions.length > 0) && choice("Cancel everything", () => send({ type: "cancel" })),
    ];
  });
}

const othersAmong = (players) => (onScreen() ? [] : players.filter((player) => player && player !== me()));

export function undo() {
  const { undoable, last } = station.state;
  if (!undoable) return;
  if (!othersAmong(undoable.players).length) return send(undoable.command);
  dialog(`Undo ${undoable.label}?`, (close) => {
    const choice = (label, command, classes) => button(label, async () => (await send(command)) && close(), classes);
    return [
      undoable.rolls.includes(last?.id) && h("p", h("strong", last.summary)),
      h("p.muted", undoable.rolls.length > 0 && undoable.players.length > 1 && `It is ${undoable.players.join(" against ")}. `, CAN_BE_PUT_BACK),
      h("div.row", choice("Undo it", undoable.command, "primary"), me() && choice("Undo my own last instead", { type: "undo", scope: "own", player: me() })),
    ];
  });
}

/** Make one roll void. `then` is called once it is. */
export function undoRoll(roll, then) {
  const act = async () => (await send({ type: "undo", roll: roll.id })) && (then(), true);
  const [other] = othersAmong([roll.player, roll.opponent]);
  return other ? confirmThen(`Undo ${other}'s roll ${roll.id}?`, CAN_BE_PUT_BACK, "Undo it", act) : act();
}
