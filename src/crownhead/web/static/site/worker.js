// The worker that implements the web API's routes in an exported site, which has no server.

import { engineRoutes } from "./engines.js";
import { findModuleMessage, readJson, readGzipJson, HttpError, MessageError } from "./files.js";
import { gameStoreRoutes } from "./game-store.js";
import { pdnRoutes } from "./pdn-routes.js";
import { reviewRoutes } from "./review/routes.js";
import { loadVariantResource } from "./variant-loader.js";

/** @typedef {{ id: number, result?: any, progress?: any, error?: string, status?: number, details?: object }} Reply */
/** @typedef {(body: any, signal: AbortSignal, onProgress: (progress: object) => void) => Promise<unknown>} Route */

const BAD_REQUEST = 400;
const NOT_FOUND = 404;

/** @param {string} variant */
const loadOpenings = (variant) => loadVariantResource(variant, () => readJson(`crownhead-${variant}`));

/** @type {Record<string, Route>} */
const ROUTES = {
  setup: () => readJson("setup"),
  ballots: async ({ variant }) => (await loadOpenings(variant)).ballots,
  openings: async ({ variant }) => (await loadOpenings(variant)).openings,
  puzzles: ({ variant }) => loadVariantResource(variant, () => readGzipJson(`crownhead-${variant}.puzzles`)),
  club: async () =>
    (await readJson("setup")).has_club ? readGzipJson("club-content.data") : { games: [], problems: [] },
  ...engineRoutes,
  ...reviewRoutes,
  ...gameStoreRoutes,
  ...pdnRoutes,
};

/** @type {Map<number, AbortController>} */
const controllersByRequestId = new Map();

onmessage = async ({ data: { id, route, body, stop } }) => {
  if (stop) return controllersByRequestId.get(id)?.abort();
  const controller = new AbortController();
  controllersByRequestId.set(id, controller);
  try {
    if (!Object.hasOwn(ROUTES, route)) throw new HttpError(`there is no route ${route}`, NOT_FOUND);
    const result = await ROUTES[route](body, controller.signal, (progress) => postMessage({ id, progress }));
    postMessage({ id, result });
  } catch (error) {
    const status = error instanceof HttpError ? error.status : BAD_REQUEST;
    const text = /** @type {Error} */ (error).message;
    const details =
      error instanceof MessageError
        ? error.details
        : { message: await findModuleMessage(text).catch(() => null) };
    postMessage({ id, error: text, status, details });
  } finally {
    controllersByRequestId.delete(id);
  }
};
