// The three-move ballots of English checkers, with their names, values and only moves.

import { createPreview } from "../board/preview.js";
import { showInAnalyse } from "../collection/opening.js";
import { Sheet } from "../collection/sheet.js";
import { fitsOpening } from "../game/start.js";
import { GameTree, pathTo } from "../game/tree.js";
import { men } from "../game/words.js";
import { get } from "../lib/api.js";
import { card, el, fill, once } from "../lib/dom.js";
import { select } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { keepForTab, tabState } from "../lib/store.js";

/**
 * @typedef {object} Ballot
 * @property {number} number
 * @property {string[]} moves
 * @property {string | null} name
 * @property {string} deck
 * @property {boolean} tough
 * @property {number} score from White's perspective
 * @property {number} nodes
 * @property {string} weaker
 * @property {string[]} line
 * @property {{ ply: number, label: string, move: string, others: number }[]} only_moves
 */

const VARIANT = "english";
const DECK_OPTIONS = [
  ["", t("ballots.all_decks")],
  ["standard", t("ballots.deck.standard")],
  ["mail-play", t("ballots.deck.mail-play")],
  ["barred", t("ballots.deck.barred")],
  ["tough", t("ballots.deck.tough")],
];
const ORDER_OPTIONS = [
  [false, t("ballots.by_number")],
  [true, t("ballots.hardest_first")],
];

/** @param {Ballot} ballot */
const formatScore = ({ score }) =>
  score
    ? t(score > 0 ? "ballots.advantage.white" : "ballots.advantage.black", { score: men(Math.abs(score)) })
    : t("ballots.level");

/** Opens the ballot with its best line, in which the only moves are marked. @param {Ballot} ballot */
function openBallot({ number, name, moves, line, weaker, only_moves: onlyMoves }) {
  const tags = {
    Event: [`Ballot ${number}`, name].filter(Boolean).join(", "),
    ImposedPlies: `${moves.length}`,
  };
  const game = GameTree.fromLine({ variant: VARIANT, moves: [...moves, ...line] }, tags);
  const nodes = pathTo(game.end()).slice(moves.length);
  for (const { ply, others } of onlyMoves)
    Object.assign(nodes[ply], { mark: "!", comment: t("ballots.only_move", { score: men(others) }) });
  showInAnalyse(new Sheet({ game: game.toJSON() }), { path: moves.map(() => 0), bottom: weaker });
}

/** @param {AbortSignal} signal */
export async function createBallotsView(signal) {
  /** @type {Ballot[]} */
  const allBallots = await get("ballots/table", signal, {});
  const state = { search: "", deck: "", byValue: false, ...tabState("ballots") };
  const preview = createPreview(signal);
  const list = el("ul", { class: "games rows ballots", "aria-label": t("ballots.list") });
  const countLabel = el("span", { class: "faint" });

  /** @param {Ballot} ballot */
  function createRow(ballot) {
    const { number, moves, name, deck, tough, weaker, only_moves: onlyMoves } = ballot;
    const onlyMovesText = onlyMoves
      .map(({ label, move }) => `${label.replace("...", "…")} ${move}`)
      .join(", ");
    const details = [
      t(`ballots.in_deck.${deck}`),
      tough && t("ballots.is_tough"),
      onlyMovesText && t(`ballots.only_moves.${weaker}`, { moves: onlyMovesText }),
    ];
    return el(
      "li",
      {},
      el(
        "button",
        {
          type: "button",
          class: "game",
          onclick: once(() => openBallot(ballot)),
          ...preview.getHoverHandlers({ variant: VARIANT, moves, arrows: { [ballot.line[0]]: "best" } }),
        },
        el("span", { class: "faint count" }, number),
        el(
          "span",
          { class: "text" },
          el("strong", {}, [moves.join(" "), name].filter(Boolean).join(" · ")),
          el("small", { class: "faint" }, details.filter(Boolean).join(" · ")),
        ),
        el("span", {}, formatScore(ballot)),
      ),
    );
  }

  /** @param {object} changes */
  function renderList(changes) {
    keepForTab("ballots", Object.assign(state, changes));
    const isInDeck = (/** @type {Ballot} */ { deck, tough }) =>
      ["", deck, tough && "tough"].includes(state.deck);
    const matchingBallots = allBallots.filter(
      (ballot) => isInDeck(ballot) && fitsOpening(ballot, state.search),
    );
    if (state.byValue) matchingBallots.sort((a, b) => Math.abs(b.score) - Math.abs(a.score));
    fill(
      list,
      matchingBallots.map(createRow),
      !matchingBallots.length && el("li", { class: "note faint" }, t("ballots.no_match")),
    );
    countLabel.textContent = t("ballots.count", { count: matchingBallots.length });
  }

  const searchInput = el("input", {
    type: "search",
    value: state.search,
    "aria-label": t("ballots.search"),
    placeholder: t("ballots.search_placeholder"),
    oninput: () => renderList({ search: searchInput.value }),
  });
  const minNodeCount = Math.min(...allBallots.map(({ nodes }) => nodes));
  const description = t("ballots.description", { count: minNodeCount });
  renderList({});
  preview.showPosition({ variant: VARIANT });
  const panel = card(
    el("div", { class: "heading" }, el("h2", {}, t("ballots.title")), countLabel),
    el("p", { class: "faint" }, description),
    el(
      "div",
      { class: "row filters" },
      searchInput,
      el(
        "div",
        {},
        select(t("ballots.deck"), DECK_OPTIONS, state.deck, (/** @type {string} */ deck) =>
          renderList({ deck }),
        ),
      ),
      el(
        "div",
        {},
        select(t("ballots.order"), ORDER_OPTIONS, state.byValue, (/** @type {boolean} */ byValue) =>
          renderList({ byValue }),
        ),
      ),
    ),
    list,
  );
  return [preview.element, el("div", { class: "panel library" }, panel)];
}
