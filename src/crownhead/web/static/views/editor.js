// Set up a position. The server says whether it is possible.

import { convertPieces, createPainter } from "../board/painter.js";
import { Stage } from "../board/stage.js";
import { analysePosition } from "../game/bringing.js";
import { recordCopiedPosition } from "../game/copied.js";
import { currentVariant, makeCurrent } from "../game/current.js";
import { formatFen } from "../game/fen.js";
import { rulesOf } from "../game/rules.js";
import { describeSetupError } from "../game/setup-errors.js";
import { variantField } from "../game/start.js";
import { SIDES } from "../game/words.js";
import { post } from "../lib/api.js";
import { button, card, el, fill, once } from "../lib/dom.js";
import { choice } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { Refusal } from "../lib/notices.js";
import { go, keepForTab, tabState } from "../lib/store.js";

export function editor(signal) {
  const first = rulesOf(currentVariant()).first_mover;
  const state = structuredClone({
    pieces: {},
    turn: first,
    variant: currentVariant(),
    bottom: first,
    drawCounters: "",
    kingRuns: {},
    ...tabState("analyse/editor"),
  });
  const stage = new Stage();
  const fen = el("code", {
    "aria-label": "FEN",
    oncopy: () => recordCopiedPosition(fen.textContent, state.variant),
  });
  const problem = el("p", { class: "problem", role: "alert" });
  const turnField = el("div");

  function draw() {
    for (const [king, { square }] of Object.entries(state.kingRuns))
      if (state.pieces[square] !== king) delete state.kingRuns[king];
    fen.textContent = formatFen(state);
    problem.textContent = "";
    makeCurrent(state.variant);
    stage.showVariant(state.variant);
    stage.show(state);
    keepForTab("analyse/editor", state);
  }

  /** Any edit resets the draw counters. A king's run lasts while that king stays on its square. */
  function set(changes) {
    Object.assign(state, changes, { drawCounters: "" });
    draw();
  }

  async function done() {
    try {
      const position = await post("position", { fen: fen.textContent, variant: state.variant }, signal);
      analysePosition(position.fen, state.variant, { bottom: stage.board.bottom });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { text = error.message, squareName } = error.details ? describeSetupError(error.details) : {};
      problem.textContent = text;
      stage.board.mark({ incorrect: [rulesOf(state.variant).names.indexOf(squareName) + 1] });
    }
  }

  function drawTurnField() {
    fill(
      turnField,
      choice(t("editor.turn"), SIDES, state.turn, (turn) => set({ turn })),
    );
  }

  async function restart() {
    const { pieces, turn } = await post("position", { variant: state.variant }, signal);
    set({ pieces, turn });
    drawTurnField();
  }

  /** The pieces keep their places, as far as the boards are alike. On one of another size, its start is set up. */
  function changeVariant(variant) {
    const pieces = convertPieces(state, variant);
    if (pieces) return set({ variant, pieces });
    set({ variant, pieces: {} });
    return restart();
  }

  stage.orient(state.bottom);
  drawTurnField();
  draw();
  const lead = el(
    "section",
    { class: "card lead" },
    createPainter(stage.board, state, () => set({})),
    problem,
    el(
      "div",
      { class: "toolbar" },
      button(t("editor.reset"), restart, { symbol: "undo" }),
      button(t("editor.clear"), () => set({ pieces: {} }), { symbol: "remove" }),
      button(t("editor.flip"), () => stage.flip(), { symbol: "flip" }),
      button(t("common.cancel"), () => go("analyse"), { symbol: "close" }),
      button(t("action.analyse"), once(done), { symbol: "search", primary: true }),
    ),
  );
  const panel = card(
    el("h2", {}, t("editor.title")),
    el("p", { class: "faint" }, t("editor.description")),
    turnField,
    variantField(state.variant, changeVariant),
    fen,
  );
  return [stage.element, lead, el("div", { class: "panel" }, panel)];
}
