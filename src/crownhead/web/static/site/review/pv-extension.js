// Extension of a principal variation (PV) until its gain is visible, as in `review/pv_extension.py`.

import { getOpponent } from "./board.js";
import { hasWonMaterial, isQuiet } from "./material.js";
import { DEFAULT_NODES, searchPosition } from "./position-evaluator.js";

/** @import { Color } from "../../../../export/sources/crownhead.d.mts" */
/** @import { Board } from "./board.js" */
/** @import { Line, Score } from "./score.js" */

const MAX_EXTENSION_NODES = 100_000; // for each search that extends the PV
const MAX_PLIES = 40;
const DEFAULT_PLIES = 10; // the minimum length of a PV without a gain
const SHORT_WIN_PLIES = 12; // a proven win within this distance is extended to the end of the game
const RELIABLE_PLIES = 4; // the later moves of an unproven PV were searched at a low depth

/**
 * Returns the side that `score` predicts to win, or null for a draw.
 * @param {Board} board
 * @param {Score} score
 */
export function predictWinner(board, score) {
  const sign = board.kernels.predictWdlSign(score);
  return sign ? (sign > 0 ? board.turn : getOpponent(board.turn)) : null;
}

/** Returns the PV up to its last jump, unless the score has a distance to mate. @param {Line} line */
function getReliablePrefix({ score, pv }) {
  if (score.plies) return pv;
  const length = Math.max(1, pv.findLastIndex((move) => !move.includes("-")) + 1);
  return pv.slice(0, score.outcome ? length : Math.min(length, RELIABLE_PLIES));
}

/**
 * Extends `line` from `start` until `winner` has won material or the game, or else to about `DEFAULT_PLIES`.
 * @param {Board} start
 * @param {Line} line
 * @param {Color | null} winner
 * @param {number} nodes
 */
export function extendPv(start, line, winner, nodes) {
  const isShortWin = line.score.plies !== null && line.score.plies <= SHORT_WIN_PLIES;
  const moves = [];
  let board = start;
  let fallbackLength; // the number of plies to return if there is no gain
  for (;;) {
    for (const move of getReliablePrefix(line)) {
      board = board.play(move);
      moves.push(board.lastMove);
      if (board.outcome)
        return winner && board.outcome.winner === winner ? moves : moves.slice(0, fallbackLength);
      if (winner && !isShortWin && hasWonMaterial(board, start, winner)) return moves;
      if (moves.length >= DEFAULT_PLIES && isQuiet(board)) fallbackLength ??= moves.length;
      if (moves.length >= MAX_PLIES || (fallbackLength && !winner)) return moves.slice(0, fallbackLength);
    }
    line = searchPosition(board, Math.min(nodes, MAX_EXTENSION_NODES));
    if (winner && predictWinner(board, line.score) !== winner) {
      // The shallow search may have missed the win, so verify its score with the full limit.
      line = searchPosition(board, Math.min(nodes, DEFAULT_NODES));
      if (predictWinner(board, line.score) !== winner) winner = null;
    }
  }
}
