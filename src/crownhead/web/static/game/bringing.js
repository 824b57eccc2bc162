// Positions, games and openings, into Analyse. Each becomes a game of its own.

import { allSaved, close } from "../collection/desk.js";
import {
  importGames,
  listButton,
  NOTICE_SECONDS,
  pastedName,
  readOrAsk,
  remedies,
  summaryOf,
  variantChoice,
} from "../collection/importing.js";
import { sheetById, showInAnalyse } from "../collection/opening.js";
import { Sheet } from "../collection/sheet.js";
import { contentOf, post, setup, upload } from "../lib/api.js";
import { button, el, fill } from "../lib/dom.js";
import { dialog, field, filePicker } from "../lib/forms.js";
import { formatMessages, t } from "../lib/i18n.js";
import { clearNotice, notify, notifyInNextView, onRefusal, Refusal } from "../lib/notices.js";
import { go } from "../lib/store.js";
import { findLinkFragment } from "../share/link-format.js";
import { isSite } from "../site/place.js";
import { getCopiedVariant } from "./copied.js";
import { currentVariant } from "./current.js";
import { hasResult } from "./endings.js";
import { rulesOf } from "./rules.js";
import { openingPicker } from "./start.js";
import { GameTree } from "./tree.js";
import { tagOf, variantName } from "./words.js";

const LOOKS_LIKE_FEN = /^\W{0,4}(?:fen\W*)?[a-z?]\s*:/i;
const MOVE_AFTER_FEN = /\n.*[-x]|[\d.]\s+(?:\d+\.+\s*\w|[a-h]?\d+[-x:][a-h]?\d)/;
const MOVE_AFTER_TAG = /\].*\d(?:[-x]\d|[-x:][a-h]\d)/;
const SECOND_TAG = /\]\s*\[/;

const seemsOfAnotherGame = (message) => new Refusal(message, null, { remedy: "choose-variant" });

function analyseAndKeep(game, place) {
  const sheet = new Sheet({ game });
  sheet.save({}, { force: true });
  showInAnalyse(sheet, place);
  return sheet;
}

/** Opens a new analysis that starts from a position, and keeps it. */
export const analysePosition = (fen, variant, place) => analyseAndKeep({ fen, variant }, place);

/** If the user has moved on by the time that it is read, the game is not thrust upon them. */
export async function bringFile(name, blob, terms, signal, warnings = []) {
  const report = await importGames(name, blob, terms);
  const sheet = await sheetById(report.first);
  const isOneOfMany = report.added + report.duplicates > 1;
  const again = (changed) => bringFile(name, blob, changed, null);
  const buttons = [(isOneOfMany || signal?.aborted) && listButton(report), remedies(report, terms, again)];
  if (signal?.aborted) return notify(`${name}: ${summaryOf(report)}`, null, buttons);
  showInAnalyse(sheet);
  const remark = isOneOfMany
    ? t("import.first_game")
    : warnings.length && t("import.warning", { cause: warnings[0] });
  notifyInNextView([summaryOf(report), remark].filter(Boolean).join(" "), NOTICE_SECONDS, buttons);
}

/** Returns a button that reads `text` again in another variant. The result replaces `sheet`, unless that was edited. */
function createVariantButton(text, sheet) {
  const initialText = sheet.text;
  const terms = { variant: sheet.game.variant, chosen: true };
  async function readAgain(signal) {
    await allSaved();
    await bringText(text, terms, signal);
    if (sheet.id === null || sheet.text !== initialText) return;
    await post("collection/delete", { ids: [sheet.id] });
    close([sheet.id]);
  }
  const openDialog = () =>
    dialog(t("import.which_variant"), variantChoice(terms), t("import.read"), readAgain);
  return setup.variants.length > 1 && button(t("import.change_variant"), openDialog);
}

/** The variant of the `terms` is that of a FEN too. */
async function bringText(text, terms, signal) {
  const linkFragment = findLinkFragment(text);
  if (linkFragment) return go(linkFragment.slice(1));
  const { variant } = terms;
  const trimmed = text.trim();
  const isPdn = [MOVE_AFTER_FEN, MOVE_AFTER_TAG, SECOND_TAG].some((pattern) => pattern.test(trimmed));
  if (LOOKS_LIKE_FEN.test(trimmed) && !isPdn) {
    const misfit = onRefusal(({ message }) => Promise.reject(seemsOfAnotherGame(message)));
    const { fen } = await post("position", { fen: text, variant }, signal).catch(misfit);
    const sheet = analysePosition(fen, variant);
    const key = getCopiedVariant(text) === variant ? "import.copied_from" : "import.read_as";
    return notifyInNextView(
      t(key, { variant: variantName(variant) }),
      NOTICE_SECONDS,
      createVariantButton(text, sheet),
    );
  }
  const blob = new Blob([text]);
  const content = await contentOf(blob);
  const reading = await upload("pdn/read", content, signal, terms);
  const { game, more, is_variant_assumed: isVariantAssumed } = reading;
  const errors = formatMessages(reading.error_messages, reading.errors);
  const warnings = formatMessages(reading.warning_messages, reading.warnings);
  if (errors.length && !game.nodes.length && !more)
    throw seemsOfAnotherGame(t("import.fault", { cause: errors[0] }));
  const wasPlayed = hasResult(game) || ["Black", "White", "Event"].some((name) => tagOf(game, name));
  if (wasPlayed || more || game.partial) return bringFile(pastedName(), blob, terms, signal, warnings);
  // Moves with no players, event or result are a line to look at, and no game for the explorer to count.
  const sheet = analyseAndKeep(game);
  const sentences = [
    errors.length
      ? t("import.fault", { cause: errors[0] })
      : warnings.length && t("import.warning", { cause: warnings[0] }),
    isVariantAssumed && t("import.read_as", { variant: variantName(game.variant) }),
  ].filter(Boolean);
  const variantButton = isVariantAssumed && createVariantButton(text, sheet);
  if (sentences.length) notifyInNextView(sentences.join(" "), NOTICE_SECONDS, variantButton);
}

export const bringPasted = (text, signal) =>
  readOrAsk(
    { variant: getCopiedVariant(text) ?? currentVariant() },
    (terms) => bringText(text, terms, signal),
    new Blob([text]),
  );

export function importDialog(viewSignal) {
  const terms = { variant: currentVariant() };
  const variantContainer = el("div", {}, variantChoice(terms));
  const oninput = () => {
    if (terms.chosen) return;
    terms.variant = getCopiedVariant(text.value) ?? currentVariant();
    fill(variantContainer, variantChoice(terms));
  };
  const text = el("textarea", { rows: 6, required: true, spellcheck: "false", oninput });
  const onfile = (file) => {
    box.close();
    notify(t("import.reading", { name: file.name }));
    const failed = (error) => clearNotice() ?? Promise.reject(error);
    return readOrAsk(terms, (asked) => bringFile(file.name, file, asked, viewSignal).catch(failed), file);
  };
  const fields = [
    field(t("import.fen_or_pdn"), text),
    variantContainer,
    filePicker(t("import.open_file"), onfile),
  ];
  const box = dialog(t("import.title"), fields, t("import.load"), (signal) =>
    bringText(text.value, terms, signal),
  );
}

export function openingDialog() {
  const variant = currentVariant();
  const picker = openingPicker("openings", variant);
  const about = rulesOf(variant).has_ballots
    ? t("openings.description_with_ballots")
    : t("openings.description", { variant: t(`variant.title.${variant}`) });
  const table =
    !isSite &&
    rulesOf(variant).has_ballots &&
    button(t("openings.ballot_table"), () => go("analyse/ballots"));
  const fields = [el("p", { class: "faint" }, about), picker.element, table];
  dialog(t("openings.title"), fields, t("openings.open"), async (signal) => {
    const { moves } = await picker.chosen();
    signal.throwIfAborted();
    showInAnalyse(new Sheet({ game: GameTree.fromLine({ variant, moves }).toJSON() }));
  });
}
