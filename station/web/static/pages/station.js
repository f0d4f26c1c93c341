import { complain, get } from "../core/api.js";
import { byId, fill, update } from "../core/dom.js";
import { follow } from "../core/station.js";
import { doctorCard, ownerCard, powerCard } from "../setup/machine.js";
import { showSettings } from "../setup/settings.js";
import { showWifi, wifiCard } from "../setup/wifi.js";

const NOT_THE_OWNER = "Only the station's owner may do this. Use the station's own screen, or the Set up link on its card.";

/** It runs on each connection, and so after each restart. */
async function access({ owner }) {
  if (!owner) {
    fill(byId("about"), NOT_THE_OWNER);
    byId("settings").hidden = byId("machine").hidden = true;
    return;
  }
  const setup = await get("/api/setup").catch(complain);
  if (!setup) return;
  fill(byId("about"), `Version ${setup.version}. Saving restarts the station, which takes a few seconds and loses no roll.`);
  showSettings(byId("settings"), setup);
  update(byId("machine"), setup.own_machine, (own) => [powerCard(own), ownerCard(), own && wifiCard(), doctorCard()]);
  if (setup.own_machine) showWifi();
}

follow({ access });
