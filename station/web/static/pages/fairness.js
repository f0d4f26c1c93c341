import { complain, get } from "../core/api.js";
import { dieShape, face } from "../rolls/dice.js";
import { byId, h, update } from "../core/dom.js";
import { reloader } from "../core/reloader.js";
import { keptCurrent, onSelection, selection } from "../rolls/selection.js";
import { follow } from "../core/station.js";
import { capital, counted, percent } from "../core/words.js";

const reload = reloader(async () => {
  const { dice } = await get(`/api/fairness?${selection()}`);
  update(byId("reports"), dice, () => (dice.length ? dice.map(report) : h("p.empty", "Too few to tell: the camera has read no such dice yet.")));
}, complain);

function judgement({ verdict, count, needed, chi_squared, degrees, p }) {
  if (verdict === "too few") return ["even", "Too few to tell", `The test needs at least ${needed}; throw ${needed - count} more.`];
  const test = `Chi-squared ${chi_squared.toFixed(1)} with ${degrees} degrees of freedom, p ${p < 0.001 ? "< 0.001" : `= ${p.toFixed(3)}`}.`;
  const meaning = `Fair dice are at least this uneven ${percent(p)} of the time.`;
  return verdict === "even" ? ["good", "No sign of bias", `${test} ${meaning}`] : ["bad", "Uneven", `${test} ${meaning} Misreads can cause that too.`];
}

function report(die) {
  const [tone, verdict, explanation] = judgement(die);
  const top = Math.max(...die.faces.map(({ interval }) => interval[1]));
  const height = (share) => `${(100 * share) / top}%`;
  const column = ({ value, count, interval: [low, high] }) => {
    const name = face({ kind: die.kind, value });
    const label = `${name}: ${counted(count, "time")}, between ${percent(low)} and ${percent(high)}`;
    const style = { "--share": height(count / die.count), "--low": height(low), "--high": height(high), "--fair": height(1 / die.faces.length) };
    return h(
      "li",
      { title: label },
      h("span.unseen", label),
      h("span.plot", { style }, h("span.share"), h("span.whisker"), h("span.fair")),
      h("strong", { "aria-hidden": "true" }, name),
      h("span.muted.fine", { "aria-hidden": "true" }, count),
    );
  };
  const title = `${[die.colour && capital(die.colour), die.kind].filter(Boolean).join(" ")}: ${die.count.toLocaleString("en")} read`;
  return h(
    "section.card",
    h("div.heading", dieShape(die, ""), h("h2", title), h(`span.verdict.${tone}`, verdict)),
    h("ul.face-counts", die.faces.map(column)),
    h("p.muted", explanation),
  );
}

onSelection(reload);
follow(keptCurrent(reload));
