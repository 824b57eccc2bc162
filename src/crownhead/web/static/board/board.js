// Draws a position and animates moves. It knows no rules.

import { currentVariant } from "../game/current.js";
import { squareName } from "../game/rules.js";
import { el, fill, svg } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { sleep } from "../lib/tasks.js";
import { arrow } from "./arrows.js";
import { listEdgeLabels } from "./coordinates.js";
import { cellOf, sizeOf, squaresOf, translation } from "./geometry.js";
import { knock } from "./sound.js";

export const PIECE_NAMES = { b: "black man", B: "black king", w: "white man", W: "white king" };
const MARKS = {
  last: "",
  movable: t("board.mark.movable"),
  forced: t("board.mark.forced"),
  selected: t("board.mark.selected"),
  target: t("board.mark.target"),
  goal: "",
  vacant: t("pattern.must_be_empty"),
  hinted: t("board.mark.hinted"),
  correct: "",
  incorrect: "",
};
const HOP_MS = 190;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** The translated name of a piece, or with no symbol that of an empty square. */
export const getPieceName = (symbol) => t(`board.piece.${(PIECE_NAMES[symbol] ?? "none").replace(" ", "_")}`);

export function pieceElement(symbol) {
  return el("div", { class: `piece ${PIECE_NAMES[symbol]}` });
}

/** How many more pieces a colour has than the other. */
export function leadOf(color, { pieces }) {
  return Object.values(pieces).reduce(
    (lead, symbol) => lead + (PIECE_NAMES[symbol].startsWith(color) ? 1 : -1),
    0,
  );
}

export class Board {
  bottom = "black";
  variant = currentVariant();
  squares = new Map();
  pieces = new Map(); // the element on each occupied square
  #symbols = {};
  #marks = {};
  #arrows = [];
  #kingRuns = [];
  #coordinateLayer = el("div", { class: "coordinates", "aria-hidden": "true" });
  #pieceLayer = el("div", { class: "pieces", "aria-hidden": "true" });
  #arrowLayer = svg("svg", { class: "arrows", "aria-hidden": "true" });

  constructor() {
    const label = t("board.label");
    const layers = [this.#pieceLayer, this.#arrowLayer, this.#coordinateLayer];
    this.element = el("div", { class: "board", role: "group", "aria-label": label }, layers);
    this.orient(this.bottom);
  }

  nameOf(square) {
    return squareName(square, this.variant);
  }

  orient(bottom, variant = this.variant) {
    Object.assign(this, { bottom, variant });
    if (this.squares.size !== squaresOf(this).length) this.#layOut();
    for (const [square, element] of this.squares) {
      const [column, row] = cellOf(square, this);
      element.style.gridArea = `${row + 1} / ${column + 1}`;
      element.firstChild.textContent = this.nameOf(square);
    }
    for (const square of this.pieces.keys()) this.settle(square);
    this.drawArrows(this.#arrows);
    this.#drawCoordinates();
  }

  #drawCoordinates() {
    const squares = squaresOf(this).map((square) => {
      const [column, row] = cellOf(square, this);
      return { name: this.nameOf(square), column, row };
    });
    const labels = listEdgeLabels(squares, sizeOf(this)).map(({ edge, index, text }) => {
      const label = el("span", { "data-edge": edge }, text);
      label.style.setProperty("--index", index);
      return label;
    });
    fill(this.#coordinateLayer, labels);
  }

  /** Shows on each king of `kingRuns`, a list of { square, moveCount }, its number of consecutive moves. */
  showKingRuns(kingRuns) {
    this.#kingRuns = kingRuns;
    for (const [square, piece] of this.pieces) {
      const run = kingRuns.find((each) => each.square === square);
      fill(piece, run && el("span", { class: "king-run", "data-count": run.moveCount }, run.moveCount));
    }
    this.mark({});
  }

  /** Makes the squares of another size of board, on which nothing of the last has a place. */
  #layOut() {
    const size = sizeOf(this);
    for (const element of this.squares.values()) element.remove();
    this.squares = new Map(squaresOf(this).map((square) => [square, squareElement(square)]));
    this.element.prepend(...this.squares.values());
    this.element.style.setProperty("--size", size);
    this.element.dataset.size = size;
    this.#arrowLayer.setAttribute("viewBox", `0 0 ${size} ${size}`);
    [this.#arrows, this.#marks] = [[], {}];
    this.show({});
  }

  /** Shows pieces, given as symbols by square. Those already in place keep their elements, and so any drag. */
  show(symbols) {
    const before = this.pieces;
    this.pieces = new Map();
    for (const [key, symbol] of Object.entries(symbols)) {
      const square = Number(key);
      const piece = before.get(square) ?? this.#pieceLayer.appendChild(pieceElement(symbol));
      piece.className = pieceElement(symbol).className;
      before.delete(square);
      this.pieces.set(square, piece);
      this.settle(square);
    }
    for (const piece of before.values()) piece.remove();
    this.#symbols = symbols;
    this.mark({});
  }

  /** Puts a piece's element in the middle of its square. */
  settle(square) {
    const piece = this.pieces.get(square);
    if (piece) piece.style.translate = translation(cellOf(square, this));
  }

  /** Replaces the given kinds of mark, each a list of squares, and keeps the others. */
  mark(marks) {
    Object.assign(this.#marks, marks);
    for (const [square, element] of this.squares) {
      const kinds = Object.keys(MARKS).filter((kind) => this.#marks[kind]?.includes(square));
      element.className = ["square", ...kinds].join(" ");
      const run = this.#kingRuns.find((each) => each.square === square);
      const words = [
        this.nameOf(square),
        getPieceName(this.#symbols[square]),
        run && t("board.king_run", { count: run.moveCount }),
        ...kinds.map((kind) => MARKS[kind]),
      ];
      element.setAttribute("aria-label", words.filter(Boolean).join(", "));
    }
  }

  drawArrows(arrows) {
    this.#arrows = arrows;
    fill(this.#arrowLayer, arrows.map((each) => arrow(each, this)).reverse());
  }

  /** Makes hop number `index` of a move, and returns how long it slides. A jumped piece fades until `show`. */
  hop(move, index, { slide = true, speed = 1 } = {}) {
    const [from, to] = move.route.slice(index);
    const piece = this.pieces.get(from);
    this.pieces.delete(from);
    this.pieces.set(to, piece);
    this.settle(to);
    this.pieces.get(move.captured[index])?.classList.add("taken");
    knock(move.captured.length > 0);
    if (!slide || stillness.matches) return 0;
    const translate = [from, to].map((square) => translation(cellOf(square, this)));
    const duration = (HOP_MS * (move.captured.length ? 1.3 : 1)) / speed;
    piece.animate({ translate, zIndex: [2, 2] }, { duration, easing: "ease-in-out" });
    return duration;
  }

  /** Animates a move hop by hop, from hop number `first`. */
  async animate(move, signal, { first = 0, speed = 1 } = {}) {
    for (let index = first; index < move.route.length - 1; index++) {
      await sleep(this.hop(move, index, { speed }), signal);
    }
  }
}

function squareElement(square) {
  const attributes = {
    type: "button",
    class: "square",
    "data-square": square,
    tabindex: square === 11 ? 0 : -1,
  };
  return el("button", attributes, el("span"));
}
