// What the station waits for: its prompt, a roll in progress, and questions.

import { send } from "../core/api.js";
import { contactPointer, paintDot, score } from "../rolls/bowl.js";
import { answerByHand } from "../rolls/bowleditor.js";
import { bowlCorrections } from "../rolls/corrections.js";
import { diceRows, dieShape } from "../rolls/dice.js";
import { namingForm } from "../rolls/naming.js";
import { button, h, singleTap } from "../core/dom.js";
import { oddsLine } from "../checks/odds.js";
import { draftPhoto, zoom } from "../rolls/photo.js";
import { droppedLine, waysBack } from "./recovery.js";
import { byline, pieces } from "../rolls/result.js";
import { settings } from "../rolls/settings.js";
import { station } from "../core/station.js";
import { asking, meaning, what, who } from "../core/words.js";

const CHECKS_IN_FULL = 2;
const DROPPED_SHOWN = 2;
const SHORT_PROMPT = 30;

export const optionButton = ({ label, command }, classes = "") => button(label, singleTap(() => send(command)), classes);
const paintButton = ({ label, command }) => button([paintDot(command.reply), label], singleTap(() => send(command)), "paints");

const NO_CAMERA = "There is no camera to read them.";

/** What the station is really waiting for, and beside it the lesser prompt, if there is one. */
function headlineOf({ prompt, own, yours, throwsLeft, question, paused, typing, claiming }) {
  const asked = asking(prompt, own ?? {});
  if (question) return [question, own?.begun && asked !== "Answer the question" && `Or: ${asked}`];
  if (paused) return ["Throws are not read", "Dice can still be typed."];
  if (!typing || !yours || throwsLeft || (own?.secret && !station.access?.game_master && !own.player) || own?.needs?.type === "choice") return [asked];
  if (claiming) return [asked, NO_CAMERA];
  const one = own?.missing.length === 1 && own.missing[0].count === 1;
  const [bowl, them] = [own?.needs?.type === "bowl", one ? "it" : "them"];
  return [`${asked}, then photograph ${bowl ? "the bowl" : them}`, !own && "Use a phone that has joined, or type them in."];
}

/** `own` is the roll that this device's dice go to, or null for a plain one; `others` are the rest. */
export function awaitingView(now) {
  const { own, others, notices, dropped, question } = now;
  const line = (waiting) => {
    const named = waiting.label !== null || waiting.request !== null; // its prompt then says whose it is, and its label
    const words = [
      waiting !== own && asking(waiting.prompt, waiting),
      !waiting.label && what(waiting),
      meaning(waiting.understood),
      settings(waiting),
      waiting !== own && !waiting.begun && oddsLine(waiting.odds, waiting),
    ];
    const options = waiting.options.map((option) => optionButton(option, "primary"));
    return [
      h("p.armed", !named && who(waiting) && [h("strong", who(waiting)), " · "], words.filter(Boolean).join(" · ")),
      options.length > 0 && h("div.options.changes", { role: "group", "aria-label": waiting.prompt }, options),
    ];
  };
  const inFull = others.filter((each) => each.begun || each.options.length || (others.length < CHECKS_IN_FULL && !(own?.player && each.player === own.player)));
  const brief = others.filter((each) => !inFull.includes(each));
  const [asked, lesser] = headlineOf(now);
  const odds = own && !own.begun && !question && oddsLine(own.odds, own);
  const beside = lesser || (odds && [h("span.muted", "Odds · "), odds]);
  return [
    h("div.asked", h(`p.prompt.${asked.length > SHORT_PROMPT ? "long" : ""}.${question ? "repeated" : ""}`, asked), beside && h("p.chance", beside)),
    own && line(own),
    inFull.map(line),
    brief.length > 0 && h("p.armed.others", inBrief(brief)),
    notices.map((notice) => h("p.notice", notice)),
    dropped.slice(0, DROPPED_SHOWN).map(droppedLine),
  ];
}

/** "Bo, Cy · 1d20": players whose checks have the same name share it. */
function inBrief(awaiting) {
  const names = (title) =>
    awaiting.filter((each) => what(each) === title).map((each, index) => [index > 0 && ", ", h("strong", who(each) ?? "Anyone")]);
  return [...new Set(awaiting.map(what))].map((title) => h("span", names(title), ` · ${title}`));
}

/** In the result's place, until there is one. */
export function welcomeView({ paused, typing, questioned }) {
  const dice = [["d20", 20], ["d6", 6], ["d10", 7]].map(([kind, value]) => dieShape({ kind, value }));
  const title = questioned ? "A question first" : paused ? "The camera is busy" : typing ? "Photograph or type your dice" : "Ready when you are";
  return h("div.welcome", h("div.dice", dice), h("p.figure.sentence", title), h("p.muted", "Any dice make a roll. For a game's rules, pick a check first."));
}

/** A roll that has some of its dice. It has no total yet. */
export function progressView(waiting, questioned) {
  const held = questioned ? "A question first" : waiting.options.length > 0 && "A choice to make";
  const tied = waiting.bowl && !questioned;
  const tie = () => [h("span.figure.long", score(waiting.bowl)), h("p.said.summary", waiting.options.length ? "A tie" : "The tie was raised")];
  return h(
    "article.roll.unfinished",
    byline(waiting, h("span.settings", settings(waiting))),
    h("div.headline", tied ? tie() : h("p.figure.sentence", held || asking(waiting.prompt, waiting))),
    pieces(tied ? waiting : { ...waiting, bowl: null }, bowlCorrections()), // a tie would be taken for the bowl in question
    waiting.roll && h("div.row", waysBack({ id: waiting.roll, status: "waiting" })),
  );
}

export function questionView(questions) {
  const [question] = questions;
  const pointer = question.point && question.sphere ? contactPointer(question.point, question.sphere) : undefined;
  const choice = (option) => (question.reason === "colour" ? paintButton(option) : optionButton(option));
  const { photo, box, draft, type, more = [] } = question;
  const whole = draft && type !== "contact";
  const byHand = (classes) => button("Set it by hand…", () => answerByHand(question), classes);
  return [
    h("h2", question.player && h("span.who", `${question.player}: `), question.text),
    photo && (whole ? draftPhoto(photo, draft, box, type === "bowl") : zoom(photo, box, "What the question is about, enlarged", pointer)),
    !question.photo && diceRows(question),
    h(`div.options.changes.${question.type === "die" ? "faces" : ""}`, type === "bowl" && byHand("primary"), question.options.map(choice)),
    draft && type !== "bowl" && h("div.row.changes", byHand("small.quiet")),
    more.length > 0 && h("details.changes", h("summary", "Other…"), h("div.row.tight", more.map((option) => optionButton(option, "small")))),
    type === "die" && question.dice.length > 0 && namingForm(question.dice[0], (reply) => send({ type: "reply", question: question.id, reply })),
    questions.length > 1 && h("p.muted.fine", `${questions.length - 1} more after this one`),
  ];
}
