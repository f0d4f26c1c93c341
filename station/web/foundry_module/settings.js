// Every setting stays in its user's browser: Foundry sends a world's settings to all of its players.

export const MODULE = "dice-station";

export function registerSettings() {
  const settings = /** @type {ReadyGame} */ (game).settings;
  const installedFrom = game.modules?.get(MODULE)?.manifest;
  const common = /** @type {const} */ ({ scope: "client", config: true, requiresReload: true });
  const text = { ...common, type: String, default: "" };
  const flag = { ...common, type: Boolean, default: false };
  settings.register(MODULE, "address", {
    ...text,
    default: installedFrom ? new URL(installedFrom).origin : "",
    name: "Station's address",
    hint: "As this browser reaches it, such as http://192.168.1.20:8080.",
  });
  settings.register(MODULE, "token", { ...text, name: "Token", hint: "From the station's Setup page, under Foundry VTT." });
  settings.register(MODULE, "key", {
    ...text,
    name: "Game master's key",
    hint: "With it, a private roll is secret at the station. Without it, a private roll is not sent.",
  });
  settings.register(MODULE, "player", {
    ...text,
    name: "Your name at the station",
    hint: "Left empty, it is your Foundry name if the station has such a player, and otherwise anyone may throw.",
  });
  settings.register(MODULE, "allPrivate", {
    ...flag,
    name: "Treat all my rolls as private",
    hint: "Whatever their mode is.",
  });
  settings.register(MODULE, "openRolls", {
    ...flag,
    name: "Game master: roll in the open",
    hint: "Most game systems say who sees a roll only after it is rolled, so the game master's rolls are secret at the station. With this, they follow the chat's selector.",
  });
  settings.register(MODULE, "unprompted", {
    ...flag,
    name: "Send unprompted throws to chat",
    hint: "Your throws at the station that Foundry did not ask for.",
  });
}

/** @param {"address" | "token" | "key" | "player"} name */
export const setting = (name) => /** @type {ReadyGame} */ (game).settings.get(MODULE, name).trim();

/** @param {"allPrivate" | "openRolls" | "unprompted"} name */
export const isOn = (name) => /** @type {ReadyGame} */ (game).settings.get(MODULE, name);

/** Foundry shows a notification as HTML, and these quote what people typed. @param {string} text */
export const warn = (text) => void ui.notifications?.warn(foundry.utils.escapeHTML(`Dice Station: ${text}`));
