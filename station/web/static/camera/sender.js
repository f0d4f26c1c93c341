// Sends a video's frames to the station. A frame that cannot go at once is skipped, so none is ever queued.

const INTERVAL_MS = 1000 / 15;
const IN_FLIGHT = 3;
const LONG_SIDE_PX = 1280;
const TIMEOUT_MS = 3000;
const QUALITY = { best: 0.8, worst: 0.5, down: 0.03, up: 0.002 };
const RATE_OVER_MS = 3000;

export class Sender {
  #video;
  #query;
  #onReply;
  #canvas = document.createElement("canvas");
  #underWay = new Set();
  #dueMs = 0;
  #quality = QUALITY.best;
  #arrivals = [];
  #callback = null;

  /** `query()` gives a frame's parameters, or null to skip it. `onReply(status, reply)` has status 0 if none came. */
  constructor(video, query, onReply) {
    [this.#video, this.#query, this.#onReply] = [video, query, onReply];
  }

  /** Frames a second that have lately reached the station, or null while it is too soon to tell. */
  get rate() {
    const [first, last] = [this.#arrivals[0], this.#arrivals.at(-1)];
    return last - first >= RATE_OVER_MS ? (1000 * (this.#arrivals.length - 1)) / (last - first) : null;
  }

  start() {
    this.stop();
    // It is called only for a new picture. A timer would repeat a frozen one, and dice in mid-air would seem at rest.
    const onFrame = (now, { captureTime }) => {
      this.#callback = this.#video.requestVideoFrameCallback(onFrame);
      this.#consider(captureTime || now);
    };
    this.#callback = this.#video.requestVideoFrameCallback(onFrame);
  }

  /** Resolves once no frame is on its way. */
  stop() {
    if (this.#callback !== null) this.#video.cancelVideoFrameCallback(this.#callback);
    [this.#callback, this.#arrivals, this.#dueMs] = [null, [], 0];
    return Promise.all(this.#underWay);
  }

  #consider(capturedMs) {
    const query = this.#query();
    if (!query || capturedMs < this.#dueMs - INTERVAL_MS / 4) return;
    this.#dueMs = Math.max(this.#dueMs, capturedMs - INTERVAL_MS / 2) + INTERVAL_MS;
    // On a slow network, coarser pictures are better than fewer.
    const crowded = this.#underWay.size >= IN_FLIGHT;
    this.#quality = crowded ? Math.max(QUALITY.worst, this.#quality - QUALITY.down) : Math.min(QUALITY.best, this.#quality + QUALITY.up);
    if (crowded) return;
    const sending = this.#send({ ...query, ms: Math.round(performance.timeOrigin + capturedMs) }).finally(() => this.#underWay.delete(sending));
    this.#underWay.add(sending);
  }

  async #send(query) {
    const request = { method: "POST", body: this.#jpeg(), signal: AbortSignal.timeout?.(TIMEOUT_MS) };
    const response = await fetch(`/api/frames?${new URLSearchParams(query)}`, request).catch(() => null);
    const reply = await response?.json().catch(() => null);
    if (this.#callback === null) return;
    if (reply?.used) this.#arrivals.push(performance.now());
    while (this.#arrivals.at(-1) - this.#arrivals[1] >= RATE_OVER_MS) this.#arrivals.shift();
    this.#onReply(reply ? response.status : 0, reply, query);
  }

  #jpeg() {
    const [video, canvas] = [this.#video, this.#canvas];
    const scale = Math.min(1, LONG_SIDE_PX / Math.max(video.videoWidth, video.videoHeight));
    const [width, height] = [video.videoWidth, video.videoHeight].map((side) => Math.round(scale * side));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext("2d", { alpha: false }).drawImage(video, 0, 0, width, height);
    // `toBlob` waits for idle moments, and on a busy device takes four times as long.
    const text = atob(canvas.toDataURL("image/jpeg", this.#quality).split(",")[1]);
    return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  }
}
