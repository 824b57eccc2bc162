// The pattern editor: draws the pattern by which the list of games is filtered.

import { convertPieces, createPainter } from "../board/painter.js";
import { Stage } from "../board/stage.js";
import { createPatternQuery, EMPTY_SYMBOL, listEmptySquares } from "../collection/pattern-filter.js";
import { currentVariant } from "../game/current.js";
import { rulesOf } from "../game/rules.js";
import { variantField } from "../game/start.js";
import { get } from "../lib/api.js";
import { button, card, el, icon, once, row } from "../lib/dom.js";
import { field, toggle } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { Refusal } from "../lib/notices.js";
import { go, keepForTab, tabState } from "../lib/store.js";

/** @typedef {import("../collection/pattern-filter.js").PatternState} PatternState */

const STATE_NAME = "games/pattern";
const COUNT_SUFFIXES = { pieces: "", men: "m", kings: "k" };

/** @param {AbortSignal} signal */
export function createPatternView(signal) {
  /** @type {PatternState} */
  const state = structuredClone({
    variant: currentVariant(),
    pieces: {},
    counts: {},
    eitherColor: false,
    since: "",
    until: "",
    ...tabState(STATE_NAME),
  });
  const stage = new Stage();
  const problem = el("p", { class: "problem", role: "alert" });

  /** @param {Partial<PatternState>} [changes] */
  function updateState(changes) {
    keepForTab(STATE_NAME, Object.assign(state, changes));
    problem.textContent = "";
    stage.showVariant(state.variant);
    const pieces = Object.entries(state.pieces).filter(([, symbol]) => symbol !== EMPTY_SYMBOL);
    stage.board.show(Object.fromEntries(pieces));
    stage.board.mark({ vacant: listEmptySquares(state) });
  }

  /** @param {string} variant */
  function changeVariant(variant) {
    updateState({ variant, pieces: convertPieces(state, variant) ?? {} });
    stage.orient(rulesOf(variant).first_mover);
  }

  function clearPattern() {
    keepForTab(STATE_NAME, { variant: state.variant });
    go(STATE_NAME);
  }

  async function searchGames() {
    try {
      await get("collection/games", signal, { ...createPatternQuery(state), limit: 0 });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problem.textContent = error.message;
      return;
    }
    keepForTab("games", { ...tabState("games"), pattern: state, offset: 0, scroll: 0 });
    go("games");
  }

  /** @type {(label: string, value: string, placeholder: string, oninput: (text: string) => void) => Element} */
  function createTextField(label, value, placeholder, oninput) {
    const onkeydown = (/** @type {KeyboardEvent} */ { key }) => void (key === "Enter" && searchGames());
    const input = el("input", {
      value,
      placeholder,
      size: 4,
      onkeydown,
      oninput: () => oninput(input.value),
    });
    return field(label, input);
  }

  /** @param {string} color */
  const createMaterialRow = (color) =>
    row(
      Object.entries(COUNT_SUFFIXES).map(([kind, suffix]) =>
        createTextField(t(`pattern.count.${color}_${kind}`), state.counts[color + suffix], "", (count) =>
          updateState({ counts: { ...state.counts, [color + suffix]: count } }),
        ),
      ),
    );

  stage.orient(rulesOf(state.variant).first_mover);
  updateState();
  const lead = el(
    "section",
    { class: "card lead" },
    createPainter(stage.board, state, updateState, [
      [EMPTY_SYMBOL, t("pattern.empty_square"), icon("close")],
    ]),
    problem,
    el(
      "div",
      { class: "toolbar" },
      button(t("editor.clear"), clearPattern, { symbol: "remove" }),
      button(t("editor.flip"), () => stage.flip(), { symbol: "flip" }),
      button(t("common.cancel"), () => go("games"), { symbol: "close" }),
      button(t("pattern.search"), once(searchGames), { symbol: "search", primary: true }),
    ),
  );
  const panel = card(
    el("h2", {}, t("pattern.title")),
    el("p", { class: "faint" }, t("pattern.description")),
    toggle(t("pattern.either_color"), state.eitherColor, (/** @type {boolean} */ eitherColor) =>
      updateState({ eitherColor }),
    ),
    ["black", "white"].map(createMaterialRow),
    row(
      createTextField(t("pattern.since"), state.since, "1954", (since) => updateState({ since })),
      createTextField(t("pattern.until"), state.until, "1990-06-30", (until) => updateState({ until })),
    ),
    variantField(state.variant, changeVariant),
  );
  return [stage.element, lead, el("div", { class: "panel" }, panel)];
}
