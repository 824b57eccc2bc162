// Opens a shared link. Its game is not stored unless the visitor changes or reviews it.

import { showInAnalyse } from "../collection/opening.js";
import { Sheet } from "../collection/sheet.js";
import { upload } from "../lib/api.js";
import { card, el, row } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { Refusal } from "../lib/notices.js";
import { go } from "../lib/store.js";
import { exercise } from "../review/exercise.js";
import { decodeLink, LinkError } from "./link-format.js";

/** @param {string} fragment @param {AbortSignal} signal */
async function readLink(fragment, signal) {
  const { pdn, ...content } = await decodeLink(fragment).catch((error) => {
    throw error instanceof LinkError ? new Refusal(error.message) : error;
  });
  const { game, errors, more } = await upload("pdn/read", new TextEncoder().encode(pdn).buffer, signal, {});
  if (errors.length || more) throw new Refusal(t("share.damaged"));
  return { ...content, game };
}

/** The view of the link in the address bar. @param {AbortSignal} signal */
export async function openSharedLink(signal) {
  const { view, game, path, bottom } = await readLink(location.hash, signal);
  const sheet = new Sheet(/** @type {any} */ ({ game }));
  if (view === "analysis") {
    // Otherwise the Back button would return to the link, and so open it again.
    history.replaceState(null, "", "#analyse");
    showInAnalyse(sheet, { path, bottom });
    return [];
  }
  const problem = exercise(signal, { onnext: () => go("train"), onsolved: () => {} });
  problem.open(sheet);
  return problem.layout(
    card(el("h2", {}, t("share.puzzle")), problem.about),
    card(problem.moves, row(problem.tools)),
  );
}
