import { complain, get, send } from "../core/api.js";
import { face } from "../rolls/dice.js";
import { button, byId, h, singleTap, update } from "../core/dom.js";
import { reloader } from "../core/reloader.js";
import { offerBack } from "../table/recovery.js";
import { follow } from "../core/station.js";

const SOURCES = { correction: "from a correction", question: "from a question" };
const LEARNING_MS = 1500; // the station learns a face a moment after it is told

const reload = reloader(async () => {
  const { lessons } = await get("/api/lessons");
  byId("empty").hidden = lessons.length > 0;
  update(byId("lessons"), lessons, () => [...lessons].reverse().map(card));
}, complain);

function card(lesson) {
  const name = `${lesson.kind} showing ${face(lesson)}`;
  const forget = async () => (await send({ type: "forget-lesson", lesson: lesson.id })) && reload();
  return h(
    "li.card",
    h("img", { src: `/api/lessons/${encodeURIComponent(lesson.id)}.jpg`, alt: "", loading: "lazy" }),
    h("strong", name),
    h("span.muted.fine", SOURCES[lesson.source] ?? "from teaching"),
    button("Forget", singleTap(forget), "small.changes", { "aria-label": `Forget the ${name}` }),
  );
}

let timer;

function reloadSoon(state) {
  offerBack(state);
  clearTimeout(timer);
  timer = setTimeout(reload, LEARNING_MS);
}

follow({ open: reload, state: reloadSoon });
