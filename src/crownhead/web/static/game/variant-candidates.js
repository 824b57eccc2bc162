// Selects the variants whose board fits the squares of a text. Whether its moves are legal is for the host to say.

/**
 * @typedef {object} BoardRules
 * @property {string} first_mover
 * @property {number} size the number of rows
 * @property {string[]} names the name of each square
 * @property {number[][]} places the row and column of each square, with Black at the top
 */

const SQUARE_PATTERN = /[a-j]?\d+/g;
const FEN_PATTERN = /\b[BW]\s*:\s*[BW][^:"\n]*:\s*[BW][\w,-]*/i;
const MOVE_PATTERN = /\b([a-j]?\d+)([-x:])([a-j]?\d+)\b/;
const NON_MOVE_PATTERN = /\[[^\]]*\]|\{[^}]*\}|\b(?:1\/2-1\/2|[0-2]-[0-2])\b/g; // tags, comments and results

/** @param {string} text @param {BoardRules} rules */
function fitsBoard(text, { first_mover: firstMover, size, names, places }) {
  const header = text.slice(
    0,
    text.replace(NON_MOVE_PATTERN, (match) => " ".repeat(match.length)).search(/\S|$/),
  );
  const [fen = ""] = FEN_PATTERN.exec(header) ?? FEN_PATTERN.exec(text.replace(NON_MOVE_PATTERN, "")) ?? [];
  const moveText = text.replace(NON_MOVE_PATTERN, " ").replace(FEN_PATTERN, " ").toLowerCase();
  const [, origin, separator, target] = MOVE_PATTERN.exec(moveText) ?? [];
  const fenSquares = fen.replace(/[BWK]/g, " ").match(SQUARE_PATTERN) ?? [];
  /** @param {string} name */
  const getCell = (name) => places[names.indexOf(name.replace(/^0/, ""))];
  if (!fenSquares.every(getCell)) return false;
  if (!origin) return Boolean(fen);
  const [from, to] = [origin, target].map(getCell);
  if (!from || !to) return false;
  if (separator !== "-") return true;
  const isDiagonal = Math.abs(from[0] - to[0]) === Math.abs(from[1] - to[1]);
  const frontRow = firstMover === "white" ? size / 2 + 1 : size / 2 - 2;
  return isDiagonal && (Boolean(fen) || from[0] === frontRow);
}

/**
 * Returns the variants on whose board the first game's FEN and first move are possible, except `failedVariant`.
 * @param {string} text a FEN or PDN
 * @param {Record<string, BoardRules>} rulesByVariant
 * @param {string} failedVariant
 */
export const listCandidateVariants = (text, rulesByVariant, failedVariant) =>
  Object.keys(rulesByVariant).filter(
    (variant) => variant !== failedVariant && fitsBoard(text, rulesByVariant[variant]),
  );
