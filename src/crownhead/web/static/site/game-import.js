// Adds games from a PDN file to an exported site's store. A game that is already there is not added again.

import { addGame, awaitRequest, runTransaction } from "./game-store.js";

/** @import { StoredGame } from "./game-store.js" */
/** @import { Game } from "./pdn.js" */

const KINDS = ["played", "watched", "analysed", "imported"];
// Writing a game as PDN adds or rewrites these.
const DERIVED_TAGS = ["GameType", "Variant", "FEN", "SetUp", "Result"];

/** Returns a string that is equal for two games with the same moves, annotations and tags. @param {Game} game */
export function computeGameKey({ variant, fen, tags, comment, nodes }) {
  const ownTags = Object.entries(tags).filter(([name]) => !DERIVED_TAGS.includes(name));
  const rows = nodes.map((node) =>
    [
      node.parent,
      node.move,
      node.mark,
      node.nags,
      node.comment,
      node.starting_comment,
      node.closing_comment,
    ].map((field) => String(field ?? "").trim()),
  );
  return JSON.stringify([variant, fen, tags.Result ?? "*", ownTags.sort(), comment.trim(), rows]);
}

/**
 * Stores `games` in one transaction. The tags of `collection/exchange_tags.py` restore a game's kind and a study's
 * link to its record. Returns the id of every game, and the ids of those that were added.
 * @param {Game[]} games
 * @param {string} source the file's name
 */
export const importGames = (games, source) =>
  runTransaction("readwrite", async (stores) => {
    /** @type {StoredGame[]} */
    const storedGames = await awaitRequest(stores.games.getAll());
    const idsByKey = new Map(
      storedGames.filter(({ deleted }) => !deleted).map(({ game, id }) => [computeGameKey(game), id]),
    );
    /** @type {Map<string, number>} */
    const idsByExportedId = new Map();
    /** @type {[StoredGame, string | undefined][]} */
    const addedGames = [];
    const ids = [];
    for (const { tags: allTags, ...fields } of games) {
      const { CrownheadKind: kind, CrownheadId: exportedId, CrownheadStudyOf: recordId, ...tags } = allTags;
      const game = { ...fields, tags };
      const key = computeGameKey(game);
      let id = idsByKey.get(key);
      if (!id) {
        const storedGame = await addGame(stores, {
          game,
          source,
          kind: KINDS.includes(kind) ? kind : "imported",
        });
        addedGames.push([storedGame, recordId]);
        idsByKey.set(key, (id = storedGame.id));
      }
      if (exportedId) idsByExportedId.set(exportedId, id);
      ids.push(id);
    }
    for (const [storedGame, recordId = ""] of addedGames) {
      if (storedGame.kind === "analysed" && idsByExportedId.has(recordId))
        stores.games.put({ ...storedGame, study_of: idsByExportedId.get(recordId) });
    }
    return { ids, addedIds: addedGames.map(([{ id }]) => id) };
  });
