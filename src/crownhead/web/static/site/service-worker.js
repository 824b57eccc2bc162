// The service worker that caches a site for offline use. The export copies it beside the page, after a line that sets
// `EXPORTED`. Each new export therefore changes this file, which makes the browser update the cache.

/// <reference lib="webworker" />

/**
 * @typedef {object} Manifest
 * @property {string} version a digest of all the files
 * @property {Record<string, string>} page the digests of the page's files, by file name
 * @property {Record<string, Record<string, string>>} groups the digests of each variant's and each language's
 *   files, which are cached on first use
 */

const scope = /** @type {ServiceWorkerGlobalScope & { EXPORTED: Manifest }} */ (
  /** @type {unknown} */ (self)
);
const { version, page: pageFiles, groups: fileGroups } = scope.EXPORTED;
const CACHE_PREFIX = `crownhead ${scope.registration.scope} `;
const CACHE_NAME = CACHE_PREFIX + version;
// A file is identified by its path and digest, whichever request headers the server names in `Vary`.
const MATCH_OPTIONS = { ignoreSearch: true, ignoreVary: true };

/**
 * Caches `files`. Subresource Integrity rejects a file that is damaged or belongs to another export.
 * @param {Record<string, string>} files
 */
async function cacheFiles(files) {
  const cache = await caches.open(CACHE_NAME);
  const downloads = Object.entries(files).map(async ([name, integrity]) => {
    if (await cache.match(name, MATCH_OPTIONS)) return;
    const fetchFile = (/** @type {RequestCache} */ mode) => fetch(name, { integrity, cache: mode });
    const { body, headers } = await fetchFile("default").catch(() => fetchFile("reload"));
    // The response is copied, because a browser refuses to navigate to a cached response that was redirected.
    const response = new Response(body, { headers });
    if (headers.get("Vary")?.includes("*")) response.headers.delete("Vary"); // `put` rejects `Vary: *`
    await cache.put(name, response);
  });
  await Promise.all(downloads);
}

async function handleInstall() {
  await cacheFiles(pageFiles);
  for (const files of Object.values(fileGroups)) {
    const wasCached = await caches.match(Object.keys(files)[0], MATCH_OPTIONS);
    if (wasCached) await cacheFiles(files);
  }
  await scope.skipWaiting();
}

async function handleActivate() {
  const staleCacheNames = (await caches.keys()).filter(
    (name) => name.startsWith(CACHE_PREFIX) && name !== CACHE_NAME,
  );
  await Promise.all(staleCacheNames.map((name) => caches.delete(name)));
  await scope.clients.claim();
}

/** @param {Request} request */
async function handleFetch(request) {
  const isPage = new URL(request.url).pathname === new URL(scope.registration.scope).pathname;
  const cachedResponse = await caches.match(isPage ? "index.html" : request, {
    cacheName: CACHE_NAME,
    ...MATCH_OPTIONS,
  });
  return cachedResponse ?? fetch(request);
}

scope.addEventListener("install", (event) => event.waitUntil(handleInstall()));
scope.addEventListener("activate", (event) => event.waitUntil(handleActivate()));
scope.addEventListener("fetch", (event) => event.respondWith(handleFetch(event.request)));
scope.addEventListener("message", (event) => event.waitUntil(cacheFiles(fileGroups[event.data] ?? {})));
