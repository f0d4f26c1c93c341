// How rolls and checks are put in words.

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const spaced = (name) => name.replaceAll(/[_-]/g, " ");
export const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
export const minus = (value) => String(value).replace(/^-/, "−");

export function percent(chance) {
  if (chance > 0 && chance < 0.001) return "under 0.1%";
  if (chance < 1 && chance > 0.999) return "over 99.9%";
  return `${+(100 * chance).toFixed(1)}%`;
}

export const moment = (time) =>
  new Date(time).toLocaleString([], { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });

export const day = (date) =>
  new Date(`${date}T12:00`).toLocaleDateString([], { weekday: "short", day: "numeric", month: "short", year: "numeric" });

export const sideName = (roll, side) =>
  (side === "a" ? roll.player : roll.opponent) ?? (roll.player || roll.opponent ? "The other side" : `Side ${side.toUpperCase()}`);

/** Odds and previews speak of sides A and B, as the rules do. Rolls and prompts come with the names in them. */
export const named = (text, roll) =>
  String(text ?? "").replace(/\b([Ss])ide ([AB])\b/g, (all, initial, side) => {
    const name = side === "A" ? roll.player : roll.opponent;
    return name ?? (roll.player || roll.opponent ? `${initial === "S" ? "T" : "t"}he other side` : all);
  });

export const who = (roll) => (roll.opponent ? `${roll.player ?? "Anyone"} against ${roll.opponent}` : (roll.player ?? roll.creature));

/** All that the public is given of a secret roll. */
export const isHidden = (roll) => roll.secret && roll.check === "secret";

export function what(roll) {
  if (isHidden(roll)) return roll.player ? "" : "The game master";
  if (roll.label) return roll.label;
  if (roll.game !== "dice") return roll.title?.slice(roll.creature ? `${roll.creature}: `.length : 0) || `${roll.game} ${roll.check}`;
  const notation = roll.params?.notation;
  return !notation || notation === "any" ? "Plain roll" : notation;
}

const FIGURES = { total: "Total", successes: "Successes", mib: "MIb", notation: "Result", roll: "Roll", unsaved: "Unsaved", hits: "Hits" };

/** The number to show large, or one for each side, with what it is called; null if the summary says it better. */
export function figureOf({ outcome }) {
  if (outcome?.faces && outcome.total === 0) return null; // the summary counts the symbols
  for (const [noun, label] of Object.entries(FIGURES)) {
    const [own, a, b] = ["", "_a", "_b"].map((side) => outcome?.[noun + side] ?? null);
    const values = own !== null ? [own] : a !== null && b !== null && [a, b];
    if (values) return { noun, label, values, text: values.map(minus).join(" : ") };
  }
  return null;
}

export const figure = (roll) => figureOf(roll)?.text ?? null;

/** What a roll in progress asks for, less the reading of its notation, which is shown on a line of its own. */
export const asking = (prompt, waiting = {}) => (waiting.understood ? prompt.replace(` ${waiting.understood}`, "") : prompt);
export const meaning = (understood) => understood && understood.replace(/^for |^\((.*)\)$/, "$1");

const RESULTS = { "telling-blow": true, success: true, critical: true, strong: true, failure: false, catastrophe: false, miss: false };

/** {text, tone, sign} if the roll was won or lost. */
export function verdict(roll) {
  const { success, winner, result, hit } = roll.outcome ?? {};
  if (roll.status === "void") return { text: "Undone", tone: "even" };
  if (roll.status === "waiting") return { text: "Reopened", tone: "even" };
  if (winner === null) return { text: "Tie", tone: "even" };
  if (winner === "a" || winner === "b") return { text: `${sideName(roll, winner)} wins`, tone: "good" };
  const succeeded = success ?? hit ?? RESULTS[result];
  if (result === "weak") return { text: "Weak hit", tone: "even" };
  if (typeof succeeded !== "boolean") return null;
  const [won, lost] = hit === undefined ? ["Success", "Failure"] : ["Hit", "Miss"];
  const text = result === "strong" ? "Strong hit" : typeof result === "string" ? capital(spaced(result)) : succeeded ? won : lost;
  return succeeded ? { text, tone: "good", sign: "✓" } : { text, tone: "bad", sign: "✕" };
}

export const CHANGES = { corrected: "Corrected", applied: "Changed", followed: "Worked out again", completed: "Corrected", restored: "Put back", reverted: "Changed back", undone: "Undone", revealed: "Revealed", rethrown: "Thrown again" };

export function spoken(roll) {
  const change = roll.revision > 1 && (roll.status === "resolved" ? CHANGES[roll.change] : verdict(roll).text);
  return [change, who(roll), roll.status === "resolved" && roll.natural && `Natural ${roll.natural}`, roll.summary].filter(Boolean).join(": ");
}
