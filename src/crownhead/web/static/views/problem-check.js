// One list of the verdicts on a file's problems, with their written solutions. The problems are checked in order.

import { createPreview } from "../board/preview.js";
import { sheetById, showInAnalyse } from "../collection/opening.js";
import { MoveList } from "../game/movelist.js";
import { translateStoredText } from "../game/stored-text.js";
import { GameTree } from "../game/tree.js";
import { tagOf } from "../game/words.js";
import { get, post } from "../lib/api.js";
import { button, card, el, fill, iconButton, once } from "../lib/dom.js";
import { formatMessage, t } from "../lib/i18n.js";
import { onRefusal } from "../lib/notices.js";
import { go, tabState } from "../lib/store.js";
import { getVerdict, VERDICTS } from "../review/problem-verdicts.js";

/** @import { Finding } from "../review/problem-verdicts.js" */

/** @type {Map<string, Finding[]>} by id and revision, so that a return from Analyse repeats no search */
const findingsByRevision = new Map();

/**
 * @param {any} game
 * @param {{ id: number, revision: number, faulty: boolean }} record
 * @param {AbortSignal} signal
 */
async function fetchFindings(game, { id, revision, faulty }, signal) {
  const cacheKey = `${id} ${revision} ${game.fen}`;
  const cachedFindings = findingsByRevision.get(cacheKey);
  if (cachedFindings) return cachedFindings;
  /** @type {Finding[]} */
  const findings = await post("quiz/findings", { ...game.toJSON(), faulty, with_messages: true }, signal);
  if (!game.root.children.length && tagOf(game, "Result")) {
    // Without a written solution, only the published result can be wrong.
    const task = await post("quiz/task", { ...game.line(), result: game.tags.Result }, signal);
    if (task.note) findings.unshift({ text: task.note, message: task.note_message });
  }
  findingsByRevision.set(cacheKey, findings);
  return findings;
}

/** @param {AbortSignal} signal */
export async function createProblemCheckView(signal) {
  const source = tabState("games/check");
  /** @type {{ id: number }[]} */
  const problems = await get("collection/problems", signal, { source });
  const preview = createPreview(signal);
  const list = el("ul", { class: "games rows verdicts", "aria-label": t("check.verdicts") });
  const summary = el("p", { role: "status" });
  const progressBar = el("progress", {
    "aria-label": t("check.progress_label"),
    max: problems.length,
    value: 0,
  });
  /** @type {string[]} */
  const verdicts = [];

  /** @param {number} id @param {number} number @param {any} game @param {string} verdict @param {Finding[]} findings */
  function createRow(id, number, game, verdict, findings) {
    const title = [t("club.problem_number", { number }), translateStoredText(tagOf(game, "Event"))];
    const moveList = new MoveList((/** @type {unknown} */ node) => preview.showPosition(game.line(node)));
    const openInAnalyse = async () => showInAnalyse(await sheetById(id, signal), { path: [] });
    const heading = el(
      "div",
      { class: "heading" },
      el(
        "button",
        { type: "button", class: "game", ...preview.getHoverHandlers(game.line(game.root)) },
        el("span", { class: "text" }, el("strong", {}, title.filter(Boolean).join(" · "))),
        el("span", { class: "badge", "data-check": verdict }, t(`check.verdict.${verdict}`)),
      ),
      iconButton(t("action.analyse"), "search", once(openInAnalyse)),
    );
    const paragraphs = findings.map(({ message, text }) =>
      el("p", { class: "faint" }, formatMessage(message, text)),
    );
    return el("li", {}, heading, el("div", { class: "findings" }, moveList.asText(game), paragraphs));
  }

  function renderSummary() {
    const counts = VERDICTS.flatMap((verdict) => {
      const total = verdicts.filter((candidate) => candidate === verdict).length;
      return total ? t("check.count", { verdict: t(`check.verdict.${verdict}`), total }) : [];
    });
    const progressText = t("check.progress", { done: verdicts.length, total: problems.length });
    fill(summary, [progressText, ...counts].join(" · "));
    Object.assign(progressBar, { value: verdicts.length, hidden: verdicts.length === problems.length });
  }

  async function checkProblems() {
    const reportRefusal = onRefusal((/** @type {Error} */ error) => [
      { text: "", message: { key: "findings.parse_error", values: { cause: error.message } } },
    ]);
    for (const [index, { id }] of problems.entries()) {
      const { game: serializedGame, record } = await get("collection/open", signal, { id });
      const game = new GameTree(serializedGame);
      if (index === 0) preview.showPosition(game.line(game.root));
      const findings = await fetchFindings(game, record, signal).catch(reportRefusal);
      verdicts.push(getVerdict(findings));
      list.append(createRow(id, index + 1, game, verdicts[index], findings));
      renderSummary();
    }
  }

  renderSummary();
  checkProblems();
  const title = source ? t("check.file_title", { name: translateStoredText(source) }) : t("check.open");
  const heading = el(
    "div",
    { class: "heading" },
    el("h2", {}, title),
    button(t("view.games"), () => go("games")),
  );
  return [preview.element, el("div", { class: "panel library" }, card(heading, summary, progressBar, list))];
}
