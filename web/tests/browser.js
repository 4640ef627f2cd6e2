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
const USUAL_HOST = { folder: SITE, path: "/some/folder/", headers: {}, isDown: false };
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
// Software rendering draws only a few frames a second.
const PATIENCE = 180_000;

export const PHONE = { viewport: { width: 844, height: 390 }, hasTouch: true, isMobile: true };

/** The part of the window that a level's map is fitted to. On the phone, up to seven cards stand to its left. */
const AREAS = {
  desktop: { left: 0, right: 1280, top: 88, bottom: 636, margin: 22 },
  phone: { left: 157.4, right: 844, top: 39, bottom: 307.7, margin: 15.9 },
};

/** Where each cell is in the window, for a map of this size whose height sets its scale. */
export function cellsOn(device, width, height) {
  const { left, right, top, bottom, margin } = AREAS[device];
  const tile = (bottom - top - margin) / (height + 0.5);
  return (x, y) => [(left + right) / 2 + (x - (width - 1) / 2) * tile, top + (y + 1) * tile];
}

let server, browser;

/** A test may change what is served. With `isDown`, connections are dropped. */
export const host = { ...USUAL_HOST };

/** Another origin's page, with the game in a frame as on itch.io. */
export function embedder(allow) {
  return `http://localhost:${server.address().port}/embedder?${allow}`;
}

function embedding(allow) {
  const frame = `<iframe src="${address()}?level=ford" allow="${allow}" style="border: 0; width: 100vw; height: 100vh; display: block">`;
  return `<!doctype html><meta name="viewport" content="width=device-width"><body style="margin: 0">${frame}</iframe><p style="height: 200vh">`;
}

export function address() {
  return `http://127.0.0.1:${server.address().port}${host.path}`;
}

before(async () => {
  server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url, address());
    if (host.isDown) return request.socket.destroy();
    if (pathname === "/embedder") return response.writeHead(200, { "Content-Type": "text/html" }).end(embedding(search.slice(1)));
    const name = pathname.slice(host.path.length) || "index.html";
    const body = pathname.startsWith(host.path) && (await readFile(join(host.folder, name)).catch(() => null));
    response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream", ...host.headers });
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
  page.on("request", (request) => request.url().replace(/^blob:.*|.*\/embedder.*/, address()).startsWith(address()) || strays.push(request.url()));
  test.after(async () => {
    Object.assign(host, USUAL_HOST);
    await profile.close();
    assert.deepEqual(strays, []);
  });
  if (prepare) await page.addInitScript(prepare);
  return new Player(page);
}

class Player {
  constructor(page) {
    this.page = page;
    /** The page, or the frame in it, that has the game. */
    this.game = page;
  }

  async openEmbedded(allow) {
    await this.page.goto(embedder(allow));
    this.game = this.page.frames()[1];
    await this.hasStarted();
  }

  async hasStarted() {
    await this.game.waitForFunction(() => document.getElementById("cover")?.hidden);
    await this.frames();
  }

  /** Takes the graphics device away, and presses the button that the page then shows. */
  async loseContextAndReload() {
    await this.game.evaluate(() => document.getElementById("game").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext());
    await this.shows("#cover:not([hidden]) #status", /has stopped/);
    await this.game.click("#reload");
    await this.hasStarted();
  }

  async open(suffix = "") {
    await this.page.goto("about:blank");
    await this.page.goto(address() + suffix);
    await this.hasStarted();
  }

  frames(count = 3) {
    return this.game.evaluate(async (left) => {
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
    return (await this.game.waitForFunction((key) => localStorage.getItem(key), `escort/${name}`)).jsonValue();
  }

  /** The stored plans, or the empty string if there are none. */
  async plans() {
    return (await this.game.evaluate(() => localStorage.getItem("escort/plans.ron"))) ?? "";
  }

  /** How many pixels in a rectangle of the window pass a test of their red, green and blue. */
  async count([x, y, width, height], passes) {
    const png = await this.page.screenshot({ clip: { x, y, width, height } });
    const bytes = await this.page.evaluate(async (data) => {
      const picture = await createImageBitmap(new Blob([new Uint8Array(data)]));
      const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
      context.drawImage(picture, 0, 0);
      return [...context.getImageData(0, 0, picture.width, picture.height).data];
    }, [...png]);
    return bytes.filter((red, index) => index % 4 === 0 && passes(red, bytes[index + 1], bytes[index + 2])).length;
  }

  async shows(selector, pattern) {
    await this.game.locator(selector).filter({ hasText: pattern }).waitFor({ state: "attached" });
  }

  async isTitled(title) {
    await this.game.waitForFunction((wanted) => document.title === wanted, title);
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
