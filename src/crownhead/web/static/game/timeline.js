// The clock state of a timed game, stored as timestamps from which every tab computes the same remaining times.
// A side is charged for the time during which it was to move and at least one tab had the game open.

/** @typedef {"black" | "white"} Color */
/** @typedef {[from: number, to: number]} Span Unix times in milliseconds */
/**
 * @typedef {object} ClockState
 * @property {number} increment the seconds added for each move
 * @property {Record<Color, number>} left each side's seconds before the first entry of `turns`, plus any undo credit
 * @property {Record<Color, number>} moves each side's move count at that time
 * @property {[at: number, color: Color | null][]} turns the time at which each clock started; null stops both
 */

/**
 * Returns the union of `spans` as sorted, disjoint intervals.
 * @param {Span[]} spans
 */
function mergeSpans(spans) {
  /** @type {Span[]} */
  const mergedSpans = [];
  for (const [from, to] of spans.toSorted(([a], [b]) => a - b)) {
    const lastSpan = mergedSpans.at(-1);
    if (lastSpan && from <= lastSpan[1]) lastSpan[1] = Math.max(lastSpan[1], to);
    else mergedSpans.push([from, to]);
  }
  return mergedSpans;
}

/**
 * Returns the remaining seconds of `color`. Increments follow from `moveCount`, so an undone move earns none.
 * @param {ClockState} clockState
 * @param {Color} color
 * @param {number} moveCount the number of moves that `color` has made
 * @param {Span[]} activeSpans the intervals in which a tab had the game open and the server was ready
 */
export function secondsLeft(clockState, color, moveCount, activeSpans) {
  const spans = mergeSpans(activeSpans);
  let elapsedMs = 0;
  clockState.turns.forEach(([start, runningColor], index) => {
    if (runningColor !== color) return;
    const end = clockState.turns[index + 1]?.[0] ?? Infinity;
    for (const [from, to] of spans) elapsedMs += Math.max(0, Math.min(end, to) - Math.max(start, from));
  });
  return Math.max(
    0,
    clockState.left[color] + clockState.increment * (moveCount - clockState.moves[color]) - elapsedMs / 1000,
  );
}

/**
 * Returns the seconds to add to a side's clock when its moves are undone. Their increments may be spent already, so
 * removing them stops at one increment, and takes nothing from a clock that has less.
 * @param {number} remainingSeconds before the undo
 * @param {number} increment
 * @param {number} undoneMoveCount
 */
export function getUndoCredit(remainingSeconds, increment, undoneMoveCount) {
  const minimumSeconds = Math.min(remainingSeconds, increment);
  return Math.max(0, minimumSeconds - (remainingSeconds - increment * undoneMoveCount));
}

/** @param {ClockState} clockState */
export const runningOf = ({ turns }) => turns.at(-1)?.[1] ?? null;
