// Play against the engine, or against another person at the same board.

import { follow, sheetOrBlank, show } from "../collection/desk.js";
import { showInReview } from "../collection/opening.js";
import { isAttendance } from "../game/attendance.js";
import { Clocks } from "../game/clocks.js";
import { endGame, hasResult, reopen, winnerOf } from "../game/endings.js";
import { onwardButtons } from "../game/exchange.js";
import { askForGame, createRematch, firstGame } from "../game/newgame.js";
import { asking } from "../game/start.js";
import { Table } from "../game/table.js";
import { moverOf, pathTo, turnAt } from "../game/tree.js";
import { capitalised, opponent, playersOf, resultOf, stateOf } from "../game/words.js";
import { post } from "../lib/api.js";
import { button, card, el, once } from "../lib/dom.js";
import { dialog } from "../lib/forms.js";
import { formatMessage, t } from "../lib/i18n.js";
import { onRefusal } from "../lib/notices.js";
import { sleep } from "../lib/tasks.js";
import { isSite } from "../site/place.js";

const SHORTEST_THOUGHT_MS = 350; // an instant reply is hard to follow

export async function play(signal) {
  const sheet = await sheetOrBlank("play", signal, firstGame);
  // `opponent` is null for a person. The first `given` moves cannot be undone.
  const state = sheet.notes.play;
  const { game } = sheet;
  const table = new Table(signal, onposition, { name: "play" });
  const catchUp = follow("play", signal);
  const onflag = (loser) => finish(loser, `${capitalised(loser)} ran out of time`, { ifCurrent: true });
  const clocks = state.time && new Clocks(sheet, signal, { catchUp, onflag });
  const buttons = {
    rematch: button(t("play.rematch"), once(rematch), { symbol: "repeat", primary: true }),
    review: button(t("action.review"), once(review), { symbol: "chart" }),
    hint: button(t("action.hint"), () => table.hint(), { symbol: "hint" }),
    undo: button(t("common.undo"), once(undo), { symbol: "undo" }),
    draw: button(t("play.offer_draw"), once(offerDraw), { symbol: "half" }),
    resign: button(t("play.resign"), resign, { symbol: "flag" }),
    newGame: button(t("common.new_game"), () => askForGame((made) => show("play", made)), { symbol: "plus" }),
  };
  const resultLabel = el("strong", { class: "result" });

  /** Once the game is over, its result and what to do next replace the buttons of play. */
  function drawEnding(hasEnded) {
    Object.assign(resultLabel, { hidden: !hasEnded, textContent: resultOf(game).replaceAll("1/2", "½") });
    buttons.rematch.hidden = buttons.review.hidden = !hasEnded;
    buttons.hint.hidden = buttons.resign.hidden = hasEnded;
    // It is the full program that weighs an offer.
    buttons.draw.hidden = hasEnded || (isSite && Boolean(state.opponent));
    buttons.newGame.classList.toggle("primary", !hasEnded);
  }

  function rematch() {
    show("play", createRematch(sheet));
  }

  function review() {
    showInReview(sheet, { bottom: table.board.bottom });
  }

  const isPerson = (color) => !state.opponent || color === state.color;
  const isOver = () => Boolean(game.end().position?.outcome) || hasResult(game);
  const isOutOfTime = (color) => clocks?.left(color) === 0;
  const played = () => pathTo(game.end()).slice(state.given);
  const lastOwnMove = () => played().findLast((node) => isPerson(moverOf(node)));
  const actor = () => (state.opponent ? state.color : turnAt(game.end()));

  const save = (options) => sheet.save(clocks?.notes() ?? { play: state }, options);

  function runClock(color) {
    if (clocks?.turnTo(color)) save({ ifCurrent: true });
  }

  async function onposition(position, signal) {
    const { outcome } = await game.position(game.end(), signal);
    signal.throwIfAborted();
    if (outcome && !hasResult(game)) {
      game.tags.Result = outcome.result;
      save({ ifCurrent: true });
    }
    const turn = turnAt(game.end());
    const hasEnded = hasResult(game) && !outcome; // by something other than a move
    buttons.hint.disabled = !table.atEnd || isOver() || !isPerson(turn);
    buttons.undo.disabled = ["black", "white"].some(isOutOfTime) || !(hasEnded || lastOwnMove());
    drawEnding(isOver());
    runClock(!isOver() && played().length && (isPerson(turn) || table.atEnd) ? turn : null);
    if (!table.atEnd) {
      table.say(t("play.earlier_position"));
    } else if (isOver()) {
      tellEnding();
    } else if (isPerson(turn)) {
      const jump = position.must_jump;
      table.say(state.opponent ? (jump ? t("play.must_jump") : t("play.your_move")) : stateOf(position));
      table.allowMove();
    } else {
      await reply(turn, signal);
    }
  }

  function tellEnding() {
    const winner = winnerOf(game);
    const tone = winner && state.opponent ? (winner === state.color ? "good" : "bad") : "";
    const text = table.describeState(state.opponent ? state.color : null);
    table.say(tone === "good" ? `${t("play.you_won")} ${text}` : text, tone);
  }

  async function reply(turn, signal) {
    const name = typeof state.opponent === "string" ? state.opponent : "Crownhead";
    table.say(t("play.thinking", { name }), "busy");
    const time = clocks && { clock: clocks.left(turn), increment: state.time.increment };
    const pause = sleep(SHORTEST_THOUGHT_MS);
    const question = { ...game.line(), ...asking(state.opponent), ...time };
    const forfeited = onRefusal(async (refusal) => {
      if (!refusal.forfeit) throw refusal;
      await finish(turn, refusal.message, { ifCurrent: true });
    });
    const answer = await post("move", question, signal)
      .finally(() => signal.aborted || clocks?.turnTo(null))
      .catch(forfeited);
    if (isOutOfTime(turn)) await clocks.check();
    await pause;
    if (!signal.aborted) table.play(answer.move);
  }

  /** Ends the game, unless the rules have: the last move may still be on its way to the board. */
  async function finish(loser, reason, options = {}) {
    let end;
    while (end !== game.end()) await game.position((end = game.end()), signal);
    if (!isOver()) {
      endGame(game, loser, reason);
      clocks?.turnTo(null);
      save(options);
    }
    table.load(game);
  }

  function undo() {
    // A finished game stays as it ended, and notes would go with their moves. So then play goes on in a copy.
    const times = Object.entries(sheet.notes).filter(([name]) => isAttendance(name));
    const isKeptWhole = hasResult(game) || game.isAnnotated;
    const target = isKeptWhole ? sheet.copy("played", { ...Object.fromEntries(times), play: state }) : sheet;
    const own = lastOwnMove();
    if (own && (!hasResult(game) || game.end().position?.outcome)) {
      const undoneNodes = pathTo(target.game.end()).slice(pathTo(own).length - 1);
      clocks?.creditUndo(target.notes.play.time, undoneNodes);
      target.game.remove(undoneNodes[0]);
    }
    reopen(target.game);
    if (isKeptWhole) {
      target.save();
      return show("play", target, { bottom: table.board.bottom });
    }
    clocks?.turnTo(null);
    save();
    table.load(game);
  }

  const agree = () => finish(null, "Draw by agreement");

  function resign() {
    const loser = actor();
    const title = state.opponent ? t("play.resign_title") : t(`play.resign_question.${loser}`);
    dialog(title, [], t("play.resign"), () => void finish(loser, `${capitalised(loser)} resigned`));
  }

  async function offerDraw() {
    const [end, to] = [game.end(), opponent(actor())];
    if (!state.opponent) {
      const question = el("p", {}, t(`play.accept_question.${to}`));
      return dialog(t(`play.offers_draw.${actor()}`), question, t("play.accept"), () => void agree());
    }
    const { accepted, reason, message } = await post("draw", { ...game.line(), to }, signal);
    if (end !== game.end()) return table.advise(t("play.offer_expired"));
    if (accepted) await agree();
    else table.advise(t("play.draw_declined", { reason: formatMessage(message, reason) }));
  }

  table.mayMove = () => !isOutOfTime(turnAt(game.end()));
  table.onchange = (node) => {
    clocks?.turnTo(null);
    save({ ifCurrent: !isPerson(moverOf(node)) });
  };
  table.stage.name(playersOf(game));
  table.stage.showClocks(clocks?.faces);
  table.resume(game, { bottom: state.color, atSamePlace: false });
  buttons.hint.disabled = true; // until the position has loaded
  table.status.prepend(resultLabel);
  drawEnding(isOver());
  return table.layout(
    Object.values(buttons),
    card(
      table.opening,
      table.list.element,
      onwardButtons(table, () => sheet),
    ),
  );
}
