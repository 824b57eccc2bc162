// The parts of the site's PDN reader that need no engine. `tests/export/test_site_pdn.py` tests the whole reader.

import assert from "node:assert/strict";
import { test } from "node:test";
import { computeGameKey } from "../../../src/crownhead/web/static/site/game-import.js";
import { decodeText } from "../../../src/crownhead/web/static/site/pdn-encoding.js";
import { MovetextParser } from "../../../src/crownhead/web/static/site/pdn-movetext.js";
import { scanGames } from "../../../src/crownhead/web/static/site/pdn-scanner.js";
import { convertFen } from "../../../src/crownhead/web/static/site/pdn-squares.js";
import { findDeclaredVariant, parseResult } from "../../../src/crownhead/web/static/site/pdn-tags.js";

test("scanGames reports the line of a fault, and continues with the next game", () => {
  const games = scanGames('[Event "A"]\r\n{two\r\nlines} 1. 11-15 23-l9 *\r\n[Event "B"] 1. 9-13 *');
  const cause = { key: "pdn.unsupported.text", values: { text: "23-l9 *" } };
  assert.deepEqual(
    games.map(({ fault }) => fault),
    [{ line: 3, cause }, null],
  );
});

test("decodeText follows a BOM or the chosen encoding, and otherwise requires UTF-8", () => {
  const cyrillicBytes = new Uint8Array([0xdf, 0xed]);
  assert.equal(decodeText(Buffer.from("\ufeffЯн", "utf16le")), "Ян");
  assert.equal(decodeText(cyrillicBytes, "cp1251"), "Ян");
  assert.throws(
    () => decodeText(cyrillicBytes),
    ({ details }) => details.remedy === "choose-encoding",
  );
  assert.throws(() => decodeText(cyrillicBytes, "cp850"), /unsupported.encoding/);
  assert.throws(() => decodeText(Buffer.from("PK\x03\x04\0\0a")), /not_text/);
});

test("parseResult counts from the side that moves first", () => {
  const results = ["2-0", "0 – 2", "White wins", "½-½", "0-0", "4-6"].map(
    (text) => parseResult(text, "white").result,
  );
  assert.deepEqual(results, ["1-0", "0-1", "1-0", "1/2-1/2", "*", "*"]);
});

test("findDeclaredVariant lets Variant refine GameType, and rejects another board size", () => {
  const rules = {
    international: { size: 10, tags: { GameType: "20" } },
    antidraughts: { size: 10, tags: { GameType: "98" } },
  };
  const findVariant = (tags) => findDeclaredVariant(new Map(Object.entries(tags)), rules);
  assert.equal(findVariant({ GameType: "20", Variant: "Antidraughts" }), "antidraughts");
  assert.equal(findVariant({ GameType: "99", Variant: "From Position" }), "international");
  assert.equal(findVariant({ Event: "Cup" }), undefined);
  assert.throws(() => findVariant({ GameType: "20,W,12,12,N2,0" }), /unknown_variant/);
});

test("convertFen expands ranges before it maps squares, and keeps the counters", () => {
  const rules = { size: 8, places: Array(32) };
  assert.equal(
    convertFen("W:WK1-2:B5:H3:F9", { isRotated: true, swapsColors: true }, rules),
    "B:BK32,K31:W28:H3:F9",
  );
});

test("MovetextParser rejects input past its limits", async () => {
  const position = { fen: "", legal_moves: [{ notation: "9-13", route: [9, 13], landings: [[9], [13]] }] };
  const parseText = (text, nextPosition) =>
    new MovetextParser(scanGames(text)[0].tokens, {
      parseRoute: () => [9, 13],
      playMove: async () => nextPosition,
    }).parse(position);
  await assert.rejects(parseText("9-13 ".repeat(10_001), position), /too_long/);
  await assert.rejects(parseText("9-13 (".repeat(101), { fen: "", legal_moves: [] }), /too_deep/);
});

test("computeGameKey ignores what writing PDN adds, but not a comment", () => {
  const game = {
    variant: "english",
    fen: null,
    tags: {},
    comment: "",
    nodes: [{ parent: null, move: "9-13" }],
  };
  const withNode = (fields) => ({ ...game, nodes: [{ ...game.nodes[0], ...fields }] });
  const rereadGame = {
    ...withNode({ mark: "", nags: [], comment: "" }),
    tags: { Result: "*", GameType: "21" },
  };
  assert.equal(computeGameKey(rereadGame), computeGameKey(game));
  assert.notEqual(computeGameKey(withNode({ comment: "Weak" })), computeGameKey(game));
});
