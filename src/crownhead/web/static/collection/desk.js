// Which game each view of this tab has open. Opening another never changes the first: it stays in the collection.

import { isAttendance } from "../game/attendance.js";
import { currentVariant, makeCurrent } from "../game/current.js";
import { get, glance } from "../lib/api.js";
import { t } from "../lib/i18n.js";
import { notifyInNextView, onRefusal, Refusal, setTrouble } from "../lib/notices.js";
import { go, keepForTab, read, tabState, write } from "../lib/store.js";
import { heldFor } from "./outbox.js";
import { Sheet } from "./sheet.js";

// The view that shows what lies under each name. The name is also that of the note which the view writes.
const VIEWS = { quiz: "review/quiz", drill: "train/drill" };
const sheets = new Map();

/** Has a game that was being played here become a study, because it went on differently elsewhere? */
const isOvertaken = (name) => ["play", "watch"].includes(name) && sheets.get(name)?.isRecord === false;

/**
 * A new game is not in the collection until it changes, so other tabs find it in the browser's storage.
 * Its `token` identifies it in every tab, and leads them to its `id` once it is saved.
 */
function shareWithOtherTabs(name, sheet) {
  const { id, kind, game, notes, studyOf, isStandIn } = sheet;
  const token = (sheet.token ??= sheet.writer);
  const entry = sheet.isKept ? { token, id } : { token, isStandIn, fresh: { kind, game, notes, studyOf } };
  write("localStorage", `latest.${name}`, entry);
}

const readSharedEntry = (name) => read("localStorage", `latest.${name}`) ?? {};

/** Makes `sheet` the one open under a name, without showing it. */
export function put(name, sheet) {
  const bookmark = () => {
    if (sheets.get(name) !== sheet) return;
    const { id, writer, kind, game, notes, studyOf, token } = sheet;
    keepForTab(
      `open.${name}`,
      sheet.isKept ? { id, writer } : { token, fresh: { kind, game, notes, studyOf } },
    );
  };
  sheets.set(name, sheet);
  sheet.addEventListener("change", bookmark);
  sheet.addEventListener("change", () => sheets.get(name) === sheet && shareWithOtherTabs(name, sheet));
  bookmark();
  return sheet;
}

/** Goes to a view with this sheet open. `place` may have the `path` to a move, and the colour at the `bottom`. */
export function show(name, sheet, place = {}) {
  shareWithOtherTabs(name, sheet);
  put(name, sheet);
  makeCurrent(sheet.game.variant);
  keepForTab(`place.${name}`, place);
  go(VIEWS[name] ?? name);
}

/** The sheet of a game of the collection, and the `ply` at which it reaches the position `at`, if given. */
export async function fetchSheet(id, signal, at) {
  const opened = await get("collection/open", signal, { id, at });
  if (!opened) return {};
  if (opened.record.deleted) throw new Refusal(t("collection.deleted"));
  const isCurrent = (sheet) =>
    sheet.id === id && (!sheet.isSettled || sheet.revision === opened.record.revision);
  const sheet = [...sheets.values()].find(isCurrent) ?? new Sheet(opened);
  if (sheet.isSettled) Object.assign(sheet.notes, opened.notes);
  return { sheet, ply: opened.ply };
}

/** What is open under a name: as before a reload, or in a new tab the game last worked on. It may be null. */
export async function sheetOf(name, signal) {
  if (isOvertaken(name)) sheets.delete(name);
  if (sheets.has(name)) return sheets.get(name);
  const sharedEntry = readSharedEntry(name);
  const { id, writer, fresh, token, isStandIn } =
    tabState(`open.${name}`) ?? (sharedEntry.fresh ? sharedEntry : {});
  const closed = onRefusal(({ message }) => {
    setTrouble("saving", t("collection.not_saved", { cause: message }));
    const { game, kind, notes } = heldFor(writer) ?? {};
    return game ? { game, kind, notes } : null;
  });
  const opened = fresh ?? (await get("collection/open", signal, { id, writer, note: name }).catch(closed));
  if (sheets.has(name) || !opened) return sheets.get(name) ?? null;
  const { record } = opened;
  const isSame = (sheet) => record && sheet.id === record.id && sheet.revision >= record.revision;
  const sheet = [...sheets.values()].find(isSame) ?? new Sheet(opened);
  return put(name, fresh ? Object.assign(sheet, { token, isStandIn: Boolean(isStandIn) }) : sheet);
}

/** As `sheetOf`. With nothing open, `make(variant)` gives an empty sheet of the current game to stand in. */
export async function sheetOrBlank(name, signal, make) {
  const sheet = await sheetOf(name, signal);
  const isOutOfDate = sheet?.isStandIn && !sheet.isKept && sheet.game.variant !== currentVariant();
  return sheet && !isOutOfDate
    ? sheet
    : put(name, Object.assign(make(currentVariant()), { isStandIn: true }));
}

/**
 * Shows the view again whenever its game turns out to have been changed or deleted elsewhere.
 * Returns the function that looks, for a view that must know sooner.
 */
export function follow(name, signal) {
  async function check() {
    const sheet = sheets.get(name);
    const { token, id = sheet?.id } = sheet?.isKept ? {} : readSharedEntry(name);
    if (!sheet || !id || !sheet.isSettled || (!sheet.isKept && token !== sheet.token)) return;
    if (isOvertaken(name)) {
      notifyInNextView(t("collection.overtaken"), 12);
      return dispatchEvent(new HashChangeEvent("hashchange"));
    }
    const { sequence } = sheet;
    const opened = await glance("collection/open", signal, { id }).catch(onRefusal(() => undefined));
    if (opened === undefined || sheet.sequence !== sequence || sheet !== sheets.get(name)) return;
    if (!opened || opened.record.deleted) close([sheet.id]);
    else if (opened.record.revision !== sheet.revision) put(name, new Sheet(opened));
    else {
      for (const note of Object.keys(opened.notes).filter(isAttendance))
        sheet.notes[note] = opened.notes[note];
      return;
    }
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  addEventListener("focus", check, { signal });
  sheets.get(name)?.addEventListener("stale", check, { signal });
  check();
  return check;
}

/** Takes deleted games off the desk. */
export function close(ids) {
  for (const [name, sheet] of sheets) {
    if (!ids.includes(sheet.id)) continue;
    sheets.delete(name);
    keepForTab(`open.${name}`, null);
    keepForTab(`place.${name}`, null);
  }
}

/** Waits until all that is open has been saved, or refused. */
export function allSaved() {
  return Promise.allSettled(
    [...sheets.values()].filter((sheet) => !sheet.isSettled).map((sheet) => sheet.kept()),
  );
}
