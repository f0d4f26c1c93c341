import { complain, get, send } from "../api.js";
import { face } from "../dice.js";
import { button, byId, h, singleTap, update } from "../dom.js";
import { reloader } from "../reloader.js";
import { offerBack } from "../recovery.js";
import { follow } from "../station.js";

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
