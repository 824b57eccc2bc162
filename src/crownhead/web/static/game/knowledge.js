// What the opening book and the endgame databases know about each move.

import { post } from "../lib/api.js";
import { el, fill, once } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { adviceOn } from "./databases.js";
import { scoreText } from "./words.js";

export class Knowledge {
  element = el("section", { class: "card knowledge", hidden: true });
  #table;

  constructor(table) {
    this.#table = table;
  }

  async follow(signal) {
    const { game, node } = this.#table;
    this.element.inert = true; // the moves shown are those of the last position
    const known = await post("knowledge", game.line(node), signal);
    fill(
      this.element,
      this.#group(t("engine.opening_book"), known.book, node),
      this.#group(t("databases.title"), known.endgame, node),
      adviceOn(known, game.variant),
    );
    this.element.hidden = !this.element.childElementCount;
    this.element.inert = false;
  }

  #group(title, entries, node) {
    const items = entries.map(({ move, score }) => {
      const onclick = once(() => this.#table.extend(node, [move]));
      const verdict = el("span", {}, scoreText(score, node.position.turn, this.#table.game.variant));
      return el(
        "button",
        { type: "button", "data-outcome": score.outcome, onclick },
        el("strong", {}, move),
        " ",
        verdict,
      );
    });
    return (
      items.length > 0 && [
        el("h2", {}, title),
        el("div", { class: "known", role: "group", "aria-label": title }, items),
      ]
    );
  }
}
