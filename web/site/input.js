// Which events are the game's and which the browser's, and the levels that are handed in.

import { takeHeld } from "./held.js";
import { canvas, element, hasFailed } from "./page.js";

/** @typedef {{ kind: "file" | "link" | "name" | "pasted" | "typed" | import("./held.js").Work, text: string, bytes?: Uint8Array }} Incoming */

/** One byte past the game's limit on a file, so that it can refuse a larger one unread. */
const MOST_BYTES = 64 * 2 ** 20 + 1;
/** With Ctrl or Cmd, these are the editor's. The rest, such as pasting and reloading, stay the browser's. */
const EDITOR_SHORTCUTS = ["s", "o", "z", "y"];

/** @type {Incoming[]} */
export const incoming = [];

/** @param {FileList | null | undefined} files */
async function receiveFile(files) {
  const file = files?.[0];
  if (!file) return;
  // A folder cannot be read. With no bytes, the game says by name that it is no level.
  const buffer = await file.slice(0, MOST_BYTES).arrayBuffer().catch(() => new ArrayBuffer(0));
  incoming.push({ kind: "file", text: file.name, bytes: new Uint8Array(buffer) });
}

/** @param {DataTransfer | null} data */
function receiveTransfer(data) {
  if (data?.files.length) void receiveFile(data.files);
  else incoming.push({ kind: "pasted", text: data?.getData("text/plain") ?? "" });
}

function receiveFragment() {
  if (location.hash) incoming.push({ kind: "link", text: location.hash });
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
function belongsToGame(event) {
  if (event.ctrlKey || event.metaKey) return EDITOR_SHORTCUTS.includes(event.key.toLowerCase());
  // Shift+Tab is the keyboard's way out of the canvas.
  return !event.altKey && event.key !== "F12" && !(event.key === "Tab" && event.shiftKey);
}

/**
 * A Mac sends no key-up for a key that was pressed with Cmd, so the game would take it to be held for ever.
 * @param {KeyboardEvent} event
 */
function releaseIfWithCmd({ key, code, metaKey }) {
  if (metaKey && !["Meta", "Shift", "Control", "Alt"].includes(key)) {
    setTimeout(() => canvas.dispatchEvent(new KeyboardEvent("keyup", { key, code, metaKey })));
  }
}

/** Queues what the game should open first: the work that it had when it stopped, or else what the address names. */
export function receiveOpening() {
  const [held, name] = [takeHeld(), new URLSearchParams(location.search).get("level")];
  if (held) incoming.push(held);
  else if (name !== null && !location.hash) incoming.push({ kind: "name", text: name });
  else receiveFragment();
}

export function listen() {
  addEventListener("hashchange", receiveFragment);

  canvas.addEventListener("keydown", (event) => belongsToGame(event) && !hasFailed() && event.preventDefault());
  canvas.addEventListener("keydown", releaseIfWithCmd);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => event.preventDefault(), { passive: false });
  // The middle button would scroll the page, and on Linux paste.
  canvas.addEventListener("mousedown", (event) => event.button === 1 && event.preventDefault());
  canvas.addEventListener("mouseup", (event) => event.button === 1 && event.preventDefault());
  canvas.addEventListener("pointerdown", () => canvas.focus({ preventScroll: true }));

  addEventListener("paste", (event) => receiveTransfer(event.clipboardData));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    receiveTransfer(event.dataTransfer);
  });
  const picker = element("picker", HTMLInputElement);
  picker.addEventListener("change", () => {
    void receiveFile(picker.files);
    // So that the same file can be picked again.
    picker.value = "";
  });
}
