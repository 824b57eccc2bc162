// Changes on their way to the collection. Each waits in the browser's storage until the server has it, so it
// outlives a closed tab or a stopped server. Sending one twice does no harm.

import { post } from "../lib/api.js";
import { t } from "../lib/i18n.js";
import { notify, onRefusal, setTrouble } from "../lib/notices.js";
import { namesStartingWith, read, write } from "../lib/store.js";

const PREFIX = "unsent.";
const HOPELESS = [400, 413, 422]; // the change itself is refused, so a later try would be too

export const hold = (change) => write("localStorage", PREFIX + change.writer, change);
export const heldFor = (writer) => read("localStorage", PREFIX + writer);

function release({ writer, sequence }) {
  if (heldFor(writer)?.sequence <= sequence) write("localStorage", PREFIX + writer, null);
}

/** Gives what the server says of the game that holds the change, or null if it was refused. */
export async function send(change) {
  const refused = onRefusal(({ message, status }) => {
    if (HOPELESS.includes(status)) release(change);
    setTrouble("saving", t("collection.not_saved", { cause: message }));
    return null;
  });
  const saved = await post("collection/save", change).catch(refused);
  if (!saved) return null;
  release(change);
  setTrouble("saving", null);
  if (change.id && change.game && saved.id !== change.id) {
    notify(t(saved.study_of ? "collection.forked_as_study" : "collection.forked_as_copy"), 12);
  }
  if (saved.restored) notify(t("collection.restored"), 12);
  return saved;
}

/** Sends what this tab before a reload, or any other, left behind. */
export async function sendLeftovers() {
  for (const name of namesStartingWith(PREFIX)) {
    const change = read("localStorage", name);
    if (change) await send(change);
  }
}
