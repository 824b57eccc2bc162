// Runs the [route, body] pairs on standard input through an exported site's review routes, and prints a list with
// each one's result, or else its last message.
import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

globalThis.fetch = async (url) => new Response(await readFile(url));
const { reviewRoutes } = await import(pathToFileURL(`${process.argv[2]}/static/site/review/routes.js`));
const replies = [];
for (const [route, body] of await json(process.stdin)) {
  let lastMessage;
  replies.push((await reviewRoutes[route](body, null, (message) => (lastMessage = message))) ?? lastMessage);
}
console.log(JSON.stringify(replies));
