"""Which rules a game is read by: those of its tags, of the user, or of its squares."""

from crownhead.formats.pdn.appearances import WIDE, find_wide_squares, has_wide_square
from crownhead.formats.pdn.game import Game, GameInDoubt, Problem
from crownhead.formats.pdn.game_types import UnknownGameError, declared_rules, is_white_first_american
from crownhead.formats.pdn.layouts import Layout, layouts_of
from crownhead.formats.pdn.playing import played, unplayable
from crownhead.formats.pdn.scanner import BoardSizeCounts, GameText
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, INTERNATIONAL, rules_of

_TELLING_PLIES = 2  # that must be legal on the larger board, before a game is taken to be played there
# Most 10x10 positions use a square above 32, so a file with more ambiguous ones per 10x10 game is mixed.
_MAX_AMBIGUOUS_RATIO = 3
_TWO_POINT_RESULTS = ("2-0", "0-2", "1-1")
_OPTIONAL_JUMPS = rules_of("optional-jumps")


def build_game(text: GameText, number: int, variant: str, overrule_tags: bool = False) -> Game:
    """`variant` is the game to assume where the tags name none, unless the squares show the larger board.

    With `overrule_tags` it is the game whatever they say, unless the moves bear them out against it.
    """
    given = rules_of(variant)
    try:
        declared = declared_rules(text.tags)
    except UnknownGameError as error:
        if overrule_tags:
            asked = _best_reading(text.afresh(), number, given)
            if not (error.is_named and asked.errors):
                return _overruled(asked)
        place = text.tag_places.get("GameType", text.start)
        return unplayable(text, number, given, place, str(error), None if error.is_named else ())
    if declared is None and not overrule_tags:
        return _untagged(text, number, given)
    is_jump_optional = is_white_first_american(text.tags)
    game = _best_reading(text, number, declared or given)
    if game.errors and is_jump_optional:
        game = _allow_optional_jumps(text, game)
    if overrule_tags and declared not in (None, given):
        asked = _best_reading(text.afresh(), number, given)
        if not asked.errors or len(asked.moves) > len(game.moves):
            return _overruled(asked)
    return game


def _overruled(game: Game) -> Game:
    if game.playable:
        cause = f"its tags name another game. It is read as {game._root._rules.title}, as was asked"
        game.warnings.append(Problem(game.number, game.line, cause))
    return game


def _best_reading(text: GameText, number: int, rules: Rules) -> Game:
    """Where the squares could be named in several ways, the legal moves settle it."""
    readings: list[tuple[Game, Layout]] = []
    for layout in layouts_of(text, rules):
        text = text.afresh() if readings else text
        game = played(text, number, layout, is_named=True)
        if not game.errors or text.has_typo:  # another layout would take the mistyped move for a comment
            return game
        readings.append((game, layout))
    return max(readings, key=lambda each: (len(each[0].moves), each[1].is_own))[0]


def _allow_optional_jumps(text: GameText, game: Game) -> Game:
    """Read a faulty py-draughts game again without compulsory jumps, as that library plays it."""
    relaxed_game = _best_reading(text.afresh(), game.number, _OPTIONAL_JUMPS)
    if len(relaxed_game.moves) <= len(game.moves):
        return game
    cause = f"a jump is declined, as py-draughts allows. It is read as {_OPTIONAL_JUMPS.title}"
    relaxed_game.warnings.append(Problem(game.number, game.line, cause))
    return relaxed_game


def _untagged(text: GameText, number: int, assumed: Rules) -> Game:
    game = played(text, number, Layout(assumed), is_named=False)
    if assumed is not ENGLISH or {"GameType", "Variant"} & text.tags.keys():
        return game
    is_evident = any(isinstance(each, GameInDoubt) and each.variants == WIDE.variants for each in game.errors)
    if not (is_evident or (game.errors and has_wide_square(text))):
        return _resolve_ambiguous_position(text, game) if "FEN" in text.tags else game
    wide = played(text.afresh(), number, Layout(INTERNATIONAL), is_named=True)
    # One square above 32 may be a typo, so then more moves must confirm it. Two in a FEN need no move.
    is_confirmed = len(wide.moves) >= min(text.plies, _TELLING_PLIES if is_evident else 2 * _TELLING_PLIES)
    is_confirmed |= len(find_wide_squares(text.tags.get("FEN", ""))) > 1
    if not (wide.playable and is_confirmed and (text.plies or is_evident)):
        return _resolve_ambiguous_position(text, game) if "FEN" in text.tags else game
    if not (text.plies and is_evident):
        cause = "no tag names the game. By its squares it is taken for international draughts"
        wide.warnings.append(Problem(number, wide.line, cause))
    return wide


def _resolve_ambiguous_position(text: GameText, english_game: Game) -> Game:
    """Choose the board of an untagged position by its legal moves, the file's other games and its result."""
    counts = text.file_counts or BoardSizeCounts()
    result = text.tags.get("Result", "").strip()
    has_two_point_result = result in _TWO_POINT_RESULTS or text.result in _TWO_POINT_RESULTS
    # A tagged game is weaker evidence, because its tag may mark an exception in an English file.
    wide_weight = (counts.wide - counts.tagged_wide) * _MAX_AMBIGUOUS_RATIO + counts.tagged_wide
    if counts.wide > counts.narrow and wide_weight >= counts.ambiguous:
        evidence = "the file's other games"
    elif has_two_point_result and counts.wide >= counts.narrow:
        evidence = "its result"
    elif counts.wide:
        evidence = None
    else:
        return english_game
    wide_game = played(text.afresh(), english_game.number, Layout(INTERNATIONAL), is_named=True)
    english_fit, wide_fit = ((game.playable, len(game.moves)) for game in (english_game, wide_game))
    if wide_fit < english_fit or not wide_game.playable:
        return english_game
    if evidence:
        game, cause = wide_game, f"By {evidence} it is taken for {INTERNATIONAL.title}"
    elif wide_fit == english_fit:
        game, cause = english_game, f"It is taken for {ENGLISH.title}, though the file has 10x10 games too"
    else:
        return english_game
    game.warnings.append(Problem(game.number, game.line, f"no tag names the game. {cause}"))
    return game
