// The two clocks of a timed game. They stop while no tab has it open, and while the server is down or compiling.

import { el } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { Attendance } from "./attendance.js";
import { getUndoCredit, runningOf, secondsLeft } from "./timeline.js";
import { moverOf, pathTo } from "./tree.js";

const COLORS = ["black", "white"];
const TICK_MS = 100;
const CHECK_MS = 1000; // between asking the server, and so the most that a crash can give back
const HURRY_SECONDS = 10; // from here on, tenths are shown

function shown(seconds) {
  const tenths = seconds < HURRY_SECONDS ? `.${Math.floor(10 * seconds) % 10}` : "";
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds) % 60).padStart(2, "0")}${tenths}`;
}

const movesOf = (game, color) => pathTo(game.end()).filter((node) => moverOf(node) === color).length;

export class Clocks {
  faces = {};
  #sheet;
  #time;
  #attendance;
  #signal;
  #hooks;
  #checking = null;
  #checkedAt = -Infinity;

  /** `catchUp()` fetches what other tabs have done, and `onflag(color)` hears that a side's time is up. */
  constructor(sheet, signal, { catchUp, onflag }) {
    const { game, notes } = sheet;
    const { time, opponent } = notes.play;
    [this.#sheet, this.#time, this.#signal, this.#hooks] = [sheet, time, signal, { catchUp, onflag }];
    // A game that has no timestamps yet starts from the seconds that are left.
    time.moves ??= Object.fromEntries(COLORS.map((color) => [color, movesOf(game, color)]));
    time.turns ??= [];
    const level = typeof opponent === "number" ? opponent : null;
    this.#attendance = new Attendance(sheet, { variant: game.variant, level }, signal);
    for (const color of COLORS) {
      const label = t(`board.clock.${color}`);
      this.faces[color] = el("span", { class: "clock", role: "timer", "aria-label": label });
    }
    const timer = setInterval(() => this.#tick(), TICK_MS);
    addEventListener("pagehide", () => this.#keep(), { signal });
    signal.addEventListener("abort", () => clearInterval(timer) ?? this.#keep());
    this.#tick();
  }

  left(color) {
    return secondsLeft(this.#time, color, movesOf(this.#sheet.game, color), this.#attendance.spans);
  }

  /** The notes that must be saved with each change to the game. */
  notes() {
    return { play: this.#sheet.notes.play, ...this.#attendance.note() };
  }

  /** Starts a colour's clock, or with null stops both. Says whether that changed anything. */
  turnTo(color) {
    if (color === runningOf(this.#time)) return false;
    this.#time.turns.push([Date.now(), color]);
    this.#draw();
    return true;
  }

  /** Adds the undo credit to `time`, which is this game's or a copy's. Call it before `undoneNodes` are removed. */
  creditUndo(time, undoneNodes) {
    for (const color of COLORS) {
      const undoneMoveCount = undoneNodes.filter((node) => moverOf(node) === color).length;
      time.left[color] += getUndoCredit(this.left(color), time.increment, undoneMoveCount);
    }
  }

  /** A flag falls only once the server has confirmed the time, and that no other tab has moved. */
  check() {
    return (this.#checking ??= this.#check().finally(() => (this.#checking = null)));
  }

  async #check() {
    this.#checkedAt = Date.now();
    await this.#hooks.catchUp();
    await this.#attendance.confirm(this.#signal);
    this.#signal.throwIfAborted();
    this.#draw();
    const loser = this.#attendance.isOpen && COLORS.find((color) => !this.left(color));
    if (loser) await this.#hooks.onflag(loser);
    else this.#keep();
  }

  #keep() {
    if (runningOf(this.#time)) this.#sheet.save(this.#attendance.note(), { ifCurrent: true });
  }

  #tick() {
    const running = runningOf(this.#time);
    const isUp = running && this.#attendance.isOpen && !this.left(running);
    const isDue = Math.abs(Date.now() - this.#checkedAt) >= CHECK_MS;
    if (this.#sheet.isInProgress && (isUp || isDue)) this.check();
    this.#draw();
  }

  #draw() {
    for (const [color, face] of Object.entries(this.faces)) {
      const seconds = this.left(color);
      if (face.textContent !== shown(seconds)) face.textContent = shown(seconds);
      face.classList.toggle("running", color === runningOf(this.#time) && this.#attendance.isOpen);
      face.classList.toggle("low", seconds < HURRY_SECONDS);
    }
  }
}
