// What the station waits for: its prompt, a roll in progress, and questions.

import { send } from "./api.js";
import { PAINTS, contactPointer, paintDot } from "./bowl.js";
import { diceRows } from "./dice.js";
import { button, h } from "./dom.js";
import { oddsLine } from "./odds.js";
import { zoom } from "./photo.js";
import { byline } from "./result.js";
import { asking, meaning, settings, what, who } from "./words.js";

export function optionButton({ label, command }, classes = "") {
  const paint = PAINTS.find((each) => label.toLowerCase().startsWith(each));
  return button([command.type === "reply" && classes.includes("paints") && paint && paintDot(paint), label], () => send(command), classes);
}

export function awaitingView({ prompt, awaiting, notices }) {
  const line = (waiting, index) => {
    const words = [index > 0 && asking(waiting.prompt, waiting), what(waiting), meaning(waiting.understood), settings(waiting)];
    const odds = oddsLine(waiting.odds, waiting);
    return [
      h("p.armed", who(waiting) && h("strong", who(waiting)), h("span", words.filter(Boolean).join(" · ")), odds && h("span.chance", odds)),
      waiting.options?.length > 0 && h("div.options.changes", { role: "group", "aria-label": waiting.prompt }, waiting.options.map((option) => optionButton(option, "primary"))),
    ];
  };
  return [h("p.prompt", asking(prompt, awaiting[0])), awaiting.map(line), notices.map((notice) => h("p.notice", notice))];
}

/** A roll that has some of its dice. It has no total yet. */
export const progressView = (waiting) =>
  h(
    "article.roll.unfinished",
    byline(waiting, h("span.settings", settings(waiting))),
    h("div.headline", h("p.figure.sentence", asking(waiting.prompt, waiting))),
    diceRows(waiting),
  );

export function questionView(questions) {
  const [question] = questions;
  const pointer = question.point && question.sphere ? contactPointer(question.point, question.sphere) : undefined;
  const classes = question.type === "contact" ? "paints" : "";
  const more = question.more ?? [];
  return [
    h("h2", question.player && h("span.who", `${question.player}: `), question.text),
    question.photo && zoom(question.photo, question.box, "What the question is about, enlarged", pointer),
    !question.photo && diceRows(question),
    h(`div.options.changes.${question.type === "die" ? "faces" : ""}`, question.options.map((option) => optionButton(option, classes))),
    more.length > 0 && h("details.changes", h("summary", "Other…"), h("div.row.tight", more.map((option) => optionButton(option, "small")))),
    questions.length > 1 && h("p.muted.fine", `${questions.length - 1} more after this one`),
  ];
}
