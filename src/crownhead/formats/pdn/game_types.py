"""Conversion between variants and the `GameType` and `Variant` tags."""

import functools
import re
from collections.abc import Mapping

from crownhead.messages import (
    create_message,
    describe_variant,
)
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, INTERNATIONAL, VARIANTS

_UNSUPPORTED_TYPES = {
    0: "chess",
    27: "Canadian draughts (12x12)",
    30: "Turkish draughts",
    31: "Thai draughts",
    41: "Spantsiretti draughts",
    50: "Othello",
}
_PORTUGUESE_TYPE = 28
_FROM_POSITION_TYPE = 99  # a lidraughts extension
_TYPE_ALIASES = {
    _PORTUGUESE_TYPE: VARIANTS["spanish"].game_type,
    _FROM_POSITION_TYPE: INTERNATIONAL.game_type,
}
# py-draughts writes the base variant's GameType for these, and their name in the Variant tag.
_DERIVED_VARIANTS = {20: ("antidraughts", "breakthrough"), 40: ("frysk",)}
_NAME_ALIASES = {
    "american": "english",
    "straight": "english",
    "standard(international)": "international",
    "portuguese": "spanish",
    "americanpool": "pool",
    "poddavki": "russiangiveaway",
}
_NUMERIC_TYPE = re.compile(r"([0-9]{1,3})(?:,[WB],([0-9]{1,2}),([0-9]{1,2}))?(?:,.*)?")
_NON_ENGLISH_KEYWORD = re.compile(
    "international|italian|pool|spanish|russian|brazilian|canadian|portuguese|czech|turkish|thai|frisian|frysk"
    "|anti|give-?away|suicide|losing|breakthrough",
    re.IGNORECASE,
)
_CACHE_SIZE = 64
_DEFAULT_RULES_BY_TYPE = {rules.game_type: rules for rules in reversed(VARIANTS.values())}


class UnknownVariantError(ValueError):
    """The tags name an unsupported variant if `is_named`, and otherwise are unrecognized or contradictory."""

    def __init__(self, message: str, *, is_named: bool) -> None:
        super().__init__(message)
        self.is_named = is_named


def find_declared_rules(tags: Mapping[str, str]) -> Rules | None:
    """Return the rules that `tags` declare, or None if they declare none. May raise `UnknownVariantError`."""
    return _find_rules_for_tags(
        tags.get("GameType", ""), tags.get("Variant", ""), is_white_first_american(tags)
    )


@functools.lru_cache(maxsize=_CACHE_SIZE)
def _find_rules_for_tags(game_type: str, variant: str, is_american: bool) -> Rules | None:
    game_type = "".join(game_type.upper().split())
    named_rules = _find_rules_by_name(variant) if variant else None
    if not named_rules and _NON_ENGLISH_KEYWORD.search(variant):
        message = create_message("reader.unsupported_variant", tag=repr(variant[:40]))
        raise UnknownVariantError(message, is_named=True)
    if game_type in ("", "?"):
        return named_rules
    if is_american:
        return ENGLISH
    candidates = _parse_game_type(game_type)
    # Variant overrides two types: some programs write 21 for every variant, and 99 means only "has a FEN".
    is_overridable = ENGLISH in candidates or game_type == str(_FROM_POSITION_TYPE)
    if named_rules and named_rules not in candidates and not is_overridable:
        message = create_message(
            "reader.variant_conflict", variant=describe_variant(candidates[0].title), tag=repr(variant[:40])
        )
        raise UnknownVariantError(message, is_named=False)
    return named_rules or candidates[0]


def is_white_first_american(tags: Mapping[str, str]) -> bool:
    """Return whether `tags` name py-draughts's American checkers: White starts, and jumps are optional."""
    return tags.get("GameType") == "23" and tags.get("Variant", "").lower() == "american checkers"


def add_variant_tags(rules: Rules, tags: Mapping[str, str]) -> dict[str, str]:
    """Return a copy of `tags` for which `find_declared_rules` returns `rules`."""
    game_type = rules.game_type
    is_default_for_type = _DEFAULT_RULES_BY_TYPE[game_type] is rules
    is_portuguese = str(tags.get("GameType")).partition(",")[0] == str(_PORTUGUESE_TYPE)
    if is_portuguese and game_type == _TYPE_ALIASES[_PORTUGUESE_TYPE]:
        game_type = _PORTUGUESE_TYPE
    variant = str(tags.get("Variant", ""))
    named_rules = _find_rules_by_name(variant)
    has_wrong_variant = named_rules is not rules and (named_rules or _NON_ENGLISH_KEYWORD.search(variant))
    new_tags = {**tags, "GameType": str(game_type)}
    if has_wrong_variant or not is_default_for_type:
        new_tags["Variant"] = rules.name
    return new_tags


@functools.lru_cache(maxsize=_CACHE_SIZE)
def _find_rules_by_name(variant: str) -> Rules | None:
    """Return the rules for a `Variant` value, which may list synonyms, as in `American/English`."""
    names = re.sub(r"(?<!anti)draughts|checkers", "", re.sub(r"[\s_!-]", "", variant.lower())).split("/")
    rules_by_name = {rules.name.replace("-", ""): rules for rules in VARIANTS.values()}
    matches = {rules_by_name.get(_NAME_ALIASES.get(name, name)) for name in names}
    return matches.pop() if len(matches) == 1 else None


def _list_rules_for_type(type_number: int) -> list[Rules]:
    """Return the variants that may be tagged `type_number`, the default first."""
    base_rules = [rules for rules in VARIANTS.values() if rules.game_type == type_number]
    return base_rules + [VARIANTS[name] for name in _DERIVED_VARIANTS.get(type_number, ())]


def _parse_game_type(game_type: str) -> list[Rules]:
    """Return the variants that match a `GameType` value. `square_mappings` handles its notation fields."""
    if match := _NUMERIC_TYPE.fullmatch(game_type):
        type_number = int(match[1])
        board_sizes = {int(size) for size in match.groups()[1:] if size}
        candidates = _list_rules_for_type(_TYPE_ALIASES.get(type_number, type_number))
        if candidates := [rules for rules in candidates if board_sizes <= {rules.grid.size}]:
            return candidates
        if type_number in _UNSUPPORTED_TYPES:
            raise UnknownVariantError(
                create_message(
                    "reader.unsupported_type", tag=game_type[:40], name=_UNSUPPORTED_TYPES[type_number]
                ),
                is_named=True,
            )
    elif rules := ENGLISH if game_type in ("CHECKERS", "DRAUGHTS") else _find_rules_by_name(game_type):
        return [rules, *_list_rules_for_type(rules.game_type)]
    raise UnknownVariantError(create_message("reader.unknown_type", tag=game_type[:40]), is_named=False)
