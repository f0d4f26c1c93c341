// The Setup page's backup. It is fetched rather than linked, so that a refusal is shown and not saved as the file.

import { complain } from "./api.js";
import { h } from "./dom.js";

const KEPT_MS = 60000; // for the browser to save it

export async function downloadBackup({ currentTarget: button }) {
  button.disabled = true;
  try {
    const response = await fetch("/api/backup").catch(() => null);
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
