// Splits PDN text into games, and each game into tags and tokens. The grammar is PDN 3.0's reading grammar.
// Text outside it becomes the game's `fault`, because it may be a mistyped move.

/** @import { Message } from "../lib/translator.js" */

/**
 * @typedef {object} Token
 * @property {string} kind "move", "comment", "mark", "nag", "open" or "close"
 * @property {string} text a comment has no delimiters
 * @property {number} line
 * @property {number} [number] the move number that precedes a move
 */
/** @typedef {{ line: number, cause: Message }} Fault */
/**
 * @typedef {object} GameText
 * @property {number} line
 * @property {Map<string, string>} tags
 * @property {Token[]} tokens
 * @property {string | null} result the token that terminates the moves
 * @property {Fault | null} fault the first text that could not be scanned
 */

const MAX_EXCERPT_LENGTH = 40;
const ONLY_MOVE_NAG = "$7";
const KNOWN_TAGS = "Event Site Date Round Black White Red Result FEN GameType Variant".split(" ");

const DASH = String.raw`\-\u2010-\u2015\u2212`;
const HYPHEN = ` ?[${DASH}] ?`;
const SEPARATOR = String.raw`(?:[^\S\n]{0,3}[${DASH}xX×]\s{0,3}|:)`;
const HALF = "(?:1/2|½)";
const DECIMAL_SCORE = String.raw`-?[012]\.\d\d?${HYPHEN}[012]\.\d\d?`;
// The result formats Goes, Delfts and Plus draw, and then the default and the international format.
const RESULTS = [
  DECIMAL_SCORE,
  `(?:1 ?)?${HALF}${HYPHEN}(?:1 ?)?${HALF}`,
  `1\\+${HYPHEN}1-?|1-?${HYPHEN}1\\+`,
  `[12]${HYPHEN}0|0${HYPHEN}[012]|1${HYPHEN}1`,
];
const TOKEN_PATTERNS = {
  space: String.raw`[\s,\0\x1a]+`,
  tag: String.raw`\[\s*[A-Za-z]\w*\s*(?:"(?:[^"\\\n]|\\.)*"|["“„][^\[\n]{0,999}?["”“])\s*\]`,
  fen: String.raw`[BW](?::[BW][\dKa-h,\-]*){2}(?::[HF+][\d+]+)*\.?(?!\S)`,
  comment: String.raw`\{(?:(?!\n\[Event "|\n\n\[\w+ ")[^}])*\}?`, // an unclosed one ends at the next header
  lineComment: String.raw`(?<![^\s\]}])%.*`,
  result: String.raw`(?:${RESULTS.join("|")})(?![\w${DASH}])|\*`,
  number: String.raw`\d{1,6}\.[.…\s]{0,12}`,
  move: String.raw`(?:\d\d?(?:${SEPARATOR}\d\d?){1,21}|[a-hA-H][1-8](?:${SEPARATOR}?[a-hA-H][1-8]){1,21})(?![\p{L}\d${DASH}])`,
  ellipsis: "[.…]+",
  mark: String.raw`[!?]+|\([!?]{1,9}\)`,
  nag: String.raw`\$\d{1,9}(?!\d)`,
  open: String.raw`\(`,
  close: String.raw`\)`,
  // Whole lines that start with a word, and precede a header or the end.
  title: String.raw`(?<!.)[^\s\d\[{][^\[{]{0,999}(?:\n(?=\[)|$)`,
  other: String.raw`\S+`,
};
const TOKEN_KINDS = Object.keys(TOKEN_PATTERNS);
const TOKEN = new RegExp(
  Object.values(TOKEN_PATTERNS)
    .map((pattern) => `(${pattern})`)
    .join("|"),
  "yu",
);
const MOVE_IN_TEXT = new RegExp(String.raw`(?<![\d\-])[a-h]?\d\d?[${DASH}x:][a-h]?\d\d?(?![\d\-])`, "u");
const SHORT_MOVE = /\b[a-h](?: ?[-x:] ?)?[a-h][1-8]\b/;
const LABEL = new RegExp(`^(?:${KNOWN_TAGS.join("|")}) ?:`, "im");
const GAME_START = /\s*(?:\[|1\.(?!\s?[.…])|$)/y;

/** @type {[RegExp, string][]} what only the full program reads, with the key that names it */
const UNSUPPORTED_SYNTAX = [
  [/^\/\s*FEN/, "pdn.unsupported.setup"],
  [/^\[/, "pdn.unsupported.tag"],
  [LABEL, "pdn.unsupported.tag"],
  [SHORT_MOVE, "pdn.unsupported.short_move"],
  [/^/, "pdn.unsupported.text"],
];

/** Returns the start of `text`, for an error message. @param {string} text */
export const createExcerpt = (text) => text.split("\n")[0].slice(0, MAX_EXCERPT_LENGTH).trim();

/** Returns a tag's canonical name and its value. @param {string} tag */
function parseTag(tag) {
  const [, name, value] = /** @type {string[]} */ (
    /^\[\s*(\w+)\s*.(.*).\s*\]$/.exec(tag.replace(/\s*\]$/, "]"))
  );
  const knownName = KNOWN_TAGS.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
  return [knownName ?? name[0].toUpperCase() + name.slice(1), value.replace(/\\(["\\])/g, "$1")];
}

class Scanner {
  /** @type {GameText[]} */
  #games = [];
  /** @type {GameText | null} the game that has not ended yet */
  #game = null;
  /** @type {Token[]} the comments since the last game ended */
  #pendingComments = [];
  /** @type {string[]} the names of the game's tags since the last empty line */
  #tagBlock = [];
  /** @type {number | undefined} */
  #moveNumber;
  #source;
  #offset = 0;
  #line = 1;
  #resultLine = 0;
  #variationDepth = 0;
  #plyCount = 0;

  /** @param {string} text */
  constructor(text) {
    this.#source = text.replace(/\r\n?/g, "\n").replace(/[\ufeff\u200b]/g, "");
  }

  scan() {
    while (this.#offset < this.#source.length) {
      TOKEN.lastIndex = this.#offset;
      const [text, ...groups] = /** @type {string[]} */ (TOKEN.exec(this.#source));
      this.#acceptToken(TOKEN_KINDS[groups.findIndex(Boolean)], text);
      this.#offset += text.length;
      this.#line += text.split("\n").length - 1;
    }
    const lastGame = this.#games.at(-1);
    if (lastGame) lastGame.tokens = lastGame.tokens.concat(this.#pendingComments);
    return this.#games;
  }

  /** @param {string} kind @param {string} text @returns {void} */
  #acceptToken(kind, text) {
    if (kind === "space" && /\n.*\n/s.test(text)) this.#tagBlock = [];
    if (kind === "space" || kind === "ellipsis") return;
    if (kind === "tag") return this.#acceptTag(text, parseTag(text));
    if (kind === "fen") return this.#acceptTag(text, ["FEN", text]);
    if (kind === "result") return this.#acceptResult(text);
    if (kind === "number") return this.#acceptNumber(text);
    if (kind === "lineComment") return this.#addComment(text.slice(1));
    if (kind === "comment") {
      // If a } is missing, the comment extends over the moves up to the next comment.
      if (!text.endsWith("}") || text.includes("{", 1)) this.#addFault({ key: "pdn.unclosed_comment" });
      return this.#addComment(text.slice(1, -1));
    }
    if (
      kind === "title" &&
      !this.#game &&
      ![MOVE_IN_TEXT, SHORT_MOVE, LABEL].some((pattern) => pattern.test(text))
    )
      return this.#addComment(text.replace(/\s+/g, " "));
    if (kind === "title" || kind === "other") return this.#rejectText();
    const { tokens } = this.#game ?? this.#startGame();
    tokens.push({ kind, text, line: this.#line, number: this.#moveNumber });
    this.#moveNumber = undefined;
    if (kind === "move" && !this.#variationDepth) this.#plyCount++;
    if (kind === "open") this.#variationDepth++;
    if (kind === "close" && this.#variationDepth) this.#variationDepth--;
  }

  #startGame() {
    /** @type {GameText} */
    const game = {
      line: this.#line,
      tags: new Map(),
      tokens: this.#pendingComments,
      result: null,
      fault: null,
    };
    this.#games.push(game);
    this.#game = game;
    this.#pendingComments = [];
    this.#tagBlock = [];
    this.#moveNumber = undefined;
    this.#variationDepth = 0;
    this.#plyCount = 0;
    return game;
  }

  /** Returns whether another game, or the end of the text, follows the current token. @param {string} text */
  #isBeforeGameStart(text) {
    GAME_START.lastIndex = this.#offset + text.length;
    return GAME_START.test(this.#source);
  }

  /** @param {string} text @param {string[]} tag */
  #acceptTag(text, [name, value]) {
    let game = this.#game ?? this.#startGame();
    if (this.#plyCount) {
      if (!["Event", "FEN"].includes(name) && !this.#isBeforeGameStart(text)) return this.#rejectText();
      game = this.#startGame();
    } else if (this.#tagBlock.includes(name)) {
      if (game.tags.get(name) !== value) this.#rejectText();
    } else if (game.tags.has(name)) {
      // A position with no moves and no result is followed by the next header, which began at the empty line.
      const [previousTags, blockNames] = [game.tags, this.#tagBlock];
      game = this.#startGame();
      this.#tagBlock = blockNames;
      for (const blockName of blockNames) {
        game.tags.set(blockName, previousTags.get(blockName) ?? "");
        previousTags.delete(blockName);
      }
    }
    game.tags.set(name, value);
    this.#tagBlock.push(name);
  }

  /** @param {string} text */
  #acceptNumber(text) {
    const isRestart = text.trim() === "1." && this.#plyCount > 1 && !this.#variationDepth;
    if (isRestart || !this.#game) this.#startGame();
    this.#moveNumber = parseInt(text);
  }

  /** @param {string} text */
  #acceptResult(text) {
    if (!this.#game) return;
    const isOnlyMoveMark = text === "*" && /[\d!?]/.test(this.#source[this.#offset - 1]);
    if (isOnlyMoveMark && !this.#isBeforeGameStart(text)) return this.#acceptToken("nag", ONLY_MOVE_NAG);
    if (this.#variationDepth && !this.#isBeforeGameStart(text)) return this.#rejectText();
    this.#game.result = text;
    this.#game = null;
    this.#resultLine = this.#line;
  }

  /** @param {string} text */
  #addComment(text) {
    const game = this.#game ?? (this.#line === this.#resultLine ? this.#games.at(-1) : null);
    (game?.tokens ?? this.#pendingComments).push({ kind: "comment", text, line: this.#line });
  }

  #rejectText() {
    const text = createExcerpt(this.#source.slice(this.#offset, this.#offset + MAX_EXCERPT_LENGTH));
    const [, key] = /** @type {[RegExp, string]} */ (
      UNSUPPORTED_SYNTAX.find(([pattern]) => pattern.test(text))
    );
    this.#addFault({ key, values: { text } });
  }

  /** @param {Message} cause */
  #addFault(cause) {
    const game = this.#game ?? this.#startGame();
    game.fault ??= { line: this.#line, cause };
  }
}

/** Returns the games in `text`, without validating their moves. @param {string} text */
export const scanGames = (text) => new Scanner(text).scan();
