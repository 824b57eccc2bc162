// Each of one side's mistakes in a reviewed game, as a puzzle: find a better move.

import { sheetOf } from "../collection/desk.js";
import { Table } from "../game/table.js";
import { GameTree, numberOf, pathTo } from "../game/tree.js";
import { playersOf } from "../game/words.js";
import { post } from "../lib/api.js";
import { button, card, el, once } from "../lib/dom.js";
import { formatMessage, t } from "../lib/i18n.js";
import { go } from "../lib/store.js";
import { sleep } from "../lib/tasks.js";
import { WRONG_MOVE_MS } from "../review/exercise.js";
import { puzzlesIn, reviewOf } from "../review/judging.js";
import { Pager } from "../review/pager.js";
import { review } from "./review.js";

export async function puzzles(signal) {
  const sheet = await sheetOf("review", signal);
  const { color, index = 0 } = sheet?.notes.puzzles ?? {};
  const places = sheet ? puzzlesIn(sheet, color) : [];
  if (!places.length) return review(signal);
  const { moves } = reviewOf(sheet);
  const noteOf = (place) => `puzzle.${place}.${moves[place].move}`;
  const table = new Table(signal, onposition);
  const solved = places.map((place) => Boolean(sheet.notes[noteOf(place)]));
  const pager = new Pager("puzzle", solved, index < places.length ? index : 0, start);
  const context = el("p", { class: "faint" });
  const nextButton = button(
    t("exercise.next"),
    once(() => pager.turn(1)),
    { symbol: "next" },
  );
  let fault, puzzle, rejection, revealed;

  function start(index) {
    const played = pathTo(sheet.game.end())[places[index]];
    const game = GameTree.fromLine({
      ...sheet.game.line(played.parent),
      first_number: sheet.game.first_number,
    });
    [fault, puzzle, rejection, revealed] = [moves[places[index]], game.end(), "", false];
    sheet.save({ puzzles: { color, index } });
    context.textContent = t(`retry.context.${fault.verdict}`, { move: `${numberOf(played)} ${fault.move}` });
    nextButton.classList.remove("primary");
    table.load(game);
  }

  async function onposition(position, signal) {
    const { node, game } = table;
    if (node === puzzle) {
      table.say(rejection || t(`retry.task.${color}`), rejection && "bad");
      table.point([fault.move, "bad"]);
      table.allowMove();
    } else if (node.ply < puzzle.ply) {
      table.say(t("retry.before"));
    } else if (node.parent === puzzle && revealed && node.move === fault.best) {
      accept(node, t("retry.answer", { move: fault.best }));
    } else if (node.parent === puzzle) {
      table.say(t("retry.checking"), "busy");
      const facts = {
        answer: node.move,
        mistake: fault.move,
        best: fault.best,
        best_chance: fault.best_score.chance,
      };
      const verdict = await post("retry", { ...game.line(puzzle), ...facts }, signal);
      const { state } = verdict;
      const message = formatMessage(verdict.verdict_message, verdict.message);
      if (state === "wrong") return reject(node, message, signal);
      if (!revealed) {
        pager.markSolved();
        sheet.save({ [noteOf(places[pager.index])]: true });
      }
      accept(node, message, state === "solved" ? "good" : "");
    }
  }

  function accept(node, message, tone = "good") {
    if (node.move === fault.best) table.game.extend(puzzle, fault.line);
    table.say(pager.allSolved ? `${message} ${t("retry.all_done")}` : message, tone);
    nextButton.classList.toggle("primary", !pager.allSolved);
    if (tone) table.board.mark({ correct: table.position.last_move.route.slice(-1) });
    table.game.promote(node);
    table.drawList();
  }

  async function reject(node, message, signal) {
    table.say((rejection = message), "bad");
    table.board.mark({ incorrect: table.position.last_move.route.slice(-1) });
    await sleep(WRONG_MOVE_MS, signal);
    table.game.remove(node);
    table.goTo(puzzle);
  }

  function reveal() {
    revealed = true;
    table.load(table.game, table.game.extend(puzzle, [fault.best]));
  }

  table.stage.name(playersOf(sheet.game));
  table.stage.orient(color);
  start(pager.index);
  return table.layout(
    [
      button(t("retry.show_answer"), reveal, { symbol: "hint" }),
      nextButton,
      button(t("retry.back"), () => go("review"), { symbol: "chart" }),
    ],
    card(pager.element, context, table.list.element),
  );
}
