// Between Foundry's dice and those in the tray.

/** @typedef {{kind: string, value: number}} TrayDie */
/** @typedef {{denomination: string, count: number}} Wanted */
/** @typedef {{denomination: string, result: number}} Face */

/** The die that is thrown for each of Foundry's denominations. @type {Record<string, string | undefined>} */
const THROWN_AS = { d2: "d6", d3: "d6", d4: "d4", d5: "d10", d6: "d6", d8: "d8", d10: "d10", d12: "d12", d20: "d20", d100: "d%", f: "dF" };

/** @param {string} denomination */
export const canThrow = (denomination) => denomination in THROWN_AS;

/** The station shares out like dice in the order of the notation, so a d100 comes first and takes its d10. @param {Wanted[]} wanted */
const pairsFirst = (wanted) => wanted.toSorted((a, b) => Number(b.denomination === "d100") - Number(a.denomination === "d100"));

/** @param {Wanted[]} wanted */
export const notation = (wanted) =>
  pairsFirst(wanted)
    .map(({ denomination, count }) => count + (denomination === "f" ? "dF" : denomination))
    .join(" + ");

/**
 * A face for each wanted die, or null unless the dice give exactly those.
 * @param {Wanted[]} wanted
 * @param {TrayDie[]} dice
 * @returns {Face[] | null}
 */
export function facesFor(wanted, dice) {
  const left = [...dice];
  /** @param {string | undefined} kind */
  const take = (kind) => {
    const at = left.findIndex((die) => die.kind === kind);
    return at < 0 ? undefined : left.splice(at, 1)[0]?.value;
  };
  /** @param {string} denomination */
  const result = (denomination) => {
    const kind = THROWN_AS[denomination] ?? "";
    const value = take(kind);
    if (denomination === "f") return value ?? Math.ceil(Number(take("d6")) / 2) - 2;
    if (denomination === "d100") return ((Number(value) + (Number(take("d10")) % 10) + 99) % 100) + 1; // 00 with 0 is 100
    return Math.ceil((Number(value) * Number(denomination.slice(1))) / Number(kind.slice(1)));
  };
  const faces = pairsFirst(wanted).flatMap(({ denomination, count }) =>
    Array.from({ length: count }, () => ({ denomination, result: result(denomination) })),
  );
  return left.length || faces.some((face) => Number.isNaN(face.result)) ? null : faces;
}

/** What a throw that nobody asked for consists of. Each d% takes a d10 as its units. @param {TrayDie[]} dice */
export function asThrown(dice) {
  /** @param {string} kind */
  const count = (kind) => dice.filter((die) => die.kind === kind).length;
  const plain = ["d4", "d6", "d8", "d12", "d20"].map((kind) => ({ denomination: kind, count: count(kind) }));
  return [
    { denomination: "d100", count: count("d%") },
    { denomination: "d10", count: count("d10") - count("d%") },
    { denomination: "f", count: count("dF") },
    ...plain,
  ].filter((each) => each.count > 0);
}
