// Analyse: any moves for either side, with notes, the engine's lines and the explorer beside them.

import { follow, put, sheetOrBlank, show } from "../collection/desk.js";
import { askToDrill, showInAnalyse, showInReview } from "../collection/opening.js";
import { Sheet } from "../collection/sheet.js";
import { studyBanner } from "../collection/study.js";
import { Annotator } from "../game/annotator.js";
import { bringPasted, importDialog, openingDialog } from "../game/bringing.js";
import { exportDialog } from "../game/exchange.js";
import { Explorer } from "../game/explorer.js";
import { parseFenCounters } from "../game/fen.js";
import { acceptDroppedFiles } from "../game/file-drop.js";
import { Knowledge } from "../game/knowledge.js";
import { EngineLines } from "../game/lines.js";
import { askForGame } from "../game/newgame.js";
import { ProofPanel } from "../game/proof-panel.js";
import { Table } from "../game/table.js";
import { playersOf } from "../game/words.js";
import { button, card, el, fill, once } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { notifyInNextView } from "../lib/notices.js";
import { go, keepForTab, remember, settingsOf } from "../lib/store.js";
import { createShareButton } from "../share/share-dialog.js";
import { isSite } from "../site/place.js";
import { promptForAvailableVariant } from "../site/variant-switch.js";

const GAME_OVER = t("analyse.game_over");

const blank = (variant) => new Sheet({ game: { variant }, notes: { analyse: {} } });

export async function analyse(signal) {
  let sheet = await sheetOrBlank("analyse", signal, blank);
  const banner = el("div", { class: "heading study", role: "note" });
  const drawBanner = () => {
    if (Boolean(sheet.studyOf) !== banner.hasChildNodes()) fill(banner, studyBanner(sheet));
  };
  const settings = settingsOf("settings.analyse", { engine: true, lines: 3 });
  const table = new Table(signal, onposition, { name: "analyse" });
  const engine = new EngineLines(table, settings, (changes) => remember("settings.analyse", changes));
  const knowledge = new Knowledge(table);
  const proof = new ProofPanel(table, signal);
  const openings = () => button(t("analyse.openings"), openingDialog, { symbol: "book" });
  const explorer = new Explorer(table, openings());
  const annotator = new Annotator(sheet, table, signal, (study) => {
    sheet = put("analyse", study);
    drawBanner();
  });
  const place = () => ({ bottom: table.board.bottom });
  const playOnButton = button(t("action.play_on"), once(playFromHere), { symbol: "play" });

  function onposition({ outcome }, signal) {
    table.say(table.state);
    table.allowMove();
    Object.assign(playOnButton, { disabled: Boolean(outcome), title: outcome ? GAME_OVER : "" });
    if (outcome) table.advise(GAME_OVER);
    annotator.follow();
    engine.follow(signal);
    // The annotator must know whether the rules end the main line.
    return Promise.all([
      !isSite && knowledge.follow(signal),
      !isSite && proof.follow(signal),
      !isSite && explorer.follow(signal),
      table.game.position(table.game.end(), signal),
    ]);
  }

  function startAfresh(variant = (table.position || !isSite) && table.game.variant) {
    if (!variant) return promptForAvailableVariant(startAfresh);
    showInAnalyse(Object.assign(blank(variant), { isStandIn: true }));
    if (sheet.isKept)
      notifyInNextView(
        t("analyse.kept"),
        6,
        button(t("analyse.go_back"), () => showInAnalyse(sheet)),
      );
  }

  async function edit() {
    const { pieces, turn, fen } = await table.game.position(table.node, signal);
    keepForTab("analyse/editor", {
      pieces,
      turn,
      ...parseFenCounters(fen),
      variant: table.game.variant,
      ...place(),
    });
    go("analyse/editor");
  }

  async function onpaste(event) {
    const text = event.clipboardData.getData("text");
    if (text.trim() && !event.target.closest("input, textarea")) await bringPasted(text, signal);
  }

  async function playFromHere() {
    const { game, node } = table;
    const { turn, outcome } = await game.position(node, signal);
    if (outcome) return; // the button is disabled only once the position is shown
    askForGame((made) => show("play", made), { line: game.line(node), turn });
  }

  document.addEventListener("paste", onpaste, { signal });
  acceptDroppedFiles(signal);
  table.stage.name(playersOf(sheet.game));
  table.resume(sheet.game);
  follow("analyse", signal);
  sheet.addEventListener("change", drawBanner, { signal });
  drawBanner();
  const buttons = [
    button(t("analyse.new"), once(startAfresh), { symbol: "plus" }),
    button(t("import.title"), () => importDialog(signal), { symbol: "open" }),
    button(
      t("export.title"),
      once(() => exportDialog(sheet, table, signal)),
      { symbol: "save" },
    ),
    button(t("analyse.set_up"), edit, { symbol: "edit" }),
    playOnButton,
    createShareButton(table),
    isSite && openings(),
    button(t("action.review"), () => showInReview(sheet, place()), { symbol: "chart" }),
    !isSite &&
      button(t("repertoire.title"), () => askToDrill(sheet, table.board.bottom), { symbol: "repeat" }),
  ];
  const notes = card(
    banner,
    el("div", { class: "heading tools" }, table.opening, annotator.tools),
    table.list.element,
    annotator.element,
  );
  return table.layout(
    buttons,
    isSite
      ? [engine.element, notes]
      : [
          el("div", { class: "column" }, engine.element, notes),
          el("div", { class: "column" }, proof.element, knowledge.element, explorer.element),
        ],
  );
}
