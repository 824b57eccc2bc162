// Games and positions, out as text, files, pictures and paper.

import { showInAnalyse, showInReview } from "../collection/opening.js";
import { fetchBlob, post } from "../lib/api.js";
import { button, el, once, row } from "../lib/dom.js";
import { dialog, field } from "../lib/forms.js";
import { formatDate, t } from "../lib/i18n.js";
import { notify, Refusal } from "../lib/notices.js";
import { createShareButton } from "../share/share-dialog.js";
import { isSite } from "../site/place.js";
import { recordCopiedPosition } from "./copied.js";
import { MoveList } from "./movelist.js";
import { numberOf } from "./tree.js";
import { isDefault } from "./rules.js";
import { pairing, playersOf, resultOf, tagOf, variantName } from "./words.js";

const KEEP_FILE_MS = 60_000;

export function saveAs(name, blob) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

function titleOf(game) {
  return pairing(playersOf(game), game.variant, "-") || tagOf(game, "Event") || t("games.kind.analysed");
}

/** The date, the players and the game's number, without what a file's name cannot hold. */
function fileNameOf({ game, id }) {
  const date =
    tagOf(game, "Date").replaceAll(".??", "").replaceAll(".", "-") || new Date().toLocaleDateString("sv");
  const name = `${date} ${titleOf(game)}`.replace(/[^\p{L}\p{N},'-]+/gu, " ").trim();
  return `${name.slice(0, 100)}${id ? ` (${id})` : ""}`;
}

async function download(sheet) {
  const game = sheet.game.toJSON();
  // Without this tag, an import would count an analysis as a played game.
  const tags = sheet.isRecord ? game.tags : { ...game.tags, CrownheadKind: sheet.kind };
  const { pdn } = await post("pdn/write", { ...game, tags });
  saveAs(`${fileNameOf(sheet)}.pdn`, new Blob([pdn], { type: "application/x-draughts-pdn" }));
}

async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    throw new Refusal(t("export.copy_denied"));
  }
  notify(t("export.copied", { format: what }), 2);
}

const diagramOf = ({ game, board }, fen) => ({
  fen,
  variant: game.variant,
  flipped: board.bottom === "black",
});

async function print(table, position) {
  const { game, node } = table;
  const figure = async (fen, caption) => {
    const drawing = await (await fetchBlob("diagram", undefined, diagramOf(table, fen))).text();
    const src = `data:image/svg+xml,${encodeURIComponent(drawing)}`;
    return el("figure", {}, el("img", { src, alt: fen }), el("figcaption", {}, caption));
  };
  const { opening } = await game.position(game.end());
  const facts = [
    tagOf(game, "Event"),
    tagOf(game, "Site"),
    formatDate(tagOf(game, "Date")),
    tagOf(game, "Round"),
    resultOf(game),
    opening,
  ];
  const paper = el(
    "article",
    { id: "paper" },
    el("h2", {}, titleOf(game)),
    el(
      "p",
      {},
      [...facts, !isDefault(game.variant) && variantName(game.variant)].filter(Boolean).join(" · "),
    ),
    el(
      "div",
      { class: "figures" },
      game.fen && node.parent && (await figure(game.fen, t("export.first_position"))),
      await figure(
        position.fen,
        node.parent
          ? `${t("export.after_move", { move: `${numberOf(node)} ${node.move}` })} ${table.state}`
          : table.state,
      ),
    ),
    new MoveList().asText(game),
  );
  document.getElementById("paper")?.remove();
  document.body.append(paper);
  addEventListener("afterprint", () => paper.remove(), { once: true });
  await Promise.allSettled([...paper.querySelectorAll("img")].map((image) => image.decode()));
  window.print();
}

export async function exportDialog(sheet, table, signal) {
  const { game, node } = table;
  const [position, { pdn }] = await Promise.all([
    game.position(node, signal),
    post("pdn/write", sheet.game, signal),
  ]);
  const text = (label, content, attributes) =>
    field(label, el("textarea", { readonly: true, ...attributes }, content));
  const recordCopy = () => recordCopiedPosition(position.fen, game.variant);
  const picture = (format) => async () => {
    const blob = await fetchBlob("diagram", signal, { ...diagramOf(table, position.fen), format });
    saveAs(`${t("export.diagram_name", { name: fileNameOf(sheet), ply: String(node.ply) })}.${format}`, blob);
  };
  const fields = [
    text("FEN", position.fen, { rows: 2, oncopy: recordCopy }),
    text("PDN", pdn, { rows: 7 }),
    row(
      button(t("export.copy_fen"), () => copy(position.fen, "FEN").then(recordCopy), { symbol: "copy" }),
      button(t("export.copy_pdn"), () => copy(pdn, "PDN"), { symbol: "copy" }),
      button(
        t("common.save"),
        once(() => download(sheet)),
        { symbol: "save" },
      ),
    ),
    !isSite &&
      row(
        button(t("export.svg"), once(picture("svg")), { symbol: "picture" }),
        button(t("export.png"), once(picture("png")), { symbol: "picture" }),
        button(
          t("action.print"),
          once(() => print(table, position)),
          { symbol: "print" },
        ),
      ),
  ];
  dialog(t("export.title"), fields, t("common.done"));
}

/** Buttons that take a table's game elsewhere. `current()` gives its sheet. */
export function onwardButtons(table, current) {
  const place = () => ({ bottom: table.board.bottom });
  return row(
    button(t("action.analyse"), () => showInAnalyse(current(), place()), { symbol: "search" }),
    button(t("action.review"), () => showInReview(current(), place()), { symbol: "chart" }),
    button(
      t("common.save"),
      once(() => download(current())),
      { symbol: "save" },
    ),
    createShareButton(table),
  );
}
