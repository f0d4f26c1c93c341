// Players' counters, with their − and + buttons, and the buttons by which a result changes them.

import { send } from "../core/api.js";
import { button, dialog, field, form, h, singleTap } from "../core/dom.js";
import { mayChange, playerNames, station } from "../core/station.js";
import { capital, minus } from "../core/words.js";
import { damageSheet } from "./damage.js";

const OWN = "dice"; // the game under which counters that people make are kept
const FITS = [1, 0.9, 0.8, 0.7, 0.6];
const LIMIT = 1_000_000;

let taps = 0;
const spelling = (text) => text.toLowerCase().split(/[\s_]+/).join("-");
export const creatureNames = () => station.state.creatures.map(({ name }) => name);
const ownerName = (player) => player ?? "The table";
const naming = ({ player, game, name }) => ({ player, game, counter: name });

/** Each tap has an id of its own, or a quick second one would be taken for a repeat. */
const adjust = (counter, by) => send({ type: "adjust", ...naming(counter), by, id: `tap-${taps++}` });

/** A player's counter of that game, or one of their own that is called the same. */
export function findCounter(player, { game, name, label, aliases = [] }) {
  const own = station.state.counters.filter((each) => each.player === player);
  const standsIn = (each) => each.game === OWN && (each.role === name || [name, label, ...aliases].map(spelling).includes(spelling(each.name)));
  return own.find((each) => each.game === game && each.name === name) ?? own.find(standsIn);
}

/** A card for each `wanted` player who has counters in play. Redraw it when `state.counters` changes. */
export function counterStrip(state, wanted = () => true) {
  const shown = state.counters.filter((counter) => counter.in_play && wanted(counter.player));
  const owners = [...new Set(shown.map(({ player }) => player))];
  return owners.map((owner) =>
    h("div.tally", h("strong.who", ownerName(owner)), shown.filter(({ player }) => player === owner).map((counter) => counterView(counter))),
  );
}

/** Nobody scrolls the table's screen, so there the cards are shrunk until all of them fit. */
export function fitStrip(element) {
  for (const scale of FITS) {
    element.style.setProperty("--fit", scale);
    if (element.scrollHeight <= element.clientHeight + 1) return;
  }
}

/** `editOther` edits a counter that is not a number; without it, such a counter is only shown. */
export function counterView(counter, editOther) {
  const { label, value, minimum, maximum, text } = counter;
  const whose = `${ownerName(counter.player)}'s ${label}`;
  const number = typeof value === "number";
  const reading = number ? [h("strong", minus(value)), maximum !== null && h("span.muted", `/${maximum}`)] : text;
  const edit = number ? () => editCounter(counter) : editOther;
  const step = (by, sign, verb, bound) =>
    number && button(sign, () => adjust(counter, by), "quiet.changes", { "aria-label": `${verb} ${whose}`, disabled: bound !== null && (bound - value) * by <= 0 });
  const spoken = `${whose}: ${text}${maximum === null ? "" : ` of ${maximum}`}`;
  return h(
    "div.counter",
    h("span.label", label),
    h(
      "div.steps-by",
      step(-1, "−", "Lower", minimum),
      edit && mayChange() ? button(reading, edit, "quiet.reading", { "aria-label": spoken }) : h("span.reading", reading),
      step(1, "+", "Raise", maximum),
    ),
  );
}

const numberInput = (value, more = {}) => h("input", { type: "number", min: -LIMIT, max: LIMIT, value, ...more });
const numberIn = (input) => (input.value === "" ? null : input.valueAsNumber);

function editCounter(counter) {
  dialog(`${ownerName(counter.player)}: ${counter.label}`, (close) => {
    const amount = numberInput(null, { min: 1, inputmode: "numeric", required: true, autofocus: true });
    const [value, maximum] = [numberInput(counter.value, { required: true }), numberInput(counter.maximum)];
    const move = async (sign) => (await adjust(counter, sign * amount.valueAsNumber)) && close();
    // Only what was changed is sent: the value may have moved on another device meanwhile.
    const changed = (name, input) => numberIn(input) !== counter[name] && { [name]: numberIn(input) };
    const save = async () => (await send({ type: "set-counter", ...naming(counter), ...changed("value", value), ...changed("maximum", maximum) })) && close();
    const remove = async () => (await send({ type: "remove-counter", ...naming(counter) })) && close();
    return [
      form("row", (event) => move(Number(event.submitter.value)), field("Amount", amount), h("button", { value: -1 }, "Take off"), h("button", { value: 1 }, "Add")),
      form("row", save, field("Value", value), field("Maximum", maximum), h("button", "Set")),
      h("div.row", button("Remove this counter", remove, "small.quiet")),
    ];
  });
}

/** Ask for a counter's first value. With no `wanted` ({game, name, label}), its name is asked too. */
export function newCounter(player, wanted = null, then = () => true) {
  dialog(`${ownerName(player)}: ${wanted?.label ?? "new counter"}`, (close) => {
    const name = h("input", { required: true, maxlength: 100, autofocus: true, autocomplete: "off", placeholder: "Hit points" });
    const [value, maximum] = [numberInput(null, { required: true, autofocus: Boolean(wanted) }), numberInput(null)];
    const refusal = h("p.refusal", { role: "alert" });
    async function submit() {
      const counter = wanted ?? { game: OWN, name: name.value.trim(), label: name.value.trim() };
      if (!wanted && findCounter(player, counter)) return (refusal.textContent = `${ownerName(player)} has that counter already.`);
      const limit = numberIn(maximum) !== null && { maximum: numberIn(maximum) };
      if ((await send({ type: "set-counter", ...naming({ player, ...counter }), value: numberIn(value), ...limit })) && (await then())) close();
    }
    const fields = h("div.fields", field(wanted ? "Value before this roll" : "Value", value), field("Maximum, if any", maximum));
    return form("stack", submit, !wanted && field("Name", name), fields, refusal, h("button.primary.submit", "Save"));
  });
}

export const offersOf = (state, roll) => state.change_offers.filter((offer) => offer.roll === roll.id);

/** The buttons for what a roll offers to do to the counters. `after` is called once one has been obeyed. */
export const offerButtons = (state, roll, after = () => {}) => offersOf(state, roll).map((offer) => offerButton(offer, roll, after));

function offerButton(offer, roll, after) {
  const open = !offer.player && playerNames().length + creatureNames().length > 0;
  const taken = offer.taken_by.length > 0;
  const whom = offer.player ?? offer.taken_by.filter(Boolean).join(", ");
  const label = whom ? `${whom}: ${offer.label}` : `${capital(offer.label)}${open ? "…" : ""}`;
  const choose = () => (offer.needs_player && offer.amount ? damageSheet(offer, roll, (player, act) => withCounter(offer, player, act), after) : choosePlayer(offer, after));
  const tap = () => (open ? choose() : toggle(offer, offer.player, after));
  return button([taken && h("span", { "aria-hidden": "true" }, "✓"), label], singleTap(tap), "small.changes.offer", { "aria-pressed": String(taken) });
}

function toggle(offer, player, after) {
  const take = !offer.taken_by.includes(player);
  const act = async () => {
    const reply = await send({ ...offer.command, player, take });
    if (reply) after();
    return reply;
  };
  return take ? withCounter(offer, player, act) : act();
}

/** Act at once, or else once that player has been given the counter that the offer changes. */
function withCounter({ counter }, player, act) {
  const unseen = creatureNames().includes(player) && !station.access?.game_master;
  return !unseen && counter.start === null && !findCounter(player, counter) ? newCounter(player, counter, act) : act();
}

function choosePlayer(offer, after) {
  dialog(`${capital(offer.label)}: for whom?`, (close) => {
    const choice = (player) => {
      const choose = () => {
        close();
        toggle(offer, player, after);
      };
      return button(ownerName(player), choose, "", { "aria-pressed": String(offer.taken_by.includes(player)) });
    };
    return h("div.options", [...creatureNames(), ...playerNames(), ...(offer.needs_player ? [] : [null])].map(choice));
  });
}

/** What a check's form shows for the parameters that counters fill in, given the `others` and who plays each side. */
export function counterValues(game, check, others, { player, opponent }) {
  const valueFor = (param) => {
    const name = param.counter.replace(/\{(\w+)\}/, (all, other) => others[other] ?? check.params.find((each) => each.name === other).default);
    const declared = game.counters.find((each) => each.name === name) ?? { name, label: name };
    const ofOpponent = param.of === "b" || (param.of === "target" && opponent);
    if (ofOpponent && !opponent) return param.default;
    const owner = declared.shared ? null : ofOpponent ? opponent : player;
    const found = findCounter(owner, { game: game.name, ...declared });
    const usable = found && (!param.options || param.options.some(({ value }) => value === found.value));
    return usable ? found.value : (declared.start ?? param.default);
  };
  return Object.fromEntries(check.params.filter(({ counter }) => counter).map((param) => [param.name, valueFor(param)]));
}
