// Finds a variant in which a rejected text can be read, to preselect it.

import { listCandidateVariants } from "../game/variant-candidates.js";
import { post, setup, upload } from "../lib/api.js";
import { onRefusal } from "../lib/notices.js";

const SAMPLE_BYTES = 16_384; // enough for the start of the first game
const MAX_TRIALS = 4; // each may compile or download a variant

/**
 * Returns whether `text` is a valid FEN in `variant`, or starts with a legal move.
 * @param {string} text
 * @param {string} variant
 */
async function isReadable(text, variant) {
  const isFen = /^\s*[BW]\s*:\S*\s*$/i.test(text);
  const request = isFen
    ? post("position", { fen: text, variant })
    : upload("pdn/read", new TextEncoder().encode(text).buffer, undefined, { variant, chosen: true });
  const response = await request.catch(onRefusal(() => null));
  return Boolean(response && (isFen || !response.errors.length || response.game.nodes.length));
}

/**
 * Returns the first variant that reads `blob`, or else `failedVariant`.
 * @param {Blob} blob
 * @param {string} failedVariant
 */
export async function findReadableVariant(blob, failedVariant) {
  const text = await blob.slice(0, SAMPLE_BYTES).text();
  /** @type {string[]} */
  const variants = setup.variants;
  // The variants that have the moves of English checkers read the same texts, and so do the giveaway variants.
  const distinctVariants = variants.filter(
    (variant, index) =>
      index === 0 || !(setup.rules[variant].has_ballots || setup.rules[variant].is_giveaway),
  );
  const rulesByVariant = Object.fromEntries(
    distinctVariants.map((variant) => [variant, setup.rules[variant]]),
  );
  for (const variant of listCandidateVariants(text, rulesByVariant, failedVariant).slice(0, MAX_TRIALS))
    if (await isReadable(text, variant)) return variant;
  return failedVariant;
}
