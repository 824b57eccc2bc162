// Reduces the findings on a problem to one verdict.

/** @typedef {{ text: string, message: import("../lib/translator.js").Message | null }} Finding */

/** The verdicts, from the most serious, each with the keys of the findings that imply it. */
const KEY_PATTERNS_BY_VERDICT = {
  fails: /^findings\.(?:fails|parse_error|flaw\.\w+\.proven)$|^quiz\.note\.refuted/,
  doubtful: /^findings\.flaw\.|^quiz\.note\.unconfirmed/,
  cooked: /^findings\.(?:keys|duals\.real)$/,
  sound: /^findings\.sound$/,
  unproven: /^findings\.unknown$/,
};
const NO_SOLUTION = "unwritten";

export const VERDICTS = [...Object.keys(KEY_PATTERNS_BY_VERDICT), NO_SOLUTION];

/** @param {Finding[]} findings */
export function getVerdict(findings) {
  const keys = findings.map(({ message }) => message?.key ?? "");
  const entry = Object.entries(KEY_PATTERNS_BY_VERDICT).find(([, pattern]) =>
    keys.some((key) => pattern.test(key)),
  );
  return entry?.[0] ?? NO_SOLUTION;
}
