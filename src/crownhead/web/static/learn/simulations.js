// Replays a Monte Carlo tree search, one simulation per step.

import { el, plural } from "../lib/dom.js";

/**
 * @typedef {object} SearchNode
 * @property {SearchNode | null} parent
 * @property {SearchNode[]} children in the order of expansion
 * @property {number} ply
 * @property {string | null} move
 * @property {boolean} on_best_path
 * @property {number} opened the step that added the node to the tree
 *
 * @typedef {{ kind: "simulate", node: SearchNode, points: number }} Step `points` are those of MAX
 * @typedef {{ nodes: SearchNode[], steps: Step[] }} Replay
 */

/** @param {SearchNode} node */
function listPath(node) {
  const path = [node];
  while (path[0].parent) path.unshift(path[0].parent);
  return path;
}

/** @param {SearchNode} node */
const getRole = (node) => (node.ply % 2 ? "MIN" : "MAX");

/**
 * Links the nodes of a response of the `tree` route in place, and returns them with one step per simulation.
 * @param {{ nodes: any[], simulations: { node: number, points: number }[] }} response
 * @returns {Replay}
 */
export function createReplay({ nodes, simulations }) {
  for (const node of nodes) Object.assign(node, { parent: nodes[node.parent] ?? null, children: [] });
  nodes[0].opened = 0;
  const steps = simulations.map(({ node: index, points }, step) => {
    const node = nodes[index];
    if (node.opened === undefined) {
      node.opened = step;
      node.parent.children.push(node);
    }
    return { kind: /** @type {const} */ ("simulate"), node, points };
  });
  // The overview places leaves in the order of this list, which must not reveal the final visit counts.
  /** @type {(node: SearchNode) => SearchNode[]} */
  const listSubtree = (node) => [node, ...node.children.flatMap(listSubtree)];
  return { nodes: listSubtree(nodes[0]), steps };
}

/**
 * Returns the visits and the points of MAX for each node that exists after `step`.
 * @param {Replay} replay
 * @param {number} step
 */
function countVisits({ steps }, step) {
  /** @type {Map<SearchNode, { visits: number, points: number }>} */
  const totals = new Map();
  for (const simulation of steps.slice(0, step + 1)) {
    for (const node of listPath(simulation.node)) {
      const { visits, points } = totals.get(node) ?? { visits: 0, points: 0 };
      totals.set(node, { visits: visits + 1, points: points + simulation.points });
    }
  }
  return totals;
}

/**
 * @param {Replay} replay
 * @param {number} step
 */
export function explainSimulation(replay, step) {
  const { node, points } = replay.steps[step];
  if (!node.parent) return "The game is over, so there is nothing to search.";
  const bestChild = replay.nodes[0].children.find((child) => child.on_best_path);
  if (bestChild && step === replay.steps.length - 1) {
    const visits = countVisits(replay, step).get(bestChild)?.visits ?? 0;
    return `Done. MAX plays ${bestChild.move}, the most visited move, with ${plural(visits, "visit")}.`;
  }
  const moves = listPath(node).map(({ move }) => move);
  const selection = moves.length > 2 ? `selects ${moves.slice(1, -1).join(" ")}, then ` : "";
  const expansion = node.opened === step ? `adds ${node.move} to the tree` : `revisits ${node.move}`;
  const result = points === 1 ? "won by MAX" : points === 0 ? "won by MIN" : "drawn";
  return `Simulation ${step + 1} ${selection}${expansion}. The random game from there is ${result}.`;
}

/**
 * Returns a row for each node on the path of the simulation at `step`, with the visit counts of its moves.
 * The last step shows the most visited path instead.
 * @param {Replay} replay
 * @param {number} step
 * @param {{ turn: string, jump: (step: number) => void }} options `turn` is the colour of MAX
 */
export function renderVisitRows(replay, step, { turn, jump }) {
  const totals = countVisits(replay, step);
  const isLastStep = step === replay.steps.length - 1;
  const path = isLastStep
    ? replay.nodes.filter((node) => node.on_best_path)
    : listPath(replay.steps[step].node);

  /** @param {SearchNode} node */
  function renderTile(node) {
    const total = totals.get(node);
    if (!total) return null;
    const state = path.includes(node) ? (isLastStep ? "best" : "open") : "";
    return el(
      "button",
      { type: "button", class: `tile done ${state}`, onclick: () => jump(node.opened) },
      el("span", {}, node.move),
      " ",
      el("strong", {}, plural(total.visits, "visit")),
      " ",
      el("span", {}, `${Math.round((100 * total.points) / total.visits)}%`),
    );
  }

  /** @param {SearchNode} node */
  function renderRow(node) {
    const color = (node.ply % 2 === 0) === (turn === "black") ? "black" : "white";
    const visits = plural(totals.get(node)?.visits ?? 0, "visit");
    return el(
      "li",
      {},
      el(
        "div",
        { class: "heading" },
        el("span", { class: `badge ${color}` }, getRole(node)),
        el("span", { class: "faint" }, node.move ? `after ${node.move} · ${visits}` : visits),
      ),
      el("div", { class: "tiles" }, node.children.map(renderTile)),
    );
  }

  return path.filter((node) => node.children.some((child) => totals.has(child))).map(renderRow);
}
