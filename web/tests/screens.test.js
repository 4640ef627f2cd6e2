// What the screen says is true, and everything on it can be hit. Pixels are for a window of 1280 x 720, or for the phone.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE, cellsOn, escort, visit } from "./browser.js";

const PHONE_CARDS = [56, 91, 126].map((y) => [77, y]);
const [PHONE_HINT, PHONE_START, PHONE_FIT] = [[632, 371], [812, 371], [790, 253]];
const [PLAN_STARS, PREVIEW_STARS] = [[682, 312, 50, 17], [730, 331, 45, 14]];
const [PLAY, LEVELS, EDITOR] = [[530, 394], [725, 394], [530, 436]];

const [TODAYS_PUZZLE, SHARE_LEVEL] = [[94, 40], [538, 367]];

const isGold = (red, green, blue) => red > 220 && green > 170 && blue < 110;

async function doubleClick(player, [x, y]) {
  await player.page.mouse.move(x, y);
  await player.frames(2);
  await player.page.mouse.click(x, y);
  await player.frames(2);
  await player.page.mouse.click(x, y);
  await player.frames(8);
}

test("on a phone, nothing is spent by one tap on a cart or a card", async (t) => {
  const player = await visit(t, PHONE);
  await player.open("?level=sentry");
  await player.tap(...cellsOn("phone", 26, 12)(8, 9.6));
  await player.tap(...PHONE_CARDS[1]);
  assert.equal(await player.plans(), "");
  await player.tap(...PHONE_CARDS[1]);
  assert.match(await player.stored("plans.ron"), /HandOver\(guard: \d, convoy: 1\)/);
});

test("on a phone, a marked tile's stars stand apart from the plan's, and the hint is still there", async (t) => {
  const player = await visit(t, PHONE);
  await player.open("?level=sentry");
  await player.tap(...cellsOn("phone", 26, 12)(12, 7));
  while ((await player.count(PREVIEW_STARS, isGold)) < 40) await player.frames(5);
  assert.equal(await player.count(PLAN_STARS, isGold), 0);
  // The idea, the place, and the plan.
  for (let step = 0; step < 3; step++) await player.tap(...PHONE_HINT);
  await player.shows("#notice", /This plan is on the timeline/);
});

test("on a phone, a drag carries a guard, and a map that was panned can be fitted again", async (t) => {
  const player = await visit(t, PHONE);
  const cell = cellsOn("phone", 26, 12);
  await player.open("?level=sentry");
  await player.swipe([cell(12, 3)], [cell(9, 3)], [cell(5, 6)]);
  await player.tap(...PHONE_FIT);
  await player.swipe([cell(1, 9)], [cell(6, 8)], [cell(12, 7)]);
  assert.match(await player.stored("plans.ron"), /Post\(guard: 0, at: \(12, 7\)\)/);
  for (const button of [[735, 371], [735, 371], PHONE_START]) await player.tap(...button);
  assert.match(await player.stored("progress.ron"), /"sentry": 3/);
});

test("the timeline goes on past a loss, where nothing can be changed", async (t) => {
  const player = await visit(t);
  await player.open("?level=sentry");
  await player.frames(20);
  await player.click(700, 646);
  await player.frames(10);
  await player.click(...cellsOn("desktop", 26, 12)(12, 7));
  await player.shows("#notice", /lost by now/);
});

test("doing what each Where? says wins the level", async (t) => {
  const player = await visit(t);
  await player.open("?level=crossroads");
  await player.frames(20);
  await player.press("h");
  for (let command = 0; command < 2; command++) {
    await player.press("h");
    await player.frames(6);
    await player.click(770, 62);
  }
  await player.press("f", "f", "Space");
  assert.match(await player.stored("progress.ron"), /"crossroads": 3/);
});

test("a double click on the title places no piece and paints no wall", async (t) => {
  const player = await visit(t);
  await player.open();
  await doubleClick(player, PLAY);
  await player.isTitled("The Ford - Escort");
  await player.open();
  await doubleClick(player, EDITOR);
  await player.isTitled("My level - Escort");
  assert.deepEqual(await player.page.evaluate(() => Object.keys(localStorage).filter((key) => /plans|draft/.test(key))), []);
});

test("the last chapter is one click from the Levels screen", async (t) => {
  const player = await visit(t);
  await player.open();
  await player.click(...LEVELS);
  await player.click(252, 158);
  await player.isTitled("The Balance - Escort");
});

test("today's puzzle is made while the page goes on drawing, and is the one that the desktop makes", async (t) => {
  const player = await visit(t, { permissions: ["clipboard-read", "clipboard-write"] });
  await player.open();
  await player.click(...TODAYS_PUZZLE);
  const frames = await player.page.evaluate(async () => {
    let count = 0;
    for (; !document.title.startsWith("Daily"); count++) await new Promise(requestAnimationFrame);
    return count;
  });
  assert.ok(frames > 5, `${frames} frames`);
  await player.frames();
  await player.press("Escape");
  await player.click(...SHARE_LEVEL);
  await player.shows("#notice", /Copied a link/);
  const [seed] = (await player.page.title()).match(/\d+/);
  const unnamed = (level) => level.replace(/name: .*/, "");
  assert.equal(unnamed(escort("convert", await player.clipboard())), unnamed(escort("puzzle", "--seed", seed)));
});

test("the crowd opens with travellers on it, and a gap in a dragged wall is explained", async (t) => {
  const player = await visit(t);
  await player.open("?level=crowd");
  await player.frames(40);
  assert.ok((await player.count([500, 200, 200, 200], (...colour) => Math.max(...colour) > 130)) > 400);

  const cell = cellsOn("desktop", 40, 19);
  await player.open("?level=greenwood");
  const [from, to] = [cell(6, 14), cell(2, 14)];
  await player.page.mouse.move(...from);
  await player.frames();
  await player.page.mouse.down();
  await player.frames();
  await player.page.mouse.move(...to);
  await player.shows("#notice", /Someone is standing there/);
});
