// The engine's live opinion of the position on a table: its best lines, their arrows and the score bar.

import { stream } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { select, toggle } from "../lib/forms.js";
import { formatNumber, t } from "../lib/i18n.js";
import { latest, sleep } from "../lib/tasks.js";
import { resultText } from "./rules.js";
import { numberOf } from "./tree.js";
import { scoreText, shownScore } from "./words.js";

const SETTLE_MS = 80; // so that stepping quickly through a game starts no searches
const SHOWN_PLIES = 12;
const COMPACT_FORMAT = { notation: "compact", maximumSignificantDigits: 3 };

export class EngineLines {
  #table;
  #settings;
  #score = el("strong", { class: "score" });
  #effort = el("span", { class: "faint" });
  #list = el("ol", { class: "lines", "aria-label": t("engine.best_lines") });
  #restart = null;

  /** `settings` has `engine`, for on or off, and `lines`. `onchange` hears of changes to them. */
  constructor(table, settings, onchange) {
    [this.#table, this.#settings] = [table, settings];
    const change = (name) => (value) => {
      settings[name] = value;
      onchange({ [name]: value });
      this.#search();
    };
    const counts = [1, 2, 3, 4, 5].map((count) => [count, count]);
    this.element = el(
      "section",
      { class: "card engine" },
      el(
        "div",
        { class: "heading" },
        toggle(t("engine.toggle"), settings.engine, change("engine")),
        el("div", { class: "verdict" }, this.#score, this.#effort),
        select(t("engine.line_count"), counts, settings.lines, change("lines")),
      ),
      this.#list,
    );
  }

  /** Analyses the table's position until `signal` aborts. */
  follow(signal) {
    this.#restart = latest(signal);
    this.#search();
  }

  async #search() {
    const signal = this.#restart?.();
    if (!signal || signal.aborted) return;
    const { game, node, position, stage } = this.#table;
    const { engine, lines } = this.#settings;
    const wanted = engine && !position.outcome;
    this.#table.point();
    this.#list.style.setProperty("--lines", wanted ? Math.min(lines, position.legal_moves.length) : 0);
    this.#list.replaceChildren();
    this.#score.textContent = resultText(position.outcome?.result, game.variant) ?? (engine ? "…" : "");
    this.#effort.textContent = "";
    if (!wanted) return stage.showScore(null);
    await sleep(SETTLE_MS, signal);
    await stream("analysis", { ...game.line(node), lines }, signal, (info) => this.#draw(info));
  }

  #draw({ depth, nodes, seconds, lines }) {
    const table = this.#table;
    const score = shownScore(lines[0].score, table.position.turn, table.game.variant);
    table.stage.showScore(score);
    table.point(...lines.map(({ move }, index) => [move, index ? "other" : "best"]));
    this.#score.textContent = score.text;
    const speed =
      seconds > 0.05 && t("engine.speed", { speed: formatNumber(nodes / seconds, COMPACT_FORMAT) });
    this.#effort.textContent = [
      score.detail,
      depth ? t("engine.depth", { depth }) : t("engine.database"),
      !score.detail && speed,
    ]
      .filter(Boolean)
      .join(" · ");
    const focused = [...this.#list.children].findIndex((item) => item.contains(document.activeElement));
    fill(
      this.#list,
      lines.map((line) => this.#line(line)),
    );
    this.#list.children[focused]?.querySelector("button").focus({ preventScroll: true });
  }

  #line({ score, pv }) {
    const { game, node, position } = this.#table;
    const moves = pv.slice(0, SHOWN_PLIES).map((move, index) => {
      const ply = node.ply + index + 1;
      const follow = () => this.#table.extend(node, pv.slice(0, index + 1));
      // A new depth may replace the button between press and release, so a mouse acts on the press.
      const onmousedown = (event) => event.button === 0 && event.detail < 2 && follow();
      const attributes = { type: "button", class: "move", tabindex: index ? -1 : 0, onmousedown };
      const number =
        (index === 0 || ply % 2 === 1) && el("span", { class: "faint" }, `${numberOf({ ply })} `);
      return el(
        "button",
        { ...attributes, onclick: (event) => event.detail === 0 && follow() },
        number,
        move,
      );
    });
    return el("li", {}, scoreBadge(score, position.turn, game.variant), el("div", {}, moves));
  }
}

/** A score as a label in the colour of the side that it favours. */
function scoreBadge(score, turn, variant) {
  const { share, text } = shownScore(score, turn, variant);
  const side = share > 0.5 ? "black" : share < 0.5 ? "white" : "level";
  return el("span", { class: `badge ${side}`, title: scoreText(score, turn, variant) }, text);
}
