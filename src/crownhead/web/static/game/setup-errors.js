// Words the rejection of a FEN in terms of the board, for the editor, where the user types no FEN.

import { t } from "../lib/i18n.js";

/** @import { Message } from "../lib/translator.js" */

/**
 * Returns the cause of `message` as a sentence, and the name of the square that it concerns, if any.
 * @param {Message} message from the server or the engine module
 */
export function describeSetupError(message) {
  const cause = /** @type {Message | string} */ (message.values?.cause ?? message);
  const { key = "", values = {} } = typeof cause === "string" ? {} : cause;
  const squareName = values.square === undefined ? null : String(values.square);
  const text = key.includes("uncrowned_man")
    ? t("editor.uncrowned_man", values)
    : t("common.sentence", { text: cause });
  return { text: text.replace(/\p{L}/u, (letter) => letter.toUpperCase()), squareName };
}
