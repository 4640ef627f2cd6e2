// The service worker. It keeps one whole version of the site, for when the server cannot be reached.

/** @type {string[]} The build lists every file but the page. Their names have hashes, so a new version is a new worker. */
const FILES = [];
/** How long to wait for the server's page before using the kept one. */
const PATIENCE_MS = 4000;

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
/** Other sites on the host share the caches. */
const PREFIX = `escort ${scope} `;
const CACHE = PREFIX + FILES.join(" ");

async function keepSite() {
  const page = await fetch(scope + "index.html", { cache: "no-cache" });
  const html = await page.text();
  if (!FILES.some((name) => name.endsWith(".js") && html.includes(name))) throw new Error("The page is of another version.");
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES);
  // As a new response, since a browser refuses to show one that was redirected.
  await cache.put(scope, new Response(html, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
  // A page that is open has all of its files already, so it goes on undisturbed.
  await worker.skipWaiting();
}

async function dropOtherVersions() {
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(others.map((name) => caches.delete(name)));
}

/**
 * The server's page if it answers in time, so that an update shows at once.
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function openPage(request) {
  const [fresh, kept] = [fetch(request, { cache: "no-cache" }), await caches.match(scope, { cacheName: CACHE })];
  if (!kept) return fresh;
  /** @type {Promise<Response>} */
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  return Promise.race([fresh.then((page) => (page.status < 500 ? page : kept)).catch(() => kept), late]);
}

worker.addEventListener("install", (event) => event.waitUntil(keepSite()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOtherVersions()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const name = new URL(request.url).pathname.slice(new URL(scope).pathname.length);
  if (request.mode === "navigate" && ["", "index.html"].includes(name)) event.respondWith(openPage(request));
  else if (FILES.includes(name)) event.respondWith(caches.match(request, { cacheName: CACHE }).then((kept) => kept ?? fetch(request)));
});
