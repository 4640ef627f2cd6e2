// Serves the built site under a sub-path, and drives it in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, before } from "node:test";

import { chromium } from "playwright-core";

export const { SITE, ESCORT } = process.env;
const CHROMIUM = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const PATH = "/some/folder/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
// Software rendering draws only a few frames a second.
const PATIENCE = 180_000;

export const PHONE = { viewport: { width: 844, height: 390 }, hasTouch: true, isMobile: true };

let server, browser;

export function address() {
  return `http://127.0.0.1:${server.address().port}${PATH}`;
}

before(async () => {
  server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, address());
    const name = pathname.slice(PATH.length) || "index.html";
    const body = pathname.startsWith(PATH) && (await readFile(join(SITE, name)).catch(() => null));
    response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(body || "");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--enable-unsafe-swiftshader", "--disable-quic"] });
});

after(async () => {
  await browser.close();
  server.close();
});

export function escort(...words) {
  return execFileSync(ESCORT, words, { encoding: "utf8" }).trim();
}

/** A page in a fresh profile. The test fails if it asks for anything outside the site. */
export async function visit(test, { prepare, ...options } = {}) {
  const profile = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
  const page = await profile.newPage();
  page.setDefaultTimeout(PATIENCE);
  const strays = [];
  page.on("request", (request) => request.url().replace(/^blob:.*/, address()).startsWith(address()) || strays.push(request.url()));
  test.after(async () => {
    await profile.close();
    assert.deepEqual(strays, []);
  });
  if (prepare) await page.addInitScript(prepare);
  return new Player(page);
}

class Player {
  constructor(page) {
    this.page = page;
  }

  async open(suffix = "") {
    await this.page.goto("about:blank");
    await this.page.goto(address() + suffix);
    await this.page.waitForSelector("#cover", { state: "hidden" });
    await this.frames();
  }

  frames(count = 3) {
    return this.page.evaluate(async (left) => {
      while (left--) await new Promise(requestAnimationFrame);
    }, count);
  }

  async click(x, y, options) {
    await this.page.mouse.move(x, y);
    await this.frames(2);
    await this.page.mouse.click(x, y, options);
    await this.frames();
  }

  async tap(x, y) {
    await this.page.touchscreen.tap(x, y);
    await this.frames();
  }

  /** Each step lists where the fingers are. */
  async swipe(...steps) {
    const device = await this.page.context().newCDPSession(this.page);
    for (const [index, points] of [...steps, []].entries()) {
      const type = index === 0 ? "touchStart" : points.length ? "touchMove" : "touchEnd";
      await device.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
      await this.frames(2);
    }
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.frames();
    }
  }

  /** Waits for the game to have stored it. */
  async stored(name) {
    return (await this.page.waitForFunction((key) => localStorage.getItem(key), `escort/${name}`)).jsonValue();
  }

  async shows(selector, pattern) {
    await this.page.locator(selector).filter({ hasText: pattern }).waitFor({ state: "attached" });
  }

  async isTitled(title) {
    await this.page.waitForFunction((wanted) => document.title === wanted, title);
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
