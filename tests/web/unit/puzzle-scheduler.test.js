import assert from "node:assert/strict";
import { test } from "node:test";

import {
  computeGrade,
  listNewUserPuzzles,
  selectNextPuzzle,
} from "../../../src/crownhead/web/static/review/puzzle-scheduler.js";

const HOUR_MS = 3_600_000;
const EVENING = new Date(2026, 0, 10, 21).getTime();
const DRAW = { Result: "1/2-1/2" };

const createPuzzle = (fen, grade, id = null, tags = { Result: "1-0" }) => ({
  id,
  grade,
  game: { fen, tags },
});
const PUZZLES = [..."abcdefgh"].map((fen, index) =>
  createPuzzle(fen, 1 + (index >> 1), fen === "h" ? 1 : null),
);

/** An attempt's code is a one-letter FEN, a grade, and `+` for solved or `-` for missed. */
const parseAttempts = (codes) =>
  (codes.match(/\S+/g) ?? []).map(([fen, grade, result], index) => ({
    fen,
    grade: Number(grade),
    solved: result === "+",
    at: EVENING + index,
  }));

function selectFen(codes, { hours = 0, grade = 1, skippedFens = [], puzzles = PUZZLES } = {}) {
  const options = { grade, now: EVENING + hours * HOUR_MS, skippedFens };
  return selectNextPuzzle(puzzles, parseAttempts(codes), options).game.fen;
}

test("the grade follows the streaks of first attempts", () => {
  const expectedGrades = {
    "": 1,
    "a1+ b1+ c2+": 1,
    "a1+ b1+ c2+ d2+": 2,
    "a1+ a1+ a1+ a1+": 1,
    "s4+ t4+ u4+ v4+ w5- x5-": 4,
    "s4+ t4+ u4+ v4+ w4- x4-": 3,
  };
  for (const [codes, expected] of Object.entries(expectedGrades))
    assert.equal(computeGrade(parseAttempts(codes)), expected, codes);
});

test("the new puzzle nearest to the grade is selected, and else the least recently attempted", () => {
  assert.equal(selectFen(""), "a");
  assert.equal(selectFen("", { skippedFens: ["a"] }), "b");
  assert.equal(selectFen("", { grade: 3 }), "h"); // the user's own puzzle has priority within one grade
  assert.equal(selectFen("a1+ b1+ c2+"), "d");
  assert.equal(selectFen("a1+ b1+ c2+ d2+", { grade: 2 }), "e");
  assert.equal(selectFen("c1+ a1+ b1+ d1+ e1+ f1+ g1+ h1+"), "c");
});

test("a missed puzzle is due after three others or an hour, and once more on the next calendar day", () => {
  assert.deepEqual(
    [selectFen("b1- x1+ y1+"), selectFen("b1- x1+ y1+ z1+"), selectFen("b1-", { hours: 1 })],
    ["a", "b", "b"],
  );
  assert.deepEqual(
    [2.9, 3].map((hours) => selectFen("b1- b1+", { hours })),
    ["a", "b"],
  );
  assert.equal(selectFen("b1- b1+ b1+", { hours: 99 }), "a");
});

test("wins precede draws, and plain exchanges come last", () => {
  const puzzles = [
    createPuzzle("x", 1, 1, { ...DRAW, Themes: "exchange, only move" }),
    createPuzzle("d", 1, 2, DRAW),
    createPuzzle("s", 1),
    createPuzzle("w", 5, 3),
  ];
  assert.deepEqual(
    ["", "s1+", "s1+ d1+"].map((codes) => selectFen(codes, { puzzles })),
    ["s", "d", "x"],
  );
  const listFens = (codes) => listNewUserPuzzles(puzzles, parseAttempts(codes)).map(({ game }) => game.fen);
  assert.deepEqual(
    [listFens(""), listFens("d1-")],
    [
      ["w", "d", "x"],
      ["w", "x"],
    ],
  );
});
