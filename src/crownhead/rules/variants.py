"""The registry of variants. `docs/variants.md` names the source of each variant's rules."""

from dataclasses import replace

from crownhead.errors import InvalidArgumentError
from crownhead.rules.bitboard import TEN
from crownhead.rules.notation import Notation
from crownhead.rules.ruleset import NEVER, DiagonalCondition, EndingLimit, Priority, Rules
from crownhead.rules.terms import Color

VARIANTS: dict[str, Rules] = {}


def register_variant(rules: Rules) -> Rules:
    VARIANTS[rules.name] = rules
    return rules


def get_rules(variant: str) -> Rules:
    """Return the rules named `variant`, or raise an `InvalidArgumentError` that lists the valid names."""
    try:
        return VARIANTS[variant]
    except KeyError, TypeError:
        *leading_names, last_name = VARIANTS
        raise InvalidArgumentError(
            f"unknown variant {variant!r}: choose {', '.join(leading_names)} or {last_name}"
        ) from None


# Articles 7.2.8, 7.2.7 and 7.2.6 of the FMJD's Section 64 rules. `draw_moves=15` covers article 7.2.4.
_SECTION_64_LIMITS = (
    EndingLimit(5, 2, 3, lone_king=True),
    EndingLimit(5, 4, 4, lone_king=True, diagonal=DiagonalCondition.LONE_KING_ALONE),
    EndingLimit(30, 4, 5),
    EndingLimit(60, 6, 7),
)

ENGLISH = register_variant(Rules("english", "English checkers"))
register_variant(Rules("no-kings", "checkers without kings", crowns=False))
register_variant(Rules("optional-jumps", "checkers with optional jumps", must_jump=False))
register_variant(Rules("giveaway", "giveaway checkers", blocked_side_wins=True))
RUSSIAN = register_variant(
    Rules(
        "russian",
        "Russian draughts",
        game_type=25,
        notation=Notation(algebraic=True, jump_separator=":"),
        first_mover=Color.WHITE,
        flying_kings=True,
        men_jump_backwards=True,
        crowns_in_passing=True,
        draw_moves=15,
        ending_limits=_SECTION_64_LIMITS,
    )
)
register_variant(
    Rules(
        "brazilian",
        "Brazilian draughts",
        game_type=26,
        notation=Notation(algebraic=True),
        first_mover=Color.WHITE,
        flying_kings=True,
        men_jump_backwards=True,
        priority=Priority.MOST_PIECES,
        draw_moves=15,
        ending_limits=_SECTION_64_LIMITS,
    )
)
register_variant(
    Rules(
        "pool",
        "American pool checkers",
        game_type=23,
        flying_kings=True,
        men_jump_backwards=True,
        draw_moves=30,
        ending_limits=(EndingLimit(13, 4, 4, lone_king=True, kings_only=True, ends_on_strongers_move=True),),
    )
)
register_variant(
    Rules(
        "italian",
        "Italian draughts",
        game_type=22,
        notation=Notation(mirrored=True),
        first_mover=Color.WHITE,
        men_jump_kings=False,
        priority=Priority.MOST_PIECES | Priority.BY_A_KING | Priority.MOST_KINGS | Priority.KINGS_SOONEST,
        repetitions=4,
    )
)
register_variant(
    Rules(
        "spanish",
        "Spanish draughts",
        game_type=24,
        notation=Notation(mirrored=True, white_starts_low=True),
        first_mover=Color.WHITE,
        flying_kings=True,
        priority=Priority.MOST_PIECES | Priority.MOST_KINGS,
        draw_moves=20,
        ending_limits=(
            EndingLimit(12, 4, 4, lone_king=True, kings_only=True, diagonal=DiagonalCondition.STRONGER_KING),
        ),
    )
)
register_variant(
    Rules(
        "czech",
        "Czech draughts",
        game_type=29,
        notation=Notation(algebraic=True),
        first_mover=Color.WHITE,
        flying_kings=True,
        priority=Priority.BY_A_KING,
        draw_moves=15,
    )
)
INTERNATIONAL = register_variant(
    Rules(
        "international",
        "international draughts",
        game_type=20,
        notation=Notation(grid=TEN, uses_two_point_results=True),
        first_mover=Color.WHITE,
        flying_kings=True,
        men_jump_backwards=True,
        priority=Priority.MOST_PIECES,
        draw_moves=25,
        ending_limits=(EndingLimit(5, 2, 3, lone_king=True), EndingLimit(16, 4, 4, lone_king=True)),
    )
)
FRISIAN = register_variant(
    Rules(
        "frisian",
        "Frisian draughts",
        game_type=40,
        notation=Notation(grid=TEN),
        first_mover=Color.WHITE,
        flying_kings=True,
        men_jump_backwards=True,
        jumps_orthogonally=True,
        limits_king_runs=True,
        priority=Priority.MOST_VALUE | Priority.BY_A_KING,
        draw_moves=NEVER,
        ending_limits=(EndingLimit(2, 2, 2, kings_only=True), EndingLimit(7, 3, 3, kings_only=True)),
        repetitions=NEVER,
    )
)
# Game types 96 to 98 are defined by lidraughts, not by the PDN standard.
register_variant(replace(FRISIAN, name="frysk", title="Frysk!", game_type=97, starting_men=5))
register_variant(
    replace(
        INTERNATIONAL,
        name="antidraughts",
        title="antidraughts",
        game_type=98,
        blocked_side_wins=True,
        draw_moves=NEVER,
        ending_limits=(),
    )
)
register_variant(
    replace(
        INTERNATIONAL,
        name="breakthrough",
        title="breakthrough",
        game_type=96,
        crowning_wins=True,
        ending_limits=(),
    )
)
register_variant(
    replace(
        RUSSIAN, name="russian-giveaway", title="Russian giveaway", blocked_side_wins=True, ending_limits=()
    )
)


def list_english_like_variants() -> list[str]:
    """Return the variants that equal English checkers, except possibly in whether men are crowned."""
    return [name for name, rules in VARIANTS.items() if rules.has_same_moves(ENGLISH)]


def is_default_variant(variant: str) -> bool:
    """Return whether `variant` is the one that applies when none is specified."""
    return get_rules(variant) is ENGLISH


def format_variant_option(variant: str) -> str:
    """Return the command-line suffix that selects `variant`, which is empty for the default."""
    return "" if is_default_variant(variant) else f" --variant {variant}"
