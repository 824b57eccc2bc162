// Converts the square notations of other sites to a variant's own. This follows `formats/pdn/square_mappings.py`.

/** @import { Rules } from "./files.js" */
/** @import { GameText } from "./pdn-scanner.js" */

/**
 * A mapping from the squares in a text to those of a variant. The default is the identity.
 * @typedef {object} SquareMapping
 * @property {boolean} [isRotated] the board is turned by 180 degrees
 * @property {boolean} [isMirrored] each row is reversed
 * @property {boolean} [swapsColors] White moves first in the text, but Black in the variant
 */

const SQUARE = /[a-h][1-8]|\d+/gi;
const FILES = "abcdefgh";
// The groups are the first mover, the notation, the corner of square 1, and the flag that inverts the colours.
const FULL_GAME_TYPE = /^\d+,([WB]),\d+,\d+,([ANS])([0-3])(?:,([01]))?$/;

/**
 * Returns the variant's number for the square `name`, or 0 if there is no such square.
 * @param {string} name
 * @param {SquareMapping} mapping
 * @param {Rules} rules
 */
function convertSquare(name, { isRotated, isMirrored }, { size, places }) {
  let square = Number(name);
  if (Number.isNaN(square)) {
    const file = FILES.indexOf(name[0].toLowerCase());
    const [row, column] = [size - Number(name[1]), isMirrored ? size - 1 - file : file];
    square =
      size === FILES.length ? places.findIndex((place) => place[0] === row && place[1] === column) + 1 : 0;
  } else if (isMirrored) {
    const rowLength = size / 2;
    square += rowLength - 1 - 2 * ((square - 1) % rowLength);
  }
  if (square < 1 || square > places.length) return 0;
  return isRotated ? places.length + 1 - square : square;
}

/**
 * Returns the squares of the move `text`, with 0 for one that does not exist.
 * @param {string} text
 * @param {SquareMapping} mapping
 * @param {Rules} rules
 */
export const parseRoute = (text, mapping, rules) =>
  (text.match(SQUARE) ?? []).map((name) => convertSquare(name, mapping, rules));

/**
 * Returns `fen` with the variant's squares and colours. An invalid square is unchanged, so that errors quote it.
 * @param {string} fen
 * @param {SquareMapping} mapping
 * @param {Rules} rules
 */
export function convertFen(fen, mapping, rules) {
  /** @type {(range: string, prefix: string, first: string, last: string) => string} */
  const expandRange = (range, prefix, first, last) =>
    Array.from(
      { length: Number(last) - Number(first) + 1 },
      (_, index) => prefix + (Number(first) + index),
    ).join() || range;
  /** @param {string} color */
  const convertColor = (color) => (!mapping.swapsColors ? color : /w/i.test(color) ? "B" : "W");
  /** @type {(field: string, color: string, squares: string) => string} */
  const convertField = (_, color, squares) =>
    convertColor(color) +
    squares
      .replace(/(k?)(\d\d?) ?- ?k?(\d\d?)/gi, expandRange)
      .replace(SQUARE, (name) => String(convertSquare(name, mapping, rules) || name));
  return fen.replace(/(?<=^|: ?)([bwr])([^:]*)/gi, convertField);
}

/**
 * Returns the mappings that a game may use, the most likely first.
 * @param {GameText} gameText
 * @param {Rules} rules
 * @returns {SquareMapping[]}
 */
export function listCandidateMappings({ tags, tokens }, { first_mover: firstMover, names, places, size }) {
  const gameType = (tags.get("GameType") ?? "").replace(/\s/g, "").toUpperCase();
  const [, firstColor, notation, corner, invertFlag] = FULL_GAME_TYPE.exec(gameType) ?? [];
  const firstMove = tokens.find(({ kind }) => kind === "move")?.text;
  const isAlgebraic = firstMove
    ? /^\D/.test(firstMove)
    : /[:,] ?[BW]?K?(?<!: ?)[a-h][1-8]/i.test(tags.get("FEN") ?? "");
  if (isAlgebraic) {
    if (names[0] !== "1" || size !== FILES.length) return [{}];
    const [upright, rotated, whiteFirst] = [{}, { isRotated: true }, { isRotated: true, swapsColors: true }];
    const blackFirstOrder =
      firstColor === "B" ? [rotated, upright, whiteFirst] : [whiteFirst, rotated, upright];
    const orientations = firstMover === "black" ? blackFirstOrder : [upright];
    return [...orientations, ...orientations.map((mapping) => ({ ...mapping, isMirrored: true }))];
  }
  if (notation !== "N") return [{}];
  // The corner of square 1, from the first mover's side: 0 and 1 are at the bottom, and 0 and 2 on the left.
  const [row, column] = places[firstMover === "black" ? places.length - 1 : 0];
  const isBoardMirrored = (row + column) % 2 === 0;
  const invertsColors = invertFlag !== undefined && (invertFlag === "1") !== isBoardMirrored;
  const isRight = (Number(corner) % 2 === 1) !== invertsColors;
  const isRotated = Number(corner) >= 2 !== (row === 0);
  const isMirrored = isRotated !== (isRight !== 2 * column >= size);
  if (!isRotated && !isMirrored) return [{}];
  // PlayOK declares the wrong corner, so the identity is more likely unless moves can confirm the tag.
  return firstMove ? [{ isRotated, isMirrored }, {}] : [{}, { isRotated, isMirrored }];
}
