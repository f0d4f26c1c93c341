// A throw that nobody asked for becomes a finished roll in the chat.

import { asThrown, facesFor, notation } from "./faces.js";
import { isOn, warn } from "./settings.js";

let newestPosted = 0; // the station may tell of a roll twice

/**
 * @param {import("./station.js").StationRoll} roll
 * @param {string | null} seat
 */
export async function postUnprompted(roll, seat) {
  const mine = roll.player?.toLowerCase() === seat?.toLowerCase();
  if (!isOn("unprompted") || !mine || !roll.plain || roll.secret || roll.change !== "rolled" || roll.id <= newestPosted) return;
  newestPosted = roll.id;
  const thrown = asThrown(roll.dice);
  const faces = facesFor(thrown, roll.dice);
  if (!faces) return warn("a d% without a d10 of its own has no meaning in Foundry, so that throw was not sent to chat.");
  const terms = thrown.flatMap(({ denomination, count }) => [
    { class: "OperatorTerm", operator: "+", evaluated: true },
    {
      class: denomination === "f" ? "FateDie" : "Die",
      number: count,
      faces: denomination === "f" ? 3 : Number(denomination.slice(1)),
      results: faces.filter((face) => face.denomination === denomination).map(({ result }) => ({ result, active: true })),
      evaluated: true,
    },
  ]);
  const total = faces.reduce((sum, face) => sum + face.result, 0);
  const data = { class: "Roll", formula: notation(thrown), terms: terms.slice(1), total, evaluated: true };
  // The types describe fromData's argument as it was before v9, not as toJSON writes it.
  await Roll.fromData(/** @type {Roll.Data} */ (/** @type {unknown} */ (data))).toMessage({ flavor: "Dice Station" });
}
