// Enters a move square by square, by matching presses against the legal routes that the server listed.

import { parseFenCounters } from "../game/fen.js";
import { rulesOf } from "../game/rules.js";
import { formatList, formatMessage, t } from "../lib/i18n.js";
import { announce } from "../lib/notices.js";
import { latest } from "../lib/tasks.js";
import { PIECE_NAMES } from "./board.js";
import { listen } from "./input.js";

const MAX_KING_RUN = 3; // consecutive moves of one king, in Frisian draughts

const landingsOf = ({ route, landings }, index) => landings?.[index] ?? [route[index]];

export class MoveEntry {
  #board;
  #explain;
  #position = null;
  #onmove = null;
  #onchoose = null;
  #path = []; // the squares pressed so far
  #wasHeld = false; // was the piece under the pointer selected before this press?
  #restart = latest();

  constructor(board, explain) {
    this.#board = board;
    this.#explain = explain;
    listen(board, this);
  }

  get isOpen() {
    return this.#position !== null;
  }

  /**
   * Lets the user move in `position`. `onchoose` is called at the last press, and may turn the move down by giving
   * false. `onmove` is called once the move stands on the board.
   */
  open(position, onmove, onchoose = null) {
    [this.#position, this.#onmove, this.#onchoose] = [position, onmove, onchoose];
    this.#setPath([]);
  }

  close() {
    this.#restart();
    this.#position = null;
    this.#setPath([]);
  }

  cancel() {
    if (!this.isOpen) return;
    this.#board.show(this.#position.pieces);
    this.#setPath([]);
  }

  /** Makes a whole move that was given some other way. */
  enter(move) {
    this.cancel();
    this.#finish(move, 0, true);
  }

  /** The squares of a jump that is begun but not finished. */
  get jumped() {
    return this.#path.length > 1 ? this.#path : [];
  }

  grab(square) {
    this.#wasHeld = this.#path.at(-1) === square;
    if (!this.#wasHeld && this.#path.length < 2 && this.#movesAlong([square]).length) this.#select(square);
    return this.#path.at(-1) === square;
  }

  drop(target, origin, wasGrabbed) {
    if (!this.isOpen) return;
    if (!wasGrabbed) return this.#position.pieces[origin] && this.#refuse(origin);
    if (this.#path.length && !(target && this.#advance(target, false))) this.#refuse(target);
  }

  press(square, wasGrabbed) {
    if (!this.isOpen || (wasGrabbed && !this.#wasHeld)) return;
    if (this.#path.at(-1) === square) {
      if (this.#path.length === 1) this.#setPath([]); // a second press puts the piece down
    } else if (this.#path.length && this.#advance(square, true)) {
      return;
    } else if (this.#path.length < 2 && this.#movesAlong([square]).length) {
      this.#select(square);
    } else if (square === this.#path[0]) {
      this.cancel();
    } else {
      this.#refuse(square);
    }
  }

  #select(square) {
    this.#setPath([square]);
    announce(t("entry.selected", { square: this.#board.nameOf(square), targets: this.#onward() }));
  }

  /** Goes on to the next landing square, or straight to the last if only one route ends there. */
  #advance(square, slide) {
    const first = this.#path.length - 1;
    const [move] = this.#movesAlong([...this.#path, square]);
    const endingHere = this.#movesAlong(this.#path).filter(({ route }) => route.at(-1) === square);
    if (move && move.route.length > first + 2) {
      this.#board.hop(move, first, { slide });
      this.#setPath([...this.#path, square]);
      this.#explain(t("entry.keep_jumping", { targets: this.#onward() }));
    } else if (move) {
      this.#finish(move, first, slide);
    } else if (endingHere.length === 1) {
      this.#finish(endingHere[0], first, true);
    } else if (endingHere.length > 1) {
      this.#explain(t("entry.ambiguous", { square: this.#board.nameOf(square) }));
    }
    return Boolean(move) || endingHere.length > 0;
  }

  async #finish(move, first, slide) {
    const onmove = this.#onmove;
    if (this.#onchoose?.(move.notation) === false) return this.cancel();
    this.close();
    if (slide) await this.#board.animate(move, this.#restart(), { first });
    else this.#board.hop(move, first, { slide });
    onmove(move.notation);
  }

  #refuse(square) {
    const { legal_moves: moves, must_jump: mustJump, pieces, turn, fen } = this.#position;
    const [held] = this.#path;
    const rules = rulesOf(this.#board.variant);
    const priority = formatMessage(rules.priority_message, rules.priority);
    const [name, origin] = [square, held].map((each) => each && this.#board.nameOf(each));
    const values = { square: name, origin, targets: this.#onward(), priority };
    if (this.#path.length > 1)
      return this.#explain(t(priority ? "entry.unfinished_priority_jump" : "entry.unfinished_jump", values));
    const own = PIECE_NAMES[pieces[square]]?.startsWith(turn);
    if (!held && !pieces[square]) return; // so that the reason why a piece was not picked up stays in view
    this.#setPath([]);
    if (mustJump && (own || held)) {
      const notations = moves.map((move) => move.notation);
      values.moves = formatList(notations, "disjunction");
      this.#explain(t(priority ? "entry.must_priority_jump" : "entry.must_jump", values));
    } else if (own && !this.#movesAlong([square]).length) {
      const run = parseFenCounters(fen).kingRuns[pieces[square]];
      const isAtLimit = run?.square === square && run.moveCount >= MAX_KING_RUN;
      this.#explain(t(isAtLimit ? "entry.king_run_limit" : "entry.no_move", values));
    } else if (held) {
      this.#explain(t(square ? "entry.unreachable" : "entry.light_square", values));
    } else if (pieces[square]) {
      this.#explain(t(`entry.opponent_piece.${turn}`));
    }
  }

  /** The moves that can begin so, each with its route put through the squares pressed. */
  #movesAlong(path) {
    return (this.#position?.legal_moves ?? [])
      .filter((move) => path.every((square, index) => landingsOf(move, index).includes(square)))
      .map((move) => ({ ...move, route: [...path, ...move.route.slice(path.length)] }));
  }

  #nextSquares() {
    return [...new Set(this.#movesAlong(this.#path).flatMap((move) => landingsOf(move, this.#path.length)))];
  }

  #onward() {
    const names = this.#nextSquares().map((square) => this.#board.nameOf(square));
    return formatList(names, "disjunction");
  }

  #setPath(path) {
    this.#path = path;
    const moves = this.#movesAlong(path);
    const origins = path.length > 1 ? [] : this.#movesAlong([]).map(({ route }) => route[0]);
    const jumping = this.#position?.must_jump;
    this.#explain("");
    this.#board.mark({
      movable: jumping ? [] : origins,
      forced: jumping ? origins : [],
      selected: path,
      target: path.length ? this.#nextSquares() : [],
      goal: path.length
        ? moves.flatMap(({ route }) => (route.length > path.length + 1 ? route.at(-1) : []))
        : [],
    });
  }
}
