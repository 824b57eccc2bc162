// File import into the collection: the variant and encoding dialogs, the result summary, and undo.

import { variantField } from "../game/start.js";
import { capitalised, variantName } from "../game/words.js";
import { contentOf, post, setup, upload } from "../lib/api.js";
import { button, el, once } from "../lib/dom.js";
import { dialog, select } from "../lib/forms.js";
import { formatMessages, t } from "../lib/i18n.js";
import { notifyInNextView, Refusal } from "../lib/notices.js";
import { go, keepForTab } from "../lib/store.js";
import { whileSaying } from "../lib/waiting.js";
import { close } from "./desk.js";
import { findReadableVariant } from "./variant-search.js";

/**
 * The response of `collection/import`.
 * @typedef {object} ImportReport
 * @property {string} source
 * @property {number} added
 * @property {number} duplicates
 * @property {string[]} problems
 * @property {number} problem_count
 * @property {string[]} differences
 * @property {number} difference_count
 * @property {number} first
 * @property {number[]} added_ids
 * @property {number[]} replaced_ids
 * @property {string[]} assumed
 * @property {string | null} guessed_encoding
 */
/**
 * The options for parsing a PDN text.
 * @typedef {object} ParseOptions
 * @property {string} variant the variant of games whose tags name none
 * @property {boolean} [chosen] whether the user selected `variant` explicitly
 * @property {string} [encoding]
 */
/** @typedef {(options: ParseOptions) => Promise<unknown>} Parser */

const ENCODINGS = [
  ["cp1252", t("encoding.cp1252")],
  ["cp1250", t("encoding.cp1250")],
  ["cp1251", t("encoding.cp1251")],
  ["cp866", t("encoding.cp866")],
  ["koi8_r", t("encoding.koi8_r")],
  ["cp1257", t("encoding.cp1257")],
  ["cp1254", t("encoding.cp1254")],
  ["cp850", t("encoding.cp850")],
  ["mac_roman", t("encoding.mac_roman")],
  ["utf_8", t("encoding.utf_8")],
];

export const NOTICE_SECONDS = 20;

/** Returns a source name for pasted text. It includes milliseconds, because the name identifies the source. */
export function pastedName() {
  const now = new Date();
  return t("import.pasted_name", {
    timestamp: `${now.toLocaleString("sv")}.${String(now.getMilliseconds()).padStart(3, "0")}`,
  });
}

/**
 * Imports the games in `blob`. It takes no abort signal, so that navigation cannot interrupt the import.
 * @param {string} name
 * @param {Blob} blob
 * @param {ParseOptions} options
 * @returns {Promise<ImportReport>}
 */
export async function importGames(name, blob, options) {
  const content = await contentOf(blob, setup.max_import_bytes);
  const report = await upload("collection/import", content, undefined, { name, ...options });
  return {
    ...report,
    problems: formatMessages(report.problem_messages, report.problems),
    differences: formatMessages(report.difference_messages, report.differences),
  };
}

/** @param {ImportReport} report */
export function summaryOf(report) {
  const { added, duplicates, problems, differences, assumed } = report;
  const encoding =
    ENCODINGS.find(([name]) => name === report.guessed_encoding)?.[1] ?? report.guessed_encoding;
  const sentences = [
    duplicates
      ? t("import.added_with_duplicates", { count: added, duplicates })
      : t("import.added", { count: added }),
    report.replaced_ids.length > 0 && t("import.replaced", { count: report.replaced_ids.length }),
    report.problem_count === 1 && t("import.fault", { cause: problems[0] }),
    report.problem_count > 1 && t("import.faults", { count: report.problem_count, cause: problems[0] }),
    report.difference_count === 1 && t("import.difference", { cause: differences[0] }),
    report.difference_count > 1 &&
      t("import.differences", { count: report.difference_count, cause: differences[0] }),
    assumed.length > 0 && t("import.read_as", { variant: assumed.map(variantName) }),
    encoding && t("import.guessed_encoding", { encoding }),
  ];
  return sentences.filter(Boolean).join(" ");
}

/**
 * Returns a form field that sets `options.variant`.
 * @param {ParseOptions} options
 */
export const variantChoice = (options) =>
  variantField(options.variant, (/** @type {string} */ variant) =>
    Object.assign(options, { variant, chosen: true }),
  );

/** @typedef {(reason: string, options: ParseOptions, parse: Parser, blob?: Blob) => void} OptionsPrompt */

/** @type {OptionsPrompt} */
function promptForVariant(reason, options, parse) {
  const chosenOptions = { ...options, chosen: true };
  dialog(
    t("import.which_variant"),
    [el("p", { class: "faint" }, reason), variantChoice(chosenOptions)],
    t("import.read"),
    () => parse(chosenOptions),
  );
}

/** @type {OptionsPrompt} */
function promptForEncoding(reason, options, parse, blob) {
  let { encoding = ENCODINGS[0][0] } = options;
  const field = select(
    t("import.encoding"),
    ENCODINGS,
    encoding,
    (/** @type {string} */ name) => (encoding = name),
  );
  dialog(t("import.which_encoding"), [el("p", { class: "faint" }, reason), field], t("import.read"), () =>
    readOrAsk({ ...options, encoding }, parse, blob),
  );
}

/** @type {Record<string, OptionsPrompt>} keyed by the `remedy` of an error response */
const PROMPTS_BY_REMEDY = { "choose-variant": promptForVariant, "choose-encoding": promptForEncoding };

/**
 * Calls `parse`. If it fails because of the variant or the encoding, prompts the user for another.
 * @param {ParseOptions} options
 * @param {Parser} parse
 * @param {Blob} [blob] the input, from which a variant that fits is preselected
 */
export async function readOrAsk(options, parse, blob) {
  try {
    await parse(options);
  } catch (error) {
    if (!(error instanceof Refusal && error.remedy in PROMPTS_BY_REMEDY)) throw error;
    const search = blob && error.remedy === "choose-variant" && findReadableVariant(blob, options.variant);
    const variant = search ? await whileSaying(t("import.trying_variants"), search) : options.variant;
    const reason = `${capitalised(error.message).replace(/\.$/, "")}.`;
    PROMPTS_BY_REMEDY[error.remedy](reason, { ...options, variant }, parse, blob);
  }
}

/** @param {ImportReport} report */
async function deleteImportedGames({ added_ids: ids }) {
  await post("collection/delete", { ids });
  close(ids);
}

/**
 * Returns the buttons that undo an import, or repeat it with another variant or encoding.
 * @param {ImportReport} report
 * @param {ParseOptions} options the options that the import used
 * @param {Parser} parse
 */
export function remedies(report, options, parse) {
  async function undoImport() {
    await deleteImportedGames(report);
    await post("collection/delete", { ids: report.replaced_ids, deleted: false });
    notifyInNextView(t("games.moved_to_deleted", { count: report.added }), NOTICE_SECONDS);
    go(location.hash.slice(1) || "play");
  }
  /** @type {Parser} */
  const reimport = (newOptions) => deleteImportedGames(report).then(() => parse(newOptions));
  const { assumed, guessed_encoding: encoding } = report;
  return [
    report.added > 0 && button(t("import.undo"), once(undoImport)),
    assumed.length > 0 &&
      button(t("import.change_variant"), () =>
        promptForVariant(t("import.untagged"), { ...options, variant: assumed[0] }, reimport),
      ),
    encoding &&
      button(t("import.change_encoding"), () =>
        promptForEncoding(t("import.encoding_hint"), { ...options, encoding }, reimport),
      ),
  ];
}

/** @param {ImportReport} report */
export function listButton({ source }) {
  return button(t("import.show_all"), () => {
    keepForTab("games", { shelf: { source } });
    go("games");
  });
}
