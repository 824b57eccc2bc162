/** A FEN (null for the initial position; a whole `[FEN "..."]` tag is accepted), and the moves played from it. */
export interface Place {
  fen?: string | null;
  moves?: readonly string[];
}

export type Color = "black" | "white";

export interface Move {
  move: string;
  /** From the origin to the destination. */
  squares: number[];
  captured: number[];
}

export interface Position {
  fen: string;
  turn: Color;
  /** Maps a square to `b` or `w` for a man, and `B` or `W` for a king. */
  pieces: Record<number, "b" | "w" | "B" | "W">;
  legalMoves: Move[];
  lastMove: Move | null;
  /** Null if the game is not over. In `result`, `1-0` is a win for the side that moves first. */
  outcome: { winner: Color | null; termination: string; text: string; result: string } | null;
}

/** For the side to move: a `value` in hundredths of a man, or else a proven `outcome`. */
export interface Score {
  value: number | null;
  outcome: "win" | "loss" | "draw" | null;
  /** The distance to a proven win or loss, if it is known. */
  plies: number | null;
  /** The expected score, from 0 to 1. */
  chance: number;
}

export interface Line {
  move: string;
  score: Score;
  pv: string[];
}

export interface Result {
  /** Null only when there is no legal move. */
  move: string | null;
  score: Score;
  pv: string[];
  depth: number;
  nodes: number;
  seconds: number;
  /** The requested number of lines, best first. */
  lines: Line[];
}

/**
 * A search ends at the first limit that it reaches. It requires a limit, a `level` or a `signal`.
 * It returns a sound move even if a draw rule has already ended the game.
 */
export interface Request extends Place {
  depth?: number;
  nodes?: number;
  /** In seconds, as are `clock` and `increment`. */
  time?: number;
  clock?: number;
  increment?: number;
  movesToGo?: number;
  /** The skill level, from 1 to 10. */
  level?: number;
  /** The number of best lines (multi-PV). */
  lines?: number;
  /** Use the opening book. */
  book?: boolean;
  /** Probe the endgame tablebases, which can also prove a draw. */
  endgames?: boolean;
  /** Seeds the random choices of the level and the book. */
  seed?: number;
  /** Keep the transposition table of earlier searches, as in a game. The result then depends on them. */
  remember?: boolean;
  /**
   * Stops the search, which still returns its best move. With a signal, the search yields to the event loop
   * every 0.03 s, and so visits a few more nodes.
   */
  signal?: AbortSignal;
  /** Called with the result of each completed depth. */
  onProgress?: (result: Result) => void;
}

/**
 * Each method throws, or rejects with, a `TypeError` for an unknown key or a value of the wrong type,
 * and an `Error` that names the cause for an invalid position, move or limit.
 */
export interface Engine {
  readonly variant: string;
  readonly version: string;
  /** Return the legal moves, each with all of its landing squares. */
  legalMoves(request?: Place): string[];
  position(request?: Place): Position;
  /** Searches run one after another, each on a copy of its request. */
  search(request: Request): Promise<Result>;
}

/**
 * Load the engine for `variant` from the files beside this module. `hashMb` is 32 by default.
 * It rejects if a file is missing or corrupt, memory is insufficient, or WebAssembly SIMD is unsupported.
 */
export function load(variant?: string, options?: { hashMb?: number }): Promise<Engine>;
