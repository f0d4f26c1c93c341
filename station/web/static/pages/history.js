import { complain, get } from "../api.js";
import { corrections, openRoll } from "../corrections.js";
import { button, byId, h, update } from "../dom.js";
import { photos } from "../photo.js";
import { byline, changeTag, pieces, summaryLine } from "../result.js";
import { reloader } from "../reloader.js";
import { loadChoices, onSelection, selection } from "../selection.js";
import { follow, mayChange } from "../station.js";
import { clock, day } from "../words.js";

const PAGE = 20;

let pagesAbove = []; // the `before` of each page turned so far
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
  const last = { ...roll, photos: roll.photos.slice(-1) };
  return h(
    `li.card.${roll.status}`,
    { "data-roll": roll.id },
    h(
      "div.stack",
      byline(roll, changeTag(roll)),
      summaryLine(roll, "outcome"),
      pieces(roll, corrections()),
      h(
        "div.row.foot",
        h("span.muted.fine", `Roll ${roll.id} · ${day(roll.evening)}, ${clock(roll.time)}`),
        button("Details", () => openRoll(roll.id), "small.quiet", { "aria-label": `Details of roll ${roll.id}` }),
      ),
    ),
    photos([last]),
  );
}

async function turnTo(pages) {
  pagesAbove = pages;
  await reload();
  scrollTo(0, 0);
}

byId("older").onclick = () => turnTo([...pagesAbove, next]);
byId("newer").onclick = () => turnTo(pagesAbove.slice(0, -1));
onSelection(() => turnTo([]));
follow({ open: () => loadChoices().catch(complain), access: reload, roll: reload });
