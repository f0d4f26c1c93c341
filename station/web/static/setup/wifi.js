// The card for joining a Wi-Fi network.

import { get, post } from "../core/api.js";
import { byId, field, fill, form, h } from "../core/dom.js";
import { findingsList, showFindings } from "./findings.js";

const plain = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };
const connection = (link) => (link.hotspot ? "its own Wi-Fi" : link.wireless ? link.profile.replace(/^(dicestation: |netplan-wlan0-)/, "") : "a cable");

export function wifiCard() {
  const name = h("input", { ...plain, list: "networks", required: true, placeholder: "Pick one, or type its name" });
  const password = h("input", { ...plain, type: "password", autocomplete: "new-password" });
  const list = findingsList();
  list.id = "joining";
  async function join() {
    await post("/api/setup/wifi", { ssid: name.value, password: password.value });
    password.value = "";
    return [{ status: "note", text: `Joining ${name.value}. Move this device there too, and open the Set up link again. If it fails, the station comes back here within two minutes.` }];
  }
  const fields = [field("Network", name), h("datalist", { id: "networks" }), field("Its password", password), h("div.row", h("button.primary", "Join"))];
  return h("section.card", { "aria-label": "Wi-Fi" }, h("h2", "Wi-Fi"), h("p.muted", { id: "connections" }), form("stack", () => showFindings(list, "Joining…", join), fields), list);
}

export async function showWifi() {
  const { connections, nearby = [], attempt, error } = await get("/api/setup/wifi").catch(({ message }) => ({ error: message }));
  fill(byId("connections"), error ?? `The station is on ${connections.map(connection).join(" and ") || "no network"}.`);
  fill(byId("networks"), nearby.map(({ ssid }) => h("option", { value: ssid })));
  if (!attempt || attempt.status === "joining") return;
  const joined = attempt.status === "joined";
  const text = joined ? `Joined ${attempt.ssid}.` : `Could not join ${attempt.ssid}: ${attempt.reason}.`;
  showFindings(byId("joining"), "", async () => [{ status: joined ? "ok" : "fault", text }]);
}
