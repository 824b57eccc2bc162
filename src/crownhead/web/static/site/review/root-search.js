// A search of selected root moves with tablebase probes at the root, as in `search/root_tablebase.py`.

import { removeDuplicateRoutes } from "./board.js";
import {
  compareRanks,
  convertToScore,
  extractPv,
  findRepeatedPositions,
  rankMoves,
} from "./tablebase-ranking.js";

/** @import { Board } from "./board.js" */
/** @import { LegalMove } from "./kernels.js" */
/** @import { Line } from "./score.js" */
/** @import { RankedMove } from "./tablebase-ranking.js" */

// A move that draws immediately ranks below other draws, since the opponent can no longer err.
const IMMEDIATE_DRAW_RANK = [1, 1, 0];

/** Returns whether playing `moves` ends the game in a draw. @param {Board} board @param {string[]} moves */
function isDrawnByRule(board, moves) {
  for (const move of moves) {
    board = board.play(move);
    if (board.outcome) return board.isDrawn();
  }
  return false;
}

/**
 * Returns whether a repetition or a move limit could change the win or loss of `bestMove`.
 * @param {Board} board
 * @param {RankedMove} bestMove
 * @param {string[]} pv
 */
function isDrawRuleNear(board, bestMove, pv) {
  const { drawPlies, repetitions, hasEndingLimits } = board.kernels.constants;
  if (findRepeatedPositions(board.listDrawHistory(), repetitions).length) return true;
  const canReachLimit = board.drawClock + bestMove.plies >= drawPlies;
  if (canReachLimit && board.drawClock >= Math.floor(drawPlies / 2)) return true;
  return (canReachLimit || hasEndingLimits) && isDrawnByRule(board, pv);
}

/**
 * Returns the best line among `moves`, from the tablebases if they suffice and otherwise from a search.
 * @param {Board} board
 * @param {LegalMove[]} moves
 * @param {number} nodes
 * @returns {Line}
 */
export function searchRootMoves(board, moves, nodes) {
  const { kernels } = board;
  const rootMoves = removeDuplicateRoutes(moves);
  const rankedMoves = rankMoves(
    board,
    board.legalMoves.filter((move) => rootMoves.includes(move)),
  );
  if (!rankedMoves.length) return kernels.search(board.toLine(), { moves: rootMoves }, nodes);

  const liveBoard = board.restartIfDrawn();
  for (const ranked of rankedMoves) {
    if (ranked.outcome === "draw" && isDrawnByRule(liveBoard, [ranked.move.text]))
      ranked.rank = IMMEDIATE_DRAW_RANK;
  }
  const [bestMove] = rankedMoves.sort(compareRanks);
  const isDraw = bestMove.outcome === "draw";
  const candidates = rankedMoves.filter((ranked) =>
    isDraw ? !compareRanks(ranked, bestMove) : ranked.outcome === bestMove.outcome,
  );
  const pv = extractPv(board, bestMove);
  const needsSearch = isDraw ? candidates.length > 1 : isDrawRuleNear(liveBoard, bestMove, pv);
  if (!needsSearch) return { move: bestMove.move.text, score: convertToScore(bestMove), pv };

  // Probes would give all drawing moves the same value, so the search could not rank them.
  const plan = {
    moves: candidates.map(({ move }) => move),
    probesTablebases: !isDraw,
    isDrawRuleNear: !isDraw,
  };
  const line = kernels.search(board.toLine(), plan, nodes);
  const [searchedMove] = rankMoves(board, [board.findMove(line.move)]);
  // The search applied the draw rules, so the tablebase overrides it only within the draw limit.
  const mayBeDrawn =
    line.score.value === 0 || liveBoard.drawClock + searchedMove.plies > kernels.constants.drawPlies;
  const keepsScore = !isDraw && line.score.outcome !== searchedMove.outcome && mayBeDrawn;
  return keepsScore ? line : { ...line, score: convertToScore(searchedMove) };
}
