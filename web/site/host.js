// What the game asks of the browser. `src/platform/browser.rs` is the other half.

import { saveHeld } from "./held.js";
import { incoming } from "./input.js";
import { canvas, element, showFailure } from "./page.js";

export { hold } from "./held.js";
export { wantKeyboard } from "./keyboard.js";
export { showGame as started } from "./page.js";
export { offerPicker, withdrawPicker } from "./picker.js";

/** Other pages on the host share the storage. */
const KEY_PREFIX = "escort/";

/** @type {Promise<unknown> | undefined} */
let persistence;

/** @param {unknown} cause */
export function stopped(cause) {
  saveHeld();
  showFailure("The game has stopped. Reload the page, and your plan or draft will be there.", cause);
}

/** @returns {import("./input.js").Incoming | undefined} */
export function nextIncoming() {
  return incoming.shift();
}

/** @returns {string} */
export function address() {
  return location.origin + location.pathname;
}

/** @returns {boolean} */
export function hasTouchScreen() {
  return matchMedia("(pointer: coarse)").matches;
}

/** @returns {number} The seconds since the start of 1970. */
export function now() {
  return Date.now() / 1000;
}

/** @param {string} title */
export function setTitle(title) {
  document.title = title;
}

/** @param {string} words */
export function announce(words) {
  element("notice", HTMLElement).textContent = words;
}

/**
 * Throws words for the player.
 * @template T
 * @param {(storage: Storage) => T} act
 * @returns {T}
 */
function withStorage(act) {
  try {
    return act(localStorage);
  } catch (error) {
    const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
    throw isFull ? "the browser's storage is full" : "the browser denies this page its storage";
  }
}

/**
 * @param {string} name
 * @returns {string | null}
 */
export function readStored(name) {
  return withStorage((storage) => storage.getItem(KEY_PREFIX + name));
}

/**
 * @param {string} name
 * @param {string} [text] With none, it is removed.
 */
export function writeStored(name, text) {
  const key = KEY_PREFIX + name;
  withStorage((storage) => (text === undefined ? storage.removeItem(key) : storage.setItem(key, text)));
  // Otherwise a browser may clear the storage when it is short of room, or after some days away.
  persistence ??= navigator.storage?.persist?.().catch(console.warn);
}

/** @returns {string[]} */
export function storedNames() {
  const keys = withStorage((storage) => Object.keys(storage));
  return keys.filter((key) => key.startsWith(KEY_PREFIX)).map((key) => key.slice(KEY_PREFIX.length));
}

/**
 * Buttons act when a finger lands, but a browser grants the clipboard and a full screen only when it lifts.
 * @param {() => unknown} act
 */
function whenAllowed(act) {
  if (navigator.userActivation?.isActive === false) addEventListener("pointerup", act, { once: true });
  else act();
}

/** @param {string} text */
export function copy(text) {
  whenAllowed(async () => {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // Plain HTTP has no clipboard, and a frame may be denied it.
      const field = element("copied", HTMLInputElement);
      field.value = text;
      element("copy", HTMLDialogElement).showModal();
      field.select();
    }
  });
}

export function switchFullScreen() {
  whenAllowed(async () => {
    try {
      await (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
    } catch {
      element("cramped", HTMLDialogElement).showModal();
    }
  });
}

/**
 * @param {string} name
 * @param {Uint8Array} bytes A view of the game's memory, good only during the call.
 */
export function download(name, bytes) {
  // As text/plain it would be given the extension .txt.
  const href = URL.createObjectURL(new Blob([bytes.slice()], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {AudioContext | undefined} */
let audio;
/** @type {{ wav?: ArrayBuffer, gain?: GainNode, volume: number }} */
const music = { volume: 0 };

// A browser allows sound only in answer to input.
for (const type of ["pointerdown", "pointerup", "keydown"]) {
  canvas.addEventListener(type, () => {
    (audio ??= new AudioContext()).resume().catch(console.warn);
    keepMusic();
  });
}

/**
 * @param {AudioContext} context
 * @param {ArrayBuffer} wav
 * @param {GainNode} gain
 * @param {boolean} loop
 */
function start(context, wav, gain, loop) {
  context.decodeAudioData(wav).then((buffer) => {
    const source = new AudioBufferSourceNode(context, { buffer, loop });
    source.connect(gain).connect(context.destination);
    source.start();
  }, console.warn);
}

/**
 * @param {Uint8Array} wav A view of the game's memory, good only during the call.
 * @param {number} volume
 */
export function play(wav, volume) {
  if (audio) start(audio, wav.slice().buffer, new GainNode(audio, { gain: volume }), false);
}

/**
 * Loops the music from the first input on, or changes its volume.
 * @param {Uint8Array} wav As for `play`.
 * @param {number} volume
 */
export function playMusic(wav, volume) {
  music.wav ??= wav.slice().buffer;
  music.volume = volume;
  keepMusic();
}

function keepMusic() {
  if (!audio || !music.wav) return;
  if (!music.gain) start(audio, music.wav, (music.gain = new GainNode(audio)), true);
  music.gain.gain.value = music.volume;
}
