// The client of an exported site's worker. Only `lib/api.js` uses it.

import { formatMessage, language, t } from "../lib/i18n.js";
import { Refusal } from "../lib/notices.js";
import { requestPersistentStorage } from "./persistence.js";
import { FULL_PROGRAM } from "./place.js";

/** @import { Message } from "../lib/translator.js" */
/** @typedef {import("./worker.js").Reply} Reply */

const STARTUP_ERROR = t("site.startup_failed");
const NOT_FOUND = 404;
const WRITE_ROUTES = ["collection/save", "collection/tried", "collection/import"];

// These block a worker for many seconds, so each runs in a dedicated one, which an abort terminates.
const BLOCKING_ROUTES = ["review", "retry"];
const PDN_ROUTES = ["pdn/read", "collection/import"];

/** Translates the reader's problems, which the server would send as text. @param {Record<string, any>} report */
function translateProblems(report) {
  for (const field of ["errors", "warnings", "problems"])
    report[field] &&= report[field].map((/** @type {Message} */ message) => formatMessage(message));
  return report;
}

export class Link {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {Map<number, (reply: Reply) => void>} */
  #replyHandlers = new Map();
  #lastRequestId = 0;
  #hasFailed = false;
  /** @type {Set<string>} the variants whose engine failed to load, and has not loaded since */
  #unavailableVariants = new Set();
  /** @type {Promise<ServiceWorkerRegistration> | null} */
  #registration = null;
  #isDedicated;
  /** @type {Link[]} */
  #idleDedicatedLinks = [];

  constructor({ isDedicated = false } = {}) {
    this.#isDedicated = isDedicated;
    this.#worker.onmessage = ({ data }) => {
      if (!("loaded" in data)) return this.#replyHandlers.get(data.id)?.(data);
      this.#unavailableVariants.delete(data.loaded);
      this.#cacheForOffline(data.loaded);
    };
    this.#worker.onerror = () => {
      this.#hasFailed = true;
      for (const [id, handleReply] of this.#replyHandlers) handleReply({ id, error: STARTUP_ERROR });
    };
  }

  /**
   * Answers the heartbeat of a timed game. Like a server that is down, an engine that cannot load gives no answer,
   * which stops the clocks. The view's own request reports the failure, and only such a request retries.
   * @param {{ variant: string }} body
   * @param {AbortSignal} [signal]
   */
  async checkReady(body, signal) {
    if (this.#unavailableVariants.has(body.variant)) return undefined;
    return this.ask("ready", body, signal).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      this.#unavailableVariants.add(body.variant);
    });
  }

  /**
   * @param {string} route
   * @param {object} body
   * @param {AbortSignal} [signal]
   * @param {(message: any) => void} [onprogress]
   * @returns {Promise<any>}
   */
  async ask(route, body, signal, onprogress) {
    signal?.throwIfAborted();
    if (BLOCKING_ROUTES.includes(route) && !this.#isDedicated) {
      const link = this.#idleDedicatedLinks.pop() ?? new Link({ isDedicated: true });
      try {
        const result = await link.ask(route, body, signal, onprogress);
        this.#idleDedicatedLinks.push(link);
        return result;
      } catch (error) {
        link.#worker.terminate();
        throw error;
      }
    }
    if (this.#hasFailed) throw new Refusal(STARTUP_ERROR);
    if (WRITE_ROUTES.includes(route)) requestPersistentStorage();
    const id = ++this.#lastRequestId;
    const cancelRequest = () =>
      this.#isDedicated
        ? this.#replyHandlers.get(id)?.({ id })
        : this.#worker.postMessage({ id, stop: true });
    signal?.addEventListener("abort", cancelRequest);
    /** @type {Reply} */
    const { result, error, status, details } = await new Promise((resolve) => {
      this.#replyHandlers.set(id, (reply) =>
        reply.progress ? signal?.aborted || onprogress?.(reply.progress) : resolve(reply),
      );
      this.#worker.postMessage({ id, route, body });
    });
    this.#replyHandlers.delete(id);
    signal?.removeEventListener("abort", cancelRequest);
    signal?.throwIfAborted();
    if (error)
      throw Object.assign(new Refusal(status === NOT_FOUND ? FULL_PROGRAM : error, null, details), {
        status,
      });
    return PDN_ROUTES.includes(route) ? translateProblems(result) : result;
  }

  /**
   * Asks the service worker to cache the page, its language and `variant` for offline use. This waits until the
   * engine has loaded, so that it does not delay the first move. Service workers need HTTPS or localhost.
   * @param {string} variant
   */
  async #cacheForOffline(variant) {
    if (!navigator.serviceWorker) return;
    try {
      this.#registration ??= navigator.serviceWorker.register(new URL("service-worker.js", document.baseURI));
      await this.#registration;
      const { active } = await navigator.serviceWorker.ready;
      for (const fileGroup of [language, variant]) active?.postMessage(fileGroup);
    } catch {
      // Storage is disabled, so the site works only online.
    }
  }
}
