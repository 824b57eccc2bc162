// Reads each PDN text of the JSON array on standard input with an exported site's reader, and prints the games.
// `reread` is a game after the site has written it as PDN and read it again.
import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

globalThis.postMessage = () => {};
globalThis.fetch = async (url) => new Response(await readFile(url));
const importModule = (name) => import(pathToFileURL(`${process.argv[2]}/static/site/${name}.js`));
const { engineRoutes } = await importModule("engines");
const { readJson } = await importModule("files");
const { formatPdn } = await importModule("pdn");
const { readGame } = await importModule("pdn-reader");
const { scanGames } = await importModule("pdn-scanner");
const context = { setup: await readJson("setup"), getPosition: engineRoutes.position, variant: "english" };

async function readAndRewrite(gameText) {
  const { game, cause } = await readGame(gameText, context);
  if (!game) return { error: cause.key };
  const [writtenText] = scanGames(await formatPdn(game));
  return { game, reread: (await readGame(writtenText, context)).game };
}

const results = [];
for (const text of await json(process.stdin))
  results.push(await Promise.all(scanGames(text).map(readAndRewrite)));
console.log(JSON.stringify(results));
