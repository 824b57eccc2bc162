// The heading of a set of exercises: which one this is, how many are solved, and the way to the others.

import { el, iconButton } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

export class Pager {
  #title = el("h2");
  #tally = el("span", { class: "faint" });

  /** `noun` is "problem" or "puzzle". `solved` has a flag for each exercise. `onturn` gets the index of the one to show. */
  constructor(noun, solved, index, onturn) {
    Object.assign(this, { noun, solved, index, onturn });
    const back = iconButton(t(`pager.previous.${noun}`), "previous", () => this.turn(-1));
    const on = iconButton(t(`pager.next.${noun}`), "next", () => this.turn(1));
    this.element = el("div", { class: "heading" }, this.#title, this.#tally, back, on);
    this.#draw();
  }

  get allSolved() {
    return this.solved.every(Boolean);
  }

  turn(by) {
    this.index = (this.index + by + this.solved.length) % this.solved.length;
    this.#draw();
    return this.onturn(this.index);
  }

  markSolved(index = this.index) {
    this.solved[index] = true;
    this.#draw();
  }

  #draw() {
    const { index, solved } = this;
    const title = t(`pager.title.${this.noun}`, { number: index + 1, total: solved.length });
    this.#title.textContent = `${title}${solved[index] ? " ✓" : ""}`;
    this.#tally.textContent = t("exercise.solved_count", { count: solved.filter(Boolean).length });
  }
}
