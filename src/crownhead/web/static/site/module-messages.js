// The engine module's public API returns English text. This module recovers its catalogue key and values.

/** @import { Message } from "../lib/translator.js" */

/**
 * Returns the message whose English template matches `text`, or null. A `{cause}` is matched recursively.
 * @param {string} text
 * @param {Record<string, string>} templates the `module_messages` of `setup.json`
 * @returns {Message | null}
 */
export function parseModuleMessage(text, templates) {
  for (const [key, template] of Object.entries(templates)) {
    const pattern = template.replace(/[.*+?^$()|[\]\\]/g, "\\$&").replace(/\{(\w+)\}/g, "(?<$1>.*)");
    const match = new RegExp(`^${pattern}$`).exec(text);
    if (!match) continue;
    /** @type {Record<string, unknown>} */
    const values = { ...match.groups };
    if (match.groups?.cause) values.cause = parseModuleMessage(match.groups.cause, templates) ?? values.cause;
    return { key, values };
  }
  return null;
}
