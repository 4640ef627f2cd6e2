// The site as it is hosted: updated, offline, and in another site's frame. Pixels are for 1280 x 720, or for the phone.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { PHONE, SITE, address, host, visit } from "./browser.js";

const ROADS = [626, 654, 681];
const SHARE_WITH_PLAN = [725, 347];
const FULL_SCREEN = [540, 473];
const NAME_FIELD = [1230, 115];

const denyStorage = () => Object.defineProperty(window, "localStorage", { get: () => JSON.parse("") });

/** A file that the first release wrote or served. */
const released = (path) => readFileSync(join(import.meta.dirname, path), "utf8");

function copyOfSite(t) {
  const folder = mkdtempSync(join(tmpdir(), "escort-"));
  t.after(() => rmSync(folder, { recursive: true }));
  cpSync(SITE, folder, { recursive: true });
  return folder;
}

/** The site under the service worker of the first release. */
function withReleasedWorker(t) {
  const folder = copyOfSite(t);
  const files = readdirSync(folder).filter((name) => name.startsWith("escort."));
  writeFileSync(join(folder, "worker.js"), released("v1/worker.js").replace("FILES = []", `FILES = ${JSON.stringify(files)}`));
  return folder;
}

/** A later version, in which every file but the page and the worker has a new name. */
function update(t) {
  const folder = copyOfSite(t);
  const renamed = (text) => text.replace(/escort\.([0-9a-f]{12})\./g, "escort.new$1.");
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    if (/\.(html|js|css|webmanifest)$/.test(name)) writeFileSync(path, renamed(readFileSync(path, "utf8")));
    renameSync(path, join(folder, renamed(name)));
  }
  return folder;
}

/** Waits until the only version that is kept is whole, and is or is not the update. `foreign` names other sites' caches. */
async function keeps(player, isUpdate, foreign = []) {
  const isKept = async ([wanted, foreign]) => {
    const { active, installing, waiting } = await navigator.serviceWorker.ready;
    const names = (await caches.keys()).filter((name) => !foreign.includes(name));
    return names.length === 1 && names[0].includes(".new") === wanted && active.state === "activated" && !installing && !waiting;
  };
  for (let tries = 0; !(await player.page.evaluate(isKept, [isUpdate, foreign])); tries++) {
    assert.ok(tries < 300, "the worker never kept that version");
    await player.page.waitForTimeout(200);
  }
}

async function renameDraft(player) {
  await player.press("e");
  await player.click(...NAME_FIELD);
  await player.press("End", "s", "Enter");
  await player.isTitled("The Fords - Escort");
}

test("every file but the page and the worker is named by its hash", () => {
  assert.deepEqual(readdirSync(SITE).filter((name) => !/\.[0-9a-f]{12}\./.test(name)), ["index.html", "notices.txt", "worker.js"]);
});

test("after one visit it works offline, and it takes an update without losing a draft", async (t) => {
  const player = await visit(t);
  const isUpdate = () => player.page.evaluate(() => document.querySelector("script").src.includes(".new"));
  await player.open("?level=ford");
  await keeps(player, false);
  host.isDown = true;
  await player.open("?level=ford");
  await renameDraft(player);
  await player.stored("draft-1.ron");

  Object.assign(host, { folder: update(t), isDown: false });
  await player.open();
  assert.ok(await isUpdate());
  await keeps(player, true);
  host.isDown = true;
  await player.open();
  assert.ok(await isUpdate());
  await player.press("ArrowDown", "Enter");
  await player.isTitled("The Fords - Escort");
});

for (const vary of ["Origin", "*"]) {
  test(`it works offline behind Vary: ${vary}`, async (t) => {
    const player = await visit(t);
    host.headers = { Vary: vary };
    await player.open();
    await keeps(player, false);
    host.isDown = true;
    await player.open("?level=ford");
    await player.isTitled("The Ford - Escort");
  });
}

test("uploads at new paths leave one copy, which each path opens offline, and other sites' caches stay", async (t) => {
  const player = await visit(t);
  const foreign = ["another game", "escort", "escort 2", "escort mission v3", `escort ${address()} sprites.png`];
  Object.assign(host, { path: "/html/1/", folder: withReleasedWorker(t) });
  await player.open();
  await keeps(player, false);
  await player.page.evaluate((names) => Promise.all(names.map(async (name) => (await caches.open(name)).put("/a", new Response(name)))), foreign);
  for (const [path, folder] of [["/html/2/", SITE], ["/html/3/", update(t)]]) {
    Object.assign(host, { path, folder });
    await player.open();
    await keeps(player, folder !== SITE, foreign);
  }
  for (const path of ["/html/3/", "/html/2/"]) {
    Object.assign(host, { path, isDown: true });
    await player.open("?level=ford");
    await player.isTitled("The Ford - Escort");
  }
  const read = (names) => Promise.all(names.map(async (cacheName) => (await caches.match("/a", { cacheName }))?.text()));
  assert.deepEqual(await player.page.evaluate(read, foreign), foreign);
});

test("a profile with the first release's worker, stars and draft takes an update, and has them all offline", async (t) => {
  const player = await visit(t);
  const stored = { "escort/progress.ron": released("../../tests/v1/progress.ron"), "escort/draft.ron": released("../../tests/v1/draft.ron") };
  host.folder = withReleasedWorker(t);
  await player.open();
  await keeps(player, false);
  await player.page.evaluate((items) => void Object.assign(localStorage, items), stored);

  host.folder = update(t);
  await player.open();
  await keeps(player, true);
  host.isDown = true;
  await player.open();
  // The first button goes on from the last level that has stars.
  await player.press("Enter");
  await player.isTitled("The Gatehouse - Escort");
  await player.open();
  await player.press("ArrowDown", "Enter");
  await player.isTitled("Mine - Escort");
});

test("the browser would install it, and finds its manifest and icons even offline", async (t) => {
  const player = await visit(t);
  await player.open("?level=ford");
  await keeps(player, false);
  host.isDown = true;
  await player.open("?level=ford");
  const browser = await player.page.context().newCDPSession(player.page);
  const { url, data, errors, manifest } = await browser.send("Page.getAppManifest");
  assert.deepEqual([errors, manifest.name, manifest.startUrl, manifest.scope], [[], "Escort", address(), address()]);
  // A test's profile is a private one, where nothing can be installed.
  const { installabilityErrors } = await browser.send("Page.getInstallabilityErrors");
  assert.deepEqual(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"), []);

  const sizeOf = async (href) => {
    const { width, height } = await createImageBitmap(await (await fetch(href)).blob());
    return `${width}x${height}`;
  };
  for (const { src, sizes } of JSON.parse(data).icons) assert.equal(await player.page.evaluate(sizeOf, new URL(src, url).href), sizes);
  assert.equal(await player.page.evaluate(sizeOf, await player.page.getAttribute("[rel=apple-touch-icon]", "href")), "512x512");
});

test("in a frame with no storage or clipboard, it takes the keys after a click, shares and goes full screen", async (t) => {
  const player = await visit(t, { prepare: denyStorage });
  await player.openEmbedded("fullscreen");
  assert.equal(await player.page.evaluate(() => document.activeElement.tagName), "BODY");
  for (const x of ROADS) await player.click(x, 528);
  await player.press("Escape");
  await player.click(...SHARE_WITH_PLAN);
  await player.game.waitForSelector("#copy[open]");
  assert.match(await player.game.inputValue("#copied"), /#escort-1-/);
  await player.game.click("#copy button");
  await player.click(...FULL_SCREEN);
  await player.page.waitForFunction(() => document.fullscreenElement?.tagName === "IFRAME");
  await player.click(...FULL_SCREEN);
  await player.page.waitForFunction(() => !document.fullscreenElement);
  await player.click(540, 263);
  await player.press("f", "f", "Space");
  await player.shows("#notice", /cannot save your stars/);
  assert.equal(await player.page.evaluate(() => scrollY), 0);
});

test("in a frame on a phone it fills the frame, and says so if a full screen is not allowed", async (t) => {
  const player = await visit(t, PHONE);
  await player.openEmbedded("");
  const size = await player.game.evaluate(() => [document.getElementById("game").clientWidth, document.documentElement.scrollHeight]);
  assert.deepEqual(size, [844, 390]);
  await player.tap(810, 20);
  await player.tap(360, 305);
  await player.game.waitForSelector("#cramped[open]");
});

test("a lost WebGL context loses no plan, which still earns its stars", async (t) => {
  const player = await visit(t);
  await player.open("?level=ford");
  for (const x of ROADS) await player.click(x, 528);
  await player.loseContextAndReload();
  await player.press("f", "f", "Space");
  assert.match(await player.stored("progress.ron"), /"ford": 3/);
});

test("a lost WebGL context loses no draft, even where storage is denied", async (t) => {
  const player = await visit(t, { prepare: denyStorage });
  await player.open("?level=ford");
  await renameDraft(player);
  await player.loseContextAndReload();
  await player.isTitled("The Fords - Escort");
});
