"""The Portable Draughts Notation (PDN) reader and writer. `crownhead.pdn` is the public interface.

Reading is a pipeline:

1. `files` decodes the input, and `scanner` splits it into one tokenized `GameText` for each game.
2. `builder` selects the variant and the square mapping.
3. `game_parser` validates the moves and creates the `Game`. It has a fast path for a game without
   annotations, and otherwise builds the tree with `movetext`.
"""
