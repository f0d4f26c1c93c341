// The Setup page's backup. It is fetched rather than linked, so that a refusal is shown and not saved as the file.

import { complain, get } from "../core/api.js";
import { h } from "../core/dom.js";

const KEPT_MS = 60000; // for the browser to save it

/** It holds secret rolls, so it takes the game master's key, which the station's own screen can ask for. */
export async function downloadBackup({ currentTarget: button }, key) {
  button.disabled = true;
  try {
    if (!key && (await get("/api/access")).owner) key = (await get("/api/access/gm")).gm_token;
    const headers = key ? { Authorization: `Bearer ${key}` } : {};
    const response = await fetch("/api/backup", { headers }).catch(() => null);
    if (!response) throw new Error("The station did not answer. Check the connection and try again.");
    if (!response.ok) throw new Error((await response.json()).error);
    const download = /filename="(.+)"/.exec(response.headers.get("Content-Disposition"))[1];
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  } catch (error) {
    complain(error);
  } finally {
    button.disabled = false;
  }
}
