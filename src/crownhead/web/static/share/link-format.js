// The format of a shared link: `#share?data=DATA&v=1`, where DATA is JSON, compressed by zlib, in base64url.
// zlib's checksum detects a damaged link, and the version comes last so that its absence reveals a truncated one.

import { t } from "../lib/i18n.js";

/**
 * @typedef {object} SharedContent
 * @property {"analysis" | "puzzle"} view
 * @property {string} pdn one game, whose tags name its variant
 * @property {number[]} path the child indices that lead to the displayed move
 * @property {"black" | "white"} bottom the colour at the bottom of the board
 */

const FORMAT_VERSION = 1;
const PREFIX = "#share?";
export const MAX_FRAGMENT_LENGTH = 16_000; // characters
const MAX_JSON_BYTES = 500_000;

/** A link that cannot be created or opened. The message is for the user. */
export class LinkError extends Error {}

/** @param {BlobPart} content @param {CompressionStream | DecompressionStream} stream */
const transformBytes = async (content, stream) =>
  new Uint8Array(await new Response(new Blob([content]).stream().pipeThrough(stream)).arrayBuffer());

const createTooLongError = () => new LinkError(t("share.too_long", { limit: MAX_FRAGMENT_LENGTH }));

/**
 * Returns the link to `content` on the page at `pageUrl`, without its query, which may hold the server's token.
 * @param {SharedContent} content
 * @param {string} pageUrl
 */
export async function encodeLink(content, pageUrl) {
  const json = new TextEncoder().encode(JSON.stringify(content));
  const bytes = await transformBytes(json, new CompressionStream("deflate"));
  // `Uint8Array.toBase64` needs Safari 18.2.
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const data = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const fragment = `${PREFIX}data=${data}&v=${FORMAT_VERSION}`;
  if (fragment.length > MAX_FRAGMENT_LENGTH || json.length > MAX_JSON_BYTES) throw createTooLongError();
  const { origin, pathname } = new URL(pageUrl);
  return origin + pathname + fragment;
}

/** Returns the fragment of `text` if that is a shared link, to any address, or else null. @param {string} text */
export const findLinkFragment = (text) => /^\s*https?:\S*?(#share\?\S*)\s*$/.exec(text)?.[1] ?? null;

/** @param {any} content @returns {content is SharedContent} */
const isSharedContent = (content) =>
  ["analysis", "puzzle"].includes(content?.view) &&
  typeof content.pdn === "string" &&
  Array.isArray(content.path) &&
  content.path.every(Number.isInteger) &&
  ["black", "white"].includes(content.bottom);

/** @param {string} data @returns {Promise<unknown>} */
async function decodeData(data) {
  const binary = atob(data.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  const json = await transformBytes(bytes, new DecompressionStream("deflate"));
  return json.length > MAX_JSON_BYTES ? null : JSON.parse(new TextDecoder().decode(json));
}

/** Returns the content of a link, or throws a `LinkError`. @param {string} fragment */
export async function decodeLink(fragment) {
  if (fragment.length > MAX_FRAGMENT_LENGTH) throw createTooLongError();
  const parameters = new URLSearchParams(fragment.slice(PREFIX.length));
  const version = parseInt(parameters.get("v") ?? ""); // a sentence's punctuation may follow it
  if (version > FORMAT_VERSION) throw new LinkError(t("share.newer_version"));
  const content = await decodeData(parameters.get("data") ?? "").catch(() => null);
  if (version !== FORMAT_VERSION || !isSharedContent(content)) throw new LinkError(t("share.damaged"));
  return content;
}
