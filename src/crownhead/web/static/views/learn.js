// Learn: step through minimax, alpha-beta or MCTS on the position that was last on the board.

import { currentVariant } from "../game/current.js";
import { Table } from "../game/table.js";
import { GameTree } from "../game/tree.js";
import { ladder } from "../learn/ladder.js";
import { layOut, overview } from "../learn/overview.js";
import { createReplay, explainSimulation, renderVisitRows } from "../learn/simulations.js";
import { explain, lessonOf } from "../learn/steps.js";
import { post, setup } from "../lib/api.js";
import { button, card, el, fill, iconButton, plural, relabel, row } from "../lib/dom.js";
import { choice, select } from "../lib/forms.js";
import { remember, settingsOf, tabState } from "../lib/store.js";
import { latest, sleep } from "../lib/tasks.js";

const STEP_MS = 700;
const ALGORITHMS = [
  ["minimax", "Minimax"],
  ["alphabeta", "Alpha-beta"],
  ["mcts", "MCTS"],
];
const SIMULATION_COUNTS = [25, 100, 400, 1600].map((count) => [count, count]);
const EVALUATIONS = [
  ["heuristics", "Heuristics"],
  ["material", "Material"],
];

export function learn(signal) {
  const settings = settingsOf("learn", {
    algorithm: "alphabeta",
    depth: 3,
    evaluation: "heuristics",
    simulations: 100,
  });
  const isMcts = () => settings.algorithm === "mcts";
  const keys = {
    ArrowLeft: () => seek(step - 1),
    ArrowRight: () => seek(step + 1),
    Home: () => seek(0),
    End: () => seek(Infinity),
  };
  const table = new Table(signal, onposition, { keys });
  const rungs = el("ol", { class: "ladder", "aria-label": "The path of the search" });
  const picture = el("div", { class: "overview" });
  const tally = el("p", { class: "faint tally" });
  const slider = el("input", {
    type: "range",
    min: 0,
    "aria-label": "Step",
    oninput: () => seek(slider.valueAsNumber),
  });
  const runButton = button("Run", () => (running ? seek(step) : run()), { symbol: "play", primary: true });
  const cutButton = button("Next cut", () => seek(nextCut()), { symbol: "cut" });
  const backButton = button("Undo move", () => table.goTo(table.node.parent), { symbol: "undo" });
  let lesson, restart, restartBoard;
  let step = 0;
  let running = false;

  // After a move, the last lesson is still here until the new position arrives.
  const hasLesson = () => lesson?.place === table.node;
  const nextCut = () => (lesson?.steps ?? []).findIndex(({ kind }, index) => index > step && kind === "cut");

  async function onposition(_, signal) {
    if (lesson) [lesson, step] = [null, 0];
    [restart, restartBoard] = [latest(signal), latest(signal)];
    backButton.disabled = !table.node.parent;
    table.say("Searching…", "busy");
    const tree = await post("tree", { ...table.game.line(table.node), ...settings }, signal);
    lesson = { ...(isMcts() ? createReplay(tree) : lessonOf(tree)), pruned: tree.pruned, place: table.node };
    layOut(lesson.nodes);
    slider.max = lesson.steps.length - 1;
    seek(step);
  }

  function seek(wanted) {
    if (!hasLesson()) return void (step = Math.max(0, wanted)); // it is shown when the search arrives
    restart();
    running = false;
    draw(Math.max(0, Math.min(wanted, lesson.steps.length - 1)));
  }

  async function run() {
    if (!hasLesson()) return;
    const [signal, last] = [restart(), lesson.steps.length - 1];
    running = true;
    for (let next = step < last ? step + 1 : 0; next < last; next++) {
      draw(next);
      await sleep(STEP_MS * (lesson.steps[next].kind === "cut" ? 3 : 1), signal);
    }
    seek(last);
  }

  async function showOnBoard(node, finished) {
    const signal = restartBoard();
    const line = node.parent && { fen: node.parent.fen, variant: table.game.variant, moves: [node.move] };
    table.preview(line ? await post("position", line, signal) : table.position);
    if (!line) table.allowMove();
    if (finished) table.point([node.children.find((child) => child.on_best_path)?.move, "best"]);
  }

  function draw(shown) {
    step = slider.value = shown;
    const { kind, node } = lesson.steps[step];
    const finished = step === lesson.steps.length - 1;
    showOnBoard(finished ? lesson.nodes[0] : node, finished);
    const explanation = isMcts() ? explainSimulation(lesson, step) : explain(lesson.steps[step], step);
    table.say(explanation, kind === "cut" ? "bad" : finished ? "good" : "");
    fill(
      rungs,
      (isMcts() ? renderVisitRows : ladder)(lesson, step, {
        turn: table.position.turn,
        pruning: settings.algorithm === "alphabeta",
        jump: seek,
      }),
    );
    rungs.scrollTop = isMcts() ? 0 : rungs.scrollHeight;
    fill(picture, overview(lesson, step));
    relabel(runButton, running ? "Pause" : "Run", running ? "pause" : "play");
    cutButton.disabled = nextCut() < 0;
    const visited = lesson.nodes.filter((each) => each.opened <= step && !each.cut).length;
    const saved =
      finished && lesson.pruned
        ? `, where minimax visits ${(visited + lesson.pruned).toLocaleString("en")}`
        : "";
    tally.textContent = isMcts()
      ? `${plural(step + 1, "simulation")}. Percentages are the points that MAX scored in the random games.`
      : `${plural(visited, "position")} visited${saved}. Values are hundredths of a man, for MAX.`;
  }

  const change = (name) => (value) => {
    settings[name] = value;
    remember("learn", { [name]: value });
    [lesson, step] = [null, 0];
    showFields();
    table.refresh();
  };
  const { line = { variant: currentVariant(), moves: [] }, bottom = "black" } = tabState("board") ?? {};
  const depths = Array.from({ length: setup.max_tree_depth }, (_, index) => [index + 1, index + 1]);
  const minimaxFields = [
    select("Depth", depths, settings.depth, change("depth")),
    select("Scored by", EVALUATIONS, settings.evaluation, change("evaluation")),
  ];
  const simulationsField = select(
    "Simulations",
    SIMULATION_COUNTS,
    settings.simulations,
    change("simulations"),
  );

  function showFields() {
    for (const field of [...minimaxFields, cutButton]) field.hidden = isMcts();
    simulationsField.hidden = !isMcts();
  }

  showFields();
  table.stage.orient(bottom);
  table.load(GameTree.fromLine(line));
  fill(
    table.controls,
    iconButton("Go to the start", "first", keys.Home),
    iconButton("Step back", "previous", keys.ArrowLeft),
    iconButton("Step forward", "next", keys.ArrowRight),
    iconButton("Go to the end", "last", keys.End),
    slider,
  );
  return table.layout(
    [runButton, cutButton, backButton],
    card(picture, rungs, tally),
    card(
      row(
        choice("Algorithm", ALGORITHMS, settings.algorithm, change("algorithm")),
        minimaxFields,
        simulationsField,
      ),
    ),
  );
}
