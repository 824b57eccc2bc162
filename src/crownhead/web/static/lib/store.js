// What the browser itself remembers: settings, which all tabs share, and where each tab is. Games are not here.

import { isSite } from "../site/place.js";
import { t } from "./i18n.js";
import { notify } from "./notices.js";

const VERSION = 1;
// Sites in different folders share one storage.
const PREFIX = isSite ? `crownhead ${new URL(".", document.baseURI).pathname} ` : "crownhead.";
const fallback = new Map(); // serves when the browser's storage is full or switched off

function parsed(place, name) {
  try {
    return JSON.parse(window[place].getItem(PREFIX + name));
  } catch {
    return null;
  }
}

/** `place` is "localStorage" or "sessionStorage". */
export function read(place, name) {
  if (fallback.has(`${place} ${name}`)) return fallback.get(`${place} ${name}`);
  const saved = parsed(place, name);
  if (saved?.version > VERSION) {
    notify(t("error.newer_storage"));
  }
  return saved?.version === VERSION ? saved.value : null;
}

/** A `value` of null removes the entry. */
export function write(place, name, value) {
  fallback.set(`${place} ${name}`, value);
  if (parsed(place, name)?.version > VERSION) return;
  try {
    if (value === null) window[place].removeItem(PREFIX + name);
    else window[place].setItem(PREFIX + name, JSON.stringify({ version: VERSION, value }));
    fallback.delete(`${place} ${name}`);
  } catch {
    // Games reach the collection all the same.
  }
}

export function namesStartingWith(start) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

export const settingsOf = (name, defaults = {}) => ({ ...defaults, ...read("localStorage", name) });

/** Stores only what has changed, so that an older tab does not undo a newer one's choices. */
export const remember = (name, changes) => write("localStorage", name, { ...settingsOf(name), ...changes });

export const tabState = (name) => read("sessionStorage", `tab.${name}`);
export const keepForTab = (name, value) => write("sessionStorage", `tab.${name}`, value);

/** Shows a view, afresh if it is showing already. Either way the caller finishes first. */
export function go(view) {
  if (location.hash === `#${view}`) queueMicrotask(() => dispatchEvent(new HashChangeEvent("hashchange")));
  else location.hash = view;
}
