// The training progress of a listed game. The requests of a list's rows are batched into one.

import { attempt } from "../lib/api.js";
import { t } from "../lib/i18n.js";

/** @typedef {{ id: number, solved: boolean, retried: number, lines: number, due: number }} Progress */

/** @type {{ ids: number[], response: Promise<Progress[]> } | null} */
let batch = null;

/** @param {number[]} ids @returns {Promise<Progress[]>} */
async function fetchProgress(ids) {
  await Promise.resolve(); // the other rows add their ids before this microtask runs
  batch = null;
  // The list reports a connection failure, so it is ignored here.
  return (await attempt("collection/progress", { ids })) ?? [];
}

/** Returns a summary of the progress in game `id`, or "" if there is none. @param {number} id */
export async function progressText(id) {
  /** @type {number[]} */
  const ids = batch?.ids ?? [];
  ids.push(id);
  batch ??= { ids, response: fetchProgress(ids) };
  const progress = (await batch.response).find((entry) => entry.id === id);
  if (!progress) return "";
  const { solved, retried, lines, due } = progress;
  const parts = [
    solved && t("games.solved"),
    retried && t("games.retried", { count: retried }),
    lines && t(due ? "games.due" : "games.none_due", { due, total: lines }),
  ];
  return parts.filter(Boolean).join(" · ");
}
