// Loads a variant's files, and explains a failure: the export omits the variant, or the browser is offline.

import { MessageError, readJson, ROOT } from "./files.js";

const NOT_FOUND = 404;
const FILE_EXTENSIONS = ["wasm", "data", "json", "puzzles"];

/**
 * Returns the HTTP status of each of the variant's files, or null where the request fails.
 * @param {string} variant
 */
function probeFiles(variant) {
  const probes = FILE_EXTENSIONS.map(async (extension) => {
    const response = await fetch(new URL(`crownhead-${variant}.${extension}`, ROOT)).catch(() => null);
    await response?.body?.cancel();
    return response?.status ?? null;
  });
  return Promise.all(probes);
}

/**
 * Returns the result of `load`, which fetches files of `variant`.
 * @template T
 * @param {string} variant
 * @param {() => Promise<T>} load
 */
export async function loadVariantResource(variant, load) {
  const { variants } = await readJson("setup");
  const values = { variant: { key: `variant.name.${variant}` } };
  const options = { remedy: "switch-variant" };
  const omittedError = new MessageError({ key: "site.variant_omitted", values }, options);
  if (!variants.includes(variant)) throw omittedError;
  try {
    return await load();
  } catch (error) {
    const statuses = await probeFiles(variant);
    if (statuses.includes(null)) throw new MessageError({ key: "site.variant_offline", values }, options);
    // A cached page may list a variant that a newer export omits.
    throw statuses.every((status) => status === NOT_FOUND) ? omittedError : error;
  }
}
