// The device's camera: opening it, its lamp, and holding its focus, exposure and colour still.

const WANTED = { width: { ideal: 1280 }, height: { ideal: 720 }, frameRate: { ideal: 30 } };
/** Each automatic mode, with the settings that keep their present values when it is locked. */
const MODES = { focusMode: ["focusDistance"], exposureMode: ["exposureTime", "iso"], whiteBalanceMode: ["colorTemperature"] };
const TRIAL_MS = 1500;
const MOST_SPOILED_LOCKS = 2;

const FAULTS = {
  NotAllowedError: "The browser may not use the camera. Allow it in this site's settings, beside the address.",
  NotFoundError: "This device has no camera that the browser can use.",
  NotReadableError: "The camera is busy. Close the other app that is using it.",
};

export class Lens {
  #track;
  #lockedAt = null;
  #spoiledLocks = 0;

  /** The camera with this id, or else the rear one. Throws an Error whose message says what to do. */
  static async open(deviceId) {
    const which = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: { ideal: "environment" } };
    try {
      return new Lens(await navigator.mediaDevices.getUserMedia({ video: { ...WANTED, ...which } }));
    } catch (error) {
      if (deviceId && error.name !== "NotAllowedError") return Lens.open(null);
      throw new Error(FAULTS[error.name] ?? `The camera did not start: ${error.message}`, { cause: error });
    }
  }

  constructor(stream) {
    this.stream = stream;
    [this.#track] = stream.getVideoTracks();
  }

  get #capabilities() {
    return this.#track.getCapabilities?.() ?? {};
  }

  /** A muted camera gives black frames, or its last one again. */
  get isLive() {
    return this.#track.readyState === "live" && !this.#track.muted;
  }

  get hasLamp() {
    return [this.#capabilities.torch].flat().includes(true);
  }

  /** The id of the device's next camera, or null if it has only this one. */
  async nextDevice() {
    const ids = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput").map(({ deviceId }) => deviceId);
    return ids.length > 1 ? ids[(ids.indexOf(this.#track.getSettings().deviceId) + 1) % ids.length] : null;
  }

  switchLamp(torch) {
    this.#lock(false);
    return this.#apply([{ torch }]);
  }

  /** Lock once the picture has settled, or a hand would set it hunting. Let go if the phone moves or the light fails. */
  follow(settled) {
    if (settled === (this.#lockedAt !== null) || this.#spoiledLocks >= MOST_SPOILED_LOCKS) return;
    // A phone that does not keep its values when locked would flash dark again and again.
    if (!settled && Date.now() - this.#lockedAt < TRIAL_MS) this.#spoiledLocks += 1;
    this.#lock(settled);
  }

  close() {
    this.#track.stop();
  }

  #lock(locked) {
    this.#lockedAt = locked ? Date.now() : null;
    const [mode, now] = [locked ? "manual" : "continuous", this.#track.getSettings()];
    const kept = (names) => Object.fromEntries(names.filter((name) => locked && now[name] > 0).map((name) => [name, now[name]]));
    const offered = Object.entries(MODES).filter(([name]) => this.#capabilities[name]?.includes(mode));
    if (offered.length) this.#apply(offered.map(([name, values]) => ({ [name]: mode, ...kept(values) })));
  }

  /** A camera that refuses stays as it was, and play goes on. */
  #apply(advanced) {
    return this.#track.applyConstraints({ advanced }).catch(() => {});
  }
}
