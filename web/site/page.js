// The page's elements, and the cover that hides the game while it loads or after it stops.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no #${id}.`);
  return found;
}

export const canvas = element("game", HTMLCanvasElement);
const cover = element("cover", HTMLElement);
const status = element("status", HTMLElement);
const progress = element("progress", HTMLProgressElement);
const reload = element("reload", HTMLButtonElement);

reload.addEventListener("click", () => location.reload());

/** @returns {boolean} */
export function hasFailed() {
  return !reload.hidden;
}

/**
 * @param {string} words
 * @param {number} share From 0 to 1.
 */
export function showProgress(words, share) {
  if (hasFailed()) return;
  // A screen reader would read out every assignment.
  if (status.textContent !== words) status.textContent = words;
  progress.value = share;
}

export function showGame() {
  if (hasFailed()) return;
  cover.hidden = true;
  // In a frame, the keyboard is the outer page's until the player clicks.
  if (window === top) canvas.focus();
  performance.mark("first-frame");
}

/**
 * Only the first failure is shown, since the rest follow from it.
 * @param {string} words
 * @param {unknown} [cause]
 */
export function showFailure(words, cause = "") {
  if (hasFailed()) return;
  status.textContent = words;
  element("cause", HTMLElement).textContent = String(cause).slice(0, 400);
  [cover.hidden, progress.hidden, reload.hidden] = [false, true, false];
}
