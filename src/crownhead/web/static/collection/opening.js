// Taking a game to the view that suits it.

import { get } from "../lib/api.js";
import { choice, dialog } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { notifyInNextView, Refusal } from "../lib/notices.js";
import { rulesOf } from "../game/rules.js";
import { SIDES } from "../game/words.js";
import { isSite } from "../site/place.js";
import { fetchSheet, sheetOf, show } from "./desk.js";

export async function sheetById(id, signal) {
  const { sheet } = await fetchSheet(id, signal);
  if (!sheet) throw new Refusal(t("collection.missing"));
  return sheet;
}

/** A game that is still being played, or that a tree cannot hold whole, is analysed in a study. */
export function showInAnalyse(sheet, place) {
  if (sheet.partial) notifyInNextView(t("collection.partial"), 12);
  const shown = sheet.isInProgress || sheet.partial ? sheet.study() : sheet;
  shown.save({ analyse: {} });
  show("analyse", shown, place);
}

export function showInReview(sheet, { bottom } = {}) {
  sheet.save({ review: sheet.notes.review ?? null }, { force: Boolean(sheet.game.root.children.length) });
  show("review", sheet, { bottom, path: [] });
}

/** Opens a listed game: an unfinished one to go on with, a problem to solve, and any other to analyse. */
export async function showRecord(record, source, signal) {
  const isProblem = record.kind === "imported" && record.fen && !record.plies;
  if (isProblem && !isSite) return showQuiz(source, record.id, signal);
  const sheet = await sheetById(record.id, signal);
  const name = ["play", "watch"].find((each) => sheet.isInProgress && sheet.notes[each]);
  if (!name) return showInAnalyse(sheet);
  sheet.save({ [name]: sheet.notes[name] });
  show(name, sheet);
}

/** The quiz of a file's problems, or with a null `source` of all: at problem `id`, or else where it was left. */
export async function showQuiz(source, id, signal) {
  if (!id) {
    const last = await sheetOf("quiz", signal);
    const problems = await get("collection/problems", signal, { source });
    const resumed = last?.notes.quiz?.source === source && problems.find((each) => each.id === last.id);
    ({ id } = resumed || (problems.find(({ solved }) => !solved) ?? problems[0]));
  }
  const sheet = await sheetById(id, signal);
  sheet.save({ quiz: { ...sheet.notes.quiz, source } });
  show("quiz", sheet);
}

export function askToDrill(
  sheet,
  color = sheet.notes.drill?.color ?? rulesOf(sheet.game.variant).first_mover,
) {
  const side = choice(t("collection.drill_side"), SIDES, color, (chosen) => (color = chosen));
  dialog(t("collection.drill_title"), side, t("common.start"), async (signal) => {
    if (!sheet.game.root.children.length) throw new Refusal(t("collection.drill_without_moves"));
    sheet.save({ drill: { color } }, { force: true });
    await sheet.kept();
    signal.throwIfAborted();
    show("drill", sheet);
  });
}
