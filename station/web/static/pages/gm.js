// The game master's page: the table as its key shows it, and the controls for a scene.

import { hasCamera } from "../camera/offer.js";
import { send } from "../core/api.js";
import { ask, askForRolls, thrower, usualAsks } from "../table/asking.js";
import { updateBoards } from "../table/boards.js";
import { counterStrip } from "../table/counters.js";
import { closeRequest, fightCounters, fightView } from "../table/fight.js";
import { button, byId, field, h, select, singleTap, update } from "../core/dom.js";
import { kept } from "../core/kept.js";
import { key } from "../core/key.js";
import { announceShowings } from "../table/keyshown.js";
import { photoButton } from "../table/photographing.js";
import { showUnrevealed } from "../table/secrets.js";
import { mayChange, station } from "../core/station.js";
import { showTable } from "../table/table.js";

const REQUESTS_SHOWN = 20;
const WIDE = matchMedia("(min-width: 1200px)"); // where a second board fits beneath the turn order
const NO_KEY = "To roll in secret, scan the game master's code. It is under Setup, on the station's own screen.";
const OLD_KEY = "The game master's key was renewed. Scan the new code under Setup, on the station's own screen.";
const ANY_DICE = { game: "dice", check: "roll", params: { notation: "any" } };

const holdsKey = () => Boolean(station.access?.game_master);
const inSentence = (label) => (label === "Initiative" ? "initiative" : label);

function asks(usual, keyed, armed) {
  const rollInSecret = () => ask({ ...ANY_DICE, creatures: ["Game master"], secret: true, keep: false });
  return [
    usual.map((each, at) => button(`Everyone rolls ${inSentence(each.label)}`, singleTap(() => ask({ ...each, players: "everyone" })), at ? "" : "primary")),
    button("Ask for rolls…", () => askForRolls(redraw)),
    keyed && button("Roll in secret", singleTap(rollInSecret), "", { disabled: armed }),
  ];
}

function requestLine(request) {
  const label = request.label ?? "A roll";
  const waiting = request.waiting.length ? `Waiting for ${request.waiting.map((name) => name ?? "anyone").join(", ")}` : "Answered";
  return h(
    "div.row.for",
    h("div", h("strong", label), " ", request.secret && h("span.badge", "Secret"), h("p.muted.fine", waiting)),
    button("Close", singleTap(() => closeRequest(request)), "small.quiet.changes", { "aria-label": `Close ${label}` }),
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

function draw(state) {
  const keyed = holdsKey();
  const armed = state.requests.some(({ secret, label, waiting }) => secret && !label && waiting.includes("Game master"));
  const rest = state.requests.filter(({ request }) => !state.boards.some((board) => board.request === request));
  const claimed = state.players.filter(({ colours }) => colours.length).map(({ name }) => name);
  update(byId("asks"), [usualAsks(), keyed, armed], (shown) => asks(...shown));
  const foremost = WIDE.matches ? 2 : 1;
  for (const [id, boards] of Object.entries({ fight: state.boards.slice(0, foremost), boards: state.boards.slice(foremost) })) {
    updateBoards(byId(id), [boards, fightCounters(state), keyed], () => boards.map((board) => fightView(board, redraw)));
  }
  const onABoard = (name) => state.boards.some(({ rows }) => rows.some((row) => row.creature && row.name === name));
  const others = { counters: state.counters.filter(({ player, role }) => !(role && onABoard(player))) };
  update(byId("counters"), [others, mayChange()], () => counterStrip(others));
  update(byId("requests"), rest, () => [rest.slice(0, REQUESTS_SHOWN).map(requestLine), rest.length > REQUESTS_SHOWN && h("p.muted", `And ${rest.length - REQUESTS_SHOWN} more.`)]);
  update(byId("secrecy"), [keyed && state.secret_dice_in_view && hasCamera(state), claimed, keyed], (shown) => secrecy(...shown));
}

function access() {
  update(byId("no-key"), holdsKey(), (held) => !held && h("p.banner.calm", key ? OLD_KEY : NO_KEY));
}

// A code that is scanned again may open in this same tab, which does not load the page anew.
addEventListener("hashchange", () => location.reload());
byId("type").before(...photoButton(() => station.state.creature_turn?.player ?? null));
announceShowings();
const redraw = showTable({ draw, access });
WIDE.onchange = () => redraw();
