// An immutable position with its history, for the site's review. The engine supplies all of its rules.

/** @import { Color } from "../../../../export/sources/crownhead.d.mts" */
/** @import { Kernels, LegalMove } from "./kernels.js" */

const FEN_COUNTERS_PATTERN = /:[HF]\d+/g;

/** @type {(color: Color) => Color} */
export const getOpponent = (color) => (color === "black" ? "white" : "black");

/**
 * Keeps the first of each group of jumps that differ only in their route, at the index of the last.
 * @param {LegalMove[]} moves
 */
export function removeDuplicateRoutes(moves) {
  return [...new Map(moves.toReversed().map((move) => [move.code, move])).values()].reverse();
}

export class Board {
  #startFen;

  /**
   * @param {Kernels} kernels
   * @param {string | null} startFen the position at the start of the history
   * @param {Board | null} [parent] the previous position
   * @param {string} [move] the move from `parent`
   */
  constructor(kernels, startFen, parent = null, move = "") {
    this.kernels = kernels;
    this.parent = parent;
    this.#startFen = startFen;
    const moves = parent ? [...parent.listMoves(), move] : [];
    const position = kernels.describePosition({ fen: startFen, moves });
    this.lastMove = position.lastMove?.move ?? "";
    /** The FEN without its counters, which identifies a repetition. */
    this.positionKey = position.fen.replace(FEN_COUNTERS_PATTERN, "");
    this.turn = position.turn;
    this.pieces = Object.values(position.pieces);
    this.legalMoves = position.legalMoves;
    this.outcome = position.outcome;
    this.probe = position.probe;
    this.drawClock = position.drawClock;
    this.quietPlies = position.quietPlies;
    this.hasResetCounters = position.hasResetCounters;
  }

  /** @param {string} move @returns {Board} */
  play(move) {
    return new Board(this.kernels, this.#startFen, this, move);
  }

  /** Returns the moves from the start of the history. @returns {string[]} */
  listMoves() {
    const moves = [];
    for (let board = /** @type {Board} */ (this); board.parent; board = board.parent)
      moves.push(board.lastMove);
    return moves.reverse();
  }

  /** Returns the position in the form that the engine takes. */
  toLine() {
    return { fen: this.#startFen, moves: this.listMoves() };
  }

  /** @param {string} text a legal move in the engine's notation */
  findMove(text) {
    const move = this.legalMoves.find((candidate) => candidate.text === text);
    if (!move) throw new RangeError(`${text} is not a legal move in ${this.positionKey}`);
    return move;
  }

  /** @param {Color} color */
  countPieces(color) {
    return this.pieces.filter((piece) => piece.toLowerCase() === color[0]).length;
  }

  /** @param {Color} color */
  countKings(color) {
    return this.pieces.filter((piece) => piece === color[0].toUpperCase()).length;
  }

  isDrawn() {
    return this.outcome !== null && this.outcome.winner === null;
  }

  /** Returns this board, or its position without history if a draw rule has already ended the game. */
  restartIfDrawn() {
    return this.isDrawn() ? new Board(this.kernels, this.positionKey) : this;
  }

  /** Returns the earlier positions on which the draw rules depend, oldest first. */
  listDrawHistory() {
    const { maxEndingPieces } = this.kernels.constants;
    const mayHaveEndingLimit =
      this.countKings("black") > 0 && this.countKings("white") > 0 && this.pieces.length <= maxEndingPieces;
    const history = [];
    for (let board = /** @type {Board} */ (this); board.parent; board = board.parent) {
      const isStart = mayHaveEndingLimit
        ? board.hasResetCounters || board.parent.pieces.length > maxEndingPieces
        : history.length === this.quietPlies;
      if (isStart) break;
      history.push(board.parent);
    }
    return history.reverse();
  }
}
