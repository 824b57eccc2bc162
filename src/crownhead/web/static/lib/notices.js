// Tells the user things: on the screen, and through a screen reader.

import { el, fill, iconButton } from "./dom.js";
import { formatMessage, t } from "./i18n.js";

/** An error whose message is meant for the user. The rest is the server's, if it came from there. */
export class Refusal extends Error {
  constructor(
    text,
    status = null,
    { remedy = "", forfeit = false, message = /** @type {any} */ (null) } = {},
  ) {
    super(formatMessage(message, text));
    this.details = message; // the key and the values of the text
    this.status = status;
    this.remedy = remedy;
    this.forfeit = forfeit;
  }
}

const notice = document.getElementById("notice");
const announcer = document.getElementById("announcer");
const troubles = new Map();
let timer;
let coming = null; // a notice for the view that is about to be shown

/**
 * Shows a message until it is dismissed, or for some seconds. `action` is buttons to go with it.
 * @param {string} message
 * @param {number | null} seconds
 * @param {unknown} action
 */
export function notify(message, seconds = null, action = null) {
  clearTimeout(timer);
  const dismiss = iconButton(t("common.dismiss"), "close", () => notice.replaceChildren());
  fill(notice, el("span", {}, message), action, dismiss);
  if (seconds) timer = setTimeout(clearNotice, seconds * 1000);
}

export function clearNotice() {
  if (troubles.size) notify([...troubles.values()].at(-1));
  else notice.replaceChildren();
}

export function notifyInNextView(...notice) {
  coming = notice;
}

/** Clears what the last view said. A notice from before the first view stays. */
export function changeOfView() {
  if (coming) notify(...coming);
  else if (document.querySelector("main").dataset.view) clearNotice();
  coming = null;
}

/** A message that comes back in every view, until it is set to null. */
export function setTrouble(name, message) {
  if ((troubles.get(name) ?? null) === message) return;
  if (message) troubles.set(name, message);
  else troubles.delete(name);
  clearNotice();
}

export function announce(message) {
  announcer.append(el("p", {}, message));
  if (announcer.childElementCount > 3) announcer.firstElementChild.remove();
}

/** The one handler of failed tasks. Cancelled work is no failure, and a fault of ours still reaches the console. */
export function report(event) {
  const { reason } = event;
  if (reason instanceof Refusal) notify(reason.message, 12);
  if (reason instanceof Refusal || reason?.name === "AbortError") event.preventDefault();
}

/** For `catch`: calls `handle` with a refusal, and lets anything else go on. */
export function onRefusal(handle) {
  return (error) => {
    if (!(error instanceof Refusal)) throw error;
    return handle(error);
  };
}
