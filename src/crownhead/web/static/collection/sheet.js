// A score sheet: a game of the collection, with its notes, that saves itself as it changes.

import { GameTree } from "../game/tree.js";
import { t } from "../lib/i18n.js";
import { Refusal } from "../lib/notices.js";
import { hold, send } from "./outbox.js";

export const randomName = () => crypto.getRandomValues(new BigUint64Array(2)).join(".");

export class Sheet extends EventTarget {
  writer = randomName();
  sequence = 0; // of the changes made here
  history = { past: [], future: [] };
  isStandIn = false; // for a view that has no game of its own
  #unsent = null;
  #sending = null;

  /** Takes what the server opened. Without a `record`, the game joins the collection when it first changes. */
  constructor({
    record = {},
    game,
    notes = {},
    kind = record.kind ?? "analysed",
    studyOf = record.study_of,
  }) {
    super();
    Object.assign(this, { id: record.id ?? null, revision: record.revision ?? null, kind, notes, studyOf });
    this.partial = Boolean(game.partial);
    this.game = new GameTree(game);
    this.text = JSON.stringify(this.game); // the game as last saved
  }

  get isKept() {
    return this.id !== null || this.sequence > 0;
  }

  get isSettled() {
    return !this.#unsent;
  }

  /** Was it played? Then its moves, result and tags change only when its owner corrects them. */
  get isRecord() {
    return this.kind !== "analysed";
  }

  /** Is it a game that Play or Watch may still go on with? */
  get isInProgress() {
    return ["played", "watched"].includes(this.kind) && (this.game.tags.Result ?? "*") === "*";
  }

  copy(kind, notes = {}) {
    return new Sheet({ game: this.game.toJSON(), kind, notes: structuredClone(notes) });
  }

  /** An analysis that begins as this game, and is kept once it changes. */
  study() {
    return new Sheet({ game: JSON.parse(this.text), studyOf: this.isRecord ? this.id : this.studyOf });
  }

  /**
   * Saves the game if it has changed, and the notes given. `force` keeps a new game even if it has not.
   * `correct` is the owner's word that a record may change. A change `ifCurrent` is no person's work, and is
   * dropped if the game has moved on elsewhere. The event "stale" says that it has.
   */
  save(notes = {}, { force = false, correct = false, ifCurrent = false } = {}) {
    const text = JSON.stringify(this.game);
    const isNew = !this.isKept && (force || text !== this.text);
    Object.assign(this.notes, notes);
    if (this.isKept || isNew) {
      const { writer, id, revision, kind } = this;
      const game = isNew || text !== this.text ? JSON.parse(text) : this.#unsent?.game;
      notes = structuredClone({ ...this.#unsent?.notes, ...(isNew ? this.notes : notes) });
      const terms = {
        study_of: this.studyOf,
        correct: correct || Boolean(this.#unsent?.correct),
        if_current: ifCurrent && (this.#unsent?.if_current ?? true),
      };
      this.#unsent = { writer, sequence: ++this.sequence, id, revision, kind, game, notes, ...terms };
      this.text = text;
      hold(this.#unsent);
      this.#sending ??= this.#sendAll();
    }
    this.dispatchEvent(new Event("change"));
  }

  /** Waits until the collection has the game as it stands, and gives its id. */
  async kept() {
    if (!this.isKept || !this.isSettled) this.save({}, { force: true });
    await this.#sending;
    if (!this.isSettled) throw new Refusal(t("collection.save_failed"));
    return this.id;
  }

  async #sendAll() {
    let isStale = false;
    while (this.#unsent) {
      const change = this.#unsent;
      const saved = await send({ ...change, id: this.id });
      if (change === this.#unsent && !saved) break;
      if (change === this.#unsent) this.#unsent = null;
      if (saved) {
        isStale ||= saved.stale || saved.kind !== this.kind;
        Object.assign(this, {
          id: saved.id,
          revision: saved.revision,
          kind: saved.kind,
          studyOf: saved.study_of,
        });
      }
      this.dispatchEvent(new Event("change"));
    }
    this.#sending = null;
    if (isStale) this.dispatchEvent(new Event("stale"));
  }
}
