// Changing a roll after it has landed. A die or a contact takes two taps: one on it, one on what it really shows.

import { complain, get, send } from "../core/api.js";
import { PAINTS, contactPointer, otherEnd, paintDot, sphereName } from "./bowl.js";
import { bowlAddress, editBowl } from "./bowleditor.js";
import { offerButtons } from "../table/counters.js";
import { KINDS, asPrinted, describeDie, keypad, tabs } from "./dice.js";
import { button, dialog, field, fill, form, h, select, singleTap } from "../core/dom.js";
import { namingForm } from "./naming.js";
import { photos, zoom } from "./photo.js";
import { pickCheck } from "../checks/picker.js";
import { waysBack } from "../table/recovery.js";
import { rethrowButtons } from "./rethrow.js";
import { resultView } from "./result.js";
import { takesModifier } from "./settings.js";
import { undoRoll } from "../table/scopes.js";
import { revealButton } from "../table/secrets.js";
import { mayChange, playerNames, station } from "../core/station.js";
import { CHANGES, capital, isHidden, moment } from "../core/words.js";

const photoNamed = (roll, name) => roll.photos?.find((photo) => photo.name === name);

function correctDie(roll, index, after) {
  const die = asPrinted(roll.dice)[index];
  const photo = die.box && photoNamed(roll, die.photo);
  dialog("What does it show?", (close) => {
    const keys = h("div.stack");
    const choose = async (kind, value, face = null) => {
      const same = kind === die.kind && value === die.value && face === (die.face ?? null);
      const command = { type: "correct-die", roll: roll.id, die: index, value, ...(face && { face }), ...(kind !== die.kind && { kind }) };
      if (!same && !(await send(command))) return;
      close();
      after?.();
    };
    const show = (kind) =>
      fill(keys, keypad(kind, (value) => choose(kind, value), kind === die.kind ? die.value : null, die.units), roll.plain && tabs("Kind of die", KINDS, kind, show));
    show(die.kind);
    return [photo && zoom(photo, die.box, "The die, enlarged"), h("p.muted", capital(describeDie(die))), keys, namingForm(die, ({ kind, value, face }) => choose(kind, value, face))];
  });
}

function correctContact(roll, index, end, after) {
  const contact = roll.bowl.contacts[index];
  const [own, other] = [end, otherEnd(end)].map((each) => roll.bowl.spheres[contact[each]]);
  const photo = own.centre && other.centre && photoNamed(roll, roll.bowl.photo);
  dialog("What colour touches here?", (close) => {
    const choose = async (colour) => {
      const same = colour === contact[`${end}_colour`];
      if (!same && !(await send({ type: "correct-contact", ...bowlAddress(roll, roll.bowl), contact: index, end, colour }))) return;
      close();
      after?.();
    };
    const option = (paint) =>
      button([paintDot(paint), capital(paint)], () => choose(paint), "paints", { "aria-pressed": String(paint === contact[`${end}_colour`]) });
    return [
      photo && contactZoom(photo, own, other),
      h("p.muted", `${sphereName(roll, contact[end])}, where it touches ${sphereName(roll, contact[otherEnd(end)])}`),
      h("div.options", PAINTS.map(option)),
    ];
  });
}

function contactZoom(photo, own, other) {
  const point = own.centre.map((at, axis) => (at + other.centre[axis]) / 2);
  const box = [point[0] - own.radius, point[1] - own.radius, 2 * own.radius, 2 * own.radius];
  return zoom(photo, box, "The contact, enlarged", contactPointer(point, own));
}

/** What makes a bowl's contacts tappable, even while its roll is in progress; null for someone who only watches. */
export const bowlCorrections = (after) =>
  mayChange() ? { contact: (roll, index, end) => correctContact(roll, index, end, after), bowl: (roll) => editBowl(roll, roll.bowl, after) } : null;

/** The same for a finished roll, whose dice can be corrected too. */
export const corrections = (after) => (mayChange() ? { die: (roll, index) => correctDie(roll, index, after), ...bowlCorrections(after) } : null);

/** One roll in full: its photos, its earlier revisions, and every way to change it. */
export function openRoll(id) {
  dialog(`Roll ${id}`, (close) => {
    const content = h("div.stack.details");
    async function load() {
      const roll = await get(`/api/rolls/${id}`).catch(complain);
      if (!roll) return;
      const taps = roll.status === "void" || isHidden(roll) ? null : corrections(load);
      fill(
        content,
        h("p.muted.fine", moment(roll.time)),
        resultView(roll, taps, offerButtons(await get("/api/state").catch(() => station.state), roll, load), rethrowButtons(roll), waysBack(roll, load), revealButton(roll, load)),
        taps && changes(roll, load, close),
        photos([roll], taps?.die),
        roll.revisions.length > 1 && revisionList(roll, taps && load),
      );
    }
    load();
    return content;
  });
}

function changes(roll, reload, close) {
  const apply = async (change) => (await send({ type: "apply", roll: roll.id, ...change })) && reload();
  const modifier = h("input", { type: "number", required: true, min: -1000, max: 1000, placeholder: "+2" });
  const owners = [...new Set([roll.player ?? "", ...playerNames()])].map((name) => [name, name || "Nobody"]);
  const owner = select(owners, roll.player ?? "", { onchange: () => apply({ player: owner.value }) });
  const recheck = () => {
    close();
    pickCheck({ roll });
  };
  return [
    form("row", () => apply({ modifier: modifier.valueAsNumber }), takesModifier(roll) && [field("Modifier", modifier), h("button", "Apply")], owner.length > 1 && field("Whose roll", owner)),
    h(
      "div.row",
      button(roll.plain ? "Put a check on it" : "Change the check", recheck),
      button("Undo this roll", singleTap(() => undoRoll(roll, reload))),
    ),
  ];
}

/** With `reload`, an earlier result can be gone back to. */
function revisionList({ id, revision: newest, revisions }, reload) {
  const goBack = ({ revision }) =>
    button("Go back to this", singleTap(async () => (await send({ type: "revert", roll: id, revision })) && reload()), "small.quiet", { "aria-label": `Go back to revision ${revision}` });
  const line = (roll) => {
    const dice = roll.dice.map(({ value }) => value).join(" ");
    const name = roll.revision === 1 ? "Original" : (CHANGES[roll.change] ?? capital(roll.change));
    return h("li", h("strong", name), ` ${roll.summary}`, dice && ` (${dice}) `, reload && roll.status === "resolved" && roll.revision < newest && goBack(roll));
  };
  return [h("h3", "Revisions"), h("ol.revisions", revisions.map(line))];
}
