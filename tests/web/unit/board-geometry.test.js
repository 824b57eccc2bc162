import assert from "node:assert/strict";
import { test } from "node:test";

import { listEdgeLabels } from "../../../src/crownhead/web/static/board/coordinates.js";
import { listCandidateVariants } from "../../../src/crownhead/web/static/game/variant-candidates.js";

function createRules(size, firstMover, { isAlgebraic = false, isMirrored = false } = {}) {
  const places = Array.from({ length: (size * size) / 2 }, (_, index) => {
    const row = Math.floor((2 * index) / size);
    return [row, ((2 * index) % size) + ((row + (isMirrored ? 0 : 1)) % 2)];
  });
  const names = places.map(([row, column], index) =>
    isAlgebraic ? `${"abcdefgh"[column]}${size - row}` : String(index + 1),
  );
  return { size, first_mover: firstMover, places, names };
}

const RULES = {
  english: createRules(8, "black"),
  russian: createRules(8, "white", { isAlgebraic: true }),
  italian: createRules(8, "white", { isMirrored: true }),
  international: createRules(10, "white"),
};

function formatEdges({ size, places, names }, isFlipped) {
  const squares = places.map((cell, index) => {
    const [row, column] = cell.map((value) => (isFlipped ? size - 1 - value : value));
    return { name: names[index], row, column };
  });
  const labels = listEdgeLabels(squares, size).sort((a, b) => a.index - b.index);
  return ["right", "bottom"].map((edge) =>
    labels.flatMap((label) => (label.edge === edge ? label.text : [])).join(" "),
  );
}

test("edge labels are the numbers of the edge squares, or ranks and files, in both orientations", () => {
  assert.deepEqual(formatEdges(RULES.international, false), ["5 15 25 35 45", "46 47 48 49 50"]);
  assert.deepEqual(formatEdges(RULES.international, true), ["46 36 26 16 6", "5 4 3 2 1"]);
  assert.deepEqual(formatEdges(RULES.italian, false), ["8 16 24 32", "29 30 31 32"]);
  assert.deepEqual(formatEdges(RULES.russian, false), ["8 7 6 5 4 3 2 1", "a b c d e f g h"]);
  assert.deepEqual(formatEdges(RULES.russian, true), ["1 2 3 4 5 6 7 8", "h g f e d c b a"]);
});

for (const [text, failedVariant, expected] of [
  ['[Date "2020-11-15"] {11-15} 1. c3-d4 f6-g5 1-0', "english", ["russian"]],
  ["1. 32-28 19-23", "russian", ["international"]],
  ["1. 09-14", "international", ["english"]],
  ["1. 22-19", "english", ["italian"]],
  ["W:W32,K45:B1-17", "english", ["international"]],
  ['[Result "2-0"] [FEN "W:WKa1:Bc3"] a1:e5', "english", ["russian"]],
  ["W:W21:B9", "russian", ["english", "italian", "international"]],
  ['1. 11-15 * [FEN "W:W50:B1"] *', "russian", ["english"]],
  ["1. 11-28", "english", []],
  ["no moves", "english", []],
])
  test(`the candidate variants of ${text} are [${expected}]`, () => {
    assert.deepEqual(listCandidateVariants(text, RULES, failedVariant), expected);
  });
