// Crownhead's engine, for browsers and Node. The rules and the search are in the WebAssembly file.

/** @import { Place, Position, Request, Result, Score } from "./crownhead.d.mts" */
/** @typedef {{ memory: WebAssembly.Memory } & Record<string, (...numbers: number[]) => number>} Exports */

const SLICE_SECONDS = 0.03; // the interval between checks of an abort signal
const YIELD_INTERVAL_MILLISECONDS = 10; // the search time after which it yields to the event loop
const MIN_SECONDS = 1e-6; // the engine treats 0 as no limit
const MAX_COUNT = 2 ** 31 - 1;
const OUT_OF_MEMORY_MESSAGE = "there is not enough memory for the engine";
// The smallest WebAssembly module that uses a SIMD type.
const SIMD_TEST = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123];

/** @typedef {[description: string, isValid: (value: any) => boolean]} ValueType */
/** @type {ValueType} */
const COUNT = ["a positive integer", (value) => Number.isInteger(value) && value >= 1];
/** @type {ValueType} */
const SECONDS = ["a number of seconds, 0 or more", (value) => Number.isFinite(value) && value >= 0];
/** @type {ValueType} */
const BOOLEAN = ["true or false", (value) => typeof value === "boolean"];
/** @type {Record<string, ValueType>} */
const POSITION_SCHEMA = {
  fen: ["text, or null for the start", (value) => typeof value === "string"],
  moves: [
    'a list of strings with one move each, such as ["11-15"]',
    (value) =>
      Array.isArray(value) &&
      value.every((move) => typeof move === "string" && /^\S+$/.test(compactMove(move))),
  ],
};
/** @type {Record<string, ValueType>} */
const SEARCH_SCHEMA = {
  ...POSITION_SCHEMA,
  depth: COUNT,
  nodes: COUNT,
  time: SECONDS,
  clock: SECONDS,
  increment: SECONDS,
  movesToGo: COUNT,
  level: ["a number, 1 or more", (value) => Number.isFinite(value) && value >= 1],
  lines: COUNT,
  book: BOOLEAN,
  endgames: BOOLEAN,
  seed: ["a number", Number.isFinite],
  remember: BOOLEAN,
  signal: ["an AbortSignal", (value) => typeof value.aborted === "boolean"],
  onProgress: ["a function", (value) => typeof value === "function"],
};

/** Remove the spaces that people type in a move, as in `11 - 15`. @param {string} move */
function compactMove(move) {
  return move.trim().replace(/\s*([-x:])\s*/gi, "$1");
}

/** Format a rejected value for an error message. @param {unknown} value @returns {string} */
function formatValue(value) {
  if (Array.isArray(value)) return `an array of length ${value.length}`;
  if (typeof value === "string") return JSON.stringify(value.slice(0, 60));
  if (typeof value === "bigint") return `${value}n`;
  return Object(value) === value ? Object.prototype.toString.call(value) : String(value);
}

/**
 * Validate `options` against `schema`, and return a copy without the keys that are null or undefined.
 * @template {object} T @param {T} options @param {Record<string, ValueType>} schema @returns {T}
 */
function parseOptions(options, schema) {
  const keys = Object.keys(schema);
  if (Object.prototype.toString.call(options) !== "[object Object]")
    throw new TypeError(`expected an object with keys among ${keys.join(", ")}, got ${formatValue(options)}`);
  for (const key of Object.keys(options)) {
    if (!keys.includes(key))
      throw new TypeError(`unknown key ${formatValue(key)}: the keys are ${keys.join(", ")}`);
  }
  const copy = /** @type {T} */ ({});
  for (const [key, [description, isValid]] of Object.entries(schema)) {
    const original = /** @type {unknown} */ (Reflect.get(options, key)) ?? null;
    if (original === null) continue;
    const value = Array.isArray(original) ? [...original] : original;
    if (!isValid(value)) throw new TypeError(`${key} must be ${description}, got ${formatValue(value)}`);
    Reflect.set(copy, key, value);
  }
  return copy;
}

/** An instance of the WebAssembly module, with conversion of strings to and from its memory. */
class Instance {
  /** @param {WebAssembly.Module} module @param {Uint8Array} data @param {number} hashMb */
  static async create(module, data, hashMb) {
    const { exports } = await WebAssembly.instantiate(module, {
      host: { now: () => performance.now(), tanh: Math.tanh, asinh: Math.asinh, pow: Math.pow },
    }).catch((cause) => {
      throw new Error(OUT_OF_MEMORY_MESSAGE, { cause });
    });
    const instance = new Instance(/** @type {Exports} */ (exports));
    const { wasm } = instance;
    if (data.length !== wasm.get_data_size())
      throw new Error("the network file is from another export than the engine");
    const dataAddress = wasm.allocate_data();
    if (!dataAddress) throw new Error(OUT_OF_MEMORY_MESSAGE);
    new Uint8Array(wasm.memory.buffer).set(data, dataAddress);
    instance.checkStatus(wasm.create_engine(hashMb));
    return instance;
  }

  /** @param {Exports} wasm */
  constructor(wasm) {
    this.wasm = wasm;
  }

  /** @param {number} address */
  readString(address) {
    const bytes = new Uint8Array(this.wasm.memory.buffer, address);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  /** @param {number} succeeded */
  checkStatus(succeeded) {
    if (!succeeded) throw new Error(this.readString(this.wasm.get_error()));
  }

  /** @param {Place} request @returns {Position} */
  setPosition({ fen = null, moves = [] }) {
    const texts = [fen ?? "", moves.map(compactMove).join(" ")];
    const [fenBytes, moveBytes] = texts.map((text) =>
      new TextEncoder().encode(`${text.replaceAll("\0", "?")}\0`),
    );
    if (fenBytes.length + moveBytes.length > this.wasm.get_input_size())
      throw new Error("the game is too long");
    const inputAddress = this.wasm.get_input_buffer();
    new Uint8Array(this.wasm.memory.buffer).set([...fenBytes, ...moveBytes], inputAddress);
    this.checkStatus(this.wasm.set_position(fen === null ? 0 : inputAddress, inputAddress + fenBytes.length));
    return JSON.parse(this.readString(this.wasm.get_position()));
  }
}

/** @param {string} name @returns {Promise<Uint8Array<ArrayBuffer>>} */
async function readBytes(name) {
  const url = new URL(name, import.meta.url);
  try {
    if (url.protocol === "file:") {
      const moduleName = "node:fs/promises"; // a variable, so that bundlers do not resolve it
      return await (await import(moduleName)).readFile(url);
    }
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answers ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    throw new Error(
      `cannot read ${name} (${/** @type {Error} */ (cause).message}). Was this game exported?`,
      { cause },
    );
  }
}

/** @template T @param {string} name @param {(bytes: Uint8Array<ArrayBuffer>) => Promise<T>} decode */
async function loadFile(name, decode) {
  return decode(await readBytes(name)).catch((cause) => {
    throw new Error(`${name} is damaged: export or copy it again`, { cause });
  });
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
async function decompressGzip(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Yield to the event loop. This uses a message, since browsers throttle timers in hidden tabs. */
function yieldToEventLoop() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/** Convert a parsed request to the arguments of `begin_search`. @param {Request} request */
function getLimitArguments(request) {
  const { time, nodes, clock, increment, level, depth, movesToGo, lines, signal } = request;
  if ([time, nodes, clock, level, depth, signal].every((limit) => limit === undefined))
    throw new Error("a search needs a limit, such as time: 0.5, or a level or a signal");
  const toSeconds = (/** @type {number | undefined} */ value) =>
    value === undefined ? 0 : Math.max(value, MIN_SECONDS);
  const toCount = (value = 0) => Math.min(value, MAX_COUNT);
  // As in Python, increment and movesToGo apply only with a clock.
  const hasClock = clock !== undefined;
  return [
    ...[toSeconds(time), nodes ?? 0, toSeconds(clock), hasClock ? (increment ?? 0) : 0, level ?? 0],
    ...[signal ? SLICE_SECONDS : 0, toCount(depth), hasClock ? toCount(movesToGo) : 0, toCount(lines)],
    ...[Number(!!request.book), Number(!!request.endgames), request.seed ?? Math.random() * 2 ** 32],
  ];
}

/**
 * @param {{ margin: number, spread: number }} curve the parameters of the WDL model
 * @param {number} value @param {number} result @param {number | null} plies @returns {Score}
 */
function createScore({ margin, spread }, value, result, plies, isDraw = false) {
  if (isDraw) return { value: null, outcome: "draw", plies: null, chance: 0.5 };
  if (result) return { value: null, outcome: result > 0 ? "win" : "loss", plies, chance: Number(result > 0) };
  const [win, loss] = [value, -value].map(
    (advantage) => (1 + Math.tanh((advantage - margin) / spread / 2)) / 2,
  );
  return { value, outcome: null, plies: null, chance: (1 + win - loss) / 2 };
}

/** @param {Instance} searcher @param {{ margin: number, spread: number }} curve @param {Request} request */
async function runSearch(searcher, curve, request) {
  const { wasm } = searcher;
  const limit = getLimitArguments(request);
  const { turn, outcome } = searcher.setPosition(request);
  if (!request.remember) wasm.new_game();
  const startTime = performance.now();

  /** @returns {Result} */
  const readResult = () => {
    /** @type {[string, number, number, number, number, number, number][]} */
    const rows = JSON.parse(searcher.readString(wasm.get_lines()));
    const lines = rows.map(([moves, , , value, result, plies, isDraw]) => {
      const pv = moves.split(" ");
      return { move: pv[0], score: createScore(curve, value, result, plies || null, isDraw > 0), pv };
    });
    const best = lines[0] ?? {
      move: null,
      score: createScore(curve, 0, outcome?.winner === turn ? 1 : -1, 0),
      pv: [],
    };
    const [, depth, nodes] = rows[0] ?? ["", 0, 0];
    return { ...best, depth, nodes, seconds: (performance.now() - startTime) / 1000, lines };
  };

  searcher.checkStatus(wasm.begin_search(...limit));
  let isSearching = true;
  let depth = 0;
  let lastYieldTime = startTime;
  while (isSearching) {
    if (request.signal && performance.now() - lastYieldTime > YIELD_INTERVAL_MILLISECONDS) {
      await yieldToEventLoop();
      lastYieldTime = performance.now();
    }
    if (request.signal?.aborted) wasm.stop_search();
    isSearching = Boolean(wasm.deepen_search());
    const result = isSearching && request.onProgress ? readResult() : null;
    if (result && result.depth > depth) {
      depth = result.depth;
      request.onProgress?.(result);
    }
  }
  return readResult();
}

/**
 * Internal: return an instance of the engine for `variant` for each size in `hashSizesMb`.
 * @param {string} variant @param {number[]} hashSizesMb
 */
export async function loadInstances(variant, hashSizesMb) {
  if (typeof variant !== "string" || !/^[a-z-]+$/.test(variant))
    throw new Error(`unknown variant ${JSON.stringify(variant)}`);
  if (!globalThis.WebAssembly?.validate(new Uint8Array(SIMD_TEST)) || !globalThis.DecompressionStream) {
    throw new Error(
      "Crownhead needs WebAssembly with SIMD: Chrome 91, Firefox 113, Safari 16.4 or Node.js 26, or later",
    );
  }
  const [module, data] = await Promise.all([
    loadFile(`crownhead-${variant}.wasm`, (bytes) => WebAssembly.compile(bytes)),
    loadFile(`crownhead-${variant}.data`, decompressGzip),
  ]);
  return Promise.all(hashSizesMb.map((hashMb) => Instance.create(module, data, hashMb)));
}

/** @type {typeof import("./crownhead.d.mts").load} */
export async function load(variant = "english", options = {}) {
  const { hashMb = 32 } = parseOptions(options, { hashMb: COUNT });
  // Position queries use a second instance, so that they do not modify a running search.
  const [searcher, rulesInstance] = await loadInstances(variant, [Math.min(hashMb, MAX_COUNT), 1]);
  const { version, curve } = JSON.parse(rulesInstance.readString(rulesInstance.wasm.get_metadata()));
  /** @param {Place} request */
  const getPosition = (request = {}) => rulesInstance.setPosition(parseOptions(request, POSITION_SCHEMA));
  /** @type {Promise<unknown>} */
  let searchQueue = Promise.resolve();
  return {
    variant,
    version,
    position: getPosition,
    legalMoves: (request) => getPosition(request).legalMoves.map(({ move }) => move),
    async search(request = {}) {
      const copy = parseOptions(request, SEARCH_SCHEMA); // before the caller can change it
      const result = searchQueue.then(() => runSearch(searcher, curve, copy));
      searchQueue = result.catch(() => {});
      return result;
    },
  };
}
