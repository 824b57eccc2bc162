// The opponent's move that leads to a puzzle, from the tags `PreviousFEN` and `PreviousMove`.

import { post } from "../lib/api.js";
import { onRefusal } from "../lib/notices.js";

/**
 * Returns the move and the position before it, or null if the tags are missing or do not lead to `pieces`.
 * @param {{ variant: string, tags: Record<string, string> }} game
 * @param {Record<string, string>} pieces those of the puzzle
 * @param {AbortSignal} signal
 * @returns {Promise<{ position: unknown, move: { route: number[] } } | null>}
 */
export async function fetchPreviousMove({ variant, tags }, pieces, signal) {
  const { PreviousFEN: fen, PreviousMove: notation } = tags;
  if (!fen || !notation) return null;
  const requests = [[], [notation]].map((moves) => post("position", { fen, variant, moves }, signal));
  const [before, after] = await Promise.all(requests).catch(onRefusal(() => []));
  const isConsistent = JSON.stringify(after?.pieces) === JSON.stringify(pieces);
  return isConsistent ? { position: before, move: after.last_move } : null;
}
