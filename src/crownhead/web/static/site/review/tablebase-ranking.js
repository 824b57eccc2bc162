// The ranking of moves by the tablebases, as in `endgame/probe/root_moves.py` and `draw_rules.py`. An export
// embeds only tables with the distance to mate, so the cases of those modules for other metrics do not occur.

import { createProvenScore, OPPOSITE_OUTCOMES } from "./score.js";

/** @import { Board } from "./board.js" */
/** @import { LegalMove } from "./kernels.js" */
/** @import { Outcome, Score } from "./score.js" */
/**
 * A move with its result for the mover. A lexicographically lower `rank` is better.
 * @typedef {{ move: LegalMove, outcome: Outcome, plies: number, rank: number[] }} RankedMove
 */

const MAX_PROBES = 400_000; // the total for all the moves of one position
const MAX_PV_PLIES = 256;
const OUTCOME_ORDER = { win: 0, draw: 1, loss: 2 };

/** @type {(first: RankedMove, second: RankedMove) => number} */
export const compareRanks = (first, second) =>
  first.rank.map((field, index) => field - second.rank[index]).find(Boolean) ?? 0;

/** @type {(rankedMove: RankedMove) => Score} */
export const convertToScore = ({ outcome, plies }) =>
  createProvenScore(outcome, outcome === "draw" ? null : plies);

/** Returns a rank that prefers the most losing replies, then the fewest drawing ones. @param {Board} child */
function rankDrawingMove({ legalMoves: replies }) {
  const losingCount = replies.filter(({ nextProbe }) => nextProbe?.outcome === "win").length;
  return [-losingCount, losingCount ? replies.length - losingCount : Number(replies[0].isJump)];
}

/**
 * Returns `moves`, best first and ignoring the draw rules, or an empty list if a probe of `board` fails.
 * @param {Board} board
 * @param {LegalMove[]} moves in the order of the legal moves
 * @returns {RankedMove[]}
 */
export function rankMoves(board, moves = board.legalMoves) {
  if (!board.probe || board.legalMoves.some(({ nextProbe }) => !nextProbe)) return [];
  const rankedMoves = moves.map((move) => {
    const reply = /** @type {NonNullable<LegalMove["nextProbe"]>} */ (move.nextProbe);
    const outcome = OPPOSITE_OUTCOMES[reply.outcome];
    const plies = reply.plies + 1;
    const tieBreak =
      outcome === "draw" ? rankDrawingMove(board.play(move.text)) : [outcome === "win" ? plies : -plies, 0];
    return { move, outcome, plies, rank: [OUTCOME_ORDER[outcome], ...tieBreak] };
  });
  return rankedMoves.sort(compareRanks);
}

/**
 * Returns the principal variation from `firstMove`, which ends in mate unless that move draws.
 * @param {Board} board
 * @param {RankedMove} firstMove
 */
export function extractPv(board, firstMove) {
  const pv = [firstMove.move.text];
  while (firstMove.outcome !== "draw" && pv.length < MAX_PV_PLIES) {
    board = board.play(pv[pv.length - 1]);
    const decisiveMoves = board.legalMoves.filter(({ nextProbe }) => nextProbe?.outcome !== "draw");
    const [bestMove] = rankMoves(board, decisiveMoves);
    if (!bestMove) break;
    pv.push(bestMove.move.text);
  }
  return pv;
}

/**
 * Returns one of `boards` for each position that they contain so often that another occurrence draws.
 * @param {Board[]} boards
 * @param {number} repetitions
 */
export function findRepeatedPositions(boards, repetitions) {
  const keys = boards.map(({ positionKey }) => positionKey);
  return boards.filter(
    ({ positionKey }, index) =>
      keys.indexOf(positionKey) === index &&
      keys.filter((key) => key === positionKey).length >= repetitions - 1,
  );
}

/**
 * Returns the tablebase score of each legal move under the draw rules, best first. The result is empty if no
 * table has the position, or if a move-count rule makes a score uncertain.
 * @param {Board} board
 * @returns {Map<string, Score>}
 */
export function probeMoveScores(board) {
  const rankedMoves = rankMoves(board);
  if (!rankedMoves.length) return new Map();
  const { kernels } = board;
  const { drawPlies, repetitions, hasEndingLimits, maxEndingPieces } = kernels.constants;
  const history = board.listDrawHistory();
  const repeatedLines = findRepeatedPositions([...history, board], repetitions).map((repeated) =>
    repeated.toLine(),
  );
  const isAtRisk = repeatedLines.length > 0 || board.drawClock > 0 || history.length > 0;
  kernels.resetDrawSearch(MAX_PROBES, repeatedLines);

  /** Returns whether the result precedes any draw by rule, or null if unresolved. @param {RankedMove} ranked */
  function isInTime({ move, outcome, plies }) {
    const child = board.play(move.text);
    const exceedsLimit = plies - 1 + child.drawClock > drawPlies;
    const hasOnlyKings = child.countKings("black") + child.countKings("white") === child.pieces.length;
    const mayBeLate =
      isAtRisk ||
      child.pieces.length <= maxEndingPieces ||
      (exceedsLimit && hasOnlyKings) ||
      ((exceedsLimit || hasEndingLimits) && !kernels.isPvInTime(child.toLine()));
    if (!mayBeLate) return true;
    if (child.outcome) return !child.isDrawn();
    if (!(exceedsLimit || repeatedLines.length || hasEndingLimits)) return true;
    return kernels.searchDrawRules(child.toLine(), outcome === "loss");
  }

  for (const rankedMove of rankedMoves) {
    const result = rankedMove.outcome === "draw" || isInTime(rankedMove);
    if (result === null) return new Map();
    if (!result) rankedMove.outcome = "draw";
  }
  rankedMoves.sort((first, second) => OUTCOME_ORDER[first.outcome] - OUTCOME_ORDER[second.outcome]);
  return new Map(rankedMoves.map((rankedMove) => [rankedMove.move.text, convertToScore(rankedMove)]));
}
