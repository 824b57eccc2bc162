// The puzzle scheduler. The solver's grade and the puzzles that are due are computed from the list of attempts.

/** @typedef {{ fen: string, grade: number, solved: boolean, at: number }} Attempt `at` is a Unix time in milliseconds */
/** @typedef {{ id: number | null, grade: number, game: { fen: string, tags: Record<string, string> } }} Puzzle `id` is null for a shipped puzzle */

export const GRADES = [1, 2, 3, 4, 5];
const PROMOTION_STREAK = 4; // consecutive solved puzzles
const DEMOTION_STREAK = 2; // consecutive missed puzzles
const REPEAT_GAP = 3; // other attempts before a missed puzzle is repeated
const HOUR_MS = 3_600_000;
const USER_PUZZLE_GRADE_RANGE = 1; // the user's own wins have priority within this many grades

/** Returns the local midnight that ends the day of `time`. @param {number} time */
const getEndOfDay = (time) => new Date(time).setHours(24, 0, 0, 0);

/** Wins come first, then draws, and last the draws by a plain exchange. @param {Puzzle} puzzle */
function getGoalRank({ game: { tags } }) {
  if (tags.Result !== "1/2-1/2") return 0;
  return tags.Themes?.includes("exchange") ? 2 : 1;
}

/**
 * Returns the solver's grade. Only the first attempt at each puzzle counts.
 * @param {Attempt[]} attempts in chronological order
 */
export function computeGrade(attempts) {
  const attemptedFens = new Set();
  let solverGrade = GRADES[0];
  let streak = 0; // negative for consecutive misses
  for (const { fen, grade, solved } of attempts) {
    const isInformative = !attemptedFens.has(fen) && (solved ? grade >= solverGrade : grade <= solverGrade);
    attemptedFens.add(fen);
    if (!isInformative) continue;
    streak = solved ? Math.max(streak, 0) + 1 : Math.min(streak, 0) - 1;
    if (streak === PROMOTION_STREAK) {
      solverGrade = Math.min(Math.max(solverGrade + 1, grade), GRADES.length);
      streak = 0;
    } else if (streak === -DEMOTION_STREAK) {
      solverGrade = Math.max(solverGrade - 1, GRADES[0]);
      streak = 0;
    }
  }
  return solverGrade;
}

/**
 * Returns the last attempt at each puzzle, by FEN, with whether it needs a repetition and whether that is due.
 * A missed puzzle is due after `REPEAT_GAP` attempts or an hour. Once solved, it is repeated once more on a later day.
 * @param {Attempt[]} attempts @param {number} now
 */
export function getPuzzleStatuses(attempts, now) {
  /** @type {Map<string, Attempt & { needsRepetition: boolean, isDue: boolean }>} */
  const statuses = new Map();
  attempts.forEach((attempt, index) => {
    const needsRepetition = !attempt.solved || statuses.get(attempt.fen)?.solved === false;
    const hasDelayElapsed = now >= (attempt.solved ? getEndOfDay(attempt.at) : attempt.at + HOUR_MS);
    const hasGapElapsed = !attempt.solved && attempts.length - index > REPEAT_GAP;
    statuses.set(attempt.fen, {
      ...attempt,
      needsRepetition,
      isDue: needsRepetition && (hasDelayElapsed || hasGapElapsed),
    });
  });
  return statuses;
}

/**
 * Returns the user's own puzzles that have no attempt: wins first, and then by grade.
 * @template {Puzzle} P
 * @param {P[]} puzzles
 * @param {Attempt[]} attempts
 */
export function listNewUserPuzzles(puzzles, attempts) {
  const attemptedFens = new Set(attempts.map(({ fen }) => fen));
  return puzzles
    .filter(({ id, game }) => id !== null && !attemptedFens.has(game.fen))
    .sort((a, b) => getGoalRank(a) - getGoalRank(b) || a.grade - b.grade);
}

/**
 * Returns a due puzzle, or else the new puzzle nearest to `grade`, or else the least recently attempted one.
 * @template {Puzzle} P
 * @param {P[]} puzzles a non-empty list
 * @param {Attempt[]} attempts
 * @param {{ grade: number, now: number, skippedFens: string[] }} options skipped puzzles come last, in order
 */
export function selectNextPuzzle(puzzles, attempts, { grade, now, skippedFens }) {
  const statuses = getPuzzleStatuses(attempts, now);
  /** @param {P} puzzle */
  function getSortKey(puzzle) {
    const { fen } = puzzle.game;
    const status = statuses.get(fen);
    const distance = Math.abs(puzzle.grade - grade);
    const goalRank = getGoalRank(puzzle);
    const hasPriority = puzzle.id !== null && goalRank === 0 && distance <= USER_PUZZLE_GRADE_RANGE;
    const statusKey = status
      ? [status.isDue ? 0 : 2, status.at]
      : [1, hasPriority ? distance - GRADES.length : distance, goalRank];
    return [skippedFens.lastIndexOf(fen), ...statusKey];
  }
  /** @param {number[]} a @param {number[]} b */
  const compareKeys = (a, b) => a.map((value, index) => value - b[index]).find(Boolean) ?? 0;
  const candidates = puzzles.map((puzzle) => ({ puzzle, sortKey: getSortKey(puzzle) }));
  return candidates.reduce((best, candidate) =>
    compareKeys(candidate.sortKey, best.sortKey) < 0 ? candidate : best,
  ).puzzle;
}
