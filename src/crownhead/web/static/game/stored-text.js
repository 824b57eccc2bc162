// Names and terminations are stored in English, and translated when they are displayed.

import { t } from "../lib/i18n.js";

/** @typedef {"black" | "white"} Color */

const KEYS_BY_TEXT = new Map([
  ["You", "player.you"],
  ["Friend", "player.friend"],
  ["Casual game", "stored.casual_game"],
  ["Crownhead self-play", "stored.self_play"],
  ["Puzzle", "stored.puzzle"],
  ["Your own puzzles", "puzzle_maker.title"],
  ["Classic endings", "trainer.classics"],
  ["Two kings against one", "classic.two_kings.name"],
  [
    "Walk into the double corner with one king, and wait outside it with the other.",
    "classic.two_kings.idea",
  ],
  ["Three kings against two", "classic.three_kings.name"],
  [
    "Force an exchange of one for one, even when the two kings keep to opposite double corners.",
    "classic.three_kings.idea",
  ],
  ["First Position", "classic.first.name"],
  [
    "Crown the man, then drive the king out of the double corner while its own man is held back.",
    "classic.first.idea",
  ],
  ["Second Position", "classic.second.name"],
  [
    "Keep White's men on the side, crown your own, and then exchange to gain the opposition.",
    "classic.second.idea",
  ],
  ["Third Position", "classic.third.name"],
  [
    "Shepherd the man to the king row, and do not let it be held on 13 as in Payne's Draw.",
    "classic.third.idea",
  ],
  ["Payne's Draw", "classic.payne.name"],
  [
    "Keep one king on 22, so that the man cannot advance, and mark time with the other.",
    "classic.payne.idea",
  ],
  ["Fourth Position, to win", "classic.fourth_win.name"],
  ["Shut both kings in, and then give a king away to win two pieces back.", "classic.fourth_win.idea"],
  ["Fourth Position, to draw", "classic.fourth_draw.name"],
  ["Leave the man where it holds Black's, and shuttle a king between 27 and 31.", "classic.fourth_draw.idea"],
]);
const ENGINE_NAME_PATTERN = /Crownhead, level (\d+(?:\.\d+)?)/g;
const TERMINATION_PATTERNS = {
  resignation: /^(?:Black|White) resigned$/,
  time_forfeit: /^(?:(?:Black|White) ran out of time|time forfeit)$/i,
  abandonment: /^abandoned$/i,
};
// These values of PDN's `Termination` tag add nothing to the result.
const EMPTY_TERMINATION_PATTERN = /^(?:normal|unterminated|unknown|)$/i;

/** Translates a name that Crownhead wrote, and returns any other unchanged. @param {string} text */
export function translateStoredText(text) {
  const key = KEYS_BY_TEXT.get(text);
  return key
    ? t(key)
    : text.replace(ENGINE_NAME_PATTERN, (_, level) => t("player.engine", { level: Number(level) }));
}

/**
 * Returns the sentences for a game's end, such as "White ran out of time. Black wins."
 * @param {string} termination the value of the `Termination` tag
 * @param {Color | null} winner null for a draw
 * @param {Color | null} userColor the side that is addressed as "you", if any
 */
export function describeEnding(termination, winner, userColor = null) {
  const reason = termination.trim().replace(/\.$/, "");
  const resultText = winner ? t(`ending.win.${winner}`) : t("ending.draw");
  if (EMPTY_TERMINATION_PATTERN.test(reason)) return resultText;
  if (!winner && reason === "Draw by agreement") return t("ending.agreement");
  const loser = winner === "black" ? "white" : "black";
  const [kind] = Object.entries(TERMINATION_PATTERNS).find(([, pattern]) => pattern.test(reason)) ?? [];
  const blamesWinner = winner && reason.toLowerCase().startsWith(`${winner} `);
  if (winner && kind && !blamesWinner)
    return `${t(`ending.cause.${kind}.${loser === userColor ? "you" : loser}`)} ${resultText}`;
  const sentence = `${reason[0].toUpperCase()}${reason.slice(1)}.`;
  return sentence.toLowerCase().startsWith(winner ? `${winner} wins` : "draw")
    ? sentence
    : `${sentence} ${resultText}`;
}
