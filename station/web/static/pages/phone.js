import { hasCamera, offerOnPhone } from "../camera/offer.js";
import { send } from "../core/api.js";
import { button, byId, dialog, field, form, h, select, singleTap, update } from "../core/dom.js";
import { sameName } from "../core/identity.js";
import { advantageOf, advantageSwitch } from "../table/advantage.js";
import { photoButton } from "../table/photographing.js";
import { boardView, owedBy, owedView, updateBoards } from "../table/boards.js";
import { counterStrip } from "../table/counters.js";
import { glanceAt } from "../table/glance.js";
import { presetStrip, stripOf } from "../table/presets.js";
import { become, mayChange, me, playerNamed, playerNames, playerOptions } from "../core/station.js";
import { showTable } from "../table/table.js";

const BOARDS_SHOWN = 2;
const PLAYERS_UNFOLDED = 3;

function playAs(name) {
  become(name);
  redraw();
}

function addPlayer() {
  dialog("New player", (close) => {
    const input = h("input", { required: true, maxlength: 100, autocomplete: "nickname", autofocus: true });
    const submit = async () => {
      const player = input.value;
      if (!playerNames().some((name) => sameName(name, player)) && !(await send({ type: "add-player", player }))) return;
      playAs(player);
      close();
    };
    return form("stack", submit, field("Your name", input), h("button.primary.submit", "Join"));
  });
}

function showMe(state) {
  const { claiming, claims_waiting } = state;
  offerOnPhone(state);
  const player = playerNamed(me());
  const mayClaim = hasCamera(state) && ![claiming, ...claims_waiting].includes(player?.name);
  const advantage = advantageOf(player, state.own);
  update(byId("me"), [playerOptions(""), player && { ...player, presets: null }, mayClaim, advantage], () => {
    const list = select(playerOptions("Who are you?"), player?.name ?? "", { "aria-label": "Who are you?", onchange: () => playAs(list.value) });
    return [
      list,
      advantage && advantageSwitch(advantage),
      !player && button("New player", addPlayer, "primary"),
      player && !player.colours.length && mayClaim && button("Claim my dice", singleTap(() => send({ type: "claim", player: player.name }))),
      player?.away && button("I'm back", singleTap(() => send({ type: "set-away", player: player.name, away: false })), "primary"),
    ];
  });
}

function othersCounters(state, name) {
  const cards = counterStrip(state, (player) => !name || player !== name);
  if (cards.length <= PLAYERS_UNFOLDED) return cards;
  return h("details.grow", { open: byId("counters").querySelector("details")?.open }, h("summary", "Everyone's counters"), h("div.counters", cards));
}

function draw(state) {
  const [name, may] = [me(), mayChange()];
  showMe(state);
  update(byId("presets"), stripOf(playerNamed(name)), () => presetStrip(playerNamed(name), redraw));
  update(byId("owing"), owedBy(state, name), owedView);
  update(byId("own-counters"), [state.counters, may, name], () => counterStrip(state, (player) => name && player === name));
  update(byId("counters"), [state.counters, may, name], () => othersCounters(state, name));
  updateBoards(byId("boards"), state.boards.slice(0, BOARDS_SHOWN), (boards) => boards.map((board) => boardView(board)));
  glanceAt(state.last);
}

byId("type").before(...photoButton(me));
const redraw = showTable({ draw });
