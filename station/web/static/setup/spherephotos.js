// Teaching a sphere from photos, for a table with no camera over its bowl. Each photo is one roll.

import { complain, tell, upload } from "../core/api.js";
import { button, fill, h } from "../core/dom.js";
import { shrunk } from "../table/photographing.js";

const UPLOAD_MS = 180000;

/** One button opens a phone's camera, and the other picks photos that were taken before. */
export function spherePhotoButtons() {
  const progress = h("p.muted", { role: "status" });
  const pickers = [picker("Take a photo", { capture: "environment" }), picker("Choose photos", { multiple: true })];

  function picker(label, attributes) {
    const input = h("input", { type: "file", accept: "image/*", hidden: true, onchange: () => sendAll(input), ...attributes });
    return [button(label, () => input.click()), input];
  }

  function setBusy(busy) {
    for (const [opener] of pickers) opener.disabled = busy;
  }

  async function sendAll(input) {
    const files = [...input.files];
    const faults = [];
    setBusy(true);
    tell("");
    for (const [index, file] of files.entries()) {
      fill(progress, `Reading photo ${index + 1} of ${files.length}…`);
      const photo = (await shrunk(file).catch(() => null)) ?? file;
      await upload("/api/sphere-photos", photo, UPLOAD_MS).catch((error) => faults.push({ file, error }));
    }
    input.value = "";
    setBusy(false);
    if (files.length === 1 && faults.length) complain(faults[0].error);
    fill(progress, files.length > 1 && faults.map(({ file, error }) => h("span", `${file.name}: ${error.message}`, h("br"))));
  }

  return [h("div.row", pickers), progress];
}
