"""Conversion of a `GameText` to a validated `Game`, for one variant and square mapping."""

import contextlib

from crownhead.errors import InvalidFenError
from crownhead.formats.pdn import consistency
from crownhead.formats.pdn.game import Game, GameInDoubt, Problem
from crownhead.formats.pdn.move_resolution import is_move_of_side_to_move
from crownhead.formats.pdn.movetext import MovetextParser, join_comments_between
from crownhead.formats.pdn.node import Node, create_setup_node
from crownhead.formats.pdn.replay import resolve_plain_moves
from crownhead.formats.pdn.scanner import GameText
from crownhead.formats.pdn.square_mappings import SquareMapping
from crownhead.formats.pdn.tags import normalize_result, rename_side_tags
from crownhead.formats.pdn.variant_detection import detect_variant
from crownhead.formats.pdn.writer import format_comment
from crownhead.messages import (
    create_message,
    describe_variant,
    join_alternatives,
    join_messages,
)
from crownhead.rules import Board, Color
from crownhead.rules.bitboard import TEN
from crownhead.rules.move_generator import RawPosition, get_move_generator
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, VARIANTS

MAX_PROBLEMS = 100  # for each game, applied separately to errors and warnings


def parse_game(text: GameText, number: int, mapping: SquareMapping, *, is_variant_explicit: bool) -> Game:
    """Parse `text` with `mapping`. This modifies `text`, so another attempt needs `text.rescan()`.

    `is_variant_explicit` says that a tag or the user specified the variant.
    """
    if plain_game := parse_plain_game(text, number, mapping):
        return plain_game
    rules = mapping.rules
    original_tokens = text.tokens
    if rules.notation.algebraic or mapping.is_algebraic:
        text.tokens = [
            ("move" if kind == "algebraic" else kind, lexeme, offset) for kind, lexeme, offset in text.tokens
        ]
    scan_error_count = len(text.errors)
    try:
        root = _create_root(text, mapping)
    except InvalidFenError as error:
        text.tokens = original_tokens
        foreign_game = _detect_foreign_game(text, number, mapping, is_variant_explicit, 0)
        return foreign_game or create_unplayable_game(
            text, number, rules, text.tag_offsets["FEN"], str(error), None
        )
    game = Game()
    game.start_node = root
    tokens = text.tokens
    if not mapping.is_identity:
        tokens = [(kind, mapping.convert_move(lexeme), offset) for kind, lexeme, offset in tokens]
    move_texts = [lexeme for kind, lexeme, _ in tokens if kind == "move"]
    has_only_moves = len(move_texts) == len(tokens) and not text.errors
    if has_only_moves and (plain_line := resolve_plain_moves(root.raw_position, rules, move_texts)):
        game.unexpanded_moves, final_position = plain_line
        ply_count = len(game.unexpanded_moves)
    else:
        MovetextParser(text, mapping, get_move_generator(rules).allocate_move_list()).parse(root)
        main_line = [root, *root.mainline()]
        final_position = main_line[-1].raw_position
        ply_count = len(main_line) - 1
        if text.errors or not root.variations:
            # A game of another variant must not report the move errors that these rules produced.
            all_errors = text.errors
            text.errors = all_errors[:scan_error_count]
            text.tokens = original_tokens
            if foreign_game := _detect_foreign_game(text, number, mapping, is_variant_explicit, ply_count):
                return foreign_game
            text.errors = all_errors
    has_move_error = ply_count < text.ply_count and len(text.errors) > scan_error_count
    _check_tags(text, mapping)
    first_number = consistency.check_move_numbers(text, root.ply_offset, ply_count)
    game.first_number = first_number or root.fen_counters.move_number or 1
    _check_ending(text, rules, ply_count, final_position)
    _copy_metadata(game, text, number)
    if has_move_error:
        offset, message = text.errors[scan_error_count]
        move_error = Problem(number, text.get_line_number(offset), message)
        _suggest_variants(game, text, is_variant_explicit, move_error)
    return game


def parse_plain_game(text: GameText, number: int, mapping: SquareMapping) -> Game | None:
    """Return what `parse_game` does if `text` has legal `plain_moves` from the start position, or else None.

    This fast path creates no tokens, and modifies `text` only if it returns a game.
    """
    if not (text.plain_moves and mapping.is_identity) or "FEN" in text.tags:
        return None
    rules = mapping.rules
    if not (plain_line := resolve_plain_moves(rules.start_position, rules, text.plain_moves)):
        return None
    game = Game()
    game.start_node = Node(None, None, rules.start_position, rules)
    game.unexpanded_moves, final_position = plain_line
    _check_tags(text, mapping)
    _check_ending(text, rules, text.ply_count, final_position)
    _copy_metadata(game, text, number)
    return game


def _check_tags(text: GameText, mapping: SquareMapping) -> None:
    _normalize_player_tags(text, mapping)
    consistency.reconcile_result(text, mapping.rules)
    consistency.check_extension_tags(text)


def _check_ending(text: GameText, rules: Rules, ply_count: int, final_position: RawPosition) -> None:
    if not text.errors:
        generator = get_move_generator(rules)
        can_move = generator.can_move(final_position, generator.allocate_move_list())
        consistency.check_ending(text, rules, ply_count, None if can_move else Color(final_position[3]))


def create_unplayable_game(
    text: GameText, number: int, rules: Rules, offset: int, message: str, variants: tuple[str, ...] | None
) -> Game:
    """Return a game without a board, with the error `message` at `offset`.

    Unless `variants` is None, the error suggests specifying the variant, and `variants` are the candidates.
    """
    game = Game()
    consistency.reconcile_result(text, rules)
    # The movetext is preserved verbatim, and the text before and after it becomes comments.
    parts = [
        *format_comment(join_comments_between(text, 0, text.header_end)),
        text.source[text.header_end : text.end].strip(),
        *format_comment(join_comments_between(text, text.end, text.next_offset)),
    ]
    game.unparsed_movetext = "\n".join(filter(None, parts))
    line = text.get_line_number(offset)
    game.errors.append(
        Problem(number, line, message) if variants is None else GameInDoubt(number, line, message, variants)
    )
    _copy_metadata(game, text, number)
    return game


def _copy_metadata(game: Game, text: GameText, number: int) -> None:
    """Copy the tags, location, errors and warnings from `text` to `game`."""
    game.tags = text.tags
    game.number = number
    game.line = text.get_line_number(text.start)
    game.is_complete = not text.is_too_long
    for diagnostics, problems in ((text.errors, game.errors), (text.warnings, game.warnings)):
        for offset, message in sorted(diagnostics)[:MAX_PROBLEMS]:
            problems.append(Problem(number, text.get_line_number(offset), message))


def _create_root(text: GameText, mapping: SquareMapping) -> Node:
    rules = mapping.rules
    fen = text.tags.get("FEN", "").strip()
    if fen in ("", "?"):
        return Node(None, None, rules.start_position, rules)
    fen = mapping.convert_fen(fen)
    # If the side to move is `?`, the first move determines it.
    first_move = next((mapping.convert_move(lexeme) for kind, lexeme, _ in text.tokens if kind == "move"), "")
    if fen.startswith("?") and first_move:
        for turn in "BW":
            root = create_setup_node(Board(turn + fen[1:], rules.name))
            if is_move_of_side_to_move(root, first_move):
                return root
    return create_setup_node(Board(fen, rules.name))


def _normalize_player_tags(text: GameText, mapping: SquareMapping) -> None:
    """Rename each player's tags to that player's colour in the variant."""
    tags = text.tags
    rules = mapping.rules
    if mapping.swaps_colors:
        if {"Black", "White"} & tags.keys() or not mapping.is_algebraic:
            text.warnings.append(
                (text.start, create_message("reader.colors_swapped", variant=describe_variant(rules.title)))
            )
        if tags.get("Result", "").lower().endswith("wins"):
            tags["Result"] = normalize_result(tags["Result"], Color.WHITE)
        text.tags = rename_side_tags(tags, {"Black": "White", "White": "Black"})
    if "P1" in tags or "P2" in tags:
        text.tags = rename_side_tags(text.tags, dict(zip(("P1", "P2"), map(str, rules.sides), strict=True)))


def _detect_foreign_game(
    text: GameText, number: int, mapping: SquareMapping, is_variant_explicit: bool, ply_count: int
) -> Game | None:
    """Return an unplayable game if `text` failed as English checkers and its squares imply another variant.

    `ply_count` is the number of plies that were parsed before the failure.
    """
    rules = mapping.rules
    if rules.game_type != ENGLISH.game_type:
        return None
    # Some programs write GameType 21 for every variant. Algebraic squares therefore count as English only if
    # the whole game is legal, or if the Variant tag alone declares it.
    has_only_variant_tag = "Variant" in text.tags and "GameType" not in text.tags
    guess = detect_variant(text, 0 if mapping.is_algebraic and not has_only_variant_tag else ply_count)
    if not guess:
        return None
    key = "reader.other_variant" if is_variant_explicit else "reader.untagged_variant"
    message = create_message(key, variant=describe_variant(rules.title), cause=guess.evidence)
    return create_unplayable_game(text, number, rules, text.start, message, guess.variants or None)


def _suggest_variants(game: Game, text: GameText, is_variant_explicit: bool, error: Problem) -> None:
    """Extend `error`, the first move error of an untagged game, with the variants that allow every move."""
    assumed_rules = game.rules
    if {"GameType", "Variant"} & text.tags.keys() or error not in game.errors or assumed_rules is ENGLISH:
        return
    move_texts = [lexeme for kind, lexeme, _ in text.tokens if kind in ("move", "algebraic")]
    matching_rules = []
    for rules in VARIANTS.values():
        is_candidate = rules is not assumed_rules and not rules.blocked_side_wins
        has_same_squares = (rules.notation.algebraic and assumed_rules.notation.algebraic) or (
            rules.grid is assumed_rules.grid is TEN
        )
        if is_candidate and has_same_squares:
            with contextlib.suppress(InvalidFenError):
                root = _create_root(text, SquareMapping(rules))
                if resolve_plain_moves(root.raw_position, rules, move_texts):
                    matching_rules.append(rules)
    if matching_rules:
        titles = [describe_variant(rules.title) for rules in matching_rules]
        hint = create_message("reader.legal_in", variants=join_alternatives(titles))
    elif not (is_variant_explicit or game.moves):
        hint = create_message("reader.assumed_variant", variant=describe_variant(assumed_rules.title))
    else:
        return
    variants = tuple(rules.name for rules in matching_rules)
    game.errors[game.errors.index(error)] = GameInDoubt(
        error.game, error.line, join_messages([error.message, hint], ". "), variants
    )
