// The variant of the FEN that was last copied from the page. A FEN has no field for it, and the clipboard holds
// the plain FEN so that other programs can read it.

import { setup } from "../lib/api.js";
import { remember, settingsOf } from "../lib/store.js";

const STORAGE_KEY = "copied-position";

/**
 * @param {string} fen
 * @param {string} variant
 */
export const recordCopiedPosition = (fen, variant) => remember(STORAGE_KEY, { fen, variant });

/**
 * Returns the variant in which `text` was copied, or null if it is not the FEN that was last copied.
 * @param {string} text
 * @returns {string | null}
 */
export function getCopiedVariant(text) {
  const { fen, variant } = settingsOf(STORAGE_KEY);
  return fen === text.trim() && setup.variants.includes(variant) ? variant : null;
}
