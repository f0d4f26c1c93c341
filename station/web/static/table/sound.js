// An optional chime and spoken result, for news only.

import { remembered } from "../core/dom.js";
import { spoken, verdict } from "../core/words.js";

const MODES = { off: "Sound off", chime: "Chime", speech: "Chime and voice" };
const NOTES_HZ = { good: [523, 659, 784], bad: [392, 311], even: [587, 587], plain: [659, 880] };

let mode = MODES[remembered.get("sound")] ? remembered.get("sound") : "off";
let audio;

/** Make a button step through the modes. */
export function soundSwitch(button) {
  const modes = Object.keys(MODES).filter((each) => each !== "speech" || "speechSynthesis" in window);
  button.textContent = MODES[mode];
  button.addEventListener("click", () => {
    mode = modes[(modes.indexOf(mode) + 1) % modes.length];
    remembered.set("sound", mode);
    button.textContent = MODES[mode];
    if (mode !== "off") chime("plain");
  });
}

export const soundIsOn = () => mode !== "off";

export function setSound(chosen) {
  mode = MODES[chosen] ? chosen : "off";
}

export function sound(roll) {
  if (roll.secret) roll = { summary: "Secret roll" }; // the game master's device is heard by the whole table
  if (mode !== "off") chime(verdict(roll)?.tone ?? "plain");
  if (mode === "speech") speak(spoken(roll));
}

function chime(tone) {
  audio ??= new AudioContext();
  if (audio.state !== "running") {
    audio.resume();
    // Until the page is tapped, notes would queue up and all sound at once.
    if (navigator.userActivation && !navigator.userActivation.hasBeenActive) return;
  }
  NOTES_HZ[tone].forEach((frequency, index) => {
    const start = audio.currentTime + 0.11 * index;
    const [note, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio, { gain: 0 })];
    volume.gain.setValueAtTime(0.18, start);
    volume.gain.exponentialRampToValueAtTime(0.001, start + 0.45);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + 0.5);
  });
}

function speak(text) {
  const speech = new SpeechSynthesisUtterance(text);
  speech.lang = "en";
  // Some voices are on the internet, and would be sent the players' names.
  const local = speechSynthesis.getVoices().find((voice) => voice.localService && voice.lang.startsWith("en"));
  if (local) speech.voice = local;
  speechSynthesis.speak(speech);
}
