// The presets that every fifth-edition character has, with their modifiers worked out from the abilities.

import { field, h } from "../core/dom.js";

const SKILLS = {
  Strength: ["Athletics"],
  Dexterity: ["Acrobatics", "Sleight of Hand", "Stealth"],
  Constitution: [],
  Intelligence: ["Arcana", "History", "Investigation", "Nature", "Religion"],
  Wisdom: ["Animal Handling", "Insight", "Medicine", "Perception", "Survival"],
  Charisma: ["Deception", "Intimidation", "Performance", "Persuasion"],
};
const ABILITIES = Object.keys(SKILLS);
const TRAINABLE = [
  ...ABILITIES.map((ability) => [`${ability} save`, ability]),
  ...ABILITIES.flatMap((ability) => SKILLS[ability].map((skill) => [skill, ability])).sort(),
];

/** `modifierOf(name, ability)` gives each roll's modifier. */
export function starterLines(modifierOf = () => 0) {
  const tests = [["Initiative", "Dexterity"], ...TRAINABLE].map(([name, ability]) => `${name}: d20 test modifier=${modifierOf(name, ability)}`);
  return [...tests, "Death save: d20 death-save"];
}

/** Calls `onChange` with all the lines whenever a number or a tick changes. */
export function starterPanel(onChange) {
  const number = (value) => h("input", { type: "number", min: -10, max: 20, placeholder: "+0", value });
  const abilities = Object.fromEntries(ABILITIES.map((ability) => [ability, number()]));
  const proficiency = number(2);
  const ticks = Object.fromEntries(TRAINABLE.map(([name]) => [name, h("input", { type: "checkbox" })]));
  const typed = (input) => input.valueAsNumber || 0;
  const oninput = () => onChange(starterLines((name, ability) => typed(abilities[ability]) + (ticks[name]?.checked ? typed(proficiency) : 0)));
  return h(
    "div.stack.starter",
    { oninput },
    h("fieldset", h("legend", "Ability modifiers"), h("div.fields", ABILITIES.map((ability) => field(ability, abilities[ability])), field("Proficiency bonus", proficiency))),
    h("fieldset", h("legend", "Proficient in"), h("div.fields.ticks", TRAINABLE.map(([name]) => h("label.tick", ticks[name], name)))),
  );
}
