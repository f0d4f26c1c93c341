// The QR code. The station gives it only to its own screen.

import { h } from "../core/dom.js";

let drawn = 0;

/** Each call loads the code afresh, since the token may have been renewed. */
export const qrCode = () => h("img.qr", { src: `/api/access/qr.svg?${Date.now()}-${drawn++}`, alt: "QR code: scan it with a phone to join" });
