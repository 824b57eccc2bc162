// Edits the pieces on a board with a brush. The set-up editor and the pattern editor share it.

import { rulesOf, squareName } from "../game/rules.js";
import { capitalised } from "../game/words.js";
import { icon } from "../lib/dom.js";
import { choice } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { announce } from "../lib/notices.js";
import { getPieceName, PIECE_NAMES, pieceElement } from "./board.js";
import { sizeOf } from "./geometry.js";
import { listen } from "./input.js";

/** @typedef {{ pieces: Record<string, string>, variant: string }} PaintedState symbols by square */

const ERASER = "";

/**
 * Makes presses and drags on `board` edit `state.pieces`, and returns the field that selects the brush.
 * @param {import("./board.js").Board} board
 * @param {PaintedState} state
 * @param {() => void} onchange
 * @param {[symbol: string, label: string, picture: Element][]} [extraBrushes]
 */
export function createPainter(board, state, onchange, extraBrushes = []) {
  let brush = rulesOf(state.variant).first_mover[0];

  /** @type {(square: number, symbol: string) => void} */
  function setSymbol(square, symbol) {
    if (symbol) state.pieces[square] = symbol;
    else delete state.pieces[square];
    announce(`${squareName(square, state.variant)}, ${getPieceName(symbol)}`);
    onchange();
  }

  listen(board, {
    grab: (/** @type {number} */ square) => board.pieces.has(square),
    press: (/** @type {number} */ square) =>
      setSymbol(square, state.pieces[square] === brush ? ERASER : brush),
    /** @type {(target: number | undefined, origin: number, wasGrabbed: boolean) => void} */
    drop(target, origin, wasGrabbed) {
      if (!target || !wasGrabbed) return;
      const symbol = state.pieces[origin];
      delete state.pieces[origin];
      setSymbol(target, symbol);
    },
  });
  const brushes = [
    ...Object.keys(PIECE_NAMES).map((symbol) => [
      symbol,
      capitalised(getPieceName(symbol)),
      pieceElement(symbol),
    ]),
    ...extraBrushes,
    [ERASER, t("editor.eraser"), icon("remove")],
  ];
  return choice(t("editor.piece"), brushes, brush, (/** @type {string} */ symbol) => (brush = symbol));
}

/**
 * Returns `state.pieces` at the same coordinates in `variant`, or null if its board has another size. If the
 * other board's dark squares are the light ones of this board, the columns are mirrored.
 * @param {PaintedState} state
 * @param {string} variant
 */
export function convertPieces(state, variant) {
  const size = sizeOf(state);
  if (sizeOf({ variant }) !== size) return null;
  /** @type {[number, number][][]} */
  const [sourceCells, targetCells] = [state.variant, variant].map((name) => rulesOf(name).places);
  /** @type {(row: number, column: number) => number} */
  const findSquare = (row, column) =>
    1 + targetCells.findIndex((cell) => cell[0] === row && cell[1] === column);
  const entries = Object.entries(state.pieces).map(([square, symbol]) => {
    const [row, column] = sourceCells[Number(square) - 1];
    return /** @type {const} */ ([findSquare(row, column) || findSquare(row, size - 1 - column), symbol]);
  });
  return Object.fromEntries(entries);
}
