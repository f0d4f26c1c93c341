// A result's headline, and the lines under it. Together they give its number once, and say what it is.

import { h } from "../core/dom.js";
import { figureOf, minus, verdict } from "../core/words.js";

const NUMBER_WORDS = "no one two three four five six seven eight nine ten eleven twelve".split(" ");
const SHORT_SUMMARY = 12;
const ONLY_FACES = /^\d*d\d+: \d+(, \d+)*$/;

/** The words before a figure, its punctuation and the words after it, in the rules' own sentence, or null if it is not said there. */
function around(summary, { values, noun }) {
  const spelled = values.length === 1 && NUMBER_WORDS[values[0]];
  const literal = values.join(" to ").replace(/[^\w\s]/g, "\\$&");
  const forms = [literal, spelled && `${spelled}(?= ${noun.slice(0, 3)})`].filter(Boolean);
  const found = new RegExp(`(?<=^|\\s)(?:${forms.join("|")})(?=$|[\\s,:])`, "i").exec(summary);
  return found && [summary.slice(0, found.index).trim(), ...summary.slice(found.index + found[0].length).match(/^([,:]?)\s*(.*)/s).slice(1)];
}

function said(roll, text, classes, signed = true) {
  const found = verdict(roll);
  const sign = signed && found?.sign && h("span.sign", { role: "img", "aria-label": found.text }, found.sign);
  return h(`span.said.${classes}.${found?.sign ? found.tone : ""}`, sign, h("span", text));
}

/** The rules' own sentence, with a sign if it is a success or a failure. */
export const summaryLine = (roll, classes) => said(roll, roll.summary, classes);

export function headline(roll) {
  // Its summary asks for dice, which the table may no longer await. While it does, the prompt says so.
  if (roll.status === "waiting") return h("p.headline", h("span.figure.sentence", "Unfinished"));
  const figure = roll.status === "resolved" && figureOf(roll);
  if (!figure) return h("p.headline", summaryLine(roll, `figure.${roll.summary.length > SHORT_SUMMARY ? "sentence" : "word"}`));
  const large = h(`span.figure.${figure.text.length > 3 ? "long" : ""}`, figure.values.map(minus).join(" to "));
  const words = around(roll.summary, figure);
  if (!words) return h("p.headline.labelled", h("span.unit", figure.label), " ", large, " ", summaryLine(roll, "summary"));
  const [before, punctuation, after] = words;
  const tone = verdict(roll) || after ? "summary" : "unit";
  return h("p.headline.labelled", before && said(roll, before, tone), " ", large, punctuation && h("span.unseen", punctuation), " ", after && said(roll, after, "summary", !before));
}

/** The working, less what is shown already: a bare list of the dice, and a last step that the headline gives. */
export function working({ working: lines = [], summary = "" }) {
  const inSummary = (words) => `${summary} `.includes(` ${words} `);
  const shortened = (line) => line.replace(/ [=→] ([^=→]+)$/, (step, result) => (inSummary(result) ? "" : step));
  return lines.filter((line) => !inSummary(line)).map(shortened).filter((line) => !ONLY_FACES.test(line));
}
