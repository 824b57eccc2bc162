"""Reading and writing games in Portable Draughts Notation (PDN).

The writer produces PDN 3.0. The reader accepts the PDN 3.0 reading grammar and the following deviations.

**Moves**

- Tags, move numbers and the result are optional. A game ends at a result, at the next game's tags, or where
  the move numbers restart.
- `11x15` for a step, `15-22` for a jump, `11 - 15` and typographic dashes denote the legal move with those
  squares.
- With algebraic squares, `cd4`, `c:e5`, `d : f6`, `C3-D4`, a final move marked as `a3:d6X`, and Cyrillic
  letters that look like Latin ones denote the matching legal move.
- A flying king's intermediate landing square may be any square on the correct diagonal.
- An abbreviated jump (`10x26`) or a jump written hop by hop (`9x18 18x25`) denotes the matching route. If
  several match, it is the one that makes the later moves legal.
- A single move in parentheses, as in the Dutch `1. 32-28 (19-23) 2. 28x19`, is the reply if the line has no
  other.
- `11-15*` in the middle of a game marks the only move, and is read as the NAG `$7`.

**Comments**

- `%` or `;` after a space or at the start of a line begins a comment that ends with the line.
- Brackets that contain no move, or words before the first move, are a comment: `(a)`, `(or 9-14)`,
  `[White resigns]`.
- Words among the moves or between games are a comment, with a warning.
- `{[%clk 1:55:21]}` and `{[%clock w0:00:10 B0:00:03]}` are ordinary comments, which `Node.clock` parses.

**Tags and results**

- Quotes may be curly, unescaped or missing. A line such as `Black: Tinsley` above the moves is a tag.
- A FEN on its own line or before the moves is the `FEN` tag. A suffix such as `:H30:F60` gives the number of
  quiet plies and the move number. If the side to move is `?`, the first move determines it.
- `[Red "..."]` names Black, or White if there is also a `Black` tag.
- A repeated tag, or a stray tag among the moves, is a comment, with a warning. Tags start a new game only
  after moves, after an empty line, or at a second `FEN`.
- `2-0`, `1-1`, `½-½` and `Draw` are the usual results. `1+-1-`, `1 1/2 - 1/2` and `1.01-0.99` (the formats
  Plus draw, Delfts and Goes) are draws, and are written back unchanged.
- An unrecognized result, a non-numeric `ImposedPlies` and an unsupported `PuzzleFormat` cause a warning.

**Dialects**

- PlayOK: `GameType` may put square 1 in any corner. If it is not the usual corner, the legal moves decide.
- lidraughts: `GameType` 96, 97 and 98 are breakthrough, Frysk! and antidraughts, and Crownhead writes these
  numbers too. 99 is international draughts from a set position.
- py-draughts: `GameType` is 20 or 40, and `Variant` names the variant. Its `American checkers` (type 23) is
  English checkers with White moving first, or `optional-jumps` if a jump is declined. It does not enforce the
  Frisian limit of three moves by one king, so a game that exceeds the limit has a fault.
- pydraughts: in English games the move numbers precede White's moves. It tags antidraughts and breakthrough
  as international draughts, so those need `--variant` or `overrule_tags`.
- PlayStrategy: `P1` and `P2` are the players who move first and second, `American/English` has `c3-d4` for
  11-15, and each hop of a jump has a move number.
- `GameType` 28, Portuguese draughts, is read by the Spanish rules. Pool, Italian and Spanish games may have
  algebraic squares.

Black moves first in English checkers and pool. If White moves first in the file, the players' colours are
swapped, with a warning. An unsupported game (Canadian or Turkish draughts, or chess) is identified by its
tags, or else by its squares and moves.
"""

from crownhead.formats.pdn.files import parse_games, read_games, write_games
from crownhead.formats.pdn.game import Game, InvalidGameError, Problem
from crownhead.formats.pdn.node import Node
from crownhead.formats.pdn.patterns import Pattern

__all__ = [
    "Game",
    "InvalidGameError",
    "Node",
    "Pattern",
    "Problem",
    "parse_games",
    "read_games",
    "write_games",
]
