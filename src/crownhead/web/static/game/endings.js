// A game's result and termination reason, as stored in its tags. The server detects terminal positions.

import { winFor } from "./rules.js";
import { describeEnding } from "./stored-text.js";
import { opponent, tagOf } from "./words.js";

/** @typedef {{ variant: string, tags: Record<string, string> }} TaggedGame */

const DRAW = "1/2-1/2";

/** @param {TaggedGame} game */
export const hasResult = ({ tags }) => ["1-0", "0-1", DRAW].includes(tags.Result);

/** @param {TaggedGame} game */
export const winnerOf = ({ tags, variant }) =>
  /** @type {const} */ (["black", "white"]).find((color) => winFor(color, variant) === tags.Result) ?? null;

/**
 * @param {TaggedGame} game
 * @param {string | null} loser null for a draw
 * @param {string} reason
 */
export function endGame({ tags, variant }, loser, reason) {
  Object.assign(tags, { Result: loser ? winFor(opponent(loser), variant) : DRAW, Termination: reason });
}

/**
 * Clears the result and the termination tags.
 * @param {TaggedGame} game
 */
export function reopen({ tags }) {
  if (tags.Result) tags.Result = "*";
  for (const name of ["Termination", "Forfeit", "ResultText"]) delete tags[name];
}

/**
 * Returns a description such as "White ran out of time. Black wins."
 * @param {TaggedGame} game a game that has a result
 * @param {"black" | "white" | null} userColor the side that is addressed as "you", if any
 */
export const endingText = (game, userColor = null) =>
  describeEnding(tagOf(game, "Termination") || tagOf(game, "Forfeit"), winnerOf(game), userColor);
