// An exported site's games and puzzle attempts, in IndexedDB. Saves follow `collection/autosave.py`: they are
// idempotent, and a change that would overwrite another tab's work is stored as a study.

import { MessageError, ROOT } from "./files.js";
import { getMainLine, formatPdn } from "./pdn.js";

/**
 * @typedef {object} StoredGame
 * @property {number} id
 * @property {number} revision
 * @property {string} kind
 * @property {number | null} study_of
 * @property {string} [source] the name of the file from which it was imported
 * @property {number} changed a Unix time in seconds
 * @property {boolean} deleted
 * @property {import("./pdn.js").Game} game
 * @property {Record<string, unknown>} notes
 * @property {Record<string, number>} noted the time at which each note was written
 */
/** @typedef {{ games: IDBObjectStore, writers: IDBObjectStore, tries: IDBObjectStore }} Stores */
/** @typedef {{ search?: string, kind?: string, source?: string, deleted?: boolean }} Filter */

const DATABASE_VERSION = 2;
const STORE_NAMES = ["games", "writers", "tries"];
const BAD_REQUEST = 400;
const CONFLICT = 409;
const PLAY_STATE_NOTE_PATTERN = /^(?:play|watch|clock)\b/; // notes that resume play, which a study never has

/** @param {IDBRequest} request @returns {Promise<any>} */
export const awaitRequest = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/**
 * Runs `callback` in one transaction. The database is named after the site's path, so sites do not share games.
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(stores: Stores) => Promise<T>} callback must await only IndexedDB requests, or the transaction commits early
 */
export async function runTransaction(mode, callback) {
  /** @type {IDBDatabase | undefined} */
  let database;
  try {
    const openRequest = indexedDB.open(`crownhead ${ROOT.pathname}`, DATABASE_VERSION);
    openRequest.onupgradeneeded = ({ oldVersion }) => {
      if (oldVersion < 1) {
        openRequest.result.createObjectStore("games", { keyPath: "id", autoIncrement: true });
        openRequest.result.createObjectStore("writers");
      }
      openRequest.result.createObjectStore("tries", { keyPath: ["variant", "at", "fen"] });
    };
    database = /** @type {IDBDatabase} */ (await awaitRequest(openRequest));
    const idbTransaction = database.transaction(STORE_NAMES, mode);
    const committed = new Promise((resolve, reject) => {
      idbTransaction.oncomplete = resolve;
      idbTransaction.onabort = () => reject(idbTransaction.error);
    });
    const [games, writers, tries] = STORE_NAMES.map((name) => idbTransaction.objectStore(name));
    return (await Promise.all([callback({ games, writers, tries }), committed]))[0];
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
    const key = error.name === "VersionError" ? "error.newer_store" : "error.store_failed";
    throw new MessageError({ key, values: { cause: error.name } }, { status: CONFLICT });
  } finally {
    database?.close();
  }
}

/** @param {Stores} stores @param {number | null | undefined} id @returns {Promise<StoredGame | undefined>} */
const findGame = async ({ games }, id) => (id ? awaitRequest(games.get(id)) : undefined);

/** @param {Stores} stores @param {Partial<StoredGame>} fields @returns {Promise<StoredGame>} */
export async function addGame({ games }, fields) {
  const storedGame = {
    revision: 1,
    study_of: null,
    changed: Date.now() / 1000,
    deleted: false,
    notes: {},
    noted: {},
    ...fields,
  };
  return /** @type {StoredGame} */ ({ ...storedGame, id: await awaitRequest(games.add(storedGame)) });
}

/** @param {StoredGame} storedGame @param {Record<string, unknown>} notes */
function writeNotes(storedGame, notes) {
  for (const [name, value] of Object.entries(notes)) {
    if (storedGame.kind === "analysed" && PLAY_STATE_NOTE_PATTERN.test(name)) continue;
    storedGame.notes[name] = value;
    storedGame.noted[name] = Date.now();
  }
}

/**
 * Returns the record that stores `game`: the updated `existingGame`, a new game, or a new study.
 * @param {Stores} stores
 * @param {StoredGame | undefined} existingGame
 * @param {number} revision the revision that the writer last saw
 * @param {{ game: StoredGame["game"], kind: string, study_of?: number, correct: boolean }} change
 */
async function resolveTargetGame(stores, existingGame, revision, { game, kind, study_of: studyOf, correct }) {
  if (!existingGame) return addGame(stores, { game, kind, study_of: studyOf ?? null });
  if (JSON.stringify(existingGame.game) === JSON.stringify(game)) return existingGame;
  const isRecord = existingGame.kind !== "analysed";
  const studyFields = { kind: "analysed", study_of: isRecord ? existingGame.id : existingGame.study_of };
  if (existingGame.revision !== revision) return addGame(stores, { ...studyFields, game });
  if (isRecord && correct && String(getMainLine(existingGame.game)) !== String(getMainLine(game)))
    await addGame(stores, { ...studyFields, game: existingGame.game, deleted: true });
  return { ...existingGame, game, revision: revision + 1, changed: Date.now() / 1000, deleted: false };
}

/** @param {Stores} stores @param {any} change */
async function saveChange(stores, change) {
  const writerState = (await awaitRequest(stores.writers.get(change.writer))) ?? { ...change, sequence: 0 };
  let storedGame = await findGame(stores, writerState.id);
  let { revision } = writerState;
  const deletedId = storedGame?.deleted ? storedGame.id : null;
  const isNew = change.sequence > writerState.sequence;
  if (isNew && !(change.if_current && storedGame && storedGame.revision !== revision)) {
    if (change.game)
      ({ revision } = storedGame = await resolveTargetGame(stores, storedGame, revision, change));
    if (storedGame) writeNotes(storedGame, change.notes);
    if (storedGame) stores.games.put(storedGame);
  }
  if (!storedGame) throw new MessageError({ key: "error.game_not_found" }, { status: BAD_REQUEST });
  const { id, kind, study_of: studyOf } = storedGame;
  if (isNew) stores.writers.put({ sequence: change.sequence, id, revision }, change.writer);
  const restored = id === deletedId && !storedGame.deleted;
  return { id, revision, kind, study_of: studyOf, stale: storedGame.revision !== revision, restored };
}

/** Returns the summary that the game list displays. @param {StoredGame} storedGame */
function createRecord({ id, revision, kind, study_of, changed, deleted, game }) {
  const { Black: black, White: white, Event: event, Date: date, Result: result = "*" } = game.tags;
  const metadata = { black, white, event, date, result, variant: game.variant, fen: game.fen };
  return { id, revision, kind, study_of, changed, deleted, ...metadata, plies: getMainLine(game).length };
}

/** @param {Stores} stores @param {{ id?: number, writer?: string, note?: string }} query */
async function openGame(stores, { id, writer, note: name }) {
  const writerState = writer && (await awaitRequest(stores.writers.get(writer)));
  let storedGame = await findGame(stores, writerState?.id ?? id);
  if (name && storedGame?.kind === "analysed" && PLAY_STATE_NOTE_PATTERN.test(name))
    storedGame = await findGame(stores, storedGame.study_of);
  if (name && (!storedGame || storedGame.deleted)) {
    const gamesWithNote = (await selectGames(stores, {})).filter((candidate) => name in candidate.noted);
    [storedGame] = gamesWithNote.sort((a, b) => b.noted[name] - a.noted[name]);
  }
  return storedGame
    ? { record: createRecord(storedGame), game: storedGame.game, notes: storedGame.notes }
    : null;
}

/** Returns the matching games, most recently changed first. @param {Stores} stores @param {Filter} filter */
async function selectGames({ games }, { search = "", kind, source, deleted = false }) {
  /** @type {StoredGame[]} */
  const allGames = await awaitRequest(games.getAll());
  const words = search.toLowerCase().split(/[\s,.]+/);
  /** @param {StoredGame} storedGame */
  const matchesSearch = ({ game }) => {
    const text = [...Object.values(game.tags), game.variant].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const matchingGames = allGames.filter(
    (candidate) =>
      candidate.deleted === deleted &&
      candidate.kind === (kind ?? candidate.kind) &&
      candidate.source === (source ?? candidate.source) &&
      matchesSearch(candidate),
  );
  return matchingGames.sort((a, b) => b.changed - a.changed || b.id - a.id);
}

/** @param {Stores} stores @param {{ ids?: number[], filter: Filter, deleted?: boolean }} body */
async function setDeleted(stores, { ids, filter, deleted = true }) {
  const matchingGames = ids
    ? await Promise.all(ids.map((id) => findGame(stores, id)))
    : await selectGames(stores, filter);
  const games = matchingGames.filter((storedGame) => storedGame !== undefined);
  for (const storedGame of games) stores.games.put({ ...storedGame, deleted });
  return games.map(({ id }) => id);
}

/**
 * Returns a game's PDN with the tags of `collection/exchange_tags.py`, from which an import restores its kind and
 * a study's link to its record.
 * @param {StoredGame} storedGame
 */
function exportGame({ id, kind, study_of: recordId, game }) {
  /** @type {Record<string, string>} */
  const tags = { ...game.tags, CrownheadKind: kind, CrownheadId: String(id) };
  if (recordId) tags.CrownheadStudyOf = String(recordId);
  return formatPdn({ ...game, tags });
}

/** Counts the retried mistakes of a game. A site has no quizzes or drills. @param {Stores} stores @param {number} id */
async function getProgress(stores, id) {
  const noteNames = Object.keys((await findGame(stores, id))?.notes ?? {});
  return { id, retried: noteNames.filter((name) => name.startsWith("puzzle.")).length };
}

/** @param {Filter} filter */
const listGames = (filter) => runTransaction("readonly", (stores) => selectGames(stores, filter));

/** @type {Record<string, import("./worker.js").Route>} */
export const gameStoreRoutes = {
  "collection/save": (change) => runTransaction("readwrite", (stores) => saveChange(stores, change)),
  "collection/open": (query) => runTransaction("readonly", (stores) => openGame(stores, query)),
  "collection/delete": (body) => runTransaction("readwrite", (stores) => setDeleted(stores, body)),
  "collection/tried": (attempt) =>
    runTransaction("readwrite", ({ tries }) => awaitRequest(tries.put(attempt))),
  "collection/puzzles": ({ variant }) =>
    runTransaction("readonly", async ({ tries }) => ({
      puzzles: [],
      tries: await awaitRequest(tries.getAll(IDBKeyRange.bound([variant, 0], [variant, Infinity]))),
    })),
  "collection/sources": async ({ deleted = false } = {}) => {
    const names = new Set((await listGames({ deleted })).map(({ source }) => source));
    return [...names].filter(Boolean).map((name) => ({ name, problems: 0, solved: 0 }));
  },
  "collection/progress": ({ ids }) =>
    runTransaction("readonly", (stores) =>
      Promise.all(ids.map((/** @type {number} */ id) => getProgress(stores, id))),
    ),
  "collection/games": async ({ offset, limit, ...filter }) => {
    const matchingGames = await listGames(filter);
    return {
      total: matchingGames.length,
      games: matchingGames.slice(offset, offset + limit).map(createRecord),
    };
  },
  "collection/export": async (filter) => {
    const texts = (await listGames(filter)).reverse().map(exportGame);
    return (await Promise.all(texts)).join("\n");
  },
  "collection/purge": () =>
    runTransaction("readwrite", async (stores) => {
      const matchingGames = await selectGames(stores, { deleted: true });
      for (const { id } of matchingGames) stores.games.delete(id);
      return matchingGames.length;
    }),
};
