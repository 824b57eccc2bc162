// The PDN writer of an exported site. Moves are already in the engine's notation.

import { loadRules } from "./files.js";

/**
 * @typedef {object} Node
 * @property {number | null} parent the index of an earlier node
 * @property {string} move
 * @property {string} [mark]
 * @property {number[]} [nags]
 * @property {string} [comment]
 * @property {string} [starting_comment] precedes the move
 * @property {string} [closing_comment] follows the move's variations
 */
/**
 * A game in the format of the web API.
 * @typedef {object} Game
 * @property {string | null} fen
 * @property {string} variant
 * @property {Record<string, string>} tags
 * @property {number} [first_number]
 * @property {string} comment
 * @property {number[]} [nags]
 * @property {Node[]} nodes
 */

const MAX_LINE_WIDTH = 80;

/** @param {string} name @param {string} value */
const formatTag = (name, value) =>
  `[${name} "${value.replace(/[\\"]/g, "\\$&").replace(/\p{Cc}/gu, " ")}"]\n`;

/** @param {string} [text] */
function formatComment(text = "") {
  const sanitizedText = text.replaceAll("{", "(").replaceAll("}", ")").trim();
  return sanitizedText ? [`{${sanitizedText}}`] : [];
}

/** @param {number[]} [nags] */
const formatNags = (nags = []) => nags.map((nag) => `$${nag}`);

/**
 * Returns the moves of the main line.
 * @param {Game} game
 */
export function getMainLine({ nodes }) {
  /** @type {string[]} */
  const moves = [];
  /** @type {number | null} */
  let lastIndex = null;
  nodes.forEach(({ parent, move }, index) => {
    if (parent !== lastIndex) return;
    moves.push(move);
    lastIndex = index;
  });
  return moves;
}

/**
 * @param {Node[]} nodes
 * @param {number} firstPly the number of plies that precede the first move, by its move number
 */
function tokenizeMoves(nodes, firstPly) {
  /** @type {Map<number | null, number[]>} */
  const children = new Map();
  nodes.forEach(({ parent }, index) => children.set(parent, [...(children.get(parent) ?? []), index]));

  /** @param {number[]} siblings node indices, main line first @param {number} ply @returns {string[]} */
  function tokenizeLine(siblings, ply) {
    const tokens = [];
    for (let isNumbered = true; siblings.length; ply++) {
      const [index, ...variations] = siblings;
      const { move, mark = "", nags, comment, starting_comment, closing_comment } = nodes[index];
      const startingTokens = formatComment(starting_comment);
      isNumbered ||= startingTokens.length > 0;
      const numberPrefix = ply % 2 ? (isNumbered ? `${(ply + 1) / 2}... ` : "") : `${ply / 2 + 1}. `;
      const annotationTokens = [
        ...formatComment(comment),
        ...variations.flatMap((variation) => ["(", ...tokenizeLine([variation], ply), ")"]),
        ...formatComment(closing_comment),
      ];
      tokens.push(...startingTokens, numberPrefix + move + mark, ...formatNags(nags), ...annotationTokens);
      siblings = children.get(index) ?? [];
      isNumbered = annotationTokens.length > 0;
    }
    return tokens;
  }
  return tokenizeLine(children.get(null) ?? [], firstPly);
}

/** @param {string[]} tokens */
function wrapTokens(tokens) {
  const lines = [""];
  for (const token of tokens) {
    const lastIndex = lines.length - 1;
    const separator = !lines[lastIndex] || lines[lastIndex].endsWith("(") || token === ")" ? "" : " ";
    if (separator && lines[lastIndex].length + token.length >= MAX_LINE_WIDTH - 1) lines.push(token);
    else lines[lastIndex] += separator + token;
  }
  return lines.join("\n");
}

/** @param {Game} game */
export async function formatPdn({ fen, variant, tags, first_number: firstNumber = 1, comment, nags, nodes }) {
  const { first_mover: firstMover, results, tags: variantTags } = await loadRules(variant);
  const allTags = { ...tags, Result: results[tags.Result] ?? "*", ...variantTags, ...(fen && { FEN: fen }) };
  const header = Object.entries(allTags).map(([name, value]) => formatTag(name, value));
  const firstPly = 2 * (firstNumber - 1) + Number(Boolean(fen) && fen?.[0].toLowerCase() !== firstMover[0]);
  const tokens = [...formatComment(comment), ...formatNags(nags), ...tokenizeMoves(nodes, firstPly), "*"];
  return `${header.join("")}\n${wrapTokens(tokens)}\n`;
}
