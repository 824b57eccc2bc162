import assert from "node:assert/strict";
import { test } from "node:test";
import { formatDate, formatMessage } from "../../../src/crownhead/web/static/lib/i18n.js";
import {
  negotiateLocale,
  pseudoLocalize,
  Translator,
} from "../../../src/crownhead/web/static/lib/translator.js";

test("negotiateLocale prefers the choice, then the browser's order, then English", () => {
  assert.equal(negotiateLocale(["de-DE", "nl-BE", "en"], null), "nl-BE");
  assert.equal(negotiateLocale(["nl-BE", "pt-BR"], "pt"), "pt-BR");
  assert.equal(negotiateLocale(["nl-BE"], "ru"), "ru");
  assert.equal(negotiateLocale(["de", "ja"], null), "en");
  assert.equal(negotiateLocale(["fr"], "constructor"), "fr");
  assert.equal(negotiateLocale(["en-US@posix"], null), "en");
});

test("Translator selects the plural form and formats the count", () => {
  const forms = { one: "{count} ход", few: "{count} хода", many: "{count} ходов", other: "{count} хода" };
  const entries = Object.entries(forms).map(([form, template]) => [`moves.${form}`, template]);
  const translator = new Translator(Object.fromEntries(entries), "ru");
  const texts = [21, 3, 11, 1.5].map((count) => translator.format("moves", { count }));
  assert.deepEqual(texts, ["21 ход", "3 хода", "11 ходов", "1,5 хода"]);
});

test("Translator formats lists and nested messages, and does not expand a value", () => {
  const translator = new Translator({ outer: "{name}: {squares}, {inner}", inner: "zet {move}" }, "nl");
  const values = {
    name: "{squares} $&",
    squares: [1, 2, 3],
    inner: { key: "inner", values: { move: "32-28" } },
  };
  assert.equal(translator.format("outer", values), "{squares} $&: 1, 2 en 3, zet 32-28");
});

test("Translator rejects an unknown key and a missing value", () => {
  const translator = new Translator({ greeting: "Hello, {name}" }, "en");
  assert.throws(() => translator.format("toString"), /no key "toString"/);
  assert.throws(() => translator.format("greeting"), /needs a value for \{name\}/);
});

test("pseudoLocalize replaces every ASCII letter outside placeholders", () => {
  assert.deepEqual(pseudoLocalize({ key: "Play {move} now" }), { key: "⟦Þļáý~ {move} ñóŵ~⟧" });
});

test("formatMessage returns the fallback text for an unknown key", () => {
  assert.equal(formatMessage({ key: "color.white" }, "fallback"), "White");
  assert.equal(formatMessage({ key: "unknown" }, "fallback"), "fallback");
  assert.equal(formatMessage(null, "fallback"), "fallback");
});

test("formatDate omits unknown parts and keeps what is not a date", () => {
  const texts = ["1997.08.05", "1997-08-05", "1997.08.??", "1997.??.??", "1997.02.31", "spring"].map(
    formatDate,
  );
  assert.deepEqual(texts, ["Aug 5, 1997", "Aug 5, 1997", "Aug 1997", "1997", "1997.02.31", "spring"]);
});
