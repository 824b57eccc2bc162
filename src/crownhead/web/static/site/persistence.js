// Persistent storage. Without it a browser may evict a site's IndexedDB: Safari does after seven days with no visit.

/** @type {Promise<boolean> | undefined} */
let request;

/**
 * Resolves to whether storage is persistent. The browser is asked once for each page load, since it may prompt.
 * Only a secure context has `navigator.storage`, and only a window, not a worker, has `persist`.
 */
export function requestPersistentStorage() {
  request ??= navigator.storage?.persist?.().catch(() => false) ?? Promise.resolve(false);
  return request;
}
