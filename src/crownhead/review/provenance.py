"""The provenance of a game's annotations, as recorded in the tag `ReviewDigests`.

The tag holds a format version, then one digest for each remark and accuracy tag. A remark's digest covers its
position, its text, and the mark that the review added with it. Text without a digest belongs to the user.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from crownhead.formats.pdn.node import create_node_board
from crownhead.pdn import Game, Node
from crownhead.review.annotations import MARKS_BY_NAME, REMARK_PATTERN, FaultRemark, parse_fault
from crownhead.rules import Color
from crownhead.storage.journal import compute_digest

DIGESTS_TAG = "ReviewDigests"
_VERSION = "2"  # version 1 had no such tag
_DIGEST_LENGTH = 8
ACCURACY_TAGS = {color: f"{color}Accuracy" for color in Color}
_ACCURACY_PATTERN = re.compile(r"[0-9]{1,3}\.[0-9]")


class Annotation(NamedTuple):
    """A move's mark, such as `?!`, and its comment."""

    mark: str
    comment: str


class Provenance:
    """Separates the annotations of `game` into the user's and those of its last review."""

    def __init__(self, game: Game) -> None:
        version, *digests = str(game.tags.get(DIGESTS_TAG, "")).split() or [""]
        self._digests = set(digests) if version == _VERSION else set()
        self._tags = dict(game.tags)
        self._is_version_1 = DIGESTS_TAG not in game.tags and any(
            map(self._has_accuracy_syntax, ACCURACY_TAGS.values())
        )

    def is_generated_tag(self, name: str) -> bool:
        """Return whether the accuracy tag `name` has the value that a review wrote."""
        if self._is_version_1:
            return self._has_accuracy_syntax(name)
        return name in self._tags and hash_tag(name, self._tags[name]) in self._digests

    def get_user_annotation(self, node: Node) -> Annotation:
        """Return the mark and comment of `node`, without what the review added."""
        mark = node.mark
        comment = node.comment
        for remark, generated_mark in self._find_remarks(node):
            prefix = comment[: remark.start()].removesuffix(" ")
            suffix = comment[remark.end() :]
            comment = prefix + suffix if prefix else suffix.removeprefix(" ")
            if mark == generated_mark:
                mark = ""
        return Annotation(mark, comment)

    def get_fault(self, node: Node) -> FaultRemark | None:
        """Return the fault that the review recorded for the move of `node`, if any."""
        return next((parse_fault(remark) for remark, _ in self._find_remarks(node) if remark["name"]), None)

    def _has_accuracy_syntax(self, name: str) -> bool:
        return bool(_ACCURACY_PATTERN.fullmatch(str(self._tags.get(name, ""))))

    def _find_remarks(self, node: Node) -> Iterator[tuple[re.Match[str], str]]:
        """Yield each generated remark with the mark that was added with it, from the end of the comment."""
        seen_texts = set()
        for remark in reversed([*REMARK_PATTERN.finditer(node.comment)]):
            # A review appends a remark once, so an earlier copy is the user's.
            if remark[0] not in seen_texts and (mark := self._get_generated_mark(node, remark)) is not None:
                seen_texts.add(remark[0])
                yield remark, mark

    def _get_generated_mark(self, node: Node, remark: re.Match[str]) -> str | None:
        """Return the mark that was added with `remark`, which may be empty, or None if it is the user's."""
        mark = MARKS_BY_NAME.get(remark["name"], "")
        if self._is_version_1:
            # Version 1 has no digests. Its remarks are recognized by a variation with the better move.
            siblings = node.parent.variations if node.parent else []
            if remark["name"] and remark["best"] not in (str(sibling.move) for sibling in siblings):
                return None
            return "" if remark["as_marked"] else mark
        return next(
            (
                added_mark
                for added_mark in (mark, "")
                if hash_remark(node, remark[0], added_mark) in self._digests
            ),
            None,
        )


def hash_remark(node: Node, text: str, added_mark: str) -> str:
    return compute_digest(f"{create_node_board(node).fen()}|{text}|{added_mark}")[:_DIGEST_LENGTH]


def hash_tag(name: str, value: str) -> str:
    return compute_digest(f"{name}|{value}")[:_DIGEST_LENGTH]


def write_digests(game: Game, digests: list[str]) -> None:
    game.tags[DIGESTS_TAG] = " ".join([_VERSION, *digests])
