// An interactive problem. The user plays the side that must win or draw, and the engine defends.

import { showInAnalyse } from "../collection/opening.js";
import { Sheet } from "../collection/sheet.js";
import { Table } from "../game/table.js";
import { GameTree, indicesOf, moverOf, pathTo } from "../game/tree.js";
import { opponent } from "../game/words.js";
import { button, el, fill, once } from "../lib/dom.js";
import { formatMessage, t } from "../lib/i18n.js";
import { latest, sleep } from "../lib/tasks.js";
import { createPuzzleShareButton } from "../share/share-dialog.js";
import { createEvaluator } from "./attempt-evaluators.js";
import { fetchPreviousMove } from "./previous-move.js";

/** @import { AttemptEvaluator, Task } from "./attempt-evaluators.js" */

export const WRONG_MOVE_MS = 700; // how long a wrong move is displayed before it is undone
const PAUSE_MS = 350; // before the opponent's move, so that the position or the tick can be seen
const MAX_ANSWER_PLIES = 8; // the maximum length of a displayed solution

/** @type {(label: string, symbol: string, onclick: (event: any) => unknown) => HTMLButtonElement} */
const createToolButton = (label, symbol, onclick) => button(label, onclick, /** @type {any} */ ({ symbol }));

/** @param {string[]} texts */
const createParagraphs = (texts) => texts.filter(Boolean).map((text) => el("p", { class: "faint" }, text));

/**
 * Creates the exercise. The sheet's note "quiz" stores the attempt: `moves`; `excused`, the moves up to a mistake
 * after which the user continued; and `shown`, which is true once a hint or the answer was displayed.
 * @param {AbortSignal} signal
 * @param {object} hooks
 * @param {() => unknown} hooks.onnext
 * @param {(isUnaided: boolean) => string | void} hooks.onsolved may return a message to display
 * @param {() => void} [hooks.onmiss] called after a wrong move, a hint or the answer
 * @param {() => unknown} [hooks.getExtraFindings] returns elements to display with the solution
 */
export function exercise(signal, { onnext, onsolved, onmiss, getExtraFindings }) {
  /** @type {any} */
  const table = new Table(signal, handlePosition);
  const renewFindingsSignal = latest(signal);
  const goalLabel = el("strong");
  const description = el("div", { class: "stack" });
  const findings = el("div", { class: "stack findings" });
  const buttons = {
    hint: createToolButton(t("action.hint"), "hint", () => table.hint(getHint)),
    answer: createToolButton(t("exercise.answer"), "search", () => table.hint(getAnswer)),
    takeBack: createToolButton(t("exercise.take_back"), "undo", once(undoLastMove)),
    playOn: createToolButton(
      t("action.play_on"),
      "play",
      () => saveAttempt({ excused: formatMoves() }) ?? table.refresh(),
    ),
    next: createToolButton(t("exercise.next"), "next", once(onnext)),
  };
  /** @type {any} */
  let sheet;
  /** @type {AttemptEvaluator} */
  let evaluator;
  /** @type {Task | null} */
  let task = null;
  let wrongMoveMessage = "";
  let isSolved = false;
  /** @type {number[]} the squares of the move that led to the problem */
  let previousRoute = [];

  /** @param {object} changes */
  const saveAttempt = (changes) => sheet.save({ quiz: { ...sheet.notes.quiz, ...changes } });
  const getPosition = () => table.game.line(table.node);
  const formatMoves = () => getPosition().moves.join(" ");
  const findLastSolverMove = () => pathTo(table.node).findLast((node) => moverOf(node) === task?.color);

  /** @param {unknown} problem a sheet */
  function openProblem(problem) {
    sheet = problem;
    const { fen, variant } = sheet.game;
    evaluator = createEvaluator(sheet.game, sheet.id);
    task = null;
    wrongMoveMessage = "";
    goalLabel.textContent = "";
    isSolved = false;
    fill(description);
    fill(findings);
    renewFindingsSignal();
    disableMoveButtons();
    table.say("");
    const game = GameTree.fromLine({ fen, variant, moves: sheet.notes.quiz?.moves ?? [] });
    previousRoute = [];
    table.load(game, game.end(), { introduce: game.root.children.length ? null : playPreviousMove });
  }

  /** @param {any} position @param {AbortSignal} signal */
  async function playPreviousMove({ pieces, turn }, signal) {
    const previous = await fetchPreviousMove(sheet.game, pieces, signal);
    if (!previous) return;
    previousRoute = previous.move.route;
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    table.stage.orient(turn);
    table.preview(previous.position);
    await sleep(PAUSE_MS, signal);
    await table.board.animate(previous.move, signal);
  }

  function disableMoveButtons() {
    for (const moveButton of [buttons.hint, buttons.answer, buttons.takeBack]) moveButton.disabled = true;
    buttons.playOn.hidden = true;
    buttons.next.classList.remove("primary");
  }

  /** Ticks the solver's correct moves in the list, and marks the last move on the board. @param {string} state */
  function markSolverMoves(state) {
    const { node, position } = table;
    const isCorrect = ["open", "solved"].includes(state);
    const isSolverMove = node.parent && moverOf(node) === task?.color;
    if (isSolverMove)
      table.board.mark({ [isCorrect ? "correct" : "incorrect"]: position.last_move.route.slice(-1) });
    if (!isCorrect) return;
    for (const step of evaluator.isStored ? pathTo(node) : pathTo(node).slice(-1))
      if (moverOf(step) === task?.color) step.judgement = { verdict: "correct" };
    table.drawList();
  }

  /** @param {AbortSignal} signal */
  async function loadTask(signal) {
    const { task, labels, advice } = await evaluator.getTask(signal);
    signal.throwIfAborted();
    const { turn } = table.game.root;
    const goal = `${task.color === turn ? "" : "opponent_"}${task.win ? "win" : "draw"}`;
    goalLabel.textContent = t(`exercise.goal.${goal}.${turn}`);
    const note = formatMessage(task.note_message, task.note);
    fill(description, createParagraphs(labels), note && el("p", { class: "advice" }, note), advice);
    table.stage.orient(task.color);
    table.stage.name({ [task.color]: t("player.you"), [opponent(task.color)]: "Crownhead" });
    return task;
  }

  /** @param {any} position @param {AbortSignal} signal */
  async function handlePosition({ turn, outcome, legal_moves: legalMoves }, signal) {
    const { node } = table;
    disableMoveButtons();
    if (!node.parent) table.board.mark({ last: previousRoute });
    table.say(t("play.thinking", { name: "Crownhead" }), "busy");
    task ??= await loadTask(signal);
    buttons.takeBack.disabled = !findLastSolverMove();
    if (turn !== task.color && !table.atEnd) return table.say(t("exercise.earlier_position"));
    node.attemptVerdict ??= await evaluator.evaluateAttempt(getPosition(), task, signal);
    const { state, message } = node.attemptVerdict;
    markSolverMoves(state);
    const praise = findLastSolverMove()?.judgement ? t("exercise.correct") : "";
    if (state === "solved") {
      handleSolved(message);
    } else if (state === "wrong") {
      onmiss?.();
      table.say((wrongMoveMessage = `${message} ${t("exercise.try_again")}`), "bad");
      await sleep(WRONG_MOVE_MS, signal);
      undoLastMove();
    } else if (outcome) {
      table.say(`${message} ${t("exercise.take_back_and_retry")}`, "bad");
    } else if (turn === task.color) {
      const isBad = wrongMoveMessage || state === "astray";
      const sentences = [!isBad && praise, t("play.your_move"), message];
      table.say(wrongMoveMessage || sentences.filter(Boolean).join(" "), isBad ? "bad" : praise && "good");
      buttons.hint.disabled = buttons.answer.disabled = false;
      table.allowMove((/** @type {string} */ move) => {
        node.children = [];
        wrongMoveMessage = "";
        table.play(move, { animate: false });
      });
    } else if (state === "slip" && sheet.notes.quiz.excused !== formatMoves()) {
      table.say(`${message} ${t("exercise.take_back_or_play_on")}`, "bad");
      buttons.playOn.hidden = false;
    } else {
      if (praise) table.say(praise, "good");
      const [{ line }] = await Promise.all([
        evaluator.findAnswer(getPosition(), legalMoves, [], signal),
        praise && sleep(PAUSE_MS, signal),
      ]);
      table.play(line[0]);
    }
  }

  /** @param {string} reason */
  function handleSolved(reason) {
    const { shown } = sheet.notes.quiz;
    isSolved = true;
    const remark = onsolved(!shown) || (shown && t("exercise.restart_for_credit"));
    table.say(remark ? `${reason} ${remark}` : `${t("exercise.solved")} ${reason}`, "good");
    buttons.next.classList.add("primary");
    showFindings();
  }

  /** The findings reveal the key move, so they are shown only with the answer or after the problem is solved. */
  async function showFindings() {
    if (findings.childElementCount) return;
    fill(
      findings,
      createParagraphs(await evaluator.getFindings(renewFindingsSignal())),
      getExtraFindings?.(),
    );
  }

  function recordHelp() {
    saveAttempt({ shown: true });
    onmiss?.();
  }

  /** @param {{ through: number[] }} partialMove @param {AbortSignal} signal */
  async function getHint({ through }, signal) {
    const { line, proven } = await evaluator.findAnswer(
      getPosition(),
      table.position.legal_moves,
      through,
      signal,
    );
    recordHelp();
    const [move] = line;
    return { line, move, advice: t(proven ? "exercise.play" : "exercise.try", { move }), isPieceOnly: true };
  }

  /** @param {{ through: number[] }} partialMove @param {AbortSignal} signal */
  async function getAnswer(partialMove, signal) {
    const { line, move, advice } = await getHint(partialMove, signal);
    showFindings();
    const lineText = t("exercise.line", { moves: line.slice(0, MAX_ANSWER_PLIES).join(", ") });
    return { move, advice: `${advice} ${lineText}` };
  }

  function undoLastMove() {
    table.game.remove(findLastSolverMove());
    saveAttempt({ moves: table.game.line().moves, excused: null });
    table.load(table.game);
  }

  function restartProblem() {
    saveAttempt({ moves: [], excused: null, shown: false });
    openProblem(sheet);
  }

  function openInAnalyse() {
    // The engine's lines reveal the solution, as a hint does.
    if (!isSolved) recordHelp();
    showInAnalyse(new Sheet(/** @type {any} */ ({ game: table.game.toJSON() })), {
      path: indicesOf(table.node),
      bottom: table.board.bottom,
    });
  }

  table.onchange = () => saveAttempt({ moves: table.game.line().moves });
  table.status.firstChild.prepend(goalLabel);
  return {
    open: openProblem,
    /** The problem's description. `moves` is the move list, and `tools` are the buttons below it. */
    about: [description, findings],
    moves: table.list.element,
    tools: [
      createToolButton(t("exercise.restart"), "first", restartProblem),
      createToolButton(t("action.analyse"), "search", openInAnalyse),
      createPuzzleShareButton(() => sheet.game),
    ],
    /** @param {unknown[]} cards */
    layout: (...cards) => table.layout(Object.values(buttons), ...cards),
  };
}
