// What the views share: a game, the place reached in it, and the board, move list and buttons that show it.

import { MoveEntry } from "../board/entry.js";
import { Stage } from "../board/stage.js";
import { post } from "../lib/api.js";
import { button, el, iconButton } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { announce, clearNotice, onRefusal } from "../lib/notices.js";
import { keepForTab, tabState } from "../lib/store.js";
import { latest } from "../lib/tasks.js";
import { makeCurrent } from "./current.js";
import { endingText, hasResult } from "./endings.js";
import { MoveList } from "./movelist.js";
import { indicesOf } from "./tree.js";
import { rulesOf } from "./rules.js";
import { openingText, spokenMove, stateOf } from "./words.js";

export class Table {
  stage = new Stage();
  board = this.stage.board;
  list = new MoveList((node) => this.onselect(node));
  opening = el("p", { class: "faint opening" });
  game = null;
  node = null;
  speed = 1;
  onselect = (node) => this.goTo(node);
  mayMove = () => true; // is asked at the press that completes a move
  onchange = null; // hears at once of each move that is added
  #headline = el("p", { class: "headline" });
  #advice = el("p", { class: "advice" });
  #retry = Object.assign(
    button(t("common.try_again"), () => this.refresh()),
    { hidden: true },
  );
  status = el(
    "div",
    { class: "status", role: "status" },
    el("div", {}, this.#headline, this.#advice),
    this.#retry,
  );
  #entry = new MoveEntry(this.board, (text) => this.advise(text));
  #name;
  #onposition;
  #restart;
  #signal; // of the position on the board

  /**
   * `onposition(position, signal)` is called whenever the board settles. Its signal aborts when the board moves on.
   * A table with a `name` remembers its place.
   */
  constructor(signal, onposition, { name = null, keys = {} } = {}) {
    [this.#name, this.#onposition, this.#restart] = [name, onposition, latest(signal)];
    signal.addEventListener("abort", () => this.#entry.close());
    const steps = {
      ArrowLeft: () => this.goTo(this.node.parent),
      ArrowRight: () => this.goTo(this.node.children[0]),
      Home: () => this.goTo(this.game.root),
      End: () => this.goTo(this.game.end(this.node)),
      Escape: () => this.#entry.cancel(),
      f: () => {
        this.stage.flip();
        this.#rememberPlace();
      },
      ...keys,
    };
    document.addEventListener("keydown", (event) => shortcut(event, steps), { signal });
    this.controls = el(
      "div",
      { class: "controls" },
      iconButton(t("table.first"), "first", steps.Home),
      iconButton(t("table.previous"), "previous", steps.ArrowLeft),
      iconButton(t("table.next"), "next", steps.ArrowRight),
      iconButton(t("table.last"), "last", steps.End),
      iconButton(t("table.flip"), "flip", steps.f),
      this.#moveBox(signal),
    );
  }

  get position() {
    return this.node.position;
  }

  get atEnd() {
    return this.node === this.game.end();
  }

  /** Is this where the game ended, with a result? That of a position with no moves is only a problem's task. */
  get atResult() {
    return this.atEnd && Boolean(this.node.parent || this.game.tags.Termination) && hasResult(this.game);
  }

  get state() {
    return this.describeState();
  }

  /** How things stand, in words. A result that the rules do not explain is told as the game's tags have it. */
  describeState(userColor = null) {
    const isTagged = this.atResult && this.position.outcome?.result !== this.game.tags.Result;
    return isTagged ? endingText(this.game, userColor) : stateOf(this.position);
  }

  /** The elements of a view. The status and the main `buttons` stay in sight, and the `cards` may scroll. */
  layout(buttons, ...cards) {
    const lead = el("section", { class: "card lead" }, this.status, el("div", { class: "toolbar" }, buttons));
    return [this.stage.element, lead, this.controls, el("div", { class: "panel" }, cards)];
  }

  /** `introduce(position, signal)` is awaited before the board shows the position. */
  load(game, node = game.end(), { introduce } = {}) {
    this.game = game;
    makeCurrent(game.variant);
    this.stage.showVariant(game.variant);
    return this.#show(node, { introduce });
  }

  /** Loads a game with the board turned as it was left, and if `atSamePlace` at the move last shown. */
  resume(game, { bottom = rulesOf(game.variant).first_mover, atSamePlace = true } = {}) {
    const place = tabState(`place.${this.#name}`) ?? {};
    this.stage.orient(place.bottom ?? bottom);
    return this.load(game, (atSamePlace && game.nodeAt(place)) || game.end());
  }

  async goTo(node) {
    if (node && node !== this.node) await this.#show(node, { animate: true });
  }

  /** Shows the same place afresh, which cancels what `onposition` began. */
  refresh() {
    return this.#show(this.node);
  }

  /** Plays a move from the position on the board, if it is legal there. */
  play(move, options) {
    const isLegal = this.position?.legal_moves.some(({ notation }) => notation === move);
    return isLegal ? this.extend(this.node, [move], options) : this.refresh();
  }

  /** Plays moves that the server gave for `node`, unless the board has left that node. */
  extend(node, moves, { animate = true } = {}) {
    if (node !== this.node) return;
    const last = this.game.extend(node, moves);
    this.onchange?.(last);
    return this.#show(last, { animate });
  }

  /** Shows a position that is not in the game, on which no move can be made. */
  preview(position) {
    this.#entry.close();
    this.board.drawArrows([]);
    this.stage.show(position);
  }

  /** Lets the user make a move, which is played unless `onmove` takes it over. */
  allowMove(onmove = null) {
    if (!this.position.legal_moves.length) return;
    if (onmove) return this.#entry.open(this.position, onmove);
    let last;
    // The move joins the game at the press, so nothing that happens while it slides can lose it.
    const onchoose = (move) => {
      if (!this.mayMove()) return false;
      last = this.game.extend(this.node, [move]);
      this.onchange?.(last);
    };
    this.#entry.open(this.position, () => this.#show(last), onchoose);
  }

  /**
   * Shows a good move, or the rest of a jump that is begun. `ask(place, signal)` gives { move, advice }.
   * If it also gives `isPieceOnly`, only the piece to move is marked.
   */
  async hint(ask = (place, signal) => post("move", place, signal)) {
    if (!this.position) return; // it is still loading
    const through = this.#entry.jumped;
    const { move, advice, isPieceOnly } = await ask({ ...this.game.line(this.node), through }, this.#signal);
    if (String(through) !== String(this.#entry.jumped)) return;
    const { route } = this.position.legal_moves.find(({ notation }) => notation === move);
    if (isPieceOnly && !through.length) {
      this.board.mark({ hinted: route.slice(0, 1) });
      return this.advise(t("table.hint_piece", { square: this.board.nameOf(route[0]) }));
    }
    this.board.drawArrows([{ route: [...through.slice(-1), ...route.slice(through.length)], kind: "best" }]);
    this.advise(advice ?? t("table.hint", { move }));
  }

  say(text, tone = "") {
    if (this.#headline.textContent !== text) this.#headline.textContent = text;
    this.status.dataset.tone = tone;
  }

  advise(text) {
    this.#advice.textContent = text;
  }

  /** Draws arrows for [move, kind] pairs. */
  point(...arrows) {
    const routeOf = (move) => this.position.legal_moves.find(({ notation }) => notation === move)?.route;
    const drawn = arrows.map(([move, kind]) => ({ route: routeOf(move), kind }));
    this.board.drawArrows(drawn.filter(({ route }) => route));
  }

  drawList() {
    this.list.draw(this.game, this.node);
  }

  #rememberPlace() {
    const { bottom } = this.board;
    if (this.#name) keepForTab(`place.${this.#name}`, { path: indicesOf(this.node), bottom });
    keepForTab("board", { line: this.game.line(this.node), bottom });
  }

  async #show(node, { animate = false, introduce } = {}) {
    const signal = (this.#signal = this.#restart());
    if (signal.aborted) return;
    const before = node.parent === this.node && this.node?.position;
    const failed = onRefusal(({ message }) => {
      this.say(message, "bad");
      this.#retry.hidden = false;
    });
    this.node = node;
    this.#entry.close();
    this.#retry.hidden = true;
    this.board.drawArrows([]);
    this.#rememberPlace();
    this.drawList();
    const position = await this.game.position(node, signal).catch(failed);
    signal.throwIfAborted();
    if (!position) return;
    this.drawList(); // the list may not have been on the page before, to be scrolled
    if (introduce) await introduce(position, signal);
    signal.throwIfAborted();
    if (before) announce(spokenMove(before, position, this.game.variant));
    if (before && animate) {
      this.board.show(before.pieces);
      this.board.mark({ last: position.last_move.route, hinted: [], correct: [], incorrect: [] });
      await this.board.animate(position.last_move, signal, { speed: this.speed });
    }
    this.stage.show(position, this.atResult);
    this.opening.textContent = openingText(position);
    // Not awaited: a game between engines would otherwise be one ever longer chain of promises.
    Promise.resolve(this.#onposition(position, signal)).catch(failed);
  }

  #moveBox(signal) {
    const input = el("input", {
      "aria-label": t("table.type_move"),
      placeholder: t("table.type_move"),
      autocomplete: "off",
    });
    const onsubmit = async (event) => {
      event.preventDefault();
      if (!this.#entry.isOpen) return this.advise(t("table.no_move_now"));
      const [node, line] = [this.node, this.game.line(this.node)];
      const typed = input.value.trim().replace(/(?<=\d)[\s,]+(?=\d)/g, "-");
      const { last_move: move } = await post("position", { ...line, moves: [...line.moves, typed] }, signal);
      if (node !== this.node || !this.#entry.isOpen) return;
      input.value = "";
      clearNotice();
      this.#entry.enter(move);
    };
    return el("form", { onsubmit }, input);
  }
}

function shortcut(event, actions) {
  const busy =
    event.defaultPrevented || event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
  if (busy || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}
