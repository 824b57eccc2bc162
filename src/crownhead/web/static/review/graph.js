// One side's chances through a game, with its faults as dots. Pressing it goes to that move.

import { el, fill, svg } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

export class Graph {
  #label;
  #cursor = svg("line", { class: "cursor", y1: 0, y2: "100%" });
  #last = 1;

  /** `color` is the side whose chances are drawn. `onselect` gets a point's index. */
  constructor(color, onselect) {
    this.#label = el("span", {}, t(`review.graph_title.${color}`));
    this.element = el("div", {
      class: `graph ${color}`,
      role: "img",
      "aria-label": t(`review.graph_label.${color}`),
    });
    const choose = (event) => {
      const box = this.element.getBoundingClientRect();
      if (event.buttons === 1) onselect(Math.round((this.#last * (event.clientX - box.left)) / box.width));
    };
    this.element.addEventListener("pointerdown", choose);
    this.element.addEventListener("pointermove", choose);
  }

  /** Each point has that side's `share`, and a `verdict` if it is a fault. */
  draw(points) {
    this.#last = Math.max(1, points.length - 1);
    const places = points.map(({ share }, index) => [(100 * index) / this.#last, 96 - 92 * share]);
    const area = svg("polygon", { points: `0,100 ${places.join(" ")} 100,100` });
    const dots = points.map(({ verdict }, index) => {
      const [cx, cy] = places[index].map((percent) => `${percent}%`);
      return verdict && svg("circle", { cx, cy, r: 4.5, "data-verdict": verdict });
    });
    const stretched = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, area);
    const level = svg("line", { class: "level", x1: 0, x2: "100%", y1: "50%", y2: "50%" });
    fill(this.element, svg("svg", {}, stretched, level, this.#cursor, dots), this.#label);
  }

  point(index) {
    for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, `${(100 * index) / this.#last}%`);
  }
}
