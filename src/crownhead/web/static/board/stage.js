// The board with what surrounds it: the score bar and the two players' names.

import { el, fill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { parseFenCounters } from "../game/fen.js";
import { rulesOf, sidesOf } from "../game/rules.js";
import { translateStoredText } from "../game/stored-text.js";
import { colorName, opponent, shareOf, variantName } from "../game/words.js";
import { Board, leadOf } from "./board.js";

export class Stage {
  board = new Board();
  #names = {};
  #clocks = {};
  #position = null;
  #variant = el("span", { class: "variant" });
  #strips = [el("div", { class: "player top" }), el("div", { class: "player bottom" })];
  #bar = el("div", { class: "score-bar", role: "meter", hidden: true }, el("div"));
  element = el("div", { class: "stage" }, this.#strips[0], this.board.element, this.#bar, this.#strips[1]);

  constructor() {
    this.orient(this.board.bottom);
  }

  orient(bottom) {
    this.board.orient(bottom);
    this.element.dataset.bottom = bottom;
    this.#drawStrips();
  }

  flip() {
    this.orient(opponent(this.board.bottom));
  }

  /** `names` may have `black` and `white`. */
  name(names) {
    this.#names = names;
    this.#drawStrips();
  }

  showVariant(variant) {
    this.board.orient(this.board.bottom, variant);
    this.board.mark({});
    const title = t(`variant.rules.${variant}`);
    Object.assign(this.#variant, { textContent: variantName(variant), title }).dataset.variant = variant;
  }

  /** `faces` has an element for each colour. */
  showClocks(faces = {}) {
    this.#clocks = faces;
    this.#drawStrips();
  }

  /** In a game that is over by its result, nobody is to move. */
  show(position, isOver = false) {
    this.#position = isOver ? { ...position, turn: null } : position;
    this.board.show(position.pieces);
    this.board.showKingRuns(
      Object.values(position.kingRuns ?? parseFenCounters(position.fen ?? "").kingRuns),
    );
    this.board.mark({ last: position.last_move?.route ?? [], hinted: [], correct: [], incorrect: [] });
    this.#drawStrips();
  }

  /** Shows a score from `shownScore`, or with null hides the bar. */
  showScore(score) {
    this.#bar.hidden = !score;
    if (!score) return;
    this.#bar.style.setProperty("--share", score.share);
    const [side] = sidesOf(this.board.variant);
    this.#bar.setAttribute("aria-label", t(`board.chances.${side}`));
    this.#bar.setAttribute("aria-valuenow", Math.round(100 * shareOf(side, score)));
    this.#bar.setAttribute("aria-valuetext", score.text);
  }

  #drawStrips() {
    const { pieces = {}, turn, outcome } = this.#position ?? {};
    [opponent(this.board.bottom), this.board.bottom].forEach((color, index) => {
      const lead = leadOf(color, { pieces });
      const isGiveaway = rulesOf(this.board.variant).is_giveaway; // there, the side with fewer pieces leads
      const title = t(isGiveaway ? "board.fewer_pieces" : "board.more_pieces", { count: Math.abs(lead) });
      fill(
        this.#strips[index],
        el("span", { class: `chip ${color}`, role: "img", "aria-label": colorName(color) }),
        el("strong", {}, translateStoredText(this.#names[color] || colorName(color))),
        (isGiveaway ? lead < 0 : lead > 0) &&
          el("span", { class: "faint material", title }, `${isGiveaway ? "−" : "+"}${Math.abs(lead)}`),
        index === 0 && this.#variant,
        this.#clocks[color] ??
          (turn === color && !outcome && el("span", { class: "turn" }, t("board.to_move"))),
      );
    });
  }
}
