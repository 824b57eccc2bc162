// Backward analysis of a game's move tree, as in `review/game_tree.py`.

import { isGeneratedLine } from "./annotations.js";
import { removeDuplicateRoutes } from "./board.js";
import { searchPosition } from "./position-evaluator.js";
import {
  createEstimate,
  createOneMoveLine,
  createProvenScore,
  isGreater,
  mergeScores,
  selectMaxScore,
  toParentScore,
} from "./score.js";
import { probeMoveScores } from "./tablebase-ranking.js";

/** @import { GameNode } from "./annotations.js" */
/** @import { Board } from "./board.js" */
/** @import { Line, Score } from "./score.js" */

const TABLEBASE_SEARCH_NODES = 20_000; // in a tablebase position, the search only ranks moves of equal WDL

/** A position of the game and its analysis. */
export class TreeNode {
  /** @type {GameNode} */
  gameNode;
  ply = 0;
  isMainLine = true;
  /** @type {TreeNode[]} */
  children = [];
  /** @type {Line | null} the line of the best move that the game does not record */
  bestAlternative = null;
  /** @type {Map<string, Score>} */
  provenScores = new Map();
  /** The score for the side to move. */
  score = createEstimate(0);
  /** The score of the move that leads here, for the side that played it. */
  moveScore = createEstimate(0);

  /**
   * @param {GameNode} gameNode
   * @param {Board} board
   * @param {TreeNode | null} parent
   */
  constructor(gameNode, board, parent) {
    this.gameNode = gameNode;
    this.board = board;
    this.move = board.lastMove;
    this.parent = parent;
    this.ply = parent ? parent.ply + 1 : 0;
    this.isMainLine = !parent || (parent.isMainLine && parent.gameNode.variations[0] === gameNode);
  }

  /** Returns a one-move line for each recorded move, followed by `bestAlternative` if it is set. */
  listCandidates() {
    const recordedLines = this.children.map(({ move, moveScore }) => createOneMoveLine(move, moveScore));
    return this.bestAlternative ? [...recordedLines, this.bestAlternative] : recordedLines;
  }

  /** Returns the best of `lines`, and the first one in a tie. @param {Line[]} lines */
  selectBestLine(lines) {
    return lines.reduce((best, line) => (this.board.kernels.isBetter(line.score, best.score) ? line : best));
  }

  /** Sets `bestAlternative` and `provenScores`, or the `score` of a terminal node. @param {number} nodes */
  search(nodes) {
    const { board } = this;
    if (board.outcome && !this.children.length) {
      const outcome = board.outcome.winner === board.turn ? "win" : "loss";
      this.score = board.isDrawn() ? createProvenScore("draw") : createProvenScore(outcome, 0);
      return;
    }
    this.provenScores = probeMoveScores(board);
    const recordedCodes = this.children.map(({ move }) => board.findMove(move).code);
    const moves = removeDuplicateRoutes(board.legalMoves).filter(({ code }) => !recordedCodes.includes(code));
    if (!moves.length) return;
    const nodeLimit = this.provenScores.size ? Math.min(nodes, TABLEBASE_SEARCH_NODES) : nodes;
    // Where the record continues past a draw rule, a search would ignore the rule, which the leaves apply.
    this.bestAlternative = board.outcome
      ? createOneMoveLine(moves[0].text, createEstimate(0))
      : searchPosition(board, nodeLimit, moves);
  }

  /** Returns the node whose search produced the score that was backed up to this one. */
  findScoreSource() {
    let node = /** @type {TreeNode} */ (this);
    while (node.children.length) {
      const bestChild = node.children.reduce((best, child) =>
        isGreater(child.moveScore, best.moveScore) ? child : best,
      );
      if (node.bestAlternative && isGreater(node.bestAlternative.score, bestChild.moveScore)) break;
      node = bestChild;
    }
    return node;
  }

  /**
   * Returns `candidate` with its PV continued through the tree and then through a search's PV.
   * @param {Line} candidate
   * @returns {Line}
   */
  buildPv(candidate) {
    const moves = [];
    let node = /** @type {TreeNode} */ (this);
    let line = candidate;
    for (;;) {
      const child = node.children.find(({ move }) => move === line.move);
      if (!child) return { ...candidate, pv: [...moves, ...line.pv] };
      moves.push(line.move);
      node = child;
      if (!node.listCandidates().length) return { ...candidate, pv: moves };
      line = node.selectBestLine(node.listCandidates());
    }
  }
}

/**
 * Returns the nodes in preorder, main line first, without the lines that a review generated.
 * @param {GameNode} root
 * @param {Board} startBoard
 */
export function listTreeNodes(root, startBoard) {
  const { generatedLineComment } = startBoard.kernels.constants;
  const nodes = [];
  const stack = [new TreeNode(root, startBoard, null)];
  for (let node = stack.pop(); node; node = stack.pop()) {
    nodes.push(node);
    for (const [index, gameNode] of node.gameNode.variations.entries()) {
      if (index && isGeneratedLine(gameNode, generatedLineComment)) continue;
      node.children.push(new TreeNode(gameNode, node.board.play(gameNode.move), node));
    }
    stack.push(...node.children.toReversed());
  }
  return nodes;
}

/** Propagates the scores from the leaves to the root by negamax. @param {TreeNode[]} nodes in preorder */
export function backUpScores(nodes) {
  for (const node of nodes.toReversed()) {
    for (const child of node.children)
      child.moveScore = mergeScores(node.provenScores.get(child.move), toParentScore(child.score));
    const scores = node.listCandidates().map(({ score }) => score);
    if (scores.length) node.score = scores.reduce(selectMaxScore);
  }
}
