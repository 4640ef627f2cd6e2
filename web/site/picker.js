// Safari opens a file picker only during the player's own event, and the game hears of that event a frame later.
// So the game says beforehand which button and keys open the picker, and the page watches for them.

import { canvas, element } from "./page.js";

const picker = element("picker", HTMLInputElement);

/** @type {{ left: number, top: number, right: number, bottom: number, keys: string[] } | undefined} */
let offer;
let isPressed = false;

/**
 * The button's edges are in the canvas's own pixels.
 * @param {number} left
 * @param {number} top
 * @param {number} right
 * @param {number} bottom
 * @param {string} keys With spaces between them. `Control+` stands for Cmd too.
 */
export function offerPicker(left, top, right, bottom, keys) {
  offer = { left, top, right, bottom, keys: keys.split(" ") };
}

export function withdrawPicker() {
  offer = undefined;
}

/**
 * @param {PointerEvent} event
 * @returns {boolean}
 */
function isOnButton({ offsetX, offsetY }) {
  const density = canvas.width / canvas.clientWidth;
  const [x, y] = [offsetX * density, offsetY * density];
  return offer !== undefined && x >= offer.left && x < offer.right && y >= offer.top && y < offer.bottom;
}

canvas.addEventListener("pointerdown", (event) => (isPressed = isOnButton(event)));
canvas.addEventListener("pointerup", (event) => (isPressed &&= isOnButton(event)));
// A tap is followed by no click, since keyboard.js prevents that.
for (const type of ["click", "touchend"]) {
  canvas.addEventListener(type, () => {
    if (isPressed) picker.click();
    isPressed = false;
  });
}

canvas.addEventListener("keydown", ({ key, ctrlKey, metaKey, repeat }) => {
  const name = ctrlKey || metaKey ? `Control+${key.toLowerCase()}` : key.replace(" ", "Space");
  if (name && !repeat && offer?.keys.includes(name)) picker.click();
});
