// The newest rolls, each in its latest revision, however often and in whatever order they arrive.

export class Ledger {
  #rolls = new Map();

  constructor(size) {
    this.size = size;
  }

  /** Newest first. */
  get rolls() {
    return [...this.#rolls.values()].sort((a, b) => b.id - a.id);
  }

  add(roll) {
    const known = this.#rolls.get(roll.id);
    if (!known || roll.revision > known.revision) this.#rolls.set(roll.id, roll);
    else if (roll.revision === known.revision) this.#rolls.set(roll.id, { ...roll, odds: roll.odds ?? known.odds }); // its names may be newer
    for (const old of this.rolls.slice(this.size)) this.#rolls.delete(old.id);
  }

  /** Forget rolls that the station does not have, as after a start on another data folder. */
  clear() {
    this.#rolls.clear();
  }
}
