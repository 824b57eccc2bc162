import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import {
  decodeLink,
  encodeLink,
  findLinkFragment,
  MAX_FRAGMENT_LENGTH,
} from "../../../src/crownhead/web/static/share/link-format.js";

const CONTENT = {
  view: "analysis",
  pdn: '[GameType "21"] 1. 11-15 {дамка <b>} *',
  path: [0],
  bottom: "white",
};
const encodeFragment = async (content) => new URL(await encodeLink(content, "https://club.example/")).hash;
const forgeFragment = (json) => `#share?data=${deflateSync(json).toString("base64url")}&v=1`;

test("encodeLink omits the query, the credentials and the old fragment", async () => {
  const link = await encodeLink(CONTENT, "http://ann:secret@127.0.0.1:8000/board/?token=secret#play");
  assert.match(link, /^http:\/\/127\.0\.0\.1:8000\/board\/#share\?data=[\w-]+&v=1$/);
  assert.deepEqual(await decodeLink(findLinkFragment(` ${link}\n`)), CONTENT);
});

test("decodeLink reads version 1, even if punctuation follows it", async () => {
  assert.deepEqual(await decodeLink(`${forgeFragment(JSON.stringify(CONTENT))}).`), CONTENT);
});

test("decodeLink rejects every truncation, and no changed character gives other content", async () => {
  const fragment = await encodeFragment(CONTENT);
  for (let index = "#share?".length; index < fragment.length; index++) {
    await assert.rejects(decodeLink(fragment.slice(0, index)), /damaged or incomplete/);
    await decodeLink(`${fragment.slice(0, index)}Q${fragment.slice(index + 1)}`).then(
      (content) => assert.deepEqual(content, CONTENT),
      (error) => assert.match(error.message, /damaged or incomplete/),
    );
  }
});

test("decodeLink rejects content of the wrong type or size", async () => {
  const changes = [
    { view: "play" },
    { pdn: 1 },
    { pdn: " ".repeat(1e6) },
    { path: ["length"] },
    { bottom: "red" },
  ];
  for (const content of [null, ...changes.map((change) => ({ ...CONTENT, ...change }))])
    await assert.rejects(decodeLink(forgeFragment(JSON.stringify(content))), /damaged or incomplete/);
});

test("a newer version and an over-long link have their own messages", async () => {
  await assert.rejects(decodeLink("#share?data=x&v=2"), /newer Crownhead/);
  await assert.rejects(decodeLink(`#share?data=${"A".repeat(MAX_FRAGMENT_LENGTH)}&v=1`), /at most 16,000/);
  const pdn = createHash("shake256", { outputLength: MAX_FRAGMENT_LENGTH }).digest("hex");
  await assert.rejects(encodeFragment({ ...CONTENT, pdn }), /too long for a link/);
});

test("findLinkFragment ignores a link inside PDN", () => {
  assert.equal(findLinkFragment('[Site "https://club.example/#share?data=x&v=1"] 1. 11-15 *'), null);
});
