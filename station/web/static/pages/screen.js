import { button, byId, dialog, h, update } from "../core/dom.js";
import { qrCode } from "../setup/joining.js";
import { soundIsOn } from "../table/sound.js";
import { showTable } from "../table/table.js";

function access(rights) {
  const enlarge = () => dialog("Scan to join", () => [qrCode(), h("p.muted", "A television's link is under Setup.")]);
  byId("join").hidden = !rights.join_url;
  update(byId("join"), rights.join_url, (url) => url && button([qrCode(), h("span", "Scan to join")], enlarge, "quiet"));
}

// Nobody touches the table's screen during play, so a laptop would dim it. Browsers allow this only on loopback or HTTPS.
const stayAwake = () => navigator.wakeLock?.request("screen").catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
stayAwake();

// It may be behind another window and still be wanted for its voice.
showTable({ access }, { evenHidden: soundIsOn });
