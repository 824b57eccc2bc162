import assert from "node:assert/strict";
import { test } from "node:test";
import { formatMessage } from "../../../src/crownhead/web/static/lib/i18n.js";
import english from "../../../src/crownhead/web/static/locales/en.json" with { type: "json" };
import { parseModuleMessage } from "../../../src/crownhead/web/static/site/module-messages.js";

const templates = Object.fromEntries(
  Object.entries(english).filter(([key]) => /^(module|outcome)\./.test(key)),
);

test("parseModuleMessage recovers the key of an error and of its cause", () => {
  const text = "invalid FEN 'B:W21:B21': square 21 is used twice";
  const message = parseModuleMessage(text, templates);
  const cause = { key: "module.square_used_twice", values: { square: "21" } };
  assert.deepEqual(message, { key: "module.invalid_fen", values: { fen: "B:W21:B21", cause } });
  assert.equal(formatMessage(message), text);
});

test("parseModuleMessage matches each template with its own key", () => {
  for (const [key, template] of Object.entries(templates))
    assert.equal(parseModuleMessage(template.replace(/\{\w+\}/g, "7"), templates).key, key);
});

test("parseModuleMessage returns null for any other text", () => {
  assert.equal(parseModuleMessage("the board is empty!", templates), null);
});
