// Train: puzzles, and below them the classic endings, the quizzes of imported files, and the games to drill.

import { allSaved } from "../collection/desk.js";
import { gameRow } from "../collection/list.js";
import { maker, makingCard } from "../collection/making.js";
import { askToDrill, sheetById, showQuiz } from "../collection/opening.js";
import { currentVariant } from "../game/current.js";
import { databasesDialog } from "../game/databases.js";
import { translateStoredText } from "../game/stored-text.js";
import { get, post } from "../lib/api.js";
import { button, card, el, fill, once } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { trainer } from "./trainer.js";

const LISTED_GAMES = 10;
const CLASSICS_SOURCE = "Classic endings";

export function train(signal) {
  const listOf = (label) => el("ul", { class: "rows", "aria-label": label });
  const [endings, quizzes, drills] = [
    t("trainer.classics"),
    t("trainer.quizzes"),
    t("trainer.repertoires"),
  ].map(listOf);

  function item(title, detail, done, attributes) {
    const text = el(
      "span",
      { class: "text" },
      el("strong", {}, title),
      el("small", { class: "faint" }, detail),
    );
    return el(
      "li",
      {},
      el(
        "button",
        { type: "button", class: "game", ...attributes },
        text,
        done && el("span", { role: "img", "aria-label": t("club.solved") }, "✓"),
      ),
    );
  }

  async function practise(index) {
    const { source, ids } = await post("collection/classics", {}, signal);
    await showQuiz(source, ids[index], signal);
  }

  async function draw() {
    await allSaved();
    const [classics, sources, drilled, analysed] = await Promise.all([
      get("collection/classics", signal),
      get("collection/sources", signal),
      get("collection/games", signal, { note: "drill" }),
      get("collection/games", signal, { kind: "analysed", limit: LISTED_GAMES }),
    ]);
    fill(
      endings,
      classics.map(({ name, idea, solved }, index) =>
        item(translateStoredText(name), translateStoredText(idea), solved, { onclick: once(() => practise(index)) }),
      ),
    );
    fill(
      quizzes,
      sources
        .filter(({ name, problems }) => problems && name !== CLASSICS_SOURCE)
        .map(({ name, problems, solved }) =>
          item(
            translateStoredText(name),
            t("trainer.quiz_progress", { solved, total: problems }),
            solved === problems,
            {
              onclick: once(() => showQuiz(name, null, signal)),
            },
          ),
        ),
    );
    const drill = (record) => once(async () => askToDrill(await sheetById(record.id, signal)));
    const untried = analysed.games.filter(
      ({ id, plies }) => plies && !drilled.games.some((each) => each.id === id),
    );
    fill(
      drills,
      [...drilled.games, ...untried].map((record) => gameRow(record, { onclick: drill(record) })),
    );
  }

  const section = (title, about, list, action) =>
    card(
      el("div", { class: "heading" }, el("h2", {}, title), action),
      el("p", { class: "faint" }, about),
      list,
    );
  draw();
  maker.addEventListener("made", draw, { signal });
  addEventListener("focus", draw, { signal });
  const cards = [
    makingCard(signal),
    section(t("repertoire.name"), t("repertoire.description"), drills),
    section(t("trainer.quizzes"), t("trainer.quizzes_description"), quizzes),
    section(
      t("trainer.classics"),
      t("trainer.classics_description"),
      endings,
      button(t("trainer.databases"), () => databasesDialog(currentVariant()), { symbol: "build" }),
    ),
  ];
  return trainer(signal, cards, maker);
}
