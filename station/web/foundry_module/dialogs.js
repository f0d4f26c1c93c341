// Each open roll dialog has at most one request at the station, and that request's faces go to that dialog alone.
// Nothing here submits or closes a dialog, since Foundry would fill its blanks at random.

import { canThrow, facesFor, notation } from "./faces.js";
import { MODULE, setting, warn } from "./settings.js";

const LABEL_LENGTH = 100;
const INSTEAD = "Submit the dialog to have Foundry roll it.";
const IS_PRIVATE = "a private roll is not sent without the game master's key";
const MAY_BE_PRIVATE = "this roll may be private. In this module's settings, give the game master's key or choose to roll in the open";

/** @typedef {foundry.applications.dice.RollResolver.Any} Resolver */
/** @typedef {import("./faces.js").Face} Face */
/** @typedef {import("./faces.js").Wanted} Wanted */
/** @typedef {import("./privacy.js").Privacy} Privacy */
/** @typedef {import("./station.js").StationRoll} StationRoll */
/** @typedef {{resolver: Resolver, wanted: Wanted[], fill: (face: Face) => void, listed?: boolean}} OpenRequest */

export class Dialogs {
  #station;
  #privacyOf;
  /** @type {Map<unknown, OpenRequest>} */
  #requests = new Map();
  /** The terms of each dialog that have been asked for. @type {WeakMap<Resolver, {terms: Set<string>, privacy: Privacy}>} */
  #dialogs = new WeakMap();
  /** The revision of each roll that Foundry has taken. @type {Map<number, number>} */
  #taken = new Map();
  /** @type {string[]} */
  #players = [];
  #playersKnown = Promise.withResolvers();

  /**
   * @param {import("./station.js").Station} station
   * @param {(roll: Roll) => Privacy} privacyOf
   */
  constructor(station, privacyOf) {
    this.#station = station;
    this.#privacyOf = privacyOf;
  }

  /** This user's name at the station, if they have one. */
  get seat() {
    return setting("player") || this.#players.find((name) => name.toLowerCase() === game.user?.name.toLowerCase()) || null;
  }

  /** A dialog is rendered again when its roll gains a term. @param {Resolver} resolver */
  rendered(resolver) {
    const { terms } = this.#dialogs.get(resolver) ?? this.#follow(resolver);
    const fresh = [...resolver.fulfillable.values()].filter(({ id }) => !terms.has(id));
    for (const { id } of fresh) terms.add(id);
    const slots = fresh.map(({ method, term }) => ({ method, denomination: term.denomination, count: (term.number ?? 1) - term.results.length }));
    this.#ask(resolver, slots.filter(({ method, count }) => method === MODULE && count > 0));
  }

  /** @param {Resolver} resolver */
  cancel(resolver) {
    for (const [request, open] of this.#requests) {
      if (open.resolver !== resolver) continue;
      this.#requests.delete(request);
      this.#station.send({ type: "cancel", request });
    }
  }

  /** The page is closing, and its dialogs with it. */
  abandon() {
    for (const request of this.#requests.keys()) this.#station.sendOnce({ type: "cancel", request });
  }

  /** @param {StationRoll} roll */
  rolled(roll) {
    if (roll.revision > (this.#taken.get(roll.id) ?? Infinity) && roll.change !== "revealed") {
      this.#taken.delete(roll.id);
      warn("a roll was changed at the station after Foundry had taken its dice. Foundry keeps the first faces.");
    }
    const open = this.#requests.get(roll.request);
    if (!open || roll.status !== "resolved") return;
    this.#requests.delete(roll.request);
    const faces = facesFor(open.wanted, roll.dice);
    if (!faces) return warn(`the station's roll has other dice than ${notation(open.wanted)}. ${INSTEAD}`);
    this.#taken.set(roll.id, roll.revision);
    if (open.resolver.rendered) faces.forEach(open.fill);
  }

  async catchUp() {
    if (this.#requests.size) for (const roll of await this.#station.recentRolls()) this.rolled(roll);
  }

  /** @param {import("./station.js").StationState} state */
  async stateChanged(state) {
    this.#players = state.players.map(({ name }) => name);
    this.#playersKnown.resolve(true);
    for (const [id, open] of this.#requests) {
      if (state.requests.some(({ request }) => request === id)) open.listed = true;
      else if (open.listed) {
        await this.catchUp(); // it also leaves the list when it is answered
        if (this.#requests.delete(id)) warn(`the request was cancelled at the station. ${INSTEAD}`);
      }
    }
  }

  /** Explosions and re-rolls add a slot without rendering. @param {Resolver} resolver */
  #follow(resolver) {
    const dialog = { terms: new Set(), privacy: this.#privacyOf(resolver.roll) };
    this.#dialogs.set(resolver, dialog);
    const resolveResult = resolver.resolveResult.bind(resolver);
    resolver.resolveResult = (term, method, options) => {
      const entered = resolveResult(term, method, options);
      if (method !== MODULE) return entered;
      const why = options?.explode ? " (explodes)" : options?.reroll ? " (again)" : "";
      /** @type {number | undefined} */
      let thrown;
      // Such a slot refuses a Fate die's -1, and replaces its 0 at random, so the face is handed over past it.
      this.#ask(resolver, [{ denomination: term.denomination, count: 1 }], why, ({ denomination, result }) => {
        thrown = result;
        resolver.registerResult(MODULE, denomination, Math.max(1, result));
      });
      return entered.then((result) => thrown ?? result);
    };
    return dialog;
  }

  /**
   * @param {Resolver} resolver
   * @param {Wanted[]} slots
   * @param {(face: Face) => void} fill
   */
  async #ask(resolver, slots, why = "", fill = (face) => void resolver.registerResult(MODULE, face.denomination, face.result)) {
    if (!slots.length) return;
    this.cancel(resolver); // Foundry asks for more only once the earlier slots are filled
    const privacy = this.#dialogs.get(resolver)?.privacy;
    const secret = privacy !== "public";
    const unknown = slots.find(({ denomination }) => !canThrow(denomination));
    if (unknown) return warn(`the station has no ${unknown.denomination === "c" ? "coin" : unknown.denomination}. ${INSTEAD}`);
    if (secret && !setting("key")) return warn(`${privacy === "unknown" ? MAY_BE_PRIVATE : IS_PRIVATE}. ${INSTEAD}`);
    if (!setting("token") && !setting("key")) return warn(`give the station's token in this module's settings. ${INSTEAD}`);

    const request = `foundry-${foundry.utils.randomID()}`;
    this.#requests.set(request, { resolver, wanted: slots, fill });
    if (!this.seat) await this.#playersKnown.promise;
    if (!this.#requests.has(request)) return;
    const refusal = await this.#station.send({
      type: "request",
      request,
      game: "dice",
      check: "roll",
      params: { notation: notation(slots) },
      label: label(resolver.roll, why),
      players: this.seat ? [this.seat] : null,
      secret,
      presets: false,
      keep: false,
    });
    if (refusal !== null && this.#requests.delete(request)) warn(`${refusal}. ${INSTEAD}`);
  }
}

/**
 * @param {Roll} roll
 * @param {string} why
 */
function label(roll, why) {
  const { flavor } = /** @type {{flavor?: string}} */ (roll.options); // which game systems add, as HTML
  const words = new DOMParser().parseFromString(flavor ?? "", "text/html").body.textContent;
  const text = (words?.trim() || roll.formula).replace(/[\s\p{Cc}]+/gu, " ");
  return [...text].slice(0, LABEL_LENGTH - why.length).join("") + why;
}
