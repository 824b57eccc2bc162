import assert from "node:assert/strict";
import { test } from "node:test";

import { describeSetupError } from "../../../src/crownhead/web/static/game/setup-errors.js";
import { describeEnding, translateStoredText } from "../../../src/crownhead/web/static/game/stored-text.js";
import { getVerdict } from "../../../src/crownhead/web/static/review/problem-verdicts.js";

test("a termination is worded with the result, and PDN's placeholders are omitted", () => {
  for (const [termination, winner, userColor, expected] of [
    ["Normal", "white", null, "White wins."],
    ["", null, null, "Draw."],
    ["Time forfeit", "black", null, "White ran out of time. Black wins."],
    ["Black resigned", "white", "black", "You resigned. White wins."],
    ["Black resigned", "white", "white", "Black resigned. White wins."],
    ["White resigned", "white", "black", "White resigned. White wins."],
    ["Draw by agreement", null, "black", "Draw by agreement."],
    ["adjudication.", null, null, "Adjudication. Draw."],
    ["White wins on appeal", "white", null, "White wins on appeal."],
  ])
    assert.equal(describeEnding(termination, winner, userColor), expected);
});

test("a name that Crownhead did not write is unchanged", () => {
  for (const name of ["constructor", "{level} $&", "Crownhead, level 2.5 / Crownhead, level 7"])
    assert.equal(translateStoredText(name), name);
});

test("a setup error omits the FEN, for the server and for the engine module", () => {
  const describe = (key, cause) => describeSetupError({ key, values: { fen: "'B:W:B'", cause } });
  assert.deepEqual(describe("fen.invalid", { key: "fen.empty_board" }), {
    text: "The board is empty.",
    squareName: null,
  });
  assert.equal(describe("module.invalid_fen", "an unknown cause").text, "An unknown cause.");
  for (const key of ["fen.uncrowned_man.white", "module.uncrowned_man"])
    assert.deepEqual(describe("fen.invalid", { key, values: { square: "b8" } }), {
      text: "The man on b8 is on the row where it is crowned. Make it a king, or move it.",
      squareName: "b8",
    });
});

test("the most serious finding determines a problem's verdict", () => {
  for (const [keys, expected] of [
    [["only_key", "sound", "no_dual"], "sound"],
    [["only_key", "sound", "duals.time"], "sound"],
    [["only_key", "sound", "duals.real"], "cooked"],
    [["keys", "unknown"], "cooked"],
    [["keys", "flaw.draws.proven"], "fails"],
    [["flaw.loses.likely"], "doubtful"],
    [["parse_error"], "fails"],
    [["unknown"], "unproven"],
    [["only_key"], "unwritten"],
  ]) {
    const findings = keys.map((key) => ({ text: "", message: { key: `findings.${key}` } }));
    assert.equal(getVerdict([{ text: "a line of moves", message: null }, ...findings]), expected);
  }
});
