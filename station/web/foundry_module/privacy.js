// Who may see a roll. Its dialog opens before its message exists, so the mode is gathered from where it is chosen.

import { MODULE, isOn } from "./settings.js";

const PUBLIC_MODES = ["publicroll", "public", "ic"]; // of v13 and v14; any other mode is private
const PRIVATE_COMMAND = /(^|[\n>])\s*\/(gmr(oll)?|b(lind)?r(oll)?|s(elf)?r(oll)?|w(hisper)?|gm)\s/i;
const ROLL_COMMAND = /^(<p>)?\s*\/(p(ublic)?)?r(oll)?\s/i;
const COMMAND_TO_DIALOG_MS = 1000;

/** @typedef {{rollMode?: unknown, messageMode?: unknown} | null | undefined} Options */
/** @typedef {{whisper?: unknown, blind?: unknown} | null | undefined} MessageData */
/** @typedef {"public" | "private" | "unknown"} Privacy */
/** @typedef {(rolls: Roll[], config: unknown, dialog: unknown, message: Options & {data?: MessageData}) => void} Configured */
/** @typedef {{on: (hook: string, listener: Configured) => void}} SystemHooks */

/** The mode "roll" stands for whatever the chat's selector says. @param {Options} options */
const namedMode = (options) => [options?.rollMode, options?.messageMode].find((mode) => typeof mode === "string" && mode !== "roll");

/**
 * Most game systems roll first and say afterwards who may see it. A game master's roll is then "unknown", and kept secret.
 * @returns {(roll: Roll) => Privacy}
 */
export function watchPrivacy() {
  const { settings, release, user } = /** @type {ReadyGame} */ (game);
  const selector = /** @type {"rollMode"} */ (release.generation >= 14 ? "messageMode" : "rollMode");
  /** @type {WeakMap<Roll, Privacy>} */
  const chosen = new WeakMap();
  let typedPrivately = false;
  let rollTypedAt = 0;

  /**
   * @param {Roll} roll
   * @param {Options} [options]
   * @param {MessageData} [message]
   * @returns {Privacy}
   */
  function privacyOf(roll, options, message) {
    const mode = namedMode(options) ?? namedMode(/** @type {object} */ (roll.options)) ?? settings.get("core", selector);
    const whispered = [message?.whisper ?? []].flat().length || message?.blind;
    return PUBLIC_MODES.includes(String(mode)) && !whispered ? "public" : "private";
  }

  Hooks.on("chatMessage", (_, text) => {
    typedPrivately = PRIVATE_COMMAND.test(text);
    rollTypedAt = ROLL_COMMAND.test(text) ? Date.now() : 0;
  });
  Hooks.on("preCreateChatMessage", () => void (typedPrivately = false));
  // By now dnd5e's own dialog has put its choice in `message`.
  const systemHooks = /** @type {SystemHooks} */ (/** @type {unknown} */ (Hooks));
  systemHooks.on("dnd5e.postRollConfiguration", (rolls, _config, _dialog, message) => {
    for (const roll of rolls) {
      chosen.set(roll, privacyOf(roll, message, message?.data));
      // For initiative it rolls a copy, which has only the options.
      if (chosen.get(roll) === "private") Object.assign(roll.options, { [MODULE]: "private" });
    }
  });

  // Macros give the mode to toMessage, which then evaluates the roll. No hook lies between the two.
  const toMessage = Roll.prototype.toMessage;
  Roll.prototype.toMessage = /** @type {typeof toMessage} */ (
    /** @this {Roll} */ function (message, options) {
      if (chosen.get(this) !== "private") chosen.set(this, privacyOf(this, options, message));
      return toMessage.call(this, message, options);
    }
  );

  return (roll) => {
    const typed = Date.now() - rollTypedAt < COMMAND_TO_DIALOG_MS;
    rollTypedAt = 0;
    if (isOn("allPrivate") || typedPrivately || MODULE in roll.options) return "private";
    const privacy = chosen.get(roll) ?? privacyOf(roll);
    const known = chosen.has(roll) || typed || privacy === "private";
    return known || !user.isGM || isOn("openRolls") ? privacy : "unknown";
  };
}
