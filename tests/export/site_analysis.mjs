// Runs the analysis route of an exported site until it reports a depth, and prints its last report.
import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";

const [directory, request, depth] = process.argv.slice(2);
globalThis.postMessage = () => {};
globalThis.fetch = async (url) => new Response(await readFile(url));
const { engineRoutes } = await import(pathToFileURL(`${directory}/static/site/engines.js`));
const controller = new AbortController();
let lastReport;
await engineRoutes.analysis(JSON.parse(request), controller.signal, (report) => {
  lastReport = report;
  if (report.depth >= Number(depth)) controller.abort();
});
console.log(JSON.stringify(lastReport));
