// Setting a bowl by hand: which spheres lie in it, whose they are, which touch, and with what colours.

import { send } from "../core/api.js";
import { PAINTS, otherEnd, paintDot, shortSphereName, sphereName, successes } from "./bowl.js";
import { button, dialog, fill, h, select, singleTap, update } from "../core/dom.js";
import { bowlPhoto } from "./photo.js";
import { capital, counted, sideName } from "../core/words.js";

const SIDES = ["a", "b"];
const TOUCHING_RADII = 2.25; // between centres; a tap is not exact

const joins = (contact, one, other) => [contact.a, contact.b].includes(one) && [contact.a, contact.b].includes(other);
const apart = (one, other) => (one.centre && other.centre ? Math.hypot(one.centre[0] - other.centre[0], one.centre[1] - other.centre[1]) : Infinity);

/** How a command names a bowl of a finished roll, or of one in progress. */
export const bowlAddress = (roll, { answer, photo }) => ({ ...(roll.key ? { to: roll.key, player: roll.player } : { roll: roll.id }), answer, photo });

/** One of a roll's bowls. `after` is called once it has been changed. */
export function editBowl(roll, bowl, after) {
  const wanted = Object.fromEntries(SIDES.map((side) => [side, bowl.spheres.filter((sphere) => sphere.side === side).length]));
  editIn("Change the bowl", { ...roll, wanted, bowl }, roll.photos?.find(({ name }) => name === bowl.photo), bowlAddress(roll, bowl), after);
}

/** The bowl that a question is about. */
export const answerByHand = ({ draft, photo }) => editIn("Set the bowl by hand", draft, photo, bowlAddress({ ...draft, key: draft.to }, draft.bowl));

function editIn(title, draft, photo, address, after) {
  dialog(title, (close) =>
    bowlEditor(draft, photo, async (spheres, contacts) => {
      if (!(await send({ type: "set-bowl", ...address, spheres, contacts }))) return;
      close();
      after?.();
    }),
  );
}

/** A bowl that no camera has seen. `answer` is given it as the rules take it. */
export function typedBowl({ player, opponent }, wanted, answer) {
  const spheres = SIDES.flatMap((side) => Array.from({ length: wanted[side] }, () => ({ side })));
  const bowl = { spheres, contacts: spheres.length === 2 ? [{ a: 0, b: 1 }] : [] };
  return bowlEditor({ player, opponent, wanted, bowl }, null, (given, contacts) => answer({ spheres: given.map(({ side }) => ({ owner: side })), contacts }));
}

function bowlEditor({ player, opponent, wanted, bowl: first, near_misses: nearMisses = [] }, photo, submit) {
  const bowl = structuredClone(first);
  const roll = { player, opponent, bowl };
  let remembered = structuredClone(nearMisses); // pairs that are not contacts now, with the paints that they would show
  const name = (index) => sphereName(roll, index);
  const label = (index) => h("span.name", shortSphereName(roll, index));
  const lacking = (side) => wanted[side] - bowl.spheres.filter((sphere) => sphere.side === side).length;
  const [picture, hint, lists, status] = [photo && bowlPhoto(photo, first, addSphere), h("p.muted.fine"), h("div.stack"), h("p", { role: "status" })];
  const sendButton = button("Send", () => submit(bowl.spheres, bowl.contacts), "primary.submit");

  function addSphere(centre = null) {
    if (centre && (lacking("a") + lacking("b") <= 0 || bowl.spheres.some((each) => apart(each, { centre }) < each.radius))) return;
    const radius = centre && (bowl.spheres.find((each) => each.radius)?.radius ?? Math.min(photo.width, photo.height) / 12);
    const sphere = { side: lacking("a") >= lacking("b") ? "a" : "b", centre, radius };
    bowl.spheres.forEach((other, index) => apart(other, sphere) < TOUCHING_RADII * radius && bowl.contacts.push({ a: index, b: bowl.spheres.length }));
    bowl.spheres.push(sphere);
    show();
  }

  function removeSphere(index) {
    const without = (pairs) =>
      pairs.filter(({ a, b }) => a !== index && b !== index).map((pair) => ({ ...pair, a: pair.a - (pair.a > index), b: pair.b - (pair.b > index) }));
    bowl.spheres.splice(index, 1);
    [bowl.contacts, remembered] = [without(bowl.contacts), without(remembered)];
    show();
  }

  function addContact(a, b) {
    bowl.contacts.push(remembered.findLast((pair) => joins(pair, a, b)) ?? { a, b });
    show();
  }

  function removeContact(index) {
    remembered.push(...bowl.contacts.splice(index, 1));
    show();
  }

  const setter = (target, changes) => () => (Object.assign(target, changes), show());
  const removeButton = (what, act) => button("Remove", singleTap(act), "small.quiet", { "aria-label": `Remove ${what}` });

  function sphereRow(sphere, index) {
    const sideButton = (side) =>
      button(sideName(roll, side), setter(sphere, side === sphere.side ? {} : { side, owner: null }), "small", { "aria-pressed": String(side === sphere.side) });
    return h("div.sphere", { role: "group", "aria-label": `Sphere ${name(index)}` }, label(index), SIDES.map(sideButton), removeButton(`sphere ${name(index)}`, () => removeSphere(index)));
  }

  function contactRow(contact, index) {
    const end = (at) => {
      const paintButton = (paint) =>
        button([paintDot(paint), capital(paint)], setter(contact, { [`${at}_colour`]: paint }), "small", { "aria-pressed": String(paint === contact[`${at}_colour`]) });
      const about = `What ${name(contact[at])} shows to ${name(contact[otherEnd(at)])}`;
      return h("div.end-paints", { role: "group", "aria-label": about }, label(contact[at]), PAINTS.map(paintButton));
    };
    const title = `${name(contact.a)} touches ${name(contact.b)}`;
    return h("div.contact", h("div.row.tight", h("strong.grow", title), removeButton(`contact: ${title}`, () => removeContact(index))), SIDES.map(end));
  }

  function contactChooser() {
    const pairs = bowl.spheres.flatMap((_, b) => Array.from({ length: b }, (_, a) => [a, b])).filter(([a, b]) => !bowl.contacts.some((each) => joins(each, a, b)));
    const gap = ([a, b]) => Math.min(apart(bowl.spheres[a], bowl.spheres[b]), Number.MAX_VALUE);
    pairs.sort((one, other) => gap(one) - gap(other));
    const options = [["", "Add a contact…"], ...pairs.map(([a, b], index) => [index, `${name(a)} and ${name(b)}`])];
    return pairs.length > 0 && select(options, "", { "aria-label": "Add a contact", onchange: ({ target }) => addContact(...pairs[target.value]) });
  }

  function stillToDo() {
    const wrong = SIDES.filter(lacking).map((side) => `${sideName(roll, side)} has ${counted(wanted[side] - lacking(side), "sphere")}, and needs ${wanted[side]}.`);
    if (wrong.length) return wrong.join(" ");
    return bowl.contacts.some((contact) => !contact.a_colour || !contact.b_colour) ? "Give both colours of every contact." : null;
  }

  function show() {
    const short = lacking("a") + lacking("b") > 0;
    picture?.mark(roll, short);
    fill(hint, picture && short && "Tap the middle of each sphere that is not marked.");
    fill(
      lists,
      h("h3", "Spheres"),
      h("div.spheres", bowl.spheres.map(sphereRow)),
      h("div.row", button("Add a sphere", singleTap(() => addSphere()), "small")),
      h("h3", "Contacts"),
      bowl.contacts.map(contactRow),
      contactChooser(),
    );
    const [todo, score] = [stillToDo(), successes(bowl)];
    update(status, todo ?? `Successes: ${sideName(roll, "a")} ${score.a}, ${sideName(roll, "b")} ${score.b}.`, (text) => text);
    sendButton.disabled = Boolean(todo);
  }

  show();
  return h("div.bowl-editor", picture && h("div.stack.seen", picture.element, hint), h("div.stack", lists, h("div.stack.ending", status, sendButton)));
}
