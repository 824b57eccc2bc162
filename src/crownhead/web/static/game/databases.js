// Building the endgame databases.

import { get, post } from "../lib/api.js";
import { button, el, fill } from "../lib/dom.js";
import { dialog } from "../lib/forms.js";
import { formatMessage, formatNumber, formatPercent, t } from "../lib/i18n.js";
import { sleep } from "../lib/tasks.js";

const POLL_MS = 500;

/** What the server's `knowledge` says of databases that would prove a position, with the way to build them. */
export function adviceOn({ advice, buildable }, variant) {
  const build = buildable && button(t("databases.open"), () => databasesDialog(variant), { symbol: "build" });
  // The server's own words are a command line.
  const words = t(buildable ? "databases.advice" : "databases.advice_with_manual");
  return advice && el("div", { class: "building" }, el("p", { class: "faint" }, words), build);
}

function timeOf(seconds) {
  if (seconds < 90) return t("databases.short_time");
  const minutes = Math.round(seconds / 60);
  return minutes < 90
    ? t("databases.minutes", { count: minutes })
    : t("databases.hours", { count: Math.round(minutes / 60) });
}

const sizeOf = (bytes) =>
  bytes < 1e9
    ? formatNumber(Math.ceil(bytes / 1e6), { style: "unit", unit: "megabyte" })
    : formatNumber(bytes / 1e9, {
        style: "unit",
        unit: "gigabyte",
        minimumFractionDigits: 1,
        maximumFractionDigits: 1,
      });
const nameOf = ({ pieces, per_side: most }) =>
  t(most ? "databases.pieces_with_limit" : "databases.pieces", { count: pieces, limit: most });

function heldText({ pieces, choices }) {
  if (!pieces) return t("databases.disabled");
  if (pieces < 2) return t("databases.none");
  const larger = choices.findLast((each) => each.done && each.pieces > pieces);
  return t(larger ? "databases.coverage_with_partial" : "databases.coverage", {
    count: pieces,
    partial: larger && nameOf(larger),
  });
}

function offer(choice, held, onclick) {
  const { pieces, seconds, bytes, memory } = choice;
  const cost = t("databases.cost", { time: timeOf(seconds), disk: sizeOf(bytes), memory: sizeOf(memory) });
  const gain = pieces <= held ? `${t("databases.gain")} ` : "";
  return [
    button(t("databases.build", { pieces: nameOf(choice) }), onclick, { symbol: "build" }),
    el("small", { class: "faint" }, gain + cost),
  ];
}

export function databasesDialog(variant) {
  const [held, actions] = [
    el("p", { role: "status" }, t("databases.estimating")),
    el("div", { class: "stack" }),
  ];
  const bar = el("progress", { "aria-label": t("databases.progress_label"), hidden: true });
  const about = t("databases.description");
  const box = dialog(
    t("databases.title"),
    [el("p", { class: "faint" }, about), held, bar, actions],
    t("common.done"),
  );
  let wasRunning, drawn;

  function draw(state) {
    const { running = false, error, done, total, pieces } = state.build ?? {};
    const left = state.choices.filter((each) => !each.done);
    Object.assign(bar, { hidden: !running, value: total ? done / total : 0 });
    held.textContent = running
      ? t("databases.progress", { count: pieces, percent: formatPercent(Math.floor(100 * bar.value) / 100) })
      : [
          error && t("databases.failed", { cause: formatMessage(state.error_message, error) }),
          heldText(state),
        ]
          .filter(Boolean)
          .join(" ");
    // The view behind the dialog was judged without the new ones.
    if (wasRunning && !running)
      box.onclose = () => box.returnValue || dispatchEvent(new HashChangeEvent("hashchange"));
    wasRunning = running;
    if (drawn === (drawn = `${left.length} ${running}`)) return;
    const start = (each) => async () => draw(await post("endgames/build", { pieces: each.pieces, variant }));
    fill(
      actions,
      running && button(t("common.stop"), () => post("endgames/stop", {})),
      left.map((each) => offer(each, state.pieces, start(each))),
    );
  }

  (async () => {
    for (;;) {
      draw(await get("endgames", box.signal, { variant }));
      do await sleep(POLL_MS, box.signal);
      while (!wasRunning); // only a build changes the answer
    }
  })();
}
