// The Setup page's backups.

import { get, tell, upload } from "../core/api.js";
import { button, byId, confirmThen, h, update } from "../core/dom.js";
import { download, whileBusy } from "./downloading.js";

const UPLOAD_MS = 3600000;

/** It holds secret rolls, so it takes the game master's key, which the station's owner can ask for. */
async function backUp(photos) {
  const { gm_token: key } = await get("/api/access/gm");
  await download(`/api/backup?photos=${photos}`, { Authorization: `Bearer ${key}` });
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
  const save = ({ currentTarget }) => whileBusy(currentTarget, "Downloading…", () => backUp(photos.checked));
  return [
    h("label.tick", photos, "With the throws' photos"),
    h("div.row", button("Download a backup", save), button("Restore a backup…", () => chooser.click()), chooser),
    h("p.muted.fine", "If your computer unzipped the backup, zip its folder again to restore it."),
  ];
}

export const showBackups = (access) => update(byId("backups"), Boolean(access.owner), controls);
