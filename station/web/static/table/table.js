// What the table's screen, a phone and the game master's page all show: the question, the result and what is awaited.

import { hasCamera } from "../camera/offer.js";
import { onGameMastersPage } from "../core/key.js";
import { get, send } from "../core/api.js";
import { awaitingView, optionButton, progressView, questionView, welcomeView } from "./awaiting.js";
import { markerNote } from "./boards.js";
import { corrections, openRoll } from "../rolls/corrections.js";
import { offerButtons } from "./counters.js";
import { button, byId, fill, h, singleTap, update } from "../core/dom.js";
import { isOf, roster } from "../core/identity.js";
import { Ledger } from "../core/ledger.js";
import { modeOf } from "../core/modes.js";
import { checkOfferButton } from "../checks/offers.js";
import { photos } from "../rolls/photo.js";
import { pickCheck } from "../checks/picker.js";
import { showRecoverable, waysBack } from "./recovery.js";
import { rethrowButtons } from "../rolls/rethrow.js";
import { briefView, resultView } from "../rolls/result.js";
import { cancel, cancellable, undo } from "./scopes.js";
import { revealButton } from "./secrets.js";
import { sound, soundSwitch } from "./sound.js";
import { showTray } from "./tray.js";
import { follow, mayChange, me, station, turnOf } from "../core/station.js";
import { typeDice } from "../checks/typing.js";
import { isHidden, spoken } from "../core/words.js";

const ROLLS_KEPT = 12;
const SHOWN_TOGETHER = 6;
const WORKINGS_TOGETHER = 3;

const ledger = new Ledger(ROLLS_KEPT);
let boot = null;
let names = null;
let stage = { result: null, progress: null, showsProgress: false };
let news = [];
let announced = null;
let drawing = false;

/** `handlers.draw(state)` draws the rest of the page, and the others are passed on to `follow`. Returns how to redraw. */
export function showTable(handlers, options) {
  soundSwitch(byId("sound"));
  byId("pick").onclick = () => pickCheck({ player: me() });
  byId("type").onclick = () => typeDice(me(), onGameMastersPage);
  byId("undo").onclick = singleTap(undo);
  byId("read-again").onclick = () => send({ type: "read-again" });
  byId("cancel").onclick = singleTap(cancel);
  byId("put-back").onclick = showRecoverable;
  showTray();

  // A roll and the state that follows it often come together; they are drawn once.
  function drawSoon() {
    if (drawing) return;
    drawing = true;
    setTimeout(() => {
      drawing = false;
      if (!station.state) return;
      const seen = seenBy(me(), station.state);
      draw(seen, me());
      handlers.draw(seen);
    });
  }

  async function open() {
    (await get(`/api/rolls?limit=${ROLLS_KEPT}`).catch(() => null))?.rolls.forEach((roll) => ledger.add(roll));
    drawSoon();
  }

  function state(now) {
    if (boot !== null && boot !== now.boot) ledger.clear();
    if (names !== null && names !== roster(now.players)) open();
    [boot, names] = [now.boot, roster(now.players)];
    if (now.last) ledger.add(now.last);
    handlers.state?.(now);
    drawSoon();
  }

  function roll(arrived) {
    ledger.add(arrived);
    news.push(arrived);
    drawSoon();
  }

  function access(rights) {
    handlers.access?.(rights);
    drawSoon();
  }

  follow({ open, state, roll, access }, options);
  return drawSoon;
}

const mineFirst = (me, items) => [...items].sort((a, b) => isOf(me && { name: me }, b) - isOf(me && { name: me }, a));

/** With no tray, each photo says whose it is, so nobody need wait to be next. */
const asSeen = (turn, state) => (hasCamera(state) ? turn : { ...turn, prompt: turn.keeping ? turn.prompt : turn.own_prompt, yours: turn.yours || turn.after !== null, me_next: null });

/** The roll that this player's dice go to comes first, asking what it asks of them; then whatever else is theirs. */
function seenBy(me, state) {
  const turn = asSeen(turnOf(state, me), state);
  const { prompt, options, needs, missing } = turn;
  const own = turn.awaiting === null ? null : { ...state.awaiting[turn.awaiting], prompt, options, needs, missing };
  const onABoard = ({ request, begun, options }) => !begun && !options.length && state.boards.some((board) => board.request === request);
  const others = mineFirst(me, state.awaiting.filter((each, place) => place !== turn.awaiting && !onABoard(each)));
  const questions = mineFirst(me, state.questions);
  const awaiting = own ? [own, ...others] : others;
  const claiming = !questions.some(({ type }) => type === "claim") && state.claiming;
  return { ...state, own, others, awaiting, questions, claiming, yours: turn.yours, throwsLeft: turn.keeping, me_next: onGameMastersPage ? creaturesNext(state) : turn.me_next, prompt: claiming ? state.prompt : prompt };
}

function creaturesNext(state) {
  const ask = hasCamera(state) && state.creature_turn?.me_next;
  return ask ? { ...ask, label: "The creatures are next" } : null;
}

function draw(state, me) {
  const { questions } = state;
  const rolls = ledger.rolls;
  // After many undos, the newest roll that stands is older than any in the ledger.
  const latest = latestThrow(state.last && !rolls.some(({ id }) => id === state.last.id) ? [...rolls, state.last] : rolls);
  const progress = state.awaiting.find((waiting) => waiting.begun);
  chooseStage(latest, progress);

  const may = mayChange();
  const staged = stage.showsProgress ? [progress] : latest;
  const offers = stage.showsProgress ? [] : state.offers;
  byId("result").classList.toggle("several", staged.length > 1);
  byId("result").classList.toggle("crowded", staged.length > WORKINGS_TOGETHER);
  const questioned = stage.showsProgress && questions.some(({ player }) => !player || player === progress.player || player === progress.opponent);
  const [paused, typing] = [Boolean(modeOf(state)), !["watching", "starting"].includes(state.camera.status)];
  const welcome = !staged.length && { paused, typing, questioned: questions.length > 0 };
  update(byId("result"), [staged, welcome, Boolean(progress), offers, state.change_offers, state.keeping, state.players.length, may, me, questioned], () =>
    welcome ? welcomeView(welcome) : stage.showsProgress ? progressView(progress, questioned) : results(latest, offers, me),
  );
  const pictured = staged.map(({ id, status, dice, photos, bowl, earlier_bowls, player, opponent }) => [id, status, dice, photos, bowl, earlier_bowls, player, opponent]);
  update(byId("picture"), [pictured, may], () => staged.length > 0 && photos(staged, !stage.showsProgress && corrections()?.die));
  byId("question").hidden = !questions.length;
  update(byId("question"), questions, () => questions.length > 0 && questionView(questions));
  const { prompt, own, others, yours, throwsLeft, notices, claiming } = state;
  const question = questions.find(({ player }) => !me || !player || [me, own?.player, own?.opponent].includes(player))?.text;
  const dropped = state.recoverable.filter(({ recent }) => recent);
  update(byId("awaiting"), { prompt, own, others, yours, throwsLeft, notices, dropped, claiming, typing, question, paused }, awaitingView);
  const unnamed = !typing && state.next && !prompt.includes(state.next) && (!me || state.next !== me) && state.turns.some(({ after }) => after);
  const note = !question && ((!me && markerNote(state)) || (unnamed && `Next at the tray: ${state.next}.`));
  update(byId("turn"), [note, state.me_next], () => [note && h("p.notice", note), state.me_next && optionButton(state.me_next, "primary.changes")]);
  (byId("photograph") ?? byId("type")).classList.toggle("primary", typing);
  const alone = !stage.showsProgress && latest.length === 1 && latest[0].id;
  const brief = (roll) => h(`li.${roll.id === alone ? "staged" : ""}`, { "data-roll": roll.id }, button(briefView(roll), () => openRoll(roll.id), `brief.${roll.status}`));
  update(byId("recent"), [rolls, alone], () => rolls.map(brief));
  byId("cancel").hidden = !(cancellable(state).length || questions.length);
  byId("put-back").hidden = !state.recoverable.length;
  byId("undo").disabled = !state.undoable;
  byId("read-again").hidden = state.demo || state.camera.status !== "watching";
  announce(state);
}

/** The newest standing roll, with any others that landed in the same photo. */
function latestThrow(rolls) {
  const standing = rolls.filter((roll) => roll.status !== "void");
  const photo = (roll) => roll.photos?.at(-1)?.name;
  const together = standing.filter((roll, index) => index === 0 || (photo(roll) && photo(roll) === photo(standing[0])));
  return together.slice(0, SHOWN_TOGETHER).reverse();
}

/** A roll in progress and the last result share the stage: whichever changed last has it. */
function chooseStage(latest, waiting) {
  const result = latest.map(({ id, revision }) => `${id}.${revision}`).join();
  const progress = waiting ? JSON.stringify([waiting.player, waiting.dice, waiting.photos, waiting.prompt]) : null;
  let { showsProgress } = stage;
  if (result !== stage.result) showsProgress = false;
  if (progress !== stage.progress || latest.at(-1)?.status !== "resolved") showsProgress = true;
  stage = { result, progress, showsProgress: showsProgress && Boolean(waiting) };
}

function results(latest, offers, me) {
  const actions = (roll) => [
    offerButtons(station.state, roll),
    roll === latest.at(-1) && offers.map((offer) => checkOfferButton(offer, roll)),
    rethrowButtons(roll),
    waysBack(roll),
    revealButton(roll),
    !isHidden(roll) && button("Change…", () => openRoll(roll.id), "small.quiet.changes"),
  ];
  return mineFirst(me, latest).map((roll) => resultView(roll, corrections(), actions(roll)));
}

/** Fanfare is for rolls that arrived live, never for those fetched to catch up. */
function announce({ prompt, questions, notices }) {
  const standing = [...notices, questions[0]?.text ?? prompt];
  const arrived = news.slice(-SHOWN_TOGETHER);
  news = [];
  if (arrived.length || (announced !== null && String(standing) !== announced)) {
    fill(byId("announcer"), [...arrived.map(spoken), ...standing].map((line) => h("p", line)));
  }
  announced = String(standing);
  const fresh = arrived.filter((roll) => roll.revision === 1 || ["completed", "rethrown"].includes(roll.change));
  if (!fresh.length) return;
  fresh.forEach(sound);
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const headline of byId("result").querySelectorAll(".roll:not(.unfinished) .headline")) {
    headline.animate({ transform: ["scale(1.07)", "none"] }, { duration: 260, easing: "ease-out" });
  }
}
