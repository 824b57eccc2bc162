// The moves of a game: the main line in two columns, broken by comments and variations.

import { el, fill, reveal } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { numberOf } from "./tree.js";
import { markOf } from "./words.js";

const CLICK_MS = 60; // from lifting a finger to its click
// Recorded games have one after every move, which would leave no room for the moves.
const CLOCK_COMMANDS = /\[%(?:clk|clock|mct|egt|emt)\s([^\]]{0,99})\]/g;

export class MoveList {
  element = el("div", {
    class: "moves",
    role: "group",
    "aria-label": t("move_list.title"),
    "data-empty-text": t("move_list.empty"),
  });
  #buttons = new Map();
  #onselect;
  #isHeld = false;
  #postponed = null;

  constructor(onselect) {
    this.#onselect = onselect;
    // The panels beside the list fill later, and take room from it.
    const keepInSight = () => reveal(this.element, this.element.querySelector("[aria-current]"));
    new ResizeObserver(() => this.#isHeld || keepInSight()).observe(this.element);
    // A press is lost if its button is replaced or scrolled away, so the list keeps still under a pointer.
    this.element.addEventListener("pointerdown", () => {
      const held = new AbortController();
      const release = () => {
        held.abort();
        setTimeout(() => {
          this.#isHeld = false;
          this.#postponed?.();
        }, CLICK_MS);
      };
      this.#isHeld = true;
      for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"])
        addEventListener(type, release, { signal: held.signal });
    });
  }

  /** The whole game as running text, for paper. */
  asText({ root }) {
    return el(
      "div",
      { class: "text" },
      comment(root.comment),
      root.children[0] && this.#variation(root.children[0]),
    );
  }

  draw(game, current) {
    this.#postponed = this.#isHeld ? () => this.draw(game, current) : null;
    if (this.#isHeld) return;
    const focused = this.element.contains(document.activeElement);
    this.#buttons.clear();
    fill(this.element, this.#mainLine(game.root));
    const button = this.#buttons.get(current);
    button?.setAttribute("aria-current", "true");
    // One stop for the Tab key; the arrow keys do the rest.
    const stop = button ?? this.#buttons.values().next().value;
    stop?.setAttribute("tabindex", 0);
    if (focused) stop?.focus({ preventScroll: true });
    reveal(this.element, button);
  }

  #mainLine(root) {
    const opening = [comment(root.comment), comment(root.children[0]?.starting_comment)].filter(Boolean);
    const items = [opening.length > 0 && el("div", { class: "aside" }, opening)];
    let inRow = false;
    for (let [node] = root.children; node; [node] = node.children) {
      const opens = node.ply % 2 === 1;
      if (!inRow) items.push(el("span", { class: "number" }, Math.ceil(node.ply / 2)), !opens && gap());
      items.push(this.#button(node));
      const aside = [
        comment(node.comment),
        ...this.#alternatives(node),
        comment(node.closing_comment),
        comment(node.children[0]?.starting_comment),
      ].filter(Boolean);
      if (aside.length) items.push(opens && gap(), el("div", { class: "aside" }, aside));
      inRow = opens && !aside.length;
    }
    return items;
  }

  #alternatives(node) {
    const [first, ...others] = node.parent.children;
    return node === first ? others.map((other) => this.#variation(other)) : [];
  }

  #variation(start) {
    const items = [];
    let numbered = true;
    for (let node = start; node; [node] = node.children) {
      const notes = [comment(node.comment), ...this.#alternatives(node), comment(node.closing_comment)];
      const aside = notes.filter(Boolean);
      items.push(comment(node.starting_comment), this.#button(node, numbered || node.ply % 2 === 1), aside);
      numbered = aside.length > 0;
    }
    return el("div", { class: "variation" }, items);
  }

  #button(node, numbered = false) {
    const { judgement } = node;
    const marks = markOf(node) || judgement?.mark || "";
    const attributes = { type: "button", class: "move", tabindex: -1, "data-verdict": judgement?.verdict };
    const text = `${numbered ? `${numberOf(node)} ` : ""}${node.move}${marks}`;
    const button = el(
      "button",
      { ...attributes, title: clocksIn(node.comment), onclick: () => this.#onselect(node) },
      text,
    );
    this.#buttons.set(node, button);
    return button;
  }
}

function comment(text = "") {
  const words = text.replace(CLOCK_COMMANDS, "").trim();
  return words && el("span", { class: "comment" }, words);
}

function clocksIn(text = "") {
  return (
    [...text.matchAll(CLOCK_COMMANDS)].map(([, times]) => t("move_list.clock", { times })).join(", ") ||
    undefined
  );
}

const gap = () => el("span", { class: "gap", "aria-hidden": "true" }, "…");
