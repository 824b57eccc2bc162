// The page's language. Importing this module loads one catalogue, so `t` also works at a module's top level.
// A change of language reloads the page. Workers do not import this module: they send a `Message`.

import {
  createListFormat,
  getLanguage,
  LANGUAGES,
  negotiateLocale,
  PSEUDO_LOCALE,
  pseudoLocalize,
  Translator,
} from "./translator.js";

/**
 * @typedef {import("./translator.js").Message} Message
 * @typedef {import("./translator.js").Values} Values
 */

const STORAGE_KEY = "crownhead.language";

/** Returns the language chosen in the settings, or null if the browser's preference applies. */
export function getChosenLanguage() {
  try {
    return window.localStorage.getItem(STORAGE_KEY);
  } catch {
    return null; // storage is disabled, or this is Node.js
  }
}

/**
 * @param {string} language
 * @returns {Promise<import("./translator.js").Catalogue>}
 */
async function loadCatalogue(language) {
  const url = new URL(`../locales/${language}.json`, import.meta.url);
  // Unit tests run in Node.js, which cannot fetch a file. A JSON import needs a browser from 2025.
  const fileSystem = Reflect.get(globalThis, "process")?.getBuiltinModule?.("node:fs");
  return fileSystem ? JSON.parse(fileSystem.readFileSync(url)) : (await fetch(url)).json();
}

/**
 * Loads the catalogue of `preferredLocale`, or else English, or else any that an offline site has cached.
 * @param {string} preferredLocale
 */
async function loadFirstAvailable(preferredLocale) {
  for (const locale of [preferredLocale, ...Object.keys(LANGUAGES)]) {
    const catalogue = await loadCatalogue(getLanguage(locale)).catch(() => null);
    if (catalogue) return { locale, catalogue };
  }
  throw new Error("no catalogue in static/locales could be loaded");
}

const browserLocales = "document" in globalThis ? navigator.languages : [];
const { locale, catalogue } = await loadFirstAvailable(negotiateLocale(browserLocales, getChosenLanguage()));
const translator = new Translator(locale === PSEUDO_LOCALE ? pseudoLocalize(catalogue) : catalogue, locale);

/** The language of the loaded catalogue: a key of `LANGUAGES`. */
export const language = getLanguage(locale);

/**
 * Stores the choice and reloads the page. Rejects if storage is disabled, or the catalogue cannot be loaded.
 * @param {string | null} chosenLanguage null for the browser's preference
 */
export async function chooseLanguage(chosenLanguage) {
  await loadCatalogue(getLanguage(negotiateLocale(browserLocales, chosenLanguage)));
  if (chosenLanguage) localStorage.setItem(STORAGE_KEY, chosenLanguage);
  else localStorage.removeItem(STORAGE_KEY);
  location.reload();
}

/**
 * Translates `key`. A number, an array or a `Message` in `values` is formatted for the locale.
 * @param {string} key
 * @param {Values} [values] `count` also selects the plural form
 */
export const t = (key, values) => translator.format(key, values);

/**
 * As `t`, for a sentence with elements among its `values`. Returns children for `el` or `fill`.
 * @param {string} key
 * @param {Values} values
 */
export const translateToNodes = (key, values) =>
  /** @type {(string | Node)[]} */ (translator.formatToParts(key, values));

/**
 * Translates a message from the server or a worker.
 * @param {Message | null | undefined} message
 * @param {string} fallbackText returned if there is no `message`, or the catalogue lacks its key
 */
export function formatMessage(message, fallbackText = "") {
  try {
    return message ? t(message.key, message.values) : fallbackText;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    console.warn(error.message); // a stored message may come from another release
    return fallbackText;
  }
}

/**
 * Translates each of `texts` by the message at the same index.
 * @param {(Message | null)[] | undefined} messages
 * @param {string[]} texts
 */
export const formatMessages = (messages, texts) =>
  texts.map((text, index) => formatMessage(messages?.[index], text));

/**
 * @param {number} value
 * @param {Intl.NumberFormatOptions} [options]
 */
export const formatNumber = (value, options) => value.toLocaleString(locale, options);

/** @param {number} fraction 1 is 100% */
export const formatPercent = (fraction) => formatNumber(fraction, { style: "percent" });

/**
 * @param {string[]} items
 * @param {Intl.ListFormatType} type "conjunction" joins with "and", and "disjunction" with "or"
 */
export const formatList = (items, type = "conjunction") => createListFormat(locale, type).format(items);

/**
 * Formats a date in the page's only date format. A string is a PDN or ISO date, such as "1997.08.??", whose
 * unknown parts are omitted. Any other string is returned unchanged.
 * @param {Date | string} date
 * @returns {string}
 */
export function formatDate(date) {
  if (date instanceof Date) return date.toLocaleDateString(locale, { dateStyle: "medium" });
  const [, year, month, day] =
    /^(\d{4})(?:[.-](\d\d|\?\?)(?:[.-](\d\d|\?\?))?)?$/.exec(date)?.map(Number) ?? [];
  if (!year) return date;
  if (!month) return String(year);
  const parsedDate = new Date(year, month - 1, day || 1);
  if (parsedDate.getMonth() !== month - 1) return date;
  return day
    ? formatDate(parsedDate)
    : parsedDate.toLocaleDateString(locale, { year: "numeric", month: "short" });
}
