// Drill the lines of a game: the user makes one side's moves from memory, and the page the other's.

import { sheetOf } from "../collection/desk.js";
import { showInAnalyse } from "../collection/opening.js";
import { Table } from "../game/table.js";
import { GameTree, pathTo } from "../game/tree.js";
import { opponent } from "../game/words.js";
import { post } from "../lib/api.js";
import { button, card, el, once } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go } from "../lib/store.js";
import { sleep } from "../lib/tasks.js";
import { train } from "./train.js";

const REPLY_MS = 400;

export async function drill(signal) {
  const sheet = await sheetOf("drill", signal);
  if (!sheet?.notes.drill) return train(signal);
  const { color } = sheet.notes.drill;
  const { fen, variant, first_number } = sheet.game;
  const table = new Table(signal, onposition);
  const [tally, aside] = [el("p", { class: "faint" }), el("p", { class: "faint" })];
  const showButton = button(t("repertoire.show"), () => miss(t("repertoire.answer", { move: wanted() })), {
    symbol: "hint",
  });
  const nextButton = button(t("repertoire.next_line"), once(start), { symbol: "next", primary: true });
  let line = []; // the moves being asked for
  let missed, reporting, remark;

  const played = () => table.game.line(table.node).moves;
  const wanted = () => line[played().length];

  async function ask(result) {
    const next = await post("collection/drill", { id: await sheet.kept(), color, ...result });
    tally.textContent = t(next.due ? "repertoire.due" : "repertoire.none_due", {
      count: next.lines,
      due: next.due,
    });
    return next;
  }

  /** A line counts once: as missed at its first wrong move, or else as known at its end. */
  const report = () => (reporting ??= ask({ line: line.join(" "), missed }));

  async function start() {
    await reporting;
    line = (await ask()).line.split(" ");
    [missed, reporting, remark, aside.textContent] = [false, null, null, ""];
    await table.load(new GameTree({ fen, variant, first_number }));
  }

  function miss(text) {
    [missed, remark] = [true, { text, tone: "bad" }];
    report();
    table.refresh();
  }

  /** Any good move of the repertoire is taken, and the drill goes on along a line that has it. */
  async function answer(move) {
    const [{ node }, moves, meant] = [table, [...played(), move], wanted()];
    remark = null;
    if (move !== meant) {
      const other = (await ask({ moves })).line.split(" ");
      if (table.node !== node) return;
      if (moves.some((each, index) => each !== other[index]))
        return miss(t("repertoire.wrong", { move, expected: meant }));
      line = other;
      aside.textContent = t("repertoire.alternative", { move, expected: meant });
    }
    table.play(move, { animate: false });
  }

  async function onposition({ turn }, signal) {
    // The game's comments appear as their moves are reached.
    for (const node of pathTo(table.node)) node.comment = sheet.game.nodeAt(table.game.line(node))?.comment;
    table.drawList();
    showButton.disabled = !table.atEnd || !wanted() || turn !== color;
    nextButton.disabled = pathTo(table.game.end()).length < line.length;
    if (!table.atEnd) {
      table.say(t("play.earlier_position"));
    } else if (!wanted()) {
      table.say(missed ? t("repertoire.missed") : t("repertoire.finished"), missed ? "" : "good");
      await report();
    } else if (turn === color) {
      table.say(remark?.text ?? t("repertoire.your_move"), remark?.tone);
      if (remark?.tone) table.point([wanted(), "best"]);
      table.allowMove(answer);
    } else {
      table.say(t("repertoire.reply"), "busy");
      await sleep(REPLY_MS, signal);
      table.play(wanted());
    }
  }

  table.stage.orient(color);
  table.stage.name({ [color]: t("player.you"), [opponent(color)]: t("repertoire.name") });
  await start();
  const edit = async () => {
    // Analyse shows the rest of the line. This has no effect on a line that is already reported.
    missed = true;
    await report();
    signal.throwIfAborted();
    showInAnalyse(sheet, { moves: played(), bottom: color });
  };
  return table.layout(
    [
      showButton,
      nextButton,
      button(t("action.analyse"), edit, { symbol: "search" }),
      button(t("view.train"), () => go("train"), { symbol: "book" }),
    ],
    card(
      el("div", { class: "heading" }, el("h2", {}, t("repertoire.title")), tally),
      aside,
      table.opening,
      table.list.element,
    ),
  );
}
