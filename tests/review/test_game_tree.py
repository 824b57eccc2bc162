"""Review of a game tree: variations, only moves, claimed results, imposed moves and decided games."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crownhead import Board, Color, Engine, Limit
from crownhead.pdn import Game, parse_games, read_games
from crownhead.review import review_game
from crownhead.review.game_tree import GameTree
from crownhead.review.material import get_piece_balance
from crownhead.review.position_evaluator import PositionEvaluator

VARIATION_PDN = "1. 11-15 23-19 2. 8-11 22-17 3. 4-8 (3. 12-16 19x12 1/2-1/2) 17-13 *"
RANDOM_GAME_PDN = (
    "11-15 24-20 9-13 23-18 10-14 18x11 8x15 22-17 13x22 25x18x11 7x16 20x11 14-17 21x14 12-16 27-24 2-7 "
    "11x2 16-20 2x9 20x27 32x23 1-6 9x2 5-9 14x5 3-7 2x11 4-8 11x4"
)
SHOT_FEN = "B:W28,30,33,34,35,36,37,38,39,46:B3,8,11,13,15,16,17,19,22,25"
ENDGAME_TEMPLATE = '[FEN "W:WK32,14:BK25,6"] 1... 32-27 (1... 32-28 {}) 2. 25-22 *'


@pytest.fixture(scope="module")
def engine():
    return Engine(hash_mb=4)


def review_pdn(text, engine, nodes=20_000):
    (game,) = parse_games(text)
    return review_game(game, engine=engine, limit=Limit(nodes=nodes))


def test_lost_pieces_are_marked_and_random_play_has_low_accuracy(engine):
    review = review_pdn(RANDOM_GAME_PDN, engine)
    verdicts = {str(move_review.move): move_review.verdict for move_review in review.moves}
    assert verdicts["14-17"] in ("mistake", "losing")
    assert all(
        move_review.mark and move_review.gift
        for move_review in review.moves
        if str(move_review.move) in ("2-7", "1-6")
    )
    assert review.accuracy(Color.BLACK) < 50 and review.accuracy(Color.WHITE) > 85


def test_winning_sacrifice_is_not_marked(engine):
    shot_pdn = '[FEN "W:W19,23,28,32:B5,9,11,20"] 1... 28-24 2. 20x27 19-15 3. 11x18 23x14 4. 9x18 32x14 0-1'
    review = review_pdn(shot_pdn, engine)
    assert not any(move_review.mark or move_review.gift for move_review in review.moves)
    assert (review.moves[0].only, review.accuracy(Color.WHITE), review.disputes) == (True, 100, ())


@pytest.mark.parametrize(
    ("text", "imposed_count"),
    [
        ("1. 9-13 23-18 2. 11-15 18x11", 3),
        ('[ImposedPlies "0"] 1. 9-13 23-18 2. 11-15 18x11', 0),
        ('[ImposedPlies "3"] 1. 9-13 22-18 2. 5-9 18-14', 3),
        ('[ImposedPlies "?"] 1. 9-13 23-18 2. 11-15 18x11', 3),
        ('[ImposedPlies "all"] 1. 9-13 22-18 2. 5-9 18-14', 0),
        ("1. 9-13 22-18 2. 5-9 18-14", 0),  # not a tournament ballot
    ],
)
def test_imposed_moves_are_not_reviewed(engine, text, imposed_count):
    review = review_pdn(text, engine)
    assert [move_review.verdict == "imposed" for move_review in review.moves] == [
        ply < imposed_count for ply in range(4)
    ]
    assert any(move_review.mark for move_review in review.moves[:3]) == (not imposed_count)
    assert (review.accuracy(Color.BLACK) is None) == bool(imposed_count)


@pytest.mark.slow
def test_variation_is_reviewed_in_every_output_format(cli, tmp_path):
    pdn_output = tmp_path / "out.pdn"
    html_output = tmp_path / "out.html"
    command = "review", "-", "--nodes", 20_000, "--workers", 1
    (game,) = cli(*command, "--json", stdin=VARIATION_PDN).json["games"]
    first, second = game["variations"]
    assert (first["move"], first["verdict"], first["fen"]) == ("12-16", "losing", game["moves"][4]["fen"])
    assert (second["move"], second["verdict"], first.keys()) == ("19x12", "forced", game["moves"][0].keys())
    assert [(dispute["claim"], dispute["result"], dispute["proven"]) for dispute in game["disputes"]] == [
        ("1/2-1/2", "0-1", False)
    ]
    output = cli(*command, "--out", pdn_output, "--out", html_output, stdin=VARIATION_PDN).out
    for text in (output, pdn_output.read_text(), html_output.read_text(encoding="utf-8")):
        assert "12-16??" in text and "Disputed" in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("annotation", "claim"),
    [
        *(
            (text, "1/2-1/2")
            for text in ("1/2-1/2", "=", "$10", "{Drawn.}", "{Safe enough. Draw}", "{so} 1-1")
        ),
        *((text, "0-1") for text in ("0-1", "+-", "$18", "{White wins}", "WW")),
        *(
            (text, None)
            for text in ("", "1-0", "-+", "{Red wins!}", "{White hopes for a draw}", "{Not read: 9-1 0-1}")
        ),
    ],
)
def test_claimed_result_is_disputed_only_if_incorrect(engine, annotation, claim):
    disputes = review_pdn(ENDGAME_TEMPLATE.format(annotation), engine, nodes=500).disputes
    assert [(dispute.claim, dispute.result) for dispute in disputes] == [(claim, "1-0")] * bool(claim)


def test_game_result_is_disputed_unless_forfeited(engine):
    game = '[FEN "B:WK24:BK6"] {} 1. 6-10 1-0'
    assert [dispute.result for dispute in review_pdn(game.format(""), engine).disputes] == ["1/2-1/2"]
    assert not review_pdn(game.format('[Forfeit "White ran out of time"]'), engine).disputes


@pytest.mark.slow
def test_only_move_is_reported(cli, engine):
    review = review_pdn(ENDGAME_TEMPLATE.format(""), engine)
    assert [move_review.only for move_review in review.moves + review.variations] == [True, False, False]
    assert (
        "Only moves: 1... 32-27\n" in cli("review", "-", "--depth", 2, stdin=ENDGAME_TEMPLATE.format("")).out
    )


@pytest.mark.parametrize(
    "text",
    [VARIATION_PDN, ENDGAME_TEMPLATE.format("="), '[GameType "25"] [FEN "W:WKa1,e3:Bg5,h8"] 1. e3-f4 *'],
)
def test_annotation_is_idempotent(engine, text):
    annotated_text = str(review_pdn(text, engine).annotated())
    assert "Better was" in annotated_text
    assert str(review_pdn(annotated_text, engine).annotated()) == annotated_text


def test_generated_line_is_reviewed_after_user_extends_it(engine):
    game = review_pdn("1. 9-13 22-18 2. 5-9", engine).annotated()
    assert not review_pdn(str(game), engine).variations
    *_, last = game.root.variations[0].variations[0].variations[1].mainline()
    move = last.add_variation(last.board().legal_moves[0]).move
    assert review_pdn(str(game), engine).variations[-1].move == move


def test_moves_after_setup_position_are_reviewed(engine):
    review = review_pdn('1. 11-15 /FEN "B:WK19:BK10"/ 10-15 19x10', engine)
    assert [(str(move_review.move), move_review.verdict) for move_review in review.variations] == [
        ("10-15", "losing"),
        ("19x10", "forced"),
    ]


@pytest.mark.slow
def test_better_line_of_missed_shot_extends_to_material_gain(shared, engine):
    game_board = next(read_games(shared / "pdn" / "international.pdn")).final_board()
    remaining_moves = []
    while game_board != Board(SHOT_FEN, "international"):
        remaining_moves.insert(0, game_board.pop())
    fragment_board = Board(game_board.fen(), "international")
    for move in remaining_moves[:4]:
        fragment_board.push(move)
    shot = review_game(fragment_board, engine=engine).moves[0]
    assert (str(shot.best), bool(shot.mark)) == ("15-20", True)
    board = Board(shot.fen, "international")
    for move in shot.line:
        board.push(move)
    assert get_piece_balance(board, shot.color) > get_piece_balance(game_board, shot.color)


@pytest.mark.slow
def test_better_line_extends_past_tablebase_hit(engine):
    (move_review,) = review_pdn('[FEN "W:WK14,K18,K23:BK6,K24"] 1... 23-19', engine, nodes=500_000).moves
    assert sum(move.is_jump for move in move_review.line) >= 1 and move_review.line[-1].is_jump


def test_player_option_filters_games_and_faults(cli, tmp_path):
    (pdn_path := tmp_path / "a.pdn").write_text(
        "".join(
            f'[Black "{black}"] [White "{white}"] 1. 9-13 22-18 2. 5-9 26-22 *\n'
            for black, white in [("Zoë Adams", "Bo"), ("Bo", "Cy"), ("Cy", "Adams, Zoe")]
        ),
        encoding="utf-8",
    )
    command = "review", pdn_path, "--nodes", 5_000, "--workers", 1, "--player"
    games = cli(*command, "zoe adams", "--json").json["games"]
    assert [(game["game"], game["player"]) for game in games] == [(1, ["black"]), (3, ["white"])]
    output = cli(*command, "zoe adams").out
    mean = (games[0]["accuracy"]["black"] + games[1]["accuracy"]["white"]) / 2
    assert (output.count("5-9?"), output.count("Black: accuracy")) == (1, 1)
    assert f"zoe adams: mean accuracy {mean:.0f}% in 2 games" in output
    for arguments, expected_message in [
        (["Di"], "names no player"),
        ([" "], "needs a name"),
        (["Bo", "--out", pdn_path, "--overwrite"], "other games would be lost"),
    ]:
        run = cli(*command, *arguments)
        assert (run.status, expected_message in run.err) == (2, True)


def test_review_resumes_from_journal_without_variations(cli, tmp_path, monkeypatch):
    from crownhead.cli.commands import review_report

    (pdn_path := tmp_path / "a.pdn").write_text(f"1. 9-13 22-18 *\n\n{VARIATION_PDN}\n\n1. 10-14 *\n")
    command = "review", pdn_path, "--nodes", 5_000, "--workers", 1, "--json", "--out", tmp_path / "out.pdn"
    build_report = review_report._build_game_report

    def build_legacy_report(review, opening):
        if review.game.number == 3:
            raise KeyboardInterrupt
        report = build_report(review, opening) | {"opening": "from journal"}
        return {key: value for key, value in report.items() if key not in ("variations", "disputes")}

    with monkeypatch.context() as patch:
        patch.setattr(review_report, "_build_game_report", build_legacy_report)
        assert cli(*command).status == 130
    games = json.loads(cli(*command).out)["games"]
    assert [(game["opening"] == "from journal", len(game["variations"])) for game in games] == [
        (True, 0),
        (False, 2),
        (False, 0),
    ]


@pytest.mark.slow
@settings(max_examples=30)
@given(st.randoms(use_true_random=False))
def test_get_board_reaches_every_node_in_any_order(engine, rng):
    game = Game()
    nodes = [game.root]
    for _ in range(20):
        node = rng.choice(nodes[-4:])
        nodes.append(node.add_variation(rng.choice(node.board().legal_moves)))
    tree = GameTree(game, PositionEvaluator.from_engine(engine))
    assert len(tree.nodes) == len(nodes)
    for tree_node in rng.sample(tree.nodes, len(nodes)):
        assert tree.get_board(tree_node).move_stack == tree_node.pdn_node.board().move_stack
