// A file of problems as a quiz.

import { allSaved, put, sheetOf } from "../collection/desk.js";
import { sheetById } from "../collection/opening.js";
import { Sheet } from "../collection/sheet.js";
import { get, glance } from "../lib/api.js";
import { button, card, row } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go } from "../lib/store.js";
import { latest } from "../lib/tasks.js";
import { exercise } from "../review/exercise.js";
import { Pager } from "../review/pager.js";
import { train } from "./train.js";

export async function quiz(signal) {
  let sheet = await sheetOf("quiz", signal);
  await allSaved();
  const source = sheet?.notes.quiz?.source ?? null;
  const problems = sheet ? await get("collection/problems", signal, { source }) : [];
  const first = problems.findIndex(({ id }) => id === sheet.id);
  if (first < 0) return train(signal);
  const restartTurning = latest(signal);
  const pager = new Pager(
    "problem",
    problems.map(({ solved }) => solved),
    first,
    async (index) => open(put("quiz", await sheetById(problems[index].id, restartTurning()))),
  );
  const problem = exercise(signal, { onnext: () => pager.turn(1), onsolved });

  function open(chosen) {
    sheet = chosen;
    sheet.save({ quiz: { ...sheet.notes.quiz, source } });
    problem.open(sheet);
  }

  function onsolved(isUnaided) {
    if (!isUnaided) return;
    if (!sheet.notes.solved) sheet.save({ solved: true });
    pager.markSolved(problems.findIndex(({ id }) => id === sheet.id));
  }

  /** Another tab may have moved, or gone on to another problem of this quiz. */
  async function followOtherTabs() {
    const { sequence } = sheet;
    const opened = sheet.isSettled && (await glance("collection/open", signal, { note: "quiz" }));
    if (!opened || opened.notes.quiz?.source !== source || sheet.sequence !== sequence) return;
    const [latestState, ownState] = [opened, sheet].map(({ notes }) => JSON.stringify(notes.quiz));
    if (opened.record.id === sheet.id && latestState === ownState) return;
    put("quiz", new Sheet(opened));
    go("review/quiz");
  }

  addEventListener("focus", followOtherTabs, { signal });
  open(sheet);
  return problem.layout(
    card(pager.element, problem.about),
    card(
      problem.moves,
      row(
        problem.tools,
        button(t("view.train"), () => go("train"), { symbol: "book" }),
      ),
    ),
  );
}
