// The parts of the site's review that need no engine. `tests/export/test_site_review.py` tests the whole.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  buildGameTree,
  hasUnreadMoves,
  isForfeit,
  isGeneratedLine,
  parseClaimedResult,
} from "../../../src/crownhead/web/static/site/review/annotations.js";
import { removeDuplicateRoutes } from "../../../src/crownhead/web/static/site/review/board.js";
import {
  createEstimate,
  createProvenScore,
  encodeScore,
  mergeScores,
  selectMaxScore,
  toParentScore,
} from "../../../src/crownhead/web/static/site/review/score.js";
import {
  findRepeatedPositions,
  rankMoves,
} from "../../../src/crownhead/web/static/site/review/tablebase-ranking.js";

const DRAW = createProvenScore("draw");

const buildLine = (...annotations) =>
  buildGameTree({
    nodes: annotations.map((fields, index) => ({ parent: index ? index - 1 : null, move: "", ...fields })),
  });

test("score keys ascend from the fastest loss to the fastest win", () => {
  const losses = [0, 9, null].map((plies) => createProvenScore("loss", plies));
  const wins = [null, 9, 0].map((plies) => createProvenScore("win", plies));
  const estimates = [createEstimate(-1), DRAW, createEstimate(0), createEstimate(19_999)];
  const keys = [...losses, ...estimates, ...wins].map(encodeScore);
  assert.ok(keys.slice(1).every((key, index) => key > keys[index]));
});

test("a parent's score is negated and one ply further from mate", () => {
  assert.deepEqual(toParentScore(createProvenScore("loss", 4)), createProvenScore("win", 5));
  assert.deepEqual(toParentScore(createEstimate(0)), createEstimate(0));
  assert.deepEqual(toParentScore(DRAW), DRAW);
});

test("a proven score yields only to a search that adds a distance", () => {
  const win = createProvenScore("win", 7);
  assert.equal(mergeScores(createProvenScore("win"), win), win);
  assert.equal(mergeScores(DRAW, win), DRAW);
  assert.equal(mergeScores(undefined, win), win);
});

test("the maximum is a proven draw only if the other score is proven", () => {
  assert.deepEqual(selectMaxScore(createEstimate(-30), DRAW), createEstimate(0));
  assert.deepEqual(selectMaxScore(createProvenScore("loss"), DRAW), DRAW);
});

test("a claim is read from the end of a comment, or from a NAG", () => {
  const constants = { remarkPattern: "Only move\\.", firstMover: "white" };
  const cases = [
    [{ comment: "and 2-0" }, "white"],
    [{ comment: "0-1! Only move." }, "black"],
    [{ comment: "A trap. Red wins." }, "black"],
    [{ closing_comment: "DRAWN", comment: "+-" }, "draw"],
    [{ nags: [1, 20] }, "white"],
    [{ comment: "Not a draw" }, null],
    [{ comment: "ww" }, null],
    [{ comment: "Not read: 1-32 1-0" }, null],
  ];
  for (const [node, expected] of cases)
    assert.equal(parseClaimedResult(node, constants), expected, JSON.stringify(node));
});

test("a loss on time is a forfeit", () => {
  assert.ok(isForfeit({ Termination: "Lost on Time" }));
  assert.ok(!isForfeit({ Termination: "Repeated three times" }));
});

test("a generated line becomes the user's once it is extended", () => {
  assert.ok(isGeneratedLine(buildLine({}, { comment: "Generated." }), "Generated."));
  assert.ok(!isGeneratedLine(buildLine({ comment: "Generated." }, {}), "Generated."));
});

test("unread moves count unless the user has continued the line", () => {
  assert.ok(hasUnreadMoves(buildLine({ comment: "Not read: 1-32" })));
  assert.ok(!hasUnreadMoves(buildLine({ comment: "Not read: 1-32" }, {})));
  assert.ok(hasUnreadMoves(buildLine({ comment: "(Not read: 1-32)" }, {})));
});

test("of equivalent routes, the first is kept at the index of the last", () => {
  const moves = [0, 1, 0].map((code, index) => ({ code, index }));
  assert.deepEqual(removeDuplicateRoutes(moves), [moves[1], moves[0]]);
});

test("moves rank by the fastest win, then a draw, then the slowest loss", () => {
  const replies = [["win", 3], ["loss", 8], ["draw", 0], ["win", 9], ["loss", 2]]; // prettier-ignore
  const legalMoves = replies.map(([outcome, plies], index) => ({ index, nextProbe: { outcome, plies } }));
  const board = { probe: {}, legalMoves, play: () => ({ legalMoves: [{ isJump: false }] }) };
  assert.deepEqual(
    rankMoves(board).map(({ move }) => move.index),
    [4, 1, 2, 3, 0],
  );
  assert.deepEqual(rankMoves({ ...board, legalMoves: [...legalMoves, { nextProbe: null }] }), []);
});

test("a position is repeated if one more occurrence draws", () => {
  const boards = [..."abac"].map((positionKey) => ({ positionKey }));
  assert.deepEqual(findRepeatedPositions(boards, 3), [boards[0]]);
  assert.deepEqual(findRepeatedPositions(boards, 4), []);
});
