import { offerOnScreen } from "../camera/offer.js";
import { stayAwake } from "../core/awake.js";
import { button, byId, dialog, h, update } from "../core/dom.js";
import { mayChange } from "../core/station.js";
import { aboutHotspot, bothCodes } from "../setup/hotspot.js";
import { qrCode } from "../setup/joining.js";
import { boardView, followMarker, updateBoards } from "../table/boards.js";
import { counterStrip } from "../table/counters.js";
import { soundIsOn } from "../table/sound.js";
import { showTable } from "../table/table.js";

const BOARDS_SHOWN = 2;
const COUNTERS_WITH_BUTTONS = 12;
const FITS = [1, 0.9, 0.8, 0.7, 0.6];

const fitted = new Map(); // for each element, what it held and how high it was when it was last fitted

/** Nobody scrolls the table's screen, so the counters and a long working are shrunk until they fit. */
function fit() {
  for (const element of [byId("counters"), byId("result")]) {
    const { held, height } = fitted.get(element) ?? {};
    if (held === element.firstChild && height === element.clientHeight) continue;
    for (const scale of FITS) {
      element.style.setProperty("--fit", scale);
      if (element.scrollHeight <= element.clientHeight + 1) break;
    }
    fitted.set(element, { held: element.firstChild, height: element.clientHeight });
  }
}

function refit() {
  fitted.clear();
  fit();
  document.querySelectorAll(".board ol").forEach(followMarker);
}

function draw(state) {
  offerOnScreen();
  update(byId("counters"), [state.counters, mayChange()], () => counterStrip(state));
  byId("counters").classList.toggle("many", state.counters.filter(({ in_play }) => in_play).length > COUNTERS_WITH_BUTTONS);
  updateBoards(byId("boards"), state.boards.slice(0, BOARDS_SHOWN), (boards) => boards.map((board) => boardView(board)));
  fit();
}

function access(rights) {
  const enlarge = () => dialog("Scan to join", () => [rights.hotspot ? [bothCodes(), aboutHotspot(rights.hotspot)] : qrCode(), h("p.muted", "A television's link is under Setup.")]);
  byId("join").hidden = !rights.join_url;
  const codes = () => (rights.hotspot ? bothCodes() : [qrCode(), h("span", "Scan to join")]);
  update(byId("join"), [rights.join_url, rights.hotspot], ([url]) => url && button(codes(), enlarge, "quiet"));
  offerOnScreen();
}

// Nobody touches the table's screen during play, so a laptop would dim it.
stayAwake();

addEventListener("resize", refit);
document.fonts.addEventListener("loadingdone", refit);
byId("result").addEventListener("toggle", refit, true);

// It may be behind another window and still be wanted for its voice.
showTable({ access, draw }, { evenHidden: soundIsOn });
