// Whether a roll is private. Its dialog opens before its message exists, so the mode is gathered from where it is chosen.

import { isOn } from "./settings.js";

const PUBLIC_MODES = ["publicroll", "roll", "public", "ic"]; // of v13 and v14; any other mode is private
const PRIVATE_COMMAND = /(^|[\n>])\s*\/(gmr(oll)?|b(lind)?r(oll)?|s(elf)?r(oll)?|w(hisper)?|gm)\s/i;

/** @param {unknown} mode */
const isPrivateMode = (mode) => typeof mode === "string" && !PUBLIC_MODES.includes(mode);

/** @param {{rollMode?: unknown, messageMode?: unknown} | null | undefined} options */
const namesPrivateMode = (options) => isPrivateMode(options?.rollMode) || isPrivateMode(options?.messageMode);

/** @returns {(roll: Roll) => boolean} */
export function watchPrivacy() {
  const { settings, release } = /** @type {ReadyGame} */ (game);
  const selector = /** @type {"rollMode"} */ (release.generation >= 14 ? "messageMode" : "rollMode");
  /** @type {WeakSet<Roll>} */
  const sentPrivately = new WeakSet();
  let typedPrivately = false;

  Hooks.on("chatMessage", (_, text) => void (typedPrivately = PRIVATE_COMMAND.test(text)));
  Hooks.on("preCreateChatMessage", () => void (typedPrivately = false));

  // Macros give the mode to toMessage, which then evaluates the roll. No hook lies between the two.
  const toMessage = Roll.prototype.toMessage;
  Roll.prototype.toMessage = /** @type {typeof toMessage} */ (
    /** @this {Roll} */ function (message, options) {
      if (namesPrivateMode(options) || [message?.whisper ?? []].flat().length || message?.blind) sentPrivately.add(this);
      return toMessage.call(this, message, options);
    }
  );

  return (roll) =>
    isOn("allPrivate") ||
    typedPrivately ||
    sentPrivately.has(roll) ||
    namesPrivateMode(/** @type {object} */ (roll.options)) ||
    isPrivateMode(settings.get("core", selector));
}
