"""A recursive-descent parser that builds a game's tree of moves, variations and comments from its tokens."""

import collections
import itertools
import re
from collections.abc import Iterator

from crownhead.errors import CrownheadError
from crownhead.formats.pdn.malformed_moves import find_malformed_move
from crownhead.formats.pdn.move_resolution import create_child_node, is_move_of_side_to_move
from crownhead.formats.pdn.node import Node, create_setup_node
from crownhead.formats.pdn.scanner import GameText
from crownhead.formats.pdn.square_mappings import SquareMapping, generate_algebraic_mappings
from crownhead.formats.pdn.tokens import MAX_NESTING
from crownhead.formats.pdn.typos import find_mistyped_move
from crownhead.messages import (
    create_message,
)
from crownhead.rules import Board
from crownhead.rules.bitboard import EIGHT
from crownhead.rules.move_encoding import MoveList

# `parse_game` relabels algebraic tokens as moves if the variant accepts them, so any that remain are text.
_TEXT_KINDS = ("text", "prose", "algebraic")
_ANNOTATION_KINDS = ("mark", "nag", "comment")
_COMMENT_SLICES = {"comment": slice(1, -1), "line_comment": slice(1, None), "remark": slice(None)}
_PUNCTUATION = re.compile(r"[^\w+=}]*+")
_UNDOTTED_MOVE_NUMBER = re.compile(r"[^\w+=}]*+[0-9]{1,3}+[:>)]?")
_TRAILING_MOVE_NUMBER = re.compile(r"[0-9]{1,2}\.\Z")
_CONTEXT_LENGTH = 80  # characters on each side of unbraced text into which a mistyped move may extend
_CONTEXT_TOKEN_COUNT = 4
_MAX_LOOKAHEAD = 100  # tokens that are searched for the move after a parenthesis
_WORD_START = re.compile(r"(?:[0-9]++\.\s)?[^\s}\]]*+\Z")
_WORD_END = re.compile(r"\S*+")
_WORD_BOUNDARY = re.compile(r"[!?,;:.]*+[\s(){$]")
_CONSECUTIVE_HOPS = re.compile(r"(.*[xX:]([a-h]?[0-9]+)) \2([xX:].*)")


class MovetextParser:
    """Parses the tokens of `text`, and appends to its errors and warnings.

    Every index is an index into `text.tokens`.
    """

    def __init__(self, text: GameText, mapping: SquareMapping, move_buffer: MoveList) -> None:
        self._text = text
        self._tokens = text.tokens
        self._errors = text.errors
        self._mapping = mapping
        self._move_buffer = move_buffer
        self._close_indices: dict[int, int] = {}  # from each opening parenthesis to its closing one
        self._has_unbraced_text = False

    def parse(self, root: Node) -> None:
        """Add the moves, variations and comments to the tree at `root`."""
        self._parse_line(root, 0, self._match_parentheses(), len(self._tokens), is_main_line=True)

    def _match_parentheses(self) -> int:
        """Fill `_close_indices`, and return the number of tokens that can be parsed."""
        open_indices: list[int] = []
        for index, (kind, _, offset) in enumerate(self._tokens):
            if kind == "open":
                open_indices.append(index)
                if len(open_indices) > MAX_NESTING:
                    message = create_message("reader.nesting", limit=MAX_NESTING)
                    self._errors.append((offset, message))
                    return open_indices[0]
            elif kind == "close" and open_indices:
                self._close_indices[open_indices.pop()] = index
            elif kind == "close" and not self._tokens[index - 1][1].isdigit():  # `1)` is a move number
                self._text.warnings.append((offset, create_message("reader.unopened_variation")))
        if open_indices:
            self._errors.append(
                (self._tokens[open_indices[0]][2], create_message("reader.unclosed_variation"))
            )
            self._close_indices |= dict.fromkeys(open_indices, len(self._tokens))
        return len(self._tokens)

    def _parse_line(self, origin: Node, index: int, stop: int, end: int, *, is_main_line: bool) -> list[str]:
        """Parse tokens `index` to `stop` as a line from `origin`. Unparsed tokens to `end` become a comment.

        Return the comments that have no node, as in a variation whose first move is illegal.
        """
        node = origin
        nags: list[int] = []
        # Pending comments are attached to the previous move or, after a variation, to the next move.
        comments: list[str] = []
        is_after_variation = False
        has_bracketed_reply = False
        # The open indices of variations that are written before the move that they replace.
        deferred_variations: collections.deque[int] = collections.deque()

        def attach_annotations() -> None:
            if is_main_line or node is not origin:
                if not is_after_variation:
                    node.comment = _drain_comments(node.comment, comments)
                node.nags += tuple(nags)
                nags.clear()

        while index < stop:
            kind, lexeme, offset = self._tokens[index]
            next_index = self._close_indices[index] + 1 if kind == "open" else index + 1
            if kind == "move" or kind == "setup":
                try:
                    child, next_index = self._parse_move_or_setup(node, index, stop, is_main_line)
                except CrownheadError as error:
                    self._errors.append(
                        (
                            offset,
                            str(error)
                            if is_main_line
                            else create_message("reader.in_variation", cause=error),
                        )
                    )
                    break
                if comments or nags:
                    attach_annotations()
                if child is not node:
                    node.variations.append(child)
                    child.starting_comment = _drain_comments("", comments) if comments else ""
                    node = child
                    is_after_variation = False
                    while deferred_variations:
                        comments += self._parse_variation(node, deferred_variations.popleft(), [])
            elif kind == "open" and self._is_variation(index):
                first_move = next(self._iterate_moves(index + 1, next_index - 1), "")
                if self._is_bracketed_reply(node, index, stop, is_expected=has_bracketed_reply):
                    has_bracketed_reply = True
                    next_index = index + 1
                    if is_main_line:
                        self._text.bracketed_moves.append(offset)
                elif node.parent and node is not origin and not is_move_of_side_to_move(node, first_move):
                    attach_annotations()
                    comments += self._parse_variation(node, index, comments)
                    siblings = node.parent.variations
                    is_after_variation = siblings[0] is node and siblings[-1] is not node
                else:
                    deferred_variations.append(index)
            elif kind == "mark" and node.move and node is not origin and not node.mark:
                node.mark = lexeme
            elif kind == "nag":
                nags.append(int(lexeme[1:]))
            elif kind in _TEXT_KINDS:
                while next_index < stop and self._tokens[next_index][0] in _TEXT_KINDS:
                    next_index += 1
                comments += self._parse_unbraced_text(node, index, next_index)
            elif kind == "open":
                comments.append(self._get_source_text(index, next_index))
                self._check_bracketed_remark(node, index, comments[-1])
            elif kind != "close":
                comments.append(_strip_comment_delimiters(kind, lexeme))
            index = next_index
        for open_index in deferred_variations:
            comments.append(self._get_source_text(open_index, self._close_indices[open_index] + 1))
            if index >= stop:
                self._report_unattached_variation(node, open_index, comments[-1])
        if index < end:
            comments.append(f"Not read: {self._get_source_text(index, end)}")
        attach_annotations()
        if is_after_variation:
            node.closing_comment = _drain_comments("", comments)
        return comments

    def _parse_variation(self, replaced_node: Node, open_index: int, comments: list[str]) -> list[str]:
        """Add a variation as a sibling of `replaced_node`, and move `comments` to its starting comment.

        If it has no legal move, leave `comments` unchanged and return the variation as a comment.
        """
        parent = replaced_node.parent
        assert parent
        close_index = self._close_indices[open_index]
        sibling_count = len(parent.variations)
        unattached = self._parse_line(parent, open_index + 1, close_index, close_index, is_main_line=False)
        if len(parent.variations) == sibling_count:
            return [f"({_drain_comments('', unattached)})"]
        first_node = parent.variations[sibling_count]
        comments.append(first_node.starting_comment)
        first_node.starting_comment = _drain_comments("", comments)
        return []

    def _parse_move_or_setup(self, node: Node, index: int, stop: int, is_main_line: bool) -> tuple[Node, int]:
        """Return the node after the move or setup at `index`, and the index of the next token."""
        kind, lexeme, _ = self._tokens[index]
        index += 1
        if kind == "setup":
            return self._parse_setup(node, lexeme), index
        # Merge a jump that is written hop by hop, as in 9x18 18x25.
        hop_stop = min(index + node.rules.grid.max_pieces, stop)
        for _, hop, offset in () if "-" in lexeme else self._tokens[index:hop_stop]:
            if not (match := _CONSECUTIVE_HOPS.fullmatch(f"{lexeme} {hop}")):
                break
            lexeme = match[1] + match[3]
            index += 1
            if is_main_line:
                self._text.continuation_hops.append(offset)
        move_text = self._mapping.convert_move(lexeme)
        try:
            child = create_child_node(node, move_text, self._iterate_moves(index, stop), self._move_buffer)
        except CrownheadError as error:
            if move_text == lexeme:
                raise
            raise type(error)(
                create_message("reader.converted_move", text=lexeme, move=move_text, cause=error)
            ) from None
        return child, index

    def _parse_setup(self, node: Node, lexeme: str) -> Node:
        """Return the node for a `/FEN "..."/` command. Before the first move, it modifies the root `node`."""
        fen = self._mapping.convert_fen(lexeme.strip("/ \t\n").removeprefix("FEN"))
        board = Board(fen, node.rules.name)
        setup_node = create_setup_node(board, node)
        if node.parent or node.variations:
            return setup_node
        node.raw_position = setup_node.raw_position
        node.fen_counters = setup_node.fen_counters
        self._text.tags["FEN"] = board.fen()
        return node

    def _is_bracketed_reply(self, node: Node, open_index: int, stop: int, *, is_expected: bool) -> bool:
        """Return whether the parentheses contain the line's next move, as in Dutch `32-28 (19-23) 28x19`.

        `is_expected` says that the line has had such a reply, so that the later moves need not confirm it.
        """
        close_index = self._close_indices[open_index]
        kinds = (self._tokens[index][0] for index in range(open_index + 1, close_index))
        if list(itertools.islice((kind for kind in kinds if kind not in _ANNOTATION_KINDS), 2)) != ["move"]:
            return False
        if not is_move_of_side_to_move(node, next(self._iterate_moves(open_index + 1, close_index))):
            return False
        if is_expected:
            return True
        lookahead_stop = close_index + _MAX_LOOKAHEAD
        next_move = next(self._iterate_moves(close_index + 1, min(stop, lookahead_stop)), None)
        if next_move is None:
            return bool(node.parent and not node.parent.move) and stop <= lookahead_stop
        return not is_move_of_side_to_move(node, next_move)

    def _report_unattached_variation(self, node: Node, open_index: int, variation: str) -> None:
        """Report a variation that replaces no move: as an error if its first move is illegal at `node`."""
        offset = self._tokens[open_index][2]
        close_index = self._close_indices[open_index]
        first_index = next(
            index for index in range(open_index, close_index) if self._tokens[index][0] in ("move", "setup")
        )
        try:
            self._parse_move_or_setup(node, first_index, close_index, is_main_line=False)
        except CrownheadError as error:
            self._errors.append((offset, create_message("reader.in_variation", cause=error)))
        else:
            self._check_bracketed_remark(node, open_index, variation)
            message = create_message("reader.orphan_variation", text=repr(variation[:40]))
            self._text.warnings.append((offset, message))

    def _check_bracketed_remark(self, node: Node, open_index: int, remark: str) -> None:
        """Report an error if `remark`, in parentheses, is a variation whose first move is mistyped."""
        kind, lexeme, offset = self._tokens[min(open_index + 1, len(self._tokens) - 1)]
        if kind == "move" and _WORD_BOUNDARY.match(self._text.source, offset + len(lexeme)):
            return
        first_word, _, other_words = remark[1:].strip().partition(" ")
        for origin in filter(None, (node.parent, node)):
            if message := find_mistyped_move(
                first_word, origin, self._mapping, is_remark=True, following_text=other_words
            ):
                self._errors.append((offset, create_message("reader.in_variation", cause=message)))
                return

    def _find_typo(self, node: Node, index: int, stop: int) -> str | None:
        """Test tokens `index` to `stop` for a mistyped move, with the adjacent text that is in no move."""
        source = self._text.source
        start = self._tokens[index][2]
        end = self._tokens[stop - 1][2] + len(self._tokens[stop - 1][1])
        lower_bound = max(start - _CONTEXT_LENGTH, 0)
        upper_bound = end + _CONTEXT_LENGTH
        for kind, lexeme, offset in self._tokens[max(index - _CONTEXT_TOKEN_COUNT, 0) : index]:
            if kind == "move":
                lower_bound = max(lower_bound, offset + len(lexeme))
        for kind, _, offset in self._tokens[stop : stop + _CONTEXT_TOKEN_COUNT]:
            if kind == "move":
                upper_bound = min(upper_bound, offset)
        prefix = _WORD_START.search(source, lower_bound, start)
        suffix = _WORD_END.match(source, end, upper_bound)
        assert prefix and suffix
        mappings = [self._mapping]
        if not self._text.ply_count and self._mapping.rules.grid is EIGHT:  # the notation is still unknown
            mappings += generate_algebraic_mappings(self._mapping.rules, black_starts=False)
        for mapping in mappings:
            if message := find_mistyped_move(
                source[prefix.start() : suffix.end()],
                node,
                mapping,
                is_remark=self._tokens[index][0] == "prose",
                following_text=source[suffix.end() : upper_bound],
            ):
                return message
        return None

    def _parse_unbraced_text(self, node: Node, index: int, stop: int) -> list[str]:
        """Return tokens `index` to `stop` as zero or one comments, and report an error or a warning."""
        words = self._get_source_text(index, stop)
        kind, _, offset = self._tokens[index]
        precedes_move = stop < len(self._tokens) and self._tokens[stop][0] in ("move", "close")
        error_message = None
        if kind != "prose":
            # In the typo `8.11`, the lexer has consumed `8.` as a move number.
            move_number = _TRAILING_MOVE_NUMBER.search(self._text.source, max(offset - 3, 0), offset)
            prefix = move_number[0] if move_number else ""
            error_message = find_malformed_move(prefix + words, self._mapping.rules)
        if not (error_message or self._errors):
            error_message = self._find_typo(node, index, stop)
            self._text.has_typo |= bool(error_message)
        if error_message:
            self._errors.append((max(offset, self._text.start), error_message))
        elif _PUNCTUATION.fullmatch(words) or (precedes_move and _UNDOTTED_MOVE_NUMBER.fullmatch(words)):
            return []
        elif not self._has_unbraced_text:
            self._has_unbraced_text = True
            self._text.warnings.append(
                (offset, create_message("reader.unbraced_text", text=repr(words[:40])))
            )
        return [words]

    def _is_variation(self, open_index: int) -> bool:
        """Return whether parentheses contain a variation, not a remark such as `(a)` or `(or 9-13)`."""
        has_moves = False
        has_words = False
        index = open_index + 1
        while index < self._close_indices[open_index]:
            kind, lexeme, _ = self._tokens[index]
            if kind in ("move", "setup") and has_words:
                return False
            has_moves |= kind in ("move", "setup")
            has_words |= (kind in _TEXT_KINDS and lexeme[0].isalpha()) or (kind == "open" and not has_moves)
            index = self._close_indices.get(index, index) + 1
        return has_moves

    def _iterate_moves(self, index: int, stop: int) -> Iterator[str]:
        """Yield the converted moves from `index` to `stop` or the next setup, skipping variations."""
        while index < stop and self._tokens[index][0] != "setup":
            if self._tokens[index][0] == "move":
                yield self._mapping.convert_move(self._tokens[index][1])
            index = self._close_indices.get(index, index) + 1

    def _get_source_text(self, index: int, stop: int) -> str:
        """Return the source text of tokens `index` to `stop`, with whitespace collapsed."""
        _, last_lexeme, last_offset = self._tokens[min(stop, len(self._tokens)) - 1]
        return " ".join(self._text.source[self._tokens[index][2] : last_offset + len(last_lexeme)].split())


def join_comments_between(text: GameText, start: int, end: int) -> str:
    """Return the comments and prose between the offsets `start` and `end` as one comment."""
    parts = []
    previous_end = start
    for kind, lexeme, offset in text.tokens:
        if start <= offset < end:
            if offset != previous_end:
                parts.append(" ")
            parts.append(_strip_comment_delimiters(kind, lexeme))
            previous_end = offset + len(lexeme)
    return "".join(parts)


def _strip_comment_delimiters(kind: str, lexeme: str) -> str:
    return lexeme[_COMMENT_SLICES[kind]] if kind in _COMMENT_SLICES else lexeme


def _drain_comments(prefix: str, comments: list[str]) -> str:
    """Return `prefix` and `comments` joined by spaces, and clear `comments`."""
    combined = " ".join(filter(None, map(str.strip, [prefix, *comments])))
    comments.clear()
    return combined
