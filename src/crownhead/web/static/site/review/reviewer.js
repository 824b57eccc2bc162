// The review of a game, as in `review/reviewer.py`, in the format of `web/api/reviews.py`. The kernels classify
// the moves. The modules of this directory only schedule the searches, and tests hold them equal to Python's.

import { buildGameTree, hasUnreadMoves, isForfeit, parseClaimedResult, parseResult } from "./annotations.js";
import { Board, getOpponent } from "./board.js";
import { backUpScores, listTreeNodes } from "./game-tree.js";
import { countExtraPiecesLost } from "./material.js";
import { extendPv, predictWinner } from "./pv-extension.js";
import { createOneMoveLine } from "./score.js";

/** @import { Color } from "../../../../export/sources/crownhead.d.mts" */
/** @import { Game, Result } from "./annotations.js" */
/** @import { TreeNode } from "./game-tree.js" */
/** @import { Kernels } from "./kernels.js" */
/** @import { Score } from "./score.js" */

const NODES_PER_SECOND = 6_000_000;
const MAX_FIRST_PASS_SECONDS = 120; // shared among all the positions of a game
const VERIFICATION_FACTOR = 3;
const POSITIONS_PER_VERIFICATION = 7;
const MIN_VERIFICATIONS = 8;
const BALLOT_PLIES = 3;
const CHANCE_DECIMALS = 4;

/** @type {(result: Result) => { key: string }} */
const describeResult = (result) => ({ key: result === "draw" ? "result.draw" : `result.win.${result}` });

export class GameReviewer {
  #kernels;
  #nodes;
  #nodeLimit;
  #imposedPlyCount;
  /** @type {Map<TreeNode, Result>} the claimed result of each leaf that has one */
  #claims = new Map();

  /**
   * @param {Kernels} kernels
   * @param {Game} game
   * @param {number} seconds the nominal search time per position, which is converted to nodes
   * @param {string[][]} ballots the moves of the openings that count as imposed
   */
  constructor(kernels, game, seconds, ballots) {
    this.#kernels = kernels;
    this.#nodes = listTreeNodes(buildGameTree(game), new Board(kernels, game.fen ?? null));
    const positionSeconds = Math.min(seconds, MAX_FIRST_PASS_SECONDS / this.#nodes.length);
    this.#nodeLimit = Math.ceil(positionSeconds * NODES_PER_SECOND);
    this.#imposedPlyCount = this.#countImposedPlies(game, ballots);
    for (const node of this.#nodes) {
      const claim = node.children.length ? null : this.#getClaimedResult(game, node);
      if (claim) this.#claims.set(node, claim);
    }
  }

  /**
   * Searches every position, verifies the costliest errors, and returns the last message of the review stream.
   * @param {(progress: number) => void} onProgress receives a fraction below 1
   */
  run(onProgress) {
    const nodes = this.#nodes;
    const verificationCount = Math.max(
      MIN_VERIFICATIONS,
      Math.floor(nodes.length / POSITIONS_PER_VERIFICATION),
    );
    const stepCount = nodes.length + verificationCount + 1;
    const verifiedNodes = new Set();
    this.#kernels.clearSearchState();
    for (let step = 1; step < stepCount; step++) {
      if (step <= nodes.length) {
        nodes[nodes.length - step].search(this.#nodeLimit);
      } else {
        const node = this.#selectNodeToVerify(verifiedNodes);
        verifiedNodes.add(node);
        node?.search(this.#nodeLimit * VERIFICATION_FACTOR);
      }
      onProgress(step / stepCount);
    }
    return this.#buildReview();
  }

  /** @param {Game} game @param {string[][]} ballots */
  #countImposedPlies({ tags }, ballots) {
    if (/^\s*[0-9]{1,6}\s*$/.test(tags.ImposedPlies ?? "")) return Number(tags.ImposedPlies);
    const start = new Board(this.#kernels, null);
    const lastNode = this.#nodes[BALLOT_PLIES];
    if (this.#nodes[0].board.positionKey !== start.positionKey || !lastNode?.isMainLine) return 0;
    const ballotKeys = ballots.map(
      (moves) => moves.reduce((board, move) => board.play(move), start).positionKey,
    );
    return ballotKeys.includes(lastNode.board.positionKey) ? BALLOT_PLIES : 0;
  }

  /** @param {TreeNode} node */
  #isImposed(node) {
    return node.isMainLine && node.ply <= this.#imposedPlyCount;
  }

  /** @param {Game} game @param {TreeNode} leaf @returns {Result | null} */
  #getClaimedResult({ tags, fen }, leaf) {
    const { constants } = this.#kernels;
    if (leaf.isMainLine) {
      if (hasUnreadMoves(this.#nodes[0].gameNode)) return null;
      const { outcome } = leaf.board;
      const result =
        parseResult(tags.Result ?? "*", constants.firstMover) ?? (outcome && (outcome.winner ?? "draw"));
      if (result && (leaf.parent || fen) && !isForfeit(tags)) return result;
    }
    return parseClaimedResult(leaf.gameNode, constants);
  }

  /** @param {TreeNode} node @param {Result} claim */
  #computeClaimError(node, claim) {
    const claimedPoints = claim === "draw" ? 0.5 : Number(claim === node.board.turn);
    return this.#kernels.computeClaimError(this.#kernels.computePoints(node.score), claimedPoints);
  }

  /** Returns the unverified node whose search determines the costliest error. @param {Set<unknown>} verifiedNodes */
  #selectNodeToVerify(verifiedNodes) {
    backUpScores(this.#nodes);
    const errors = [...this.#claims].map(([node, claim]) => ({
      cost: this.#computeClaimError(node, claim),
      nodes: [node],
    }));
    for (const node of this.#nodes) {
      if (!node.parent || this.#isImposed(node)) continue;
      errors.push({
        cost: this.#kernels.computeCost(node.parent.score, node.moveScore),
        nodes: [node.parent, node],
      });
    }
    return errors
      .filter(({ cost }) => cost >= this.#kernels.constants.inaccuracyThreshold)
      .sort((first, second) => second.cost - first.cost)
      .flatMap(({ nodes }) => nodes.map((node) => node.findScoreSource()))
      .find((source) => !verifiedNodes.has(source) && source.bestAlternative?.score.outcome === null);
  }

  #buildReview() {
    backUpScores(this.#nodes);
    const moves = [];
    const variations = [];
    const disputes = [];
    /** @type {Record<Color, number[]>} */
    const accuracies = { black: [], white: [] };
    for (const node of this.#nodes) {
      if (node.parent) {
        const { accuracy, ...moveReview } = this.#reviewMove(node, node.parent);
        if (node.isMainLine) moves.push(moveReview);
        else variations.push({ ...moveReview, moves: node.board.listMoves() });
        if (node.isMainLine && accuracy !== null) accuracies[node.parent.board.turn].push(accuracy);
      }
      const claim = this.#claims.get(node);
      if (claim && this.#computeClaimError(node, claim)) disputes.push(this.#createDispute(node, claim));
    }
    const [black, white] = [accuracies.black, accuracies.white].map((values) =>
      values.length ? values.reduce((sum, value) => sum + value) / values.length : null,
    );
    return { progress: 1, moves, accuracy: { black, white }, variations, disputes };
  }

  /** @param {TreeNode} node @param {TreeNode} parent */
  #reviewMove(node, parent) {
    const kernels = this.#kernels;
    const { board } = parent;
    const played = createOneMoveLine(node.move, node.moveScore);
    const { code } = board.findMove(node.move);
    const alternatives = parent.listCandidates().filter(({ move }) => board.findMove(move).code !== code);
    const isImposed = this.#isImposed(node);
    const alternative = alternatives.length && !isImposed ? parent.selectBestLine(alternatives) : null;
    const isPenalized = alternative && kernels.isPieceLossPenalized(played.score, alternative.score);
    const lostPieceCount = isPenalized ? countExtraPiecesLost(board, played.move, alternative.move) : 0;
    const result = kernels.classifyMove(played.score, (alternative ?? played).score, lostPieceCount);
    const verdict = alternative ? result.verdict : isImposed ? "imposed" : "forced";
    const mark = kernels.constants.marks[verdict] ?? "";
    const best = alternative && result.isAlternativeBetter ? parent.buildPv(alternative) : played;
    const winner = kernels.predictWdlSign(best.score) > 0 ? board.turn : null;
    const isError = result.cost >= kernels.constants.inaccuracyThreshold;
    return {
      move: node.move,
      score: this.#serializeScore(played.score),
      verdict,
      mark,
      loss: result.loss,
      best: best.move,
      best_score: this.#serializeScore(best.score),
      line: isError ? extendPv(board, best, winner, this.#nodeLimit) : best.pv,
      only: result.isOnlyMove,
      gift: lostPieceCount,
      accuracy: alternative && (mark || !result.isDecided) ? result.accuracy : null,
    };
  }

  /** @param {Score} score */
  #serializeScore(score) {
    return { ...score, chance: Number(this.#kernels.computePoints(score).toFixed(CHANCE_DECIMALS)) };
  }

  /** @param {TreeNode} node @param {Result} claim */
  #createDispute({ board, score, bestAlternative: line }, claim) {
    const leader = this.#kernels.computePoints(score) >= 0.5 ? board.turn : getOpponent(board.turn);
    const result = this.#kernels.constants.hasKings ? (predictWinner(board, score) ?? "draw") : leader;
    const { value } = score;
    const values = {
      ...(value !== null && { score: `${value < 0 ? "" : "+"}${(value / 100).toFixed(2)}` }),
      result: describeResult(result),
      claim: describeResult(claim),
    };
    return {
      moves: board.listMoves(),
      message: { key: score.outcome ? "dispute.proven" : `dispute.estimated.${board.turn}`, values },
      line: line ? extendPv(board, line, predictWinner(board, line.score), this.#nodeLimit) : [],
    };
  }
}
