// Material counts and static exchange evaluation, as in `review/material.py`.

import { getOpponent } from "./board.js";

/** @import { Color } from "../../../../export/sources/crownhead.d.mts" */
/** @import { Board } from "./board.js" */

const FLYING_KING_VALUE = 3; // in men
const MAX_EXCHANGE_PLIES = 8;

/** @param {Board} board @param {Color} color */
function getPieceBalance(board, color) {
  if (board.kernels.constants.blockedSideWins) return 0;
  return board.countPieces(color) - board.countPieces(getOpponent(color));
}

/** @param {Board} board @param {Color} color */
function getMaterialBalance(board, color) {
  const { hasFlyingKings, blockedSideWins } = board.kernels.constants;
  const kingBalance = board.countKings(color) - board.countKings(getOpponent(color));
  const kingBonus = hasFlyingKings && !blockedSideWins ? kingBalance * (FLYING_KING_VALUE - 1) : 0;
  return getPieceBalance(board, color) + kingBonus;
}

/** @type {(board: Board) => boolean} */
export const isQuiet = (board) => !board.legalMoves.some(({ isJump }) => isJump);

/**
 * Returns whether `winner` has captured since `start`, and leads by no less in the quiet position on `board`.
 * @param {Board} board
 * @param {Board} start
 * @param {Color} winner
 */
export function hasWonMaterial(board, start, winner) {
  const loser = getOpponent(winner);
  return (
    board.countPieces(loser) < start.countPieces(loser) &&
    getMaterialBalance(board, winner) >= Math.max(1, getMaterialBalance(start, winner)) &&
    isQuiet(board)
  );
}

/**
 * Returns the mover's piece balance after `move`, by negamax over jumps to `depth` plies.
 * @param {Board} board
 * @param {string} move
 * @returns {number}
 */
function evaluateExchange(board, move, depth = MAX_EXCHANGE_PLIES) {
  const child = board.play(move);
  const jumps = depth ? child.legalMoves.filter(({ isJump }) => isJump) : [];
  const balances = jumps.map(({ text }) => evaluateExchange(child, text, depth - 1));
  const canStandPat = !(jumps.length && board.kernels.constants.mustJump);
  if (canStandPat) balances.push(getPieceBalance(child, child.turn));
  return -Math.max(...balances);
}

/**
 * Returns how many more pieces `move` loses than `alternative` in the jumps that follow immediately.
 * @type {(board: Board, move: string, alternative: string) => number}
 */
export const countExtraPiecesLost = (board, move, alternative) =>
  Math.max(0, evaluateExchange(board, alternative) - evaluateExchange(board, move));
