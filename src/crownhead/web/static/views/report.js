// The player report: results by opening, departures from known moves, and the worst mistakes.

import { createPreview } from "../board/preview.js";
import { allSaved, show } from "../collection/desk.js";
import { sheetById, showInAnalyse } from "../collection/opening.js";
import { fetchPlayers, playerBox } from "../collection/players.js";
import { Sheet } from "../collection/sheet.js";
import { currentVariant } from "../game/current.js";
import { exploreGamesOf } from "../game/explorer.js";
import { GameTree } from "../game/tree.js";
import { capitalised, pairing, variantName } from "../game/words.js";
import { get } from "../lib/api.js";
import { button, card, el, fill, once } from "../lib/dom.js";
import { select } from "../lib/forms.js";
import { formatMessage, formatNumber, formatPercent, t } from "../lib/i18n.js";
import { onRefusal } from "../lib/notices.js";
import { go, keepForTab, tabState } from "../lib/store.js";
import { latest } from "../lib/tasks.js";
import { judgeGame } from "../review/judging.js";

/** @typedef {Record<string, any>} Row the response of `collection/report`, or one of its rows */

const INITIAL_OPENING_COUNT = 6; // per color; a button shows the rest
const MAX_LISTED_PLAYERS = 12;
/** @type {Record<string, string>} */
const MARKS = { inaccuracy: "?!", mistake: "?", losing: "??" };
const RESULT_HEADINGS = [
  t("view.games"),
  t("report.won"),
  t("report.drawn"),
  t("report.lost"),
  t("report.score"),
];

/** @param {Row} row */
const formatResults = ({ games, wins, draws, losses, score }) => [
  ...[games, wins, draws, losses].map((count) => formatNumber(count)),
  score === null ? "–" : formatPercent(score),
];
const formatMove = (/** @type {Row} */ { label, move }) => `${label.replace("...", "…")} ${move}`;
const formatPoints = (/** @type {number} */ points) =>
  formatNumber(points, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const getPhaseKey = (/** @type {string} */ phase) => phase.replace(" ", "_");
const getMainLinePath = (/** @type {number} */ plyCount) => Array(plyCount).fill(0);

/**
 * Returns a table in which the first cell of each row is a header.
 * @param {string[]} headings
 * @param {unknown[][]} rows
 */
function createTable(headings, rows) {
  const createRow = (/** @type {unknown[]} */ [first, ...rest]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, first),
      rest.map((content) => el("td", {}, content)),
    );
  const top = headings.map((text) => el("th", { scope: "col" }, text));
  return el("table", { class: "figures" }, el("tr", {}, top), rows.map(createRow));
}

/** @param {string} title @param {string} detail @param {string} valueText @param {object} attributes */
function createListItem(title, detail, valueText, attributes) {
  const text = el(
    "span",
    { class: "text" },
    el("strong", {}, title),
    el("small", { class: "faint" }, detail),
  );
  return el("li", {}, el("button", { type: "button", class: "game", ...attributes }, text, valueText));
}

/** @param {string} title @param {...unknown} content */
const createSection = (title, ...content) =>
  el("section", { class: "card", "aria-label": title }, el("h2", {}, title), content);

/** @param {AbortSignal} signal */
export function createReportView(signal) {
  const state = { player: "", variant: null, ...tabState("report") };
  const preview = createPreview(signal);
  const renewSignal = latest(signal);
  const header = el("div", { class: "stack" });
  const body = el("div", { class: "sections" });

  /** @param {object} changes */
  async function renderReport(changes = {}) {
    keepForTab("report", Object.assign(state, changes));
    const signal = renewSignal();
    fill(header, el("p", { class: "faint" }, t("report.loading")));
    fill(body);
    await allSaved();
    if (!state.player) return renderPlayerList(signal);
    const showError = onRefusal((/** @type {Error} */ { message }) => {
      fill(header, el("p", { class: "problem", role: "alert" }, capitalised(message)));
    });
    const report = await get("collection/report", signal, state).catch(showError);
    if (!report) return;
    preview.showPosition({ variant: report.variant });
    fill(header, createSummary(report));
    fill(
      body,
      createMistakesSection(report, signal),
      createDeparturesSection(report),
      createOpeningSections(report),
    );
  }

  /** @param {AbortSignal} signal */
  async function renderPlayerList(signal) {
    const players = (await fetchPlayers(signal)).slice(0, MAX_LISTED_PLAYERS);
    const selectPlayer = (/** @type {string} */ player) => {
      keepForTab("report", { player });
      go("games/report");
    };
    const rows = players.map(({ name, games }) =>
      createListItem(name, "", t("common.game_count", { count: games }), {
        onclick: once(() => selectPlayer(name)),
      }),
    );
    const emptyMessage = t("report.no_players");
    fill(
      header,
      el("p", { class: "faint" }, rows.length ? t("report.choose_player") : emptyMessage),
      el("ul", { class: "rows", "aria-label": t("report.players") }, rows),
    );
  }

  /** @param {Row} report */
  function createSummary(report) {
    const variants = Object.entries(report.variants).map(([name, games]) => [
      name,
      `${variantName(name)} (${games})`,
    ]);
    const colors = report.colors.map((/** @type {Row} */ row) => [
      t(`common.as_color.${row.color}`),
      ...formatResults(row),
    ]);
    const omissions = report.omissions.map(
      (/** @type {Row} */ { id, black, white, reason }, /** @type {number} */ index) =>
        createListItem(
          pairing({ black, white }, report.variant, "–"),
          capitalised(formatMessage(report.omission_messages[index], reason)),
          "",
          {
            onclick: once(async () => showInAnalyse(await sheetById(id, signal), {})),
          },
        ),
    );
    return [
      el("strong", { class: "names" }, report.names.join(" / ")),
      variants.length > 1 &&
        select(t("common.variant"), variants, report.variant, (/** @type {string} */ variant) =>
          renderReport({ variant }),
        ),
      createTable(["", ...RESULT_HEADINGS], [...colors, [t("report.total"), ...formatResults(report)]]),
      report.similar_names.length > 0 &&
        el(
          "small",
          { class: "faint" },
          t("report.similar_names", { names: report.similar_names.join(" / ") }),
        ),
      report.left_out > 0 &&
        el(
          "details",
          {},
          el("summary", { class: "faint" }, t("report.omitted", { count: report.left_out })),
          el("ul", { class: "rows", "aria-label": t("report.omitted_games") }, omissions),
        ),
    ];
  }

  /** @param {Row} report */
  function createOpeningSections({ player, variant, colors, openings }) {
    const createRow = (/** @type {Row} */ row) => {
      const openInExplorer = () => {
        exploreGamesOf(player, row.color);
        const game = GameTree.fromLine({ variant, moves: row.moves }, {}).toJSON();
        showInAnalyse(new Sheet({ game }), { bottom: row.color });
      };
      const hoverHandlers = preview.getHoverHandlers({ variant, moves: row.moves, bottom: row.color });
      return [
        el("button", { type: "button", onclick: once(openInExplorer), ...hoverHandlers }, row.opening),
        ...formatResults(row),
      ];
    };
    return colors.map((/** @type {Row} */ { color }) => {
      const rows = openings.filter((/** @type {Row} */ row) => row.color === color).map(createRow);
      const container = el("div", { class: "stack" });
      const renderRows = (/** @type {number} */ count) =>
        fill(
          container,
          createTable(["", ...RESULT_HEADINGS], rows.slice(0, count)),
          count < rows.length &&
            button(t("report.all_openings", { count: rows.length }), () => renderRows(rows.length)),
        );
      return createSection(t(`report.openings.${color}`), renderRows(INITIAL_OPENING_COUNT));
    });
  }

  /** @param {Row} report */
  function createDeparturesSection({ variant, exits, departures }) {
    if (exits.median_move === null) return null;
    const description = t("report.departures_summary", {
      move: exits.median_move,
      count: exits.player,
      opponent: exits.opponent,
      exhausted: exits.ran_out,
    });
    const rows = departures.map((/** @type {Row} */ row) => {
      const { color: bottom, fen, known, move } = row;
      const openGame = async () => {
        exploreGamesOf("", null);
        showInAnalyse(await sheetById(row.ids[0], signal), {
          path: getMainLinePath(row.moves.length),
          bottom,
        });
      };
      const arrows = Object.fromEntries([
        ...known.map((/** @type {string} */ knownMove) => [knownMove, "other"]),
        [move, "bad"],
      ]);
      return createListItem(
        t(`report.departure.${bottom}`, { move: formatMove(row), opening: row.opening }),
        t("report.departure_results", { ...row, known: known.join(", ") }),
        t("common.game_count", { count: row.games }),
        { onclick: once(openGame), ...preview.getHoverHandlers({ variant, fen, bottom, arrows }) },
      );
    });
    return createSection(
      t("report.departures"),
      el("p", { class: "faint" }, description),
      el("ul", { class: "rows" }, rows),
    );
  }

  /** @param {Row} report @param {AbortSignal} signal */
  function createMistakesSection(report, signal) {
    const { variant, reviewed, unreviewed, worst_phase: worstPhase } = report;
    const phases = report.phases.map((/** @type {Row} */ row) => [
      t(`report.phase.${getPhaseKey(row.phase)}`),
      ...[row.moves, row.inaccuracies, row.mistakes, row.losing].map((count) => formatNumber(count)),
      formatPoints(row.lost),
    ]);
    const rows = report.faults.map((/** @type {Row} */ fault) => {
      const { color: bottom, fen, move, best } = fault;
      const openGame = async () =>
        show("review", await sheetById(fault.id, signal), { path: getMainLinePath(fault.ply + 1), bottom });
      return createListItem(
        t("report.fault", {
          move: formatMove(fault) + MARKS[fault.verdict],
          opponent: fault.opponent || "?",
        }),
        t(`report.better_move.${getPhaseKey(fault.phase)}`, { best }),
        `−${formatPoints(fault.loss)}`,
        {
          onclick: once(openGame),
          ...preview.getHoverHandlers({ variant, fen, bottom, arrows: { [move]: "bad", [best]: "best" } }),
        },
      );
    });
    const description = t("report.reviewed", { reviewed, count: report.games });
    return createSection(
      t("report.faults"),
      el(
        "p",
        { class: "faint" },
        description,
        worstPhase && [" ", t(`report.worst_phase.${getPhaseKey(worstPhase)}`)],
      ),
      unreviewed.length > 0 && createReviewControls(unreviewed, signal),
      reviewed > 0 && createTable(["", t("report.moves"), "?!", "?", "??", t("report.points_lost")], phases),
      el("ul", { class: "rows", "aria-label": t("report.costliest_faults") }, rows),
    );
  }

  /**
   * Returns the button that reviews the games `ids`. Each review is saved as it finishes, so stopping loses none.
   * @param {number[]} ids
   * @param {AbortSignal} signal
   */
  function createReviewControls(ids, signal) {
    const container = el("div", { class: "heading" });
    async function reviewGames() {
      const progress = el("progress", { value: 0, max: ids.length, "aria-label": t("report.reviewing") });
      fill(container, progress, button(t("common.stop"), once(renderReport)));
      try {
        for (const [index, id] of ids.entries()) {
          const sheet = await sheetById(id, signal);
          const updateProgress = (/** @type {number} */ fraction) => (progress.value = index + fraction);
          sheet.save({ review: await judgeGame(sheet.game, 0, signal, updateProgress) });
          await sheet.kept();
        }
      } finally {
        if (!signal.aborted) renderReport();
      }
    }
    const options = { symbol: "chart", primary: true };
    return fill(
      container,
      button(t("report.review_games", { count: ids.length }), once(reviewGames), options),
    );
  }

  preview.showPosition({ variant: currentVariant() });
  renderReport();
  const playerInput = playerBox(state.player, t("report.name_placeholder"), (player) =>
    renderReport({ player, variant: null }),
  );
  const top = card(el("h2", {}, t("report.title")), playerInput, header);
  return [preview.element, el("div", { class: "panel library coach" }, top, body)];
}
