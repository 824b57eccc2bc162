// What a game's tags and comments mean to a review, as in `review/annotations.py` and `parse_errors.py`.

/** @import { Color } from "../../../../export/sources/crownhead.d.mts" */
/** @import { ReviewConstants } from "./kernels.js" */
/** @typedef {Color | "draw"} Result */
/** @typedef {{ comment?: string, starting_comment?: string, closing_comment?: string, nags?: number[] }} Annotations */
/** @typedef {Annotations & { move: string, variations: GameNode[] }} GameNode */
/**
 * A game in the format of the web API.
 * @typedef {object} Game
 * @property {string | null} [fen]
 * @property {string} variant
 * @property {Record<string, string>} tags
 * @property {string} [comment]
 * @property {number[]} [nags]
 * @property {(Annotations & { parent: number | null, move: string })[]} nodes
 */

/** @type {Record<number, Result>} */
const RESULTS_BY_NAG = {
  10: "draw",
  11: "draw",
  12: "draw",
  18: "white",
  19: "black",
  20: "white",
  21: "black",
};
const SYMBOL_PATTERN = /(?:^|\s)(1-0|0-1|2-0|0-2|1-1|1\/2-1\/2|½-½|=|\+-|-\+|[WBR]W)[.!]?\n?$/;
const SENTENCE_PATTERN = /(?:^|[.;!] +)(drawn?|(?:black|red|white) wins)[.!]?\n?$/i;
const UNREAD_PATTERN = /Not read: [^\s()]+/g;

/** Returns the root of the tree that the flat `nodes` of `game` describe. @param {Game} game */
export function buildGameTree({ comment, nags, nodes }) {
  /** @type {GameNode} */
  const root = { move: "", comment, nags, variations: [] };
  /** @type {GameNode[]} */
  const gameNodes = [];
  for (const { parent, ...fields } of nodes) {
    const node = { ...fields, variations: [] };
    (parent === null ? root : gameNodes[parent]).variations.push(node);
    gameNodes.push(node);
  }
  return root;
}

/**
 * Returns the result that `text` denotes, or null. In a score such as `1-0`, the first mover comes first.
 * @param {string} text
 * @param {Color} firstMover
 * @returns {Result | null}
 */
export function parseResult(text, firstMover) {
  if (/^[12]-0$/.test(text)) return firstMover;
  if (/^0-[12]$/.test(text)) return firstMover === "black" ? "white" : "black";
  if (/^(\+-|WW|white wins)$/i.test(text)) return "white";
  if (/^(-\+|[BR]W|(black|red) wins)$/i.test(text)) return "black";
  return /^(1-1|1\/2-1\/2|½-½|=|drawn?)$/i.test(text) ? "draw" : null;
}

/**
 * Returns the result that the comments or NAGs of a line's last `node` claim, or null.
 * @param {Annotations} node
 * @param {Pick<ReviewConstants, "remarkPattern" | "firstMover">} constants
 */
export function parseClaimedResult(node, { remarkPattern, firstMover }) {
  const userComment = (node.comment ?? "").replace(new RegExp(remarkPattern, "g"), "").trim();
  for (const comment of [node.closing_comment ?? "", userComment]) {
    const match = SYMBOL_PATTERN.exec(comment) ?? SENTENCE_PATTERN.exec(comment);
    // A result that follows unparsed moves refers to a later position.
    if (match && !comment.includes("Not read:")) return parseResult(match[1], firstMover);
  }
  return node.nags?.map((nag) => RESULTS_BY_NAG[nag]).find(Boolean) ?? null;
}

/** Returns whether the game ended by forfeit or on time. @param {Game["tags"]} tags */
export function isForfeit(tags) {
  return "Forfeit" in tags || /(^|\s)time(\s|$)/i.test(tags.Termination ?? "");
}

/**
 * Returns whether `node` starts a variation that a review added and the user has not extended.
 * @param {GameNode} node
 * @param {string} generatedLineComment
 */
export function isGeneratedLine(node, generatedLineComment) {
  while (node.variations.length === 1 && !node.comment) [node] = node.variations;
  return node.comment === generatedLineComment && !node.variations.length;
}

/**
 * Returns whether a comment records moves that the PDN reader could not play, and the user has not re-entered.
 * @param {GameNode} root
 */
export function hasUnreadMoves(root) {
  const nodes = [root];
  for (const node of nodes) {
    nodes.push(...node.variations);
    for (const comment of [node.starting_comment ?? "", node.comment ?? "", node.closing_comment ?? ""]) {
      let depth = 0;
      let offset = 0;
      for (const { index } of comment.matchAll(UNREAD_PATTERN)) {
        const precedingText = comment.slice(offset, index);
        depth += precedingText.split("(").length - precedingText.split(")").length;
        offset = index;
        if (depth > 0 || !node.variations.length) return true;
      }
    }
  }
  return false;
}
