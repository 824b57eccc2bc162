"""The parser of uploaded PDN files, which records the variants and the encoding that it assumes."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Query

from crownhead import pdn
from crownhead.errors import Remedy
from crownhead.formats.pdn.builder import build_game
from crownhead.formats.pdn.files import read_game_texts
from crownhead.formats.pdn.game_types import UnknownVariantError, find_declared_rules
from crownhead.formats.pdn.scanner import GameText
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import get_rules


@dataclass
class UploadReader:
    """The options and the assumptions of one upload.

    `default_rules` apply to games whose tags name no variant. If `chosen` is true, the user selected them
    explicitly, and they override variant detection.
    """

    default_rules: Rules
    chosen: bool
    encoding: str | None
    guessed_encoding: str | None = None
    assumed_variants: set[str] = field(default_factory=set)

    def iter_game_texts(self, content: bytes, file_name: str) -> Iterator[GameText]:
        """Decode `content`, and yield the text of each game."""
        file = io.BytesIO(content)
        file.name = file_name
        return read_game_texts(file, self.encoding, on_guess=self._record_guessed_encoding)

    def parse_game(self, text: GameText, game_number: int) -> pdn.Game:
        """Parse `text`, and record its variant in `assumed_variants` if no tag names it."""
        try:
            is_declared = find_declared_rules(text.tags) is not None
        except UnknownVariantError as error:
            is_declared = error.is_named
        game = build_game(
            text, game_number, self.default_rules.name, overrule_tags=self.chosen and not is_declared
        )
        if game.playable and not is_declared:
            self.assumed_variants.add(game.board().variant)
        return game

    def suggest_remedy(self, game: pdn.Game) -> Remedy | None:
        """Return `CHOOSE_VARIANT` if no move of `game` was parsed and its variant is uncertain."""
        is_assumed = game.playable and game.board().variant in self.assumed_variants
        is_ambiguous = any(problem.remedy is Remedy.CHOOSE_VARIANT for problem in game.errors)
        if game.errors and not game.moves and (is_assumed or is_ambiguous):
            return Remedy.CHOOSE_VARIANT
        return None

    def _record_guessed_encoding(self, encoding: str) -> None:
        self.guessed_encoding = encoding


async def _create_reader(
    variant: Annotated[str, Query(description="The variant of games whose tags name none.")] = "english",
    chosen: Annotated[bool, Query(description="Whether `variant` overrides variant detection.")] = False,
    encoding: Annotated[str | None, Query(max_length=40, description="By default it is detected.")] = None,
) -> UploadReader:
    return UploadReader(get_rules(variant), chosen, encoding)


ReaderDependency = Annotated[UploadReader, Depends(_create_reader)]
