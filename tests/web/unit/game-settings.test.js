import assert from "node:assert/strict";
import { test } from "node:test";

import { getDefaultColor, getRematchSettings } from "../../../src/crownhead/web/static/game/game-settings.js";

test("the default colour is the first mover, unless the previous choice still applies", () => {
  assert.equal(getDefaultColor(undefined, undefined, "white"), "white");
  assert.equal(getDefaultColor("black", "black", "white"), "white");
  assert.equal(getDefaultColor("black", "white", "white"), "black");
  assert.equal(getDefaultColor("random", "black", "white"), "random");
});

test("a rematch swaps the colours, and keeps the players and the clocks", () => {
  const tags = { Black: "Ann", White: "Bo" };
  assert.deepEqual(getRematchSettings({ ...tags, TimeControl: "90+2" }, { color: "white", opponent: null }), {
    color: "black",
    opponent: null,
    name: "Bo",
    otherName: "Ann",
    timed: true,
    minutes: 1.5,
    increment: 2,
  });
  assert.deepEqual(getRematchSettings(tags, { color: "black", opponent: 3 }), {
    color: "white",
    opponent: 3,
    name: "Ann",
    otherName: "Bo",
    timed: false,
  });
});
