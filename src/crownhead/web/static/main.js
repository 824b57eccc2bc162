// Shows the view that the address names. Leaving a view aborts its signal, which ends all its work.

import { carryOver } from "./collection/carry.js";
import { sheetOf } from "./collection/desk.js";
import { sendLeftovers } from "./collection/outbox.js";
import { currentVariant } from "./game/current.js";
import { GameTree } from "./game/tree.js";
import { loadSetup } from "./lib/api.js";
import { button, card, el, fill } from "./lib/dom.js";
import { language, t } from "./lib/i18n.js";
import { changeOfView, onRefusal, report } from "./lib/notices.js";
import { applyPreferences, preferencesButton } from "./lib/preferences.js";
import { go, tabState } from "./lib/store.js";
import { openSharedLink } from "./share/link-view.js";
import { FULL_PROGRAM, isSite } from "./site/place.js";
import { createVariantSwitch } from "./site/variant-switch.js";
import { analyse } from "./views/analyse.js";
import { showClub, showClubProblem } from "./views/club.js";
import { editor } from "./views/editor.js";
import { library } from "./views/library.js";
import { play } from "./views/play.js";
import { puzzles } from "./views/puzzles.js";
import { review } from "./views/review.js";
import { trainer } from "./views/trainer.js";
import { watch } from "./views/watch.js";

const alone = (...content) => el("div", { class: "panel alone" }, card(content));

// Each view, with the link that stands for it. A view gives its elements, or a promise of them.
const VIEWS = new Map([
  ["play", [play, "#play"]],
  ["watch", [watch, "#watch"]],
  ["analyse", [analyse, "#analyse"]],
  ["analyse/editor", [editor, "#analyse"]],
  ["review", [review, "#review"]],
  ["review/games", [(signal) => library(signal, { toReview: true }), "#review"]],
  ["review/puzzles", [puzzles, "#review"]],
  ["games", [library, "#games"]],
  ["share", [openSharedLink, "#analyse"]],
  ...(isSite
    ? [
        ["train", [trainer, "#train"]],
        ["more", [() => alone(el("p", {}, FULL_PROGRAM)), "#more"]],
        ["club", [showClub, "#club"]],
        ["club/problem", [showClubProblem, "#club"]],
      ]
    : (await import("./views/teaching.js")).TEACHING_VIEWS),
]);

let visit = new AbortController();

async function showView() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [route] = location.hash.slice(1).split("?");
  const name = VIEWS.has(route) ? route : "play";
  const reload = () => go(location.hash.slice(1) || name);
  const [view, hash] = VIEWS.get(name);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === hash ? "page" : null;
    if (link.hash === hash) document.title = `${link.textContent} · Crownhead`;
  }
  for (const box of document.querySelectorAll("dialog")) box.close("left");
  changeOfView();
  const main = document.querySelector("main");
  const failed = onRefusal(({ message, remedy }) =>
    alone(
      el("p", { class: "problem" }, message),
      button(t("common.try_again"), reload),
      remedy === "switch-variant" && name === "train" && createVariantSwitch(reload),
    ),
  );
  main.dataset.view = name;
  main.lang = name === "learn" ? "en" : language;
  fill(main, alone(el("p", { class: "faint" }, t("common.loading"))));
  const elements = await Promise.resolve(view(signal)).catch(failed);
  if (!signal.aborted) fill(main, elements);
}

/** Fetches what these views will show, so that they can show it while the server is down. */
async function fetchAhead() {
  for (const name of ["play", "watch", "analyse"]) {
    const game = (await sheetOf(name))?.game ?? new GameTree({ variant: currentVariant() });
    for (const node of [game.end(), game.nodeAt(tabState(`place.${name}`) ?? {})])
      if (node) await game.position(node);
  }
}

addEventListener("unhandledrejection", report);
document.documentElement.lang = language;
document.querySelector("nav").ariaLabel = t("view.navigation");
for (const link of document.querySelectorAll("nav a")) link.textContent = t(`view.${link.hash.slice(1)}`);
applyPreferences();
document.querySelector("header").append(preferencesButton());
await loadSetup();
await sendLeftovers();
await carryOver();
addEventListener("hashchange", showView);
showView();
if (!isSite) fetchAhead();
