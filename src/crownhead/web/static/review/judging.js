// The review of a game: asking for it, and putting its verdicts into words.

import { moverOf, pathTo } from "../game/tree.js";
import { shownScore } from "../game/words.js";
import { stream } from "../lib/api.js";
import { t } from "../lib/i18n.js";

export const FAULTS = ["inaccuracy", "mistake", "losing"];
export const EFFORTS = [0.05, 0.25, 1]; // nominal seconds per position, which the host converts to nodes

/** What a review depends on, beyond the main line: the variations. */
function shapeOf(game) {
  const { nodes } = game.toJSON();
  const hasVariations = nodes.length > game.line().moves.length;
  return hasVariations ? nodes.map(({ parent, move }) => `${parent}:${move}`).join(" ") : "";
}

/** The review of a game: { moves, variations, disputes, accuracy, effort, shape }. */
export async function judgeGame(game, effort, signal, onprogress) {
  let report;
  await stream(
    "review",
    { variant: game.variant, game: game.toJSON(), seconds: EFFORTS[effort] },
    signal,
    (message) => onprogress((report = message).progress),
  );
  return { ...report, effort, shape: shapeOf(game) };
}

/** The review that is kept with a game, unless its moves have changed since. */
export function reviewOf({ game, notes: { review } }) {
  const isCurrent = String(review?.moves?.map(({ move }) => move)) === String(game.line().moves);
  return isCurrent && (review.shape ?? "") === shapeOf(game) ? review : null;
}

/** A verdict on a node's move, with the scores as the page shows them. */
export function verdictText(node, variant) {
  const { verdict, only, gift, best, score, best_score: bestScore } = node.judgement;
  const [after, possible] = [score, bestScore].map((each) => shownScore(each, moverOf(node), variant).text);
  const values = { move: node.move, score: after, best, best_score: possible };
  if (gift && FAULTS.includes(verdict)) return t(`review.gift.${verdict}`, { ...values, count: gift });
  return only ? t("review.only_move", values) : t(`review.verdict.${verdict}`, values);
}

/** The index of each of a colour's moves that is worth retrying: its mistakes, or else its inaccuracies. */
export function puzzlesIn(sheet, color) {
  const [line, moves] = [pathTo(sheet.game.end()), reviewOf(sheet)?.moves ?? []];
  const where = (...verdicts) =>
    moves.flatMap(({ verdict }, index) =>
      verdicts.includes(verdict) && moverOf(line[index]) === color ? index : [],
    );
  const grave = where("mistake", "losing");
  return grave.length ? grave : where("inaccuracy");
}
