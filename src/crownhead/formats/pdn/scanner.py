"""Cutting text into games. By the grammar a game is tags, then a body, then a result or `*`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from crownhead.formats.pdn import tokens as patterns
from crownhead.formats.pdn.moves import could_be_first
from crownhead.formats.pdn.tags import read_tag, rename_red_tags
from crownhead.formats.pdn.tokens import MAX_GAME_LENGTH, Token

TOO_LONG = f"the game is longer than the limit of {MAX_GAME_LENGTH:,} characters"
_MARGIN = 10_000  # more than any pattern looks ahead
_USUAL_WINDOW = 100_000
_LARGEST_WINDOW = 2 * (MAX_GAME_LENGTH + _MARGIN)  # the longest game, after as much text between games
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_TRAILING_COMMENT = re.compile(r"[^\S\n]*+\n?[^\S\n]*+\{([^{}]*+)\}")
_BEFORE_EVENT = re.compile(r'\s{0,9}+(?=\[Event "[^"\n]*+"\])')
_AFTER_A_TAG = re.compile(r"\][^\S\n]*+\n?[^\S\n]*+\Z")
_BEFORE_A_TAG = re.compile(r"[^\S\n]{0,99}+\n?[^\S\n]{0,99}+\[")
_GLUED_MOVE_ONE = re.compile(r" 1\.[0-9]")
_NEARBY = 99  # characters
_ONLY_MOVE = "$7"


@dataclass
class BoardSizeCounts:
    """The numbers of games in a file, by the board that their tags or squares imply."""

    wide: int = 0  # 10x10
    tagged_wide: int = 0  # those of the 10x10 games that have a variant tag
    narrow: int = 0  # 8x8
    ambiguous: int = 0  # untagged positions with no square above 32


def split_games(blocks: Iterator[str]) -> Iterator[GameText]:
    """The games of a stream of text, of which only a window is held."""
    source, at, line = "", 0, 1
    has_more, is_tagged, expects_result, is_skipping = True, False, False, False
    while has_more or at < len(source):
        resume = at
        if not is_skipping:
            text = GameText(source, at, line, is_tagged, expects_result)
            resume = text.resume
            if not has_more or resume < len(source) - _MARGIN or len(source) - at >= _LARGEST_WINDOW:
                if text.is_game:
                    yield text
                is_skipping, expects_result = text.is_too_long, text.result is not None
                line, at = line + source.count("\n", at, resume), resume
                continue
        else:
            found = patterns.NEXT_HEADER.search(source, at)
            resume = found.start() if found else max(at, len(source) - _MARGIN * has_more)
            line, at, is_skipping = line + source.count("\n", at, resume), resume, not found
        # The game may go on past the window, so it is read again in a larger one.
        source, at = source[at:], 0
        wanted = min(3 * len(source) + _USUAL_WINDOW, _LARGEST_WINDOW)
        while has_more and len(source) < wanted:
            block = next(blocks, None)
            source, has_more = source + (block or ""), block is not None
        is_tagged = is_tagged or bool(patterns.TAG.search(source))


class GameText:
    """The first game from `at` on, before its moves are checked. Places are offsets into `source`.

    In a file that `is_tagged`, moves named in the middle of a sentence are talk, and not one more game.
    """

    def __init__(self, source: str, at: int, line: int, is_tagged: bool, expects_result: bool) -> None:
        self.source, self.expects_result = source, expects_result
        self.tags: dict[str, str] = {}
        self.tag_places: dict[str, int] = {}
        self.numbers: list[tuple[int, int, int]] = []  # on the main line: the ply, its number, the place
        self.later_hops: list[int] = []  # the places of main-line moves that only go on with a jump
        self.bracketed_moves: list[int] = []  # the offsets of main-line moves written in parentheses
        self.file_counts: BoardSizeCounts | None = None
        self.faults: list[tuple[int, str]] = []
        self.doubts: list[tuple[int, str]] = []
        self.result: str | None = None  # that ends the moves
        self.is_too_long = False
        self.has_typo = False  # whether its first fault is text that resembles a legal move
        self._origin, self._line, self._is_tagged = at, line, is_tagged
        self.plies = 0  # of the main line, as written
        self._depth = 0
        self._is_set_up = False
        self._paragraph = self._repeat = self._next_game = -1
        self.tokens, self.start = self._text_before_game(at)
        self.body = self.end = self.resume = self.start  # where the tags end, the moves end, and all ends
        self._limit = self.start + MAX_GAME_LENGTH
        self.is_game = self.start < len(source) or self.start - at > MAX_GAME_LENGTH
        if self.start - at > MAX_GAME_LENGTH:
            self.start = self._limit = at
        while self.is_game and self._read_on():
            pass
        if "Red" in self.tags:
            self.tags = rename_red_tags(self.tags)

    def afresh(self) -> GameText:
        """The same game, without what has been noted of it since."""
        return GameText(self.source, self._origin, self._line, self._is_tagged, self.expects_result)

    def line_at(self, place: int) -> int:
        return self._line + self.source.count("\n", self._origin, place)

    @property
    def _has_begun(self) -> bool:
        return bool(self.plies or self._is_set_up)

    def _text_before_game(self, at: int) -> tuple[list[Token], int]:
        """What stands between games, as comments and words, and where the next game starts."""
        if usual := _BEFORE_EVENT.match(self.source, at):
            return [], usual.end()
        tokens: list[Token] = []
        in_sentence = False
        for match in patterns.TOKEN.finditer(self.source, at):
            kind = match.lastgroup or ""
            word, start = match[kind], match.start("number" if match["number"] else kind)
            in_sentence &= "\n" not in self.source[match.start() : start]
            if kind in ("tag", "label", "end") or (
                kind == "remark" and self._is_tag(start, match.end(), False)
            ):
                return tokens, start
            if match.end() > at + MAX_GAME_LENGTH:
                return [], match.end()
            if kind in ("move", "algebraic", "setup") and (match["number"] or could_be_first(word)):
                goes_on = match["number"] == "1" or patterns.MORE_MOVES.match(self.source, match.end())
                if not in_sentence or (goes_on and not self._is_tagged):
                    return tokens, start
            if kind in ("comment", "line_comment"):
                tokens.append((kind, word, start))
            elif kind != "skip" and word != "*":
                tokens.append(("prose", self.source[start : match.end()], start))
                in_sentence |= word[0].isalpha()
        raise AssertionError("the last token is always the end")

    def _read_on(self) -> bool:
        """Read to the end of the game; or return True after a stretch that `TOKEN` cannot read."""
        source, append, limit = self.source, self.tokens.append, self._limit
        for match in patterns.TOKEN.finditer(source, self.resume):
            kind = match.lastgroup or ""
            word, end = match[kind], match.end()
            start = end - len(word)
            if end > limit:
                return self._refuse_length()
            if kind == "move" or kind == "algebraic":
                # Some events score a game out of ten, as in 4-6.
                if word == self.tags.get("Result") and self._is_last(end):
                    return self._finish_with_result("*", start, end)
                if number := match[1]:
                    if number == "1" and self._starts_again(match):
                        return self._finish(match.start("number"))
                    if not self._depth:
                        self.numbers.append((self.plies, int(number), start))
                append((kind, word, start))
                self.plies += not self._depth
            elif kind in ("tag", "label") or (
                kind == "remark" and self._is_tag(start, end, not self._has_begun)
            ):
                if not (self._has_begun or self._depth):
                    if not self._add_tag(word, start):
                        return False
                elif read_tag(word)[0] in ("Event", "FEN") or self._heads_a_game(kind, end):
                    return self._finish(start)
                else:
                    stray = word if kind != "label" else word.partition(":")[0] + ":"
                    append(("prose", stray, start))
                    self.resume = start + len(stray)
                    return True
            elif kind == "result":
                if self._ends_game(word, start, end):
                    return self._finish_with_result(word, start, end)
            elif kind == "brace":
                return self._read_odd_comment(start)
            elif kind == "end":
                return self._finish(end)
            elif kind == "text" and (prose := self._prose_at(start)):
                append(("prose", prose, start))
                self.resume = start + len(prose)
                return True
            elif kind != "skip":
                self._depth = max(0, self._depth + (kind == "open") - (kind == "close"))
                self._is_set_up |= kind == "setup"
                append((kind, word, start))
        raise AssertionError("the last token is always the end")

    def _is_tag(self, start: int, end: int, in_header: bool) -> bool:
        """Is a remark in square brackets a tag that lacks its quotes?"""
        if not (found := patterns.UNQUOTED_TAG.fullmatch(self.source, start, end)):
            return False
        before = self.source[max(start - _NEARBY, 0) : start]
        if in_header and self.tags and _AFTER_A_TAG.search(before):
            return True
        is_name = found["value"][0].isupper() or _BEFORE_A_TAG.match(self.source, end)
        return bool(found["side"] and is_name and not before.rpartition("\n")[2].strip())

    def _prose_at(self, start: int) -> str | None:
        found = patterns.PROSE.match(self.source, start, self._limit)
        return found[0] if found and self._has_begun != bool(found["among_tags"]) else None

    def _heads_a_game(self, kind: str, end: int) -> bool:
        """Is a tag after some moves followed by more tags, or by a first move? If not, it is a stray."""
        is_close = kind != "label" or not _BLANK_LINE.match(self.source, end)
        return is_close and bool(patterns.GAME_START.match(self.source, end))

    def _starts_again(self, match: re.Match[str]) -> bool:
        """Does this move number 1 open another game, though the last had no result?"""
        if self.plies < 2 or not patterns.FIRST_MOVE.match(match[0]):
            return False
        if self.tags and _GLUED_MOVE_ONE.match(self.source, match.start("number") - 1):
            return False  # in mid-line, 1.9-14 is more likely a typo for 19-14
        if self._depth:
            return not self.tags and "\n\n" in match[0]
        return not any(kind == "setup" for kind, _, _ in self.tokens[-3:])

    def _add_tag(self, tag: str, start: int) -> bool:
        """False if the tags have started again, for the next game: after an empty line, or a position."""
        name, value = read_tag(tag)
        if _BLANK_LINE.search(self.source, self.body, start):
            self._paragraph = start
        earlier = self.tag_places.setdefault(name, start)
        differs = self.tags.setdefault(name, value) != value
        if earlier == start != self._paragraph:
            self.body = start + len(tag)
            return True
        after_position = start > self.tag_places.get("FEN", start)
        if earlier < start and after_position and self._repeat < 0:
            self._repeat = start
        is_apart = self._paragraph > earlier and (differs or name == "Event")
        is_apart |= name == "Event" and after_position and self._paragraph == start
        if is_apart or (differs and name == "FEN"):
            cut = self._paragraph if is_apart else self._repeat
            self.tags = {key: value for key, value in self.tags.items() if self.tag_places[key] < cut}
            self.tokens = [token for token in self.tokens if token[2] < cut]
            self.doubts, self.body = [doubt for doubt in self.doubts if doubt[0] < cut], min(self.body, cut)
            return self._finish(cut)
        if differs and value:
            self.tokens.append(("comment", f"{{{name}: {value}}}", start))
            self.doubts.append((start, f"there is a second {name} tag, which is kept as a comment"))
        self.body = start + len(tag)
        return True

    def _ends_game(self, result: str, start: int, end: int) -> bool:
        # Books star a move when it is the only one that will do.
        is_star = result == "*" and self.source[start - 1] in "0123456789!?"
        is_talk = self.tokens and self.tokens[-1][0] == "text" and patterns.MORE_MOVES.match(self.source, end)
        is_split_move = patterns.SPLIT_MOVE.match(self.source, start)
        if not is_split_move and (self._is_last(end) or not (self._depth or is_star or is_talk)):
            return True
        self.tokens.append(("nag", _ONLY_MOVE, start) if is_star else ("text", result, start))
        return False

    def _is_last(self, end: int) -> bool:
        return (
            bool(patterns.GAME_START.match(self.source, end)) or not self.source[end : end + _NEARBY].strip()
        )

    def _read_odd_comment(self, start: int) -> bool:
        """Read a comment with a brace inside it. If it is never closed, the game ends here."""
        if self._next_game < start:
            found = patterns.NEXT_GAME.search(self.source, start)
            self._next_game = found.start() if found else len(self.source)
        nested = patterns.NESTED_COMMENT.match(self.source, start, self._next_game)
        self.resume = nested.end() if nested else self.source.find("}", start, self._next_game) + 1
        if (self.resume or self._next_game) > self._limit:
            return self._refuse_length()
        if self.resume:
            self.doubts.append((start, "this comment has another { inside it, so a } may be missing"))
            self.tokens.append(("comment", self.source[start : self.resume], start))
            return True
        self.faults.append((start, "this { is never closed"))
        self.tokens.append(("comment", self.source[start : self._next_game] + "}", start))
        return self._finish(start, self._next_game)

    def _finish_with_result(self, result: str, start: int, end: int) -> bool:
        self.result = result
        if note := _TRAILING_COMMENT.match(self.source, end, self._limit):
            self.tokens.append(("comment", f"{{{note[1]}}}", note.start(1)))
            end = note.end()
        following, next_game = self._text_before_game(end)
        if next_game == len(self.source):  # the file's last words have no other game to go with
            self.tokens += following
            end = next_game
        return self._finish(start, end)

    def _refuse_length(self) -> bool:
        self.faults.append((self.start, TOO_LONG))
        self.tokens, self.is_too_long, self.body = [], True, self.start
        return self._finish(self.start, max(self._limit, self._origin + MAX_GAME_LENGTH))

    def _finish(self, end: int, resume: int | None = None) -> bool:
        self.end, self.resume = end, resume or end
        return False
