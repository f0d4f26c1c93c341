// A file is fetched rather than linked, so that a refusal is shown and not saved as the file.

import { complain } from "../core/api.js";
import { h } from "../core/dom.js";

const KEPT_MS = 60000; // for the browser to save it

export async function download(path, headers = {}) {
  const response = await fetch(path, { headers }).catch(() => null);
  if (response && !response.ok) throw new Error((await response.json()).error);
  const file = await response?.blob().catch(() => null);
  if (!file) throw new Error("The file did not arrive whole. Check the connection and try again.");
  const href = URL.createObjectURL(file);
  h("a", { href, download: /filename="(.+)"/.exec(response.headers.get("Content-Disposition"))[1] }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** The work may take minutes, so the button that was pressed says so. Resolves to whether it worked. */
export async function whileBusy(pressed, doing, work) {
  const label = pressed.textContent;
  Object.assign(pressed, { disabled: true, textContent: doing });
  const worked = await work().then(() => true, complain);
  Object.assign(pressed, { disabled: false, textContent: label });
  return Boolean(worked);
}
