// Review a game: the graph of its score, and a verdict on each move.

import { follow, sheetOf } from "../collection/desk.js";
import { showInAnalyse } from "../collection/opening.js";
import { Sheet } from "../collection/sheet.js";
import { adviceOn } from "../game/databases.js";
import { sidesOf } from "../game/rules.js";
import { endingText, hasResult } from "../game/endings.js";
import { translateStoredText } from "../game/stored-text.js";
import { Table } from "../game/table.js";
import { GameTree, indicesOf, moverOf, numberOf, pathTo } from "../game/tree.js";
import {
  colorName,
  openingText,
  playersOf,
  resultOf,
  shareOf,
  shownScore,
  SIDES,
  tagOf,
} from "../game/words.js";
import { post } from "../lib/api.js";
import { button, card, el, fill, once } from "../lib/dom.js";
import { choice, dialog } from "../lib/forms.js";
import { formatMessage, formatPercent, t } from "../lib/i18n.js";
import { onRefusal } from "../lib/notices.js";
import { go } from "../lib/store.js";
import { Graph } from "../review/graph.js";
import { EFFORTS, FAULTS, judgeGame, puzzlesIn, reviewOf, verdictText } from "../review/judging.js";
import { isSite } from "../site/place.js";
import { library } from "./library.js";

export async function review(signal) {
  const sheet = await sheetOf("review", signal);
  if (!sheet) return library(signal, { toReview: true });
  // The better lines are added to a copy, and not to the user's game.
  const game = new GameTree(sheet.game.toJSON());
  const mainLine = [game.root, ...pathTo(game.end())];
  const report = reviewOf(sheet);
  const [first] = sidesOf(game.variant);
  const table = new Table(signal, onposition, { name: "review" });
  const graph = new Graph(first, (index) => table.goTo(mainLine[index]));
  const [summary, opening] = [el("div", { class: "summary" }), el("p", { class: "faint" })];
  const retryButton = button(t("review.retry"), retry, { symbol: "hint", primary: true });
  const deeperButton = button(
    t("review.look_deeper"),
    once(() => judge((report.effort ?? 0) + 1)),
    { symbol: "repeat" },
  );
  // In a game against the engine, only the person's mistakes are worth retrying.
  const { color: own, opponent } = sheet.notes.play ?? {};
  const sides = SIDES.filter(([color]) => (!opponent || color === own) && puzzlesIn(sheet, color).length);

  function retry() {
    let color = sheet.notes.puzzles?.color;
    if (!sides.some(([each]) => each === color)) [[color]] = sides;
    const start = () => {
      if (sheet.notes.puzzles?.color !== color) sheet.save({ puzzles: { color } });
      go("review/puzzles");
    };
    if (sides.length === 1) start();
    else
      dialog(
        t("review.retry"),
        choice(t("collection.drill_side"), sides, color, (chosen) => (color = chosen)),
        t("common.start"),
        start,
      );
  }

  function onposition(position) {
    const { node } = table;
    table.stage.showScore(node.score ?? null);
    graph.point(pathTo(node).filter((step) => mainLine.includes(step)).length);
    const { verdict, best } = node.judgement ?? {};
    const said = [verdict ? verdictText(node, game.variant) : table.state, node.dispute];
    table.say(said.filter(Boolean).join(" "), FAULTS.includes(verdict) ? verdict : "");
    if (!FAULTS.includes(verdict)) return;
    const better = node.parent.children.find(({ move }) => move === best);
    // The arrows belong to the position before the move.
    game.position(better, signal).then(({ last_move: { route } }) => {
      if (table.node === node)
        table.board.drawArrows([
          { route, kind: "best" },
          { route: position.last_move.route, kind: "bad" },
        ]);
    });
  }

  async function judge(effort) {
    const progress = el("progress", { value: 0, "aria-label": t("review.progress_label") });
    deeperButton.disabled = true;
    fill(summary, el("p", { class: "faint" }, t("review.in_progress")), progress);
    const failed = onRefusal(({ message }) => {
      fill(
        summary,
        el("p", { class: "problem" }, message),
        button(t("common.try_again"), () => judge(effort)),
      );
    });
    const judged = await judgeGame(sheet.game, effort, signal, (done) => (progress.value = done)).catch(
      failed,
    );
    if (!judged) return;
    sheet.save({ review: judged });
    go("review");
  }

  function drawReport() {
    const { moves } = report;
    game.root.score = shownScore(moves[0].best_score, moverOf(mainLine[1]), game.variant);
    const judged = moves.map((judgement, index) => Object.assign(mainLine[index + 1], { judgement }));
    for (const judgement of report.variations ?? [])
      judged.push(Object.assign(game.extend(game.root, judgement.moves), { judgement }));
    const disputed = (report.disputes ?? []).map(({ moves, message, text }) =>
      Object.assign(game.extend(game.root, moves), { dispute: formatMessage(message, text) }),
    );
    for (const node of judged) {
      const { verdict, score, best, line } = node.judgement;
      node.score = shownScore(score, moverOf(node), game.variant);
      // A variation that is there already is the user's, and is left as it is.
      if (FAULTS.includes(verdict) && !node.parent.children.some(({ move }) => move === best))
        game.extend(node.parent, line);
    }
    graph.draw(
      mainLine.map(({ score, judgement }) => ({
        share: shareOf(first, score),
        verdict: judgement?.mark && judgement.verdict,
      })),
    );
    const headings = ["accuracy", ...FAULTS].map((column) =>
      el("th", { scope: "col" }, t(`review.column.${column}`)),
    );
    fill(
      summary,
      graph.element,
      el("table", {}, el("tr", {}, el("td"), headings), sidesOf(game.variant).map(tally)),
      finding(
        t("review.variation_faults"),
        judged.filter((node) => node.judgement.mark && !mainLine.includes(node)),
      ),
      finding(t("review.disputes"), disputed),
      finding(
        t("review.only_moves"),
        judged.filter((node) => node.judgement.only),
      ),
    );
    // The last position that is not proven has the fewest pieces, so it needs the smallest databases.
    const unproven = mainLine[moves.findLastIndex(({ best_score: score }) => !score.outcome)];
    if (unproven && !isSite)
      post("knowledge", game.line(unproven), signal).then((known) =>
        summary.append(adviceOn(known, game.variant) ?? ""),
      );
  }

  /** A row of buttons that go to some nodes, if there are any. */
  function finding(title, nodes) {
    const name = (node) =>
      node.move ? `${numberOf(node)} ${node.move}${node.judgement?.mark ?? ""}` : t("review.start_position");
    const buttons = nodes.map((node) =>
      el("button", { type: "button", onclick: () => table.goTo(node) }, name(node)),
    );
    const label = el("span", { class: "faint" }, title);
    return nodes.length
      ? el("div", { class: "finding", role: "group", "aria-label": title }, label, buttons)
      : null;
  }

  function tally(color) {
    const counts = FAULTS.map((verdict) => {
      const nodes = mainLine.filter((node) => node.judgement?.verdict === verdict && moverOf(node) === color);
      const next = () => table.goTo(nodes.find(({ ply }) => ply > table.node.ply) ?? nodes[0]);
      const values = { color: colorName(color), column: t(`review.column.${verdict}`), total: nodes.length };
      const label = t("review.go_to_next", values);
      return nodes.length
        ? el(
            "button",
            { type: "button", "data-verdict": verdict, "aria-label": label, onclick: next },
            nodes.length,
          )
        : 0;
    });
    const accuracy = report.accuracy[color];
    const cells = [accuracy === null ? "–" : formatPercent(accuracy / 100), ...counts].map((content) =>
      el("td", {}, content),
    );
    return el("tr", {}, el("th", { scope: "row" }, colorName(color)), cells);
  }

  retryButton.disabled = !sides.length;
  deeperButton.disabled = !report || report.effort === EFFORTS.length - 1;
  if (mainLine.length < 2) fill(summary, el("p", { class: "faint" }, t("review.no_moves")));
  else if (report) drawReport();
  else judge(0);
  table.stage.name(playersOf(game));
  table.resume(game, { bottom: own });
  game.position(mainLine.at(-1), signal).then((position) => (opening.textContent = openingText(position)));
  follow("review", signal);
  const ending = hasResult(game) && tagOf(game, "Termination") && endingText(game);
  const title = [translateStoredText(tagOf(game, "Event")) || t("review.untitled"), resultOf(game), ending]
    .filter(Boolean)
    .join(" · ");
  const analyse = () => {
    const { node } = table;
    const { bottom } = table.board;
    const path = indicesOf(node);
    if (sheet.game.nodeAt({ path }).ply === node.ply) return showInAnalyse(sheet, { path, bottom });
    // The game lacks this better line, so it opens in a study, which is stored only if the user changes it.
    const { game: copy, studyOf } = sheet.study();
    const branch = copy.nodeAt({ path });
    const moves = game.line(game.end(node)).moves.slice(pathTo(branch).length);
    const studyPath = indicesOf(copy.extend(branch, moves)).slice(0, path.length);
    showInAnalyse(new Sheet({ game: copy.toJSON(), studyOf }), { path: studyPath, bottom });
  };
  return table.layout(
    [
      retryButton,
      deeperButton,
      button(t("action.analyse"), analyse, { symbol: "search" }),
      button(t("view.games"), () => go("review/games"), { symbol: "open" }),
    ],
    card(el("div", {}, el("h2", {}, title), opening), summary),
    card(table.list.element),
  );
}
