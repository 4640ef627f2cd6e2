// Downloads the game and starts it.

import init, { run, simulate } from "./escort.js";
import { stopped } from "./host.js";
import { listen, receiveOpening } from "./input.js";
import { canvas, showFailure, showProgress } from "./page.js";

/** @returns {Promise<Response>} */
async function downloadGame() {
  const response = await fetch(new URL("./escort_bg.wasm", import.meta.url));
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  // The headers give the compressed length, or none, so the build notes the true one.
  let received = 0;
  /** @type {TransformStream<Uint8Array, Uint8Array>} */
  const counter = new TransformStream({
    transform(chunk, output) {
      received += chunk.length;
      showProgress(received < WASM_BYTES ? "Loading" : "Starting", received / WASM_BYTES);
      output.enqueue(chunk);
    },
  });
  // Not every server knows the type, and with it the browser compiles as the bytes arrive.
  return new Response(response.body?.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
}

/** With an emulated density, a browser still counts the real screen's pixels, and the game would get half a window. */
async function agreeOnDensity() {
  /** @type {ResizeObserverEntry | undefined} */
  const entry = await new Promise((resolve) => new ResizeObserver((entries) => resolve(entries[0])).observe(canvas));
  const counted = entry?.devicePixelContentBoxSize?.[0]?.inlineSize;
  if (counted !== undefined && Math.abs(counted - canvas.clientWidth * devicePixelRatio) > 2 * devicePixelRatio) {
    Reflect.deleteProperty(ResizeObserverEntry.prototype, "devicePixelContentBoxSize");
  }
}

/** Where a browser refuses, as over plain HTTP or with storage denied, the game only needs its server. */
async function keepForOffline() {
  const registration = await navigator.serviceWorker.register("worker.js");
  // A browser may put off its own check until the page is idle, which a game on a slow machine never is.
  await registration.update();
}

async function main() {
  showProgress("Loading", 0);
  if (!document.createElement("canvas").getContext("webgl2")) {
    showFailure(
      "Escort needs WebGL2, which this browser lacks or has turned off. " +
        "Turn on hardware acceleration in its settings, or try another browser. Your stars and drafts are untouched.",
    );
    return;
  }
  listen();
  try {
    await Promise.all([init({ module_or_path: downloadGame() }), agreeOnDensity()]);
  } catch (error) {
    showFailure("The game could not be loaded. Check your connection, and reload the page.", error);
    return;
  }
  canvas.addEventListener("webglcontextlost", () => stopped("The browser took the graphics device away."));
  addEventListener("error", (event) => event.error instanceof WebAssembly.RuntimeError && stopped(event.error));
  // Only now, so that the worker finds the download in the browser's cache.
  keepForOffline().catch(console.info);
  // For checking, from the console or a test, that a run ends as it does on the desktop.
  Object.assign(window, { simulate });
  receiveOpening();
  run();
}

main().catch(stopped);
