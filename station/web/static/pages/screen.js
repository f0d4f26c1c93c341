import { offerOnScreen } from "../camera/offer.js";
import { stayAwake } from "../core/awake.js";
import { button, byId, dialog, h, update } from "../core/dom.js";
import { qrCode } from "../setup/joining.js";
import { soundIsOn } from "../table/sound.js";
import { showTable } from "../table/table.js";

function access(rights) {
  const enlarge = () => dialog("Scan to join", () => [qrCode(), h("p.muted", "A television's link is under Setup.")]);
  byId("join").hidden = !rights.join_url;
  update(byId("join"), rights.join_url, (url) => url && button([qrCode(), h("span", "Scan to join")], enlarge, "quiet"));
  offerOnScreen();
}

// Nobody touches the table's screen during play, so a laptop would dim it.
stayAwake();

// It may be behind another window and still be wanted for its voice.
showTable({ access, state: offerOnScreen }, { evenHidden: soundIsOn });
