// The file picker, under Safari's rule. Pixels are for a window of 1280 x 720, or for the phone.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE, visit } from "./browser.js";

const OPEN_ON_TITLE = [725, 564];
const OPEN_ON_PHONE = [480, 362];
const OPEN_IN_EDITOR = [88, 17];
const NAME_FIELD = [1230, 115];

/** Refuses a picker that is not opened during the player's own event, and notes every try. */
function asSafari() {
  const { click } = HTMLInputElement.prototype;
  window.tries = [];
  HTMLInputElement.prototype.click = function () {
    window.tries.push(window.event?.type ?? "no event");
    if (window.event?.isTrusted) click.call(this);
  };
}

/** The types of the events during which `act` made the page ask for a picker. */
async function triesOf(player, act) {
  await act();
  return player.page.evaluate(() => window.tries.splice(0));
}

/** A player who answers every picker with a level named Picked. */
async function picking(t, options) {
  const player = await visit(t, { prepare: asSafari, ...options });
  const level = '(version: 1, name: "Picked", map: ["..."], king: (2, 0), convoys: [(depot: (0, 0))], goal: (crates: 3, seconds: 9))';
  player.page.on("filechooser", (picker) => picker.setFiles({ name: "a.ron", mimeType: "text/plain", buffer: Buffer.from(level) }));
  return player;
}

test("the title opens the picker during a click or a key, and only from its own button", async (t) => {
  const player = await picking(t);
  await player.open();
  assert.deepEqual(await triesOf(player, () => player.click(...OPEN_ON_TITLE)), ["click"]);
  await player.isTitled("Picked - Escort");
  assert.deepEqual(await triesOf(player, () => player.click(...OPEN_ON_TITLE)), []);

  await player.open();
  assert.deepEqual(await triesOf(player, () => player.click(300, 20)), []);
  assert.deepEqual(await triesOf(player, () => player.press("ArrowDown", "ArrowDown", "ArrowDown", "Enter", "ArrowDown", "ArrowRight")), []);
  assert.deepEqual(await triesOf(player, () => player.press("Enter")), ["keydown"]);
  await player.isTitled("Picked - Escort");
});

test("on a phone with dense pixels, the picker opens as the finger lifts", async (t) => {
  const player = await picking(t, { ...PHONE, deviceScaleFactor: 2 });
  await player.open();
  assert.deepEqual(await triesOf(player, () => player.swipe([OPEN_ON_PHONE], [[20, 20]])), []);
  assert.deepEqual(await triesOf(player, () => player.tap(...OPEN_ON_PHONE)), ["touchend"]);
  await player.isTitled("Picked - Escort");
});

test("the editor opens the picker during a click or its shortcut, which a text field keeps", async (t) => {
  const player = await picking(t);
  await player.open("?level=ford");
  await player.press("e");
  assert.deepEqual(await triesOf(player, () => player.click(...OPEN_IN_EDITOR)), ["click"]);
  await player.isTitled("Picked - Escort");
  assert.deepEqual(await triesOf(player, () => player.press("Control+o")), ["keydown"]);
  await player.click(...NAME_FIELD);
  assert.deepEqual(await triesOf(player, () => player.press("Control+o")), []);
});
