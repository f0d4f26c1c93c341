// Photograph my dice. A file input opens the phone's camera, since a page on plain HTTP may not open it by itself.

import { complain, tell, upload } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { station, turnOf } from "../core/station.js";

const LONG_SIDE_PX = 2000; // as the station reads it
const LONGEST_STEP = 2.1;
const QUALITY = 0.9;
const UPLOAD_MS = 120000;
const LABEL = "Photograph my dice";
const ARRIVED = "Your photo has arrived. Only the game master sees it.";

/** The picture the right way up and no larger than is read. Drawing it afresh leaves its location and notes behind. */
export async function shrunk(file) {
  const picture = await createImageBitmap(file);
  const scale = Math.min(1, LONG_SIDE_PX / Math.max(picture.width, picture.height));
  const [width, height] = [scale * picture.width, scale * picture.height];
  // Firefox has no `imageSmoothingQuality`. It blends two pixels each way, and a longer step would skip the rest.
  let halved = picture;
  while (halved.width > LONGEST_STEP * width) halved = redrawn(halved, halved.width / 2, halved.height / 2);
  const canvas = redrawn(halved, width, height);
  picture.close();
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
}

function redrawn(picture, width, height) {
  const canvas = h("canvas", { width: Math.round(width), height: Math.round(height) });
  const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high", fillStyle: "gray" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas;
}

/** Nothing on the page changes while the game master is asked about a secret photo. */
const goesUnseen = (player) => station.state.awaiting[turnOf(station.state, player).awaiting]?.secret && !station.access?.game_master;

/** The button and its input. `player()` gives the name that a photo is sent under, or null. */
export function photoButton(player) {
  const input = h("input", { type: "file", accept: "image/*", capture: "environment", hidden: true, onchange: sendPhoto });
  const opener = button(LABEL, () => input.click(), "", { id: "photograph" });

  async function sendPhoto() {
    const [file] = input.files;
    if (!file) return;
    opener.disabled = true;
    fill(opener, "Reading…");
    tell("");
    try {
      // A browser that cannot open the file, as most cannot a HEIC, leaves it to the station.
      const photo = (await shrunk(file).catch(() => null)) ?? file;
      const unseen = goesUnseen(player());
      await upload(`/api/photos?${new URLSearchParams(player() ? { player: player() } : {})}`, photo, UPLOAD_MS);
      if (unseen) tell(ARRIVED);
    } catch (error) {
      complain(error);
    } finally {
      input.value = ""; // or choosing the same file again would do nothing, and say nothing
      opener.disabled = false;
      fill(opener, LABEL);
    }
  }

  return [opener, input];
}
