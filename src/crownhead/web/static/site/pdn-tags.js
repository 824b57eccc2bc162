// Interprets a game's tags: its variant, its result and its players. This follows `formats/pdn/game_types.py`
// and `formats/pdn/tags.py`.

/** @import { Message } from "../lib/translator.js" */
/** @import { Rules } from "./files.js" */

const DRAW = "1/2-1/2";
const ENGLISH_TYPE = "21";
const FROM_POSITION_TYPE = "99"; // a lidraughts extension
const TYPE_ALIASES = new Map([
  ["28", "24"],
  [FROM_POSITION_TYPE, "20"],
]);
// Some programs write the base variant's GameType for these, and their name in the Variant tag.
const BASE_TYPES = new Map([
  ["antidraughts", "20"],
  ["breakthrough", "20"],
  ["frysk", "40"],
]);
const NAME_ALIASES = new Map([
  ["american", "english"],
  ["straight", "english"],
  ["standard(international)", "international"],
  ["portuguese", "spanish"],
  ["americanpool", "pool"],
  ["poddavki", "russiangiveaway"],
]);
const NON_ENGLISH_KEYWORD =
  /international|italian|pool|spanish|russian|brazilian|canadian|portuguese|czech|turkish|thai|frisian|frysk|anti|give-?away|suicide|losing|breakthrough/i;
const DRAW_SPELLINGS = [DRAW, "1-1", "½-½", "1/2", "½", "draw", "drawn", "="];
const EXTENDED_DRAW = /^(?:1\+-1-?|1--?1\+|1(?:1\/2|½)-(?:1\/2|½)|(?:1\/2|½)-1(?:1\/2|½))$/;
const DECIMAL_SCORE = /^-?([012]\.\d\d?)-([012]\.\d\d?)$/;

/** An error in the game that is being read. `line` is null if it concerns the tags. */
export class PdnError extends Error {
  /** @param {Message} cause @param {number | null} [line] */
  constructor(cause, line = null) {
    super(cause.key);
    this.cause = cause;
    this.line = line;
  }
}

/**
 * Returns the variant for a `Variant` value, which may list synonyms, as in `American/English`.
 * @param {string} value
 * @param {string[]} variants
 */
function findVariantByName(value, variants) {
  const names = value
    .toLowerCase()
    .replace(/[\s_!-]/g, "")
    .replace(/(?<!anti)draughts|checkers/g, "")
    .split("/");
  const matches = names.map((name) =>
    variants.find((variant) => variant.replaceAll("-", "") === (NAME_ALIASES.get(name) ?? name)),
  );
  return new Set(matches).size === 1 ? matches[0] : undefined;
}

/**
 * Returns the variant that `tags` declare, or undefined if they declare none.
 * @param {Map<string, string>} tags
 * @param {Record<string, Rules>} rulesByVariant
 */
export function findDeclaredVariant(tags, rulesByVariant) {
  const variants = Object.keys(rulesByVariant);
  const gameType = (tags.get("GameType") ?? "").replace(/\s/g, "");
  const variantTag = tags.get("Variant") ?? "";
  const namedVariant = findVariantByName(variantTag, variants);
  /** @param {string} name */
  const createUnknownError = (name) =>
    new PdnError({
      key: "pdn.unknown_variant",
      values: { tag: `${name} "${tags.get(name)?.slice(0, 40)}"` },
    });
  if (!namedVariant && NON_ENGLISH_KEYWORD.test(variantTag)) throw createUnknownError("Variant");
  if (["", "?"].includes(gameType)) return namedVariant;
  const [typeNumber, , ...boardFields] = gameType.split(",");
  const baseType = TYPE_ALIASES.get(typeNumber) ?? typeNumber;
  const typedVariant =
    variants.find((variant) => rulesByVariant[variant].tags.GameType === baseType) ??
    findVariantByName(gameType, variants);
  if (
    !typedVariant ||
    boardFields.slice(0, 2).some((size) => Number(size) !== rulesByVariant[typedVariant].size)
  )
    throw createUnknownError("GameType");
  if (!namedVariant) return typedVariant;
  const compatibleTypes = [rulesByVariant[namedVariant].tags.GameType, BASE_TYPES.get(namedVariant)];
  if (compatibleTypes.includes(baseType) || [ENGLISH_TYPE, FROM_POSITION_TYPE].includes(typeNumber))
    return namedVariant;
  throw new PdnError({ key: "pdn.unsupported.conflicting_tags" });
}

/**
 * Returns the result that `text` denotes, or `*`. `isExtended` says that this loses information, as for a plus draw.
 * @param {string} text
 * @param {string} firstMover
 */
export function parseResult(text, firstMover) {
  const spelling = text
    .toLowerCase()
    .replace(/\s/g, "")
    .replace(/[\u2010-\u2015\u2212:]/g, "-");
  if (DRAW_SPELLINGS.includes(spelling)) return { result: DRAW, isExtended: false };
  if (EXTENDED_DRAW.test(spelling)) return { result: DRAW, isExtended: true };
  const winner = /^(black|red|white)wins$/.exec(spelling)?.[1].replace("red", "black");
  if (winner) return { result: winner === firstMover ? "1-0" : "0-1", isExtended: false };
  const score = DECIMAL_SCORE.exec(spelling) ?? /^([12]|0(?=-[12]))-(0|(?<=0-)[12])$/.exec(spelling);
  const [firstPoints, secondPoints] = score?.slice(1).map(Number) ?? [];
  if (firstPoints && secondPoints) return { result: DRAW, isExtended: firstPoints !== secondPoints };
  return { result: firstPoints ? "1-0" : secondPoints ? "0-1" : "*", isExtended: false };
}

/**
 * Returns `tags` with prefixes of their names replaced, as in `P1Elo` to `BlackElo`.
 * @param {Map<string, string>} tags
 * @param {Record<string, string>} newPrefixes
 */
function renameSideTags(tags, newPrefixes) {
  const pattern = new RegExp(`^(?:${Object.keys(newPrefixes).join("|")})(?![a-z\\d])`);
  const entries = [...tags].map(([name, value]) => {
    const newName = name.replace(pattern, (prefix) => newPrefixes[prefix]);
    return /** @type {const} */ ([tags.has(newName) && !pattern.test(newName) ? name : newName, value]);
  });
  return new Map(entries);
}

/**
 * Returns `tags` with each player's tags named after that player's colour in the variant.
 * @param {Map<string, string>} tags
 * @param {string} firstMover
 * @param {boolean} swapsColors whether White moves first in the text, but Black in the variant
 */
export function renamePlayerTags(tags, firstMover, swapsColors) {
  const [first, second] = firstMover === "black" ? ["Black", "White"] : ["White", "Black"];
  let renamedTags = renameSideTags(tags, { Red: tags.get("Black") ? "White" : "Black" });
  if (swapsColors) renamedTags = renameSideTags(renamedTags, { Black: "White", White: "Black" });
  return renameSideTags(renamedTags, { P1: first, P2: second });
}
