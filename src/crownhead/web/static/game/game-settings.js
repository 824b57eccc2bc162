// The settings with which a game in Play starts.

/** @typedef {"black" | "white"} Color */

/**
 * Returns the colour to preselect. The previous choice applies only if the same side moves first as it did then.
 * @param {Color | "random" | undefined} previousColor
 * @param {Color | undefined} previousFirstMover
 * @param {Color} firstMover
 */
export const getDefaultColor = (previousColor, previousFirstMover, firstMover) =>
  previousColor && (previousColor === "random" || previousFirstMover === firstMover)
    ? previousColor
    : firstMover;

/**
 * Returns the settings of a game between the same players, with the same clocks and the colours swapped.
 * @param {Record<string, string>} tags of the finished game
 * @param {{ color: Color, opponent: number | string | null }} playState its note "play"
 */
export function getRematchSettings(tags, { color, opponent }) {
  const [, seconds, increment] = /^(\d+)\+(\d+)$/.exec(tags.TimeControl ?? "")?.map(Number) ?? [];
  const [name, otherName] = color === "black" ? [tags.Black, tags.White] : [tags.White, tags.Black];
  const clockSettings = seconds ? { timed: true, minutes: seconds / 60, increment } : { timed: false };
  return { color: color === "black" ? "white" : "black", opponent, name, otherName, ...clockSettings };
}
