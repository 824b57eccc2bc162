// The coordinates along the right and bottom edges of the board.

/** @typedef {{ edge: "right" | "bottom", index: number, text: string }} EdgeLabel `index` is a row or a column */

const ALGEBRAIC_NAME_PATTERN = /^([a-z])(\d+)$/;

/**
 * Returns the ranks and files of an algebraic board, or else the number of each square that touches an edge.
 * @param {{ name: string, column: number, row: number }[]} squares as displayed, from the top left
 * @param {number} size the number of rows
 * @returns {EdgeLabel[]}
 */
export function listEdgeLabels(squares, size) {
  /** @type {Map<string, EdgeLabel>} */
  const labels = new Map();
  for (const { name, column, row } of squares) {
    const [, file, rank] = ALGEBRAIC_NAME_PATTERN.exec(name) ?? [];
    if (rank || column === size - 1)
      labels.set(`right ${row}`, { edge: "right", index: row, text: rank ?? name });
    if (file || row === size - 1)
      labels.set(`bottom ${column}`, { edge: "bottom", index: column, text: file ?? name });
  }
  return [...labels.values()];
}
