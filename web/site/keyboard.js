// A phone shows its keyboard only for a real text field, so an unseen one takes the typing for the game's fields.

import { incoming } from "./input.js";
import { canvas, element } from "./page.js";

/** Kept in the field, since an empty one reports no Backspace. */
const PADDING = " ".repeat(100);

const field = element("keyboard", HTMLInputElement);
let isWanted = false;
let isByTouch = false;
let typed = PADDING;

function show() {
  if (!isWanted || !isByTouch) return;
  field.value = typed = PADDING;
  field.focus({ preventScroll: true });
  field.setSelectionRange(typed.length, typed.length);
}

/** @param {boolean} wanted Whether one of the game's text fields has the focus. */
export function wantKeyboard(wanted) {
  if (wanted === isWanted) return;
  isWanted = wanted;
  if (wanted) show();
  else if (document.activeElement === field) canvas.focus();
}

canvas.addEventListener("pointerdown", (event) => (isByTouch = event.pointerType !== "mouse"));
// Safari opens the keyboard only during a touch. The click that would follow would take the focus back.
canvas.addEventListener("touchend", (event) => {
  event.preventDefault();
  show();
});

// Keyboards rewrite whole words, so the change is sent as backspaces and then text.
field.addEventListener("input", () => {
  const [before, after] = [[...typed], [...field.value]];
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  incoming.push({ kind: "typed", text: "\b".repeat(before.length - same) + after.slice(same).join("") });
  typed = field.value;
});
field.addEventListener("keydown", (event) => event.key === "Enter" && incoming.push({ kind: "typed", text: "\n" }));
field.addEventListener("paste", (event) => event.stopPropagation());
