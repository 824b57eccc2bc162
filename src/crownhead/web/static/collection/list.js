// Games as rows of a list.

import { isDefault, resultText } from "../game/rules.js";
import { translateStoredText } from "../game/stored-text.js";
import { pairing, tagOf, variantName } from "../game/words.js";
import { el } from "../lib/dom.js";
import { formatDate, t } from "../lib/i18n.js";
import { progressText } from "./progress.js";

const KINDS = {
  played: t("games.kind.played"),
  watched: t("games.kind.watched"),
  analysed: t("games.kind.analysed"),
};

function titleOf(record) {
  const [black, white, event] = ["black", "white", "event"].map((name) => tagOf({ tags: record }, name));
  const named = record.plies > 0 && (black || white) && white !== "White";
  return named
    ? pairing({ black, white }, record.variant, "–")
    : translateStoredText(event) || KINDS[record.kind] || t("games.untitled");
}

function detailOf(record) {
  const day = record.kind !== "imported" && formatDate(new Date(1000 * record.changed));
  const facts = [
    record.ply != null && t("pattern.matching_ply", { ply: record.ply }),
    translateStoredText(tagOf({ tags: record }, "event")),
    formatDate(tagOf({ tags: record }, "date")) || day,
    !isDefault(record.variant) && variantName(record.variant),
    record.opening,
    record.study_of && t("games.is_study"),
    record.faulty && t("games.has_fault"),
    record.plies ? t("games.move_count", { count: Math.ceil(record.plies / 2) }) : t("games.is_position"),
  ];
  return facts.filter((fact) => fact && fact !== titleOf(record)).join(" · ");
}

/** `attributes` are those of the row's main button, and `actions` are further buttons. */
export function gameRow(record, attributes, { number, actions } = {}) {
  const text = el(
    "span",
    { class: "text" },
    el("strong", {}, titleOf(record)),
    el("small", { class: "faint" }, detailOf(record)),
  );
  const result = el("span", {}, resultText(record.result, record.variant).replaceAll("1/2", "½"));
  progressText(record.id).then((words) => words && text.append(el("small", { class: "learned" }, words)));
  const count = number && el("span", { class: "faint count" }, number);
  return el(
    "li",
    {},
    el("button", { type: "button", class: "game", ...attributes }, count, text, result),
    actions,
  );
}
