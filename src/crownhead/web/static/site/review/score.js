// Scores, as in `search/score.py`, and their integer keys, as in `review/classification.py`.

/** @typedef {"win" | "draw" | "loss"} Outcome */
/**
 * Either an estimate `value` in hundredths of a man, or a proven `outcome` with its distance if known.
 * @typedef {{ value: number | null, outcome: Outcome | null, plies: number | null }} Score
 */
/** @typedef {{ move: string, score: Score, pv: string[] }} Line */

const MIN_WIN_KEY = 2 ** 30;
const MAX_WIN_KEY = 2 ** 31;
/** @type {Record<Outcome, Outcome>} */
export const OPPOSITE_OUTCOMES = { win: "loss", draw: "draw", loss: "win" };

/** @type {(value: number) => Score} */
export const createEstimate = (value) => ({ value, outcome: null, plies: null });

/** @type {(outcome: Outcome, plies?: number | null) => Score} */
export const createProvenScore = (outcome, plies = null) => ({ value: null, outcome, plies });

/** @type {(move: string, score: Score) => Line} */
export const createOneMoveLine = (move, score) => ({ move, score, pv: [move] });

/** Returns the integer by which `score` is ordered and passed to the kernels. @param {Score} score */
export function encodeScore({ value, outcome, plies }) {
  if (value !== null) return 2 * value + 1;
  if (outcome === "draw") return 0;
  const winKey = plies === null ? MIN_WIN_KEY : MAX_WIN_KEY - plies;
  return outcome === "win" ? winKey : -winKey;
}

/** @type {(score: Score, other: Score) => boolean} */
export const isGreater = (score, other) => encodeScore(score) > encodeScore(other);

/** Returns the score of the move that leads to a position with `score`. @param {Score} score */
export function toParentScore({ value, outcome, plies }) {
  if (!outcome) return createEstimate(0 - Number(value));
  return createProvenScore(OPPOSITE_OUTCOMES[outcome], plies === null ? null : plies + 1);
}

/**
 * Returns `provenScore` if there is one, unless `searchScore` agrees with it and can add a distance.
 * @param {Score | undefined} provenScore
 * @param {Score} searchScore
 */
export function mergeScores(provenScore, searchScore) {
  const canAddDistance = provenScore?.outcome === searchScore.outcome && provenScore?.plies === null;
  return !provenScore || canAddDistance ? searchScore : provenScore;
}

/**
 * Returns the greater score. It is a proven draw only if the other score is also proven.
 * @param {Score} first
 * @param {Score} second
 */
export function selectMaxScore(first, second) {
  const [better, worse] = isGreater(second, first) ? [second, first] : [first, second];
  return better.outcome === "draw" && !worse.outcome ? createEstimate(0) : better;
}
