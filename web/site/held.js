// The plan or draft in hand, carried over a reload after the game has stopped. The tab's history holds it, since
// that works where storage is denied.

/** @typedef {"plan" | "draft"} Work */

/** @type {Partial<Record<Work, string>>} */
const held = {};

/**
 * @param {Work} work
 * @param {string | undefined} text
 */
export function hold(work, text) {
  held[work] = text;
}

export function saveHeld() {
  try {
    history.replaceState({ version: 1, held }, "");
  } catch (error) {
    // It is too large. The failure must still be shown.
    console.warn(error);
  }
}

/**
 * What the page held when it last stopped. It is given once, so that a level which stops the game cannot do so for ever.
 * @returns {{ kind: Work, text: string } | undefined}
 */
export function takeHeld() {
  const { draft, plan } = history.state?.version === 1 ? history.state.held : { draft: undefined, plan: undefined };
  if (history.state) history.replaceState(null, "");
  return draft ? { kind: "draft", text: draft } : plan && { kind: "plan", text: plan };
}
