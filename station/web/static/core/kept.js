// What must outlast this browser's own storage, which Safari clears after a week with no visit. The station keeps it too.

import { get, post } from "./api.js";
import { remembered } from "./dom.js";

const values = {};

export const kept = {
  get: (name) => values[name] ?? remembered.get(name),
  set(name, value) {
    values[name] = value;
    remembered.set(name, value);
    post("/api/kept", { [name]: value }).catch(() => null); // failing that, it lasts as long as the browser's copy
  },
};

/** Take the station's copies, and give it any that only this browser has. */
export async function loadKept() {
  const atStation = await get("/api/kept").catch(() => ({}));
  for (const [name, value] of Object.entries(atStation)) {
    const own = kept.get(name);
    const ownWins = own !== null && (value === null || name === "player"); // only this device chooses its seat
    if (!ownWins) values[name] = value;
    else if (own !== value) kept.set(name, own);
  }
}
