// A stand-in for as much of Foundry VTT as the module touches, written from its published types. It is not Foundry.
// Like Foundry's dialog, it submits itself once all but its manual slots are full, and closing it fills blanks at
// random; here each such blank is counted in `seen.blanks`.

const given = JSON.parse(new URLSearchParams(location.search).get("given"));
const seen = (globalThis.seen = { warnings: [], chat: [], blanks: 0 });
const listeners = {};
const call = (name, ...values) => listeners[name]?.forEach((listener) => listener(...values));
const randomID = () => Math.random().toString(36).slice(2);
const on = (name, listener) => (listeners[name] ??= []).push(listener);
const values = { [given.generation >= 14 ? "core.messageMode" : "core.rollMode"]: given.generation >= 14 ? "public" : "publicroll" };

class RollResolver {
  fulfillable = new Map();
  element = document.createElement("form");
  rendered = false;
  #slots = [];
  #submit;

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
    const [result] = await this.#prompt([{ term, method }]);
    return result;
  }

  registerResult(method, denomination, result) {
    const slot = this.#slots.find((each) => each.method === method && each.term.denomination === denomination && !each.input.value);
    if (!slot) return !seen.warnings.push(`no slot for ${denomination}`);
    slot.input.value = result;
    if (this.#slots.every((each) => each.method === "manual" || each.input.value)) this.#submit();
    return true;
  }

  close() {
    if (!this.rendered) return;
    this.rendered = false;
    this.#submit();
    this.element.remove();
    call("closeRollResolver", this);
  }

  async #add(terms) {
    const slots = terms.flatMap((term) => {
      const entry = { id: randomID(), term, method: given.manual?.includes(term.denomination) ? "manual" : "dice-station" };
      this.fulfillable.set(entry.id, entry);
      return Array.from({ length: term.number }, () => ({ ...entry }));
    });
    const filled = this.#prompt(slots);
    await null;
    this.rendered = true;
    document.body.append(this.element);
    call("renderRollResolver", this, this.element);
    (await filled).forEach((result, at) => slots[at].term.results.push({ result }));
  }

  #prompt(slots) {
    this.#slots = slots;
    for (const slot of slots) this.element.append((slot.input = Object.assign(document.createElement("input"), { name: slot.method })));
    return new Promise((resolve) => {
      this.#submit = () => {
        seen.blanks += this.#slots.filter(({ input }) => !input.value).length;
        this.#slots = [];
        resolve(slots.map(({ input }) => (input.value ? Number(input.value) : "random")));
      };
    });
  }
}

function parseTerm(text) {
  const [, number, faces, explodes] = /(\d+)d(\d+|f)(x?)/.exec(text);
  return { number: Number(number), faces: Number(faces), denomination: faces === "f" ? "f" : `d${faces}`, explodes, results: [] };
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

  async evaluate() {
    const resolver = (this.resolver = new CONFIG.Dice.fulfillment.methods["dice-station"].resolver(this));
    await resolver.awaitFulfillment();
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

  async toMessage() {
    if (!this.evaluated) await this.evaluate();
    call("preCreateChatMessage");
    seen.chat.push([this.formula, ...this.faces]);
  }
}

Object.assign(globalThis, {
  Roll,
  Hooks: { on, once: on, call },
  CONFIG: { Dice: { fulfillment: { methods: {} } } },
  ui: { notifications: { warn: (html) => seen.warnings.push(html) } },
  foundry: {
    applications: { dice: { RollResolver } },
    utils: { randomID, escapeHTML: (text) => Object.assign(document.createElement("p"), { textContent: text }).innerHTML },
  },
  game: {
    user: { name: given.user },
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
