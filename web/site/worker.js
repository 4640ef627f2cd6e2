// The service worker. It keeps one whole version of the site, for when the server cannot be reached.
//
// A host such as itch.io gives each upload a new path. So the workers of all paths on an origin share one copy,
// which is that of the last to be installed. The site's addresses are all relative, so any path can serve the copy.

/** @type {string[]} The build lists every file but the page. Their names have hashes, so a new version is a new worker. */
const FILES = [];
/** How long to wait for the server's page before using the kept one. */
const PATIENCE_MS = 4000;

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const PAGE = "index.html";
const HASHED_NAME = /^escort\.\w+\.\w+$/;
/** The 2 is the version of the cache's layout. The first layout had the worker's scope in its place. */
const CACHE = `escort 2 ${FILES.join(" ")}`;
/** Other people's sites share the origin's caches, so only a name of just this form is ever deleted. */
const OWN_CACHE = /^escort (\d+|https?:\S+\/)( escort\.\w+\.\w+)+$/;

/**
 * Where a file is kept, whichever path it came from.
 * @param {string} name
 * @returns {string}
 */
function keyOf(name) {
  return `/escort-offline-2/${name}`;
}

/**
 * Copies only the body and its type. A `Vary` header would hide the copy from some requests,
 * a browser refuses a page that was redirected, and a script would look for its files at the path that it came from.
 * @param {string} name
 * @returns {Promise<Response>}
 */
async function download(name) {
  const response = await fetch(scope + name, { cache: name === PAGE ? "no-cache" : "default" });
  if (!response.ok) throw new Error(`The server answered ${response.status} for ${name}.`);
  return new Response(await response.blob(), { headers: { "Content-Type": response.headers.get("Content-Type") ?? "" } });
}

async function keepSite() {
  const page = await download(PAGE);
  const html = await page.clone().text();
  if (!FILES.some((name) => name.endsWith(".js") && html.includes(name))) throw new Error("The page is of another version.");
  const files = await Promise.all(FILES.map(download));
  // Two paths that installed at once would each delete the other's copy.
  await navigator.locks.request("escort offline", async () => {
    const cache = await caches.open(CACHE);
    await Promise.all(FILES.map((name, index) => cache.put(keyOf(name), files[index])));
    // The page goes last, so that a kept page always has its files.
    await cache.put(keyOf(PAGE), page);
    const others = (await caches.keys()).filter((name) => OWN_CACHE.test(name) && name !== CACHE);
    await Promise.all(others.map((name) => caches.delete(name)));
  });
  // A page that is open has all of its files already, so it goes on undisturbed.
  await worker.skipWaiting();
}

/**
 * The server's page if it answers in time, so that an update shows at once.
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function openPage(request) {
  const [fresh, kept] = [fetch(request, { cache: "no-cache" }), await caches.match(keyOf(PAGE))];
  if (!kept) return fresh;
  /** @type {Promise<Response>} */
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  return Promise.race([fresh.then((page) => (page.status < 500 ? page : kept)).catch(() => kept), late]);
}

worker.addEventListener("install", (event) => event.waitUntil(keepSite()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const name = new URL(request.url).pathname.slice(new URL(scope).pathname.length);
  if (request.mode === "navigate" && ["", PAGE].includes(name)) event.respondWith(openPage(request));
  else if (HASHED_NAME.test(name)) event.respondWith(caches.match(keyOf(name)).then((kept) => kept ?? fetch(request)));
});
