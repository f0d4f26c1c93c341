import { complain, get } from "../core/api.js";
import { corrections, openRoll } from "../rolls/corrections.js";
import { button, byId, h, update } from "../core/dom.js";
import { photos } from "../rolls/photo.js";
import { summaryLine } from "../rolls/headline.js";
import { byline, changeTag, pieces } from "../rolls/result.js";
import { showRecoverable, waysBack } from "../table/recovery.js";
import { reloader } from "../core/reloader.js";
import { keptCurrent, onSelection, selection } from "../rolls/selection.js";
import { follow, mayChange } from "../core/station.js";
import { moment } from "../core/words.js";

const PAGE = 20;

// The `before` of each page turned so far. The last is in the address, to be shared; all of them outlast a reload.
let pagesAbove = history.state?.pagesAbove ?? new URLSearchParams(location.search).getAll("before");
let next = null;

const reload = reloader(async () => {
  const query = selection();
  for (const format of ["csv", "jsonl"]) byId(format).href = `/api/export.${format}?${query}`;
  query.set("limit", PAGE);
  if (pagesAbove.length) query.set("before", pagesAbove.at(-1));
  const page = await get(`/api/rolls?${query}`);
  next = page.next;
  byId("older").disabled = next === null;
  byId("newer").disabled = !pagesAbove.length;
  byId("empty").hidden = page.rolls.length > 0;
  update(byId("rolls"), [page.rolls, mayChange()], () => page.rolls.map(row));
}, complain);

function row(roll) {
  const thumbnail = photos([roll]);
  thumbnail?.addEventListener("click", () => openRoll(roll.id));
  return h(
    `li.card.${roll.status}`,
    { "data-roll": roll.id },
    h(
      "div.stack",
      byline(roll, changeTag(roll)),
      summaryLine(roll, "outcome"),
      pieces(roll, corrections()),
      roll.status !== "resolved" && h("div.row.tight", waysBack(roll)),
      button(`Roll ${roll.id} · ${moment(roll.time)} ›`, () => openRoll(roll.id), "small.quiet.foot", { title: "Details" }),
    ),
    thumbnail,
  );
}

async function turnTo(pages) {
  pagesAbove = pages;
  const query = selection();
  if (pages.length) query.set("before", pages.at(-1));
  history.replaceState({ pagesAbove }, "", `?${query}`);
  await reload();
  scrollTo(0, 0);
}

byId("older").onclick = () => next !== pagesAbove.at(-1) && turnTo([...pagesAbove, next]);
byId("put-back").onclick = showRecoverable;
byId("newer").onclick = () => turnTo(pagesAbove.slice(0, -1));
onSelection(() => turnTo([]));
follow({ ...keptCurrent(reload), access: reload });
