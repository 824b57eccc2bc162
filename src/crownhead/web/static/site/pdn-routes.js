// The routes that read PDN in an exported site.

import { engineRoutes } from "./engines.js";
import { MessageError, readJson } from "./files.js";
import { importGames } from "./game-import.js";
import { decodeText } from "./pdn-encoding.js";
import { readGame } from "./pdn-reader.js";
import { scanGames } from "./pdn-scanner.js";

/** @import { Message } from "../lib/translator.js" */
/** @import { Failure, ReaderContext, Reading } from "./pdn-reader.js" */
/** @typedef {{ content: ArrayBuffer, encoding?: string, variant?: string, chosen?: boolean }} Upload */

const MAX_REPORTED_PROBLEMS = 20;

/** @type {(gameIndex: number, problem: { line: number, cause: Message }) => Message} */
const locateProblem = (gameIndex, { line, cause }) => ({
  key: "pdn.location",
  values: { game: gameIndex + 1, line, cause },
});

/** @type {(failure: Failure) => MessageError} */
const createUnreadableError = (failure) =>
  new MessageError({ key: "pdn.unreadable", values: { problem: locateProblem(0, failure) } }, failure);

/** @param {Upload} upload */
async function scanUpload({ content, encoding, variant = "english", chosen }) {
  const gameTexts = scanGames(decodeText(content, encoding));
  if (!gameTexts.length) throw new MessageError({ key: "pdn.no_game" });
  const getPosition = /** @type {ReaderContext["getPosition"]} */ (engineRoutes.position);
  return { gameTexts, context: { setup: await readJson("setup"), getPosition, variant, chosen } };
}

/** Returns the first game. If it is unreadable and others follow, the page imports them. @param {Upload} upload */
async function readFirstGame(upload) {
  const { gameTexts, context } = await scanUpload(upload);
  const reading = await readGame(gameTexts[0], context);
  const more = gameTexts.length > 1;
  if (!("game" in reading)) {
    if (!more) throw createUnreadableError(reading);
    const game = { variant: context.variant, tags: {}, nodes: [] };
    return { game, errors: [locateProblem(0, reading)], warnings: [], more, is_variant_assumed: false };
  }
  const warnings = reading.warnings.map((cause) => locateProblem(0, { line: gameTexts[0].line, cause }));
  return { game: reading.game, errors: [], warnings, more, is_variant_assumed: reading.isVariantAssumed };
}

/** Stores the readable games, and reports each of the others. @param {Upload & { name: string }} upload */
async function importFile(upload) {
  const { gameTexts, context } = await scanUpload(upload);
  /** @type {(Reading | Failure)[]} */
  const outcomes = [];
  for (const gameText of gameTexts) outcomes.push(await readGame(gameText, context));
  const readings = outcomes.filter((outcome) => "game" in outcome);
  if (!readings.length) throw createUnreadableError(/** @type {Failure} */ (outcomes[0]));
  const problems = outcomes.flatMap((outcome, index) =>
    "game" in outcome ? [] : [{ key: "pdn.skipped", values: { problem: locateProblem(index, outcome) } }],
  );
  const { ids, addedIds } = await importGames(
    readings.map(({ game }) => game),
    upload.name,
  );
  const assumedVariants = readings
    .filter((reading) => reading.isVariantAssumed)
    .map(({ game }) => game.variant);
  return {
    source: upload.name,
    added: addedIds.length,
    duplicates: ids.length - addedIds.length,
    problem_count: problems.length,
    problems: problems.slice(0, MAX_REPORTED_PROBLEMS),
    difference_count: 0,
    differences: [],
    first: ids[0],
    added_ids: addedIds,
    replaced_ids: [],
    assumed: [...new Set(assumedVariants)],
    guessed_encoding: null,
  };
}

/** @type {Record<string, import("./worker.js").Route>} */
export const pdnRoutes = { "pdn/read": readFirstGame, "collection/import": importFile };
