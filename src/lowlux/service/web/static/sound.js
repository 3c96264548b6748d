// The alarm tone. Browsers allow none until the page has been touched, so that is shown.

import { find } from "./page.js";

const TONES = { urgent: [880, 660, 880, 660], other: [520] };
const EVERY_MS = { urgent: 1500, other: 6000 };
const NOTE_S = 0.22;

const audio = new AudioContext();
let playedAt = -Infinity;

function showWhetherMuted() {
  find("#unmute").hidden = audio.state === "running";
}

/** `level` is "urgent", "other" or null. To be called every second or two. */
export function sound(level) {
  if (!level || audio.state !== "running" || performance.now() - playedAt < EVERY_MS[level]) return;
  playedAt = performance.now();
  TONES[level].forEach((frequency, index) => {
    const start = audio.currentTime + index * NOTE_S;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.4, start);
    volume.gain.linearRampToValueAtTime(0, start + NOTE_S);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + NOTE_S);
  });
}

audio.addEventListener("statechange", showWhetherMuted);
document.addEventListener("click", () => audio.resume());
showWhetherMuted();
