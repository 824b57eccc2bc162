// The FEN of a position in the editor, with the counters that the pieces do not show.

import { rulesOf, squareName } from "./rules.js";

/**
 * @typedef {object} Counters
 * @property {string} drawCounters the `:H` and `:F` fields, or an empty string
 * @property {Record<string, { square: number, moveCount: number }>} kingRuns consecutive moves, by king symbol
 */
/** @typedef {{ pieces: Record<string, string>, turn: string, variant: string }} Position */

const KING_SYMBOLS = ["B", "W"]; // in the order of the field `:+0+343`

/**
 * @param {string} fen in the form that the API returns
 * @returns {Counters}
 */
export function parseFenCounters(fen) {
  const runs = fen.split("+").slice(1);
  const entries = runs.map((run, index) => [
    KING_SYMBOLS[index],
    { moveCount: Number(run[0]), square: Number(run.slice(1)) },
  ]);
  return {
    drawCounters: fen.match(/:[HF]\d+/g)?.join("") ?? "",
    kingRuns: Object.fromEntries(entries.filter((_, index) => runs[index] !== "0")),
  };
}

/** Returns the piece lists of a FEN, as in `W21,K24:B1,3`. @param {Omit<Position, "turn">} position */
export function formatPieceLists({ pieces, variant }) {
  /** @param {string} manSymbol */
  const listSquares = (manSymbol) =>
    Object.entries(pieces)
      .filter(([, symbol]) => symbol.toLowerCase() === manSymbol)
      .map(([square, symbol]) => `${symbol === manSymbol ? "" : "K"}${squareName(square, variant)}`);
  return `W${listSquares("w")}:B${listSquares("b")}`;
}

/** @param {Position & Counters} position */
export function formatFen({ pieces, turn, variant, drawCounters, kingRuns }) {
  const runs = KING_SYMBOLS.map((symbol) => kingRuns[symbol]).map((run) =>
    run ? `+${run.moveCount}${String(run.square).padStart(2, "0")}` : "+0",
  );
  const hasRuns = rulesOf(variant).limits_king_runs && Object.keys(kingRuns).length > 0;
  const runsField = hasRuns ? `:${runs.join("")}` : "";
  return `${turn[0].toUpperCase()}:${formatPieceLists({ pieces, variant })}${drawCounters}${runsField}`;
}
