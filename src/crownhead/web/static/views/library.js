// Games: the collection, as a list to search, open, import into and export.

import { Stage } from "../board/stage.js";
import { allSaved, close } from "../collection/desk.js";
import {
  importGames,
  listButton,
  NOTICE_SECONDS,
  pastedName,
  readOrAsk,
  remedies,
  summaryOf,
  variantChoice,
} from "../collection/importing.js";
import { gameRow } from "../collection/list.js";
import { sheetById, showInAnalyse, showInReview, showQuiz, showRecord } from "../collection/opening.js";
import { createPatternBanner, createPatternQuery } from "../collection/pattern-filter.js";
import { askToPrint } from "../collection/printing.js";
import { bringFile } from "../game/bringing.js";
import { currentVariant } from "../game/current.js";
import { saveAs } from "../game/exchange.js";
import { rulesOf } from "../game/rules.js";
import { translateStoredText } from "../game/stored-text.js";
import { GameTree } from "../game/tree.js";
import { playersOf } from "../game/words.js";
import { fetchBlob, get, post } from "../lib/api.js";
import { button, card, el, fill, iconButton, once, row } from "../lib/dom.js";
import { dialog, filePicker, select } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { clearNotice, notify, notifyInNextView, onRefusal } from "../lib/notices.js";
import { go, keepForTab, tabState } from "../lib/store.js";
import { latest, sleep } from "../lib/tasks.js";
import { requestPersistentStorage } from "../site/persistence.js";
import { isSite } from "../site/place.js";

const PAGE = 100;
const SETTLE_MS = 120; // of typing or pointing, before the server is asked
const EVICTION_WARNING = t("games.eviction_warning");
const SHELVES = [
  [{}, t("games.filter.all")],
  [{ kind: "played" }, t("games.filter.played")],
  [{ kind: "watched" }, t("games.filter.watched")],
  [{ kind: "analysed" }, t("games.filter.analysed")],
  [{ kind: "imported" }, t("games.filter.imported")],
  [{ deleted: true }, t("games.filter.deleted")],
];

/** The node at which a game first matches the pattern, if the list has one. */
const locateMatch = ({ ply }) => (ply == null ? {} : { path: Array(ply).fill(0) });

/** With `toReview`, pressing a game reviews it. */
export function library(signal, { toReview = false } = {}) {
  const state = { shelf: {}, search: "", offset: 0, scroll: 0, ...tabState("games") };
  const stage = new Stage();
  const [restartPreview, restartListing] = [latest(signal), latest(signal)];
  const [shelves, actions] = [el("div"), el("div", { class: "toolbar" })];
  const [footer, report] = [el("div", { class: "heading" }), el("div", { class: "report", role: "status" })];
  const list = el("ul", {
    class: "games rows",
    "aria-label": t("view.games"),
    onscroll: () => keep({ scroll: list.scrollTop }),
  });
  const search = el("input", {
    type: "search",
    value: state.search,
    "aria-label": t("games.search"),
    placeholder: t("games.search_placeholder"),
    oninput: () => change({ search: search.value }, SETTLE_MS),
  });
  const picker = filePicker(t("import.title"), (file) => bringChosen(file), { primary: true });
  const filter = () => ({ ...state.shelf, search: state.search, ...createPatternQuery(state.pattern) });
  const patternBanner = createPatternBanner(() => change({ pattern: null }));
  const keep = (changes) => keepForTab("games", Object.assign(state, changes));

  function change(changes, delay) {
    keep({ offset: 0, scroll: 0, ...changes });
    return draw(delay);
  }

  async function preview(record) {
    const signal = restartPreview();
    if (record) await sleep(SETTLE_MS, signal);
    const opened =
      record && (await get("collection/open", signal, { id: record.id }).catch(onRefusal(() => null)));
    const game = new GameTree(opened?.game ?? { variant: currentVariant() });
    const defaultNode = game.fen ? game.root : game.end();
    const node = record?.ply == null ? defaultNode : game.nodeAt(locateMatch(record));
    const position = await game.position(node, signal);
    stage.showVariant(game.variant);
    stage.orient(rulesOf(game.variant).first_mover);
    stage.show(position);
    stage.name(playersOf(game));
  }

  const review = async ({ id }) => showInReview(await sheetById(id, signal));
  const analyse = async (record) => showInAnalyse(await sheetById(record.id, signal), locateMatch(record));

  function open(record) {
    if (toReview && record.plies) return review(record);
    return record.ply == null ? showRecord(record, state.shelf.source ?? null, signal) : analyse(record);
  }

  const bringChosen = (file) =>
    readOrAsk({ variant: currentVariant() }, (terms) => bring(file.name, file, terms), file);

  async function bring(name, blob, terms) {
    fill(
      report,
      el("p", {}, t("import.reading", { name })),
      el("progress", { "aria-label": t("import.progress_label") }),
    );
    const outcome = await importGames(name, blob, terms).finally(() => fill(report));
    // The buttons may outlive this view, in a notice.
    const again = (changed) =>
      signal.aborted ? bringFile(name, blob, changed, null) : bring(name, blob, changed);
    const buttons = () => remedies(outcome, terms, again);
    if (signal.aborted)
      return notify(`${name}: ${summaryOf(outcome)}`, null, [listButton(outcome), buttons()]);
    const { source, problems, differences, added, duplicates } = outcome;
    const more = [...problems.slice(1), ...differences.slice(1)].map((text) =>
      el("p", { class: "problem" }, text),
    );
    fill(
      report,
      el("p", {}, summaryOf(outcome)),
      more.length > 0 && el("details", {}, el("summary", {}, t("games.more_faults")), more),
      row(buttons()),
    );
    search.value = "";
    await change({ shelf: { source }, search: "", pattern: null });
    if (added + duplicates > 1 || problems.length || differences.length) return;
    const { record } = await get("collection/open", signal, { id: outcome.first });
    if (!record.plies) return;
    await open(record);
    notifyInNextView(summaryOf(outcome), NOTICE_SECONDS, buttons());
  }

  function paste() {
    const terms = { variant: currentVariant() };
    const text = el("textarea", { rows: 8, required: true, "aria-label": "PDN" });
    const fields = [text, variantChoice(terms)];
    dialog(t("games.paste_title"), fields, t("games.add"), () =>
      bring(pastedName(), new Blob([text.value]), terms),
    );
  }

  async function setDeleted(which, deleted) {
    const ids = await post("collection/delete", { ...which, deleted }, signal);
    const undo = button(t("common.undo"), () => setDeleted({ ids }, false));
    if (deleted) {
      close(ids);
      notify(t("games.moved_to_deleted", { count: ids.length }), 12, undo);
    } else clearNotice();
    await draw();
  }

  function confirmDeletion(total) {
    const [title, warning, act] = state.shelf.deleted
      ? [
          t("games.purge_title"),
          t("games.purge_warning"),
          () => post("collection/purge", {}).then(() => draw()),
        ]
      : [
          t("games.delete_title", { count: total }),
          t("games.delete_warning"),
          () => setDeleted({ filter: filter() }, true),
        ];
    dialog(title, el("p", {}, warning), t("games.delete"), act);
  }

  async function exportGames(gameFilter) {
    const name = gameFilter.source?.replace(/\.\w+$/, "") ?? t("games.file_name");
    saveAs(
      `${name} ${new Date().toLocaleDateString("sv")}.pdn`,
      await fetchBlob("collection/export", signal, gameFilter),
    );
  }

  /** The warning also shows while the browser's permission prompt is unanswered. */
  function createEvictionWarning() {
    const exportButton = button(
      t("games.export_all"),
      once(() => exportGames({})),
      { symbol: "save" },
    );
    const warning = el(
      "div",
      { class: "eviction", role: "note" },
      el("p", {}, EVICTION_WARNING),
      exportButton,
    );
    requestPersistentStorage().then((isPersistent) => isPersistent && warning.remove());
    return warning;
  }

  function rowOf(record, index) {
    const actions = record.deleted
      ? iconButton(
          t("games.restore"),
          "undo",
          once(() => setDeleted({ ids: [record.id] }, false)),
        )
      : [
          !toReview &&
            record.plies > 0 &&
            iconButton(
              t("action.review"),
              "chart",
              once(() => review(record)),
            ),
          !record.plies &&
            record.kind === "imported" &&
            iconButton(
              t("action.analyse"),
              "search",
              once(() => analyse(record)),
            ),
          iconButton(
            t("games.delete"),
            "remove",
            once(() => setDeleted({ ids: [record.id] }, true)),
          ),
        ];
    const point = () => preview(record);
    const onclick = record.deleted ? () => notify(t("games.restore_first"), 4) : once(() => open(record));
    return gameRow(
      record,
      { onclick, onfocus: point, onmouseenter: point },
      { number: state.offset + index + 1, actions },
    );
  }

  async function draw(delay = 0) {
    const signal = restartListing();
    patternBanner.hidden = !state.pattern;
    await Promise.all([sleep(delay, signal), allSaved()]);
    const [{ total, games }, sources, deletedSources] = await Promise.all([
      get("collection/games", signal, { ...filter(), offset: state.offset, limit: PAGE }),
      get("collection/sources", signal),
      get("collection/sources", signal, { deleted: true }),
    ]);
    const source = !state.shelf.deleted && sources.find(({ name }) => name === state.shelf.source);
    const options = [
      ...SHELVES,
      ...sources.map(({ name }) => [{ source: name }, translateStoredText(name)]),
      ...deletedSources.map(({ name }) => [
        { source: name, deleted: true },
        t("games.filter.deleted_from", { name: translateStoredText(name) }),
      ]),
    ];
    const [current] = options.find(([shelf]) => JSON.stringify(shelf) === JSON.stringify(state.shelf)) ?? [];
    if (!current) return change({ shelf: {} });
    if (total && !games.length) return change({});
    fill(
      shelves,
      select(t("games.filter"), options, current, (shelf) => change({ shelf })),
    );
    const isEmpty = !state.search && !state.pattern && current === SHELVES[0][0];
    const nothing =
      isEmpty && isSite ? t("games.empty_on_site") : isEmpty ? t("games.empty") : t("games.no_match");
    const { scroll } = state;
    fill(list, games.map(rowOf), !total && el("li", { class: "note faint" }, nothing));
    drawPages(total);
    drawActions(total, source);
    list.scrollTop = scroll;
  }

  function drawPages(total) {
    const { offset } = state;
    const turn = (label, symbol, to) =>
      Object.assign(
        iconButton(label, symbol, () => change({ offset: to })),
        { disabled: to < 0 || to >= total },
      );
    const range = { first: offset + 1, last: Math.min(offset + PAGE, total), count: total };
    const pages = total > PAGE && [
      turn(t("games.previous_page"), "previous", offset - PAGE),
      turn(t("games.next_page"), "next", offset + PAGE),
    ];
    fill(
      footer,
      el("span", { class: "faint grow" }, t(total > PAGE ? "games.page_range" : "common.game_count", range)),
      pages,
    );
  }

  function drawActions(total, source) {
    const { problems = 0, name } = source || {};
    fill(
      actions,
      picker,
      button(t("games.paste"), paste, { symbol: "copy" }),
      !isSite &&
        !toReview &&
        button(t("pattern.open_editor"), () => go("games/pattern"), { symbol: "search" }),
      total > 0 &&
        button(
          t("export.title"),
          once(() => exportGames(filter())),
          { symbol: "save" },
        ),
      total > 0 &&
        state.shelf.deleted &&
        button(
          t("games.restore_all"),
          once(() => setDeleted({ filter: filter() }, false)),
          { symbol: "undo" },
        ),
      total > 0 &&
        !(state.shelf.deleted && state.shelf.source) &&
        button(state.shelf.deleted ? t("games.purge") : t("games.delete_all"), () => confirmDeletion(total), {
          symbol: "remove",
        }),
      problems > 0 &&
        button(
          t("games.quiz", { count: problems }),
          once(() => showQuiz(name, null, signal)),
          { symbol: "hint" },
        ),
      problems > 0 &&
        button(t("check.open"), () => keepForTab("games/check", name) ?? go("games/check"), {
          symbol: "check",
        }),
      !isSite &&
        (problems > 0
          ? button(t("action.print"), () => askToPrint(name, problems), { symbol: "print" })
          : button(t("games.print_puzzles"), () => askToPrint(), { symbol: "print" })),
    );
  }

  function ondrop(event) {
    const [dropped] = event.dataTransfer.files;
    if (!dropped) return;
    event.preventDefault();
    bringChosen(dropped);
  }

  document.addEventListener("dragover", (event) => event.preventDefault(), { signal });
  document.addEventListener("drop", ondrop, { signal });
  drawActions(0);
  draw();
  preview(null);
  const heading = el(
    "div",
    { class: "heading" },
    el("h2", {}, toReview ? t("games.review_title") : t("games.title")),
    !isSite && button(t("report.title"), () => go("games/report"), { symbol: "chart" }),
  );
  const panel = card(
    heading,
    isSite && createEvictionWarning(),
    actions,
    report,
    el("div", { class: "row filters" }, search, shelves),
    patternBanner,
    list,
    footer,
  );
  return [stage.element, el("div", { class: "panel library" }, panel)];
}
