// Formats the messages of one catalogue, and negotiates a locale. This module has no side effects.

/**
 * @typedef {Record<string, string>} Catalogue message templates by key
 * @typedef {Record<string, unknown>} Values the values of a template's placeholders, by name
 * @typedef {{ key: string, values?: Values }} Message a sentence as the server or a worker sends it
 */

/** The supported languages, each with its own name for itself. */
export const LANGUAGES = { en: "English", nl: "Nederlands", ru: "Русский", pt: "Português", fr: "Français" };
/** Accented and padded English, which reveals untranslated text and tight layouts. */
export const PSEUDO_LOCALE = "en-XA";

const PLACEHOLDER_PATTERN = /\{(\w+)\}/;
const ASCII_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ACCENTED_LETTERS = "áƀçðéƒĝĥíĵķļɱñóþɋŕšţúṽŵẋýžÁƁÇÐÉƑĜĤÍĴĶĻṀÑÓÞɊŔŠŢÚṼŴẊÝŽ";
const PSEUDO_PADDING_RATIO = 0.3;

/** @param {string} locale a BCP 47 tag */
export const getLanguage = (locale) => locale.split("-")[0].toLowerCase();

/**
 * Returns the first of `browserLocales` that has `chosenLanguage`, or any supported language if that is null.
 * The region is kept, because it determines the format of dates and numbers.
 * @param {readonly string[]} browserLocales
 * @param {string | null} chosenLanguage
 */
export function negotiateLocale(browserLocales, chosenLanguage) {
  const candidates = browserLocales.filter((locale) => /^[a-z]+(-[a-z]{2})?$/i.test(locale));
  if (chosenLanguage && Object.hasOwn(LANGUAGES, chosenLanguage))
    return candidates.find((locale) => getLanguage(locale) === chosenLanguage) ?? chosenLanguage;
  const locale = browserLocales.find((tag) => Object.hasOwn(LANGUAGES, getLanguage(tag))) ?? "en";
  return candidates.includes(locale) ? locale : getLanguage(locale);
}

/**
 * Returns `catalogue` with each template accented, padded and enclosed in ⟦ and ⟧. Placeholders are unchanged.
 * @param {Catalogue} catalogue
 * @returns {Catalogue}
 */
export function pseudoLocalize(catalogue) {
  const entries = Object.entries(catalogue).map(([key, template]) => {
    const accented = template.replace(/\{\w+\}|[a-z]/gi, (match) =>
      match.length > 1 ? match : ACCENTED_LETTERS[ASCII_LETTERS.indexOf(match)],
    );
    const padded = accented.replace(/\{\w+\}|(\p{L}+)/gu, (match, word) =>
      word ? word + "~".repeat(Math.round(word.length * PSEUDO_PADDING_RATIO)) : match,
    );
    return [key, `⟦${padded}⟧`];
  });
  return Object.fromEntries(entries);
}

/**
 * English lists are British, without a serial comma, as the catalogue's sentences are.
 * @param {string} locale
 * @param {Intl.ListFormatType} [type]
 */
export const createListFormat = (locale, type) =>
  new Intl.ListFormat(getLanguage(locale) === "en" ? "en-GB" : locale, { type });

export class Translator {
  #catalogue;
  #locale;
  #pluralRules;

  /**
   * @param {Catalogue} catalogue
   * @param {string} locale
   */
  constructor(catalogue, locale) {
    this.#catalogue = catalogue;
    this.#locale = locale;
    this.#pluralRules = new Intl.PluralRules(locale);
  }

  /** @param {string} key */
  #hasKey(key) {
    return Object.hasOwn(this.#catalogue, key) || Object.hasOwn(this.#catalogue, `${key}.other`);
  }

  /**
   * Returns the template of `key` split at its placeholders, each of which is replaced by its value.
   * @param {string} key
   * @param {Values} values `count` also selects the plural form
   * @returns {unknown[]}
   */
  formatToParts(key, values = {}) {
    if (!this.#hasKey(key)) throw new RangeError(`the catalogue for ${this.#locale} has no key "${key}"`);
    const template =
      this.#catalogue[key] ??
      this.#catalogue[`${key}.${this.#pluralRules.select(Number(values.count))}`] ??
      this.#catalogue[`${key}.other`];
    return template.split(PLACEHOLDER_PATTERN).map((part, index) => {
      if (index % 2 === 0) return part;
      if (!(part in values)) throw new RangeError(`the message "${key}" needs a value for {${part}}`);
      return this.#formatValue(values[part]);
    });
  }

  /**
   * @param {string} key
   * @param {Values} [values]
   */
  format(key, values) {
    return this.formatToParts(key, values).join("");
  }

  /**
   * @param {unknown} value
   * @returns {unknown}
   */
  #formatValue(value) {
    if (typeof value === "number") return value.toLocaleString(this.#locale);
    if (Array.isArray(value))
      return createListFormat(this.#locale).format(value.map((item) => String(this.#formatValue(item))));
    const message = /** @type {Message | null} */ (value);
    return message?.key ? this.format(message.key, message.values) : value;
  }
}
