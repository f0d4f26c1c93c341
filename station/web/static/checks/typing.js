// Typing dice or a bowl: how a remote player joins, and how play goes on without a camera.

import { send } from "../core/api.js";
import { answerByHand, typedBowl } from "../rolls/bowleditor.js";
import { KINDS, describeDie, dieShape, keypad, tabs } from "../rolls/dice.js";
import { button, dialog, field, fill, h, remembered, select } from "../core/dom.js";
import { playerNames, playerOptions, station, turnOf, whileShown } from "../core/station.js";
import { shieldLastTap } from "../core/taps.js";
import { asking, what, who } from "../core/words.js";

/** With `forCreatures`, the dice are a creature's while one is awaited, unless someone else is picked. */
export function typeDice(player, forCreatures = false) {
  const creatures = () => forCreatures && station.state.creature_turn;
  const { key } = creatures() || turnOf(station.state, player ?? null);
  const asked = station.state.questions.find(({ draft }) => draft?.to === key && (!player || !draft.player || [draft.player, draft.opponent].includes(player)));
  if (asked) return answerByHand(asked); // which keeps its photo, and what was made out in it
  dialog("Type dice", (close) => {
    const content = h("div.stack");
    const playerList = select(playerOptions(creatures() ? "The creatures" : "Anyone"), player ?? "", { onchange: () => show() });
    const turnNow = () => (!playerList.value && creatures()) || turnOf(station.state, playerList.value || null);
    let shown;

    function show(plain = false) {
      const turn = turnNow();
      const waiting = plain ? null : station.state.awaiting[turn.awaiting];
      const sent = async (command) => (await send(command)) && close();
      // The dice go to the roll that this dialog shows, or are refused.
      const answer = (fields) => sent({ type: "answer", player: turn.player, to: plain ? "plain" : turn.key, ...fields });
      const entry = () => {
        if (!waiting) return dicePad([], answer);
        if (!turn.needs) return h("p.muted", "Your dice are in. It is the other side's turn.");
        if (turn.needs.type === "bowl") return typedBowl(waiting, turn.needs.spheres, (bowl) => answer({ answer: bowl }));
        if (turn.needs.type === "choice") return h("div.options", turn.options.map(({ label, command }) => button(label, () => sent(command))));
        return [!turn.yours && !turn.after && h("p.muted", "These are the other side's dice."), dicePad(turn.missing, answer, waiting.extra_dice && !waiting.begun)];
      };
      const heading = waiting && h("div", h("p", h("strong", asking(turn.own_prompt, waiting))), h("p.muted.fine", [who(waiting), what(waiting)].filter(Boolean).join(" · ")));
      fill(content, heading && h("div.row.for", heading, button("Plain roll", () => show(true), "small.quiet")), entry());
      shown = plain ? null : JSON.stringify(turn);
    }

    // It follows the table until something has been typed.
    whileShown(content, () => shown && shown !== JSON.stringify(turnNow()) && !content.querySelector(".typed .die, .bowl-editor") && show());
    show();
    return [!player && playerNames().length > 0 && field("Whose dice", playerList), content];
  });
}

/** With `takesExtra`, more dice can be typed once the groups are full. */
function dicePad(groups, answer, takesExtra = false) {
  const pad = h("div.stack");
  const typed = [];
  const left = (index) => groups[index].count - typed.filter(({ group }) => group === index).length;
  const unfilled = () => groups.findIndex((_, index) => left(index) > 0);
  let group = 0;
  let extra = false;
  const anyDice = () => !groups.length || extra;
  let kind = remembered.get("kind") ?? "d6";

  const units = () => [...groups, ...typed.map(({ die }) => die)].some((each) => each.kind === "d%");
  const takesFate = () => groups[group]?.fate > typed.filter(({ die }) => die.kind === "dF").length;

  function add(value, ownKind = groups[group]?.kind) {
    if (!anyDice()) {
      const colour = groups[group].colour?.startsWith("not ") ? "other" : groups[group].colour;
      typed.push({ group, die: { value, kind: ownKind, ...(colour && { colour }) } });
      if (!left(group)) group = unfilled();
    } else typed.push({ die: { value, kind } });
    show();
    if (group >= 0 || extra) return;
    shieldLastTap(); // the keypad has gone from under the finger
    pad.querySelector(".primary").focus();
  }

  function takeBack(index) {
    group = typed.splice(index, 1)[0].group ?? group;
    extra &&= group < 0;
    show();
  }

  function choose(value) {
    if (!anyDice()) group = value;
    else remembered.set("kind", (kind = value));
    show();
  }

  function addExtra() {
    [extra, kind] = [true, groups[0].kind];
    show();
  }

  function show() {
    const open = groups.flatMap((each, index) => (left(index) ? [[index, [each.colour, each.kind].filter(Boolean).join(" ")]] : []));
    const part = open.length > 0 && typed.length > 0;
    const chip = ({ die }, index) => button(dieShape({ ...die, units: die.kind === "d10" && units() }), () => takeBack(index), "die", { "aria-label": `Take back the ${describeDie(die)}` });
    const submit = () => answer({ answer: typed.map(({ die }) => die), part });
    fill(
      pad,
      !anyDice() ? groups.length > 1 && open.length > 0 && tabs("Which die", open, group, choose) : tabs("Kind of die", KINDS, kind, choose),
      !extra && takesFate() && keypad("dF", (value) => add(value, "dF")),
      (group >= 0 || extra) && keypad(anyDice() ? kind : groups[group].kind, add, undefined, units()),
      h("div.dice.typed", { role: "status" }, typed.length ? typed.map(chip) : h("span.muted", "Tap what each die shows.")),
      takesExtra && group < 0 && !extra && h("div.row", button("I threw more dice", addExtra, "small.quiet")),
      button(part ? "Send these so far" : "Send", submit, "primary.submit", { disabled: !typed.length }),
    );
  }
  show();
  return pad;
}
