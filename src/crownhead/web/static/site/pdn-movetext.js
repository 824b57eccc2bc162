// Builds a game's tree from its tokens. The engine lists the legal moves, and each written move must match one.

import { createExcerpt } from "./pdn-scanner.js";
import { PdnError } from "./pdn-tags.js";

/** @import { Token } from "./pdn-scanner.js" */

/** @typedef {{ notation: string, route: number[], landings: number[][] }} LegalMove */
/** @typedef {{ fen: string, legal_moves: LegalMove[] }} Position */
/**
 * @typedef {object} TreeNode
 * @property {Position} position
 * @property {TreeNode[]} children
 * @property {string} move empty at the root
 * @property {string} mark
 * @property {number[]} nags
 * @property {string} comment
 * @property {string} starting_comment
 * @property {string} closing_comment
 */
/**
 * @typedef {object} MoveRules
 * @property {(text: string) => number[]} parseRoute
 * @property {(position: Position, move: string) => Promise<Position>} playMove
 */

const MAX_NESTING = 100;
const MAX_NODES = 10_000;
const MAX_LOOKAHEAD_POSITIONS = 256; // a real game needs two or three

/** @type {(position: Position, move?: string) => TreeNode} */
const createNode = (position, move = "") => ({
  position,
  children: [],
  move,
  mark: "",
  nags: [],
  comment: "",
  starting_comment: "",
  closing_comment: "",
});

/** Returns `prefix` and `comments` joined by spaces, and clears `comments`. @param {string} prefix @param {string[]} comments */
const drainComments = (prefix, comments) =>
  [prefix, ...comments.splice(0)]
    .map((text) => text.trim())
    .filter(Boolean)
    .join(" ");

/**
 * Returns whether `route` is a subsequence of `landings` with the same first and last squares.
 * @param {number[]} route
 * @param {number[][]} landings the accepted squares for each step
 */
function isAbbreviation(route, landings) {
  let routeIndex = 1;
  for (const squares of landings.slice(1, -1))
    if (routeIndex < route.length - 1 && squares.includes(route[routeIndex])) routeIndex++;
  return (
    route[0] === landings[0][0] && routeIndex === route.length - 1 && route.at(-1) === landings.at(-1)?.[0]
  );
}

/**
 * Returns the moves that best match `route`: exactly, else as an abbreviation, else by a flying king's other landings.
 * @param {Position} position
 * @param {number[]} route
 */
function findMatchingMoves({ legal_moves: legalMoves }, route) {
  const candidates = legalMoves.filter(({ landings }) => isAbbreviation(route, landings));
  const abbreviated = candidates.filter((move) =>
    isAbbreviation(
      route,
      move.route.map((square) => [square]),
    ),
  );
  const exact = abbreviated.filter((move) => move.route.length === route.length);
  return [exact, abbreviated].find((moves) => moves.length) ?? candidates;
}

export class MovetextParser {
  /** The number of moves that were read, including those of variations. */
  nodeCount = 0;
  #tokens;
  #rules;
  #index = 0;

  /** @param {Token[]} tokens @param {MoveRules} rules */
  constructor(tokens, rules) {
    this.#tokens = tokens;
    this.#rules = rules;
  }

  /** Returns the root of the tree, or throws a `PdnError`. @param {Position} position */
  async parse(position) {
    const root = createNode(position);
    await this.#parseLine(root, [], 0);
    const token = this.#tokens[this.#index];
    if (token) throw new PdnError({ key: "pdn.unopened_variation" }, token.line);
    return root;
  }

  /**
   * Parses a line from `origin`, up to a closing parenthesis or the end.
   * @param {TreeNode} origin
   * @param {string[]} comments pending comments, which follow the last move or, after a variation, precede the next
   * @param {number} depth the nesting depth of the line
   */
  async #parseLine(origin, comments, depth) {
    let node = origin;
    /** @type {TreeNode | null} */
    let parent = null;
    /** @type {number[]} */
    const nags = [];
    let isAfterVariation = false;
    const attachAnnotations = () => {
      if (depth && !parent) return;
      if (!isAfterVariation) node.comment = drainComments(node.comment, comments);
      node.nags = node.nags.concat(nags.splice(0));
    };
    for (let token; (token = this.#tokens[this.#index]) && token.kind !== "close";) {
      this.#index++;
      if (token.kind === "comment") comments.push(token.text);
      else if (token.kind === "nag") nags.push(Number(token.text.slice(1)));
      else if (token.kind === "mark" && parent && !node.mark) node.mark = token.text;
      else if (token.kind === "move") {
        attachAnnotations();
        parent = node;
        node = await this.#parseMove(parent, token);
        node.starting_comment = drainComments("", comments);
        isAfterVariation = false;
      } else if (token.kind === "open" && parent) {
        attachAnnotations();
        await this.#parseVariation(parent, node, token, comments, depth + 1);
        isAfterVariation = parent.children[0] === node;
      } else if (token.kind === "open") throw new PdnError({ key: "pdn.unsupported.variation" }, token.line);
      else
        throw new PdnError(
          { key: "pdn.unsupported.text", values: { text: createExcerpt(token.text) } },
          token.line,
        );
    }
    attachAnnotations();
    if (isAfterVariation) node.closing_comment = drainComments("", comments);
  }

  /**
   * @param {TreeNode} parent
   * @param {TreeNode} replacedNode
   * @param {Token} openToken
   * @param {string[]} comments these become the variation's starting comment
   * @param {number} depth
   */
  async #parseVariation(parent, replacedNode, { line }, comments, depth) {
    if (depth > MAX_NESTING)
      throw new PdnError({ key: "pdn.too_deep", values: { limit: MAX_NESTING } }, line);
    const firstRoute = this.#iterateRoutes().next().value;
    if (!firstRoute || findMatchingMoves(replacedNode.position, firstRoute).length)
      throw new PdnError({ key: "pdn.unsupported.variation" }, line);
    await this.#parseLine(parent, comments.splice(0), depth);
    if (!this.#tokens[this.#index++]) throw new PdnError({ key: "pdn.unclosed_variation" }, line);
  }

  /** Adds the move that starts at `token` to the children of `parent`. @param {TreeNode} parent @param {Token} token */
  async #parseMove(parent, { text, line }) {
    if (++this.nodeCount > MAX_NODES)
      throw new PdnError({ key: "pdn.too_long", values: { limit: MAX_NODES } }, line);
    const route = this.#rules.parseRoute(text);
    // A jump may be written hop by hop, as in 9x18 18x25.
    while (/[x×:]/i.test(text) && this.#tokens[this.#index]?.kind === "move") {
      const [origin, ...landings] = this.#rules.parseRoute(this.#tokens[this.#index].text);
      if (origin !== route.at(-1)) break;
      route.push(...landings);
      text += ` ${this.#tokens[this.#index++].text}`;
    }
    const move = createExcerpt(text);
    const matches = await this.#playMatchingMoves(parent.position, route);
    if (!matches.length) throw new PdnError({ key: "pdn.illegal_move", values: { move } }, line);
    const node = matches.length === 1 ? matches[0] : await this.#resolveAmbiguity(matches);
    const routes = matches.map((match) => match.move);
    if (!node) throw new PdnError({ key: "pdn.ambiguous_move", values: { move, routes } }, line);
    parent.children.push(node);
    return node;
  }

  /** Returns a node for each distinct position to which `route` may lead. @param {Position} position @param {number[]} route */
  async #playMatchingMoves(position, route) {
    /** @type {TreeNode[]} */
    const nodes = [];
    for (const { notation } of findMatchingMoves(position, route)) {
      const nextPosition = await this.#rules.playMove(position, notation);
      if (nodes.every((node) => node.position.fen !== nextPosition.fen))
        nodes.push(createNode(nextPosition, notation));
    }
    return nodes;
  }

  /** Returns the one of `matches` that keeps the later moves legal longest, if any. @param {TreeNode[]} matches */
  async #resolveAmbiguity(matches) {
    let candidates = matches.map((node) => ({ node, position: node.position }));
    for (const route of this.#iterateRoutes()) {
      const replies = candidates.map(async ({ node, position }) =>
        (await this.#playMatchingMoves(position, route)).map((reply) => ({ node, position: reply.position })),
      );
      candidates = (await Promise.all(replies)).flat();
      if (!candidates.length || candidates.length > MAX_LOOKAHEAD_POSITIONS) break;
      if (candidates.every(({ node }) => node === candidates[0].node)) return candidates[0].node;
    }
    return null;
  }

  /** Yields the routes of the current line's remaining moves, and skips its variations. */
  *#iterateRoutes() {
    for (let index = this.#index, depth = 0; index < this.#tokens.length && depth >= 0; index++) {
      const { kind, text } = this.#tokens[index];
      depth += Number(kind === "open") - Number(kind === "close");
      if (kind === "move" && !depth) yield this.#rules.parseRoute(text);
    }
  }
}
