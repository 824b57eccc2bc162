// Evaluators of an attempt at a problem. One queries the server; the other uses a puzzle's stored solution tree,
// which contains every correct move.

import { adviceOn } from "../game/databases.js";
import { winFor } from "../game/rules.js";
import { translateStoredText } from "../game/stored-text.js";
import { pathTo } from "../game/tree.js";
import { capitalised, tagOf } from "../game/words.js";
import { get, post } from "../lib/api.js";
import { formatMessage, t } from "../lib/i18n.js";
import { Refusal } from "../lib/notices.js";
import { GRADES } from "./puzzle-scheduler.js";

/** @typedef {{ color: string, win: boolean, note?: string, note_message?: any }} Task */
/** @typedef {{ fen: string | null, variant: string, moves: string[] }} Position */
/** @typedef {{ notation: string, route: number[], landings?: number[][] }} LegalMove */
/**
 * `findAnswer` takes the legal moves and the squares of a partly entered jump.
 * A move with the state "wrong" is undone. After the state "slip", the user may continue.
 * @typedef {object} AttemptEvaluator
 * @property {boolean} isStored whether the solution is stored, so that every move that it accepts is correct
 * @property {(signal: AbortSignal) => Promise<{ task: Task, labels: string[], advice?: unknown }>} getTask
 * @property {(position: Position, task: Task, signal: AbortSignal) => Promise<{ state: string, message: string }>} evaluateAttempt
 * @property {(position: Position, legalMoves: LegalMove[], through: number[], signal: AbortSignal) => Promise<{ line: string[], proven: boolean }>} findAnswer
 * @property {(signal: AbortSignal) => Promise<string[]>} getFindings
 */

/**
 * @param {any} game a problem, with its solution if it has one
 * @param {number | null} id its id in the collection, if it is stored there
 * @returns {AttemptEvaluator}
 */
export function createEvaluator(game, id) {
  // The PDN reader leaves this comment where an illegal move truncates a line.
  const isTruncated = JSON.stringify(game).includes("Not read: ");
  const isPuzzle = game.tags.PuzzleFormat === "1" && game.root.children.length > 0 && !isTruncated;
  return isPuzzle ? createSolutionEvaluator(game) : createServerEvaluator(game, id);
}

/** @param {any} game @param {number | null} id @returns {AttemptEvaluator} */
function createServerEvaluator(game, id) {
  const book = game.line().moves;
  return {
    isStored: false,
    async getTask(signal) {
      const position = game.line(game.root);
      const [task, probeResult] = await Promise.all([
        post("quiz/task", { ...position, result: game.tags.Result ?? "*" }, signal),
        post("knowledge", position, signal),
      ]);
      const labels = ["Event", "Idea"].map((name) => translateStoredText(tagOf(game, name)));
      return { task, labels, advice: adviceOn(probeResult, game.variant) };
    },
    async evaluateAttempt(position, { color, win }, signal) {
      const verdict = await post("quiz/standing", { ...position, book, task: { color, win } }, signal);
      return { state: verdict.state, message: formatMessage(verdict.verdict_message, verdict.message) };
    },
    findAnswer: (position, _, through, signal) => post("quiz/answer", { ...position, book, through }, signal),
    async getFindings(signal) {
      const storedGame = id === null ? null : await get("collection/open", signal, { id });
      const body = { ...game.toJSON(), faulty: Boolean(storedGame?.record.faulty), with_messages: true };
      /** @type {import("./problem-verdicts.js").Finding[]} */
      const findings = await post("quiz/findings", body, signal);
      return findings.map(({ message, text }) => formatMessage(message, text));
    },
  };
}

const THEME_PATTERN =
  /^(?:two for one|three for (?:one|two)|shot|breakthrough|trapped king|block|exchange|sacrifice|(?:quiet|only) move|ending)$/;

/** A theme that is not one of `Puzzle.themes` is returned unchanged. @param {string} theme */
const translateTheme = (theme) =>
  THEME_PATTERN.test(theme) ? t(`theme.${theme.replaceAll(" ", "_")}`) : theme;

/** @param {any} game @returns {AttemptEvaluator} */
function createSolutionEvaluator(game) {
  const color = game.root.turn;
  const task = { color, win: game.tags.Result === winFor(color, game.variant) };
  return {
    isStored: true,
    getTask: async () => ({
      task,
      labels: [
        tagOf(game, "Grade") && t("exercise.difficulty", { grade: game.tags.Grade, maximum: GRADES.length }),
      ],
    }),

    async evaluateAttempt({ moves }) {
      const node = game.nodeAt({ moves });
      if (!node) return { state: "wrong", message: t("exercise.wrong", { move: moves.at(-1) }) };
      if (node.children.length) return { state: "open", message: "" };
      return { state: "solved", message: task.win ? t("exercise.wins") : t("exercise.holds") };
    },

    async findAnswer({ moves }, legalMoves, through) {
      const candidateMoves = legalMoves.filter(({ route, landings }) =>
        through.every((square, routeIndex) =>
          (landings?.[routeIndex] ?? [route[routeIndex]]).includes(square),
        ),
      );
      /** @param {{ move: string }} child */
      const isCandidate = ({ move }) => candidateMoves.some(({ notation }) => notation === move);
      const nextNode = game.nodeAt({ moves }).children.find(isCandidate);
      if (!nextNode) throw new Refusal(t("exercise.wrong_jump"));
      const line = pathTo(game.end(nextNode)).slice(moves.length);
      return { line: line.map(({ move }) => move), proven: true };
    },

    async getFindings() {
      const [themes, source, playedMove] = ["Themes", "Source", "Played"].map((name) => tagOf(game, name));
      const themeNames = themes
        .split(/\s*,\s*/)
        .map(translateTheme)
        .join(", ");
      const playedKey = playedMove === game.root.children[0].move ? "exercise.found" : "exercise.played";
      const origin = [
        source && t("exercise.source", { source: translateStoredText(source) }),
        playedMove && t(playedKey, { move: playedMove }),
      ];
      return [
        themes && t("common.sentence", { text: capitalised(themeNames) }),
        origin.filter(Boolean).join(" "),
      ];
    },
  };
}
