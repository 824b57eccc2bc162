// An input for a player's name, with autocompletion from the collection.

import { get } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { onRefusal } from "../lib/notices.js";
import { latest, sleep } from "../lib/tasks.js";

const DEBOUNCE_MS = 200; // the pause in typing before a request is sent

/** @type {(signal: AbortSignal, search?: string) => Promise<{ name: string, games: number }[]>} */
export const fetchPlayers = (signal, search = "") =>
  get("collection/players", signal, { search }).catch(onRefusal(() => []));

/**
 * @param {string} name
 * @param {string} placeholder
 * @param {(name: string) => unknown} onchange called when a name is entered, chosen or cleared
 */
export function playerBox(name, placeholder, onchange) {
  const suggestionList = el("datalist", { id: "players" });
  const renewSignal = latest(undefined);

  async function updateSuggestions() {
    const signal = renewSignal();
    await sleep(DEBOUNCE_MS, signal);
    const players = await fetchPlayers(signal, input.value);
    fill(
      suggestionList,
      players.map((player) =>
        el("option", { value: player.name }, t("common.game_count", { count: player.games })),
      ),
    );
  }

  function commitName() {
    if (input.value.trim() !== name) onchange((name = input.value.trim()));
  }

  const input = el("input", {
    type: "search",
    value: name,
    list: suggestionList.id,
    maxlength: 200,
    placeholder,
    "aria-label": t("report.player"),
    onfocus: updateSuggestions,
    oninput: () => (input.value ? updateSuggestions() : commitName()),
    onchange: commitName,
  });
  return [input, suggestionList];
}
