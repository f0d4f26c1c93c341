// The game master's page: the table as its key shows it, and the controls for a scene.

import { send } from "../core/api.js";
import { ask, askForRolls, thrower, usualAsks } from "../table/asking.js";
import { boardView } from "../table/boards.js";
import { openRoll } from "../rolls/corrections.js";
import { button, byId, confirmThen, field, h, select, singleTap, update } from "../core/dom.js";
import { kept } from "../core/kept.js";
import { key } from "../core/key.js";
import { announceShowings } from "../table/keyshown.js";
import { photoButton } from "../table/photographing.js";
import { showUnrevealed } from "../table/secrets.js";
import { station } from "../core/station.js";
import { showTable } from "../table/table.js";

const REQUESTS_SHOWN = 20;
const NO_KEY = "To roll in secret, scan the game master's code. It is under Setup, on the station's own screen.";
const OLD_KEY = "The game master's key was renewed. Scan the new code under Setup, on the station's own screen.";
const ANY_DICE = { game: "dice", check: "roll", params: { notation: "any" } };

const holdsKey = () => Boolean(station.access?.game_master);
const close = ({ request }) => send({ type: "cancel", request });
const inSentence = (label) => (label === "Initiative" ? "initiative" : label);

function asks(usual, keyed, armed) {
  const rollInSecret = () => ask({ ...ANY_DICE, creatures: ["Game master"], secret: true, keep: false });
  return [
    usual.map((each, at) => button(`Everyone rolls ${inSentence(each.label)}`, singleTap(() => ask({ ...each, players: "everyone" })), at ? "" : "primary")),
    button("Ask for rolls…", () => askForRolls(() => show(station.state))),
    keyed && button("Roll in secret", singleTap(rollInSecret), "", { disabled: armed }),
  ];
}

function boardControls(board) {
  const step = (by) => () => send({ type: "next-turn", request: board.request, by });
  const rolled = board.rows.some(({ summary }) => summary !== null);
  const inUse = board.round > 0 || board.rows.some(({ roll }) => !roll);
  const closeIt = () => (inUse ? confirmThen(`Close ${board.title}?`, "Its rolls stay in the history.", "Close it", () => close(board)) : close(board));
  return h(
    "div.row.changes",
    button("Next", step(1), "primary.grow", { disabled: !rolled }),
    board.round > 0 && button("Back", step(-1)),
    holdsKey() && board.rows.some(({ secret }) => secret) && button("Reveal all", singleTap(() => send({ type: "reveal", request: board.request }))),
    button("Close", singleTap(closeIt), "quiet", { "aria-label": `Close ${board.title}` }),
  );
}

function requestLine(request) {
  const label = request.label ?? "A roll";
  const waiting = request.waiting.length ? `Waiting for ${request.waiting.map((name) => name ?? "anyone").join(", ")}` : "Answered";
  return h(
    "div.row.for",
    h("div", h("strong", label), " ", request.secret && h("span.badge", "Secret"), h("p.muted.fine", waiting)),
    button("Close", singleTap(() => close(request)), "small.quiet.changes", { "aria-label": `Close ${label}` }),
  );
}

function secrecy(lying, claimed) {
  const dice = select([["", "Those that nobody has claimed"], ...claimed.map((name) => [name, `${name}'s`])], thrower() ?? "", {
    onchange: () => kept.set("thrower", dice.value),
  });
  return [
    lying && h("div.row.for", h("p.notice", "Secret dice lie in view, so others get no photos. Take them out."), button("They are gone", () => send({ type: "tray-is-clear" }), "small")),
    h("div.row.settle", claimed.length > 0 && field("My dice", dice), holdsKey() && button("Secret rolls…", showUnrevealed, "small.quiet")),
  ];
}

function show(state) {
  if (!state) return;
  const keyed = holdsKey();
  const armed = state.requests.some(({ secret, label, waiting }) => secret && !label && waiting.includes("Game master"));
  const rest = state.requests.filter(({ request }) => !state.boards.some((board) => board.request === request));
  const claimed = state.players.filter(({ colours }) => colours.length).map(({ name }) => name);
  update(byId("asks"), [usualAsks(), keyed, armed], (shown) => asks(...shown));
  update(byId("own-boards"), [state.boards, keyed], () => state.boards.map((board) => boardView(board, boardControls(board), openRoll)));
  update(byId("requests"), rest, () => [rest.slice(0, REQUESTS_SHOWN).map(requestLine), rest.length > REQUESTS_SHOWN && h("p.muted", `And ${rest.length - REQUESTS_SHOWN} more.`)]);
  update(byId("secrecy"), [keyed && state.secret_dice_in_view, claimed, keyed], (shown) => secrecy(...shown));
}

function access() {
  update(byId("no-key"), holdsKey(), (held) => !held && h("p.banner.calm", key ? OLD_KEY : NO_KEY));
  show(station.state);
}

// A code that is scanned again may open in this same tab, which does not load the page anew.
addEventListener("hashchange", () => location.reload());
byId("type").before(...photoButton(() => null));
// A question and what is awaited come before the boards.
byId("asks").after(byId("question"), document.querySelector(".next"));
announceShowings();
showTable({ state: show, access });
