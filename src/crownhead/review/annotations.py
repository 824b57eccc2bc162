"""Parsing of a game's annotations: claimed results, marks, and the remarks that a review generates."""

import functools
import re
from typing import NamedTuple

from crownhead.book.ballots import ballots
from crownhead.formats.pdn.tags import IMPOSED_PLIES_TAG, normalize_result
from crownhead.pdn import Game, Node
from crownhead.rules import Color
from crownhead.rules.move_generator import RawPosition
from crownhead.rules.variants import ENGLISH
from crownhead.search import Score
from crownhead.search.wdl_model import DRAW_RESULT

MARKS = {"inaccuracy": "?!", "mistake": "?", "losing": "??"}
VERDICT_NAMES = {"inaccuracy": "Inaccuracy", "mistake": "Mistake", "losing": "Losing move"}
AS_MARKED = ", as marked"  # in a remark, records that the user had already set the verdict's mark
GENERATED_LINE_COMMENT = "Crownhead's line."  # ends a variation that a review added
_BALLOT_PLIES = 3

_SCORE_REGEX = r"(?:[-+][0-9]{1,6}\.[0-9]{2}|(?:win|draw|loss)(?: in [0-9]{1,6} pl(?:y|ies))?)"
_RESULT_REGEX = r"(?:(?:Black|White) wins|a draw)"
# Matches the syntax of a remark. `provenance.py` determines whether a review generated the matched text.
REMARK_PATTERN = re.compile(
    rf"(?P<name>{'|'.join(VERDICT_NAMES.values())})(?P<as_marked>{AS_MARKED})? "
    rf"\((?P<score>{_SCORE_REGEX})(?:, giving away (?:a piece|[0-9]+ pieces))?\)\. "
    rf"Better was (?P<best>[-x:a-l0-9]+) \((?P<best_score>{_SCORE_REGEX})\)\."
    rf"|Only move \(the others: {_SCORE_REGEX}\)\."
    rf"|Disputed \((?:proven|{_SCORE_REGEX} for (?:Black|White))\): "
    rf"{_RESULT_REGEX}, where the text has {_RESULT_REGEX}\."
)
MARKS_BY_NAME = {VERDICT_NAMES[verdict]: mark for verdict, mark in MARKS.items()}

# Numeric annotation glyphs (NAGs).
_MISTAKE_NAGS = 2, 4
_DRAW_NAGS = 10, 11, 12
_WINNERS_BY_NAG = {18: Color.WHITE, 19: Color.BLACK, 20: Color.WHITE, 21: Color.BLACK}
_WINNERS_BY_SYMBOL = {
    "+-": Color.WHITE,
    "WW": Color.WHITE,
    "-+": Color.BLACK,
    "BW": Color.BLACK,
    "RW": Color.BLACK,
}
# Matches a result symbol at the end of a comment, or a last sentence that consists only of a result.
_CLAIM_PATTERN = re.compile(
    r"(?:(?:^|\s)(?P<symbol>1-0|0-1|2-0|0-2|1-1|1/2-1/2|½-½|=|\+-|-\+|[WBR]W)"
    r"|(?:^|[.;!] +)(?P<sentence>(?i:drawn?|(?:black|red|white) wins)))[.!]?$"
)


class FaultRemark(NamedTuple):
    """The parsed remark that an earlier review added to a marked move."""

    verdict: str
    score: Score
    best: str
    best_score: Score


def count_imposed_plies(game: Game) -> int:
    """Return how many of the first plies the players did not choose.

    That is the `ImposedPlies` tag if it is a number, and otherwise the length of the opening ballot, if any.
    """
    if re.fullmatch(r"[0-9]{1,6}", tag_value := str(game.tags.get(IMPOSED_PLIES_TAG, "")).strip()):
        return int(tag_value)
    return _BALLOT_PLIES if _has_ballot_opening(game) else 0


def parse_claimed_result(node: Node) -> str | None:
    """Return the PDN result that the comments or NAGs of a line's last `node` claim, if any."""
    rules = node.rules
    for comment in (node.closing_comment, REMARK_PATTERN.sub("", node.comment).strip()):
        # A result that follows unparsed moves refers to a later position.
        if "Not read:" not in comment and (match := _CLAIM_PATTERN.search(comment)):
            text = match["symbol"] or match["sentence"]
            if text in _WINNERS_BY_SYMBOL:
                return rules.format_result(_WINNERS_BY_SYMBOL[text])
            return normalize_result(text, rules.first_mover)
    for nag in node.nags:
        if nag in _WINNERS_BY_NAG:
            return rules.format_result(_WINNERS_BY_NAG[nag])
        if nag in _DRAW_NAGS:
            return DRAW_RESULT
    return None


def is_marked_as_mistake(node: Node) -> bool:
    """Return whether the move of `node` has the mark `?` or `??`, or the equivalent NAG."""
    return node.mark in ("?", "??") or any(nag in _MISTAKE_NAGS for nag in node.nags)


def is_generated_line(node: Node) -> bool:
    """Return whether `node` starts a variation that a review added and the user has not extended."""
    while len(node.variations) == 1 and not node.comment:
        node = node.variations[0]
    return node.comment == GENERATED_LINE_COMMENT and not node.variations


def parse_fault(remark: re.Match[str]) -> FaultRemark:
    """Parse a match of `REMARK_PATTERN` that has the group `name`."""
    verdict = next(verdict for verdict, name in VERDICT_NAMES.items() if name == remark["name"])
    return FaultRemark(
        verdict, _parse_score(remark["score"]), remark["best"], _parse_score(remark["best_score"])
    )


def _parse_score(text: str) -> Score:
    for score in (Score(outcome="win"), Score(outcome="draw"), Score(outcome="loss")):
        if text.startswith(str(score)):
            return score
    return Score(round(100 * float(text)))


def _has_ballot_opening(game: Game) -> bool:
    board = game.board()
    if game.rules is not ENGLISH or board.raw_position != ENGLISH.start_position:
        return False
    for move in game.moves[:_BALLOT_PLIES]:
        board.push(move)
    return board.raw_position in _load_ballot_positions()


@functools.cache
def _load_ballot_positions() -> frozenset[RawPosition]:
    return frozenset(board.raw_position for board in ballots(variant=ENGLISH.name))
