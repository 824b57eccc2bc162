// The banner of a study, with buttons that open or correct the original game.

import { resultsOf } from "../game/annotator.js";
import { endingText, hasResult, reopen } from "../game/endings.js";
import { GameTree } from "../game/tree.js";
import { post } from "../lib/api.js";
import { button, el, once } from "../lib/dom.js";
import { dialog, select } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { notifyInNextView, Refusal } from "../lib/notices.js";
import { close } from "./desk.js";
import { sheetById, showInAnalyse } from "./opening.js";

/**
 * The members of `Sheet` that this module uses.
 * @typedef {{ id: number | null, studyOf: number, game: any, kept: () => Promise<number> }} Study
 */

const NOTICE_SECONDS = 12;

/** @param {Study} study */
async function openCorrectionDialog(study) {
  const record = await sheetById(study.studyOf, undefined);
  if (record.isInProgress) throw new Refusal(t("study.in_progress"));
  const { outcome } = await study.game.position(study.game.end());
  const { Result: originalResult = "*", Termination: reason } = record.game.tags;
  let result = outcome?.result ?? originalResult;
  const warning = t("study.warning");
  const fields = [
    el("p", {}, warning),
    hasResult(record.game) &&
      el("p", { class: "faint" }, t("study.current_result", { result: endingText(record.game) })),
    select(
      t("tag.result"),
      resultsOf(study.game.variant),
      result,
      (/** @type {string} */ selectedResult) => (result = selectedResult),
    ),
  ];
  dialog(t("study.correct_title"), fields, t("study.confirm"), async () => {
    const game = /** @type {any} */ (new GameTree(study.game.toJSON()));
    reopen(game);
    Object.assign(
      game.tags,
      { Result: result },
      result === originalResult && reason && { Termination: reason },
    );
    Object.assign(record, { game, history: { past: [], future: [] } });
    record.save({}, { correct: true });
    await record.kept();
    const ids = [await study.kept()];
    await post("collection/delete", { ids });
    close(ids);
    showInAnalyse(record, {});
    notifyInNextView(t("study.corrected"), NOTICE_SECONDS);
  });
}

/**
 * Returns the banner's elements, or null if `sheet` is not a study.
 * @param {Study} sheet
 */
export function studyBanner(sheet) {
  if (!sheet.studyOf) return null;
  const openOriginalGame = async () => showInAnalyse(await sheetById(sheet.studyOf, undefined), {});
  return [
    el("p", { class: "faint grow" }, t("study.banner")),
    button(t("study.open_original"), once(openOriginalGame)),
    button(
      t("study.correct"),
      once(() => openCorrectionDialog(sheet)),
    ),
  ];
}
