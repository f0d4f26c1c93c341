// The Setup page's backups. One is fetched rather than linked, so that a refusal is shown and not saved as the file.

import { complain, get, tell, upload } from "../core/api.js";
import { button, byId, confirmThen, h, update } from "../core/dom.js";

const KEPT_MS = 60000; // for the browser to save it
const UPLOAD_MS = 3600000;

/** It holds secret rolls, so it takes the game master's key, which the station's owner can ask for. */
async function download(photos) {
  const { gm_token: key } = await get("/api/access/gm");
  const response = await fetch(`/api/backup?photos=${photos}`, { headers: { Authorization: `Bearer ${key}` } }).catch(() => null);
  if (response && !response.ok) throw new Error((await response.json()).error);
  const file = await response?.blob().catch(() => null);
  if (!file) throw new Error("The backup did not arrive whole. Check the connection and try again.");
  const href = URL.createObjectURL(file);
  h("a", { href, download: /filename="(.+)"/.exec(response.headers.get("Content-Disposition"))[1] }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** Either may take minutes, so the button that was pressed says so. Resolves to whether it worked. */
async function whileBusy(pressed, doing, work) {
  const label = pressed.textContent;
  Object.assign(pressed, { disabled: true, textContent: doing });
  const worked = await work().then(() => true, complain);
  Object.assign(pressed, { disabled: false, textContent: label });
  return Boolean(worked);
}

function offerToRestore({ target: chooser }) {
  const [file] = chooser.files;
  chooser.value = "";
  if (!file) return;
  async function restore() {
    const { rolls, photos } = await upload("/api/restore", file, UPLOAD_MS);
    tell(`Restored. Rolls: ${rolls}. Photos: ${photos}. The station is starting again.`);
  }
  const consequence = "It takes the place of the rolls, players, photos and taught dice that are here now. Those are kept aside on the station, and its settings stay as they are.";
  confirmThen(`Restore ${file.name}?`, consequence, "Restore", () => whileBusy(document.querySelector("dialog[open] .primary"), "Restoring…", restore));
}

function controls(owner) {
  if (!owner) return h("p.muted", "Backups are made and restored only on the station's own screen.");
  const photos = h("input", { type: "checkbox", checked: true });
  const chooser = h("input", { type: "file", accept: ".zip", hidden: true, onchange: offerToRestore });
  const save = ({ currentTarget }) => whileBusy(currentTarget, "Downloading…", () => download(photos.checked));
  return [
    h("label.tick", photos, "With the throws' photos"),
    h("div.row", button("Download a backup", save), button("Restore a backup…", () => chooser.click()), chooser),
  ];
}

export const showBackups = (access) => update(byId("backups"), Boolean(access.owner), controls);
