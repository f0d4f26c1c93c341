// On its own Wi-Fi, the station shows two codes. It tells only its owner of that, and only while it is on.

import { h } from "../core/dom.js";
import { qrCode } from "./joining.js";

const wifiCode = () => h("img.qr", { src: "/api/setup/hotspot.svg", alt: "QR code: scan it with a phone to join the station's Wi-Fi" });

export const bothCodes = () => h("span.two-codes", wifiCode(), qrCode(), h("span", "1. Scan for Wi-Fi"), h("span", "2. Scan to join"));

export const aboutHotspot = ({ name, password }) =>
  h("p.muted", "The Wi-Fi is ", h("code", name), ", with the password ", h("code", password), ". It has no internet, so choose to stay connected, or turn mobile data off.");
