import { hasCamera, offerOnPhone } from "../camera/offer.js";
import { send } from "../core/api.js";
import { button, byId, dialog, field, form, h, select, singleTap, update } from "../core/dom.js";
import { sameName } from "../core/identity.js";
import { photoButton } from "../table/photographing.js";
import { startPreset } from "../table/scopes.js";
import { become, me, playerNamed, playerNames, playerOptions, station } from "../core/station.js";
import { showTable } from "../table/table.js";

function playAs(name) {
  become(name);
  showMe(station.state);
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
  update(byId("me"), [playerOptions(""), player, mayClaim], () => {
    const list = select(playerOptions("Who are you?"), player?.name ?? "", { "aria-label": "Who are you?", onchange: () => playAs(list.value) });
    return [
      list,
      !player && button("New player", addPlayer, "primary"),
      player && !player.colours.length && mayClaim && button("Claim my dice", singleTap(() => send({ type: "claim", player: player.name }))),
      player?.presets.map((preset) => button(preset.name, () => startPreset(player.name, preset), "", { "aria-label": `Start ${preset.name}` })),
    ];
  });
}

byId("type").before(...photoButton(me));

// What is awaited comes first on a phone, for the keyboard and a screen reader as for the eye.
byId("question").after(document.querySelector(".next"));
const redraw = showTable({ state: showMe });
