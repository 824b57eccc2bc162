// What the page needs to know of each game. Which moves are legal is for the server to say.

import { setup } from "../lib/api.js";

export const rulesOf = (variant) => setup.rules[variant];

/** Is it the game that goes without saying? */
export const isDefault = (variant) => variant === setup.variants[0];

/** The colours, in the order in which they move. */
export const sidesOf = (variant) =>
  rulesOf(variant).first_mover === "black" ? ["black", "white"] : ["white", "black"];

export const squareName = (square, variant) => rulesOf(variant).names[square - 1];

/** A result such as 1-0, as the players of a game write it. */
export const resultText = (result, variant) => rulesOf(variant).results[result] ?? result;

/** PDN names the first mover's points first. */
export const winFor = (color, variant) => (color === rulesOf(variant).first_mover ? "1-0" : "0-1");
