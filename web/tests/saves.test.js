// Work that must outlast a reload, an update or a trip through a file. Pixels are for a window of 1280 x 720.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { visit } from "./browser.js";

const IMPORT_SAVES = [725, 564];
const NEW = [30, 17];
const OPEN = [88, 17];
const DRAFTS = [610, 17];
const WHEAT = [26, 252];
const KEEP_FOR_LATER = [610, 375];
const DOWNLOAD_FIRST_DRAFT = [827, 329];
const ON_THE_MAP = [600, 330];

const frozen = (name) => readFileSync(join(import.meta.dirname, "../../tests/v1", name), "utf8");
const draftOf = (level) => `(version: 2, name: "mine.ron", origin: 1, level: ${JSON.stringify(level)})`;

/** A visitor whose storage already holds these texts, by name. */
function returning(t, stored) {
  const prepare = `if (location.host && !localStorage.length) {
    for (const [name, text] of ${JSON.stringify(Object.entries(stored))}) localStorage.setItem("escort/" + name, text);
  }`;
  return visit(t, { prepare });
}

async function pick(player, button, text) {
  const [picker] = await Promise.all([player.page.waitForEvent("filechooser"), player.click(...button)]);
  await picker.setFiles({ name: "mine.ron", mimeType: "text/plain", buffer: Buffer.from(text) });
}

async function downloaded(player, act) {
  const [download] = await Promise.all([player.page.waitForEvent("download"), act()]);
  return readFileSync(await download.path(), "utf8");
}

async function openEditor(player) {
  await player.open();
  await player.press("ArrowDown", "Enter");
}

test("a plan outlasts a reload, and still earns its stars", async (t) => {
  const player = await visit(t);
  await player.open("?level=ford");
  for (const x of [626, 654, 681]) await player.click(x, 528);
  await player.open("?level=ford");
  await player.shows("#notice", /Your plan is as you left it/);
  await player.press("f", "f", "Space");
  assert.match(await player.stored("progress.ron"), /"ford": 3/);
});

test("a stroke in a new level, with another level's ground in hand, outlasts a reload", async (t) => {
  const player = await visit(t);
  await player.open("?level=ford");
  await player.press("e");
  await player.click(...WHEAT);
  await player.click(...ON_THE_MAP);
  assert.match(await player.stored("draft-1.ron"), /~w~/);
  await player.click(...NEW);
  await player.click(...KEEP_FOR_LATER);
  await player.isTitled("My level - Escort");
  await player.click(...ON_THE_MAP);
  await player.stored("draft-2.ron");

  await openEditor(player);
  await player.isTitled("My level - Escort");
  assert.match(await downloaded(player, () => player.press("Control+s")), /"\.+#\.+"/);
});

test("a download has the line ends that the level came with, after a reload too", async (t) => {
  const level = '\ufeff(\r\n  version: 1, name: "Mine",\r\n  map: ["...", "...", "..."], // flat\r\n)\r\n';
  const player = await visit(t);
  await openEditor(player);
  await pick(player, OPEN, level);
  await player.isTitled("Mine - Escort");
  await player.click(...ON_THE_MAP);
  await player.stored("draft-1.ron");
  await openEditor(player);
  assert.equal(await downloaded(player, () => player.press("Control+s")), level.replace(' "...",', ' ".#.",'));
});

test("imported saves are checked, and the title goes on from their stars", async (t) => {
  const player = await visit(t);
  await player.open();
  await pick(player, IMPORT_SAVES, '(version: 1, saved_stars: {"ford": 2, "pass": 9, "nowhere": 1}, drafts: ["junk"])');
  await player.shows("#notice", /Left out: "nowhere" is no level; pass cannot have 9 stars; draft 1 cannot be read/);
  assert.deepEqual(await player.page.evaluate(() => Object.keys(localStorage).sort()), ["escort/progress.ron", "escort/records.ron"]);
  assert.deepEqual((await player.stored("progress.ron")).match(/".*": \d/g), ['"ford": 2']);
  await player.frames();
  await player.press("Enter");
  await player.isTitled("The Sentry - Escort");
});

test("a profile from an earlier release has its stars and its drafts, with one that was set aside", async (t) => {
  const stored = {
    "progress.ron": frozen("progress.ron"),
    "settings.ron": frozen("settings.ron"),
    "draft.ron": frozen("draft.ron"),
    "draft-1.ron": draftOf('(version: 1, name: "Second", map: ["..."])'),
    "draft-2.ron.damaged": draftOf('(version: 1, name: "Wheat", map: [".w."])'),
  };
  const player = await returning(t, stored);
  await player.open();
  await player.press("Enter");
  await player.isTitled("The Gatehouse - Escort");
  for (const [name, title] of [["draft-1.ron", "Second"], ["draft.ron", "Mine"], ["draft-2.ron.damaged", "Wheat"]]) {
    await openEditor(player);
    await player.isTitled(`${title} - Escort`);
    assert.equal(await player.stored(name), stored[name]);
    await player.page.evaluate((key) => localStorage.removeItem(key), `escort/${name}`);
  }
});

test("a draft that cannot be read is listed, and its text is downloaded", async (t) => {
  const player = await returning(t, { "draft-1.ron.damaged": draftOf("(version: 1, na") });
  await openEditor(player);
  await player.shows("#notice", /A draft could not be read/);
  await player.click(...DRAFTS);
  assert.equal(await downloaded(player, () => player.click(...DOWNLOAD_FIRST_DRAFT)), "(version: 1, na");
});
