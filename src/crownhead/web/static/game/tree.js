// A game as a tree of moves. A node's first child continues its line, and the others are variations.

import { post } from "../lib/api.js";
import { rulesOf } from "./rules.js";
import { opponent } from "./words.js";

const MOST_POSITIONS = 500;
const positions = new Map(); // the latest, so that a view can be shown again while the server is down

async function positionOf(line, signal) {
  const key = JSON.stringify(line);
  const position = positions.get(key) ?? (await post("position", line, signal));
  positions.delete(key);
  positions.set(key, position);
  if (positions.size > MOST_POSITIONS) positions.delete(positions.keys().next().value);
  return position;
}

export class GameTree {
  /** Takes a game as the API and the store hold it: `nodes` in order, each naming its parent's index. */
  constructor({ fen = null, variant, tags = {}, first_number = 1, comment = "", nags = [], nodes = [] }) {
    Object.assign(this, { fen, variant, first_number, tags: { ...tags } });
    const first = rulesOf(variant).first_mover;
    const turn = fen ? (fen.startsWith("W") ? "white" : "black") : first;
    const ply = 2 * (first_number - 1) + (turn === first ? 0 : 1);
    this.root = { parent: null, children: [], ply, turn, comment, nags };
    const made = [];
    for (const { parent, ...notes } of nodes) made.push(attach(made[parent] ?? this.root, notes));
  }

  static fromLine({ moves, ...start }, tags) {
    const game = new GameTree({ ...start, tags });
    game.extend(game.root, moves);
    return game;
  }

  /** Follows `moves` from `node`, adding those that are new, and returns the last node. */
  extend(node, moves) {
    const step = (parent, move) =>
      parent.children.find((child) => child.move === move) ?? attach(parent, { move });
    return moves.reduce(step, node);
  }

  remove(node) {
    node.parent.children = node.parent.children.filter((child) => child !== node);
  }

  /** Makes the line through `node` the main line. */
  promote(node) {
    for (const step of pathTo(node)) step.parent.children = [...new Set([step, ...step.parent.children])];
  }

  /** The last node of the line through `node`. */
  end(node = this.root) {
    while (node.children.length) [node] = node.children;
    return node;
  }

  /** The position at `node`, as the API takes it. */
  line(node = this.end()) {
    return { fen: this.fen, variant: this.variant, moves: pathTo(node).map((step) => step.move) };
  }

  async position(node, signal) {
    node.position ??= await positionOf(this.line(node), signal);
    return node.position;
  }

  /** The node that a `path` of indices leads to, as far as it goes; or else the one that `moves` do, if any. */
  nodeAt({ path, moves }) {
    if (!path)
      return moves?.reduce((node, move) => node?.children.find((child) => child.move === move), this.root);
    let node = this.root;
    for (const index of path) {
      if (!node.children[index]) break;
      node = node.children[index];
    }
    return node;
  }

  get isAnnotated() {
    const notes = ["mark", "comment", "starting_comment", "closing_comment"];
    const hasNotes = (node) =>
      node.children.length > 1 || node.nags?.length || notes.some((name) => node[name]);
    return [this.root, ...pathTo(this.end())].some(hasNotes);
  }

  toJSON() {
    const nodes = [];
    const waiting = this.root.children.map((child) => [child, null]);
    for (const [node, parent] of waiting) {
      const { move, mark, nags, comment, starting_comment, closing_comment, children } = node;
      const index = nodes.push({ parent, move, mark, nags, comment, starting_comment, closing_comment }) - 1;
      waiting.push(...children.map((child) => [child, index]));
    }
    const { fen, variant, tags, first_number } = this;
    return { fen, variant, tags, first_number, comment: this.root.comment, nags: this.root.nags, nodes };
  }
}

function attach(parent, notes) {
  const node = { ...notes, parent, children: [], ply: parent.ply + 1, turn: opponent(parent.turn) };
  parent.children.push(node);
  return node;
}

/** The nodes from the first move down to `node`. */
export function pathTo(node) {
  const path = [];
  for (; node.parent; node = node.parent) path.push(node);
  return path.reverse();
}

/** The way to a node, which its moves do not settle: two variations may begin alike. */
export const indicesOf = (node) => pathTo(node).map((step) => step.parent.children.indexOf(step));

export const turnAt = ({ turn }) => turn;

/** The colour that made the move of a ply. */
export const moverOf = ({ turn }) => opponent(turn);

/** "7." for the first mover's seventh move, and "7…" for the reply. */
export const numberOf = ({ ply }) => `${Math.ceil(ply / 2)}${ply % 2 ? "." : "…"}`;
