// What the station waits for: its prompt, a roll in progress, and questions.

import { send } from "./api.js";
import { contactPointer, paintDot } from "./bowl.js";
import { diceRows } from "./dice.js";
import { button, h } from "./dom.js";
import { oddsLine } from "./odds.js";
import { zoom } from "./photo.js";
import { byline, pieces } from "./result.js";
import { asking, meaning, settings, what, who } from "./words.js";

export const optionButton = ({ label, command }, classes = "") => button(label, () => send(command), classes);
const paintButton = ({ label, command }) => button([paintDot(command.reply), label], () => send(command), "paints");

export function awaitingView({ prompt, awaiting, notices }) {
  const line = (waiting, index) => {
    const words = [
      index > 0 && asking(waiting.prompt, waiting),
      what(waiting),
      meaning(waiting.understood),
      settings(waiting),
      index > 0 && oddsLine(waiting.odds, waiting),
    ];
    const options = waiting.options.map((option) => optionButton(option, "primary"));
    return [
      h("p.armed", who(waiting) && [h("strong", who(waiting)), " · "], words.filter(Boolean).join(" · ")),
      options.length > 0 && h("div.options.changes", { role: "group", "aria-label": waiting.prompt }, options),
    ];
  };
  const [first] = awaiting;
  const odds = first && !first.begun && oddsLine(first.odds, first);
  return [
    h("div.asked", h("p.prompt", asking(prompt, first)), odds && h("p.chance", odds)),
    awaiting.map(line),
    notices.map((notice) => h("p.notice", notice)),
  ];
}

/** A roll that has some of its dice. It has no total yet. */
export const progressView = (waiting) =>
  h(
    "article.roll.unfinished",
    byline(waiting, h("span.settings", settings(waiting))),
    h("div.headline", h("p.figure.sentence", waiting.options.length ? "A choice to make" : asking(waiting.prompt, waiting))),
    pieces(waiting),
  );

export function questionView(questions) {
  const [question] = questions;
  const pointer = question.point && question.sphere ? contactPointer(question.point, question.sphere) : undefined;
  const choice = (option) => (question.reason === "colour" ? paintButton(option) : optionButton(option));
  const more = question.more ?? [];
  return [
    h("h2", question.player && h("span.who", `${question.player}: `), question.text),
    question.photo && zoom(question.photo, question.box, "What the question is about, enlarged", pointer),
    !question.photo && diceRows(question),
    h(`div.options.changes.${question.type === "die" ? "faces" : ""}`, question.options.map(choice)),
    more.length > 0 && h("details.changes", h("summary", "Other…"), h("div.row.tight", more.map((option) => optionButton(option, "small")))),
    questions.length > 1 && h("p.muted.fine", `${questions.length - 1} more after this one`),
  ];
}
