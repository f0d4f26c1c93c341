// Giving a die's face a name, such as skull, as well as or in place of a number.

import { field, form, h, select } from "../core/dom.js";
import { FACES } from "./dice.js";

/** `submit` gets {face, kind, value}. */
export function namingForm(die, submit) {
  const name = h("input", { type: "text", required: true, maxLength: 40, placeholder: "skull", autocapitalize: "off", value: die.face ?? "" });
  const kind = select(Object.keys(FACES).map((each) => [each, each]), die.kind);
  const value = h("input", { type: "number", placeholder: "none", value: (die.face && die.value) || "" });
  const said = () => submit({ face: name.value, kind: kind.value, value: Number(value.value) });
  return h(
    "details.changes",
    h("summary", "Name this face…"),
    form(
      "stack",
      said,
      h("div.row", field("Name", name), field("Kind of die", kind), field("Number, if any", value)),
      h("p.muted.fine", "For two symbols on one face, write success+advantage."),
      h("button.primary", { type: "submit" }, "Name it"),
    ),
  );
}
