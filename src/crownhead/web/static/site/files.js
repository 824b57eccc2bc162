// Loaders for the data files that the export writes beside the page.

import { parseModuleMessage } from "./module-messages.js";

/** @import { Message } from "../lib/translator.js" */

export const ROOT = new URL("../../", import.meta.url);

/** An error with the HTTP status that the server would return for it. */
export class HttpError extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** An error that the page translates. `details` are the fields that an error response has beside its text. */
export class MessageError extends HttpError {
  /** @param {Message} message @param {{ status?: number, remedy?: string }} [options] */
  constructor(message, { status = 400, remedy } = {}) {
    super(message.key, status);
    this.details = { message, remedy };
  }
}

/**
 * Memoizes `load` by name. A rejected promise is evicted, so that the next call retries.
 * @template T
 * @param {(name: string) => Promise<T>} load
 * @returns {(name: string) => Promise<T>}
 */
export function memoizeAsync(load) {
  const cache = new Map();
  return (name) => {
    if (!cache.has(name)) {
      cache.set(name, load(name));
      cache.get(name).catch(() => cache.delete(name));
    }
    return cache.get(name);
  };
}

/** @param {string} file @param {(response: Response) => Response} decodeResponse */
async function fetchJson(file, decodeResponse) {
  try {
    return await decodeResponse(await fetch(new URL(file, ROOT))).json();
  } catch {
    throw new MessageError({ key: "site.file_damaged", values: { file } });
  }
}

/** @type {(name: string) => Promise<any>} */
export const readJson = memoizeAsync((name) => fetchJson(`${name}.json`, (response) => response));

/** Reads gzip-compressed JSON. @type {(file: string) => Promise<any>} */
export const readGzipJson = memoizeAsync((file) =>
  fetchJson(file, ({ body }) => new Response(body?.pipeThrough(new DecompressionStream("gzip")))),
);

/**
 * A variant's entry in `setup.json`.
 * @typedef {object} Rules
 * @property {string} first_mover
 * @property {number} size the number of rows
 * @property {string[]} names the name of each square, starting with square 1
 * @property {number[][]} places the row and column of each square, with Black at the top
 * @property {Record<string, string>} results the variant's notation for each standard result
 * @property {boolean} must_jump
 * @property {Record<string, string>} tags the PDN tags that declare the variant
 */

/** @type {(variant: string) => Promise<Rules>} */
export const loadRules = async (variant) => (await readJson("setup")).rules[variant];

/** Returns the message for an English `text` of the engine module, or null. @param {string} text */
export const findModuleMessage = async (text) =>
  parseModuleMessage(text, (await readJson("setup")).module_messages);
