// Colours, scores, moves and games, put into words.

import { formatMessage, formatNumber, t } from "../lib/i18n.js";
import { resultText, rulesOf, sidesOf, squareName } from "./rules.js";
import { translateStoredText } from "./stored-text.js";

export const opponent = (color) => (color === "black" ? "white" : "black");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const colorName = (color) => t(`color.${color}`);
export const variantName = (variant) => t(`variant.name.${variant}`);

export const SIDES = ["black", "white"].map((color) => [color, colorName(color)]);
export const MARKS = {
  "!!": t("mark.brilliant"),
  "!": t("mark.good"),
  "!?": t("mark.interesting"),
  "?!": t("mark.doubtful"),
  "?": t("mark.mistake"),
  "??": t("mark.blunder"),
};
export const NAG_MARKS = { 1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!" };

export const markOf = ({ mark, nags = [] }) => mark || nags.map((nag) => NAG_MARKS[nag] ?? "").join("");

export const openingText = ({ opening, ballot }) =>
  [opening, ballot && t("openings.first_moves", { moves: ballot })].filter(Boolean).join(", ");

const SCORE_FORMAT = { minimumFractionDigits: 2, maximumFractionDigits: 2 };

/** Hundredths of a man, as men with a sign. */
export function men(value) {
  return `${value > 0 ? "+" : value < 0 ? "−" : ""}${formatNumber(Math.abs(value) / 100, SCORE_FORMAT)}`;
}

/** A score that the server gave for `color`, as the page shows it: Black's `share`, and `text` in which a
 * plus favours the side that moves first. */
export function shownScore({ value, outcome, plies, chance }, color, variant) {
  const share = color === "black" ? chance : 1 - chance;
  if (!outcome) return { share, text: men(color === rulesOf(variant).first_mover ? value : -value) };
  if (outcome === "draw") return { share, text: t("score.draw") };
  const winner = outcome === "win" ? color : opponent(color);
  const moves = { count: Math.ceil(plies / 2) }; // the winner's
  const distance = plies && {
    detail: t("score.distance", moves),
    fullText: t(`score.win_in.${winner}`, moves),
  };
  return { share, text: t(`result.win.${winner}`), ...distance };
}

export const shareOf = (color, { share }) => (color === "black" ? share : 1 - share);

/** A score in the words that every panel uses: "+0.35", "Draw" or "White wins in 5 moves". */
export function scoreText(score, color, variant) {
  const { text, fullText } = shownScore(score, color, variant);
  return fullText ?? text;
}

/** The move that led from `before` to `after`, for a screen reader. */
export function spokenMove(before, after, variant) {
  const named = (squares) => squares.map((square) => squareName(square, variant));
  const { route, captured } = after.last_move;
  const crowned = before.pieces[route[0]] !== after.pieces[route.at(-1)];
  const squares = named(route).reduce((from, to) => t("spoken.route", { from, to }));
  const sentences = [
    t(`spoken.move.${before.turn}`, { route: squares }),
    captured.length && t("spoken.captures", { squares: named(captured) }),
    crowned && t("spoken.crowned"),
  ];
  return sentences.filter(Boolean).join(" ");
}

export function stateOf({ outcome, turn, must_jump: mustJump }) {
  if (outcome) return t("common.sentence", { text: formatMessage(outcome.message, outcome.text) });
  return mustJump ? t(`table.must_jump.${turn}`) : t(`table.to_move.${turn}`);
}

/** A tag's value, unless it only says that it is unknown. */
export function tagOf({ tags }, name) {
  return /^[\s?.*-]*$/.test(tags[name] ?? "") ? "" : tags[name];
}

/** The players, with the first mover first, as a result has them. Nothing if neither is named. */
export function pairing({ black, white }, variant, dash) {
  const names = sidesOf(variant).map((color) => ({ black, white })[color]);
  return black || white ? names.map((name) => translateStoredText(name || "?")).join(` ${dash} `) : "";
}

export const resultOf = (game) => resultText(tagOf(game, "Result"), game.variant);

export function playersOf(game) {
  return { black: tagOf(game, "Black"), white: tagOf(game, "White") };
}
