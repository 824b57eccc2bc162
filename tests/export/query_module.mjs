// Reads a JSON list of [method, request] pairs, and prints the exported module's reply to each.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [directory, variant, hashMb] = process.argv.slice(2);
const { load } = await import(pathToFileURL(`${directory}/crownhead.mjs`));
const toErrorReply = (error) => ({ error: error.message });
const engine = await load(variant, { hashMb: Number(hashMb) }).catch(toErrorReply);

async function callMethod(method, request) {
  if (method === "load") return load(variant, request);
  if (method === "searchThenMutate") {
    const result = engine.search(request);
    request.moves.push("22-18");
    request.depth = 1;
    return result;
  }
  if (method !== "abort") return engine[method](request);
  const controller = new AbortController();
  const { atDepth, ...options } = request;
  const onProgress = ({ depth }) => depth >= atDepth && setTimeout(() => controller.abort());
  return engine.search({ ...options, signal: controller.signal, onProgress });
}

const replies = [];
for (const [method, request] of JSON.parse(readFileSync(0, "utf8"))) {
  replies.push(engine.error ? engine : await callMethod(method, request).catch(toErrorReply));
}
console.log(JSON.stringify(replies));
