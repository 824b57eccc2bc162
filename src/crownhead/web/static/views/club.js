// The games and problems that `export web --games --puzzles` publishes. They are not in the visitor's store:
// a game opens as an analysis, which is stored only once it changes.

import { showInAnalyse } from "../collection/opening.js";
import { Sheet } from "../collection/sheet.js";
import { resultText } from "../game/rules.js";
import { pairing, playersOf, tagOf, variantName } from "../game/words.js";
import { attempt, get, setup } from "../lib/api.js";
import { button, card, el, fill, once, row } from "../lib/dom.js";
import { formatDate, t } from "../lib/i18n.js";
import { go, keepForTab, remember, settingsOf, tabState } from "../lib/store.js";
import { exercise } from "../review/exercise.js";
import { FULL_PROGRAM } from "../site/place.js";

/** @import { Game } from "../site/pdn.js" */
/** @typedef {{ games: Game[], problems: Game[] }} Club */

const SOLVED_KEY = "club-solved";
const INDEX_KEY = "club-index";

/** A problem keeps its key if a later export reorders the file. @param {Game} problem */
const getProblemKey = ({ variant, fen }) => `${variant} ${fen}`;

/** @param {Game} game */
const openInAnalyse = (game) => showInAnalyse(new Sheet(/** @type {any} */ ({ game })), { path: [] });

/** @param {{ title: string, details: unknown[], badge: unknown, onclick: () => unknown }} fields */
function createRow({ title, details, badge, onclick }) {
  const openItem = () => {
    scrollTo(0, 0); // on a phone, the list's scroll position would hide the board
    onclick();
  };
  const detailText = details.filter((detail) => detail && detail !== title).join(" · ");
  const text = el(
    "span",
    { class: "text" },
    el("strong", {}, title),
    el("small", { class: "faint" }, detailText),
  );
  return el("li", {}, el("button", { type: "button", class: "game", onclick: once(openItem) }, text, badge));
}

/** @param {Game} game */
const describeVariant = ({ variant }) => setup.variants.length > 1 && variantName(variant);

/** @param {Game} game @param {number} index */
function createGameRow(game, index) {
  const [event, date] = [tagOf(game, "Event"), tagOf(game, "Date")];
  return createRow({
    title:
      pairing(playersOf(game), game.variant, "–") || event || t("club.game_number", { number: index + 1 }),
    details: [event, formatDate(date), describeVariant(game)],
    badge: game.tags.Result !== "*" && resultText(game.tags.Result, game.variant),
    onclick: () => openInAnalyse(game),
  });
}

/** @param {Game} problem @param {number} index */
function createProblemRow(problem, index) {
  const isSolved = settingsOf(SOLVED_KEY)[getProblemKey(problem)];
  return createRow({
    title: t("club.problem_number", { number: index + 1 }),
    details: [tagOf(problem, "Event"), describeVariant(problem)],
    badge: isSolved && el("span", { role: "img", "aria-label": t("club.solved") }, "✓"),
    onclick: () => {
      keepForTab(INDEX_KEY, index);
      go("club/problem");
    },
  });
}

/** The lists of problems and games. @param {AbortSignal} signal */
export async function showClub(signal) {
  /** @type {Club} */
  const { games, problems } = await get("club", signal);
  // Loading an engine caches it, so that every listed item then opens offline.
  for (const variant of new Set([...problems, ...games].map((game) => game.variant)))
    attempt("ready", { variant });
  /** @param {string} title @param {unknown[]} rows */
  const createSection = (title, rows) =>
    rows.length > 0 && card(el("h2", {}, title), el("ul", { class: "rows", "aria-label": title }, rows));
  return el(
    "div",
    { class: "panel alone" },
    createSection(t("club.problems"), problems.map(createProblemRow)),
    createSection(t("club.games"), games.map(createGameRow)),
    card(el("p", { class: "faint" }, FULL_PROGRAM)),
  );
}

/** The problems as exercises, in the file's order. @param {AbortSignal} signal */
export async function showClubProblem(signal) {
  /** @type {Club} */
  const { problems } = await get("club", signal);
  const index = tabState(INDEX_KEY) ?? 0;
  const game = problems[index];
  if (!game) return showClub(signal);
  const solutionContainer = el("div");
  const problem = exercise(signal, {
    onnext() {
      keepForTab(INDEX_KEY, (index + 1) % problems.length);
      go(index + 1 < problems.length ? "club/problem" : "club");
    },
    onsolved(isUnaided) {
      if (isUnaided) remember(SOLVED_KEY, { [getProblemKey(game)]: true });
      fill(
        solutionContainer,
        button(t("club.annotated_solution"), () => openInAnalyse(game)),
      );
    },
  });
  problem.open(new Sheet(/** @type {any} */ ({ game })));
  const title = el("h2", {}, t("club.problem_of", { number: index + 1, total: problems.length }));
  const notes = [tagOf(game, "Event"), game.comment].filter(Boolean).map((text) => el("p", {}, text));
  return problem.layout(
    card(title, notes, problem.about, solutionContainer),
    card(problem.moves, row(problem.tools)),
  );
}
