// Puzzle generation from the user's games. Each request searches one game, so the job can stop between games.
// It continues when the tab changes view.

import { currentVariant } from "../game/current.js";
import { post } from "../lib/api.js";
import { button, card, el, fill, row } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { onRefusal } from "../lib/notices.js";
import { allSaved } from "./desk.js";

const SELF_PLAY_PUZZLE_TARGET = 10; // the number of puzzles after which self-play stops
const MAX_SELF_PLAY_GAMES = 200;
const DESCRIPTION = t("puzzle_maker.description");

/** Dispatches the event "made" when new puzzles have been added. */
export const maker = new EventTarget();
/** @type {{ job: AbortController | null, progress: number, statusText: string }} */
const state = { job: null, progress: 0, statusText: "" };

/** @param {Partial<typeof state>} changes */
function updateState(changes) {
  Object.assign(state, changes);
  maker.dispatchEvent(new Event("change"));
}

/** @param {boolean} selfPlay */
async function generatePuzzles(selfPlay) {
  if (state.job) return;
  const job = new AbortController();
  const variant = currentVariant();
  let gameCount = 0;
  let puzzleCount = 0;
  let finalMessage = "";
  const getCounts = () => ({ count: puzzleCount, source: t("puzzle_maker.source", { count: gameCount }) });

  async function searchGames() {
    await allSaved();
    for (let progress = 0; progress < 1;) {
      const response = await post("collection/puzzles", { variant, self_play: selfPlay }, job.signal);
      if (!response.games) break;
      gameCount += response.games;
      puzzleCount += response.made;
      progress = selfPlay
        ? Math.max(puzzleCount / SELF_PLAY_PUZZLE_TARGET, gameCount / MAX_SELF_PLAY_GAMES)
        : gameCount / (gameCount + response.left);
      updateState({ progress, statusText: t("puzzle_maker.progress", getCounts()) });
    }
    finalMessage = gameCount ? t("puzzle_maker.finished", getCounts()) : t("puzzle_maker.no_games");
  }

  updateState({ job, progress: 0, statusText: t("puzzle_maker.searching") });
  try {
    await searchGames().catch(
      onRefusal(
        (/** @type {Error} */ { message }) => (finalMessage = t("puzzle_maker.failed", { cause: message })),
      ),
    );
  } finally {
    updateState({ job: null, statusText: finalMessage || t("puzzle_maker.stopped", getCounts()) });
    if (puzzleCount) maker.dispatchEvent(new Event("made"));
  }
}

/** @param {AbortSignal} signal */
export function makingCard(signal) {
  const statusLabel = el("p", { class: "faint", role: "status" });
  const actions = row();
  const progressBar = el("progress", { "aria-label": t("puzzle_maker.progress_label") });
  const startButtons = [
    button(t("puzzle_maker.from_games"), () => generatePuzzles(false)),
    button(t("puzzle_maker.from_self_play"), () => generatePuzzles(true)),
  ];
  // The second click of a double click on a start button must not stop the job.
  const stopButton = button(
    t("common.stop"),
    (/** @type {MouseEvent} */ { detail }) => detail < 2 && state.job?.abort(),
  );

  function renderCard() {
    statusLabel.textContent = state.statusText || DESCRIPTION;
    Object.assign(progressBar, { hidden: !state.job, value: state.progress });
    if (actions.contains(stopButton) !== Boolean(state.job) || !actions.firstChild)
      fill(actions, state.job ? stopButton : startButtons);
  }

  maker.addEventListener("change", renderCard, { signal });
  renderCard();
  return card(el("h2", {}, t("puzzle_maker.title")), statusLabel, progressBar, actions);
}
