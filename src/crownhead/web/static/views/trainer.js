// The puzzle trainer, which serves puzzles at the solver's grade. In an exported site it is the whole Train view.

import { Stage } from "../board/stage.js";
import { fetchSheet } from "../collection/desk.js";
import { showInAnalyse } from "../collection/opening.js";
import { Sheet } from "../collection/sheet.js";
import { currentVariant, makeCurrent } from "../game/current.js";
import { rulesOf } from "../game/rules.js";
import { GameTree } from "../game/tree.js";
import { variantName } from "../game/words.js";
import { get, post, setup } from "../lib/api.js";
import { button, card, el, fill, once, row } from "../lib/dom.js";
import { select } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { clearNotice, notify, onRefusal, Refusal } from "../lib/notices.js";
import { go, keepForTab, read, tabState, write } from "../lib/store.js";
import {
  computeGrade,
  getPuzzleStatuses,
  GRADES,
  listNewUserPuzzles,
  selectNextPuzzle,
} from "../review/puzzle-scheduler.js";
import { exercise } from "../review/exercise.js";

/** @import { Attempt } from "../review/puzzle-scheduler.js" */
/** @typedef {import("../review/puzzle-scheduler.js").Puzzle & { source_game_id?: number | null }} Puzzle */

const NOTICE_SECONDS = 12;

/**
 * Returns the puzzles and the attempts. If the collection is unavailable, returns only the shipped puzzles.
 * @param {string} variant
 * @param {AbortSignal} signal
 */
async function fetchPuzzles(variant, signal) {
  const handleCollectionError = onRefusal((/** @type {Error} */ { message }) => {
    notify(t("trainer.not_kept", { cause: message }), NOTICE_SECONDS);
    return { puzzles: [], tries: [] };
  });
  /** @type {[Puzzle[], { puzzles: Puzzle[], tries: Attempt[] }]} */
  const [shippedPuzzles, { puzzles, tries: attempts }] = await Promise.all([
    get("puzzles", signal, { variant }),
    get("collection/puzzles", signal, { variant }).catch(handleCollectionError),
  ]);
  return { puzzles: [...puzzles, ...shippedPuzzles], tries: attempts };
}

/** @param {string} variant */
function createVariantSelect(variant) {
  const options = setup.variants.map((/** @type {string} */ name) => [name, variantName(name)]);
  /** @param {string} selectedVariant */
  function selectVariant(selectedVariant) {
    makeCurrent(selectedVariant);
    go("train");
  }
  return options.length > 1 && select(t("common.variant"), options, variant, selectVariant);
}

/** @param {string} variant @param {AbortSignal} signal @param {unknown[]} cards */
async function createEmptyView(variant, signal, cards) {
  const stage = new Stage();
  const game = new GameTree({ variant });
  stage.showVariant(variant);
  stage.orient(rulesOf(variant).first_mover);
  stage.show(await game.position(game.root, signal));
  const emptyMessage = el("p", {}, t("trainer.no_puzzles", { variant: t(`variant.title.${variant}`) }));
  const puzzleCard = card(el("h2", {}, t("print.puzzles")), emptyMessage, createVariantSelect(variant));
  return [stage.element, el("div", { class: "panel library" }, puzzleCard, cards)];
}

/**
 * Opens the game `id` in Analyse, at the position `fen`.
 * @param {number} id @param {any} puzzleGame @param {AbortSignal} signal
 */
async function openSourceGame(id, { fen, root }, signal) {
  const { sheet, ply } = await fetchSheet(id, signal, fen);
  if (!sheet) throw new Refusal(t("collection.missing"));
  showInAnalyse(sheet, { path: Array(ply ?? 0).fill(0), bottom: root.turn });
}

/**
 * All tabs share the current puzzle of each variant, through the browser's storage. Its note "train" stores `id`,
 * `grade`, `sourceGameId`, the first attempt as `tried`, and `isFinished`.
 * @param {AbortSignal} signal
 * @param {unknown[]} cards extra cards to display below the trainer
 * @param {EventTarget | null} puzzleEvents dispatches "made" when new puzzles have been added
 */
export async function trainer(signal, cards = [], puzzleEvents = null) {
  const variant = currentVariant();
  const storageName = `current-puzzle.${variant}`;
  const puzzleData = await fetchPuzzles(variant, signal);
  const { tries: attempts } = puzzleData;
  let { puzzles } = puzzleData;
  puzzleEvents?.addEventListener("made", offerNewPuzzles, { signal });
  if (!puzzles.length) return createEmptyView(variant, signal, cards);
  const problem = exercise(signal, {
    onnext: openNextPuzzle,
    onsolved: handleSolved,
    onmiss: () => recordAttempt(false),
    getExtraFindings: createSourceButton,
  });
  const title = el("h2");
  const countLabel = el("span", { class: "faint" });
  const originLabel = el("p", { class: "origin" });
  const offer = el("div", { class: "heading offer" });
  /** @type {string[]} */
  const skippedFens = [];
  let isServingUserPuzzles = false;
  /** @type {any} */
  let sheet;
  let sharedText = "";

  const readSharedState = () => read("localStorage", storageName);

  function writeSharedState() {
    write("localStorage", storageName, { game: sheet.game, notes: sheet.notes });
    sharedText = JSON.stringify(readSharedState());
  }

  /** @param {{ game: unknown, notes: object }} state */
  function openPuzzle(state) {
    sheet = new Sheet(/** @type {any} */ (state));
    sheet.addEventListener("change", writeSharedState);
    writeSharedState();
    problem.open(sheet);
    renderProgress();
  }

  function renderProgress() {
    const statuses = getPuzzleStatuses(attempts, Date.now());
    const solvedCount = [...statuses.values()].filter((status) => status.solved).length;
    const repeatCount = [...statuses.values()].filter((status) => status.needsRepetition).length;
    title.textContent = t("trainer.level", { grade: computeGrade(attempts), maximum: GRADES.length });
    const counts = [
      t("exercise.solved_count", { count: solvedCount }),
      repeatCount && t("trainer.repeat_count", { count: repeatCount }),
    ];
    countLabel.textContent = counts.filter(Boolean).join(" · ");
    const isNew = !statuses.has(sheet.game.fen);
    const originText = t(isNew ? "trainer.new_user_puzzle" : "trainer.user_puzzle");
    fill(originLabel, sheet.notes.train.id !== null && originText);
    const newCount = listNewUserPuzzles(puzzles, attempts).filter(
      ({ game }) => game.fen !== sheet.game.fen,
    ).length;
    const offerLabel = el("span", { class: "grow" }, t("trainer.new_count", { count: newCount }));
    fill(offer, newCount > 0 && [offerLabel, createSolveButton()]);
  }

  function createSolveButton() {
    const serveUserPuzzles = () => {
      isServingUserPuzzles = true;
      openNextPuzzle();
      document.querySelector(".panel")?.scrollTo(0, 0);
      scrollTo(0, 0);
    };
    return button(t("trainer.solve"), once(serveUserPuzzles));
  }

  function createSourceButton() {
    const { sourceGameId } = sheet.notes.train;
    const openGame = () => openSourceGame(sourceGameId, sheet.game, signal);
    return sourceGameId && button(t("trainer.open_game"), once(openGame));
  }

  async function offerNewPuzzles() {
    if (!puzzles.length) return go("train");
    const previousCount = puzzles.length;
    ({ puzzles } = await fetchPuzzles(variant, signal));
    renderProgress();
    const count = puzzles.length - previousCount;
    if (count <= 0) return;
    // The card that makes puzzles is below the trainer, which may be out of view.
    const solveButton = createSolveButton();
    solveButton.addEventListener("click", clearNotice);
    notify(t("trainer.new_count", { count }), NOTICE_SECONDS, solveButton);
  }

  function openNextPuzzle() {
    if (sheet && !sheet.notes.train.tried) skippedFens.push(sheet.game.fen);
    const options = {
      grade: tabState("puzzles.grade") ?? computeGrade(attempts),
      now: Date.now(),
      skippedFens,
    };
    const userPuzzles = isServingUserPuzzles ? listNewUserPuzzles(puzzles, attempts) : [];
    const puzzle =
      userPuzzles.find(({ game }) => !skippedFens.includes(game.fen)) ??
      selectNextPuzzle(puzzles, attempts, options);
    const { id, grade, game, source_game_id: sourceGameId } = puzzle;
    openPuzzle({ game, notes: { train: { id, grade, sourceGameId }, quiz: {} } });
  }

  /** @param {boolean} solved */
  function recordAttempt(solved) {
    const { id, grade, tried } = sheet.notes.train;
    if (tried) return;
    const attempt = { fen: sheet.game.fen, grade, solved, at: Date.now() };
    sheet.save({ train: { ...sheet.notes.train, tried: attempt } });
    attempts.push(attempt);
    renderProgress();
    post("collection/tried", { variant, id, ...attempt });
  }

  function handleSolved() {
    recordAttempt(true);
    sheet.save({ train: { ...sheet.notes.train, isFinished: true } });
    return sheet.notes.train.tried.solved ? "" : t("trainer.will_repeat");
  }

  const grades = [[null, t("trainer.own_level")], ...GRADES.map((grade) => [grade, String(grade)])];
  const gradeSelect = select(
    t("print.grade"),
    grades,
    tabState("puzzles.grade"),
    (/** @type {number?} */ grade) => {
      keepForTab("puzzles.grade", grade);
      isServingUserPuzzles = false;
      openNextPuzzle();
    },
  );
  const followOtherTabs = () => JSON.stringify(readSharedState()) !== sharedText && go("train");
  addEventListener("focus", followOtherTabs, { signal });
  // Earlier releases stored the puzzle for each tab. A new tab does not open a puzzle that is already finished.
  const state = readSharedState() ?? tabState("open.train")?.fresh;
  const isNewTab = !tabState("puzzles.opened");
  keepForTab("puzzles.opened", true);
  if (state?.game.variant === variant && !(isNewTab && state.notes.train.isFinished)) openPuzzle(state);
  else openNextPuzzle();
  return problem.layout(
    card(
      el("div", { class: "heading" }, title, countLabel),
      originLabel,
      problem.about,
      offer,
      row(gradeSelect, createVariantSelect(variant)),
    ),
    card(problem.moves, row(problem.tools)),
    cards,
  );
}
