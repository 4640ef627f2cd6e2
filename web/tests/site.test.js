// Pixels are for a window of 1280 x 720, or for the phone.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { PHONE, SITE, address, cellsOn, escort, visit } from "./browser.js";

const SOLUTIONS = join(import.meta.dirname, "../../levels/solutions");
const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };
const SHARE_WITH_PLAN = [725, 347];
const EXPORT_SAVES = [530, 564];
const IMPORT_SAVES = [725, 564];
const NAME_FIELD = [1230, 115];
const HOSTILE_NAME = "<img src=x onerror=alert(1)>";

function tinyLevel(name) {
  return `(version: 1, name: "${name}", map: ["..."], king: (2, 0), convoys: [(depot: (0, 0))], goal: (crates: 3, seconds: 9))`;
}

/** Hands `use` the path of a file that holds `text`. */
function withFile(name, text, use) {
  const folder = mkdtempSync(join(tmpdir(), "escort-"));
  try {
    writeFileSync(join(folder, name), text);
    return use(join(folder, name));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function layThreeRoadsAndStart(player) {
  for (const x of [626, 654, 681]) await player.click(x, 528);
  await player.press("f", "f", "Space");
}

test("the whole site is at most 7 MB, gzipped", () => {
  const bytes = readdirSync(SITE).reduce((sum, name) => sum + gzipSync(readFileSync(join(SITE, name)), { level: 9 }).length, 0);
  assert.ok(bytes <= 7e6, `${bytes} bytes`);
});

test("a level is won by clicks, with sound, and a reload finds the stars", async (t) => {
  const countSounds = () => {
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function () {
      window.heard = this.context;
      start.call(this);
    };
  };
  const player = await visit(t, { prepare: countSounds });
  await player.open("?level=ford");
  await layThreeRoadsAndStart(player);
  await player.page.waitForFunction(() => window.heard?.state === "running");
  assert.match(await player.stored("progress.ron"), /"ford": 3/);

  const replay = await player.stored("last-run.ron");
  const { hash } = JSON.parse(withFile("run.ron", replay, (path) => escort("sim", "ford", "--replay", path, "--json")));
  assert.ok(replay.includes(hash));

  // The first button goes on to the first level with no stars.
  await player.open();
  await player.press("Enter");
  await player.isTitled("The Sentry - Escort");
});

test("every solution, and the crowd, ends on the hash that the desktop gives", async (t) => {
  const player = await visit(t);
  await player.open("?level=ford");
  const runs = readdirSync(SOLUTIONS).map((file) => [basename(file, ".ron"), readFileSync(join(SOLUTIONS, file), "utf8"), 99_999]);
  for (const [level, replay, ticks] of [...runs, ["crowd", "(version: 1, commands: [(0, Crowd(agents: 600))])", 400]]) {
    const desktop = withFile("run.ron", replay, (path) => escort("sim", level, "--replay", path, "--ticks", `${ticks}`, "--json"));
    const here = await player.page.evaluate((run) => window.simulate(...run), [level, replay, ticks]);
    assert.equal(here, JSON.parse(desktop).hash, level);
  }
});

test("a shared level and plan open in a fresh profile, and on the desktop", async (t) => {
  const sender = await visit(t, CLIPBOARD);
  await sender.open("?level=ford");
  for (const x of [626, 654, 681]) await sender.click(x, 528);
  await sender.press("Escape");
  await sender.click(...SHARE_WITH_PLAN);
  await sender.shows("#notice", /Copied a link to this level and your plan/);
  const link = await sender.clipboard();
  await sender.page.close();
  assert.equal(JSON.parse(escort("sim", link, "--json")).stars, 3);

  const receiver = await visit(t);
  await receiver.open(link.slice(address().length));
  await receiver.press("f", "f", "Space");
  assert.equal((await receiver.stored("last-run.ron")).match(/Road/g).length, 3);
  assert.equal(await receiver.page.evaluate(() => localStorage.getItem("escort/progress.ron")), null);
});

test("a bad link gets a message and the menu, and a name stays text", async (t) => {
  const player = await visit(t);
  const code = withFile("a.ron", tinyLevel(HOSTILE_NAME), (path) => escort("share", path));
  await player.open("?level=../nowhere");
  await player.shows("#notice", /no such level/);
  for (const [bad, message] of [
    [code.slice(0, -9), /damaged/],
    [code.replace("-1-", "-2-"), /newer/],
    [code + "A".repeat(1e6), /limit/],
  ]) {
    await player.page.evaluate((fragment) => (location.hash = fragment), code);
    await player.isTitled(`${HOSTILE_NAME} - Escort`);
    await player.page.evaluate((fragment) => (location.hash = fragment), bad);
    await player.shows("#notice", message);
    await player.isTitled("Escort");
  }
  assert.equal(await player.page.locator("img").count(), 1);
});

test("levels come in by paste, drop and picker, and a draft survives a reload and goes out by download", async (t) => {
  const player = await visit(t, CLIPBOARD);
  const { page } = player;
  await player.open();
  await page.evaluate((text) => navigator.clipboard.writeText(text), tinyLevel("Pasted"));
  await player.press("Control+v");
  await player.isTitled("Pasted - Escort");

  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "DROPPED.RON"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, tinyLevel("Dropped"));
  await player.isTitled("Dropped - Escort");

  await player.press("e");
  const [picker] = await Promise.all([page.waitForEvent("filechooser"), player.click(88, 17)]);
  await picker.setFiles({ name: "rows.txt", mimeType: "text/plain", buffer: Buffer.from("\ufeff...\r\n...\r\n...", "utf16le") });
  await player.isTitled("rows - Escort");
  await player.click(600, 330);
  await player.stored("draft-1.ron");

  await player.open();
  await player.press("ArrowDown", "Enter");
  await player.isTitled("rows - Escort");
  const [download] = await Promise.all([page.waitForEvent("download"), player.press("Control+s")]);
  assert.equal(download.suggestedFilename(), "rows.ron");
  assert.match(readFileSync(await download.path(), "utf8"), /"\.\.\.",\s+"\.#\.",\s+"\.\.\."/);
  // The page cannot know that the download was kept.
  await player.frames();
  assert.match(await page.evaluate(() => localStorage.getItem("escort/draft-1.ron")), /rows/);
});

test("stars and drafts go to another browser as a file, and the storage is asked to last", async (t) => {
  const prepare = () => (navigator.storage.persist = async () => (window.askedToPersist = true));
  const leaver = await visit(t, { prepare });
  await leaver.open();
  await leaver.page.evaluate((draft) => {
    localStorage.setItem("escort/progress.ron", '(version: 1, stars: {"ford": 2})');
    localStorage.setItem("escort/draft.ron", draft);
  }, readFileSync(join(import.meta.dirname, "../../tests/v1/draft.ron"), "utf8"));
  const [download] = await Promise.all([leaver.page.waitForEvent("download"), leaver.click(...EXPORT_SAVES)]);
  const buffer = readFileSync(await download.path());
  await leaver.page.close();

  const comer = await visit(t, { prepare });
  await comer.open();
  const [picker] = await Promise.all([comer.page.waitForEvent("filechooser"), comer.click(...IMPORT_SAVES)]);
  await picker.setFiles({ name: download.suggestedFilename(), mimeType: "text/plain", buffer });
  assert.match(await comer.stored("progress.ron"), /"ford": 2/);
  assert.match(await comer.stored("draft--1.ron"), /Mine/);
  assert.ok(await comer.page.evaluate(() => window.askedToPersist));
});

test("a text field copies and cuts, and a key pressed with Cmd is let go", async (t) => {
  const player = await visit(t, CLIPBOARD);
  await player.open("?level=ford");
  await player.press("e");
  await player.click(...NAME_FIELD);
  await player.press("Control+a", "Control+c");
  assert.equal(await player.clipboard(), "The Ford");
  await player.press("End", "Shift+ArrowLeft", "Control+x");
  assert.equal(await player.clipboard(), "d");
  await player.isTitled("The For - Escort");

  await player.page.evaluate(() => document.getElementById("game").addEventListener("keyup", ({ code }) => (window.released = code)));
  await player.page.keyboard.down("Meta");
  await player.page.keyboard.down("s");
  await player.page.waitForFunction(() => window.released === "KeyS");
});

test("a tap on a text field opens the keyboard, and what is typed there reaches the field", async (t) => {
  const player = await visit(t, { hasTouch: true });
  await player.open("?level=ford");
  await player.press("e");
  await player.tap(...NAME_FIELD);
  await player.page.waitForFunction(() => document.activeElement.id === "keyboard");
  await player.press("Backspace");
  await player.page.keyboard.insertText("êt");
  await player.press("Enter");
  await player.isTitled("The Forêt - Escort");
  await player.page.waitForFunction(() => document.activeElement.id === "game");
});

test("the game's keys and buttons are kept from the browser, and the canvas follows the window", async (t) => {
  const player = await visit(t, { viewport: { width: 640, height: 360 }, deviceScaleFactor: 2 });
  const { page } = player;
  await player.open("?level=harvest");
  await page.evaluate(() => {
    window.leaked = [];
    for (const type of ["keydown", "contextmenu", "wheel"]) {
      addEventListener(type, (event) => event.defaultPrevented || window.leaked.push(event.key ?? type));
    }
  });
  await player.click(300, 150, { button: "right" });
  await page.mouse.wheel(0, -100);
  await player.press("Tab", "Space", "F1", "F3", "F5", "F11", "F12");
  assert.deepEqual(await page.evaluate(() => window.leaked), ["F12"]);

  await page.setViewportSize({ width: 500, height: 400 });
  await page.waitForFunction(() => {
    const { width, height } = document.getElementById("game");
    return width === 1000 && height === 800;
  });
});

test("on a phone a piece takes a second tap, and a level is won after a pinch and a drag", async (t) => {
  const player = await visit(t, PHONE);
  await player.open("?level=ford");
  const cell = cellsOn("phone", 40, 19);
  await player.tap(...cell(10, 4));
  await player.tap(...cell(19, 15));
  await player.tap(...cell(19, 15));
  // The mark is dragged one tile along.
  await player.tap(...cell(19, 13));
  await player.swipe([cell(19, 13)], [cell(20, 15)]);
  await player.tap(...cell(20, 15));
  // Twice the size about (21, 15), which is then dragged 100 pixels up.
  const [x, y] = cell(21, 15);
  await player.swipe([[x - 40, y], [x + 40, y]], [[x - 80, y], [x + 80, y]]);
  await player.swipe([[200, 250]], [[200, 150]]);
  await player.tap(x, y - 100);
  await player.tap(x, y - 100);
  for (const button of [735, 735, 812]) await player.tap(button, 368);
  assert.match(await player.stored("progress.ron"), /"ford": 3/);
});

test("on a phone, guards are posted, called back and handed over", async (t) => {
  const player = await visit(t, PHONE);
  const cell = cellsOn("phone", 26, 12);
  const twice = (x, y) => [cell(x, y), cell(x, y)];
  const moment = (share) => [21 + 641 * share, 315];
  const [secondTool, secondCard] = [[150, 368], [77, 91]];
  for (const [level, taps] of Object.entries({
    sentry: [cell(1, 9), ...twice(12, 7)],
    gap: [...twice(9, 4), ...twice(9, 5)],
    funnel: [...twice(12, 5), secondTool, ...twice(11, 5)],
    between: [...twice(5, 3), moment(9 / 41), ...twice(5, 3), moment(22 / 41), ...twice(5, 3)],
    crossroads: [moment(5 / 28), secondCard, secondCard, secondCard, secondCard],
  })) {
    await player.open(`?level=${level}`);
    await player.frames(20);
    for (const tap of taps) {
      await player.tap(...tap);
      await player.frames(4);
    }
    for (const button of [735, 735, 812]) await player.tap(button, 368);
    await player.page.waitForFunction((won) => localStorage.getItem("escort/progress.ron")?.includes(won), `"${level}": 3`);
  }
});

for (const [trouble, prepare] of Object.entries({
  denies: () => Object.defineProperty(window, "localStorage", { get: () => JSON.parse("") }),
  full: () => {
    for (let size = 2 ** 22, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(key, "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  },
})) {
  test(`with storage that ${trouble === "full" ? "is full" : "is denied"}, the game plays and says that it cannot save`, async (t) => {
    const player = await visit(t, { prepare });
    await player.open("?level=ford");
    await player.page.evaluate(() => (document.getElementById("notice").textContent = ""));
    await layThreeRoadsAndStart(player);
    await player.shows("#notice", new RegExp(`cannot save your stars.*${trouble}`));
  });
}

test("the page says when WebGL2 is missing or the download fails", async (t) => {
  const bare = await visit(t, { prepare: () => (HTMLCanvasElement.prototype.getContext = () => null) });
  await bare.page.goto(address());
  await bare.shows("#status", /needs WebGL2/);

  const player = await visit(t);
  await player.page.route("**/*.wasm", (route) => route.abort(), { times: 1 });
  await player.page.goto(address());
  await player.shows("#status", /could not be loaded/);
});
