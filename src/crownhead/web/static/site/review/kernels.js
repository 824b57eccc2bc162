// The calls into `export/review_kernels.py`, which documents their operands, and into the search.

import { createEstimate, createProvenScore, encodeScore } from "./score.js";

/** @import { Color, Place, Position } from "../../../../export/sources/crownhead.d.mts" */
/** @import { Line, Outcome, Score } from "./score.js" */
/**
 * An element of the result of `loadInstances` in `crownhead.mjs`.
 * @typedef {object} Instance
 * @property {{ memory: WebAssembly.Memory } & Record<string, (...operands: number[]) => number>} wasm
 * @property {(address: number) => string} readString
 * @property {(succeeded: number) => void} checkStatus
 * @property {(line: Place) => Position} setPosition
 */

/**
 * The constants that `export/variant_header.py` compiles into the engine.
 * @typedef {object} ReviewConstants
 * @property {string[]} verdicts
 * @property {Record<string, string>} marks the mark of each verdict that has one
 * @property {Record<number, [state: string, messageKey: string]>} retryResults
 * @property {number} inaccuracyThreshold
 * @property {string} remarkPattern matches a remark that a review generates
 * @property {string} generatedLineComment ends a variation that a review added
 * @property {Color} firstMover
 * @property {boolean} blockedSideWins
 * @property {boolean} hasKings
 * @property {boolean} hasFlyingKings
 * @property {boolean} mustJump
 * @property {number} drawPlies the draw clock at which the game is drawn
 * @property {number} repetitions the number of occurrences of a position that draws
 * @property {boolean} hasEndingLimits
 * @property {number} maxEndingPieces
 */
/** @typedef {{ outcome: Outcome, plies: number }} ProbeResult for the side to move, with the distance to mate */
/**
 * @typedef {object} LegalMove
 * @property {string} text
 * @property {number} index its index among the legal moves
 * @property {number} code equal for jumps that differ only in their route
 * @property {boolean} isJump
 * @property {ProbeResult | null} nextProbe the tablebase result of the next position
 */
/** @typedef {{ moves: LegalMove[], probesTablebases?: boolean, isDrawRuleNear?: boolean }} RootPlan */

const POSITION_FIELD_COUNT = 4;
/** @type {Outcome[]} the outcome of each result code of `probe_for_search`, from 1 */
const PROBE_OUTCOMES = ["win", "loss", "draw"];

/** @type {(code: number) => ProbeResult | null} */
const decodeProbe = (code) => (code ? { outcome: PROBE_OUTCOMES[(code & 3) - 1], plies: code >> 2 } : null);

export class Kernels {
  #instance;
  #operandsAddress;

  /** @param {Instance} instance an instance that nothing else uses */
  constructor(instance) {
    this.#instance = instance;
    this.#operandsAddress = instance.wasm.create_review_workspace();
    if (!this.#operandsAddress) throw new Error("there is not enough memory for the engine");
    /** @type {ReviewConstants} */
    this.constants = JSON.parse(instance.readString(instance.wasm.get_metadata())).review;
  }

  /**
   * Calls a kernel, and returns a view of its results that is valid until the next call.
   * @param {string} name
   * @param {(number | boolean)[]} operands
   */
  #call(name, ...operands) {
    const { wasm } = this.#instance;
    const view = new Float64Array(wasm.memory.buffer, this.#operandsAddress);
    view.set(operands.map(Number));
    wasm[name]();
    return view;
  }

  /** @param {Place} line */
  describePosition(line) {
    const position = this.#instance.setPosition(line);
    const results = this.#call("describe_position");
    const [drawClock, quietPlies, hasResetCounters, probeCode] = results;
    /** @type {LegalMove[]} */
    const legalMoves = position.legalMoves.map(({ move, captured }, index) => ({
      text: move,
      index,
      code: results[POSITION_FIELD_COUNT + 2 * index],
      isJump: captured.length > 0,
      nextProbe: decodeProbe(results[POSITION_FIELD_COUNT + 2 * index + 1]),
    }));
    const counters = { drawClock, quietPlies, hasResetCounters: hasResetCounters > 0 };
    return { ...position, ...counters, legalMoves, probe: decodeProbe(probeCode) };
  }

  /** Clears the transposition table and the move ordering history. */
  clearSearchState() {
    this.#instance.wasm.new_game();
  }

  /**
   * Searches without time slices, which would change the node counts and therefore the result.
   * @param {Place} line
   * @param {RootPlan} plan
   * @param {number} nodes
   * @returns {Line}
   */
  search(line, { moves, probesTablebases = true, isDrawRuleNear = false }, nodes) {
    const instance = this.#instance;
    instance.setPosition(line);
    instance.checkStatus(instance.wasm.begin_search(0, nodes, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
    const moveIndices = moves.map(({ index }) => index);
    this.#call("set_root_plan", probesTablebases, isDrawRuleNear, moves.length, ...moveIndices);
    while (instance.wasm.deepen_search());
    const [[pvText, , , value, result, plies]] = JSON.parse(instance.readString(instance.wasm.get_lines()));
    const pv = pvText.split(" ");
    const score = result
      ? createProvenScore(result > 0 ? "win" : "loss", plies || null)
      : createEstimate(value);
    return { move: pv[0], score, pv };
  }

  /**
   * @param {number} maxProbes
   * @param {Place[]} repeatedLines the positions that draw if they occur again
   */
  resetDrawSearch(maxProbes, repeatedLines) {
    this.#call("reset_draw_search", maxProbes);
    for (const line of repeatedLines) {
      this.#instance.setPosition(line);
      this.#call("add_repeated_position");
    }
  }

  /** @param {Place} line */
  isPvInTime(line) {
    this.#instance.setPosition(line);
    return this.#call("check_pv_in_time")[0] > 0;
  }

  /**
   * Returns whether a tablebase win precedes any draw by rule, or null if that is unresolved.
   * @param {Place} line
   * @param {boolean} isWinnersTurn
   */
  searchDrawRules(line, isWinnersTurn) {
    this.#instance.setPosition(line);
    const [result] = this.#call("run_draw_search", isWinnersTurn);
    return result ? result > 0 : null;
  }

  /** @param {Score} score */
  computePoints(score) {
    return this.#call("evaluate_score", encodeScore(score))[0];
  }

  /** Returns 1 if `score` predicts a win, -1 for a loss, and 0 for a draw. @param {Score} score */
  predictWdlSign(score) {
    return this.#call("evaluate_score", encodeScore(score))[1];
  }

  /** @param {Score} score @param {Score} other */
  isBetter(score, other) {
    return this.#call("is_key_better", encodeScore(score), encodeScore(other))[0] > 0;
  }

  /** @param {Score} best @param {Score} played */
  computeCost(best, played) {
    return this.#call("compute_cost", encodeScore(best), encodeScore(played))[0];
  }

  /** @param {Score} played @param {Score} alternative */
  isPieceLossPenalized(played, alternative) {
    return this.#call("is_piece_loss_penalized", encodeScore(played), encodeScore(alternative))[0] > 0;
  }

  /** @param {Score} played @param {Score} alternative @param {number} lostPieceCount */
  classifyMove(played, alternative, lostPieceCount) {
    const results = this.#call(
      "classify_move",
      encodeScore(played),
      encodeScore(alternative),
      lostPieceCount,
    );
    const [verdictIndex, isAlternativeBetter, loss, cost, isOnlyMove, accuracy, isDecided] = results;
    return {
      verdict: this.constants.verdicts[verdictIndex],
      isAlternativeBetter: isAlternativeBetter > 0,
      loss,
      cost,
      isOnlyMove: isOnlyMove > 0,
      accuracy,
      isDecided: isDecided > 0,
    };
  }

  /** @param {number} points @param {number} claimedPoints */
  computeClaimError(points, claimedPoints) {
    return this.#call("compute_claim_error", points, claimedPoints)[0];
  }

  /**
   * @param {{ answer: number, mistake: number, best: number, reviewedBest: number }} points
   * @param {boolean} isBest
   */
  classifyRetry({ answer, mistake, best, reviewedBest }, isBest) {
    const [resultCode] = this.#call("classify_retry", answer, mistake, best, reviewedBest, isBest);
    return this.constants.retryResults[resultCode];
  }
}
