// Foundry owns the rules, and the station supplies the faces. This file wires the module to Foundry's hooks.

import { postUnprompted } from "./chat.js";
import { Dialogs } from "./dialogs.js";
import { watchPrivacy } from "./privacy.js";
import { MODULE, registerSettings, setting } from "./settings.js";
import { Station } from "./station.js";

const UNLISTED_DICE = { d2: "d2", d3: "d3", d5: "d5", f: "dF" };

Hooks.once("init", () => {
  registerSettings();
  CONFIG.Dice.fulfillment.methods[MODULE] = {
    label: "Dice Station",
    icon: '<i class="fa-solid fa-camera"></i>',
    interactive: true,
    resolver: foundry.applications.dice.RollResolver,
  };
  // Configure Dice offers only the dice that are listed here.
  for (const [denomination, label] of Object.entries(UNLISTED_DICE)) {
    CONFIG.Dice.fulfillment.dice[denomination] ??= { label, icon: '<i class="fa-solid fa-dice"></i>' };
  }
});

Hooks.once("ready", () => {
  const station = new Station(setting("address"), setting("key") || setting("token"));
  const dialogs = new Dialogs(station, watchPrivacy());
  Hooks.on("renderRollResolver", (resolver) => dialogs.rendered(resolver));
  Hooks.on("closeRollResolver", (resolver) => dialogs.cancel(resolver));
  addEventListener("pagehide", () => dialogs.abandon());
  // Someone who has never set the module up is not at the station's table, and their browser leaves it alone.
  if (!setting("key") && !setting("token")) return;
  station.listen({
    open: () => dialogs.catchUp(),
    state: (state) => dialogs.stateChanged(state),
    roll: (roll) => (roll.request === null ? postUnprompted(roll, dialogs.seat) : dialogs.rolled(roll)),
  });
});
