// The PDN reader of an exported site. It returns a game whole or not at all. The vectors in
// `tests/formats/pdn/vectors.json` keep it consistent with the Python reader, which accepts more.

import { findModuleMessage, MessageError } from "./files.js";
import { MovetextParser } from "./pdn-movetext.js";
import { convertFen, listCandidateMappings, parseRoute } from "./pdn-squares.js";
import { findDeclaredVariant, parseResult, PdnError, renamePlayerTags } from "./pdn-tags.js";

/** @import { Message } from "../lib/translator.js" */
/** @import { Rules } from "./files.js" */
/** @import { Game, Node } from "./pdn.js" */
/** @import { Position, TreeNode } from "./pdn-movetext.js" */
/** @import { GameText, Token } from "./pdn-scanner.js" */
/** @import { SquareMapping } from "./pdn-squares.js" */

/**
 * @typedef {object} ReaderContext
 * @property {{ variants: string[], rules: Record<string, Rules> }} setup
 * @property {(request: { variant: string, fen?: string, moves?: string[] }) => Promise<Position>} getPosition
 * @property {string} variant the variant of a game whose tags declare none
 * @property {boolean} [chosen] whether the user selected `variant`, which turns off the detection of 10x10 games
 */
/** @typedef {{ game: Game, warnings: Message[], isVariantAssumed: boolean }} Reading */
/** @typedef {{ line: number, cause: Message, remedy?: string }} Failure */

const SMALL_BOARD_SQUARES = 32;
const TWO_POINT_RESULTS = ["2-0", "0-2", "1-1"];

/** Returns the nodes below `root` in breadth-first order, as the web API lists them. @param {TreeNode} root */
function flattenTree(root) {
  /** @type {Node[]} */
  const nodes = [];
  /** @type {[TreeNode, number | null][]} */
  const queue = root.children.map((child) => [child, null]);
  for (const [node, parent] of queue) {
    const { move, mark, nags, comment, starting_comment, closing_comment } = node;
    for (const child of node.children) queue.push([child, nodes.length]);
    nodes.push({ parent, move, mark, nags, comment, starting_comment, closing_comment });
  }
  return nodes;
}

/** Returns the first move number, and throws if the main line skips one. @param {Token[]} tokens */
function checkMoveNumbers(tokens) {
  let depth = 0;
  let previous = { number: Infinity, plyIndex: 0 };
  let plyIndex = 0;
  for (const { kind, number, line } of tokens) {
    depth += Number(kind === "open") - Number(kind === "close");
    if (kind !== "move" || depth) continue;
    if (number !== undefined) {
      if (number - previous.number > Math.ceil((plyIndex - previous.plyIndex) / 2))
        throw new PdnError({ key: "pdn.missing_moves", values: { number: String(number) } }, line);
      previous = { number, plyIndex };
    }
    plyIndex++;
  }
  return tokens.find(({ kind }) => kind === "move")?.number;
}

/**
 * Returns the `Result` tag in its standard spelling, with a `ResultText` tag if that loses information.
 * @param {GameText} gameText
 * @param {string} firstMover
 * @returns {Record<string, string>}
 */
function reconcileResult({ tags, result: terminator }, firstMover) {
  const results = [tags.get("Result") ?? "", terminator ?? ""].map((text) => ({
    text,
    ...parseResult(text, firstMover),
  }));
  const [first, second] = results.filter(({ result }) => result !== "*");
  if (second && second.result !== first.result)
    throw new PdnError({ key: "pdn.results_differ", values: { tag: first.text, terminator: second.text } });
  if (!first) return {};
  return first.isExtended ? { Result: first.result, ResultText: first.text } : { Result: first.result };
}

/**
 * Returns the position that `fen` describes. If its side to move is `?`, `firstRoute` determines it.
 * @param {string} fen
 * @param {number[]} firstRoute
 * @param {string} variant
 * @param {ReaderContext} context
 * @returns {Promise<Position>}
 */
async function loadSetupPosition(fen, firstRoute, variant, context) {
  if (fen.startsWith("?") && firstRoute.length) {
    const position = await loadSetupPosition(`B${fen.slice(1)}`, [], variant, context);
    const isBlackToMove = position.legal_moves.some(({ route }) => route[0] === firstRoute[0]);
    return isBlackToMove ? position : loadSetupPosition(`W${fen.slice(1)}`, [], variant, context);
  }
  return context.getPosition({ variant, fen }).catch(async (error) => {
    const cause = (await findModuleMessage(error.message)) ?? error.message;
    throw new PdnError({ key: "pdn.invalid_fen", values: { cause } });
  });
}

/**
 * @param {GameText} gameText
 * @param {string} variant
 * @param {SquareMapping} mapping
 * @param {ReaderContext} context
 * @returns {Promise<{ game: Game, warnings: Message[] } | { error: PdnError, nodeCount: number }>}
 */
async function parseWithMapping(gameText, variant, mapping, context) {
  const { tokens, result } = gameText;
  const rules = context.setup.rules[variant];
  const parser = new MovetextParser(tokens, {
    parseRoute: (text) => parseRoute(text, mapping, rules),
    playMove: ({ fen }, move) => context.getPosition({ variant, fen, moves: [move] }),
  });
  const startPosition = await context.getPosition({ variant });
  const tags = renamePlayerTags(gameText.tags, rules.first_mover, Boolean(mapping.swapsColors));
  const fenTag = (tags.get("FEN") ?? "").trim().replace(/^\?$/, "");
  tags.delete("FEN");
  try {
    const firstRoute = parseRoute(tokens.find(({ kind }) => kind === "move")?.text ?? "", mapping, rules);
    const position = fenTag
      ? await loadSetupPosition(convertFen(fenTag, mapping, rules), firstRoute, variant, context)
      : startPosition;
    const root = await parser.parse(position);
    const firstNumber = checkMoveNumbers(tokens) || Number(/:F(\d{1,4})/.exec(fenTag)?.[1]);
    const resultTags = reconcileResult(gameText, mapping.swapsColors ? "white" : rules.first_mover);
    const game = {
      fen: position.fen === startPosition.fen ? null : position.fen,
      variant,
      tags: { ...Object.fromEntries(tags), ...resultTags },
      first_number: (fenTag && firstNumber) || 1,
      comment: root.comment,
      nags: root.nags,
      nodes: flattenTree(root),
    };
    const warnings = [];
    if (mapping.swapsColors && (gameText.tags.has("Black") || gameText.tags.has("White")))
      warnings.push({ key: "pdn.colors_swapped" });
    if (!result && tags.size) warnings.push({ key: "pdn.no_result" });
    if (!result && Number(tags.get("PlyCount")) > parser.nodeCount)
      throw new PdnError({ key: "pdn.no_result" });
    return { game, warnings };
  } catch (error) {
    if (!(error instanceof PdnError)) throw error;
    return { error, nodeCount: parser.nodeCount };
  }
}

/**
 * Returns the first reading without an error among the candidate mappings, or else the one that got furthest.
 * @param {GameText} gameText
 * @param {string} variant
 * @param {ReaderContext} context
 * @param {boolean} isVariantAssumed if true, the squares must be the variant's own
 */
async function parseWithBestMapping(gameText, variant, context, isVariantAssumed) {
  const rules = context.setup.rules[variant];
  const mappings = listCandidateMappings(gameText, rules);
  if (isVariantAssumed && !context.chosen && mappings.length > 1)
    return { error: new PdnError({ key: "pdn.variant_unknown" }), nodeCount: 0 };
  const failures = [];
  for (const mapping of mappings) {
    const outcome = await parseWithMapping(gameText, variant, mapping, context);
    if ("game" in outcome) return outcome;
    failures.push(outcome);
  }
  return failures.reduce((best, failure) => (failure.nodeCount > best.nodeCount ? failure : best));
}

/**
 * Returns the variants to try for an untagged game. Its squares or its result may imply the 10x10 board.
 * @param {GameText} gameText
 * @param {ReaderContext} context
 */
function listAssumedVariants({ tags, tokens, result }, { variant, chosen, setup }) {
  if (chosen || variant !== "english") return [variant];
  const moveTexts = tokens.filter(({ kind }) => kind === "move").map(({ text }) => text);
  const pieceLists = (tags.get("FEN") ?? "").replace(/:[HF+].*/, "");
  const squares = new Set(`${pieceLists} ${moveTexts}`.match(/\d+/g)?.map(Number));
  if ([...squares].filter((square) => square > SMALL_BOARD_SQUARES).length > 1) return ["international"];
  const hasTwoPointResult = [tags.get("Result"), result].some((text) =>
    TWO_POINT_RESULTS.includes(text ?? ""),
  );
  const variants = hasTwoPointResult && pieceLists ? ["international", variant] : [variant, "international"];
  return variants.filter((candidate) => candidate === variant || setup.variants.includes(candidate));
}

/**
 * Returns the game with every move validated, or the reason why it cannot be read.
 * @param {GameText} gameText
 * @param {ReaderContext} context
 * @returns {Promise<Reading | Failure>}
 */
export async function readGame(gameText, context) {
  if (gameText.fault) return gameText.fault;
  try {
    const declaredVariant = findDeclaredVariant(gameText.tags, context.setup.rules);
    const isVariantAssumed = !declaredVariant;
    /** @type {Failure | undefined} */
    let failure;
    for (const variant of declaredVariant ? [declaredVariant] : listAssumedVariants(gameText, context)) {
      const outcome = await parseWithBestMapping(gameText, variant, context, isVariantAssumed);
      if ("game" in outcome) return { ...outcome, isVariantAssumed };
      const { cause, line } = outcome.error;
      const remedy = isVariantAssumed && outcome.nodeCount <= 1 ? "choose-variant" : undefined;
      failure ??= { line: line ?? gameText.line, cause, remedy };
      if (!remedy) break;
    }
    return /** @type {Failure} */ (failure);
  } catch (error) {
    if (error instanceof PdnError) return { line: gameText.line, cause: error.cause };
    if (error instanceof MessageError) return { line: gameText.line, cause: error.details.message };
    throw error;
  }
}
