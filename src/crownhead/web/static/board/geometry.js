// Where squares are drawn. A `view` has a `variant`, and the colour whose home side is at the `bottom`.

import { rulesOf } from "../game/rules.js";

export const squaresOf = ({ variant }) => rulesOf(variant).places.map((_, index) => index + 1);

/** How many rows the board has. */
export const sizeOf = ({ variant }) => rulesOf(variant).size;

/** A square's [column, row], from the top left. */
export function cellOf(square, { variant, bottom }) {
  const [row, column] = rulesOf(variant).places[square - 1];
  const last = sizeOf({ variant }) - 1;
  return bottom === "black" ? [last - column, last - row] : [column, row];
}

/** The square at a cell, or undefined for a light one. */
export function squareAt(column, row, view) {
  return squaresOf(view).find((square) => String(cellOf(square, view)) === String([column, row]));
}

export function translation([column, row]) {
  return `${column * 100}% ${row * 100}%`;
}
