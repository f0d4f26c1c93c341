import { send } from "../api.js";
import { button, byId, dialog, field, form, h, remembered, select, update } from "../dom.js";
import { startPreset } from "../picker.js";
import { playerNamed, playerOptions } from "../station.js";
import { showTable } from "../table.js";

let name = remembered.get("player");
let state;

const me = () => playerNamed(name)?.name ?? null;

function become(player) {
  remembered.set("player", (name = player));
  showMe(state);
  redraw();
}

function addPlayer() {
  dialog("New player", (close) => {
    const input = h("input", { required: true, maxlength: 100, autocomplete: "nickname", autofocus: true });
    const submit = async () => {
      const player = input.value.normalize().trim().split(/\s+/).join(" ");
      if (!playerNamed(player) && !(await send({ type: "add-player", player }))) return;
      become(player);
      close();
    };
    return form("stack", submit, field("Your name", input), h("button.primary.submit", "Join"));
  });
}

function showMe(now) {
  state = now;
  const player = playerNamed(name);
  update(byId("me"), [playerOptions(""), player, state.claiming], () => {
    const list = select(playerOptions("Who are you?"), player?.name ?? "", { "aria-label": "Who are you?", onchange: () => become(list.value) });
    const claim = player && !player.colours.length && state.claiming !== player.name;
    return [
      list,
      !player && button("New player", addPlayer, "primary"),
      claim && button("Claim my dice", () => send({ type: "claim", player: player.name })),
      player?.presets.map((preset) => button(preset.name, () => startPreset(player.name, preset), "", { "aria-label": `Start ${preset.name}` })),
    ];
  });
}

// What is awaited comes first on a phone, for the keyboard and a screen reader as for the eye.
byId("question").after(document.querySelector(".next"));
const redraw = showTable(me, { state: showMe });
