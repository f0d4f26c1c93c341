// A stand-in for as much of Foundry VTT 13 and dnd5e 5.3 as the module touches. It is not Foundry, but behaves as it does:
// - A die reaches the station only if Configure Dice lists it.
// - A dialog submits itself once it is full, unless it has a manual slot. Its blanks are then filled at random.
// - The slot of an explosion or a re-roll refuses a face below 0, and replaces 0 at random.
// - `toMessage` rolls a blind roll digitally. dnd5e evaluates first, and so does not.
// Here a face drawn at random is the word "random", and is counted in `seen.blanks`.

const given = JSON.parse(new URLSearchParams(location.search).get("given"));
const seen = (globalThis.seen = { warnings: [], chat: [], blanks: 0 });
const listeners = {};
const call = (name, ...values) => listeners[name]?.forEach((listener) => listener(...values));
const randomID = () => Math.random().toString(36).slice(2);
const on = (name, listener) => (listeners[name] ??= []).push(listener);
const values = { [given.generation >= 14 ? "core.messageMode" : "core.rollMode"]: given.generation >= 14 ? "public" : "publicroll" };

const atRandom = () => ++seen.blanks && "random";
const methodOf = ({ denomination }) => (given.manual?.includes(denomination) ? "manual" : denomination in CONFIG.Dice.fulfillment.dice && "dice-station");

class RollResolver {
  fulfillable = new Map();
  element = document.createElement("form");
  rendered = false;
  #slots = [];
  submit;

  constructor(roll) {
    this.roll = roll;
  }

  awaitFulfillment() {
    return this.#add(this.roll.terms);
  }

  addTerm(term) {
    return this.#add([term]);
  }

  async resolveResult(term, method) {
    const [result] = await this.#prompt([{ term, method, extra: true }]);
    return result || atRandom();
  }

  registerResult(method, denomination, result) {
    const slot = this.#slots.find((each) => each.method === method && each.term.denomination === denomination && !each.input.value);
    if (!slot) return !seen.warnings.push(`no slot for ${denomination}`);
    slot.input.value = result;
    if (slot.extra && result < 0) return true;
    if (this.#slots.every((each) => each.method !== "manual" && each.input.value)) this.submit();
    return true;
  }

  close() {
    if (!this.rendered) return;
    this.rendered = false;
    this.submit();
    this.element.remove();
    call("closeRollResolver", this);
  }

  async #add(terms) {
    const slots = terms.filter(methodOf).flatMap((term) => {
      const entry = { id: randomID(), term, method: methodOf(term) };
      this.fulfillable.set(entry.id, entry);
      return Array.from({ length: term.number }, () => ({ ...entry }));
    });
    if (!slots.length) return;
    const filled = this.#prompt(slots);
    await null;
    this.rendered = true;
    document.body.append(this.element);
    call("renderRollResolver", this, this.element);
    (await filled).forEach((result, at) => slots[at].term.results.push({ result }));
  }

  #prompt(slots) {
    for (const slot of slots) this.element.append((slot.input = Object.assign(document.createElement("input"), { name: slot.method })));
    return new Promise((resolve) => {
      this.submit = () => resolve(this.#slots.splice(0).map(({ input }) => (input.value ? Number(input.value) : atRandom())));
      this.#slots = [...slots];
    });
  }
}

function parseTerm(text) {
  const [, number, faces, explodes] = /(\d+)d(\d+|f)(x?)/.exec(text);
  return { number: Number(number), faces: faces === "f" ? 1 : Number(faces), denomination: faces === "f" ? "f" : `d${faces}`, explodes, results: [] };
}

class Roll {
  constructor(formula, data, options = {}) {
    Object.assign(this, { formula, options, terms: formula.split("+").map(parseTerm) });
  }

  static fromData(data) {
    return Object.assign(Object.create(Roll.prototype), data);
  }

  get faces() {
    return this.terms.flatMap((term) => term.results?.map(({ result }) => result) ?? []);
  }

  async evaluate({ allowInteractive = true } = {}) {
    const resolver = (this.resolver = new CONFIG.Dice.fulfillment.methods["dice-station"].resolver(this));
    if (allowInteractive) await resolver.awaitFulfillment();
    for (const { results, number } of this.terms) while (results.length < number) results.push({ result: atRandom() });
    for (const term of this.terms.filter(({ explodes }) => explodes)) {
      for (const { result } of term.results) {
        if (result === term.faces) term.results.push({ result: await resolver.resolveResult(term, "dice-station", { explode: true }) });
      }
    }
    if (this.options.later) {
      this.terms.push(parseTerm(this.options.later));
      await resolver.addTerm(this.terms.at(-1));
    }
    resolver.close();
    this.evaluated = true;
  }

  async toMessage(_, { rollMode, messageMode } = {}) {
    const mode = rollMode ?? messageMode ?? values["core.rollMode"] ?? values["core.messageMode"];
    if (!this.evaluated) await this.evaluate({ allowInteractive: !mode.startsWith("blind") });
    call("preCreateChatMessage");
    seen.chat.push([this.formula, ...this.faces]);
  }
}

/** As a game system rolls: it evaluates first, and only then says who may see it. dnd5e tells of its dialog's choice before. */
async function systemRoll(formula, rollMode, system) {
  let roll = new Roll(formula);
  if (system?.startsWith("dnd5e")) call("dnd5e.postRollConfiguration", [roll], {}, {}, { rollMode });
  if (system === "dnd5e initiative") roll = new Roll(formula, {}, { ...roll.options });
  await roll.evaluate();
  await roll.toMessage({}, { rollMode });
}

Object.assign(globalThis, {
  Roll,
  systemRoll,
  Hooks: { on, once: on, call },
  CONFIG: { Dice: { fulfillment: { methods: {}, dice: { d4: {}, d6: {}, d7: {}, d8: {}, d10: {}, d12: {}, d20: {}, d100: {} } } } },
  ui: { notifications: { warn: (html) => seen.warnings.push(html) } },
  foundry: {
    applications: { dice: { RollResolver } },
    utils: { randomID, escapeHTML: (text) => Object.assign(document.createElement("p"), { textContent: text }).innerHTML },
  },
  game: {
    user: { name: given.user, isGM: given.isGM },
    release: { generation: given.generation },
    modules: new Map([["dice-station", await (await fetch("module.json")).json()]]),
    settings: {
      register(module, name, { scope, default: unset }) {
        if (scope !== "client") throw new Error(`${name} would be sent to every player`);
        values[`${module}.${name}`] = given.settings[name] ?? unset;
      },
      get(module, name) {
        if (!(`${module}.${name}` in values)) throw new Error(`${module}.${name} is not a registered setting`);
        return values[`${module}.${name}`];
      },
      set: (module, name, value) => (values[`${module}.${name}`] = value),
    },
  },
});

for (const script of game.modules.get("dice-station").esmodules) await import(`./${script}`);
call("init");
call("ready");
document.title = "ready";
