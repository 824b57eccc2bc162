// Decodes a PDN file. Its encoding is the one that the user chose, or the one that its BOM names, or UTF-8.

import { MessageError } from "./files.js";

/** The WHATWG labels that differ from the Python names which the page sends. */
const LABELS_BY_NAME = new Map([
  ["koi8_r", "koi8-r"],
  ["mac_roman", "macintosh"],
  ["utf_8", "utf-8"],
]);
const LABELS_BY_BOM = new Map([
  ["255,254", "utf-16le"],
  ["254,255", "utf-16be"],
]);

/** @param {ArrayBuffer} content @param {string} [encoding] a Python name */
export function decodeText(content, encoding) {
  const bytes = new Uint8Array(content);
  const label = encoding
    ? (LABELS_BY_NAME.get(encoding) ?? encoding)
    : LABELS_BY_BOM.get(bytes.subarray(0, 2).join());
  if (!label?.startsWith("utf-16") && bytes.subarray(0, bytes.findLastIndex(Boolean)).includes(0))
    throw new MessageError({ key: "pdn.not_text" });
  try {
    return new TextDecoder(label, { fatal: true }).decode(bytes);
  } catch (error) {
    const key = error instanceof RangeError ? "pdn.unsupported.encoding" : "pdn.wrong_encoding";
    throw new MessageError({ key, values: { encoding: label ?? "UTF-8" } }, { remedy: "choose-encoding" });
  }
}
