// The server's API. Every request may safely be sent twice, so one that is cut off is simply sent again.
// In an exported site, a worker answers instead.

import { Link } from "../site/link.js";
import { isSite } from "../site/place.js";
import { t } from "./i18n.js";
import { onRefusal, Refusal, setTrouble } from "./notices.js";
import { remember, settingsOf } from "./store.js";
import { sleep } from "./tasks.js";
import { whileSaying } from "./waiting.js";

const ROOT = new URL("api/v1/", document.baseURI);
const RETRY_MS = 1000;
const UNAUTHORISED = 401;
const REFUSED = 1008; // the WebSocket close code that follows an error message
const NOT_ANSWERING = t("error.server_offline");
const link = isSite && new Link();
const begun = new Set(); // the games whose rules, or engine at some level, have been asked for

/**
 * The server's variants, levels, agents and limits.
 * @type {Record<string, any>}
 */
export const setup = {};

export async function loadSetup() {
  Object.assign(setup, await get("setup"));
  const token = new URLSearchParams(location.search).get("token");
  if (token && !link && token !== settingsOf("access").token) await adopt(token);
}

const bearing = (token) => token && { Authorization: `Bearer ${encodeURIComponent(token)}` };

/** An old bookmark must not replace the token that the other tabs are using, so it is tried first. */
async function adopt(token) {
  const trial = request(addressOf("collection/games", { limit: 0 }), { headers: bearing(token) });
  const refusal = await trial.then(
    () => null,
    onRefusal((error) => error),
  );
  if (refusal?.status !== UNAUTHORISED) remember("access", { token });
}

function setOffline(now) {
  setTrouble("server", now ? NOT_ANSWERING : null);
}

/** A route's address. Parameters that are null or undefined are left out. */
function addressOf(route, query = {}) {
  const address = new URL(route, ROOT);
  address.search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  return address;
}

async function request(address, { insists = true, ...options }, readBody = (response) => response.json()) {
  for (;;) {
    const headers = { ...bearing(settingsOf("access").token), ...options.headers };
    let response, answer;
    try {
      response = await fetch(address, { ...options, headers });
      answer = await (response.ok ? readBody(response) : response.json());
    } catch {
      options.signal?.throwIfAborted();
      if (response?.ok === false) throw new Refusal(t("error.server_failed", { status: response.status }));
      setOffline(true);
      if (!insists) return undefined;
      await sleep(RETRY_MS, options.signal);
      continue;
    }
    setOffline(false);
    options.signal?.throwIfAborted();
    if (!response.ok) throw new Refusal(answer.error, response.status, answer);
    return answer;
  }
}

export const get = (route, signal, query) =>
  link ? link.ask(route, query, signal) : request(addressOf(route, query), { signal });

export const fetchBlob = async (route, signal, query) =>
  link ? new Blob([await link.ask(route, query, signal)]) : (await fetchFile(route, signal, query)).blob;

/** A file from the server, as { blob, headers }. */
export const fetchFile = (route, signal, query) =>
  request(addressOf(route, query), { signal }, async (response) => ({
    blob: await response.blob(),
    headers: response.headers,
  }));

/** The first use of a game waits for it to be compiled or loaded, and the page says so meanwhile. */
function sayWhyItWaits(route, { variant, level = setup.levels.at(-1).level, agent } = {}) {
  const needsEngine = ["move", "analysis", "review"].includes(route) && !agent && !link;
  const question = { variant, level: needsEngine ? Math.floor(level) : null };
  const key = JSON.stringify(question);
  if (!(needsEngine || route === "position") || !setup.rules[variant] || begun.has(key)) return;
  begun.add(key);
  const values = { variant: t(`variant.title.${variant}`) };
  const text = t(link ? "waiting.download" : needsEngine ? "waiting.engine" : "waiting.rules", values);
  // If it fails, so does the request itself, which reports it.
  whileSaying(text, attempt("ready", question)).catch(() => begun.delete(key));
}

const plain = (body) => JSON.parse(JSON.stringify(body));
const posting = (body) => ({
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(body),
});

/** @type {(route: string, body: unknown, signal?: AbortSignal) => Promise<any>} */
export function post(route, body, signal) {
  sayWhyItWaits(route, body);
  return link
    ? link.ask(route, plain(body), signal)
    : request(addressOf(route), { ...posting(body), signal });
}

/** As `post`, but only once: if the server is not there, it gives undefined. */
export const attempt = (route, body, signal) =>
  link && route === "ready"
    ? link.checkReady(body, signal)
    : link
      ? link.ask(route, body, signal)
      : request(addressOf(route), { ...posting(body), signal, insists: false });

/** As `get`, likewise. */
export const glance = (route, signal, query) =>
  link ? get(route, signal, query) : request(addressOf(route, query), { signal, insists: false });

/** The bytes of a file or other Blob, if they are few enough to send. */
export async function contentOf(blob, limit = setup.max_upload_bytes) {
  if (blob.size > limit) throw new Refusal(t("error.file_too_large", { limit: limit / 1e6 }));
  return blob.arrayBuffer().catch(() => {
    throw new Refusal(t("error.unreadable_file"));
  });
}

export function upload(route, content, signal, query) {
  if (link) return link.ask(route, { ...query, content }, signal);
  return request(addressOf(route, query), { method: "POST", body: content, signal });
}

/** Runs a long job over a WebSocket: a browser allows all its tabs only six plain requests at a time. */
export async function stream(route, body, signal, onmessage) {
  sayWhyItWaits(route, body);
  if (link) return link.ask(route, body, signal, onmessage);
  for (;;) {
    signal.throwIfAborted();
    const socket = new WebSocket(new URL(route, ROOT).href.replace(/^http/, "ws"));
    let last;
    // Closing a socket that has not yet opened would log an error.
    const stop = () => socket.readyState === WebSocket.OPEN && socket.close();
    signal.addEventListener("abort", stop);
    socket.onopen = () => {
      setOffline(false);
      if (signal.aborted) stop();
      else socket.send(JSON.stringify(body));
    };
    socket.onmessage = ({ data }) => {
      last = JSON.parse(data);
      if (!signal.aborted && !last.error) onmessage(last);
    };
    const { code } = await new Promise((resolve) => (socket.onclose = resolve));
    signal.removeEventListener("abort", stop);
    signal.throwIfAborted();
    if (code === 1000) return;
    if (code === REFUSED) throw new Refusal(last.error, null, last);
    await sleep(RETRY_MS, signal);
    await get("setup", signal); // waits until the server is back
  }
}
