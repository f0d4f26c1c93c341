// Anyone at the table's screen can show the game master's code, so the game master is told each time.

import { button, byId, fill, h, remembered } from "../core/dom.js";
import { justScanned } from "../core/key.js";
import { alsoHear } from "../core/stream.js";

const WHEN = { weekday: "long", hour: "numeric", minute: "2-digit" };

// What has been noticed is kept in this browser: whoever was shown the key could clear it at the station.
let noticed = remembered.get("key-shown");
let ownShowing = justScanned;

function notice(time) {
  noticed = time;
  remembered.set("key-shown", time);
  fill(byId("key-shown"));
}

function show({ time }) {
  if (ownShowing) notice(time);
  ownShowing = false;
  if (!time || time === noticed) return;
  const text = `The game master's code was shown in Setup on ${new Date(time).toLocaleString("en-GB", WHEN)}. If that was not you, renew the key there.`;
  const dismiss = button("Dismiss", () => notice(time), "small");
  fill(byId("key-shown"), h("div.banner.row.for", h("span", text), dismiss));
}

export const announceShowings = () => alsoHear("key-shown", show);
