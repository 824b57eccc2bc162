// Evaluation by the rules, then the tablebases, then a search, as in `review/position_evaluator.py`.

import { searchRootMoves } from "./root-search.js";
import { createProvenScore, mergeScores, toParentScore } from "./score.js";
import { probeMoveScores } from "./tablebase-ranking.js";

/** @import { Board } from "./board.js" */
/** @import { Line, Score } from "./score.js" */

export const DEFAULT_NODES = 1_500_000;

/**
 * Returns the line of the best of `moves`, reusing the transposition table.
 * @param {Board} board
 * @param {number} nodes
 * @returns {Line}
 */
export function searchPosition(board, nodes, moves = board.legalMoves) {
  const provenScores = probeMoveScores(board);
  const provenMoves = [...provenScores.keys()]
    .map((text) => board.findMove(text))
    .filter((move) => moves.includes(move));
  const outcomes = provenMoves.map(({ text }) => provenScores.get(text)?.outcome);
  const rootMoves = outcomes.length
    ? provenMoves.filter((_, index) => outcomes[index] === outcomes[0])
    : moves;
  const line = searchRootMoves(board, rootMoves, nodes);
  // Jumps that differ only in their route have one move code, and the search may return any of them.
  const { code } = board.findMove(line.move);
  const [{ text: move }] = rootMoves.filter((rootMove) => rootMove.code === code);
  return { move, score: mergeScores(provenScores.get(move), line.score), pv: [move, ...line.pv.slice(1)] };
}

/** Returns the score of a position that has a legal move. @param {Board} board @param {number} nodes */
function evaluatePosition(board, nodes) {
  const [provenScore] = probeMoveScores(board).values();
  if (provenScore) return provenScore;
  board.kernels.clearSearchState();
  return searchPosition(board, nodes).score;
}

/**
 * Returns the score of `move` for the side that plays it. It follows forced moves, which may reach a tablebase
 * draw that a search would not report as proven.
 * @param {Board} board
 * @param {string} move
 * @param {number} nodes
 * @returns {Score}
 */
export function evaluateMove(board, move, nodes) {
  const provenScore = probeMoveScores(board).get(move);
  if (provenScore) return provenScore;
  const child = board.play(move);
  if (child.isDrawn()) return createProvenScore("draw");
  if (child.outcome) return createProvenScore(child.outcome.winner === board.turn ? "win" : "loss");
  const isForced = child.legalMoves.length === 1;
  return toParentScore(
    isForced ? evaluateMove(child, child.legalMoves[0].text, nodes) : evaluatePosition(child, nodes),
  );
}
