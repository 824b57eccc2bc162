// What the collection's games played from the position on a table, and how it scored.

import { fetchSheet } from "../collection/desk.js";
import { gameRow } from "../collection/list.js";
import { showInAnalyse } from "../collection/opening.js";
import { playerBox } from "../collection/players.js";
import { post } from "../lib/api.js";
import { button, el, fill, once } from "../lib/dom.js";
import { select } from "../lib/forms.js";
import { formatNumber, formatPercent, t } from "../lib/i18n.js";
import { onRefusal } from "../lib/notices.js";
import { go, keepForTab, tabState } from "../lib/store.js";
import { sidesOf } from "./rules.js";
import { capitalised } from "./words.js";

const MORE_GAMES = 100;
const SMALLEST_LABEL = 0.14; // of the bar: a narrower part has no room for its number
const COLORS = [
  [null, t("explorer.either_color")],
  ["black", t("common.as_color.black")],
  ["white", t("common.as_color.white")],
];

/** Has the explorer count only one player's games or, with no name, all. */
export const exploreGamesOf = (player, color) => keepForTab("explorer", player ? { player, color } : null);
const whose = () => tabState("explorer") ?? {};

export class Explorer {
  #table;
  #count = el("span", { class: "faint" });
  #body = el("div", { class: "explored" });

  /** `actions` are buttons for the heading. */
  constructor(table, ...actions) {
    this.#table = table;
    const heading = el("div", { class: "heading" }, el("h2", {}, t("explorer.title")), this.#count, actions);
    let { player = "", color = null } = whose();
    const narrow = () => {
      exploreGamesOf(player, color);
      table.refresh();
    };
    const filters = el(
      "div",
      { class: "row filters" },
      playerBox(player, t("explorer.any_player"), (name) => narrow((player = name))),
      el(
        "div",
        {},
        select(t("explorer.color"), COLORS, color, (chosen) => narrow((color = chosen))),
      ),
    );
    const attributes = { class: "card explorer", "aria-label": t("explorer.title") };
    this.element = el("section", attributes, heading, filters, this.#body);
  }

  async follow(signal) {
    const { game, node } = this.#table;
    this.#body.inert = true; // what is shown belongs to the last position
    const question = { ...game.line(node), ...whose() };
    const closed = onRefusal(({ message }) => ({ total: 0, moves: [], games: [], message }));
    const exploration = await post("collection/explore", question, signal).catch(closed);
    const { total, moves, games, message } = exploration;
    const nothing = question.player
      ? capitalised(message ?? t("explorer.no_player_games", { player: question.player }))
      : t("explorer.no_games");
    const list = el("ul", { class: "rows", "aria-label": t("explorer.games") });
    const more = button(t("explorer.more_games"), async () => {
      const page = { offset: list.childElementCount, limit: MORE_GAMES };
      more.disabled = true;
      add((await post("collection/explore", { ...question, ...page }, signal)).games);
    });
    const add = (records) => {
      list.append(
        ...records.map((record) =>
          gameRow(record, { onclick: once(() => this.#open(record, node, signal)) }),
        ),
      );
      Object.assign(more, { hidden: !records.length || list.childElementCount >= total, disabled: false });
    };
    add(games);
    this.#count.textContent = t("common.game_count", { count: total });
    fill(
      this.#body,
      moves.length > 0 &&
        el(
          "div",
          { class: "played", role: "group", "aria-label": t("explorer.moves") },
          moves.map((each) => this.#move(each, node)),
        ),
      total > 0
        ? [list, more]
        : [
            el("p", { class: "faint" }, nothing),
            button(t("explorer.add_games"), () => go("games"), { symbol: "open" }),
          ],
      exploration.left_out > 0 && this.#renderOmissions(exploration, node, signal),
    );
    this.#body.inert = false;
  }

  #renderOmissions({ left_out: count, left_out_games: records }, node, signal) {
    const rows = records.map((record) =>
      gameRow(record, { onclick: once(() => this.#open(record, node, signal)) }),
    );
    return el(
      "details",
      {},
      el("summary", { class: "faint" }, t("explorer.omitted", { count })),
      el("ul", { class: "rows", "aria-label": t("report.omitted_games") }, rows),
    );
  }

  #move({ move, games, black_wins: black, draws, white_wins: white }, node) {
    const finished = black + draws + white;
    const [first, second] = sidesOf(this.#table.game.variant);
    const parts = [first, "level", second].map((side) => {
      const count = { black, level: draws, white }[side];
      const share = count / finished;
      const part = el("span", { class: side }, share >= SMALLEST_LABEL && formatPercent(share));
      part.style.flexGrow = count;
      return part;
    });
    const label = t("explorer.move_summary", { move, count: games, black, draws, white });
    const onclick = once(() => this.#table.extend(node, [move]));
    return el(
      "button",
      { type: "button", title: label, "aria-label": label, onclick },
      el("strong", {}, move),
      el("span", {}, formatNumber(games)),
      el("span", { class: "shares" }, parts),
    );
  }

  async #open({ id }, node, signal) {
    const { sheet, ply } = await fetchSheet(id, signal, node.position.fen);
    if (sheet) showInAnalyse(sheet, { path: Array(ply ?? 0).fill(0), bottom: this.#table.board.bottom });
  }
}
