// The intervals in which a timed game was open in a tab and the server was ready. Only they count against a clock.
// Each tab stores its intervals in its own note on the game, so writes never conflict.

import { attempt } from "../lib/api.js";
import { randomName } from "../collection/sheet.js";

/** @typedef {import("./timeline.js").Span} Span */

const NOTE_PREFIX = "clock.";
const OWN_NOTE_NAME = NOTE_PREFIX + randomName();
/** @type {Map<number, Span[]>} this tab's intervals by game id, kept because a stale tab's saves are dropped */
const ownSpansByGameId = new Map();

/** @param {string} name */
export const isAttendance = (name) => name.startsWith(NOTE_PREFIX);

export class Attendance {
  #notes;
  #readyRequest;
  /** @type {Span[]} */
  #ownSpans;
  /** @type {{ span: Span, run: string } | null} the current interval, and the server's run id */
  #current = null;

  /**
   * @param {{ id: number, notes: Record<string, Span[]> }} sheet
   * @param {{ variant: string, level: number | null }} readyRequest the body of the `ready` request
   * @param {AbortSignal} signal closes the current interval when aborted
   */
  constructor(sheet, readyRequest, signal) {
    this.#notes = sheet.notes;
    this.#readyRequest = readyRequest;
    this.#ownSpans = ownSpansByGameId.get(sheet.id) ?? structuredClone(sheet.notes[OWN_NOTE_NAME] ?? []);
    signal.addEventListener("abort", () => {
      this.#extendCurrentSpan();
      this.#current = null;
      if (sheet.id) ownSpansByGameId.set(sheet.id, this.#ownSpans);
    });
  }

  get isOpen() {
    return this.#current !== null;
  }

  /** The intervals of all tabs, with this tab's current interval extended to the present. */
  get spans() {
    const storedSpans = Object.entries(this.#notes).flatMap(([name, spans]) =>
      isAttendance(name) ? spans : [],
    );
    /** @type {Span[]} */
    const currentSpans = this.#current ? [[this.#current.span[0], Date.now()]] : [];
    return [...storedSpans, ...this.#ownSpans, ...currentSpans];
  }

  /**
   * Sends a heartbeat. If the server is down or has restarted, the time since the last heartbeat is not counted.
   * @param {AbortSignal} signal
   */
  async confirm(signal) {
    const { run } = (await attempt("ready", this.#readyRequest, signal)) ?? {};
    if (this.#current && this.#current.run === run) return this.#extendCurrentSpan();
    this.#current = run ? { span: [Date.now(), Date.now()], run } : null;
    if (this.#current) this.#ownSpans.push(this.#current.span);
  }

  /** Returns this tab's note, with the current interval extended to the present. */
  note() {
    this.#extendCurrentSpan();
    return { [OWN_NOTE_NAME]: structuredClone(this.#ownSpans) };
  }

  #extendCurrentSpan() {
    if (this.#current) this.#current.span[1] = Date.now();
  }
}
