// The dialog that prints a worksheet of an imported file's problems or of the shipped puzzles.

import { currentVariant } from "../game/current.js";
import { saveAs } from "../game/exchange.js";
import { variantName } from "../game/words.js";
import { fetchFile, setup } from "../lib/api.js";
import { el, row } from "../lib/dom.js";
import { choice, dialog, field, select, toggle } from "../lib/forms.js";
import { language, t } from "../lib/i18n.js";
import { remember, settingsOf } from "../lib/store.js";
import { GRADES } from "../review/puzzle-scheduler.js";

const DEFAULT_PROBLEM_COUNT = 24;
const MAX_PROBLEM_COUNT = 240; // the server's limit
const PER_PAGE_OPTIONS = [
  [6, t("print.six")],
  [12, t("print.twelve")],
];
const PAPER_OPTIONS = [
  ["a4", "A4"],
  ["letter", t("print.letter")],
];

/** @param {string | null} source @param {number} problemCount the number of problems in `source` */
export function askToPrint(source = null, problemCount = MAX_PROBLEM_COUNT) {
  const paper = /-(US|CA)$/.test(navigator.language) ? "letter" : "a4";
  const settings = settingsOf("settings.sheet", { per_page: 6, paper, answers: true });
  const createSetter = (/** @type {string} */ name) => (/** @type {unknown} */ value) =>
    (settings[name] = value);
  const createNumberInput = (/** @type {number} */ value, /** @type {number} */ max) =>
    el("input", { type: "number", min: 1, max, value, required: true });
  const titleInput = el("input", {
    value: source?.replace(/\.\w+$/, "") ?? t("print.puzzles"),
    maxlength: 200,
  });
  const firstInput = createNumberInput(1, problemCount);
  const countInput = createNumberInput(Math.min(DEFAULT_PROBLEM_COUNT, problemCount), MAX_PROBLEM_COUNT);
  const statusLabel = el("p", { class: "faint", role: "status" });
  const puzzleFilter = { variant: currentVariant(), grade: GRADES[0] };
  const variants = setup.variants.map((/** @type {string} */ name) => [name, variantName(name)]);
  const grades = GRADES.map((grade) => [grade, String(grade)]);
  const fields = [
    !source &&
      row(
        select(
          t("common.variant"),
          variants,
          puzzleFilter.variant,
          (/** @type {string} */ name) => (puzzleFilter.variant = name),
        ),
        select(
          t("print.grade"),
          grades,
          puzzleFilter.grade,
          (/** @type {number} */ grade) => (puzzleFilter.grade = grade),
        ),
      ),
    field(t("print.heading"), titleInput),
    row(field(t("print.first_problem"), firstInput), field(t("print.problem_count"), countInput)),
    row(
      choice(t("print.per_page"), PER_PAGE_OPTIONS, settings.per_page, createSetter("per_page")),
      choice(t("print.paper"), PAPER_OPTIONS, settings.paper, createSetter("paper")),
    ),
    toggle(t("print.answers"), settings.answers, createSetter("answers")),
    statusLabel,
  ];
  const heading = source ? t("print.problems_title") : t("print.puzzles_title");
  dialog(heading, fields, t("print.save"), async (/** @type {AbortSignal} */ signal) => {
    remember("settings.sheet", settings);
    const query = {
      language,
      source,
      title: titleInput.value,
      skip: firstInput.valueAsNumber - 1,
      count: countInput.value,
    };
    statusLabel.textContent = t("print.working");
    try {
      const { blob, headers } = await fetchFile("collection/sheet", signal, {
        ...settings,
        ...puzzleFilter,
        ...query,
      });
      saveAs(`${titleInput.value.trim() || t("sheet.title")}.pdf`, blob);
      const numbers = headers.get("Crownhead-Unproven")?.match(/\d+/g);
      if (numbers)
        dialog(
          heading,
          el("p", {}, t("print.unproven", { count: numbers.length, numbers })),
          t("common.done"),
        );
    } finally {
      statusLabel.textContent = "";
    }
  });
}
