import { send } from "../api.js";
import { button, byId, dialog, field, form, h, select, singleTap, update } from "../dom.js";
import { sameName } from "../identity.js";
import { photoButton } from "../photographing.js";
import { startPreset } from "../scopes.js";
import { become, me, playerNamed, playerNames, playerOptions, station } from "../station.js";
import { showTable } from "../table.js";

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

function showMe({ claiming, claims_waiting }) {
  const player = playerNamed(me());
  const claims = [claiming, ...claims_waiting].includes(player?.name);
  update(byId("me"), [playerOptions(""), player, claims], () => {
    const list = select(playerOptions("Who are you?"), player?.name ?? "", { "aria-label": "Who are you?", onchange: () => playAs(list.value) });
    return [
      list,
      !player && button("New player", addPlayer, "primary"),
      player && !player.colours.length && !claims && button("Claim my dice", singleTap(() => send({ type: "claim", player: player.name }))),
      player?.presets.map((preset) => button(preset.name, () => startPreset(player.name, preset), "", { "aria-label": `Start ${preset.name}` })),
    ];
  });
}

byId("type").before(...photoButton(me));

// What is awaited comes first on a phone, for the keyboard and a screen reader as for the eye.
byId("question").after(document.querySelector(".next"));
const redraw = showTable({ state: showMe });
