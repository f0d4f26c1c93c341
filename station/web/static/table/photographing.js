// Photograph my dice. A file input opens the phone's camera, since a page on plain HTTP may not open it by itself.

import { complain, tell, upload } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";

const LONG_SIDE_PX = 2000; // as the station reads it
const QUALITY = 0.9;
const UPLOAD_MS = 120000;
const LABEL = "Photograph my dice";

/** The picture the right way up and no larger than is read. Drawing it afresh leaves its location and notes behind. */
async function shrunk(file) {
  const picture = await createImageBitmap(file);
  const scale = Math.min(1, LONG_SIDE_PX / Math.max(picture.width, picture.height));
  const canvas = h("canvas", { width: Math.round(scale * picture.width), height: Math.round(scale * picture.height) });
  const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high", fillStyle: "gray" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  picture.close();
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
}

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
      await upload(`/api/photos?${new URLSearchParams(player() ? { player: player() } : {})}`, photo, UPLOAD_MS);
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
