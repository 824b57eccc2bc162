// The pattern that filters the list of games, as the pattern editor stores it and as the server takes it.

import { formatPieceLists } from "../game/fen.js";
import { squareName } from "../game/rules.js";
import { button, el } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go } from "../lib/store.js";

/**
 * @typedef {object} PatternState
 * @property {string} variant
 * @property {Record<string, string>} pieces a piece's symbol or `EMPTY_SYMBOL`, by square
 * @property {Record<string, string>} counts the material, by the color and the suffix, such as `whitek`
 * @property {boolean} eitherColor
 * @property {string} since
 * @property {string} until
 */

export const EMPTY_SYMBOL = "x";
const ANY_COUNT = "0-99";

/** @param {PatternState} state */
export const listEmptySquares = ({ pieces }) =>
  Object.keys(pieces)
    .map(Number)
    .filter((square) => pieces[square] === EMPTY_SYMBOL);

/** @type {(counts: PatternState["counts"], color: string) => string} */
function formatSideMaterial(counts, color) {
  const total = counts[color]?.trim();
  const terms = ["m", "k"].flatMap((suffix) => {
    const count = counts[color + suffix]?.trim();
    return count ? [count + suffix] : [];
  });
  // Without a total, an omitted kind would count 0, whereas a blank field allows any count.
  return total || terms.length ? color[0].toUpperCase() + [total || ANY_COUNT, ...terms].join(",") : "";
}

/** Returns the query parameters of `collection/games`. @param {PatternState | null | undefined} state */
export function createPatternQuery(state) {
  if (!state) return {};
  const { variant, pieces, counts, eitherColor, since, until } = state;
  const emptySquares = listEmptySquares(state);
  const material = ["white", "black"].map((color) => formatSideMaterial(counts, color));
  return {
    variant,
    pattern: Object.keys(pieces).length > emptySquares.length ? formatPieceLists(state) : "",
    empty: emptySquares.map((square) => squareName(square, variant)).join(","),
    material: material.filter(Boolean).join(":"),
    either_color: eitherColor,
    since,
    until,
  };
}

/** @param {() => void} onclear */
export function createPatternBanner(onclear) {
  return el(
    "div",
    { class: "heading" },
    el("strong", { class: "grow" }, t("pattern.is_active")),
    button(t("pattern.edit"), () => go("games/pattern")),
    button(t("pattern.remove"), onclear),
  );
}
