// The code to join the station's own Wi-Fi. The station gives it only to its owner, and only while that is on.

import { h } from "../core/dom.js";

export const hotspotCode = () => h("img.qr", { src: "/api/setup/hotspot.svg", alt: "QR code: scan it with a phone to join the station's Wi-Fi" });

export const hotspotSteps = ({ name, password }) => [
  h("h3", "First, join the station's Wi-Fi"),
  hotspotCode(),
  h("p.muted", h("code", name), ", with the password ", h("code", password), ". It has no internet, so choose to stay connected, or turn mobile data off."),
  h("h3", "Then, join the table"),
];
