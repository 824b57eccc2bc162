// The review routes of an exported site. They block their worker, so `link.js` gives each its own.

import { memoizeAsync, readJson, ROOT } from "../files.js";
import { loadVariantResource } from "../variant-loader.js";
import { Board } from "./board.js";
import { Kernels } from "./kernels.js";
import { DEFAULT_NODES, evaluateMove } from "./position-evaluator.js";
import { GameReviewer } from "./reviewer.js";

/** @import { Game } from "./annotations.js" */

const HASH_MB = 32; // the default of Python's `Engine`; another size would change the results

/** @type {(variant: string) => Promise<Kernels>} */
const getKernels = memoizeAsync(async (variant) => {
  const { loadInstances } = await import(new URL("engine.js", ROOT).href);
  const [instance] = await loadVariantResource(variant, () => loadInstances(variant, [HASH_MB]));
  return new Kernels(instance);
});

/** Returns the moves of each tournament ballot, which only English checkers has. @param {string} variant */
async function listBallots(variant) {
  if (variant !== "english") return [];
  /** @type {{ ballots: { moves: string[] }[] }} */
  const { ballots } = await loadVariantResource(variant, () => readJson(`crownhead-${variant}`));
  return ballots.map(({ moves }) => moves);
}

/**
 * @param {{ game: Game, seconds: number }} body
 * @param {AbortSignal} _
 * @param {(message: object) => void} onMessage
 */
async function streamReview({ game, seconds }, _, onMessage) {
  const [kernels, ballots] = await Promise.all([getKernels(game.variant), listBallots(game.variant)]);
  const reviewer = new GameReviewer(kernels, game, seconds, ballots);
  onMessage(reviewer.run((progress) => onMessage({ progress })));
}

/**
 * Determines whether `answer` recovers the expected points that `mistake` lost, as `review/retries.py` does.
 * @param {{ variant: string, fen: string | null, moves: string[], best_chance: number, nodes?: number }
 *   & Record<"answer" | "mistake" | "best", string>} body
 */
async function evaluateRetry({
  variant,
  fen,
  moves,
  answer,
  mistake,
  best,
  best_chance,
  nodes = DEFAULT_NODES,
}) {
  if (answer === mistake) return { state: "wrong", verdict_message: { key: "retry.same_move", values: {} } };
  const kernels = await getKernels(variant);
  const board = moves.reduce((parent, move) => parent.play(move), new Board(kernels, fen));
  const pointsByMove = Object.fromEntries(
    [...new Set([answer, mistake, best])].map((move) => [
      move,
      kernels.computePoints(evaluateMove(board, move, nodes)),
    ]),
  );
  const points = { answer: pointsByMove[answer], mistake: pointsByMove[mistake], best: pointsByMove[best] };
  const [state, key] = kernels.classifyRetry({ ...points, reviewedBest: best_chance }, answer === best);
  return { state, verdict_message: { key, values: { answer, mistake, best } } };
}

/** @type {Record<string, import("../worker.js").Route>} */
export const reviewRoutes = { review: streamReview, retry: evaluateRetry };
