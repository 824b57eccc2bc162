// The routes that the exported engine implements. This module only converts between its API and the web API.

import { findModuleMessage, readJson, memoizeAsync, ROOT, loadRules } from "./files.js";
import { formatPdn } from "./pdn.js";
import { loadVariantResource } from "./variant-loader.js";

/** @import { Engine, Move, Result } from "../../../export/sources/crownhead.d.mts" */
/** @typedef {{ fen?: string | null, variant: string, moves?: string[] }} Position */

const RUN_ID = String(Math.random());
const ANALYSIS_SECONDS = 60;
const PARTIAL_MOVE_DEPTH = 6; // a hint for a partly entered jump searches every legal move
const PROBE_OPTIONS = { book: true, endgames: true };

/** @type {(variant: string) => Promise<Engine>} */
const getEngine = memoizeAsync(async (variant) => {
  const { load } = await import(new URL("engine.js", ROOT).href);
  const engine = await loadVariantResource(variant, () => load(variant));
  postMessage({ loaded: variant });
  return engine;
});

/**
 * Returns the equivalent landing squares for each route square: all those on a line between two captured pieces.
 * @param {Move} move
 * @param {number[][]} coordinates the row and column of each square
 */
function getLandingSquares({ squares, captured }, coordinates) {
  return squares.map((square, routeIndex) => {
    const [from, to] = [captured[routeIndex - 1], captured[routeIndex]].map(
      (capturedSquare) => coordinates[capturedSquare - 1],
    );
    if (!from || !to) return [square];
    const squaresBetween = coordinates.flatMap(([row, column], index) => {
      const isWithin = (row - from[0]) * (to[0] - row) > 0;
      const isInLine = (row - from[0]) * (to[1] - from[1]) === (column - from[1]) * (to[0] - from[0]);
      return isWithin && isInLine ? [index + 1] : [];
    });
    return squaresBetween.includes(square) ? squaresBetween : [square];
  });
}

/** @param {Position} body */
async function getPosition({ variant, fen: startFen, moves }) {
  const [engine, { places: coordinates, must_jump: mustJump }] = await Promise.all([
    getEngine(variant),
    loadRules(variant),
  ]);
  const { fen, turn, pieces, legalMoves, lastMove, outcome } = engine.position({ fen: startFen, moves });
  /** @param {Move} move */
  const serializeMove = (move) => ({
    notation: move.move,
    route: move.squares,
    captured: move.captured,
    landings: getLandingSquares(move, coordinates),
  });
  return {
    ...{ fen, turn, pieces, opening: null, ballot: null },
    outcome: outcome && { ...outcome, message: await findModuleMessage(outcome.text) },
    legal_moves: legalMoves.map(serializeMove),
    must_jump: mustJump && legalMoves.some(({ captured }) => captured.length > 0),
    last_move: lastMove && serializeMove(lastMove),
  };
}

/**
 * @param {Position & { level?: number, clock?: number, increment?: number, through?: number[] }} body
 * @param {AbortSignal} signal
 */
async function getMove({ variant, fen, moves, level, clock, increment, through = [] }, signal) {
  const engine = await getEngine(variant);
  if (through.length) {
    const { legal_moves: legalMoves } = await getPosition({ variant, fen, moves });
    const candidateMoves = legalMoves.filter(({ landings }) =>
      through.every((square, routeIndex) => landings[routeIndex]?.includes(square)),
    );
    const { lines } = await engine.search({
      fen,
      moves,
      signal,
      depth: PARTIAL_MOVE_DEPTH,
      lines: legalMoves.length,
    });
    const bestLine = lines.find((line) => candidateMoves.some(({ notation }) => notation === line.move));
    return { move: bestLine?.move ?? candidateMoves[0].notation, score: bestLine?.score ?? null };
  }
  const maxLevel = (await readJson("setup")).levels.at(-1).level;
  const clockOptions = (level ?? maxLevel) === maxLevel && { clock, increment };
  const result = await engine.search({
    fen,
    moves,
    signal,
    level: level ?? maxLevel,
    ...clockOptions,
    ...PROBE_OPTIONS,
  });
  return { move: result.move, score: result.score };
}

/**
 * @param {Position & { lines: number }} body
 * @param {AbortSignal} signal
 * @param {(result: Result) => void} onProgress
 */
async function streamAnalysis({ variant, fen, moves, lines }, signal, onProgress) {
  const engine = await getEngine(variant);
  // With the `time` option the engine stops early at a forced move, so a timer ends the search instead.
  const controller = new AbortController();
  const stopSearch = () => controller.abort();
  const timer = setTimeout(stopSearch, ANALYSIS_SECONDS * 1000);
  signal.addEventListener("abort", stopSearch); // AbortSignal.any needs Safari 17.4
  if (signal.aborted) stopSearch();
  try {
    const options = { endgames: true, remember: true, signal: controller.signal, onProgress };
    const result = await engine.search({ fen, moves, lines, ...options });
    if (result.lines.length) onProgress(result);
  } finally {
    clearTimeout(timer);
  }
}

/** @type {Record<string, import("./worker.js").Route>} */
export const engineRoutes = {
  position: getPosition,
  move: getMove,
  analysis: streamAnalysis,
  ready: ({ variant }) => getEngine(variant).then(() => ({ run: RUN_ID })),
  "pdn/write": async (game) => ({ pdn: await formatPdn(game) }),
};
