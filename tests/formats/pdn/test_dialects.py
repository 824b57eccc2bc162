"""The PDN dialects of playing sites and books."""

import contextlib
import itertools
import pickle
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, Color, IllegalMoveError
from crownhead.errors import Remedy
from crownhead.pdn import Game, parse_games
from crownhead.rules.variants import VARIANTS
from tests.formats.pdn.helpers import format_main_line, parse_valid_game


def parse_round_trip(text, **options):
    """Parse one valid game, and assert that its PDN output parses to the same game."""
    game = parse_valid_game(text, **options)
    (reread_game,) = parse_games(str(game))
    assert (reread_game.errors, reread_game.final_board(), str(reread_game)) == (
        [],
        game.final_board(),
        str(game),
    )
    return game


def summarize_game(game):
    return game.board().variant, format_main_line(game)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "variant", "line"),
    [
        ('[GameType "20,W,10,10,N1,0"] 1. 32-28 19-23', "international", "32-28 19-23"),
        ('[GameType "20,W,10,10,N1,0"] 1. 19-23 32-28', "international", "32-28 19-23"),
        ('[GameType "25,W,8,8,A1,0"] 1. c3-d4', "russian", "c3-d4"),
        ('[GameType "99"] [FEN "W:W32,45:B5,17"] 1. 32-28', "international", "32-28"),
        ('[GameType "25"] [FEN "?"] 1. c3-d4', "russian", "c3-d4"),
        ('[GameType "28"] 1. 11-15 22-18', "spanish", "11-15 22-18"),
        ('[Variant "Portuguese"] 1. d3-c4 e6-f5', "spanish", "11-15 22-18"),
        ('[Variant "Portuguese"] 1. e3-f4 d6-c5', "spanish", "11-15 22-18"),
        ('[GameType "23,W,8,8,A0,0"] 1. c3-d4 f6-e5 2. d4:f6', "pool", "11-15 22-18 15x22"),
        ('[GameType "23,W,8,8,A0,0"] [FEN "B:Wc3,Ka1:Bf6"] 1... f6-e5 2. a1-b2', "pool", "22-18 4-8"),
        ('[GameType "21,B,8,8,N0,0"] 1. 10-14 22-18', "english", "11-15 23-19"),
        ('[GameType "21,B,8,8,N3,0"] 1. 11-15', "english", "11-15"),
        ('[GameType "21"] 1. f6-e5 c3-d4', "english", "11-15 22-18"),
    ],
)
def test_legal_moves_determine_square_mapping(text, variant, line):
    assert summarize_game(parse_round_trip(f"{text} *")) == (variant, line)


def test_portuguese_game_type_is_preserved():
    assert '[GameType "28"]' in str(parse_round_trip('[GameType "28,W,8,8,N1,1"] 1. 11-15 *'))


def test_playstrategy_player_tags_and_hop_numbers_are_read():
    game = parse_round_trip(
        """[P1 "ann"] [P2 "bob"] [P1Elo "1500"] [Result "1-0"] [Variant "American/English"]
        1. c3-d4 f6-e5 2. d4xf6 e7xg5 1-0"""
    )
    assert (summarize_game(game)[0], summarize_game(game)[1][:11], game.warnings) == (
        "english",
        "11-15 22-18",
        [],
    )
    assert (game.tags[str(game.winner)], game.tags["White"], game.tags["BlackElo"]) == ("ann", "bob", "1500")
    hops = '[Variant "American/English"] [FEN "W:Wa1,h2:Bb2,d4,h8"] 1. a1xc3 c3xe5 2. h8-g7 h2-g3 3. g7-h6 *'
    assert (summarize_game(parse_round_trip(hops))[1], parse_round_trip(hops).warnings) == (
        "4x11x18 29-25 5-9 25-21",
        [],
    )


def test_color_swap_preserves_first_mover_result():
    game = parse_round_trip('[GameType "23,W,8,8,A0,0"] [White "Ann"] [Black "Bo"] 1. c3-d4 1-0')
    assert (game.winner, game.tags["Black"], game.tags["White"]) == (Color.BLACK, "Ann", "Bo")
    assert "change colours" in game.warnings[0].message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tag", "moves", "requested_variant", "expected_variant"),
    [
        ("77", "32-28", "international", "international"),
        ("21", "32-28", "international", "international"),
        ("25,W,8,8,A1,0", "c3-d4", "brazilian", "brazilian"),
        ("?", "c3-d4", "english", "english"),
        ("21", "11-15", "russian", "english"),  # the moves confirm the tag, as in a mixed file
    ],
)
def test_variant_option_overrides_tags(cli, tag, moves, requested_variant, expected_variant):
    run = cli(
        "games", "convert", "-", "--variant", requested_variant, stdin=f'[GameType "{tag}"] 1. {moves} *'
    )
    assert parse_round_trip(run.out).board().variant == expected_variant


@pytest.mark.slow
def test_error_mentions_variant_flag_only_in_cli(cli):
    for text, variant in [("1. c3-d4 *", "english"), ("1. 22-19 *", "english"), ("1. 11-15 *", "russian")]:
        (game,) = parse_games(text, variant=variant)
        assert (game.errors[0].remedy, "--" in game.errors[0].message) == (Remedy.CHOOSE_VARIANT, False)
        assert pickle.loads(pickle.dumps(game)).errors == game.errors
    run = cli("review", "-", stdin="1. 22-19 *")
    assert (run.status, "--variant italian" in run.err, "nothing to review" in run.err) == (2, True, True)


@pytest.mark.parametrize(
    "moves",
    [
        "1. cd4 fg5 2. bc3 gh4",
        "cd4 fg5 bc3 gh4",
        "1.C3-D4 F6-G5 2.B2-C3 G5-H4",
        "1. \u04413-d4 f6 - g5 2. b2\u2014\u04413 g5h4",
        "1. cd4 fg5 (1... de5 2. bc3) 2. bc3 (2. gf4) gh4",
        "1. cd4 fg5\n\nThen 2. bc3 gh4",
    ],
)
def test_russian_book_notation_is_read(moves):
    assert summarize_game(parse_round_trip(moves, variant="russian")) == (
        "russian",
        "c3-d4 f6-g5 b2-c3 g5-h4",
    )
    (untagged,) = parse_games(moves)
    assert untagged.errors[0].variants == ("russian", "brazilian", "czech")


@pytest.mark.parametrize(
    ("variant", "text"),
    [
        *(
            ("english", f"1. 11-15 23-19 2. {typo} *")
            for typo in (
                "8 11",
                "8.11",
                "8/11",
                "8-l1",
                "8--11",
                "8\u219211",
                "\uff18-\uff11\uff11",
                "c3-d4",
                "cd4",
            )
        ),
        *(("russian", f"1. c3-d4 {typo} *") for typo in ("\u04446-\u04335", "f6-", "g5", "f6_g5", "z6-g5")),
        ("english", "1. 11-15 23-19 2. - - 3. 9-13 22-18"),
        ("russian", "1. c3-d4 f6-g5 2. - - 3. - - 1-0"),
    ],
)
def test_malformed_move_is_an_error(variant, text):
    (game,) = parse_games(text, variant=variant)
    assert game.moves and re.search("not a move|cut off|missing", game.errors[0].message)


@pytest.mark.parametrize(
    "header",
    [
        "[White Dupont, Anne]\n[Black bo]\n[Annotator J. Smith]",
        '[Event "A"] [White Dupont, Anne] [Black: bo] [Annotator J. Smith]',
    ],
)
def test_unquoted_tags_are_read(header):
    for game in parse_games(f"{header}\n1. 11-15 [White blunders] 23-19 1-0\n[White resigns]\n\n" * 2):
        assert [game.tags[name] for name in ("White", "Black", "Annotator")] == [
            "Dupont, Anne",
            "bo",
            "J. Smith",
        ]
        assert (len(game.moves), "{[White blunders]}" in str(game)) == (2, True)


def test_fen_counters_are_preserved():
    game = parse_round_trip('[FEN "W:WK1,30:B5,K32:H79:F60"] 1-6 *')
    assert (game.board().quiet_plies, game.first_number) == (79, 60)
    assert game.final_board().outcome().winner is game.root.variations[0].board().outcome().winner is None
    assert '[FEN "W:WK1,30:B5,K32:H79:F60"]' in str(pickle.loads(pickle.dumps(game)))


@pytest.mark.parametrize("result", ["1+-1-", "1--1+", "1+ - 1-"])
@pytest.mark.parametrize(
    "template", ['[Result "{0}"] 1. 32-28 {0}', '[Result "{0}"] 1. 32-28 *', "1. 32-28 {0}"]
)
def test_plus_draw_is_a_draw_and_keeps_its_spelling(template, result):
    game = parse_round_trip('[GameType "20"] ' + template.format(result))
    assert (game.result, game.warnings, f'[Result "{result}"]' in str(game)) == ("1/2-1/2", [], True)


def test_score_out_of_ten_is_not_a_move():
    assert summarize_game(parse_round_trip('[Result "4-6"] 1. 32-28 19-23 4-6')) == (
        "international",
        "32-28 19-23",
    )


@pytest.mark.parametrize(
    ("fen", "moves", "variant"),
    [
        ("B:W21,22:B9,10", "9-13 22-18", "english"),
        ("W:W31-50:B1-20:H0:F1", "32-28", "english"),
        ("w:Wc3,Ka1:Bf6.", "c3-d4", "russian"),
    ],
)
@pytest.mark.parametrize("template", ["{}\n1. {}", " {} {}", '"{}"\n\n{}'])
def test_bare_fen_before_moves_is_read(template, fen, moves, variant):
    game = parse_round_trip(template.format(fen, moves), variant=variant)
    assert (game.board(), summarize_game(game)[1]) == (Board(fen, game.board().variant), moves)


def test_find_parses_position_per_game_variant(cli):
    text = '[GameType "20"] 1. 32-28 19-23 * [GameType "21"] 1. 11-15 *'
    report = cli("games", "find", "-", "--fen", "B:W28,31,33-50:B1-20", "--json", stdin=text).json
    assert ([game["game"] for game in report["games"]], report["moves"][0]["move"]) == ([1], "19-23")
    assert "outside 1-50" in cli("games", "find", "-", "--fen", "B:W51:B1", stdin=text).err


@pytest.mark.slow
@pytest.mark.parametrize("variant", [name for name, rules in VARIANTS.items() if not rules.crowning_wins])
def test_moves_after_draw_by_rule_are_read(variant):
    start = Board("W:WK3,K9:BK32" if VARIANTS[variant].jumps_orthogonally else "W:WK2,K3,K9:BK32", variant)
    for white_move, black_target in itertools.product(start.legal_moves, (26, 27, 28)):
        board = start.copy()
        move_cycle = [white_move.squares, (32, black_target), white_move.squares[::-1], (black_target, 32)]
        with contextlib.suppress(IllegalMoveError):
            for origin, end in move_cycle * 50:
                board.push(f"{origin}-{end}")
            break
    assert len(board.move_stack) == 200
    assert board.outcome().winner is None
    for comment in ("", "{A note}"):
        game = parse_round_trip(
            str(Game.from_board(board, {"Result": "1-0"})).replace("\n\n", f"\n\n{comment}")
        )
        assert (game.moves, game.result, game.warnings) == (list(board.move_stack), "1-0", [])


@pytest.mark.slow
@given(st.sampled_from(["english", "pool"]), st.integers(0, 2**32))
def test_algebraic_squares_map_to_the_same_game(variant, seed):
    board = Board(variant=variant)
    rng = random.Random(seed)
    while not board.outcome() and len(board.move_stack) < 60:
        board.push(rng.choice(board.legal_moves))
    format_square = VARIANTS["russian"].notation.format_square
    moves = re.sub(
        r"\d+", lambda square: format_square(33 - int(square[0])), " ".join(map(str, board.move_stack))
    )
    assert parse_round_trip(f'[Variant "{variant}"] {moves} *').final_board() == board


@pytest.mark.parametrize(
    "result", ["1 1/2 - 1/2", "1/2 - 1 1/2", "1½-½", "1.01-0.99", "0.98-1.02", "-0.98-1.02"]
)
@pytest.mark.parametrize("template", ['[Result "{0}"] 1. 32-28 19-23 {0}', "1. 32-28 19-23 {0}"])
def test_delfts_and_goes_results_are_draws_and_keep_their_spelling(template, result):
    game = parse_round_trip('[GameType "20"] ' + template.format(result))
    assert (len(game.moves), game.result, game.warnings) == (2, "1/2-1/2", [])
    assert f'[Result "{result}"]' in str(game)


@pytest.mark.parametrize("header", ['[Red "Ann"] [Black "Bob"]', '[Black "Bob"] [Red "Ann"]'])
def test_red_is_white_if_black_is_named(header):
    game = parse_round_trip(f'{header} [RedElo "1500"] [Variant "International Draughts"] 1. 32-28 *')
    assert (game.tags["White"], game.tags["WhiteElo"], game.tags["Black"]) == ("Ann", "1500", "Bob")
    assert (game.warnings, game.root.comment) == ([], "")


@pytest.mark.parametrize(("name", "value"), [("ImposedPlies", "?"), ("PuzzleFormat", "2")])
def test_check_warns_about_an_unusable_extension_tag(cli, name, value):
    run = cli("games", "check", "-", stdin=f'[{name} "1"] 1. 11-15 *\n[{name} "{value}"] 1. 11-15 *')
    warning, summary = run.out.splitlines()
    assert warning.startswith(f"warning: game 2, line 2: the {name} tag must be")
    assert (run.status, summary) == (0, "2 games, no faults, 1 with warnings")
